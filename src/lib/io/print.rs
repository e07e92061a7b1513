//! Writing AT&T text.

use fstkit_format::number::{FloatFormat, push_integer};
use fstkit_format::{ByteWriter, quote};

use super::TextOptions;
use crate::{Error, Fst, Result, SharedTable, Side, State, Stored, properties};

/// An FST all of whose labels and states have a spelling, ready to be written as text or as DOT.
pub struct TextWriter<'a, W> {
    pub(super) fst: &'a Fst<W>,
    pub(super) options: &'a TextOptions,
    /// The sides whose labels an arc shows.
    pub(super) sides: &'static [Side],
}

impl<'a, W: Stored> TextWriter<'a, W> {
    /// Fails on a label or state without a name, before any half-written text could enter a pipe.
    pub fn new(fst: &'a Fst<W>, options: &'a TextOptions) -> Result<Self> {
        let is_acceptor = options.acceptor && properties::is_acceptor(fst);
        let sides = if is_acceptor { &Side::BOTH[..1] } else { &Side::BOTH };
        if options.missing_symbol.is_none() {
            for &side in sides {
                if let Some(table) = &options.symbols[side] {
                    table.require_names(side, fst.all_arcs().iter().map(|arc| arc.label(side)))?;
                }
            }
            if let Some(table) = &options.state_symbols
                && let Some(state) = fst.states().find(|state| table.symbol(state.0.into()).is_none())
            {
                return Err(Error::Unfit(format!(
                    "the state {state} is not in the symbol table {}",
                    quote(&table.name)
                )));
            }
        }
        Ok(Self { fst, options, sides })
    }

    /// Writes AT&T text: for each state its arcs, then its final line.
    pub fn write(&self, writer: &mut ByteWriter) -> Result<()> {
        let Self { fst, options, sides } = *self;
        let joiner = options.separators.joiner();
        let end_line = |line: &mut Vec<u8>, weight: W| {
            if options.show_weight_one || !weight.is_one() {
                line.push(joiner);
                weight.print(line, options.weight_digits.map_or(FloatFormat::WEIGHT, FloatFormat::General));
            }
            line.push(b'\n');
        };
        let mut source = Vec::new();
        for state in self.states() {
            source.clear();
            self.push_state(&mut source, state);
            for arc in fst.arcs(state) {
                let line = writer.buffer()?;
                line.extend_from_slice(&source);
                line.push(joiner);
                self.push_state(line, arc.next);
                for &side in sides {
                    line.push(joiner);
                    self.push_name(line, &options.symbols[side], arc.label(side).0);
                }
                end_line(line, arc.weight);
            }
            if fst.is_final(state) || fst.arcs(state).is_empty() {
                let line = writer.buffer()?;
                line.extend_from_slice(&source);
                end_line(line, *fst.final_weight(state));
            }
        }
        Ok(())
    }

    /// The start, then the other states by number. An FST without a start has none.
    pub(super) fn states(&self) -> impl Iterator<Item = State> {
        let others = |start| self.fst.states().filter(move |&state| state != start);
        self.fst.start().into_iter().flat_map(move |start| [start].into_iter().chain(others(start)))
    }

    #[inline]
    pub(super) fn push_state(&self, out: &mut Vec<u8>, state: State) {
        self.push_name(out, &self.options.state_symbols, state.0 as i32);
    }

    #[inline]
    pub(super) fn push_name(&self, out: &mut Vec<u8>, table: &SharedTable, id: i32) {
        match table {
            Some(table) => {
                let name = table.symbol(id.into()).or(self.options.missing_symbol.as_deref());
                out.extend_from_slice(name.unwrap_or_default());
            }
            None => push_integer(out, id),
        }
    }
}
