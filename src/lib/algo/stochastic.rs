//! How much probability leaves each state, and pushing that makes it the same everywhere.
//!
//! Let P hold the probabilities of the arcs, with each final weight counted as an arc to the start.
//! Reweighting by a positive eigenvector of P gives every state the same outgoing mass, its
//! eigenvalue. Unlike ordinary pushing, that works even if the sum over all paths is infinite.

use super::connect::useful_states;
use super::distance::distances_to_final;
use crate::{Error, Fst, Log64, Result, Semiring, State};

/// Kaldi's power iteration: its damping, how often it checks, and when it gives up.
const DAMPING: f64 = 0.1;
const CHECK_EVERY: usize = 5;
const MOST_ITERATIONS: usize = 200;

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
    W::from_cost(0.0)
        .ok_or(Error::Semiring { name: W::NAME, lack: "has weights that a cost does not determine" })?;
    let potentials = match iterate_powers(&fst, start, delta.into()) {
        Some(potentials) => potentials,
        None => solve_for_eigenvalue(&fst, start, delta.into())?,
    };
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

/// The potentials that Kaldi finds, if it does.
fn iterate_powers<W: Semiring>(fst: &Fst<W>, start: State, delta: f64) -> Option<Vec<f64>> {
    let matrix = Matrix::new(fst, start);
    let mut vector = vec![1.0; fst.num_states()];
    let mut product = vector.clone();
    // The vector of iteration i, counted from 0, is judged by the product that iteration i + 1 needs.
    for done in 0..=MOST_ITERATIONS {
        matrix.multiply(&vector, &mut product);
        if done > 1 && (done - 1) % CHECK_EVERY == 0 {
            let ratios = product.iter().zip(&vector).map(|(product, own)| product / own);
            let [least, most] =
                ratios.fold([f64::INFINITY, 0.0], |[least, most], ratio| [ratio.min(least), ratio.max(most)]);
            if (most / least).ln() <= delta && vector.iter().all(|value| value.is_normal()) {
                return Some(matrix.rows.iter().map(|&row| -vector[row as usize].ln()).collect());
            }
        }
        let scale =
            1.0 / (product[matrix.rows[start] as usize] + DAMPING * vector[matrix.rows[start] as usize]);
        vector.iter_mut().zip(&product).for_each(|(own, product)| *own = (product + DAMPING * *own) * scale);
    }
    None
}

/// P, with its rows grouped by their length, so that the loop over a row is never mispredicted.
struct Matrix {
    /// The row and column of each state.
    rows: Vec<u32>,
    /// A length, and how many rows in turn have it.
    runs: Vec<(usize, usize)>,
    columns: Vec<u32>,
    probabilities: Vec<f64>,
}

impl Matrix {
    fn new<W: Semiring>(fst: &Fst<W>, start: State) -> Self {
        const LONGEST_GROUPED: usize = 32;
        let length = |state: State| fst.arcs(state).len() + usize::from(fst.is_final(state));
        let keys = fst.states().map(|state| length(state).min(LONGEST_GROUPED));
        let (_, order) = crate::util::group(LONGEST_GROUPED + 1, keys.clone(), keys.zip(fst.states()), start);
        let mut rows = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&state, row)| rows[state] = row);
        let runs =
            order.chunk_by(|&a, &b| length(a) == length(b)).map(|run| (length(run[0]), run.len())).collect();
        let (mut columns, mut probabilities) = (Vec::new(), Vec::new());
        for &state in &order {
            let ending = fst.is_final(state).then(|| (start, fst.final_weight(state)));
            for (next, weight) in fst.arcs(state).iter().map(|arc| (arc.next, &arc.weight)).chain(ending) {
                columns.push(rows[next]);
                probabilities.push((-weight.cost()).exp());
            }
        }
        Self { rows, runs, columns, probabilities }
    }

    fn multiply(&self, vector: &[f64], mut product: &mut [f64]) {
        let mut first = 0;
        for &(length, rows) in &self.runs {
            let (entries, results) = (
                first..first + length * rows,
                product.split_off_mut(..rows).expect("the runs cover the rows"),
            );
            first = entries.end;
            results.fill(0.0);
            let columns = self.columns[entries.clone()].chunks_exact(length.max(1));
            for ((result, columns), probabilities) in
                results.iter_mut().zip(columns).zip(self.probabilities[entries].chunks_exact(length.max(1)))
            {
                *result = columns
                    .iter()
                    .zip(probabilities)
                    .map(|(&column, probability)| probability * vector[column as usize])
                    .sum();
            }
        }
    }
}

/// Where powers converge slowly, as on a long chain. If every weight costs ln λ more, for the
/// eigenvalue λ, then all paths sum to one and the sums from each state are the eigenvector. The
/// total rises with that extra cost, so it is found by bracketing.
fn solve_for_eigenvalue<W: Semiring>(fst: &Fst<W>, start: State, delta: f64) -> Result<Vec<f64>> {
    let useful = useful_states(fst, |arc| !arc.weight.is_zero());
    let mut shifted: Fst<Log64> = fst.clone().into_semiring(|weight| Log64(weight.cost()));
    shifted.retain_arcs(|state, arc| useful[state] && useful[arc.next]);
    let mut best = vec![f64::INFINITY; fst.num_states()];
    // Extra costs that are too low and too high, each with the total that it gives.
    let (mut low, mut high) = ((f64::NEG_INFINITY, f64::NEG_INFINITY), (f64::INFINITY, f64::INFINITY));
    let (mut extra, mut applied, mut was_high) = (0.0, 0.0, None);
    for _ in 0..if useful[start] { 200 } else { 0 } {
        shifted.map_weights(|weight| Log64(weight.0 + (extra - applied)));
        applied = extra;
        let total = match distances_to_final(&shifted, &Default::default()) {
            Ok(sums) => {
                let total = sums[start].0;
                if total.abs() < best[start].abs() {
                    best = sums.iter().map(Semiring::cost).collect();
                }
                total
            }
            Err(error) if error.is_about_paths() => f64::NEG_INFINITY,
            Err(error) => return Err(error),
        };
        if total.abs() <= (delta / 100.0).max(1e-9) {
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
    Ok(best)
}
