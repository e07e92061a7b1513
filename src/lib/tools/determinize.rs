use crate::Label;
use crate::algo::{DeterminizeOptions, DeterminizeType, determinize};
use crate::cli::{BeamFlags, Context, InOut, Parser, Result, parse_delta, with_semiring};
use crate::semiring::DELTA;

/// Makes an equivalent FST in which no state has two arcs with one input label.
#[derive(Parser)]
pub struct Args {
    /// What to do when one input has several outputs
    #[arg(long, default_value = "functional")]
    det_type: DeterminizeType,
    /// Weights that are carried along are rounded to multiples of this
    #[arg(long, default_value_t = DELTA, value_parser = parse_delta)]
    delta: f32,
    /// The input label of the arcs that write output left over at a final state
    #[arg(long, value_name = "LABEL", default_value_t = 0)]
    subsequential_label: i32,
    /// Count that label up among the arcs of one state, so that they stay distinct
    #[arg(long)]
    increment_subsequential_label: bool,
    #[command(flatten)]
    beam: BeamFlags,
    #[command(flatten)]
    files: InOut,
}

pub fn run(args: Args) -> Result<()> {
    let mut input = args.files.open()?;
    with_semiring!(input.arc_type()?, W => {
        let options = DeterminizeOptions {
            kind: args.det_type,
            delta: args.delta,
            subsequential_label: Label(args.subsequential_label),
            increment_subsequential_label: args.increment_subsequential_label,
            beam: args.beam.beam()?,
        };
        let result = determinize(&input.read::<W>()?, &options).context(input.cannot("determinize"))?;
        args.files.write(&result)
    })
}
