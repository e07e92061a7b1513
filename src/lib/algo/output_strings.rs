//! Pushing output labels, which for a while puts whole strings on arcs.
//!
//! A state's *potential* is the output that every path from it to a final state begins with or,
//! when pushing towards the finals, that every path from the start to it ends with. It moves across
//! the state, just as a weight does.

use super::numbering::Numbering;

use super::push::Direction;
use super::strings::{Strings, Text};
use crate::graph::{propagate_backward, start_weights, transpose};
use crate::{Arc, Fst, FstBuilder, Label, Result, Semiring, State};

/// An FST whose output labels are the ids of strings.
pub(super) struct StringFst<W> {
    pub fst: Fst<W>,
    pub strings: Strings,
    /// Written before anything else.
    pub initial: Text,
    /// Written on ending at each state; states beyond its end or on no path write nothing.
    pub finals: Vec<Text>,
    /// A state that stands for having ended, so that each arc into it is one more way to end.
    pub end: Option<State>,
}

/// The potential of each state, or `Text::UNKNOWN` if it has no path. The end next to the state is
/// the back of the string in both directions, so potentials towards the start are stored reversed.
pub(super) struct Potentials {
    direction: Direction,
    texts: Vec<Text>,
    strings: Strings,
}

impl Potentials {
    /// `pinned` keeps all output on its own side of that state.
    pub fn new<W: Semiring>(fst: &Fst<W>, direction: Direction, pinned: Option<State>) -> Self {
        let transposed;
        let graph = match direction {
            Direction::ToInitial => fst,
            Direction::ToFinal => {
                transposed = transpose(fst, start_weights(fst));
                &transposed
            }
        };
        let mut strings = Strings::default();
        let is_end = |state| graph.is_final(state) || Some(state) == pinned;
        let mut texts: Vec<Text> =
            graph.states().map(|s| if is_end(s) { Text::EMPTY } else { Text::UNKNOWN }).collect();

        // Most potentials are empty. Their first labels alone show which, and make no long strings.
        propagate_backward(
            graph,
            &mut texts,
            |text| text.is_empty(),
            |&text, arc, &next| {
                if next == Text::UNKNOWN || arc.weight.is_zero() {
                    return text;
                }
                let first =
                    if arc.olabel.is_epsilon() { next } else { strings.append(Text::EMPTY, arc.olabel) };
                if text == Text::UNKNOWN || text == first { first } else { Text::EMPTY }
            },
        );
        if texts.iter().any(|&text| !text.or_empty().is_empty()) {
            texts.iter_mut().filter(|text| !text.is_empty()).for_each(|text| *text = Text::UNKNOWN);
            propagate_backward(
                graph,
                &mut texts,
                |text| text.is_empty(),
                |&text, arc, &next| {
                    if next == Text::UNKNOWN || arc.weight.is_zero() {
                        return text;
                    }
                    let through = strings.append(next, arc.olabel);
                    if text == Text::UNKNOWN { through } else { strings.common_suffix(text, through) }
                },
            );
        }
        Self { direction, texts, strings }
    }

    /// Whether pushing would move nothing.
    pub fn are_empty(&self) -> bool {
        self.texts.iter().all(|&text| text.or_empty().is_empty())
    }

    /// Leaves the potential of `state`, which no arc may enter, on its arcs.
    pub fn clear(&mut self, state: State) {
        self.texts[state] = Text::EMPTY;
    }

    pub fn apply<W: Semiring>(self, mut fst: Fst<W>) -> StringFst<W> {
        let Self { direction, texts, mut strings } = self;
        for state in fst.states() {
            for arc in fst.arcs_mut(state) {
                let (here, there) = (texts[state], texts[arc.next]);
                let (near, far) =
                    if direction == Direction::ToInitial { (here, there) } else { (there, here) };
                let is_dead = near == Text::UNKNOWN || far == Text::UNKNOWN || arc.weight.is_zero();
                let (near, far) = if is_dead { (Text::EMPTY, Text::EMPTY) } else { (near, far) };
                let through = strings.append(far, arc.olabel);
                let text = strings.drop_back(through, strings.len(near));
                arc.olabel =
                    if direction == Direction::ToInitial { strings.reversed(text) } else { text }.to_id();
            }
        }

        let (initial, finals) = match direction {
            Direction::ToInitial => (
                fst.start().map_or(Text::EMPTY, |start| strings.reversed(texts[start].or_empty())),
                Vec::new(),
            ),
            Direction::ToFinal => (Text::EMPTY, texts),
        };
        StringFst { fst, strings, initial, finals, end: None }
    }
}

impl<W: Semiring> StringFst<W> {
    /// Whether every string is an ordinary label already.
    pub fn is_spelled(&self) -> bool {
        self.initial.is_empty()
            && self.finals.is_empty()
            && self.fst.all_arcs().iter().all(|arc| arc.olabel.0 >= 0)
    }

    /// An FST with one output label per arc. What does not fit on an arc waits for the next ones,
    /// so a state is copied for each string that can be waiting there. States are numbered as they
    /// are found.
    pub fn spell_out(self) -> Result<Fst<W>> {
        let Self { fst, mut strings, initial, finals, end } = self;
        let Some(start) = fst.start() else { return Ok(fst) };
        // A state, or `State::NONE` after the end, with the output that waits there.
        let mut copies = Numbering::with_plain(fst.num_states());
        copies.number(start, initial);
        let mut builder = FstBuilder::with_capacity(fst.num_states(), fst.num_arcs());
        let (mut into_last_state, mut endings) = (Vec::new(), Vec::new());
        while let Some((state, waiting)) = copies.get(builder.num_states()) {
            if state == State::NONE {
                endings.push((waiting, W::one()));
            } else {
                for arc in fst.arcs(state) {
                    let text = strings.concat(waiting, Text::from_id(arc.olabel));
                    if Some(arc.next) == end {
                        endings.push((text, arc.weight.clone()));
                        continue;
                    }
                    let next = copies.number(arc.next, strings.drop_front(text, 1));
                    builder.push_arc(Arc::new(arc.ilabel, strings.first(text), arc.weight.clone(), next));
                }
                if fst.is_final(state) {
                    let own = finals.get(state.index()).map_or(Text::EMPTY, |text| text.or_empty());
                    endings.push((strings.concat(waiting, own), fst.final_weight(state).clone()));
                }
            }
            let mut final_weight = W::zero();
            for (text, weight) in endings.drain(..) {
                let next = match strings.drop_front(text, 1) {
                    _ if text.is_empty() => {
                        final_weight = final_weight.plus(&weight);
                        continue;
                    }
                    Text::EMPTY => {
                        into_last_state.push(builder.arcs_mut().len());
                        State::NONE
                    }
                    rest => copies.number(State::NONE, rest),
                };
                builder.push_arc(Arc::new(Label::EPSILON, strings.first(text), weight, next));
            }
            builder.end_state(final_weight);
            builder.report("spelling out strings")?;
        }
        if !into_last_state.is_empty() {
            let last = State::new(builder.num_states());
            into_last_state.into_iter().for_each(|at| builder.arcs_mut()[at].next = last);
            builder.end_state(W::one());
        }
        Ok(builder.finish_unchecked(Some(State(0)))?.with_symbols(fst.symbols))
    }
}
