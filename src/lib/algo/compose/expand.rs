//! The arcs of one pair of states. Every kind of composition comes through here.

use super::filter::ComposeFilter;
use super::operand::{Access, Operand};
use crate::util::mix;
use crate::{Arc, Label, Result, Semiring, Side, State};

/// Two states of 31 bits and a filter's flag of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pair(u64);

impl Pair {
    #[inline]
    pub fn new(first: State, second: State, flag: u8) -> Self {
        Self(u64::from(first.0) << 33 | u64::from(second.0) << 2 | u64::from(flag))
    }

    #[inline]
    pub fn parts(self) -> (State, State, u8) {
        (State((self.0 >> 33) as u32), State((self.0 >> 2) as u32 & i32::MAX as u32), self.0 as u8 & 3)
    }

    #[inline]
    pub fn hash(self) -> u64 {
        mix(self.0, 0)
    }
}

pub(crate) struct Composer<A, B> {
    pub first: A,
    pub second: B,
    pub filter: ComposeFilter,
}

impl<A, B> Composer<A, B> {
    pub fn start<W>(&self) -> Option<Pair>
    where
        A: Operand<W>,
        B: Operand<W>,
    {
        Some(Pair::new(self.first.start()?, self.second.start()?, 0))
    }

    /// A hint that these pairs are expanded next, in order.
    #[inline]
    pub fn prefetch<W>(&self, queue: &[Pair])
    where
        A: Operand<W>,
        B: Operand<W>,
    {
        if let Some(later) = queue.get(16) {
            let (soon, later) = (queue[8].parts(), later.parts());
            self.first.prefetch(soon.0, later.0);
            self.second.prefetch(soon.1, later.1);
        }
    }

    /// Passes each arc of `pair` to `emit` as its labels, weight and destination. Returns the
    /// pair's final weight.
    #[inline]
    pub fn expand<W: Semiring>(
        &mut self,
        pair: Pair,
        mut emit: impl FnMut(Label, Label, W, Pair),
    ) -> Result<W>
    where
        A: Operand<W>,
        B: Operand<W>,
    {
        let (a, b, flag) = pair.parts();
        let (outline_a, outline_b) = (self.first.open(a)?, self.second.open(b)?);
        let moves = self.filter.moves(flag, outline_a, outline_b);
        let (first, second) = (&self.first, &self.second);
        let mut join = |x: Option<&Arc<W>>, y: Option<&Arc<W>>, flag: u8| match (x, y) {
            (Some(x), Some(y)) => {
                emit(x.ilabel, y.olabel, x.weight.times(&y.weight), Pair::new(x.next, y.next, flag))
            }
            (Some(x), None) => emit(x.ilabel, Label::EPSILON, x.weight.clone(), Pair::new(x.next, b, flag)),
            (None, Some(y)) => emit(Label::EPSILON, y.olabel, y.weight.clone(), Pair::new(a, y.next, flag)),
            (None, None) => {}
        };
        let walks_first = match (outline_a.access, outline_b.access) {
            // Then the first moves alone whichever side is walked, and the second need not be read.
            _ if outline_a.needs_epsilon && moves.second_alone.is_none() && moves.both_epsilon.is_none() => {
                true
            }
            (Access::Either, Access::Either) => first.arcs(a).len() <= second.arcs(b).len(),
            (access, other) => access == Access::Walk || other == Access::Search,
        };
        let first = Party { operand: first, state: a, side: Side::Output, alone: moves.first_alone };
        let second = Party { operand: second, state: b, side: Side::Input, alone: moves.second_alone };
        if walks_first {
            walk(&first, &second, moves.both_epsilon, join);
        } else {
            walk(&second, &first, moves.both_epsilon, |y, x, flag| join(x, y, flag));
        }
        let final_a = self.first.final_weight(a);
        Ok(if final_a.is_zero() { final_a } else { final_a.times(&self.second.final_weight(b)) })
    }
}

/// One operand's part in a pair.
struct Party<'a, O> {
    operand: &'a O,
    state: State,
    /// The side whose labels meet the other operand's.
    side: Side,
    /// The flag after it takes an epsilon alone, if it may.
    alone: Option<u8>,
}

/// Passes on each move as the walked operand's arc and the searched one's; `None` stays put.
#[inline(always)]
fn walk<W>(
    walked: &Party<impl Operand<W>>,
    searched: &Party<impl Operand<W>>,
    both_epsilon: Option<u8>,
    mut join: impl FnMut(Option<&Arc<W>>, Option<&Arc<W>>, u8),
) {
    if let Some(flag) = searched.alone {
        searched.operand.matches(searched.state, Label::EPSILON, |arc| join(None, Some(arc), flag));
    }
    let arcs = walked.operand.arcs(walked.state);
    // An operand that cannot be searched is walked even where it has far more arcs. Its few useful
    // ones are then picked out first, or an unsorted lexicon would be read once per grammar state.
    let useful =
        (arcs.len() > 64 && arcs.len() / 16 > searched.operand.arcs(searched.state).len()).then(|| {
            let labels = searched.operand.arcs(searched.state).iter().map(|arc| arc.label(searched.side));
            walked.operand.positions(walked.state, labels.chain([Label::EPSILON]))
        });
    for i in 0..useful.as_ref().map_or(arcs.len(), Vec::len) {
        let arc = &arcs[useful.as_ref().map_or(i, |positions| positions[i] as usize)];
        let label = arc.label(walked.side);
        if label.is_epsilon()
            && let Some(flag) = walked.alone
        {
            join(Some(arc), None, flag);
        }
        if let Some(flag) = if label.is_epsilon() { both_epsilon } else { Some(0) } {
            searched.operand.matches(searched.state, label, |other| join(Some(arc), Some(other), flag));
        }
    }
}
