//! The tree of a backoff model's histories, and the destinations that it implies.
//!
//! A history's parent is itself without its oldest word. A word leads from a history to the longest
//! one that ends like the two together. One walk over the tree finds that for all arcs, however deep
//! the tree is.

use std::ops::Range;

use foldhash::HashMap;

use crate::util::group;
use crate::{Label, State};

/// Numbered breadth-first from the empty history, children by ascending word.
pub(super) struct Histories {
    /// The word that each history has beyond its parent; 0 stands for the start of a sentence.
    pub oldest_words: Vec<Label>,
    pub parents: Vec<State>,
    /// The children of history `h` are `child_offsets[h]..child_offsets[h + 1]`.
    child_offsets: Vec<usize>,
}

/// Where each word leads from the history that is being visited.
pub(super) struct Destinations {
    /// For the words below its length, which are all of them unless labels are sparse.
    table: Vec<State>,
    others: HashMap<Label, State>,
}

impl Destinations {
    #[inline]
    pub fn after(&self, word: Label) -> State {
        self.table.get(word.0 as usize).or_else(|| self.others.get(&word)).copied().unwrap_or(Histories::ROOT)
    }

    #[inline]
    fn set(&mut self, word: Label, next: State) {
        *self.table.get_mut(word.0 as usize).unwrap_or_else(|| self.others.entry(word).or_default()) = next;
    }
}

impl Histories {
    pub const ROOT: State = State(0);

    /// `None` unless the offsets, which ascend, make a tree in which siblings ascend by word.
    pub fn new(oldest_words: Vec<Label>, child_offsets: Vec<usize>) -> Option<Self> {
        if child_offsets[0] != 1 || child_offsets.last() != Some(&oldest_words.len()) {
            return None;
        }
        let mut parents = vec![State::NONE; oldest_words.len()];
        for (parent, bounds) in child_offsets.windows(2).enumerate() {
            if bounds[0] <= parent || !oldest_words[bounds[0]..bounds[1]].is_sorted_by(|a, b| a < b) {
                return None;
            }
            parents[bounds[0]..bounds[1]].fill(State::new(parent));
        }
        Some(Self { oldest_words, parents, child_offsets })
    }

    #[inline]
    pub fn children(&self, history: State) -> Range<usize> {
        self.child_offsets[history]..self.child_offsets[history.index() + 1]
    }

    #[inline]
    fn child(&self, history: State, word: Label) -> Option<State> {
        let children = self.children(history);
        // Where nearly every word has a history, as under the root, its place follows from the word.
        let guess = children.start.wrapping_add(word.0 as usize);
        if children.contains(&guess) && self.oldest_words[guess] == word {
            return Some(State::new(guess));
        }
        self.oldest_words[children.clone()]
            .binary_search(&word)
            .ok()
            .map(|at| State::new(children.start + at))
    }

    /// Passes each history to `visit`, depth-first.
    pub fn visit(&self, mut visit: impl FnMut(State, &Destinations)) {
        let (offsets, extensions) = self.extensions();
        let extensions_of = |history: usize| &extensions[offsets[history]..offsets[history + 1]];
        let mut destinations = Destinations {
            table: vec![Self::ROOT; 2 * self.children(Self::ROOT).len()],
            others: HashMap::default(),
        };
        let mut path = Vec::new();
        let mut unvisited = 0..1;
        loop {
            if let Some(history) = unvisited.next() {
                extensions_of(history).iter().for_each(|&(word, longer)| destinations.set(word, longer));
                visit(State::new(history), &destinations);
                path.push((history, std::mem::replace(&mut unvisited, self.children(State::new(history)))));
            } else if let Some((history, siblings)) = path.pop() {
                // What a word adds to the parent is the parent of what it adds to this history.
                extensions_of(history)
                    .iter()
                    .for_each(|&(word, longer)| destinations.set(word, self.parents[longer]));
                unvisited = siblings;
            } else {
                return;
            }
        }
    }

    /// Grouped by history: each word that makes a longer history when it follows, and that history.
    fn extensions(&self) -> (Vec<usize>, Vec<(Label, State)>) {
        // Each history as another one, if the model has that, and its newest word.
        let mut splits = Vec::with_capacity(self.parents.len());
        splits.push((State::NONE, Label::EPSILON));
        for (&parent, &oldest) in self.parents.iter().zip(&self.oldest_words).skip(1) {
            splits.push(match (parent, splits[parent]) {
                (Self::ROOT, _) => (Self::ROOT, oldest),
                (_, lacking @ (State::NONE, _)) => lacking,
                (_, (before, newest)) => (self.child(before, oldest).unwrap_or(State::NONE), newest),
            });
        }
        let keyed = splits.iter().enumerate().filter(|(_, (before, _))| *before != State::NONE);
        let keyed = keyed.map(|(history, &(before, newest))| (before.index(), (newest, State::new(history))));
        group(splits.len(), keyed.clone().map(|(before, _)| before), keyed, (Label::EPSILON, Self::ROOT))
    }
}
