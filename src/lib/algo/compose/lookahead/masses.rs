//! The total probability of ranges of a state's arcs, in logarithmic time.

use std::ops::Range;

use crate::{Arc, Semiring, State};

/// A tree of sums for each state that has been asked about. Differences of running totals would
/// lose a light range beside a heavy one.
pub(super) struct Masses {
    /// Where each state's tree starts, or 0 if it has none yet.
    starts: Vec<usize>,
    /// Per tree of n arcs: the least cost; node i, from 1, as the sum of nodes 2i and 2i + 1; and
    /// from n on the arcs' probabilities, relative to that cost.
    nodes: Vec<f64>,
}

impl Masses {
    pub fn new(states: usize) -> Self {
        Self { starts: vec![0; states], nodes: vec![0.0] }
    }

    /// −ln of the sum of the probabilities in `ranges` of `arcs`, which are those of `state`.
    #[inline]
    pub fn cost<W: Semiring>(&mut self, state: State, arcs: &[Arc<W>], ranges: &[Range<usize>]) -> f64 {
        if self.starts[state] == 0 {
            self.plant(state, arcs);
        }
        let (tree, mut sum) = (&self.nodes[self.starts[state]..], 0.0);
        for range in ranges {
            let (mut low, mut high) = (arcs.len() + range.start, arcs.len() + range.end);
            while low < high {
                sum += tree[low] * (low % 2) as f64 + tree[high - 1] * (high % 2) as f64;
                (low, high) = (low.div_ceil(2), high / 2);
            }
        }
        tree[0] - sum.ln()
    }

    fn plant<W: Semiring>(&mut self, state: State, arcs: &[Arc<W>]) {
        let costs = arcs.iter().map(|arc| arc.weight.cost());
        let least = costs.clone().filter(|cost| cost.is_finite()).reduce(f64::min).unwrap_or(0.0);
        let start = self.nodes.len();
        self.starts[state] = start;
        self.nodes.resize(start + arcs.len(), least);
        // Any finite sum is fit to prepay, but only arcs that are no path may add up to nothing.
        self.nodes.extend(costs.map(|cost| match cost {
            f64::INFINITY => 0.0,
            _ => (least - cost).exp().clamp(f64::MIN_POSITIVE, 1.0),
        }));
        let tree = &mut self.nodes[start..];
        (1..arcs.len()).rev().for_each(|node| tree[node] = tree[2 * node] + tree[2 * node + 1]);
    }
}
