//! The binaries as users meet them: flags, messages, files.

mod draw;
mod failures;
mod flags;
mod fst_types;
mod outputs;
mod text;
