//! The order in which a search visits states.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::graph::Components;
use crate::properties::{is_top_sorted, is_weighted};
use crate::util::IndexedHeap;
use crate::{Error, Fst, Properties, Result, Semiring, State};

/// A discipline for the queue of states whose distance has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum QueueType {
    /// Chosen from the shape of the FST
    #[default]
    Auto,
    /// First in, first out
    Fifo,
    /// Last in, first out
    Lifo,
    /// Best distance first
    Shortest,
    /// Lowest state first
    State,
    /// Topological order; the FST must be acyclic
    Top,
}

impl QueueType {
    /// Fails if the discipline does not apply to `fst`.
    pub(crate) fn check<W: Semiring>(self, fst: &Fst<W>) -> Result<()> {
        match (self == Self::Top).then(|| Components::new(fst, |_| true).some_cycle(fst, |_| true)).flatten()
        {
            Some(cycle) => Err(Error::Cyclic(cycle.describe(&fst.symbols))),
            None => Ok(()),
        }
    }
}

/// A queue that holds each state at most once. With components, one is emptied before the next.
pub(super) struct Queue {
    queued: Vec<bool>,
    discipline: QueueType,
    line: VecDeque<State>,
    by_distance: IndexedHeap,
    by_number: BinaryHeap<Reverse<State>>,
    stages: Option<Stages>,
}

struct Stages {
    components: Components,
    disciplines: Vec<QueueType>,
    current: usize,
    /// The states that wait for their component's turn, as a list per component, newest first.
    newest: Vec<State>,
    older: Vec<State>,
}

impl Queue {
    /// `is_best` says that distances are best paths, not sums.
    pub fn new<W: Semiring>(fst: &Fst<W>, requested: QueueType, is_best: bool) -> Self {
        let is_known_acyclic = fst.claims.contains(Properties::CYCLIC.denied());
        let discipline = match requested {
            QueueType::Auto if fst.claims.contains(Properties::TOP_SORTED) && is_top_sorted(fst) => {
                QueueType::State
            }
            QueueType::Auto if is_best && !is_known_acyclic && !is_weighted(fst) => QueueType::Lifo,
            other => other,
        };
        let stages =
            matches!(discipline, QueueType::Auto | QueueType::Top).then(|| Stages::new(fst, is_best));
        Self {
            queued: vec![false; fst.num_states()],
            discipline: stages
                .as_ref()
                .and_then(|stages| stages.disciplines.first().copied())
                .unwrap_or(discipline),
            line: VecDeque::new(),
            by_distance: IndexedHeap::default(),
            by_number: BinaryHeap::new(),
            stages,
        }
    }

    /// Adds `state`, or notes that its distance has changed.
    #[inline]
    pub fn push<W: Semiring>(&mut self, state: State, distances: &[W]) {
        let is_new = !std::mem::replace(&mut self.queued[state], true);
        match &mut self.stages {
            Some(stages) if stages.components.of[state] as usize != stages.current => {
                if is_new {
                    let component = stages.components.of[state] as usize;
                    stages.older[state] = std::mem::replace(&mut stages.newest[component], state);
                }
            }
            _ => match self.discipline {
                QueueType::Shortest => self.by_distance.push(state.0, precedes(distances)),
                QueueType::State if is_new => self.by_number.push(Reverse(state)),
                _ if is_new => self.line.push_back(state),
                _ => {}
            },
        }
    }

    #[inline]
    pub fn pop<W: Semiring>(&mut self, distances: &[W]) -> Option<State> {
        loop {
            let next = match self.discipline {
                QueueType::Shortest => self.by_distance.pop(precedes(distances)).map(State),
                QueueType::State => self.by_number.pop().map(|Reverse(state)| state),
                QueueType::Lifo => self.line.pop_back(),
                _ => self.line.pop_front(),
            };
            if let Some(state) = next {
                self.queued[state] = false;
                return next;
            }
            let stages = self.stages.as_mut()?;
            stages.current += 1;
            self.discipline = *stages.disciplines.get(stages.current)?;
            let mut waiting = stages.newest[stages.current];
            while waiting != State::NONE {
                self.line.push_front(waiting);
                waiting = stages.older[waiting];
            }
            if self.discipline == QueueType::Shortest {
                self.line.drain(..).for_each(|state| self.by_distance.push(state.0, precedes(distances)));
            }
        }
    }

    /// A state that will be popped soon, if that is known.
    #[inline]
    pub fn upcoming(&self, ahead: usize) -> Option<State> {
        self.line.get(ahead).copied().filter(|_| self.discipline == QueueType::Fifo)
    }
}

#[inline]
fn precedes<W: Semiring>(distances: &[W]) -> impl Fn(u32, u32) -> bool {
    |a, b| distances[a as usize].is_better(&distances[b as usize])
}

impl Stages {
    /// Dijkstra's order where that is safe, and Bellman and Ford's where a weight is negative.
    fn new<W: Semiring>(fst: &Fst<W>, is_best: bool) -> Self {
        let components = Components::new(fst, |_| true);
        let mut disciplines = vec![QueueType::Lifo; components.count()];
        for (state, arc) in components.inner_arcs(fst) {
            let discipline = &mut disciplines[components.of[state] as usize];
            if !is_best || arc.weight.is_better(&W::one()) {
                *discipline = QueueType::Fifo;
            } else if *discipline == QueueType::Lifo && !arc.weight.is_one() && !arc.weight.is_zero() {
                *discipline = QueueType::Shortest;
            }
        }
        let newest = vec![State::NONE; components.count()];
        Self { components, disciplines, current: 0, newest, older: vec![State::NONE; fst.num_states()] }
    }
}
