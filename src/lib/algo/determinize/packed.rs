//! States as they are expanded, packed into about 60% of their size.
//!
//! The input, the subsets and the result all grow together, and their sum is the peak of memory. The
//! result is unpacked only when the subsets are gone, and may come in any order of states.

use crate::fst::{ArcStore, Offsets};
use crate::{Arc, Error, Fst, Label, Result, Semiring, State};

/// The sizes in bytes that a number can be stored in; two bits of a tag choose one.
const SIZES: [usize; 4] = [0, 1, 3, 4];
/// The tag's bit for a weight that is not one.
const WEIGHTED: u8 = 1 << 6;

pub(super) struct PackedStates<W> {
    /// Per state and per arc: a tag, and three numbers.
    bytes: Vec<u8>,
    weights: Vec<W>,
    /// By state.
    arc_counts: Vec<u32>,
    finals: Vec<(State, W)>,
    pub num_states: usize,
    pub num_arcs: usize,
}

impl<W: Semiring> PackedStates<W> {
    pub fn new() -> Self {
        Self {
            bytes: Vec::new(),
            weights: Vec::new(),
            arc_counts: Vec::new(),
            finals: Vec::new(),
            num_states: 0,
            num_arcs: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, state: State, final_weight: W, arcs: &[Arc<W>]) {
        if state.index() >= self.arc_counts.len() {
            self.arc_counts.resize(state.index() + 1, 0);
        }
        self.arc_counts[state] = arcs.len() as u32;
        self.finals.extend((!final_weight.is_zero()).then_some((state, final_weight)));
        self.push_numbers([state.0 ^ self.num_states as u32, 0, 0], 0);
        for arc in arcs {
            let is_weighted = !arc.weight.is_one();
            self.push_numbers(
                [arc.ilabel.0 as u32, arc.olabel.0 as u32, arc.next.0],
                if is_weighted { WEIGHTED } else { 0 },
            );
            // Taking it back costs less than a branch that cannot be predicted.
            self.weights.push(arc.weight.clone());
            self.weights.truncate(self.weights.len() - usize::from(!is_weighted));
        }
        self.num_states += 1;
        self.num_arcs += arcs.len();
    }

    #[inline(always)]
    fn push_numbers(&mut self, numbers: [u32; 3], mut tag: u8) {
        let (first, mut length) = (self.bytes.len(), 1);
        self.bytes.extend_from_slice(&[0; 16]);
        let record = &mut self.bytes[first..first + 16];
        for (number, shift) in numbers.into_iter().zip([0, 2, 4]) {
            let size = u8::from(number > 0) + u8::from(number >= 1 << 8) + u8::from(number >= 1 << 24);
            record[length..length + 4].copy_from_slice(&number.to_le_bytes());
            (tag, length) = (tag | size << shift, length + SIZES[usize::from(size)]);
        }
        record[0] = tag;
        self.bytes.truncate(first + length);
    }

    /// Every state up to the highest must have been pushed.
    pub fn unpack(mut self, start: Option<State>) -> Result<Fst<W>> {
        if self.num_states > State::LIMIT {
            return Err(Error::TooManyStates);
        }
        let ends = self.arc_counts.into_iter().scan(0, |end, count| {
            *end += count as usize;
            Some(*end)
        });
        let offsets: Offsets = ends.collect();
        let mut arcs = vec![Arc::epsilon(W::one(), State(0)); self.num_arcs];
        self.bytes.extend([0; 16]);
        self.weights.push(W::one());
        let (mut position, mut weight_at, one_at) = (0, 0, self.weights.len() - 1);
        let mut next_record = || {
            let (record, mut length) = (&self.bytes[position..position + 16], 1);
            let numbers = [0, 2, 4].map(|shift| {
                let size = SIZES[usize::from(record[0] >> shift & 3)];
                let word = u32::from_le_bytes(record[length..length + 4].try_into().expect("4 bytes"));
                length += size;
                word & ((1_u64 << (8 * size)) - 1) as u32
            });
            position += length;
            (numbers, record[0] & WEIGHTED != 0)
        };
        for rank in 0..self.num_states as u32 {
            for arc in &mut arcs[offsets.range((next_record().0[0] ^ rank) as usize)] {
                let ([ilabel, olabel, next], is_weighted) = next_record();
                let weight = self.weights[if is_weighted { weight_at } else { one_at }].clone();
                weight_at += usize::from(is_weighted);
                *arc = Arc::new(Label(ilabel as i32), Label(olabel as i32), weight, State(next));
            }
        }
        let mut finals = vec![W::zero(); self.num_states];
        self.finals.into_iter().for_each(|(state, weight)| finals[state] = weight);
        Ok(Fst::from_parts(start, finals, offsets, ArcStore::Owned(arcs)))
    }
}
