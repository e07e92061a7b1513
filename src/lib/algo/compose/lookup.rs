//! Composing many small FSTs with one large one, whose indexes are kept between them.

use super::expand::Composer;
use super::stored::StoredOperand;
use super::{ComposeFilter, expand_all};
use crate::{Fst, Result, Semiring, Side};

pub(crate) struct Lookup<'a, W>(Option<StoredOperand<'a, W>>);

impl<'a, W: Semiring> Lookup<'a, W> {
    /// `large` must be sorted by input label.
    pub fn new(large: &'a Fst<W>) -> Self {
        Self(Some(StoredOperand::new(large, Side::Input, true)))
    }

    /// `small` composed with the large FST, not trimmed.
    pub fn after(&mut self, small: &Fst<W>) -> Result<Fst<W>> {
        let second = self.0.take().expect("it is put back below");
        let mut composer = Composer {
            first: StoredOperand::new(small, Side::Output, false),
            second,
            filter: ComposeFilter::Auto,
        };
        let result = expand_all(&mut composer);
        self.0 = Some(composer.second);
        result
    }
}
