//! For each state, the labels that can come next on one side, however many epsilons away.
//!
//! # Complexity
//!
//! Each component of the epsilon arcs merges the sets of those that it leads to. Sets are lists of
//! spans, which are few once [`relabel_for_lookahead`](super::relabel_for_lookahead) has run.

use crate::graph::Components;
use crate::{Fst, Label, Semiring, Side, State};

/// The labels from `first` to `last`, both included.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub first: Label,
    pub last: Label,
}

pub(crate) struct NextLabels {
    /// The label that stands for ending: the lowest positive one that no arc has. `None` if no
    /// state is final.
    pub final_label: Option<Label>,
    /// States that only pass on another's set share it.
    set_of: Vec<u32>,
    sets: Vec<Set>,
    spans: Vec<Span>,
}

struct Set {
    spans: std::ops::Range<usize>,
    can_end: bool,
}

impl NextLabels {
    pub fn new<W: Semiring>(fst: &Fst<W>, side: Side) -> Self {
        const UNKNOWN: u32 = u32::MAX;
        let final_label = fst.states().any(|state| fst.is_final(state)).then(|| lowest_unused(fst, side));
        let (mut set_of, mut sets, mut spans) =
            (vec![UNKNOWN; fst.num_states()], Vec::<Set>::new(), Vec::new());
        let (mut gathered, mut inherited) = (Vec::new(), Vec::new());
        let only = |label| Span { first: label, last: label };

        for members in Components::new(fst, |arc| arc.label(side).is_epsilon()).sinks_first() {
            let mut can_end = false;
            for &state in members {
                for arc in fst.arcs(state) {
                    match arc.label(side) {
                        Label::EPSILON => {
                            inherited.extend(Some(set_of[arc.next]).filter(|&set| set != UNKNOWN))
                        }
                        label => gathered.push(only(label)),
                    }
                }
                can_end |= fst.is_final(state);
            }
            gathered.extend(final_label.filter(|_| can_end).map(only));
            inherited.sort_unstable();
            inherited.dedup();
            let set = match inherited[..] {
                [set] if gathered.is_empty() => set,
                _ => {
                    for set in inherited.iter().map(|&set| &sets[set as usize]) {
                        gathered.extend_from_slice(&spans[set.spans.clone()]);
                        can_end |= set.can_end;
                    }
                    merge(&mut gathered);
                    sets.push(Set { spans: spans.len()..spans.len() + gathered.len(), can_end });
                    spans.append(&mut gathered);
                    sets.len() as u32 - 1
                }
            };
            inherited.clear();
            members.iter().for_each(|&state| set_of[state] = set);
        }
        Self { final_label, set_of, sets, spans }
    }

    /// Ascending, with gaps between them.
    #[inline]
    pub fn of(&self, state: State) -> &[Span] {
        &self.spans[self.sets[self.set_of[state] as usize].spans.clone()]
    }

    #[inline]
    pub fn contains(&self, state: State, label: Label) -> bool {
        let spans = self.of(state);
        spans.get(spans.partition_point(|span| span.last < label)).is_some_and(|span| span.first <= label)
    }

    /// Whether epsilons alone lead to a final state.
    #[inline]
    pub fn can_end(&self, state: State) -> bool {
        self.sets[self.set_of[state] as usize].can_end
    }
}

/// Sorts the spans, and joins those that overlap or touch.
fn merge(spans: &mut Vec<Span>) {
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let touches = later.first.0 <= earlier.last.0.saturating_add(1);
        if touches {
            earlier.last = earlier.last.max(later.last);
        }
        touches
    });
}

fn lowest_unused<W: Semiring>(fst: &Fst<W>, side: Side) -> Label {
    let mut is_used = vec![false; fst.num_arcs() + 2];
    for arc in fst.all_arcs() {
        if let Some(is_used) = is_used.get_mut(arc.label(side).0 as usize) {
            *is_used = true;
        }
    }
    Label((1..).find(|&label| !is_used[label]).expect("there are more places than arcs") as i32)
}
