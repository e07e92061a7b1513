//! Union, concatenation and closure, which join FSTs with epsilon arcs. All are linear.
//!
//! Labels meet by number, and the result has the first operand's symbol tables.

use crate::properties::{START_ON_NO_CYCLE, start_is_on_cycle};
use crate::{Arc, Fst, Properties, Result, Semiring, State};

/// The FST with the paths of all operands. Their states follow one another in order.
pub fn union<W: Semiring>(mut first: Fst<W>, others: impl IntoIterator<Item = Fst<W>>) -> Result<Fst<W>> {
    // The start can branch to the others only if no path returns to it.
    let mut hub =
        first.start().filter(|_| first.claims.contains(START_ON_NO_CYCLE) && !start_is_on_cycle(&first));
    let mut branches = Vec::new();
    for other in others.into_iter().filter(|other| other.start().is_some()) {
        let entry = first.append_states(&other)?.expect("it has a start");
        first.claims = START_ON_NO_CYCLE;
        let Some(start) = first.start() else {
            first.set_start(entry);
            continue;
        };
        let hub = match hub {
            Some(hub) => hub,
            None => *hub.insert(first.push_state(W::zero(), [Arc::epsilon(W::one(), start)])?),
        };
        first.set_start(hub);
        branches.push((hub, Arc::epsilon(W::one(), entry)));
    }
    first.append_arcs(branches);
    Ok(first)
}

/// The FST whose paths are a path of each operand in turn. Their states follow one another in order.
pub fn concat<W: Semiring>(mut first: Fst<W>, others: impl IntoIterator<Item = Fst<W>>) -> Result<Fst<W>> {
    if first.start().is_none() {
        return Ok(first);
    }
    let (mut links, mut previous) = (Vec::new(), 0);
    for other in others {
        let states = previous..first.num_states();
        previous = states.end;
        let entry = first.append_states(&other)?;
        links.extend(take_finals(&mut first, states, entry));
    }
    first.append_arcs(links);
    first.claims &= START_ON_NO_CYCLE;
    Ok(first)
}

/// The FST whose paths are one or more of `fst`'s in a row or, with `allow_empty`, also none.
pub fn closure<W: Semiring>(mut fst: Fst<W>, allow_empty: bool) -> Result<Fst<W>> {
    let start = fst.start();
    let finals = fst.states().filter(|&state| fst.is_final(state));
    let returns =
        finals.filter_map(|state| Some((state, Arc::epsilon(fst.final_weight(state).clone(), start?))));
    fst.append_arcs(returns.collect());
    fst.claims = Properties::empty();
    if allow_empty {
        let new_start = fst.push_state(W::one(), start.map(|start| Arc::epsilon(W::one(), start)))?;
        fst.set_start(new_start);
    }
    Ok(fst)
}

/// Gives the FST one final state, its last, with an epsilon arc from each former one.
pub fn add_superfinal<W: Semiring>(mut fst: Fst<W>) -> Result<Fst<W>> {
    if fst.start().is_some() {
        let last = fst.push_state(W::one(), [])?;
        let links = take_finals(&mut fst, 0..last.index(), Some(last));
        fst.append_arcs(links);
        fst.claims &= START_ON_NO_CYCLE;
    }
    Ok(fst)
}

/// Makes `states` not final, and returns the arcs to `next` that stand for their final weights.
fn take_finals<W: Semiring>(
    fst: &mut Fst<W>,
    states: std::ops::Range<usize>,
    next: Option<State>,
) -> Vec<(State, Arc<W>)> {
    let finals = states.clone().map(State::new).zip(&mut fst.final_weights_mut()[states]);
    let taken = finals.map(|(state, weight)| (state, std::mem::replace(weight, W::zero())));
    taken
        .filter_map(|(state, weight)| {
            Some((state, Arc::epsilon(weight, next?))).filter(|(_, arc)| !arc.weight.is_zero())
        })
        .collect()
}
