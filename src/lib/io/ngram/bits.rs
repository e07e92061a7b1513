//! Bit vectors, low bit first, and counts written in them as that many ones and a zero.

use zerocopy::IntoBytes;

#[derive(Default)]
pub(super) struct Bits {
    words: Vec<u64>,
    len: usize,
}

impl From<Vec<u64>> for Bits {
    fn from(words: Vec<u64>) -> Self {
        Self { len: 64 * words.len(), words }
    }
}

impl Bits {
    pub fn as_bytes(&self) -> &[u8] {
        self.words.as_bytes()
    }

    #[inline]
    pub fn get(&self, at: usize) -> bool {
        self.words[at / 64] >> (at % 64) & 1 != 0
    }

    #[inline]
    pub fn push(&mut self, bit: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[self.len / 64] |= u64::from(bit) << (self.len % 64);
        self.len += 1;
    }

    #[inline]
    pub fn push_unary(&mut self, count: usize) {
        let end = self.len + count;
        self.words.resize(end / 64 + 1, 0);
        while self.len < end {
            let run = (end - self.len).min(64 - self.len % 64);
            self.words[self.len / 64] |= u64::MAX >> (64 - run) << (self.len % 64);
            self.len += run;
        }
        self.len += 1;
    }

    /// The running total after each of the first `entries` unary counts, if there are so many.
    pub fn running_counts(&self, entries: usize) -> Option<Vec<usize>> {
        let mut totals = Vec::with_capacity(entries);
        for (index, word) in self.words.iter().enumerate() {
            let mut zeros = !word;
            while zeros != 0 && totals.len() < entries {
                totals.push(64 * index + zeros.trailing_zeros() as usize - totals.len());
                zeros &= zeros - 1;
            }
        }
        (totals.len() == entries).then_some(totals)
    }
}
