//! LZ78 dictionaries: each phrase is an earlier one and one more arc. Phrase 0 is empty.

use crate::util::{IdTable, mix, pack};

/// An arc without its weight. The order is that of the file.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    /// 0 for an arc that discovers its destination.
    pub next: u32,
    pub code: u32,
}

/// A known phrase and the step after it, which together become a new phrase.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Phrase {
    pub prefix: u32,
    pub last: Step,
}

impl Phrase {
    #[inline]
    fn hash(self) -> u64 {
        mix(pack(self.last.next, self.last.code), self.prefix.into())
    }
}

pub(super) struct Dictionary {
    phrases: Vec<Phrase>,
    /// Only [`cut`](Self::cut) fills it.
    index: IdTable,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self { phrases: vec![Phrase::default()], index: IdTable::default() }
    }
}

impl Dictionary {
    #[inline]
    pub fn len(&self) -> usize {
        self.phrases.len()
    }

    #[inline]
    pub fn last_step(&self, phrase: u32) -> Option<Step> {
        self.phrases.get(phrase as usize).map(|phrase| phrase.last)
    }

    /// Starts to load what [`cut`](Self::cut) needs for a phrase that begins with `step`.
    #[inline]
    pub fn prefetch(&self, step: Step) {
        self.index.prefetch(Phrase { prefix: 0, last: step }.hash());
    }

    /// Cuts `steps` into new phrases, and returns the known phrase that is left at the end, or 0.
    /// The step at a position may be part of the known phrase with some number only if `may_reuse`
    /// holds for the two.
    #[inline]
    pub fn cut(&mut self, steps: &[Step], may_reuse: impl Fn(usize, u32) -> bool) -> (&[Phrase], u32) {
        let (first_new, mut prefix) = (self.len(), 0);
        for (at, &last) in steps.iter().enumerate() {
            let phrase = Phrase { prefix, last };
            let is_key = |number: u32| self.phrases[number as usize] == phrase;
            let known = self.index.find_or_insert(phrase.hash(), self.phrases.len() as u32, is_key);
            prefix = known.filter(|&number| may_reuse(at, number)).unwrap_or_else(|| {
                self.phrases.push(phrase);
                0
            });
        }
        (&self.phrases[first_new..], prefix)
    }

    /// Appends the steps of `prefix`, which must be known. With a `last` step, appends that too and
    /// learns the new phrase.
    #[inline]
    pub fn expand(&mut self, prefix: u32, last: Option<Step>, steps: &mut Vec<Step>) {
        let (start, mut rest) = (steps.len(), prefix);
        while rest != 0 {
            let phrase = self.phrases[rest as usize];
            steps.push(phrase.last);
            rest = phrase.prefix;
        }
        steps[start..].reverse();
        if let Some(last) = last {
            steps.push(last);
            self.phrases.push(Phrase { prefix, last });
        }
    }
}
