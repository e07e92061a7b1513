//! The arcs of one subset.

use super::subsets::{Member, Origin, SubsetTable};
use super::{DeterminizeOptions, DeterminizeType};
use crate::algo::strings::{Strings, Text};
use crate::semiring::quotient;
use crate::util::pack;
use crate::{Arc, Error, Fst, Label, Result, Semiring, State};

/// The member's state in a subset that has left the input and only writes what it still owes.
const FLUSHING: State = State::NONE;
/// The member's state in the one final state that such chains end in.
const FLUSHED: State = State(u32::MAX - 1);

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
    options: &'a DeterminizeOptions<W>,
    pub subsets: SubsetTable<W>,
    pub strings: Strings,
    candidates: Vec<Candidate<W>>,
    /// The outputs and weights with which the current subset can end.
    endings: Vec<Member<W>>,
}

impl<'a, W: Semiring> Determinizer<'a, W> {
    pub fn new(fst: &'a Fst<W>, options: &'a DeterminizeOptions<W>) -> Self {
        let mut subsets = SubsetTable::new(fst.num_states());
        if let Some(start) = fst.start() {
            subsets.request_plain(start);
            subsets.answer(|_| {});
        }
        Self {
            fst,
            options,
            subsets,
            strings: Strings::default(),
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

    /// A hint that the states after `state` are expanded next, in order.
    #[inline]
    pub fn prefetch_after(&self, state: State) {
        if state.index() + 16 < self.num_states() {
            self.for_first_members(State(state.0 + 16), |state| self.fst.prefetch_state(state));
            self.for_first_members(State(state.0 + 8), |state| self.fst.prefetch_arcs(state));
        }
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
        let plain;
        let members = match self.subsets.origin(state) {
            Origin::Plain(state) => {
                let own = self.fst.arcs(state);
                if own.is_sorted_by(|a, b| a.ilabel < b.ilabel) {
                    for arc in own.iter().filter(|arc| !arc.weight.is_zero()) {
                        self.subsets.request_plain(arc.next);
                        arcs.push(arc.clone());
                    }
                    return Ok(self.fst.final_weight(state).clone());
                }
                plain = [Member::owing_nothing(state)];
                &plain
            }
            Origin::Subset(members) => members,
        };

        self.candidates.clear();
        self.endings.clear();
        for (i, member) in members.iter().enumerate() {
            if member.state >= FLUSHED {
                self.endings.push(member.clone());
                continue;
            }
            if let Some(ahead) = members.get(i + 16) {
                self.fst.prefetch_state(ahead.state);
                self.fst.prefetch_arcs(members[i + 8].state);
            }
            if self.fst.is_final(member.state) {
                let weight = member.weight.times(self.fst.final_weight(member.state));
                self.endings.push(Member { state: FLUSHING, output: member.output, weight });
            }
            for arc in self.fst.arcs(member.state) {
                let weight = member.weight.times(&arc.weight);
                if !weight.is_zero() {
                    let output = self.strings.append(member.output, arc.olabel);
                    self.candidates.push(Candidate {
                        ilabel: arc.ilabel,
                        member: Member { state: arc.next, output, weight },
                    });
                }
            }
        }
        self.plan_candidates(arcs)?;
        if self.endings.is_empty() { Ok(W::zero()) } else { self.plan_endings(arcs) }
    }

    /// One arc per input label, which takes the weight and the label that its candidates share.
    #[inline]
    fn plan_candidates(&mut self, arcs: &mut Vec<Arc<W>>) -> Result<(), Obstacle> {
        let Self { candidates, subsets, strings, options, .. } = self;
        candidates.sort_by_key(|c| pack(c.ilabel.0 as u32 ^ 1 << 31, c.member.state.0));
        for group in candidates.chunk_by_mut(|a, b| a.ilabel == b.ilabel) {
            let ilabel = group[0].ilabel;
            let mut olabel = strings.first(group[0].member.output);
            if let [Candidate { member, .. }] = group
                && strings.len(member.output) <= 1
            {
                subsets.request_plain(member.state);
                arcs.push(Arc::new(ilabel, olabel, member.weight.clone(), State::NONE));
                continue;
            }

            let (draft, mut weight) = (subsets.draft(), W::zero());
            let first = draft.len();
            for same_state in group.chunk_by(|a, b| a.member.state == b.member.state) {
                let first_of_state = draft.len();
                // Latest first, as in OpenFst: the order decides ties and how sums are rounded.
                for Candidate { member, .. } in same_state.iter().rev() {
                    weight = weight.plus(&member.weight);
                    if !olabel.is_epsilon() && strings.first(member.output) != olabel {
                        olabel = Label::EPSILON;
                    }
                    draft.push(member.clone());
                }
                if same_state.len() > 1 {
                    let step = Some((ilabel, same_state[0].member.state));
                    merge(draft, first_of_state, options.kind)
                        .map_err(|outputs| Obstacle::TwoOutputs { step, outputs })?;
                }
            }
            for member in &mut draft[first..] {
                let owed =
                    quotient(&member.weight, &weight).map_err(|error| Obstacle::Other(error.into()))?;
                member.weight = owed.quantize(options.delta);
                member.output = strings.drop_front(member.output, usize::from(!olabel.is_epsilon()));
            }
            if options.kind == DeterminizeType::Nonfunctional {
                draft[first..].sort_by_key(|member| (member.state, member.output));
            }
            subsets.request_draft(first);
            arcs.push(Arc::new(ilabel, olabel, weight, State::NONE));
        }
        Ok(())
    }

    /// Returns the final weight, or plans the arcs that write what is still owed.
    fn plan_endings(&mut self, arcs: &mut Vec<Arc<W>>) -> Result<W, Obstacle> {
        let Self { endings, subsets, strings, options, .. } = self;
        merge(endings, 0, options.kind).map_err(|outputs| Obstacle::TwoOutputs { step: None, outputs })?;
        let is_last_label = match &endings[..] {
            [only] if only.output.is_empty() => return Ok(only.weight.clone()),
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
            subsets.request_draft(first);
            arcs.push(Arc::new(ilabel, strings.first(output), weight, State::NONE));
            ilabel = Label(ilabel.0.wrapping_add(options.increment_subsequential_label.into()));
        }
        Ok(W::zero())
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
