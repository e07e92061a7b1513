//! The property bits of the types whose headers state every one.

use crate::properties::{self, all_but_cycles, start_is_on_cycle};
use crate::{Fst, Properties, Semiring};

/// As [`properties::all`], but without finding every component if one cycle settles the matter,
/// which it does in most large FSTs. The components take longer than writing the file.
pub(super) fn all<W: Semiring>(fst: &Fst<W>) -> Properties {
    if !meets_weighted_cycle(fst) {
        return properties::all(fst);
    }
    let mut facts = all_but_cycles(fst) | Properties::CYCLIC | Properties::WEIGHTED_CYCLES;
    facts.record(Properties::START_ON_CYCLE, start_is_on_cycle(fst));
    facts
}

/// Whether a short depth-first search from the start closes a cycle that has a weight.
fn meets_weighted_cycle<W: Semiring>(fst: &Fst<W>) -> bool {
    const LEFT: u32 = u32::MAX;
    let Some(start) = fst.start() else { return false };
    // 0 if unseen, and from 1 while on the path.
    let mut depths = vec![0_u32; fst.num_states()];
    depths[start] = 1;
    // Per state of the path: its unread arcs, and the depth from which the last weighted arc left.
    let mut path = vec![(start, fst.arcs(start).iter(), 0)];
    for _ in 0..fst.num_arcs() / 16 + 16 {
        let Some((state, arcs, weighted_at)) = path.last_mut() else { break };
        let Some(arc) = arcs.next() else {
            depths[*state] = LEFT;
            path.pop();
            continue;
        };
        let depth = depths[*state];
        let weighted_at = if arc.weight.is_one() || arc.weight.is_zero() { *weighted_at } else { depth };
        match depths[arc.next] {
            0 => {
                depths[arc.next] = depth + 1;
                path.push((arc.next, fst.arcs(arc.next).iter(), weighted_at));
            }
            returned_to if returned_to <= weighted_at => return true,
            _ => {}
        }
    }
    false
}
