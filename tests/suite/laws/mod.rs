//! The library against brute force and algebraic laws, on seeded random machines.

mod compose;
mod determinize;
mod distance;
mod files;
mod fst_types;
mod minimize;
mod paths;
mod push;
mod scale;
