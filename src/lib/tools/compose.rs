use crate::Side;
use crate::algo::{ComposeFilter, ComposeOptions, compose};
use crate::cli::{Context, FileName, Parser, Result, TwoInputs, with_semiring};

/// Composes two FSTs: the first one's output is the second one's input. Neither need be sorted.
#[derive(Parser)]
pub struct Args {
    /// How epsilons are matched
    #[arg(long, default_value = "auto")]
    compose_filter: ComposeFilter,
    /// Delete the states from which no final state is reached
    #[arg(long, default_value_t = true)]
    connect: bool,
    #[command(flatten)]
    inputs: TwoInputs,
    /// The file to write, or - for standard output
    #[arg(value_name = "OUT", default_value = "-")]
    output: FileName,
}

pub fn run(args: Args) -> Result<()> {
    let options = ComposeOptions { filter: args.compose_filter, connect: args.connect };
    let mut input = args.inputs.open()?;
    args.output.refuse_terminal()?;
    with_semiring!(input.arc_type()?, W => {
        let (mut first, mut second) = args.inputs.read::<W>(&mut input)?;
        args.inputs.second.match_symbols((&mut first, Side::Output), (&mut second, Side::Input))?;
        args.output.write_fst(&compose(first, second, &options).context(args.inputs.cannot("compose"))?)
    })
}
