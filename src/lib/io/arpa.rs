//! Back-off language models in ARPA text, as FSTs laid out the way Kaldi lays them out.
//!
//! Each history is a state, with an arc for each word that follows it and a back-off arc to its
//! longest suffix that has a state.

use std::f64::consts::LN_10;

use fstkit_format::number::parse_integer;
use fstkit_format::{ByteReader, FormatError, Line, Lines, Separators, quote};

use crate::util::{IdTable, mix};
use crate::{Arc, ArcList, Error, Fst, Label, Result, Semiring, State, SymbolTable, Tropical};

/// Far beyond any model of words or letters.
const HIGHEST_ORDER: usize = 100;

type LineResult<T> = fstkit_format::Result<T>;

/// The special symbols of a model.
#[derive(Clone, Copy, Debug)]
pub struct ArpaOptions {
    pub begin: Label,
    pub end: Label,
    /// The input label of back-off arcs. With it, `begin` and `end` become the start and final
    /// weights; without, they are labels and back-off arcs are epsilons.
    pub backoff: Option<Label>,
    /// Add unknown words to the table, instead of skipping their n-grams.
    pub add_words: bool,
}

/// Reads a model. `warn` is told of each n-gram that is skipped.
pub fn read_arpa(
    reader: &mut ByteReader,
    words: &mut SymbolTable,
    options: ArpaOptions,
    mut warn: impl FnMut(FormatError),
) -> Result<Fst<Tropical>> {
    let mut lines = Lines::new(reader)?;
    let (mut counts, mut section, mut entries) = (Vec::new(), None, 0);
    let (mut model, separators) = (None, Separators::default());
    let mut last_line = 0;
    while let Some(line) = lines.next_line()? {
        last_line = line.number;
        match (line.text.trim_ascii(), section) {
            (b"\\data\\", None) => section = Some(0),
            ([], _) | (_, None) => {}
            (b"\\end\\", Some(order)) if order == counts.len() && order > 0 => {
                return model.map_or_else(|| Ok(Fst::empty()), Model::finish);
            }
            (text @ [b'\\', ..], Some(order)) => {
                let expected = if order < counts.len().max(1) {
                    format!("\\{}-grams:", order + 1)
                } else {
                    "\\end\\".into()
                };
                if text != expected.as_bytes() || counts.is_empty() {
                    let expected = if counts.is_empty() { "ngram 1=COUNT" } else { &expected };
                    return Err(line.error(format!("expected {expected}, but found {}", quote(text))).into());
                }
                model.get_or_insert_with(|| Model::new(counts.len(), options));
                (section, entries) = (Some(order + 1), 0);
            }
            (text, Some(0)) => match parse_count(text) {
                Some((order, count)) => {
                    counts.resize(counts.len().max(order), 0);
                    counts[order - 1] = count;
                }
                None => {
                    return Err(line
                        .error(format!(
                            "expected ngram N=COUNT with N up to {HIGHEST_ORDER}, but found {}",
                            quote(text)
                        ))
                        .into());
                }
            },
            (_, Some(order)) => {
                entries += 1;
                if entries > counts[order - 1] {
                    return Err(line
                        .error(format!(
                            "there are more {order}-grams than the {} declared",
                            counts[order - 1]
                        ))
                        .into());
                }
                if let Some(reason) =
                    model.as_mut().expect("a section has begun").add_line(&line, &separators, order, words)?
                {
                    warn(line.error(format!("skipped, because {reason}")));
                }
            }
        }
    }
    let missing =
        if section.is_some() { "\\end\\, so it is cut off" } else { "\\data\\, so it is no ARPA model" };
    Err(if last_line == 0 {
        FormatError::Empty
    } else {
        Line { text: b"", number: last_line }.error(format!("the input ends without {missing}"))
    }
    .into())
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
fn parse_cost(line: &Line, field: &[u8], what: &str) -> LineResult<Tropical> {
    let logarithm = str::from_utf8(field)
        .ok()
        .and_then(|text| text.parse::<f32>().ok())
        .filter(|value| *value < f32::INFINITY);
    let logarithm =
        logarithm.ok_or_else(|| line.error(format!("the {what} {} is not a number", quote(field))))?;
    Ok(Tropical(-((f64::from(logarithm) * LN_10) as f32)))
}

struct Model {
    options: ArpaOptions,
    highest: usize,
    arcs: ArcList<Tropical>,
    start: Option<State>,
    /// Per state, its history, padded with epsilons to `highest - 1` words.
    histories: Vec<Label>,
    states: IdTable,

    ngram: Vec<Label>,
    /// The text and the state of the latest history. Files are sorted, so it is mostly the next one too.
    latest: (Vec<u8>, Option<State>),
}

/// Without a back-off label, the one final state.
const END_STATE: State = State(1);

impl Model {
    fn new(highest: usize, options: ArpaOptions) -> Self {
        let (arcs, start, histories, states, ngram, latest) = Default::default();
        let mut model = Self { options, highest, arcs, start, histories, states, ngram, latest };
        model.add_state(0..0);
        if options.backoff.is_none() {
            model.add_state(0..0);
            model.arcs.set_final(END_STATE, Tropical::one());
        }
        model
    }

    /// Returns why the line is skipped, if it is.
    #[inline]
    fn add_line(
        &mut self,
        line: &Line,
        separators: &Separators,
        order: usize,
        words: &mut SymbolTable,
    ) -> LineResult<Option<String>> {
        let mut fields = separators.split(line.text);
        let wrong_count = || {
            line.error(format!(
                "a {order}-gram needs a log probability, {order} words and at most a back-off weight"
            ))
        };
        let cost = parse_cost(line, fields.next().unwrap_or_default(), "log probability")?;
        let word_fields = fields.clone().take(order);
        let last_word = fields.nth(order - 1).ok_or_else(wrong_count)?;
        let backoff = match (fields.next(), fields.next()) {
            (None, _) => Tropical::one(),
            (Some(_), None) if order == self.highest => {
                return Err(
                    line.error("an n-gram of the highest order has a back-off weight, or a word too many")
                );
            }
            (Some(field), None) => parse_cost(line, field, "back-off weight")?,
            _ => return Err(wrong_count()),
        };

        let offset = |field: &[u8]| field.as_ptr().addr() - line.text.as_ptr().addr();
        let history_text =
            &line.text[offset(word_fields.clone().next().unwrap_or(last_word))..offset(last_word)];
        let is_known = self.latest.1.is_some() && self.latest.0 == history_text;
        self.ngram.truncate(if is_known { order - 1 } else { 0 });
        self.latest.1.take_if(|_| !is_known);
        for word in word_fields.skip(self.ngram.len()) {
            let key = if self.options.add_words { Some(words.add(word)) } else { words.key(word) };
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
        let Some(source) = self.latest.1.or_else(|| self.find(0..order - 1)) else {
            return Ok(Some("its history is no n-gram".into()));
        };
        if !is_known {
            history_text.clone_into(&mut self.latest.0);
            self.latest.1 = Some(source);
        }
        self.add_ngram(source, cost, backoff);
        Ok(None)
    }

    #[inline]
    fn add_ngram(&mut self, mut source: State, mut cost: Tropical, backoff: Tropical) {
        let (order, ArpaOptions { begin, end, backoff: backoff_label, .. }) =
            (self.ngram.len(), self.options);
        let word = self.ngram[order - 1];
        let history = usize::from(order == self.highest)..order;
        let next = match backoff_label {
            Some(_) if word == end => return self.arcs.set_final(source, cost),
            None if word == end => END_STATE,
            _ => self.find(history.clone()).unwrap_or_else(|| {
                let shorter = (history.start + 1..=order)
                    .find_map(|first| self.find(first..order))
                    .expect("the empty history has a state");
                let state = self.add_state(history);
                self.arcs.add_arc(
                    state,
                    Arc::new(backoff_label.unwrap_or_default(), Label::EPSILON, backoff, shorter),
                );
                state
            }),
        };
        if word == begin {
            if backoff_label.is_some() {
                self.start = Some(next);
                return;
            }
            (source, cost) = (self.add_state(0..0), Tropical::one());
            self.start = Some(source);
        }
        self.arcs.add_arc(source, Arc::new(word, word, cost, next));
    }

    /// The state whose history is this part of the current n-gram.
    #[inline]
    fn find(&self, part: std::ops::Range<usize>) -> Option<State> {
        let (words, width) = (&self.ngram[part], self.highest - 1);
        let is_same = |state: u32| {
            let own = &self.histories[state as usize * width..][..width];
            own.iter().zip(words).all(|(a, b)| a == b)
                && own.get(words.len()).is_none_or(|next| next.is_epsilon())
        };
        if words.is_empty() { Some(State(0)) } else { self.states.find(hash(words), is_same).map(State) }
    }

    fn add_state(&mut self, part: std::ops::Range<usize>) -> State {
        let (state, words) = (self.arcs.add_state(), &self.ngram[part]);
        self.histories
            .extend(words.iter().copied().chain(std::iter::repeat(Label::EPSILON)).take(self.highest - 1));
        if !words.is_empty() {
            self.states.find_or_insert(hash(words), state.0, |_| false);
        }
        state
    }

    fn finish(self) -> Result<Fst<Tropical>> {
        let start = self
            .start
            .ok_or_else(|| Error::Unfit("it has no unigram for the beginning of a sentence (<s>)".into()))?;
        drop((self.histories, self.states));
        self.arcs.finish(Some(start))
    }
}

#[inline]
fn hash(words: &[Label]) -> u64 {
    words.iter().fold(0, |hash, word| mix(hash, word.0 as u64))
}
