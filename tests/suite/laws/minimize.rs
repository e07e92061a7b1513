use std::collections::{BTreeMap, BTreeSet};

use fstkit::algo::{MinimizeOptions, compose, connect, minimize, minimize_factored};
use fstkit::{Fst, Log, Semiring, State, Tropical};

use crate::support::random::{Shape, doubled, for_seeds};
use crate::support::{brute, for_arc_types, fst};

/// Moore's algorithm, with labels and weights as one symbol: the number of bisimilar classes.
fn classes(fst: &Fst<Tropical>) -> usize {
    let mut class = vec![0; fst.num_states()];
    for _ in fst.states() {
        let signature = |state: State| {
            let arcs = fst
                .arcs(state)
                .iter()
                .map(|arc| (arc.ilabel, arc.olabel, arc.weight.fingerprint(), class[arc.next]));
            (fst.final_weight(state).fingerprint(), arcs.collect::<BTreeSet<_>>())
        };
        let numbers: BTreeMap<_, usize> = fst.states().map(signature).zip(0..).collect();
        class = fst.states().map(|state| numbers[&signature(state)]).collect();
    }
    class.iter().collect::<BTreeSet<_>>().len()
}

fn keeps_the_relation<W: Semiring>() {
    for_seeds(200, |rng| {
        for shape in [Shape::ANY, Shape::ANY.acceptor(), Shape::ACYCLIC, Shape::FINITE.unweighted()] {
            let input = doubled(&shape.deterministic().make::<W>(rng), rng);
            let result = minimize(input.clone(), &Default::default()).unwrap();
            assert!(result.num_states() <= connect(input.clone()).num_states());
            brute::assert_equivalent(&result, &input);

            let (first, second) = minimize_factored(input.clone(), &Default::default()).unwrap();
            assert!(first.num_states() <= input.num_states());
            brute::assert_equivalent(&compose(first, second, &Default::default()).unwrap(), &input);
        }
    });
}

#[test]
fn minimization_keeps_the_relation_and_adds_no_state() {
    for_arc_types!(keeps_the_relation);
}

#[test]
fn unweighted_acceptors_reach_the_coarsest_partition() {
    for_seeds(1000, |rng| {
        let shape =
            Shape { most_states: 25, deterministic: rng.bool(), ..Shape::ANY.acceptor().unweighted() };
        let mut input = doubled(&shape.make::<Tropical>(rng), rng);
        if !shape.deterministic {
            // With one label, most states look alike and refinement has all the work.
            input.all_arcs_mut().iter_mut().for_each(|arc| (arc.ilabel.0, arc.olabel.0) = (1, 1));
        }
        let result =
            minimize(input.clone(), &MinimizeOptions { allow_nondeterministic: true, ..Default::default() })
                .unwrap();
        assert_eq!(result.num_states(), classes(&connect(input.clone())));
        brute::assert_equivalent(&result, &input);
    });
}

#[test]
fn states_that_differ_by_a_constant_weight_merge() {
    for_seeds(300, |rng| {
        let base = Shape::ANY.acceptor().deterministic().make::<Tropical>(rng);
        let mut input = doubled(&base, rng);
        let shift = |state: State| if state.index() < base.num_states() { 0.0 } else { 1.5 };
        for state in input.states() {
            input.final_weights_mut()[state].0 -= shift(state);
            input.arcs_mut(state).iter_mut().for_each(|arc| arc.weight.0 += shift(arc.next) - shift(state));
        }
        let [doubled, single] =
            [input, base].map(|fst| minimize(fst, &Default::default()).unwrap().num_states());
        // A start that nothing enters keeps the total weight, and so stays apart from its copy.
        assert!(doubled == single || doubled == single + 1, "{doubled} states instead of {single}");
    });
}

#[test]
fn nondeterministic_transducers_keep_their_relation() {
    for_seeds(300, |rng| {
        let input = doubled(&Shape::ANY.make::<Tropical>(rng), rng);
        let options = MinimizeOptions { allow_nondeterministic: true, ..Default::default() };
        brute::assert_equivalent(&minimize(input.clone(), &options).unwrap(), &input);
    });
}

#[test]
fn a_start_on_a_cycle_needs_no_new_state() {
    let input = fst::<Tropical>("0 0 7 7 1; 0 2");
    let result = minimize(input.clone(), &Default::default()).unwrap();
    assert_eq!(result.num_states(), 1);
    brute::assert_equivalent(&result, &input);
}

#[test]
fn a_log_machine_whose_total_is_infinite_is_still_minimized() {
    let input = fst::<Log>("0 1 1 1 0.5; 1 2 1 1; 2 1 1 1; 1 2 2 2; 2 1 2 2; 1 1; 2 1");
    let result = minimize(input.clone(), &Default::default()).unwrap();
    assert_eq!(result.num_states(), 2);
    brute::assert_equivalent(&result, &input);
}
