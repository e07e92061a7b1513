use fstkit_format::number::parse_integer;

use crate::Label;
use crate::algo::{ArcLabeling, ReplaceOptions, replace};
use crate::cli::{Context, FileName, Input, Parser, Result, with_semiring};

/// Replaces each arc whose output label names another FST by a copy of that FST.
#[derive(Parser)]
pub struct Args {
    /// The labels that the arc into a copy keeps
    #[arg(long, default_value = "input")]
    call_arc_labeling: ArcLabeling,
    /// The sides on which the arc out of a copy has the return label
    #[arg(long, default_value = "neither")]
    return_arc_labeling: ArcLabeling,
    /// The label of the arc out of a copy
    #[arg(long, value_name = "LABEL", default_value_t = 0)]
    return_label: i32,
    /// Make both arcs epsilon
    #[arg(long)]
    epsilon_on_replace: bool,
    /// ROOT LABEL [RULE LABEL]... [OUT]: each FST with the label that names it, then the output
    #[arg(value_name = "FILES", required = true, num_args = 2..)]
    files: Vec<FileName>,
}

pub fn run(args: Args) -> Result<()> {
    let labeling = |chosen| if args.epsilon_on_replace { ArcLabeling::Neither } else { chosen };
    let options = ReplaceOptions {
        call: labeling(args.call_arc_labeling),
        on_return: labeling(args.return_arc_labeling),
        return_label: Label(args.return_label),
    };
    let (rules, output) = args.files.as_chunks::<2>();
    let label = |[file, label]: &[FileName; 2]| {
        let number = parse_integer(label.as_bytes()).and_then(|number| number.try_into().ok());
        number.map(Label).with_context(|| format!("the label after {file} must be an integer, not {label}"))
    };
    let labels = rules.iter().map(label).collect::<Result<Vec<_>>>()?;
    let mut input = Input::open(&rules[0][0])?;
    with_semiring!(input.arc_type()?, W => {
        let (root, others) = input.read_alongside::<W>(rules[1..].iter().map(|[file, _]| file))?;
        let rules = labels.iter().copied().zip([root].into_iter().chain(others)).collect();
        let result = replace(rules, labels[0], &options).context(input.cannot("expand"))?;
        output.first().cloned().unwrap_or_default().write_fst(&result)
    })
}
