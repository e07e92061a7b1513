//! Finding the eigenvector by iteration, on probabilities.

use crate::util::group;
use crate::{Fst, Semiring, State};

/// Kaldi's power iteration: its damping, how often it checks, and when it gives up.
const DAMPING: f64 = 0.1;
const CHECK_EVERY: usize = 5;
const MOST_POWERS: usize = 200;
/// Sweeps may visit this many entries, or else there are `FEWEST_SWEEPS` of them.
const MOST_VISITS: usize = 1 << 26;
const FEWEST_SWEEPS: usize = 1000;
/// Between two sweeps, the rows that grow fastest are gone over until they have grown this much.
const MOST_LOCAL_GROWTH: f64 = 8.0;
const MOST_LOCAL_ROUNDS: usize = 4096;

/// P. Its rows go roughly from the last state to the first, so that a sweep carries news far. Nearby
/// rows are grouped by length, so that the loop over a row is seldom mispredicted.
pub(super) struct Matrix {
    /// The row and column of each state.
    rows: Vec<u32>,
    /// A length, and how many rows in turn have it.
    runs: Vec<(u32, u32)>,
    columns: Vec<u32>,
    probabilities: Vec<f64>,
}

type Entries = std::ops::Range<usize>;

/// An estimate of the eigenvector, by row.
pub(super) struct Estimate {
    vector: Vec<f64>,
    pub is_good: bool,
}

impl Matrix {
    pub fn new<W: Semiring>(fst: &Fst<W>, start: State) -> Self {
        const LENGTHS: usize = 16;
        let block = (fst.num_states() / 64).clamp(1, 4096);
        let length = |state: State| fst.arcs(state).len() + usize::from(fst.is_final(state));
        let keys = fst
            .states()
            .rev()
            .enumerate()
            .map(|(rank, state)| rank / block * LENGTHS + length(state).min(LENGTHS - 1));
        let (_, order) = group(
            (fst.num_states() / block + 1) * LENGTHS,
            keys.clone(),
            keys.zip(fst.states().rev()),
            start,
        );
        let mut rows = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&state, row)| rows[state] = row);
        let runs = order
            .chunk_by(|&a, &b| length(a) == length(b))
            .map(|run| (length(run[0]) as u32, run.len() as u32))
            .collect();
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

    /// The estimate as costs by state.
    pub fn potentials(&self, estimate: &Estimate) -> Vec<f64> {
        self.rows.iter().map(|&row| -estimate.vector[row as usize].ln()).collect()
    }

    #[inline(always)]
    fn product(&self, entries: Entries, vector: &[f64]) -> f64 {
        let terms = self.columns[entries.clone()].iter().zip(&self.probabilities[entries]);
        terms.map(|(&column, probability)| probability * vector[column as usize]).sum()
    }

    /// Passes each row's number, entries and product with `vector` to `visit`, which may change `vector`.
    #[inline(always)]
    fn for_each_product(&self, vector: &mut [f64], mut visit: impl FnMut(&mut [f64], usize, Entries, f64)) {
        let (mut row, mut first) = (0, 0);
        for &(length, count) in &self.runs {
            for _ in 0..count {
                let entries = first..first + length as usize;
                let product = self.product(entries.clone(), vector);
                visit(vector, row, entries.clone(), product);
                (row, first) = (row + 1, entries.end);
            }
        }
    }

    /// Sets `product` to P times `vector`, and returns ln of the greatest ratio of the two over the least.
    fn multiply(&self, vector: &mut [f64], product: &mut [f64]) -> f64 {
        self.for_each_product(vector, |_, row, _, value| product[row] = value);
        let mut range = Range::default();
        product.iter().zip(&*vector).for_each(|(product, own)| range.add(product / own));
        range.spread()
    }

    /// Kaldi's method, followed exactly for as long as it may converge.
    pub fn iterate_powers(&self, delta: f64) -> Estimate {
        let (mut vector, mut product) = (vec![1.0; self.rows.len()], vec![0.0; self.rows.len()]);
        let mut spreads = Vec::new();
        // The vector of Kaldi's iteration i, counted from 0, is judged by the product that i + 1 needs.
        for done in 0..=MOST_POWERS {
            let spread = self.multiply(&mut vector, &mut product);
            if done > 1 && (done - 1) % CHECK_EVERY == 0 && spread <= delta {
                return Estimate { vector, is_good: true };
            }
            spreads.push(spread);
            let expected = |earlier: usize| {
                spread * (spread / spreads[earlier]).powf((MOST_POWERS - done) as f64 / 10.0)
            };
            if self.columns.len() > 10_000 && done >= 30 && expected(done - 10) > 2.0 * delta {
                break;
            }
            let scale = 1.0 / (product.iter().sum::<f64>() + DAMPING * vector.iter().sum::<f64>());
            vector
                .iter_mut()
                .zip(&product)
                .for_each(|(own, product)| *own = (product + DAMPING * *own) * scale);
        }
        Estimate { vector, is_good: false }
    }

    /// Goes on from `estimate` with Gauss-Seidel sweeps, which need the eigenvalue and adjust it until
    /// the vector neither grows nor shrinks.
    pub fn sweep(&self, estimate: Estimate, delta: f64) -> Estimate {
        let (mut vector, rows) = (estimate.vector, self.rows.len() as f64);
        let mut product = vec![0.0; vector.len()];
        self.multiply(&mut vector, &mut product);
        let mut eigenvalue = product.iter().sum::<f64>() / vector.iter().sum::<f64>();
        let step = 0.5 / self.arcs_per_sweep();
        let (mut fastest, mut fast_ratio) = (Vec::new(), f64::INFINITY);
        for done in 0..FEWEST_SWEEPS.max(MOST_VISITS / (self.columns.len() + 64)) {
            // Damping only slows things down, unless the sweeps go round in a period.
            let damping = if done < FEWEST_SWEEPS / 4 { 0.0 } else { DAMPING };
            let (scale, mut range) = ((1.0 - damping) / eigenvalue, Range::default());
            self.for_each_product(&mut vector, |vector, row, entries, product| {
                let value = scale * product + damping * vector[row];
                let ratio = value / std::mem::replace(&mut vector[row], value);
                range.add(ratio);
                if ratio > fast_ratio {
                    fastest.push((row, entries));
                }
            });
            if !range.sum.is_normal() {
                break;
            }
            if range.spread() <= 2.0 * delta && self.multiply(&mut vector, &mut product) <= delta {
                return Estimate { vector, is_good: true };
            }
            // A cycle that is seldom entered or left takes thousands of sweeps to fill, but has few rows.
            let (mean, work) =
                (range.sum / rows, fastest.iter().map(|(_, entries)| entries.len()).sum::<usize>());
            let mut growth = 1.0;
            for _ in 0..MOST_LOCAL_ROUNDS.min(self.columns.len() / 8 / (work + 1)) {
                let mut round = Range::default();
                for (row, entries) in &fastest {
                    let value = self.product(entries.clone(), &vector) / eigenvalue;
                    round.add(value / std::mem::replace(&mut vector[*row], value));
                }
                growth *= round.greatest;
                if growth > MOST_LOCAL_GROWTH || round.greatest < 1.0 + delta / 4.0 {
                    break;
                }
            }
            fastest.clear();
            fast_ratio = if damping == 0.0 { mean + 0.3 * (range.greatest - mean) } else { f64::INFINITY };
            eigenvalue *= mean.powf(step);
        }
        Estimate { vector, is_good: false }
    }

    /// How many arcs news travels in one sweep, on average: the power to which the eigenvalue acts.
    fn arcs_per_sweep(&self) -> f64 {
        let mut masses = vec![0.0; self.rows.len()];
        self.multiply(&mut vec![1.0; self.rows.len()], &mut masses);
        let mut depths = vec![0.0; self.rows.len()];
        self.for_each_product(&mut depths, |depths, row, _, product| {
            depths[row] = 1.0 + product / masses[row].max(f64::MIN_POSITIVE)
        });
        depths.iter().sum::<f64>() / depths.len() as f64
    }
}

/// The least and the greatest of some ratios.
struct Range {
    least: f64,
    greatest: f64,
    /// NaN if any ratio was.
    sum: f64,
}

impl Default for Range {
    fn default() -> Self {
        Self { least: f64::INFINITY, greatest: 0.0, sum: 0.0 }
    }
}

impl Range {
    #[inline(always)]
    fn add(&mut self, ratio: f64) {
        self.least = if ratio < self.least { ratio } else { self.least };
        self.greatest = if ratio > self.greatest { ratio } else { self.greatest };
        self.sum += ratio;
    }

    fn spread(&self) -> f64 {
        if self.sum.is_normal() { (self.greatest / self.least).ln() } else { f64::INFINITY }
    }
}
