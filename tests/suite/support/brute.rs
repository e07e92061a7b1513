//! What a machine means, by following every path. It uses nothing of the library but accessors.

use std::collections::BTreeMap;

use fstkit::{Fst, Semiring, State};

pub type Word = Vec<i32>;
/// Costs by input and output.
pub type Relation = BTreeMap<(Word, Word), f64>;

/// Relations are compared on strings up to this long.
pub const LONGEST: usize = 4;

/// ⊕ on costs.
pub fn plus<W: Semiring>(a: f64, b: f64) -> f64 {
    if W::SELECTIVE || a.max(b) == f64::INFINITY {
        a.min(b)
    } else {
        a.min(b) - (-(a - b).abs()).exp().ln_1p()
    }
}

pub fn add<W: Semiring, K: Ord>(costs: &mut BTreeMap<K, f64>, key: K, cost: f64) {
    if cost < f64::INFINITY {
        let sum = costs.entry(key).or_insert(f64::INFINITY);
        *sum = plus::<W>(*sum, cost);
    }
}

/// The cost of each pair of strings that are no longer than `longest`.
pub fn relation_up_to<W: Semiring>(fst: &Fst<W>, longest: [usize; 2]) -> Relation {
    type Place = (State, Word, Word);
    let mut frontier: BTreeMap<Place, f64> =
        fst.start().map(|start| ((start, vec![], vec![]), 0.0)).into_iter().collect();
    let mut totals: BTreeMap<Place, f64> = BTreeMap::new();
    let mut relation = Relation::new();
    while !frontier.is_empty() {
        for (place, cost) in std::mem::take(&mut frontier) {
            // Going round a cycle ends when it no longer adds anything.
            if totals.get(&place).is_some_and(|&total| plus::<W>(total, cost) > total - 1e-9) {
                continue;
            }
            add::<W, _>(&mut totals, place.clone(), cost);
            let (state, input, output) = place;
            for arc in fst.arcs(state) {
                let extended = |word: &Word, label: i32| {
                    word.iter().copied().chain((label != 0).then_some(label)).collect::<Word>()
                };
                let (input, output) = (extended(&input, arc.ilabel.0), extended(&output, arc.olabel.0));
                if input.len() <= longest[0] && output.len() <= longest[1] {
                    add::<W, _>(&mut frontier, (arc.next, input, output), cost + arc.weight.cost());
                }
            }
            add::<W, _>(&mut relation, (input, output), cost + fst.final_weight(state).cost());
        }
    }
    relation
}

pub fn relation<W: Semiring>(fst: &Fst<W>) -> Relation {
    relation_up_to(fst, [LONGEST; 2])
}

/// The whole relation of an acyclic machine.
pub fn finite_relation<W: Semiring>(fst: &Fst<W>) -> Relation {
    relation_up_to(fst, [usize::MAX; 2])
}

/// Each path of an acyclic machine, with its cost.
pub fn paths<W: Semiring>(fst: &Fst<W>) -> Vec<(Word, Word, f64)> {
    let mut open: Vec<_> =
        fst.start().map(|start| (start, Word::new(), Word::new(), 0.0)).into_iter().collect();
    let mut paths = Vec::new();
    while let Some((state, input, output, cost)) = open.pop() {
        for arc in fst.arcs(state) {
            open.push((
                arc.next,
                [&input[..], &[arc.ilabel.0]].concat(),
                [&output[..], &[arc.olabel.0]].concat(),
                cost + arc.weight.cost(),
            ));
        }
        if fst.is_final(state) {
            let [input, output] =
                [input, output].map(|word| word.into_iter().filter(|&label| label != 0).collect());
            paths.push((input, output, cost + fst.final_weight(state).cost()));
        }
    }
    paths
}

#[track_caller]
pub fn assert_same(found: &Relation, expected: &Relation, tolerance: f64) {
    for key in found.keys().chain(expected.keys()) {
        let [a, b] = [found, expected].map(|relation| relation.get(key).copied().unwrap_or(f64::INFINITY));
        assert!((a - b).abs() <= tolerance, "{key:?} costs {a}, but should cost {b}");
    }
}

/// The relation of each pair in `a` followed by each in `b`, up to `LONGEST`.
pub fn concatenation<W: Semiring>(a: &Relation, b: &Relation) -> Relation {
    let mut joined = Relation::new();
    for ((x, first), (y, second)) in a.iter().flat_map(|x| b.iter().map(move |y| (x, y))) {
        if x.0.len() + y.0.len() <= LONGEST && x.1.len() + y.1.len() <= LONGEST {
            add::<W, _>(&mut joined, ([&x.0[..], &y.0].concat(), [&x.1[..], &y.1].concat()), first + second);
        }
    }
    joined
}

/// The tolerance allows for weights that determinization has rounded.
#[track_caller]
pub fn assert_equivalent<W: Semiring>(found: &Fst<W>, expected: &Fst<W>) {
    assert_same(&relation(found), &relation(expected), 0.005);
}
