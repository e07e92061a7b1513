//! FSTs that a best-first search expands only as far as it needs.

use crate::{Arc, Fst, Result, Semiring, State};

/// An FST whose states appear as arcs lead to them, each knowing its best way to a final state.
pub(crate) trait Guided<W> {
    fn start(&self) -> Option<State>;

    /// Replaces `arcs` with those of `state`, and returns its final weight.
    fn expand(&mut self, state: State, arcs: &mut Vec<Arc<W>>) -> Result<W>;

    /// The weight of the best path from `state` to a final state.
    fn future(&self, state: State) -> W;
}

/// A stored FST with its distances to the final states.
pub(crate) struct WithFutures<'a, W> {
    pub fst: &'a Fst<W>,
    pub futures: &'a [W],
}

impl<W: Semiring> Guided<W> for WithFutures<'_, W> {
    fn start(&self) -> Option<State> {
        self.fst.start()
    }

    fn expand(&mut self, state: State, arcs: &mut Vec<Arc<W>>) -> Result<W> {
        self.fst.arcs(state).clone_into(arcs);
        Ok(self.fst.final_weight(state).clone())
    }

    #[inline]
    fn future(&self, state: State) -> W {
        self.futures[state].clone()
    }
}
