//! Intersection and difference of acceptors, which are compositions.

use super::compose::compose_with_complement;
use super::connect::{connect, trim};
use super::{ComposeOptions, arc_sort, compose, convert_weights, determinize, remove_epsilons};
use crate::properties::{START_ON_NO_CYCLE, is_weighted, repeated_label, require_acceptor};
use crate::{Arc, Error, Fst, Result, Semiring, Side, Symbols, Tropical};

/// The strings of both acceptors, each with the ⊗ of its two weights.
pub fn intersect<W: Semiring>(first: Fst<W>, second: Fst<W>, options: &ComposeOptions) -> Result<Fst<W>> {
    require_acceptor(&first)?;
    require_acceptor(&second)?;
    compose(first, second, options)
}

/// The strings of `first` that `second` lacks, with their weights. `second` must be unweighted; it
/// is determinized if need be.
pub fn difference<W: Semiring>(
    first: &Fst<W>,
    mut second: Fst<W>,
    options: &ComposeOptions,
) -> Result<Fst<W>> {
    require_acceptor(first)?;
    require_acceptor(&second)?;
    if is_weighted(&second) {
        return Err(Error::WeightedSubtrahend);
    }
    let symbols = Symbols { input: first.symbols.input.clone(), output: second.symbols.output.clone() };
    let is_needless = |arc: &Arc<W>| arc.is_epsilon() || arc.weight.is_zero();
    if second.all_arcs().iter().any(is_needless) || repeated_label(&second, Side::Input).is_some() {
        // Only whether a string is accepted counts, not by how many paths.
        let boolean: Fst<Tropical> = convert_weights(trim(second))?;
        second = convert_weights(determinize(
            &remove_epsilons(boolean, &Default::default())?,
            &Default::default(),
        )?)?;
    }
    let mut result = compose_with_complement(first, &arc_sort(second, Side::Input), options.filter)?;
    result.claims = first.claims & START_ON_NO_CYCLE;
    Ok(if options.connect { connect(result) } else { result }.with_symbols(symbols))
}
