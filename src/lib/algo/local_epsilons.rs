//! Removing the epsilons that can go without making the FST any larger.
//!
//! Two arcs in a row are joined if at most one reads and at most one writes, and the state between
//! them has only one way in or only one way out. One pass over the states, in place.

use std::ops::Range;

use super::connect::connect;
use crate::graph::coaccessible;
use crate::properties::START_ON_NO_CYCLE;
use crate::semiring::quotient;
use crate::{Arc, Fst, FstBuilder, Label, Result, Semiring, State};

/// A dead end may be a cycle of epsilons, so arcs into one are joined at most this often per state.
const MOST_JOINS_INTO_DEAD_ENDS: usize = 1000;

/// Removes some epsilons, and trims. When only some of a state's arcs move, weight is shifted so that
/// the sums under `plus` of the arcs leaving each state stay as they were.
pub fn remove_epsilons_locally<W: Semiring>(fst: Fst<W>, plus: impl Fn(&W, &W) -> W) -> Result<Fst<W>> {
    let has_epsilon = |arc: &Arc<W>| arc.ilabel.is_epsilon() || arc.olabel.is_epsilon();
    if fst.start().is_none() || !fst.all_arcs().iter().any(has_epsilon) {
        return Ok(connect(fst));
    }
    let (states, start, symbols, claims) = (fst.states(), fst.start(), fst.symbols.clone(), fst.claims);
    let reaches_final = coaccessible(&fst, |_| true);
    let mut graph = Graph::new(fst);
    for state in states.clone() {
        let (mut position, mut dead_joins) = (0, 0);
        while let Some(at) = graph.ranges[state].clone().nth(position) {
            position += 1;
            let next = graph.arcs[at].next;
            if next == DELETED || next == state {
                continue;
            }
            let [entries, exits] = graph.degrees[next];
            if entries == 1 || exits == 1 {
                dead_joins += usize::from(!reaches_final[next]);
                if reaches_final[next] || dead_joins < MOST_JOINS_INTO_DEAD_ENDS {
                    graph.join(state, at, &plus)?;
                }
            }
        }
    }
    let mut builder = FstBuilder::with_capacity(states.len(), graph.arcs.len());
    for state in states {
        let live = graph.arcs[graph.ranges[state].clone()].iter().filter(|arc| arc.next != DELETED);
        builder.push_state(graph.finals[state].clone(), live.cloned());
    }
    drop(graph);
    let mut result = connect(builder.finish_unchecked(start)?.with_symbols(symbols));
    result.claims = claims & START_ON_NO_CYCLE;
    Ok(result)
}

/// Deletes the states of a back-off model that are not final and have only their `backoff` arc.
pub fn remove_backoff_only_states<W: Semiring>(mut fst: Fst<W>, backoff: Label) -> Result<Fst<W>> {
    for state in fst.states() {
        if matches!(fst.arcs(state), [only] if only.ilabel == backoff) && !fst.is_final(state) {
            fst.arcs_mut(state)[0].ilabel = Label::EPSILON;
        }
    }
    remove_epsilons_locally(fst, W::plus)
}

/// The destination of an arc that is gone.
const DELETED: State = State::NONE;

/// An FST to which arcs can be added: a state that gains one moves to the end of the array.
struct Graph<W> {
    arcs: Vec<Arc<W>>,
    ranges: Vec<Range<usize>>,
    finals: Vec<W>,
    /// Ways in and ways out, which include being the start and being final.
    degrees: Vec<[u32; 2]>,
    joined: Vec<Arc<W>>,
}

impl<W: Semiring> Graph<W> {
    fn new(fst: Fst<W>) -> Self {
        let mut degrees: Vec<_> =
            fst.states().map(|s| [0, fst.arcs(s).len() as u32 + u32::from(fst.is_final(s))]).collect();
        fst.all_arcs().iter().map(|arc| arc.next).chain(fst.start()).for_each(|state| degrees[state][0] += 1);
        let (ranges, finals) =
            (fst.states().map(|state| fst.arc_range(state)).collect(), fst.final_weights().to_vec());
        Self { arcs: fst.into_arcs(), ranges, finals, degrees, joined: Vec::new() }
    }

    /// Joins the arc at `at`, which leaves `state`, with whatever it can of its destination's.
    #[inline]
    fn join(&mut self, state: State, at: usize, plus: impl Fn(&W, &W) -> W) -> Result<()> {
        let first = self.arcs[at].clone();
        let (middle, is_only_entry) = (first.next, self.degrees[first.next][0] == 1);
        let can_join = |second: &Arc<W>| {
            let fits = |a: Label, b: Label| a.is_epsilon() || b.is_epsilon();
            second.next != DELETED && fits(first.ilabel, second.ilabel) && fits(first.olabel, second.olabel)
        };
        let can_end = first.is_epsilon() && !self.finals[middle].is_zero();
        if !can_end && !self.arcs[self.ranges[middle].clone()].iter().any(can_join) {
            return Ok(());
        }

        let (mut moved, mut left) = (W::zero(), None);
        let mut leave =
            |weight: &W| left = Some(left.as_ref().map_or(weight.clone(), |sum| plus(sum, weight)));
        for position in self.ranges[middle].clone() {
            let second = self.arcs[position].clone();
            if can_join(&second) {
                moved = plus(&moved, &second.weight);
                let either = |a: Label, b: Label| if a.is_epsilon() { b } else { a };
                let (ilabel, olabel) =
                    (either(first.ilabel, second.ilabel), either(first.olabel, second.olabel));
                self.joined.push(Arc::new(ilabel, olabel, first.weight.times(&second.weight), second.next));
                if is_only_entry {
                    self.delete(middle, position);
                }
            } else if second.next != DELETED {
                leave(&second.weight);
            }
        }
        let end = self.finals[middle].clone();
        if can_end {
            moved = plus(&moved, &end);
            self.degrees[state][1] += u32::from(self.finals[state].is_zero());
            self.finals[state] = self.finals[state].plus(&first.weight.times(&end));
            if is_only_entry {
                self.degrees[middle][1] -= 1;
                self.finals[middle] = W::zero();
            }
        } else if !end.is_zero() {
            leave(&end);
        }

        match left.filter(|left| !left.is_zero()) {
            None => self.delete(state, at),
            Some(left) => {
                let share = quotient(&left, &plus(&moved, &left))?;
                self.arcs[at].weight = first.weight.times(&share);
                let arcs = self.arcs[self.ranges[middle].clone()].iter_mut();
                for weight in arcs.map(|arc| &mut arc.weight).chain([&mut self.finals[middle]]) {
                    *weight = quotient(weight, &share)?;
                }
            }
        }
        self.add_joined(state);
        Ok(())
    }

    fn delete(&mut self, state: State, at: usize) {
        self.degrees[state][1] -= 1;
        self.degrees[std::mem::replace(&mut self.arcs[at].next, DELETED)][0] -= 1;
    }

    fn add_joined(&mut self, state: State) {
        if !self.joined.is_empty() && self.ranges[state].end != self.arcs.len() {
            let own = std::mem::replace(&mut self.ranges[state], self.arcs.len()..self.arcs.len());
            self.ranges[state].end += own.len();
            self.arcs.extend_from_within(own);
        }
        self.ranges[state].end += self.joined.len();
        self.degrees[state][1] += self.joined.len() as u32;
        self.joined.iter().for_each(|arc| self.degrees[arc.next][0] += 1);
        self.arcs.append(&mut self.joined);
    }
}
