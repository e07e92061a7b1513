//! Kaldi's tools. They take its options and file names, and standard arcs only.

pub mod addselfloops;
pub mod addsubsequentialloop;
pub mod arpa2fst;
pub mod composecontext;
mod composing;
pub mod copy;
pub mod determinizelog;
pub mod determinizestar;
pub mod isstochastic;
pub mod makecontextfst;
pub mod makecontextsyms;
pub mod minimizeencoded;
pub mod phicompose;
pub mod pushspecial;
pub mod rand;
pub mod rmepslocal;
pub mod rmsymbols;
pub mod tablecompose;
