//! The arcs of one subset.

use super::subsets::{Entry, Member, Origin, SubsetTable};
use super::{DeterminizeOptions, DeterminizeType};
use crate::algo::epsilon_closure::EpsilonClosure;
use crate::algo::strings::{Strings, Text};
use crate::semiring::quotient;
use crate::util::pack;
use crate::{Arc, Error, Fst, Label, Result, Semiring, State};

/// The member's state in a subset that has left the input and only writes what it still owes.
const FLUSHING: State = State::NONE;
/// The member's state in the one final state that such chains end in.
pub(super) const FLUSHED: State = State(u32::MAX - 1);

/// Whose determinization it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Epsilon is a label, an arc writes one label at most, and owed weights are rounded.
    OpenFst,
    /// Input epsilons are followed, an arc writes a whole string, whose id is its output label, and
    /// subsets whose weights are close are the same.
    Kaldi,
}

/// An input arc of a member, with what the member owes added to it.
#[derive(Clone)]
struct Candidate<W> {
    ilabel: Label,
    member: Member<W>,
}

/// Why a subset cannot be expanded.
pub(super) enum Obstacle {
    /// Two outputs are owed for one input: at the end of `step`, or at final states if it is `None`.
    TwoOutputs {
        step: Option<(Label, State)>,
        outputs: [Text; 2],
    },
    Other(Box<Error>),
}

pub(super) struct Determinizer<'a, W> {
    pub fst: &'a Fst<W>,
    pub options: &'a DeterminizeOptions<W>,
    pub style: Style,
    pub subsets: SubsetTable<W>,
    pub strings: Strings,
    /// In Kaldi's style: what the state that was planned last writes on ending there.
    pub final_output: Text,
    /// Made when the first input epsilon is followed.
    pub closure: Option<EpsilonClosure<W>>,
    candidates: Vec<Candidate<W>>,
    /// The outputs and weights with which the current subset can end.
    endings: Vec<Member<W>>,
}

impl<'a, W: Semiring> Determinizer<'a, W> {
    pub fn new(fst: &'a Fst<W>, options: &'a DeterminizeOptions<W>, style: Style) -> Self {
        let mut subsets =
            SubsetTable::new(fst.num_states(), (style == Style::Kaldi).then_some(options.delta));
        if let Some(start) = fst.start() {
            subsets.request_plain(start);
            subsets.answer(|_| {});
        }
        let (strings, final_output) = Default::default();
        Self {
            fst,
            options,
            style,
            subsets,
            strings,
            final_output,
            closure: None,
            candidates: Vec::new(),
            endings: Vec::new(),
        }
    }

    pub fn start(&self) -> Option<State> {
        self.fst.start().map(|_| State(0))
    }

    /// How many states have been found so far.
    #[inline]
    pub fn num_states(&self) -> usize {
        self.subsets.len()
    }

    /// The best distance from `state` to a final state, given those of the input.
    pub fn future(&self, state: State, futures: &[W]) -> W {
        match self.subsets.origin(state) {
            Origin::Plain(state) => futures[state].clone(),
            Origin::Subset(members) => W::sum(members.iter().map(|member| {
                futures.get(member.state.index()).map_or_else(W::one, |future| member.weight.times(future))
            })),
        }
    }

    /// A hint that `soon` is expanded shortly, and `later` after that.
    #[inline]
    pub fn prefetch(&self, soon: State, later: State) {
        self.for_first_members(later, |state| self.fst.prefetch_state(state));
        self.for_first_members(soon, |state| self.fst.prefetch_arcs(state));
    }

    #[inline(always)]
    fn for_first_members(&self, state: State, visit: impl Fn(State)) {
        match self.subsets.origin(state) {
            Origin::Plain(state) => visit(state),
            Origin::Subset(members) => {
                members
                    .iter()
                    .take(16)
                    .map(|member| member.state)
                    .filter(|&state| state < FLUSHED)
                    .for_each(visit);
            }
        }
    }

    /// Appends the arcs of `state`, whose destinations [`resolve`](Self::resolve) fills in later.
    /// Returns its final weight.
    #[inline]
    pub fn plan(&mut self, state: State, arcs: &mut Vec<Arc<W>>) -> Result<W> {
        self.try_plan(state, arcs).map_err(|obstacle| self.explain(state, obstacle))
    }

    /// Fills in the destinations of all arcs that were planned since the last call.
    #[inline]
    pub fn resolve(&mut self, planned: &mut [Arc<W>]) {
        let mut arcs = planned.iter_mut();
        self.subsets.answer(|next| arcs.next().expect("one request per arc").next = next);
    }

    #[inline]
    pub fn try_plan(&mut self, state: State, arcs: &mut Vec<Arc<W>>) -> Result<W, Obstacle> {
        let (fst, is_kaldi) = (self.fst, self.style == Style::Kaldi);
        self.final_output = Text::EMPTY;
        let plain;
        let members = match self.subsets.origin(state) {
            Origin::Plain(state) => {
                let own = fst.arcs(state);
                let is_special = |arc: &Arc<W>| arc.ilabel <= Label::EPSILON || arc.olabel < Label::EPSILON;
                if own.is_sorted_by(|a, b| a.ilabel < b.ilabel) && !(is_kaldi && own.iter().any(is_special)) {
                    for arc in own.iter().filter(|arc| !arc.weight.is_zero()) {
                        self.subsets.request_plain(arc.next);
                        arcs.push(arc.clone());
                    }
                    return Ok(fst.final_weight(state).clone());
                }
                plain = [Member::owing_nothing(state)];
                &plain
            }
            Origin::Subset(members) => members,
        };
        gather(fst, members, &mut self.strings, &mut self.candidates, &mut self.endings);
        if is_kaldi && self.candidates.iter().any(|candidate| candidate.ilabel.is_epsilon()) {
            let sources = members.to_vec();
            let members = self.close(&sources)?;
            gather(fst, &members, &mut self.strings, &mut self.candidates, &mut self.endings);
            self.candidates.retain(|candidate| !candidate.ilabel.is_epsilon());
        }
        self.plan_candidates(state, arcs)?;
        if self.endings.is_empty() { Ok(W::zero()) } else { self.plan_endings(state, arcs) }
    }

    /// One arc per input label, which takes the weight and the output that its candidates share.
    #[inline]
    fn plan_candidates(&mut self, source: State, arcs: &mut Vec<Arc<W>>) -> Result<(), Obstacle> {
        let Self { candidates, subsets, strings, options, style, .. } = self;
        candidates.sort_by_key(|c| pack(c.ilabel.0 as u32 ^ 1 << 31, c.member.state.0));
        for group in candidates.chunk_by(|a, b| a.ilabel == b.ilabel) {
            let Candidate { ilabel, member: leader } = &group[0];
            if group.len() == 1 && (*style == Style::Kaldi || strings.len(leader.output) <= 1) {
                let olabel =
                    if *style == Style::Kaldi { leader.output.to_id() } else { strings.first(leader.output) };
                subsets.request_plain(leader.state);
                arcs.push(Arc::new(*ilabel, olabel, leader.weight.clone(), State::NONE));
                continue;
            }

            let (draft, mut weight) = (subsets.draft(), W::zero());
            let first = draft.len();
            for same_state in group.chunk_by(|a, b| a.member.state == b.member.state) {
                let first_of_state = draft.len();
                // Latest first and pair by pair, as in OpenFst: that decides ties and rounding.
                for Candidate { member, .. } in same_state.iter().rev() {
                    if *style == Style::OpenFst {
                        weight = weight.plus(&member.weight);
                    }
                    draft.push(member.clone());
                }
                if same_state.len() > 1 {
                    let step = Some((*ilabel, same_state[0].member.state));
                    merge(draft, first_of_state, options.kind)
                        .map_err(|outputs| Obstacle::TwoOutputs { step, outputs })?;
                }
            }
            let outputs = group.iter().map(|candidate| candidate.member.output);
            let (olabel, written) = if *style == Style::Kaldi {
                weight = W::sum(draft[first..].iter().map(|member| member.weight.clone()));
                let shared = strings.common_prefix(outputs);
                (shared.to_id(), strings.len(shared))
            } else {
                let shared = strings.common_first(outputs);
                (shared, usize::from(!shared.is_epsilon()))
            };
            for member in &mut draft[first..] {
                let owed =
                    quotient(&member.weight, &weight).map_err(|error| Obstacle::Other(error.into()))?;
                member.weight = if *style == Style::Kaldi { owed } else { owed.quantize(options.delta) };
                member.output = strings.drop_front(member.output, written);
            }
            if options.kind == DeterminizeType::Nonfunctional {
                draft[first..].sort_by_key(|member| (member.state, member.output));
            }
            subsets.request_draft(first, Entry { source, ilabel: *ilabel });
            arcs.push(Arc::new(*ilabel, olabel, weight, State::NONE));
        }
        Ok(())
    }

    /// Returns the final weight, or plans the arcs that write what is still owed.
    fn plan_endings(&mut self, source: State, arcs: &mut Vec<Arc<W>>) -> Result<W, Obstacle> {
        let Self { endings, subsets, strings, options, .. } = self;
        merge(endings, 0, options.kind).map_err(|outputs| Obstacle::TwoOutputs { step: None, outputs })?;
        let is_last_label = match &endings[..] {
            [only] if only.output.is_empty() || self.style == Style::Kaldi => {
                self.final_output = only.output;
                return Ok(only.weight.clone());
            }
            [only] => strings.len(only.output) == 1,
            _ => {
                endings
                    .sort_by_cached_key(|ending| (strings.len(ending.output), strings.labels(ending.output)));
                false
            }
        };
        let mut ilabel = options.subsequential_label;
        for Member { output, weight, .. } in endings.drain(..) {
            let state = if is_last_label { FLUSHED } else { FLUSHING };
            let first = subsets.draft().len();
            subsets.draft().push(Member { state, output: strings.drop_front(output, 1), weight: W::one() });
            subsets.request_draft(first, Entry { source, ilabel });
            arcs.push(Arc::new(ilabel, strings.first(output), weight, State::NONE));
            ilabel = Label(ilabel.0.wrapping_add(options.increment_subsequential_label.into()));
        }
        Ok(W::zero())
    }
}

/// Lists the arcs and the endings of `members`.
#[inline(always)]
fn gather<W: Semiring>(
    fst: &Fst<W>,
    members: &[Member<W>],
    strings: &mut Strings,
    candidates: &mut Vec<Candidate<W>>,
    endings: &mut Vec<Member<W>>,
) {
    candidates.clear();
    endings.clear();
    for (i, member) in members.iter().enumerate() {
        if member.state >= FLUSHED {
            endings.push(member.clone());
            continue;
        }
        if let Some(ahead) = members.get(i + 16) {
            fst.prefetch_state(ahead.state);
            fst.prefetch_arcs(members[i + 8].state);
        }
        if fst.is_final(member.state) {
            let weight = member.weight.times(fst.final_weight(member.state));
            endings.push(Member { state: FLUSHING, output: member.output, weight });
        }
        for arc in fst.arcs(member.state) {
            let weight = member.weight.times(&arc.weight);
            if !weight.is_zero() {
                let output = strings.append(member.output, arc.olabel);
                candidates.push(Candidate {
                    ilabel: arc.ilabel,
                    member: Member { state: arc.next, output, weight },
                });
            }
        }
    }
}

/// Merges `members[first..]`, which share a state, into one per output that may stay. Fails with
/// two outputs if only one is allowed and nothing chooses.
fn merge<W: Semiring>(
    members: &mut Vec<Member<W>>,
    first: usize,
    kind: DeterminizeType,
) -> Result<(), [Text; 2]> {
    if kind == DeterminizeType::Nonfunctional {
        members[first..].sort_by_key(|member| member.output);
    }
    let mut last = first;
    for i in first + 1..members.len() {
        let next = members[i].clone();
        let kept = &mut members[last];
        match kind {
            _ if kept.output == next.output => kept.weight = kept.weight.plus(&next.weight),
            DeterminizeType::Functional => return Err([kept.output, next.output]),
            DeterminizeType::Disambiguate if kept.weight.is_better(&next.weight) => {}
            DeterminizeType::Disambiguate => *kept = next,
            DeterminizeType::Nonfunctional => {
                last += 1;
                members[last] = next;
            }
        }
    }
    members.truncate(last + 1);
    Ok(())
}
