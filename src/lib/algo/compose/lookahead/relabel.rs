//! Numbering labels so that those which can come next from a state lie close together.

use foldhash::HashMap;

use crate::algo::arc_sort;
use crate::graph::Components;
use crate::util::group;
use crate::{Fst, Label, Matcher, Semiring, Side, State};

/// Prepares `side` for label lookahead: renumbers its labels, sorts on it and drops its table.
///
/// Returns the (old, new) pairs, ascending, with which the other operand must be relabelled. They
/// also move labels that this FST lacks out of the way of the new ones.
pub fn relabel_for_lookahead<W: Semiring>(mut fst: Fst<W>, side: Side) -> (Fst<W>, Vec<(Label, Label)>) {
    let numbers = number_labels(&fst, side);
    for label in fst.all_arcs_mut().iter_mut().map(|arc| arc.label_mut(side)) {
        if !label.is_epsilon() {
            *label = numbers[label];
        }
    }
    fst.symbols[side] = None;
    fst.claims = Default::default();
    fst.matchers[side] = Matcher::LabelLookahead;

    let count = numbers.len() as i32;
    let strangers = (1..=count).map(Label).filter(|label| !numbers.contains_key(label));
    let mut pairs: Vec<_> = strangers.map(|label| (label, Label(count + 1))).collect();
    pairs.extend(numbers.into_iter().filter(|(old, _)| !old.is_epsilon()));
    pairs.sort_unstable();
    (arc_sort(fst, side), pairs)
}

/// Numbers the labels from 1 as a depth-first search over epsilon arcs meets them, taking each
/// component of those arcs as one node. Ending counts as a label, and is listed under epsilon.
fn number_labels<W: Semiring>(fst: &Fst<W>, side: Side) -> HashMap<Label, Label> {
    let components = Components::new(fst, |arc| arc.label(side).is_epsilon());
    let component = |state: State| components.of[state] as usize;
    let keyed = fst.states().map(|state| (component(state), state));
    let (offsets, members) = group(components.count(), fst.states().map(component), keyed, State::NONE);

    let mut is_entered = vec![false; fst.num_states()];
    for arc in fst.all_arcs().iter().filter(|arc| arc.label(side).is_epsilon()) {
        is_entered[arc.next] = true;
    }
    let roots = fst.states().filter(|&state| !is_entered[state]).map(component).chain(0..components.count());

    let mut numbers = HashMap::default();
    let mut number = |label: Label| {
        let new = Label(numbers.len() as i32 + 1);
        numbers.entry(label).or_insert(new);
    };
    let mut is_seen = vec![false; components.count()];
    // The states still to be read, the next one last, each with its unread arcs.
    let mut stack = Vec::new();
    let mut enter = |component: usize, stack: &mut Vec<_>| {
        if !std::mem::replace(&mut is_seen[component], true) {
            let members = members[offsets[component]..offsets[component + 1]].iter().rev();
            stack.extend(members.map(|&state| (state, fst.arcs(state).iter())));
        }
    };
    for root in roots {
        enter(root, &mut stack);
        while let Some((state, arcs)) = stack.last_mut() {
            match arcs.next() {
                Some(arc) if arc.label(side).is_epsilon() => enter(component(arc.next), &mut stack),
                Some(arc) => number(arc.label(side)),
                None => {
                    if fst.is_final(*state) {
                        number(Label::EPSILON);
                    }
                    stack.pop();
                }
            }
        }
    }
    numbers
}
