use super::compare::Comparison;
use crate::algo::isomorphism_difference;
use crate::cli::{Parser, Result, with_semiring};

/// Tests whether two archives have the same keys, and FSTs that differ only in the order of states
/// and arcs. If not, the status is 2.
#[derive(Parser)]
pub struct Args {
    #[command(flatten)]
    comparison: Comparison,
}

pub fn run(Args { comparison }: Args) -> Result<()> {
    let (archives, arc_type) = comparison.open()?;
    with_semiring!(arc_type, W => {
        comparison.run::<W>(archives, "isomorphic", |a, b| isomorphism_difference(a, b, comparison.delta))
    })
}
