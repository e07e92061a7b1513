//! Reading AT&T text: lines `source next ilabel olabel [weight]` and `state [weight]`.

use foldhash::HashMap;
use fstkit_format::{ByteReader, Line, Lines, quote};

use super::TextOptions;
use crate::{Arc, ArcList, Fst, Label, Result, SharedTable, Side, State, Stored, properties};

/// How many states may go unmentioned when the text's numbers are kept. Each takes memory.
const MOST_UNUSED_STATES: u64 = 50_000_000;

type LineResult<T> = fstkit_format::Result<T>;

/// Reads an FST from text. The result has no symbol tables.
pub fn read_text<W: Stored>(reader: &mut ByteReader, options: &TextOptions) -> Result<Fst<W>> {
    read_text_until(reader, options, |_| false)
}

/// Stops after a line for which `is_end` holds.
pub(super) fn read_text_until<W: Stored>(
    reader: &mut ByteReader,
    options: &TextOptions,
    is_end: impl Fn(&Line) -> bool,
) -> Result<Fst<W>> {
    let mut compiler =
        Compiler { options, list: ArcList::default(), start: None, numbering: Numbering::default() };
    let mut lines = Lines::new(reader)?;
    let (mut last_line, mut line_of_highest_state) = (0, 0);
    while let Some(line) = lines.next_line()?.filter(|line| !is_end(line)) {
        let states = compiler.list.num_states();
        compiler.add(&line)?;
        last_line = line.number;
        if compiler.list.num_states() > states {
            line_of_highest_state = line.number;
        }
    }
    if compiler.list.num_states() as u64 > MOST_UNUSED_STATES + 2 * last_line {
        let highest = compiler.list.num_states() - 1;
        let problem = format!(
            "the state number {highest} would leave more than {MOST_UNUSED_STATES} states unused; \
             let the states be renumbered"
        );
        return Err(Line { text: b"", number: line_of_highest_state }.error(problem).into());
    }
    let mut fst = compiler.list.finish(compiler.start)?;
    fst.claims = properties::LOCAL;
    fst.claims = properties::checked_claims(&fst);
    Ok(fst)
}

struct Compiler<'a, W> {
    options: &'a TextOptions,
    list: ArcList<W>,
    start: Option<State>,
    numbering: Numbering,
}

impl<W: Stored> Compiler<'_, W> {
    fn add(&mut self, line: &Line) -> LineResult<()> {
        let (fields, count) = line.fields::<5>(&self.options.separators);
        let arc_columns = if self.options.acceptor { 3 } else { 4 };
        match count {
            0 => return Ok(()),
            1 | 2 => {}
            _ if count == arc_columns || count == arc_columns + 1 => {}
            _ => return Err(line.error(wrong_columns(count, self.options.acceptor))),
        }
        let source = self.state(line, fields[0])?;
        self.start.get_or_insert(source);
        if count <= 2 {
            self.list.set_final(source, parse_weight(line, fields[1])?);
            return Ok(());
        }
        let next = self.state(line, fields[1])?;
        let ilabel = self.label(line, fields[2], Side::Input)?;
        let olabel = if self.options.acceptor { ilabel } else { self.label(line, fields[3], Side::Output)? };
        self.list.add_arc(source, Arc::new(ilabel, olabel, parse_weight(line, fields[arc_columns])?, next));
        Ok(())
    }

    #[inline]
    fn label(&self, line: &Line, field: &[u8], side: Side) -> LineResult<Label> {
        let (what, flag) = match side {
            Side::Input => ("input label", "--isymbols"),
            Side::Output => ("output label", "--osymbols"),
        };
        parse_id(line, field, &self.options.symbols[side], what, flag).map(Label)
    }

    #[inline]
    fn state(&mut self, line: &Line, field: &[u8]) -> LineResult<State> {
        let number = parse_id(line, field, &self.options.state_symbols, "state", "--ssymbols")?;
        let number =
            u32::try_from(number).map_err(|_| line.error(format!("the state {number} is negative")))?;
        Ok(if self.options.keep_state_numbering { State(number) } else { self.numbering.get(number) })
    }
}

fn wrong_columns(count: usize, acceptor: bool) -> String {
    let advice = match (count, acceptor) {
        (3, _) => "an arc has 4 or 5; for arcs with one label, pass --acceptor",
        (5, _) => "an acceptor's arc has 3 or 4; for arcs with two labels, leave out --acceptor",
        (_, true) => "an acceptor's arc has 3 or 4, and a final state 1 or 2",
        (_, false) => "an arc has 4 or 5, and a final state 1 or 2",
    };
    format!("found {count} columns, but {advice}")
}

#[inline]
fn parse_id(line: &Line, field: &[u8], table: &SharedTable, what: &str, flag: &str) -> LineResult<i32> {
    let Some(table) = table else {
        return line.integer(field, what).map_err(|error| match field.iter().any(u8::is_ascii_alphabetic) {
            true => line.error(format!("the {what} {} is not an integer; names need {flag}", quote(field))),
            false => error,
        });
    };
    let problem = match table.key(field).map(i32::try_from) {
        Some(Ok(id)) => return Ok(id),
        Some(Err(_)) => "has a key beyond 32 bits in",
        None => "is not in",
    };
    Err(line.error(format!("the {what} {} {problem} the symbol table {}", quote(field), quote(&table.name))))
}

/// The weight in `field`, or one if the field is empty.
#[inline]
pub(super) fn parse_weight<W: Stored>(line: &Line, field: &[u8]) -> LineResult<W> {
    if field.is_empty() {
        return Ok(W::one());
    }
    W::parse(field).ok_or_else(|| {
        let advice = if field.contains(&b',') { "; write a decimal point, not a comma" } else { "" };
        line.error(format!("the weight {} is not a number{advice}", quote(field)))
    })
}

/// Numbers states by first appearance. The direct table grows only as fast as states are found.
#[derive(Default)]
struct Numbering {
    direct: Vec<State>,
    scattered: HashMap<u32, State>,
    count: usize,
}

impl Numbering {
    #[inline]
    fn get(&mut self, number: u32) -> State {
        let index = number as usize;
        if index >= self.direct.len() && index < 4 * self.count + (1 << 20) {
            self.direct.resize(index + 1, State::NONE);
        }
        let slot = match self.direct.get_mut(index) {
            Some(slot) if *slot == State::NONE => {
                *slot = self.scattered.get(&number).copied().unwrap_or(State::NONE);
                slot
            }
            Some(slot) => slot,
            None => self.scattered.entry(number).or_insert(State::NONE),
        };
        if *slot == State::NONE {
            *slot = State::new(self.count);
            self.count += 1;
        }
        *slot
    }
}
