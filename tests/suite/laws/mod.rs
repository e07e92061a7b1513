//! The library against brute force and algebraic laws, on seeded random machines.

mod comparing;
mod compose;
mod determinize;
mod distance;
mod divergence;
mod epsilons;
mod files;
mod minimize;
mod paths;
mod push;
mod rational;
mod scale;
