//! Groups of flags that several tools share.

use std::ffi::OsString;

use super::{Context, FileName, Result, globals};
use crate::algo::{Beam, Direction};
use crate::io::TextOptions;
use crate::{Side, Stored, Symbols};

/// The weight given to `--weight`, if any.
pub fn parse_weight<W: Stored>(text: Option<&str>) -> Result<Option<W>> {
    text.map(|text| W::parse(text.as_bytes()).with_context(|| format!("--weight={text} is not a number")))
        .transpose()
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct BeamFlags {
    /// How much worse than the best path a path may be [default: no limit]
    #[arg(long)]
    weight: Option<String>,
    /// The most states to keep, or -1 for no limit
    #[arg(long, value_name = "N", default_value_t = -1)]
    nstate: i64,
}

impl BeamFlags {
    pub fn beam<W: Stored>(&self) -> Result<Beam<W>> {
        Ok(Beam { weight: parse_weight(self.weight.as_deref())?, states: self.nstate.try_into().ok() })
    }
}

/// How text names labels and states.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct TableFlags {
    /// Arcs have one label, not two
    #[arg(long)]
    acceptor: bool,
    /// The symbol table of the input labels
    #[arg(long, value_name = "FILE")]
    isymbols: Option<FileName>,
    /// The symbol table of the output labels
    #[arg(long, value_name = "FILE")]
    osymbols: Option<FileName>,
    /// The symbol table of the states
    #[arg(long, value_name = "FILE")]
    ssymbols: Option<FileName>,
}

impl TableFlags {
    pub fn read(&self) -> Result<TextOptions> {
        let read = |name: &Option<FileName>| name.as_ref().map_or(Ok(None), FileName::read_symbols);
        let input = read(&self.isymbols)?;
        let is_same =
            self.isymbols.as_ref().map(FileName::as_bytes) == self.osymbols.as_ref().map(FileName::as_bytes);
        let output = if is_same { input.clone() } else { read(&self.osymbols)? };
        Ok(TextOptions {
            acceptor: self.acceptor,
            symbols: Symbols { input, output },
            state_symbols: read(&self.ssymbols)?,
            separators: globals().separators.clone(),
            ..TextOptions::default()
        })
    }
}

/// How an FST is shown, as text or as a drawing.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ShowFlags {
    #[command(flatten)]
    tables: TableFlags,
    /// Show labels and states as numbers, whatever tables there are
    #[arg(long)]
    numeric: bool,
    /// Show weights that are one (cost 0), too
    #[arg(long)]
    show_weight_one: bool,
    /// What to show for a label without a name, which is otherwise an error
    #[arg(long, value_name = "SYMBOL")]
    missing_symbol: Option<OsString>,
}

impl ShowFlags {
    /// The tables given by flag take the place of the FST's own.
    pub fn options(&self, own: &Symbols) -> Result<TextOptions> {
        let mut options = self.tables.read()?;
        for side in Side::BOTH {
            options.symbols[side] =
                options.symbols[side].take().or(own[side].clone()).filter(|_| !self.numeric);
        }
        options.state_symbols.take_if(|_| self.numeric);
        options.show_weight_one = self.show_weight_one;
        options.missing_symbol = self.missing_symbol.clone().map(OsString::into_encoded_bytes);
        Ok(options)
    }
}

/// Where to save an FST's symbol tables.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct SaveFlags {
    /// Save the input symbol table as text
    #[arg(long, value_name = "FILE")]
    save_isymbols: Option<FileName>,
    /// Save the output symbol table as text
    #[arg(long, value_name = "FILE")]
    save_osymbols: Option<FileName>,
}

impl SaveFlags {
    /// Stages the tables that were asked for, of the FST that came from `source`.
    pub fn stage(&self, symbols: &Symbols, source: &FileName) -> Result<Vec<super::Output>> {
        let requests = Side::BOTH.into_iter().zip([&self.save_isymbols, &self.save_osymbols]);
        let stage = |side: Side, name: &FileName| {
            name.stage_symbols(
                symbols[side]
                    .as_ref()
                    .with_context(|| format!("{source} has no {side} symbol table to save"))?,
            )
        };
        requests.filter_map(|(side, name)| Some(stage(side, name.as_ref()?))).collect()
    }
}

/// A tolerance. With 0, weights are compared exactly and not rounded.
pub fn parse_delta(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|delta: &f32| (0.0..f32::INFINITY).contains(delta))
        .ok_or("expected a number that is not negative")
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct DirectionFlags {
    /// The end of the paths to move towards
    #[arg(long, default_value = "to_initial")]
    reweight_type: Direction,
    /// The older spelling of --reweight_type=to_final
    #[arg(long)]
    to_final: bool,
}

impl DirectionFlags {
    pub fn get(&self) -> Direction {
        if self.to_final { Direction::ToFinal } else { self.reweight_type }
    }
}
