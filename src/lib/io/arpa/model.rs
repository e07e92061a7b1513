//! The FST of a back-off model. Each history is a state, with an arc for each word that follows it
//! and a back-off arc to its longest suffix that has a state.

use super::{ArpaOptions, Batch, Entry};
use crate::util::{IdTable, mix, prefetch};
use crate::{Arc, ArcList, Error, Fst, Label, Result, Semiring, State, Tropical};

/// Without a back-off label, the one final state.
const END_STATE: State = State(1);

pub(super) struct Model {
    options: ArpaOptions,
    highest: usize,
    arcs: ArcList<Tropical>,
    start: Option<State>,
    /// Per state, its history, padded with epsilons to `highest - 1` words.
    histories: Vec<Label>,
    states: IdTable,
}

impl Model {
    pub fn new(highest: usize, options: ArpaOptions) -> Self {
        let (arcs, start, histories, states) = Default::default();
        let mut model = Self { options, highest, arcs, start, histories, states };
        model.add_state(&[]);
        if options.backoff.is_none() {
            model.add_state(&[]);
            model.arcs.set_final(END_STATE, Tropical::one());
        }
        model
    }

    /// Returns the lines of the n-grams that are left out because their history has no state.
    pub fn add(&mut self, batch: &Batch) -> Vec<u64> {
        let (order, mut orphans) = (batch.order, Vec::new());
        // The history after an n-gram: all of it, unless that is longer than any history.
        let skipped = usize::from(order == self.highest);
        let after = |at: usize| batch.words.get(at * order + skipped..(at + 1) * order);
        let mut latest: Option<(&[Label], State)> = None;
        for (at, entry) in batch.entries.iter().enumerate() {
            if let (Some(soon), Some(later)) = (after(at + 8), after(at + 16)) {
                self.states.prefetch(hash(later));
                if let Some(state) = self.states.find(hash(soon), |_| true) {
                    prefetch(&self.histories, state as usize * (self.highest - 1));
                }
            }
            let ngram = &batch.words[at * order..][..order];
            let history = &ngram[..order - 1];
            latest = latest
                .filter(|(known, _)| known.iter().eq(history))
                .or_else(|| Some((history, self.find(history)?)));
            match latest {
                Some((_, source)) => self.add_ngram(source, ngram[order - 1], &ngram[skipped..], entry),
                None => orphans.push(entry.line),
            }
        }
        crate::progress::report("reading n-grams", self.arcs.num_states(), self.arcs.num_arcs());
        orphans
    }

    #[inline]
    fn add_ngram(&mut self, mut source: State, word: Label, after: &[Label], entry: &Entry) {
        let (ArpaOptions { begin, end, backoff, .. }, mut cost) = (self.options, entry.cost);
        let next = match backoff {
            Some(_) if word == end => return self.arcs.set_final(source, cost),
            None if word == end => END_STATE,
            _ => self.find(after).unwrap_or_else(|| {
                let shorter = (1..=after.len())
                    .find_map(|first| self.find(&after[first..]))
                    .expect("the empty history has a state");
                let state = self.add_state(after);
                self.arcs.add_arc(
                    state,
                    Arc::new(backoff.unwrap_or_default(), Label::EPSILON, entry.backoff, shorter),
                );
                state
            }),
        };
        if word == begin {
            if backoff.is_some() {
                self.start = Some(next);
                return;
            }
            (source, cost) = (self.add_state(&[]), Tropical::one());
            self.start = Some(source);
        }
        self.arcs.add_arc(source, Arc::new(word, word, cost, next));
    }

    #[inline]
    fn find(&self, history: &[Label]) -> Option<State> {
        let is_same = |state: u32| {
            let own = &self.histories[state as usize * (self.highest - 1)..][..self.highest - 1];
            own.iter().zip(history).all(|(a, b)| a == b)
                && own.get(history.len()).is_none_or(|next| next.is_epsilon())
        };
        if history.is_empty() { Some(State(0)) } else { self.states.find(hash(history), is_same).map(State) }
    }

    fn add_state(&mut self, history: &[Label]) -> State {
        let state = self.arcs.add_state();
        self.histories
            .extend(history.iter().copied().chain(std::iter::repeat(Label::EPSILON)).take(self.highest - 1));
        if !history.is_empty() {
            self.states.find_or_insert(hash(history), state.0, |_| false);
        }
        state
    }

    pub fn finish(self) -> Result<Fst<Tropical>> {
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
