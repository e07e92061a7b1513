use fstkit::algo::{self, RemoveEpsilonsOptions};
use fstkit::{Arc, Error, Fst, Semiring, Side, State, Tropical};

use crate::support::random::{Shape, for_seeds, functional};
use crate::support::{brute, for_arc_types, fst};

fn removes<W: Semiring>() {
    for_seeds(200, |rng| {
        let mut input = Shape::ANY.make::<W>(rng);
        input
            .all_arcs_mut()
            .iter_mut()
            .filter(|_| rng.bool())
            .for_each(|arc| *arc = Arc::epsilon(arc.weight.clone(), arc.next));
        for remove in [algo::remove_epsilons, algo::remove_epsilons_backwards] {
            let result =
                remove(input.clone(), &RemoveEpsilonsOptions { connect: rng.bool(), ..Default::default() })
                    .unwrap();
            assert!(!result.all_arcs().iter().any(Arc::is_epsilon));
            brute::assert_equivalent(&result, &input);
        }
    });
}

#[test]
fn epsilon_removal_keeps_the_relation() {
    for_arc_types!(removes);
}

#[test]
fn a_negative_epsilon_cycle_is_named_by_its_own_states() {
    let input = fst::<Tropical>("0 3 1 1; 3 2 0 0 1; 2 3 0 0 -3; 2 1 4 4; 1");
    let Err(Error::NegativeCycle(cycle)) = algo::remove_epsilons(input, &Default::default()) else {
        panic!()
    };
    assert_eq!(cycle.states, [State(2), State(3)]);
}

/// Whether an arc for which `late` holds is ever followed by one for which it does not.
fn has_late_arc_early<W: Semiring>(fst: &Fst<W>, late: impl Fn(&Arc<W>) -> bool) -> bool {
    fst.all_arcs().iter().any(|arc| late(arc) && !fst.arcs(arc.next).iter().all(&late))
}

fn delays<W: Semiring>() {
    let mut refused = 0;
    for_seeds(300, |rng| {
        let input = Shape { cycles: rng.bool(), ..Shape::ANY }.make::<W>(rng);
        let is_one_sided = |arc: &Arc<W>| arc.ilabel.is_epsilon() != arc.olabel.is_epsilon();
        let mut check = |result: fstkit::Result<Fst<W>>, late: &dyn Fn(&Arc<W>) -> bool| match result {
            Ok(result) => {
                assert!(!has_late_arc_early(&result, late));
                brute::assert_equivalent(&result, &input);
            }
            Err(Error::UnboundedDelay { side, cycle }) => {
                let length = |text: &str| text.trim_matches('"').split_whitespace().count();
                let (read, written) = (length(&cycle.input), length(cycle.output.as_ref().unwrap()));
                assert!(if side == Side::Input { read > written } else { written > read });
                refused += 1;
            }
            Err(other) => panic!("{other}"),
        };
        check(algo::synchronize(&input), &is_one_sided);
        for side in Side::BOTH {
            check(algo::normalize_epsilons(input.clone(), side), &|arc| arc.label(side).is_epsilon());
        }
    });
    assert!(refused > 20);
}

#[test]
fn delaying_labels_keeps_the_relation_or_blames_a_lopsided_cycle() {
    for_arc_types!(delays);
}

fn disambiguates<W: Semiring>() {
    for_seeds(300, |rng| {
        for input in [Shape::ACYCLIC.acceptor().epsilon_free().make::<W>(rng), functional(rng)] {
            let result = algo::disambiguate(input.clone(), &Default::default()).unwrap();
            brute::assert_equivalent(&result, &input);
            assert_eq!(brute::paths(&result).len(), brute::finite_relation(&input).len());
        }
    });
}

#[test]
fn disambiguation_leaves_one_path_per_string() {
    for_arc_types!(disambiguates);
    for_seeds(300, |rng| {
        let input = Shape::ANY.acceptor().epsilon_free().unweighted().make::<Tropical>(rng);
        // In the log semiring, a second path would show as a weight below zero.
        let counted: Fst<fstkit::Log> =
            algo::convert_weights(algo::disambiguate(input.clone(), &Default::default()).unwrap()).unwrap();
        brute::assert_same(&brute::relation(&counted), &brute::relation(&input), 0.0);
    });
}

#[test]
fn disambiguation_names_two_outputs_in_the_inputs_labels() {
    let error =
        algo::disambiguate(fst::<Tropical>("0 1 7 1; 0 2 7 2; 1 3 8 0; 2 3 8 0; 3"), &Default::default())
            .unwrap_err();
    assert!(error.to_string().ends_with("\"7 8\" gives both \"1\" and \"2\""), "{error}");
}
