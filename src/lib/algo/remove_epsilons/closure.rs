//! The states that one state's epsilons reach, and the distances to them.

use super::{Draft, NOT_DONE};
use crate::algo::distance::{Blame, DistanceOptions, from_start_or_blame};
use crate::{Arc, FstBuilder, Semiring, State};

const OUTSIDE: u32 = u32::MAX;

/// Scratch space that serves for one closure after another.
pub(super) struct Closure<W> {
    /// In the order that a search with a stack visits them.
    states: Vec<State>,
    distances: Vec<W>,
    /// Per state of the FST: its position in `states`.
    places: Vec<u32>,
    /// Per member: how many epsilon arcs into it have not been followed yet.
    waiting: Vec<u32>,
    stack: Vec<State>,
}

impl<W: Semiring> Closure<W> {
    pub fn new(states: usize) -> Self {
        Self {
            states: Vec::new(),
            distances: Vec::new(),
            places: vec![OUTSIDE; states],
            waiting: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (State, &W)> {
        self.states.iter().copied().zip(&self.distances)
    }

    /// Finds the closure of `source`, and returns how many arcs its members have.
    pub fn find(
        &mut self,
        draft: &Draft<W>,
        source: State,
        options: &DistanceOptions,
    ) -> Result<usize, Blame<W>> {
        let epsilons = |state: State| {
            let arcs = if draft.done[state] == NOT_DONE { draft.fst.arcs(state) } else { &[] };
            arcs.iter().filter(|arc| arc.is_epsilon() && !arc.weight.is_zero())
        };
        self.states.drain(..).for_each(|state| self.places[state] = OUTSIDE);
        self.stack.push(source);
        while let Some(state) = self.stack.pop() {
            if self.places[state] == OUTSIDE {
                self.places[state] = self.states.len() as u32;
                self.states.push(state);
                self.stack
                    .extend(epsilons(state).map(|arc| arc.next).filter(|&next| self.places[next] == OUTSIDE));
            }
        }
        let place = |state: State| self.places[state] as usize;

        // Most closures have no cycle, and then one pass in topological order does.
        self.waiting.clear();
        self.waiting.resize(self.states.len(), 0);
        self.states
            .iter()
            .flat_map(|&state| epsilons(state))
            .for_each(|arc| self.waiting[place(arc.next)] += 1);
        self.distances.clear();
        self.distances.resize(self.states.len(), W::zero());
        self.distances[0] = W::one();
        self.stack.extend((self.waiting[0] == 0 && options.delta.is_none()).then_some(source));
        let mut settled = 0;
        while let Some(state) = self.stack.pop() {
            settled += 1;
            for arc in epsilons(state) {
                let (through, next) = (self.distances[place(state)].times(&arc.weight), place(arc.next));
                self.distances[next] = self.distances[next].plus(&through);
                self.waiting[next] -= 1;
                self.stack.extend((self.waiting[next] == 0).then_some(arc.next));
            }
        }
        if settled < self.states.len() {
            let mut graph = FstBuilder::default();
            for &state in &self.states {
                graph.push_state(
                    W::zero(),
                    epsilons(state).map(|arc| arc.leading_to(State::new(place(arc.next)))),
                );
            }
            let graph = graph.finish_unchecked(Some(State(0))).expect("it is no larger than the FST");
            self.distances = from_start_or_blame(&graph, options).map_err(|mut blame| {
                blame.cycle.0.iter_mut().for_each(|arc: &mut Arc<W>| arc.next = self.states[arc.next]);
                blame
            })?;
        }
        Ok(self.states.iter().map(|&state| draft.arcs(state).len()).sum())
    }
}
