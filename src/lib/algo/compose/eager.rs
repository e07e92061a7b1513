//! Building the whole result of a composition.

use super::expand::{Composer, Pair, Step};
use super::operand::Operand;
use crate::util::{IdTable, prefetch};
use crate::{Arc, Error, Fst, FstBuilder, Result, Semiring, State, progress};

/// What tells the states of a result apart: a [`Pair`], and whatever lookahead adds.
pub(super) trait Key: Copy + Eq {
    fn hash(self) -> u64;
}

impl Key for Pair {
    #[inline]
    fn hash(self) -> u64 {
        Pair::hash(self)
    }
}

/// A [`Composer`], or something that edits the arcs that one makes.
pub(super) trait Composition<W> {
    type Key: Key;

    fn start(&self) -> Option<Self::Key>;
    fn prefetch(&self, soon: Self::Key, later: Self::Key);
    fn expand(&mut self, key: Self::Key, emit: impl FnMut(Step<W, Self::Key>)) -> Result<W>;
}

impl<W: Semiring, A: Operand<W>, B: Operand<W>> Composition<W> for Composer<A, B> {
    type Key = Pair;

    fn start(&self) -> Option<Pair> {
        Composer::start(self)
    }

    #[inline]
    fn prefetch(&self, soon: Pair, later: Pair) {
        Composer::prefetch(self, soon, later);
    }

    #[inline]
    fn expand(&mut self, pair: Pair, emit: impl FnMut(Step<W>)) -> Result<W> {
        Composer::expand(self, pair, emit)
    }
}

/// Builds every state that the start reaches, numbered in the order they are found.
pub(super) fn expand_all<W: Semiring, C: Composition<W>>(composer: &mut C) -> Result<Fst<W>> {
    /// Arcs are made a batch at a time and their destinations looked up afterwards, so that the
    /// cache misses of those look-ups overlap.
    const BATCH_ARCS: usize = 256;

    let Some(start) = composer.start() else { return Ok(Fst::empty()) };
    let mut states = KeyTable { keys: Vec::new(), table: IdTable::default() };
    states.number(start);
    let (mut builder, mut progress) = (FstBuilder::default(), progress::Reporter::default());
    let mut destinations: Vec<C::Key> = Vec::new();
    while builder.num_states() < states.keys.len() {
        while destinations.len() < BATCH_ARCS
            && let Some(&key) = states.keys.get(builder.num_states())
        {
            let queue = &states.keys[builder.num_states()..];
            if let Some(&later) = queue.get(16) {
                composer.prefetch(queue[8], later);
            }
            let final_weight = composer.expand(key, |Step { ilabel, olabel, weight, next, .. }| {
                states.table.prefetch(next.hash());
                destinations.push(next);
                builder.push_arc(Arc::new(ilabel, olabel, weight, State::NONE));
            })?;
            builder.end_state(final_weight);
        }
        destinations.iter().for_each(|&key| states.prefetch_key(key));
        let arcs = builder.arcs_mut();
        let first_new = arcs.len() - destinations.len();
        for (arc, key) in arcs[first_new..].iter_mut().zip(destinations.drain(..)) {
            arc.next = states.number(key);
        }
        if states.keys.len() > State::LIMIT {
            return Err(Error::TooManyStates);
        }
        progress.report("composing", states.keys.len(), first_new);
    }
    builder.finish_unchecked(Some(State(0)))
}

struct KeyTable<K> {
    keys: Vec<K>,
    table: IdTable,
}

impl<K: Key> KeyTable<K> {
    #[inline]
    fn prefetch_key(&self, key: K) {
        if let Some(id) = self.table.find(key.hash(), |_| true) {
            prefetch(&self.keys, id as usize);
        }
    }

    #[inline]
    fn number(&mut self, key: K) -> State {
        let new = self.keys.len() as u32;
        State(self.table.find_or_insert(key.hash(), new, |id| self.keys[id as usize] == key).unwrap_or_else(
            || {
                self.keys.push(key);
                new
            },
        ))
    }
}
