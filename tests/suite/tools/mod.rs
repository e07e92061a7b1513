//! The binaries as users meet them: flags, messages, files.

mod draw;
mod failures;
mod flags;
mod operands;
mod outputs;
mod text;
