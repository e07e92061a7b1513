//! The table that numbers subsets.
//!
//! Subsets lie end to end in one array, so finding one again allocates nothing. The commonest
//! kind, one state that owes nothing, is not stored at all: a direct table numbers it.

use std::ops::Range;

use crate::algo::strings::Text;
use crate::util::{IdTable, mix, pack, prefetch};
use crate::{Label, Semiring, State};

/// A state of the input, and what is owed on the way to it.
#[derive(Clone, PartialEq)]
pub(super) struct Member<W> {
    pub state: State,
    pub output: Text,
    pub weight: W,
}

impl<W: Semiring> Member<W> {
    #[inline]
    pub fn owing_nothing(state: State) -> Self {
        Self { state, output: Text::EMPTY, weight: W::one() }
    }
}

/// What a state of the result stands for.
pub(super) enum Origin<'a, W> {
    Plain(State),
    Subset(&'a [Member<W>]),
}

/// The arc of the result by which a subset was found.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub source: State,
    pub ilabel: Label,
}

/// A destination that has no number yet.
enum Request {
    Plain(State),
    /// The subset is stored under the first hash, but one close to it may be under the second.
    Subset {
        members: Range<usize>,
        hashes: [u64; 2],
        entry: Entry,
    },
}

struct Record {
    /// Where its members end; they start where those of the one before end.
    end: usize,
    entry: Entry,
}

const SUBSET_BIT: u32 = 1 << 31;

pub(super) struct SubsetTable<W> {
    /// Weights this close count as equal. Without it they must be equal.
    tolerance: Option<f32>,
    /// Per state of the result: a state of the input, or `SUBSET_BIT` and the place of its record.
    origins: Vec<u32>,
    /// Per state of the input: the state of the result that is just it.
    plain: Vec<State>,
    members: Vec<Member<W>>,
    records: Vec<Record>,
    /// Finds the states of the result that are subsets.
    table: IdTable,
    /// The latest state of the result that is a subset.
    pub newest: Option<State>,
    requests: Vec<Request>,
    requested_members: Vec<Member<W>>,
    likely: Vec<u32>,
}

impl<W: Semiring> SubsetTable<W> {
    pub fn new(input_states: usize, tolerance: Option<f32>) -> Self {
        Self {
            tolerance,
            origins: Vec::new(),
            plain: vec![State::NONE; input_states],
            members: Vec::new(),
            records: vec![Record { end: 0, entry: Entry { source: State::NONE, ilabel: Label::EPSILON } }],
            table: IdTable::default(),
            newest: None,
            requests: Vec::new(),
            requested_members: Vec::new(),
            likely: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// The size of all stored subsets together.
    #[inline]
    pub fn num_members(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn origin(&self, state: State) -> Origin<'_, W> {
        match self.origins[state] {
            input if input & SUBSET_BIT == 0 => Origin::Plain(State(input)),
            subset => Origin::Subset(&self.members[member_range(&self.records, subset)]),
        }
    }

    /// The members of `state` and how it was found, unless it is a plain one.
    pub fn subset(&self, state: State) -> Option<(&[Member<W>], Entry)> {
        let Origin::Subset(members) = self.origin(state) else { return None };
        Some((members, self.records[(self.origins[state] & !SUBSET_BIT) as usize].entry))
    }

    /// Asks for the number of the subset that is `state` owing nothing.
    #[inline]
    pub fn request_plain(&mut self, state: State) {
        prefetch(&self.plain, state.index());
        self.requests.push(Request::Plain(state));
    }

    /// Where the members of the next subset to be requested are appended, sorted by state.
    #[inline]
    pub fn draft(&mut self) -> &mut Vec<Member<W>> {
        &mut self.requested_members
    }

    /// Asks for the number of the subset that the draft holds from `first` on.
    #[inline]
    pub fn request_draft(&mut self, first: usize, entry: Entry) {
        let members = &self.requested_members[first..];
        if let [only] = members
            && only.state.index() < self.plain.len()
            && *only == Member::owing_nothing(only.state)
        {
            return self.request_plain(only.state);
        }
        let hash = members.iter().fold(0, |hash: u64, member| {
            let name = pack(member.state.0, member.output.to_id().0 as u32);
            hash.rotate_left(5).wrapping_add(mix(
                name,
                if self.tolerance.is_some() { 0 } else { member.weight.fingerprint() },
            ))
        });
        let hashes = self.tolerance.map_or([hash; 2], |tolerance| {
            weight_buckets(members, tolerance).map(|bucket| mix(hash, bucket))
        });
        hashes.iter().for_each(|&hash| self.table.prefetch(hash));
        self.requests.push(Request::Subset { members: first..self.requested_members.len(), hashes, entry });
    }

    /// Answers the requests in order, giving new subsets the next numbers.
    #[inline]
    pub fn answer(&mut self, mut answer: impl FnMut(State)) {
        self.prefetch_likely_answers();
        for request in self.requests.drain(..) {
            let new = State::new(self.origins.len());
            answer(match request {
                Request::Plain(state) => {
                    if self.plain[state] == State::NONE {
                        self.plain[state] = new;
                        self.origins.push(state.0);
                    }
                    self.plain[state]
                }
                Request::Subset { members, hashes: [own, nearby], entry } => {
                    let members = &self.requested_members[members];
                    let is_same = |id: u32| {
                        are_same(
                            &self.members[member_range(&self.records, self.origins[id as usize])],
                            members,
                            self.tolerance,
                        )
                    };
                    let found = if nearby == own { None } else { self.table.find(nearby, is_same) };
                    found
                        .or_else(|| self.table.find_or_insert(own, new.0, is_same))
                        .map(State)
                        .unwrap_or_else(|| {
                            self.origins.push(SUBSET_BIT | self.records.len() as u32);
                            self.members.extend_from_slice(members);
                            self.records.push(Record { end: self.members.len(), entry });
                            *self.newest.insert(new)
                        })
                }
            });
        }
        self.requested_members.clear();
    }

    /// Finding a subset again takes three dependent loads. This starts each for all requests at once.
    #[inline]
    fn prefetch_likely_answers(&mut self) {
        self.likely.clear();
        for request in &self.requests {
            if let Request::Subset { hashes, .. } = request
                && let Some(state) = self.table.find(hashes[0], |_| true)
            {
                prefetch(&self.origins, state as usize);
                self.likely.push(state);
            }
        }
        for likely in &mut self.likely {
            *likely = (self.origins[*likely as usize] & !SUBSET_BIT) - 1;
            prefetch(&self.records, *likely as usize);
        }
        self.likely.iter().for_each(|&before| prefetch(&self.members, self.records[before as usize].end));
    }

    pub fn cancel_requests(&mut self) {
        self.requests.clear();
        self.requested_members.clear();
    }
}

#[inline]
fn member_range(records: &[Record], origin: u32) -> Range<usize> {
    let place = (origin & !SUBSET_BIT) as usize;
    records[place - 1].end..records[place].end
}

#[inline]
fn are_same<W: Semiring>(a: &[Member<W>], b: &[Member<W>], tolerance: Option<f32>) -> bool {
    let Some(delta) = tolerance else { return a == b };
    a.len() == b.len()
        && a.iter()
            .zip(b)
            .all(|(a, b)| (a.state, a.output) == (b.state, b.output) && a.weight.is_close(&b.weight, delta))
}

/// Close weights cannot be hashed, but leaving them out would chain together all subsets of the
/// same states. So a sum of a few is put in a bucket: its own, and another if it is near the edge.
#[inline]
fn weight_buckets<W: Semiring>(members: &[Member<W>], tolerance: f32) -> [u64; 2] {
    const FACTORS: [f64; 4] = [1.0, -0.9, 0.7, -0.4];
    const REACH: f64 = 1.0 / 16.0;
    let sum: f64 = members.iter().zip(FACTORS).map(|(member, factor)| member.weight.cost() * factor).sum();
    // Sums of close weights are within 3 tolerances, which is less than `REACH` of a bucket.
    let position = sum / (64.0 * f64::from(tolerance.max(1e-9))) + 1e12 + 0.5;
    let [own, below, above] = [0.0, -REACH, REACH].map(|shift| (position + shift) as i64 as u64);
    [own, if below == own { above } else { below }]
}
