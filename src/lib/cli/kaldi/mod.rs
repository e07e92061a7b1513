//! Kaldi's conventions, which hold in its tools only: option syntax, file names and tables.

pub(super) mod names;
pub(super) mod options;
mod table;

pub use table::{Entry, Source, TableReader, TableWriter, Target};

use super::{FileName, Input, Result};
use crate::{Fst, Label, Tropical, io};

impl FileName {
    /// Reads an FST of any type with standard arcs, the only ones that Kaldi's tools know.
    pub fn read_standard(&self) -> Result<Fst<Tropical>> {
        Input::open(self)?.read()
    }

    pub fn read_label_list(&self) -> Result<Vec<Label>> {
        self.read_with(io::read_label_list)
    }
}
