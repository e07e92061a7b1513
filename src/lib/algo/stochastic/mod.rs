//! How much probability leaves each state, and pushing that makes it the same everywhere.
//!
//! Let P hold the probabilities of the arcs, with each final weight counted as an arc to the start.
//! Reweighting by a positive eigenvector of P gives every state the same outgoing mass, its
//! eigenvalue. Unlike ordinary pushing, that works even if the sum over all paths is infinite.

mod matrix;

use matrix::Matrix;

use super::connect::useful_states;
use super::distance::distances_to_final;
use crate::graph::Components;
use crate::semiring::require_costs;
use crate::{Error, Fst, Log64, Result, Semiring, State};

/// The least and the greatest cost, over all states, of the ⊕ in `S` of the weights that leave one.
/// `None` if there is no state.
pub fn outgoing_cost_range<S: Semiring, W: Semiring>(fst: &Fst<W>) -> Option<[f64; 2]> {
    let sum = |state| {
        let weights = fst.arcs(state).iter().map(|arc| &arc.weight).chain([fst.final_weight(state)]);
        S::sum(weights.filter_map(|weight| S::from_cost(weight.cost()))).cost()
    };
    fst.states().map(sum).map(|cost| [cost; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Moves weight so that the probabilities leaving each state add up to the same, within a cost of
/// `delta`. No state is added, and no path changes its weight.
pub fn push_special<W: Semiring>(mut fst: Fst<W>, delta: f32) -> Result<Fst<W>> {
    let Some(start) = fst.start() else { return Ok(fst) };
    require_costs::<W>()?;
    let potentials = find_potentials(&fst, start, delta.into())?;
    let shift = |weight: &mut W, from: State, to: State| {
        let gain = potentials[to] - potentials[from];
        if gain.is_finite() {
            *weight = W::from_cost(weight.cost() + gain).expect("checked above");
        }
    };
    for state in fst.states() {
        fst.arcs_mut(state).iter_mut().for_each(|arc| shift(&mut arc.weight, state, arc.next));
        shift(&mut fst.final_weights_mut()[state], state, start);
    }
    Ok(fst)
}

/// The eigenvector as costs: Kaldi's where its method converges, and else the best that others find.
fn find_potentials<W: Semiring>(fst: &Fst<W>, start: State, delta: f64) -> Result<Vec<f64>> {
    let matrix = Matrix::new(fst, start);
    let powers = matrix.iterate_powers(delta);
    if powers.is_good {
        return Ok(matrix.potentials(&powers));
    }
    // A dead end has no mass to even out, and an unreachable cycle could outweigh all that matters.
    let useful = useful_states(fst, |arc| !arc.weight.is_zero());
    if useful.contains(&false) {
        let mut trimmed = fst.clone();
        trimmed.retain_states(&useful);
        let found =
            trimmed.start().map_or(Ok(Vec::new()), |start| find_potentials(&trimmed, start, delta))?;
        let mut found = found.into_iter();
        return Ok(useful
            .iter()
            .map(|&is_useful| is_useful.then(|| found.next()).flatten().unwrap_or(f64::NAN))
            .collect());
    }
    let mut candidates = vec![matrix.potentials(&powers)];
    if fst.num_states() < 1000 || Components::new(fst, |_| true).count() < fst.num_states() {
        let swept = matrix.sweep(powers, delta);
        let potentials = matrix.potentials(&swept);
        // Sweeps that come this close are held up by a cycle, which would hold up sums as well.
        if swept.is_good || fst.num_states() >= 1000 && spread(fst, start, &potentials) < 0.1 {
            return Ok(potentials);
        }
        candidates.push(potentials);
    }
    candidates.extend(solve_for_eigenvalue(fst, start, delta)?);
    let judged = candidates.into_iter().map(|potentials| (spread(fst, start, &potentials), potentials));
    Ok(judged.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a first").1)
}

/// How far apart the states' sums would be, as costs.
fn spread<W: Semiring>(fst: &Fst<W>, start: State, potentials: &[f64]) -> f64 {
    let sum = |state: State| {
        let exits = fst
            .arcs(state)
            .iter()
            .map(|arc| (&arc.weight, arc.next))
            .chain([(fst.final_weight(state), start)]);
        Log64::sum(exits.map(|(weight, next)| Log64(weight.cost() + potentials[next] - potentials[state]))).0
    };
    let range = fst
        .states()
        .map(sum)
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], sum| [least.min(sum), most.max(sum)]);
    if potentials.iter().all(|potential| potential.is_finite()) { range[1] - range[0] } else { f64::INFINITY }
}

/// For long paths, along which iteration spreads news too slowly. If every weight costs ln λ more,
/// for the eigenvalue λ, then all paths sum to one and the sums from each state are the eigenvector.
/// The total rises with that extra cost, so false position finds it.
fn solve_for_eigenvalue<W: Semiring>(fst: &Fst<W>, start: State, delta: f64) -> Result<Option<Vec<f64>>> {
    const MOST_TRIES: usize = 100;
    // Extra costs that are too low and too high, each with the total that it gives.
    let (mut low, mut high) = ((f64::NEG_INFINITY, f64::NEG_INFINITY), (f64::INFINITY, f64::INFINITY));
    let (mut extra, mut was_high, mut latest) = (0.0, None, None);
    for _ in 0..MOST_TRIES {
        let raised = fst.clone().into_semiring(|weight| Log64(weight.cost() + extra));
        let total = match distances_to_final(&raised, &Default::default()) {
            Ok(sums) => latest.insert(sums.iter().map(Semiring::cost).collect::<Vec<_>>())[start],
            Err(Error::DivergentSum(_)) => f64::NEG_INFINITY,
            Err(Error::UnsettledSum(_)) => break,
            Err(error) => return Err(error),
        };
        if total.abs() <= (delta / 8.0).max(1e-9) {
            break;
        }
        // Halving the end that stays put keeps false position from creeping (the Illinois rule).
        let (moved, kept) = if total > 0.0 { (&mut high, &mut low) } else { (&mut low, &mut high) };
        *moved = (extra, total);
        kept.1 /= if was_high.replace(total > 0.0) == Some(total > 0.0) { 2.0 } else { 1.0 };
        extra = match (low.0.is_finite(), high.0.is_finite()) {
            (true, true) if low.1.is_finite() => low.0 - low.1 * (high.0 - low.0) / (high.1 - low.1),
            (true, true) => low.0.midpoint(high.0),
            // Every path has at least one weight, so this step reaches the other side.
            _ if total.is_finite() => extra - total,
            _ => 2.0 * extra.abs() + 0.25,
        };
    }
    Ok(latest)
}
