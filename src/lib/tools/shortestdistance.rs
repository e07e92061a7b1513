use crate::Semiring;
use crate::algo::{distances_from_start, distances_to_final};
use crate::cli::{Context, InOut, Input, Parser, Result, SearchFlags, with_semiring};
use crate::io::write_state_weights;

/// Prints for each state the total weight of the paths from the start to it.
#[derive(Parser)]
pub struct Args {
    /// Print the total weight of the paths from each state to a final one instead
    #[arg(long)]
    reverse: bool,
    #[command(flatten)]
    search: SearchFlags,
    /// Has no effect, in OpenFst either
    #[arg(long, value_name = "N", hide = true)]
    nstate: Option<i64>,
    #[command(flatten)]
    files: InOut,
}

pub fn run(args: Args) -> Result<()> {
    let mut input = Input::open(&args.files.input)?;
    with_semiring!(input.arc_type()?, W => {
        let find = if args.reverse { distances_to_final } else { distances_from_start };
        let distances = find(&input.read::<W>()?, &args.search.options()).context(input.cannot("find distances in"))?;
        // As in OpenFst, the list stops at the last state that has a path.
        let listed = distances.iter().rposition(|distance| !distance.is_zero()).map_or(0, |last| last + 1);
        args.files.output.write_with(|writer| write_state_weights(writer, &distances[..listed]))
    })
}
