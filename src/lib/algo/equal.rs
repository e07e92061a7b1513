//! Comparing two FSTs state by state and arc by arc.

use crate::{Arc, Fst, Semiring, State};

/// Says where two FSTs first differ; `None` if they have the same start, states and arcs in the
/// same order, with weights within `delta`. Symbol tables do not count.
pub fn first_difference<W: Semiring>(a: &Fst<W>, b: &Fst<W>, delta: f32) -> Option<String> {
    if a.start() != b.start() {
        let name = |start: Option<State>| start.map_or("none".into(), |start| start.to_string());
        return Some(format!(
            "the start state is {} in the first and {} in the second",
            name(a.start()),
            name(b.start())
        ));
    }
    let differ = |x: &Arc<W>, y: &Arc<W>| {
        (x.ilabel, x.olabel, x.next) != (y.ilabel, y.olabel, y.next) || !x.weight.is_close(&y.weight, delta)
    };
    let contrast = |what: String, x: String, y: String| {
        Some(format!("{what} is {x} in the first and {y} in the second"))
    };
    for state in a.states().take(b.num_states()) {
        let (x, y) = (a.final_weight(state), b.final_weight(state));
        if !x.is_close(y, delta) {
            return contrast(format!("the final weight of state {state}"), x.to_string(), y.to_string());
        }
        let (x, y) = (a.arcs(state), b.arcs(state));
        if let Some(at) = x.iter().zip(y).position(|(x, y)| differ(x, y)) {
            return contrast(format!("arc {at} of state {state}"), describe(&x[at]), describe(&y[at]));
        }
        if x.len() != y.len() {
            return contrast(
                format!("the number of arcs of state {state}"),
                x.len().to_string(),
                y.len().to_string(),
            );
        }
    }
    if a.num_states() != b.num_states() {
        return contrast(
            "the number of states".into(),
            a.num_states().to_string(),
            b.num_states().to_string(),
        );
    }
    None
}

pub(super) fn describe<W: Semiring>(Arc { ilabel, olabel, weight, next }: &Arc<W>) -> String {
    format!("{ilabel}:{olabel}/{weight} to state {next}")
}
