use crate::Symbols;
use crate::cli::{ArcType, InOut, Parser, Result, TableFlags, with_semiring};
use crate::io::{FstType, TextOptions, read_text};

/// Turns AT&T text into a binary FST.
#[derive(Parser)]
pub struct Args {
    #[command(flatten)]
    tables: TableFlags,
    /// The semiring of the weights
    #[arg(long, default_value = "standard")]
    arc_type: ArcType,
    /// The kind of file to write, such as vector or const; fstconvert --help lists them
    #[arg(long, default_value = "vector")]
    fst_type: FstType,
    /// Store the input symbol table in the FST
    #[arg(long)]
    keep_isymbols: bool,
    /// Store the output symbol table in the FST
    #[arg(long)]
    keep_osymbols: bool,
    /// Use the text's state numbers instead of numbering states as they appear
    #[arg(long)]
    keep_state_numbering: bool,
    #[command(flatten)]
    files: InOut,
}

pub fn run(args: Args) -> Result<()> {
    let InOut { input, output } = &args.files;
    output.refuse_terminal()?;
    let options = TextOptions { keep_state_numbering: args.keep_state_numbering, ..args.tables.read()? };
    let kept = Symbols {
        input: options.symbols.input.clone().filter(|_| args.keep_isymbols),
        output: options.symbols.output.clone().filter(|_| args.keep_osymbols),
    };
    with_semiring!(args.arc_type, W => {
        let fst = input.read_with(|reader| read_text::<W>(reader, &options))?;
        output.stage_fst(&fst.with_symbols(kept), args.fst_type)?.commit()
    })
}
