//! One module per tool: its flags, whose comments are its `--help`, then read, call, write.

pub mod arcsort;
pub mod compile;
pub mod compose;
pub mod convert;
pub mod determinize;
pub mod draw;
pub mod equal;
pub mod info;
pub mod minimize;
pub mod print;
pub mod push;
pub mod shortestpath;
pub mod special;
