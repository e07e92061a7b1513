//! The table that numbers subsets.
//!
//! Subsets lie end to end in one array, so finding one again allocates nothing. The commonest
//! kind, one state that owes nothing, is not stored at all: a direct table numbers it.

use std::ops::Range;

use crate::algo::strings::Text;
use crate::util::{IdTable, mix, pack, prefetch};
use crate::{Semiring, State};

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

/// A destination that has no number yet.
enum Request {
    Plain(State),
    Subset { members: Range<usize>, hash: u64 },
}

const SUBSET_BIT: u32 = 1 << 31;

pub(super) struct SubsetTable<W> {
    /// Per state of the result: a state of the input, or `SUBSET_BIT` and the number of a subset.
    origins: Vec<u32>,
    /// Per state of the input: the state of the result that is just it.
    plain: Vec<State>,
    members: Vec<Member<W>>,
    offsets: Vec<usize>,
    /// Finds the states of the result that are subsets.
    table: IdTable,
    requests: Vec<Request>,
    requested_members: Vec<Member<W>>,
}

impl<W: Semiring> SubsetTable<W> {
    pub fn new(input_states: usize) -> Self {
        Self {
            origins: Vec::new(),
            plain: vec![State::NONE; input_states],
            members: Vec::new(),
            offsets: vec![0],
            table: IdTable::default(),
            requests: Vec::new(),
            requested_members: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    #[inline]
    pub fn origin(&self, state: State) -> Origin<'_, W> {
        match self.origins[state] {
            input if input & SUBSET_BIT == 0 => Origin::Plain(State(input)),
            subset => Origin::Subset(&self.members[subset_range(&self.offsets, subset)]),
        }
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
    pub fn request_draft(&mut self, first: usize) {
        let members = &self.requested_members[first..];
        if let [only] = members
            && only.state.index() < self.plain.len()
            && *only == Member::owing_nothing(only.state)
        {
            return self.request_plain(only.state);
        }
        let hash = members.iter().fold(0, |hash: u64, member| {
            let name = pack(member.state.0, member.output.to_id().0 as u32);
            hash.rotate_left(5).wrapping_add(mix(name, member.weight.fingerprint()))
        });
        self.table.prefetch(hash);
        self.requests.push(Request::Subset { members: first..self.requested_members.len(), hash });
    }

    /// Answers the requests in order, giving new subsets the next numbers.
    #[inline]
    pub fn answer(&mut self, mut answer: impl FnMut(State)) {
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
                Request::Subset { members, hash } => {
                    let members = &self.requested_members[members];
                    let is_same =
                        |id| self.members[subset_range(&self.offsets, self.origins[id as usize])] == *members;
                    self.table.find_or_insert(hash, new.0, is_same).map(State).unwrap_or_else(|| {
                        self.origins.push(SUBSET_BIT | (self.offsets.len() as u32 - 1));
                        self.members.extend_from_slice(members);
                        self.offsets.push(self.members.len());
                        new
                    })
                }
            });
        }
        self.requested_members.clear();
    }

    pub fn cancel_requests(&mut self) {
        self.requests.clear();
        self.requested_members.clear();
    }
}

#[inline]
fn subset_range(offsets: &[usize], origin: u32) -> Range<usize> {
    let subset = (origin & !SUBSET_BIT) as usize;
    offsets[subset]..offsets[subset + 1]
}
