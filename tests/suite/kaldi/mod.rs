//! Our tools beside Kaldi 5.5's, on seeded random machines.

mod arpa;
mod graphs;
mod tables;
