//! Composition: the transducer that feeds the first operand's output to the second.
//!
//! Each state of the result is a pair of states, one of each operand, and a flag with which a
//! *filter* keeps epsilons from making the same path twice.
//!
//! # Complexity
//!
//! For each pair that is reached, the shorter arc list is walked and each label looked up in the
//! longer: in constant expected time for long lists, by binary search for short ones.
//!
//! # Reference
//!
//! Allauzen, Riley and Schalkwyk, "Filters for Efficient Composition of Weighted Finite-State
//! Transducers", CIAA 2010.

mod complement;
mod expand;
mod filter;
mod lookup;
mod operand;
mod stored;

pub(super) use complement::compose_with_complement;
use expand::{Composer, Pair};
pub use filter::ComposeFilter;
pub(super) use lookup::Lookup;
use operand::Operand;
use stored::StoredOperand;

use super::arc_sort::sort_by_key;
use crate::graph::coaccessible;
use crate::properties::{START_ON_NO_CYCLE, is_sorted, sorted_on};
use crate::util::{IdTable, prefetch};
use crate::{Arc, Error, Fst, FstBuilder, Result, Semiring, Side, State, Symbols, progress};

#[derive(Clone, Copy, Debug)]
pub struct ComposeOptions {
    pub filter: ComposeFilter,
    /// Delete the states from which no final state is reached.
    pub connect: bool,
}

impl Default for ComposeOptions {
    fn default() -> Self {
        Self { filter: ComposeFilter::Auto, connect: true }
    }
}

/// Composes two FSTs, which need not be sorted. Labels meet by number; call
/// [`match_symbols`](super::match_symbols) first to have them meet by name.
pub fn compose<W: Semiring>(first: Fst<W>, mut second: Fst<W>, options: &ComposeOptions) -> Result<Fst<W>> {
    let searchable = choose_searchable(&first, &mut second);
    let mut composer = Composer {
        first: StoredOperand::new(&first, Side::Output, searchable[0]),
        second: StoredOperand::new(&second, Side::Input, searchable[1]),
        filter: options.filter,
    };
    let mut result = expand_all(&mut composer)?;
    if options.connect {
        let reaches_final = coaccessible(&result, |_| true);
        result.retain_states(&reaches_final);
    }
    result.claims = first.claims & second.claims & START_ON_NO_CYCLE;
    Ok(result
        .with_symbols(Symbols { input: first.symbols.input.clone(), output: second.symbols.output.clone() }))
}

/// Which operands labels are looked up in. That decides the order of arcs, so it follows OpenFst:
/// those that claim to be sorted, or else the first that is. Failing that, the second is sorted.
fn choose_searchable<W: Semiring>(first: &Fst<W>, second: &mut Fst<W>) -> [bool; 2] {
    let operands = [(first, Side::Output), (&*second, Side::Input)];
    let sorted = operands.map(|(fst, side)| is_sorted(fst, side));
    let claimed = operands.map(|(fst, side)| fst.claims.contains(sorted_on(side)));
    match [0, 1].map(|i| sorted[i] && claimed[i]) {
        [false, false] if sorted[0] => [true, false],
        [false, false] => {
            if !sorted[1] {
                sort_by_key(second, |arc| (arc.ilabel, arc.olabel));
            }
            [false, true]
        }
        trusted => trusted,
    }
}

/// Builds every pair that the start reaches, numbered in the order they are found.
fn expand_all<W: Semiring>(composer: &mut Composer<impl Operand<W>, impl Operand<W>>) -> Result<Fst<W>> {
    /// Arcs are made a batch at a time and their destinations looked up afterwards, so that the
    /// cache misses of those look-ups overlap.
    const BATCH_ARCS: usize = 256;

    let Some(start) = composer.start() else { return Ok(Fst::empty()) };
    let mut pairs = PairTable::default();
    pairs.number(start);
    let mut builder = FstBuilder::default();
    let mut destinations: Vec<Pair> = Vec::new();
    while builder.num_states() < pairs.pairs.len() {
        while destinations.len() < BATCH_ARCS
            && let Some(&pair) = pairs.pairs.get(builder.num_states())
        {
            composer.prefetch(&pairs.pairs[builder.num_states()..]);
            let final_weight = composer.expand(pair, |ilabel, olabel, weight, next| {
                pairs.table.prefetch(next.hash());
                destinations.push(next);
                builder.push_arc(Arc::new(ilabel, olabel, weight, State::NONE));
            })?;
            builder.end_state(final_weight);
        }
        destinations.iter().for_each(|&pair| pairs.prefetch_key(pair));
        let arcs = builder.arcs_mut();
        let first_new = arcs.len() - destinations.len();
        for (arc, pair) in arcs[first_new..].iter_mut().zip(destinations.drain(..)) {
            arc.next = pairs.number(pair);
        }
        if pairs.pairs.len() > State::LIMIT {
            return Err(Error::TooManyStates);
        }
        progress::report("composing", pairs.pairs.len(), first_new);
    }
    builder.finish_unchecked(Some(State(0)))
}

#[derive(Default)]
struct PairTable {
    pairs: Vec<Pair>,
    table: IdTable,
}

impl PairTable {
    #[inline]
    fn prefetch_key(&self, pair: Pair) {
        if let Some(id) = self.table.find(pair.hash(), |_| true) {
            prefetch(&self.pairs, id as usize);
        }
    }

    #[inline]
    fn number(&mut self, pair: Pair) -> State {
        let new = self.pairs.len() as u32;
        State(
            self.table.find_or_insert(pair.hash(), new, |id| self.pairs[id as usize] == pair).unwrap_or_else(
                || {
                    self.pairs.push(pair);
                    new
                },
            ),
        )
    }
}
