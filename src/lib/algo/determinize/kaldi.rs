//! Kaldi's determinization, which also removes input epsilons.

use super::DeterminizeOptions;
use super::divergence::Watch;
use super::expand::{Determinizer, Obstacle, Style};
use super::subsets::Member;
use crate::algo::DistanceOptions;
use crate::algo::connect::forgiving_dead_ends;
use crate::algo::epsilon_closure::EpsilonClosure;
use crate::algo::strings::{Strings, Text};
use crate::semiring::DELTA;
use crate::{Arc, Fst, FstBuilder, Label, Result, Semiring, State, progress};

#[derive(Clone, Copy, Debug)]
pub struct DeterminizeStarOptions {
    /// Subsets whose owed weights are this close become one.
    pub delta: f32,
    /// Fail once there are more subsets.
    pub max_states: Option<usize>,
    /// See [`DeterminizeOptions::budget`].
    pub budget: Option<usize>,
}

impl Default for DeterminizeStarOptions {
    fn default() -> Self {
        Self { delta: DELTA, max_states: None, budget: None }
    }
}

/// Determinizes a functional transducer and removes its input epsilons. Output is written as early
/// as it is known; where that is several labels at once, a chain of arcs that read nothing follows.
pub fn determinize_star<W: Semiring>(fst: Fst<W>, options: &DeterminizeStarOptions) -> Result<Fst<W>> {
    let common = DeterminizeOptions { delta: options.delta, budget: options.budget, ..Default::default() };
    let draft = forgiving_dead_ends(&fst, |fst| {
        Draft::new(Determinizer::new(fst, &common, Style::Kaldi), options.max_states)
    })?;
    let symbols = fst.symbols.clone();
    drop(fst);
    Ok(draft.spell_out()?.with_symbols(symbols))
}

/// The result with whole strings on its arcs, and its states in the order they were expanded.
struct Draft<W> {
    expanded: Fst<W>,
    /// Per state of the result: where it is in `expanded`.
    places: Vec<State>,
    strings: Strings,
}

impl<W: Semiring> Draft<W> {
    /// The newest subset is expanded first, which decides both numbers and which of several close
    /// subsets stands for them.
    fn new(mut determinizer: Determinizer<W>, max_states: Option<usize>) -> Result<Self> {
        let mut stack: Vec<State> = determinizer.start().into_iter().collect();
        let (mut builder, mut places, mut watch) =
            (FstBuilder::default(), Vec::new(), Watch::new(&determinizer, true));
        while let Some(state) = stack.pop() {
            let (known, first_new) = (determinizer.num_states(), builder.arcs_mut().len());
            let mut final_weight = determinizer.plan(state, builder.arcs_mut())?;
            determinizer.resolve(&mut builder.arcs_mut()[first_new..]);
            if !determinizer.final_output.is_empty() {
                let weight = std::mem::replace(&mut final_weight, W::zero());
                builder.arcs_mut().insert(
                    first_new,
                    Arc::new(Label::EPSILON, determinizer.final_output.to_id(), weight, state),
                );
            }
            places.resize(determinizer.num_states(), State::NONE);
            places[state] = State::new(builder.num_states());
            builder.end_state(final_weight);

            for new in (known..determinizer.num_states()).map(State::new) {
                determinizer.prefetch(*stack.last().unwrap_or(&new), new);
                stack.push(new);
            }
            if let Some(most) = max_states.filter(|&most| determinizer.num_states() > most) {
                return Err(
                    watch.give_up(&mut determinizer, format!("it has passed the limit of {most} states"))
                );
            }
            watch.check(&mut determinizer)?;
            builder.report("determinizing")?;
        }
        Ok(Self {
            expanded: builder.finish_unchecked(determinizer.start())?,
            places,
            strings: determinizer.strings,
        })
    }

    /// Puts the states in order. The states of chains follow them all.
    fn spell_out(self) -> Result<Fst<W>> {
        let Self { expanded, places, strings } = self;
        progress::report("numbering states", expanded.num_states(), expanded.num_arcs());
        let mut builder = FstBuilder::with_capacity(expanded.num_states(), expanded.num_arcs());
        // One per chain state: its only arc, or `None` where a final output ends.
        let mut links: Vec<Option<Arc<W>>> = Vec::new();
        for (at, &place) in places.iter().enumerate() {
            if let Some(&later) = places.get(at + 16) {
                expanded.prefetch_state(later);
                expanded.prefetch_arcs(places[at + 8]);
            }
            for arc in expanded.arcs(place) {
                let (text, is_ending) = (Text::from_id(arc.olabel), arc.ilabel.is_epsilon());
                if !is_ending && strings.len(text) <= 1 {
                    builder.push_arc(Arc { olabel: strings.first(text), ..arc.clone() });
                    continue;
                }
                let (labels, first_link) = (strings.labels(text), places.len() + links.len());
                let after = |i: usize| {
                    if i + 1 == labels.len() && !is_ending { arc.next } else { State::new(first_link + i) }
                };
                builder.push_arc(Arc::new(arc.ilabel, labels[0], arc.weight.clone(), after(0)));
                links.extend(
                    (1..labels.len()).map(|i| Some(Arc::new(Label::EPSILON, labels[i], W::one(), after(i)))),
                );
                links.extend(is_ending.then_some(None));
            }
            builder.end_state(expanded.final_weight(place).clone());
        }
        links
            .into_iter()
            .for_each(|link| builder.push_state(if link.is_some() { W::zero() } else { W::one() }, link));
        builder.finish_unchecked(expanded.start())
    }
}

impl<W: Semiring> Determinizer<'_, W> {
    /// `members` and all that input epsilons reach from them.
    #[inline(never)]
    pub(super) fn close(&mut self, members: &[Member<W>]) -> Result<Vec<Member<W>>, Obstacle> {
        let fst = self.fst;
        let epsilons =
            |state| fst.arcs(state).iter().filter(|arc| arc.ilabel.is_epsilon() && !arc.weight.is_zero());
        let closure = self.closure.get_or_insert_with(|| EpsilonClosure::new(fst.num_states()));
        closure
            .find(
                members.iter().map(|member| (member.state, member.weight.clone())),
                epsilons,
                &DistanceOptions::default(),
            )
            .map_err(|blame| Obstacle::Other(blame.into_error(&fst.symbols).into()))?;
        let unknown =
            |(state, weight): (State, &W)| Member { state, output: Text::UNKNOWN, weight: weight.clone() };
        let mut closed: Vec<Member<W>> = closure.members().map(unknown).collect();
        members.iter().for_each(|member| closed[closure.place(member.state)].output = member.output);
        // Each state was visited after one that leads to it, so its output is known in its turn.
        for at in 0..closed.len() {
            for arc in epsilons(closed[at].state) {
                let output = self.strings.append(closed[at].output, arc.olabel);
                let other = std::mem::replace(&mut closed[closure.place(arc.next)].output, output);
                if other != Text::UNKNOWN && other != output {
                    return Err(Obstacle::TwoOutputs {
                        step: Some((Label::EPSILON, arc.next)),
                        outputs: [other, output],
                    });
                }
            }
        }
        Ok(closed)
    }
}
