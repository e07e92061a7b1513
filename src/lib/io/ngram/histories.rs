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
pub(super) struct Destinations(HashMap<Label, State>);

impl Destinations {
    #[inline]
    pub fn after(&self, word: Label) -> State {
        self.0.get(&word).copied().unwrap_or(Histories::ROOT)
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
        self.oldest_words[children.clone()]
            .binary_search(&word)
            .ok()
            .map(|at| State::new(children.start + at))
    }

    /// Passes each history to `visit`, depth-first.
    pub fn visit(&self, mut visit: impl FnMut(State, &Destinations)) {
        let (offsets, extensions) = self.extensions();
        let extensions_of = |history: usize| &extensions[offsets[history]..offsets[history + 1]];
        let mut destinations = Destinations(HashMap::default());
        let mut path = Vec::new();
        let mut unvisited = 0..1;
        loop {
            if let Some(history) = unvisited.next() {
                destinations.0.extend(extensions_of(history).iter().copied());
                visit(State::new(history), &destinations);
                path.push((history, std::mem::replace(&mut unvisited, self.children(State::new(history)))));
            } else if let Some((history, siblings)) = path.pop() {
                // What a word adds to the parent is the parent of what it adds to this history.
                let shortened = |&(word, longer): &(Label, State)| (word, self.parents[longer]);
                destinations.0.extend(extensions_of(history).iter().map(shortened));
                unvisited = siblings;
            } else {
                return;
            }
        }
    }

    /// Grouped by history: each word that makes a longer history when it follows, and that history.
    fn extensions(&self) -> (Vec<usize>, Vec<(Label, State)>) {
        // Each history as another one and its newest word.
        let mut splits: Vec<Option<(State, Label)>> = vec![None];
        for (&parent, &oldest) in self.parents.iter().zip(&self.oldest_words).skip(1) {
            splits.push(match parent {
                Self::ROOT => Some((Self::ROOT, oldest)),
                _ => splits[parent].and_then(|(before, newest)| Some((self.child(before, oldest)?, newest))),
            });
        }
        let keyed = splits.iter().enumerate().filter_map(|(history, split)| {
            split.map(|(before, newest)| (before.index(), (newest, State::new(history))))
        });
        group(splits.len(), keyed.clone().map(|(before, _)| before), keyed, (Label::EPSILON, Self::ROOT))
    }
}
