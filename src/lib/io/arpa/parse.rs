//! The lines of an ARPA file.

use std::f64::consts::LN_10;
use std::ops::Range;

use fstkit_format::number::{parse_float, parse_integer};
use fstkit_format::{FormatError, Line, Lines, Result, Separators, quote};

use super::{ArpaOptions, Batch, Entry};
use crate::{Label, Semiring, SymbolTable, Tropical};

/// Far beyond any model of words or letters.
const HIGHEST_ORDER: usize = 100;
const BATCH_ENTRIES: usize = 1 << 14;

pub(super) struct Parser<'r, 'a> {
    lines: Lines<'r, 'a>,
    last_line: u64,
    /// How many n-grams of each order are declared.
    counts: Vec<u64>,
    /// The order of the current section, and how many of its entries have been read.
    order: usize,
    entries: u64,
    pub has_ended: bool,
    ngrams: NgramParser<'r>,
}

impl<'r, 'a> Parser<'r, 'a> {
    /// Reads up to the first n-gram.
    pub fn new(mut lines: Lines<'r, 'a>, words: &'r mut SymbolTable, options: ArpaOptions) -> Result<Self> {
        let (mut counts, mut has_begun, mut last_line) = (Vec::new(), false, 0);
        loop {
            let Some(line) = lines.next_line()? else { return Err(ends_early(last_line, has_begun)) };
            last_line = line.number;
            match line.text.trim_ascii() {
                text if !has_begun => has_begun = text == b"\\data\\",
                [] => {}
                b"\\1-grams:" if !counts.is_empty() => break,
                text => {
                    let expected = || {
                        line.error(format!("expected ngram N=COUNT with N up to {HIGHEST_ORDER}, or then \\1-grams:, but found {}", quote(text)))
                    };
                    let (order, count) = parse_count(text).ok_or_else(expected)?;
                    counts.resize(counts.len().max(order), 0);
                    counts[order - 1] = count;
                }
            }
        }
        let (separators, fields, ngram, history) = Default::default();
        let ngrams = NgramParser { words, options, separators, fields, ngram, history };
        Ok(Self { lines, last_line, counts, order: 1, entries: 0, has_ended: false, ngrams })
    }

    pub fn highest_order(&self) -> usize {
        self.counts.len()
    }

    /// Replaces `batch` with the next n-grams. `skip` gets the line and the reason of those left out.
    pub fn fill(&mut self, batch: &mut Batch, mut skip: impl FnMut(u64, &str)) -> Result<()> {
        let (order, is_highest) = (self.order, self.order == self.counts.len());
        batch.order = order;
        batch.words.clear();
        batch.entries.clear();
        while !self.has_ended && self.order == order && batch.entries.len() < BATCH_ENTRIES {
            let Some(line) = self.lines.next_line()? else { return Err(ends_early(self.last_line, true)) };
            self.last_line = line.number;
            match line.text.trim_ascii() {
                [] => {}
                text @ [b'\\', ..] => {
                    let expected =
                        if is_highest { "\\end\\".into() } else { format!("\\{}-grams:", order + 1) };
                    if text != expected.as_bytes() {
                        return Err(line.error(format!("expected {expected}, but found {}", quote(text))));
                    }
                    (self.has_ended, self.order, self.entries) = (is_highest, order + 1, 0);
                }
                _ if self.entries == self.counts[order - 1] => {
                    return Err(line
                        .error(format!("there are more {order}-grams than the {} declared", self.entries)));
                }
                _ => {
                    self.entries += 1;
                    if let Some(reason) = self.ngrams.parse(&line, is_highest, batch)? {
                        skip(line.number, &reason);
                    }
                }
            }
        }
        Ok(())
    }
}

fn ends_early(last_line: u64, has_begun: bool) -> FormatError {
    let missing = if has_begun { "\\end\\, so it is cut off" } else { "\\data\\, so it is no ARPA model" };
    if last_line == 0 {
        FormatError::Empty
    } else {
        FormatError::BadLine { line: last_line, problem: format!("the input ends without {missing}") }
    }
}

fn parse_count(text: &[u8]) -> Option<(usize, u64)> {
    let mut numbers = text
        .strip_prefix(b"ngram")?
        .splitn(2, |&byte| byte == b'=')
        .map(|part| parse_integer(part.trim_ascii()));
    let order = numbers.next()??.try_into().ok().filter(|order| (1..=HIGHEST_ORDER).contains(order))?;
    Some((order, numbers.next()??.try_into().ok()?))
}

/// A base-10 logarithm as a cost.
#[inline]
fn parse_cost(line: &Line, field: &[u8], what: &str) -> Result<Tropical> {
    let logarithm = parse_float(field).map(|value| value as f32).filter(|value| *value < f32::INFINITY);
    let logarithm =
        logarithm.ok_or_else(|| line.error(format!("the {what} {} is not a number", quote(field))))?;
    Ok(Tropical(-((f64::from(logarithm) * LN_10) as f32)))
}

struct NgramParser<'r> {
    words: &'r mut SymbolTable,
    options: ArpaOptions,
    separators: Separators,
    fields: Vec<Range<usize>>,
    ngram: Vec<Label>,
    /// The text of all but the last word of `ngram`. Files are sorted, so the next line mostly has it too.
    history: Vec<u8>,
}

impl NgramParser<'_> {
    /// Adds the line to `batch`, or returns why it is skipped.
    #[inline]
    fn parse(&mut self, line: &Line, is_highest: bool, batch: &mut Batch) -> Result<Option<String>> {
        let (order, offset) = (batch.order, |field: &[u8]| field.as_ptr().addr() - line.text.as_ptr().addr());
        self.fields.clear();
        self.separators
            .split(line.text)
            .for_each(|field| self.fields.push(offset(field)..offset(field) + field.len()));
        let field = |at: usize| &line.text[self.fields[at].clone()];
        let cost = parse_cost(line, field(0), "log probability")?;
        let backoff = match self.fields.len().checked_sub(order) {
            Some(1) => Tropical::one(),
            Some(2) if is_highest => {
                return Err(
                    line.error("an n-gram of the highest order has a back-off weight, or a word too many")
                );
            }
            Some(2) => parse_cost(line, field(order + 1), "back-off weight")?,
            _ => {
                return Err(line.error(format!(
                    "a {order}-gram needs a log probability, {order} words and at most a back-off weight"
                )));
            }
        };

        let history = &line.text[self.fields[1].start..self.fields[order].start];
        if self.history != history {
            history.clone_into(&mut self.history);
            self.ngram.clear();
        }
        self.ngram.truncate(order - 1);
        for word in (1 + self.ngram.len()..=order).map(field) {
            let key = if self.options.add_words { Some(self.words.add(word)) } else { self.words.key(word) };
            let Some(label) = key.and_then(|key| key.try_into().ok()).map(Label) else {
                return Ok(Some(format!("the word {} is not in the symbol table", quote(word))));
            };
            if label.is_epsilon() || Some(label) == self.options.backoff {
                return Err(line.error(format!(
                    "{} is epsilon or the disambiguation symbol, and cannot be a word",
                    quote(word)
                )));
            }
            self.ngram.push(label);
        }
        if self.ngram[1..].contains(&self.options.begin)
            || self.ngram[..order - 1].contains(&self.options.end)
        {
            return Ok(Some("a sentence begins or ends inside it".into()));
        }
        batch.words.extend_from_slice(&self.ngram);
        batch.entries.push(Entry { cost, backoff, line: line.number });
        Ok(None)
    }
}
