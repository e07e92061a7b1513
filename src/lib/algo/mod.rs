//! Operations on FSTs.
//!
//! Each is a plain function, and takes its input by value where it can work in place. Results have
//! OpenFst's state numbers and arc order unless the function says otherwise.

mod arc_sort;
pub(crate) mod compose;
mod connect;
mod determinize;
mod distance;
mod equal;
mod lazy;
mod match_symbols;
mod minimize;
mod output_strings;
mod prune;
mod push;
mod reverse;
mod shortest_path;
mod strings;
mod summary;

pub use arc_sort::arc_sort;
pub use compose::{ComposeFilter, ComposeOptions, compose, relabel_for_lookahead};
pub use connect::connect;
pub use determinize::{DeterminizeOptions, DeterminizeType, determinize};
pub use distance::{DistanceOptions, QueueType, distances_from_start, distances_to_final};
pub use equal::first_difference;
pub use match_symbols::match_symbols;
pub use minimize::{MinimizeOptions, minimize, minimize_factored};
pub use prune::{Beam, prune};
pub use push::{Direction, PushOptions, push, reweight};
pub use reverse::reverse;
pub use shortest_path::{ShortestPathOptions, shortest_paths};
pub use summary::{ArcFilter, Summary, summarize};
