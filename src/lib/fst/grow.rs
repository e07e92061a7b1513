//! Changes that add to an FST's arrays or hand them on.

use super::{Arc, Fst, State};
use crate::{Error, Result, Semiring};

impl<W: Semiring> Fst<W> {
    /// The same FST with other weights. The arcs stay where they are if they keep their size.
    pub(crate) fn into_semiring<V: Semiring>(mut self, convert: impl Fn(W) -> V) -> Fst<V> {
        let arcs = std::mem::take(self.arcs.to_mut()).into_iter();
        let arcs = arcs
            .map(|Arc { ilabel, olabel, weight, next }| Arc { ilabel, olabel, weight: convert(weight), next })
            .collect();
        let finals = self.finals.into_iter().map(convert).collect();
        let mut converted = Fst::from_parts(self.start, finals, self.offsets, super::ArcStore::Owned(arcs));
        converted.claims = self.claims;
        converted.with_symbols(self.symbols)
    }

    pub(crate) fn into_arcs(mut self) -> Vec<Arc<W>> {
        std::mem::take(self.arcs.to_mut())
    }

    /// Adds the states of `other` after these, and returns the new number of its start.
    pub fn append_states(&mut self, other: &Self) -> Result<Option<State>> {
        let (states, arcs) = (self.num_states(), self.num_arcs());
        if states + other.num_states() > State::LIMIT {
            return Err(Error::TooManyStates);
        }
        self.matchers = Default::default();
        let shifted = |state: State| State::new(states + state.index());
        self.arcs.to_mut().extend(other.all_arcs().iter().map(|arc| arc.leading_to(shifted(arc.next))));
        other.states().for_each(|state| self.offsets.push(arcs + other.arc_range(state).end));
        self.finals.extend_from_slice(&other.finals);
        Ok(other.start.map(shifted))
    }

    /// Adds each arc after those that its state has. The list must be sorted by state.
    pub fn append_arcs(&mut self, mut added: Vec<(State, Arc<W>)>) {
        debug_assert!(added.is_sorted_by_key(|&(state, _)| state));
        self.matchers = Default::default();
        let arcs = self.arcs.to_mut();
        arcs.extend(added.iter().map(|(_, arc)| arc.clone()));
        let mut before = 0;
        let new_end = |state: usize| {
            before += added[before..].iter().take_while(|(source, _)| source.index() == state).count();
            self.offsets.get(state + 1) + before
        };
        let offsets = (0..self.finals.len()).map(new_end).collect();
        // From the last state down, each moves up by the number of arcs added before it.
        for state in (0..self.finals.len()).rev() {
            if added.is_empty() {
                break;
            }
            let own = self.offsets.range(state);
            while let Some((_, arc)) = added.pop_if(|(source, _)| source.index() == state) {
                arcs[own.end + added.len()] = arc;
            }
            own.rev().for_each(|at| arcs[at + added.len()] = arcs[at].clone());
        }
        self.offsets = offsets;
    }
}
