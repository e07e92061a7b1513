//! Topological sorting.

use crate::graph::Components;
use crate::{Error, Fst, FstBuilder, Properties, Result, Semiring, State};

/// Renumbers the states so that every arc leads to a higher one: in the reverse of the order in
/// which a depth-first search leaves them. Fails on a cycle.
pub fn top_sort<W: Semiring>(fst: &Fst<W>) -> Result<Fst<W>> {
    let components = Components::new(fst, |_| true);
    if let Some(cycle) = components.some_cycle(fst, |_| true) {
        return Err(Error::Cyclic(cycle.describe(&fst.symbols)));
    }
    let rank = |state: State| State(components.of[state]);
    let mut builder = FstBuilder::with_capacity(fst.num_states(), fst.num_arcs());
    for &state in components.sinks_first().rev().flatten() {
        builder.push_state(
            fst.final_weight(state).clone(),
            fst.arcs(state).iter().map(|arc| arc.leading_to(rank(arc.next))),
        );
    }
    let mut sorted = builder.finish_unchecked(fst.start().map(rank))?.with_symbols(fst.symbols.clone());
    sorted.claims = fst.claims;
    sorted.claims.record(Properties::TOP_SORTED, true);
    Ok(sorted)
}
