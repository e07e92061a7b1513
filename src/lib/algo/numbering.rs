//! Numbering the copies of states that an operation makes, in the order they are found.

use std::hash::Hash;

use foldhash::HashMap;

use crate::State;

/// Numbers pairs of a state and an extra. Most extras are the default, and a direct table has those.
pub(super) struct Numbering<T> {
    found: Vec<(State, T)>,
    plain: Vec<State>,
    others: HashMap<(State, T), State>,
}

impl<T: Copy + Default + Eq + Hash> Numbering<T> {
    /// `states` is the size of the direct table; other states may be numbered too.
    pub fn with_plain(states: usize) -> Self {
        Self { found: Vec::new(), plain: vec![State::NONE; states], others: HashMap::default() }
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<(State, T)> {
        self.found.get(number).copied()
    }

    #[inline]
    pub fn number(&mut self, state: State, extra: T) -> State {
        let slot = match self.plain.get_mut(state.index()) {
            Some(slot) if extra == T::default() => slot,
            _ => self.others.entry((state, extra)).or_insert(State::NONE),
        };
        if *slot == State::NONE {
            *slot = State::new(self.found.len());
            self.found.push((state, extra));
        }
        *slot
    }
}
