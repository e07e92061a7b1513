//! Reversal: the FST that reads and writes every path backwards.

use crate::fst::ArcStore;
use crate::graph::{Components, start_weights, transpose};
use crate::properties::START_ON_NO_CYCLE;
use crate::util::group;
use crate::{Arc, Error, Fst, Result, Semiring, State};

/// The result has a new start 0 with an arc to each old final state, and state s becomes s + 1.
/// Unless `always_new_start`, a sole final state becomes the start instead where it can.
pub fn reverse<W: Semiring>(fst: &Fst<W>, always_new_start: bool) -> Result<Fst<W>> {
    let reversed = match (!always_new_start).then(|| reusable_final(fst)).flatten() {
        Some(end) => {
            let mut reversed = transpose(fst, start_weights(fst));
            reversed.set_start(end);
            super::push::scale_start(&mut reversed, fst.final_weight(end));
            reversed
        }
        None => with_new_start(fst)?,
    };
    Ok(reversed.with_symbols(fst.symbols.clone()))
}

/// The only final state, if its weight can move to the arcs that enter it.
fn reusable_final<W: Semiring>(fst: &Fst<W>) -> Option<State> {
    let mut finals = fst.states().filter(|&state| fst.is_final(state));
    let end = finals.next().filter(|_| finals.next().is_none())?;
    let is_on_cycle = || {
        let components = Components::new(fst, |_| true);
        fst.arcs(end).iter().any(|arc| components.of[arc.next] == components.of[end])
    };
    (fst.final_weight(end).is_one() || !is_on_cycle()).then_some(end)
}

fn with_new_start<W: Semiring>(fst: &Fst<W>) -> Result<Fst<W>> {
    if fst.num_states() == State::LIMIT {
        return Err(Error::TooManyStates);
    }
    let finals = || fst.states().filter(|&state| fst.is_final(state));
    let sources = finals().map(|_| 0).chain(fst.all_arcs().iter().map(|arc| arc.next.index() + 1));
    let entries =
        finals().map(|state| (0, Arc::epsilon(fst.final_weight(state).clone(), State(state.0 + 1))));
    let turned = fst.states().flat_map(|state| {
        fst.arcs(state).iter().map(move |arc| (arc.next.index() + 1, arc.leading_to(State(state.0 + 1))))
    });
    let (offsets, arcs) =
        group(fst.num_states() + 1, sources, entries.chain(turned), Arc::epsilon(W::zero(), State(0)));
    let mut finals = start_weights(fst);
    finals.insert(0, W::zero());
    let mut reversed = Fst::from_parts(Some(State(0)), finals, offsets, ArcStore::Owned(arcs));
    reversed.claims = START_ON_NO_CYCLE;
    Ok(reversed)
}
