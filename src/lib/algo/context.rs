//! Phonetic context: rewriting an FST over phones into one over windows of phones.
//!
//! This is composition with a *context transducer*, which is never built: it is an operand whose
//! states, the last few phones, appear as they are needed.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::compose::{Transitions, compose_with_function};
use super::{invert, project};
use crate::{Arc, Error, Fst, FstBuilder, Label, Result, Semiring, Side, State};

/// The most phones in a window. Recognisers use up to five.
const WIDEST: usize = 64;

#[derive(Clone, Debug)]
pub struct ContextOptions {
    /// How many phones a window has.
    pub width: usize,
    /// The position in it of the phone that it stands for.
    pub center: usize,
    /// Labels that are not phones, and pass through.
    pub disambiguation: Vec<Label>,
    /// For Kaldi's grammar FSTs: the first of the nonterminal symbols. Needs left biphones.
    pub nonterminal_offset: Option<i32>,
}

/// What each new input label means, in Kaldi's terms: `[]` is epsilon, `[0]` the start symbol, `[-d]`
/// the disambiguation symbol d, `[-n, p]` a nonterminal after a phone, and all else a window.
pub type Windows = Vec<Vec<i32>>;

/// Replaces each phone on the input by its window, and returns with it the meaning of the new labels.
pub fn compose_context<W: Semiring>(fst: Fst<W>, options: &ContextOptions) -> Result<(Fst<W>, Windows)> {
    compose_after_padding(fst, options, |fst| fst)
}

/// The context transducer itself, from windows to these phones and the end symbol.
pub fn context_transducer<W: Semiring>(
    symbols: &[Label],
    options: &ContextOptions,
) -> Result<(Fst<W>, Windows)> {
    let mut any_string = FstBuilder::default();
    any_string.push_state(W::one(), symbols.iter().map(|&label| Arc::new(label, label, W::one(), State(0))));
    compose_after_padding(any_string.finish_unchecked(Some(State(0)))?, options, |fst| {
        project(fst, Side::Input)
    })
}

/// Lets every path go on to read `end` any number of times. Final states stay final.
pub fn add_subsequential_loop<W: Semiring>(mut fst: Fst<W>, end: Label) -> Result<Fst<W>> {
    if fst.start().is_none() {
        return Ok(fst);
    }
    let last = State::new(fst.num_states());
    let entry = |weight: &W| Arc::new(end, Label::EPSILON, weight.clone(), last);
    let entries = fst
        .states()
        .filter(|&state| fst.is_final(state))
        .map(|state| (state, entry(fst.final_weight(state))))
        .collect();
    fst.push_state(W::one(), [entry(&W::one())])?;
    fst.append_arcs(entries);
    Ok(fst)
}

fn compose_after_padding<W: Semiring>(
    mut fst: Fst<W>,
    options: &ContextOptions,
    adjust: fn(Fst<W>) -> Fst<W>,
) -> Result<(Fst<W>, Windows)> {
    let &ContextOptions { width, center, .. } = options;
    if center >= width || width > WIDEST || options.nonterminal_offset.is_some() && (width, center) != (2, 1)
    {
        let need = if options.nonterminal_offset.is_some() {
            "size 2 and central position 1"
        } else {
            "a size up to 64 with the central position inside it"
        };
        return Err(Error::Unfit(format!(
            "the context has size {width} and central position {center}, but needs {need}"
        )));
    }
    let labels = fst.all_arcs().iter().map(|arc| arc.ilabel).chain(options.disambiguation.iter().copied());
    let end = labels.max().unwrap_or_default().0.max(0).saturating_add(1);
    if center + 1 < width {
        fst = adjust(add_subsequential_loop(fst, Label(end))?);
    }
    let mut context = Context {
        options,
        disambiguation: options.disambiguation.iter().copied().collect(),
        end,
        histories: Interner::default(),
        windows: Interner::default(),
    };
    context.histories.number(vec![0; width - 1]);
    context.windows.number(Vec::new());
    if center + 1 < width && !options.disambiguation.is_empty() {
        context.windows.number(vec![0]);
    }
    let context = RefCell::new(context);
    let result = invert(compose_with_function(&invert(fst), &context)?);
    Ok((result, context.into_inner().windows.items))
}

#[derive(Default)]
struct Interner {
    items: Vec<Vec<i32>>,
    numbers: HashMap<Vec<i32>, u32>,
}

impl Interner {
    fn number(&mut self, item: Vec<i32>) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

struct Context<'a> {
    options: &'a ContextOptions,
    disambiguation: HashSet<Label>,
    /// The symbol that pads the end of an utterance.
    end: i32,
    histories: Interner,
    windows: Interner,
}

/// Kaldi's nonterminal symbols, counted from the offset. Phones lie below them, and the user's from `USER` on.
const PHONE: i32 = -1;
const BOS: i32 = 0;
const BEGIN: i32 = 1;
const END: i32 = 2;
const REENTER: i32 = 3;
const USER: i32 = 4;

impl Context<'_> {
    /// The window that `symbol` completes after `history`, and the history after it.
    fn after_phone(&self, history: &[i32], symbol: i32) -> Option<(Vec<i32>, Vec<i32>)> {
        let center = self.options.center;
        let is_blocked = if symbol == self.end {
            history.get(center).is_none_or(|&own| own == self.end)
        } else {
            history.last() == Some(&self.end)
        };
        let mut window = [history, &[symbol]].concat();
        let next = window[1..].to_vec();
        if window[center] == 0 {
            window = if self.disambiguation.is_empty() { Vec::new() } else { vec![0] };
        }
        window.iter_mut().filter(|own| **own == self.end).for_each(|own| *own = 0);
        (!is_blocked).then_some((window, next))
    }

    /// The same with nonterminals. The history is the last phone, or the nonterminal that waits for one.
    fn after_grammar_symbol(previous: i32, symbol: i32, offset: i32) -> Option<(Vec<i32>, Vec<i32>)> {
        let left = if previous == 0 { offset } else { previous };
        let (window, next) = match (previous.saturating_sub(offset), symbol.saturating_sub(offset)) {
            (BEGIN | REENTER, ..=BOS) => (vec![-previous, symbol], if symbol == offset { 0 } else { symbol }),
            (..=PHONE, ..=PHONE) => (vec![previous, symbol], symbol),
            (..=PHONE, BEGIN) if previous == 0 => (Vec::new(), symbol),
            (..=PHONE, END) => (vec![-symbol, left], symbol),
            (..=PHONE, USER..) => (vec![-symbol, left], offset + REENTER),
            _ => return None,
        };
        Some((window, vec![next]))
    }
}

impl Transitions for Context<'_> {
    fn is_final(&self, state: State) -> bool {
        let history = &self.histories.items[state];
        match self.options.nonterminal_offset {
            Some(offset) => history[0] < offset || history[0] - offset == END,
            None => history.get(self.options.center).is_none_or(|&own| own == self.end),
        }
    }

    fn step(&mut self, state: State, label: Label) -> Option<(Label, State)> {
        let history = &self.histories.items[state];
        let (window, next) = match self.options.nonterminal_offset {
            _ if self.disambiguation.contains(&label) => (vec![label.0.wrapping_neg()], history.clone()),
            Some(offset) => Self::after_grammar_symbol(history[0], label.0, offset)?,
            None => self.after_phone(history, label.0)?,
        };
        Some((Label(self.windows.number(window) as i32), State(self.histories.number(next))))
    }
}
