use std::collections::BTreeMap;

use fstkit::algo::{Beam, DeterminizeOptions, DeterminizeType, determinize, determinize_star};
use fstkit::properties::repeated_label;
use fstkit::{Error, Fst, Semiring, Side, Tropical};

use crate::support::random::{Shape, for_seeds, functional};
use crate::support::{brute, for_arc_types, fst};

fn keeps_the_relation<W: Semiring>() {
    for_seeds(200, |rng| {
        for input in
            [Shape::ACYCLIC.acceptor().make::<W>(rng), functional(rng), Shape::ANY.deterministic().make(rng)]
        {
            let result = determinize(&input, &Default::default()).unwrap();
            assert_eq!(repeated_label(&result, Side::Input), None);
            brute::assert_equivalent(&result, &input);
        }
    });
}

fn star_keeps_the_relation<W: Semiring>() {
    for_seeds(200, |rng| {
        let mut silent = Shape::ANY.make::<W>(rng);
        silent.retain_arcs(|state, arc| {
            arc.olabel = arc.ilabel;
            arc.ilabel.is_epsilon() && arc.next == state || arc.next > state
        });
        for input in [silent, functional(rng), Shape::ANY.deterministic().epsilon_free().make(rng)] {
            let result = determinize_star(input.clone(), &Default::default()).unwrap();
            assert_eq!(repeated_label(&result, Side::Input), None);
            assert!(!result.all_arcs().iter().any(|arc| arc.is_epsilon()));
            brute::assert_equivalent(&result, &input);
        }
    });
}

#[test]
fn kaldis_determinization_keeps_the_relation_and_removes_epsilons() {
    for_arc_types!(star_keeps_the_relation);
}

#[test]
fn determinization_keeps_the_relation() {
    for_arc_types!(keeps_the_relation);
    for_seeds(200, |rng| {
        let input = Shape::ANY.acceptor().unweighted().make::<Tropical>(rng);
        brute::assert_equivalent(&determinize(&input, &Default::default()).unwrap(), &input);
    });
}

fn keeps_all_outputs<W: Semiring>() {
    for_seeds(200, |rng| {
        let input = Shape::ACYCLIC.make::<W>(rng);
        let options = DeterminizeOptions { kind: DeterminizeType::Nonfunctional, ..Default::default() };
        brute::assert_equivalent(&determinize(&input, &options).unwrap(), &input);
    });
}

#[test]
fn nonfunctional_determinization_keeps_all_outputs() {
    for_arc_types!(keeps_all_outputs);
}

fn without_input_epsilons(mut fst: Fst<Tropical>) -> Fst<Tropical> {
    fst.retain_arcs(|_, arc| !arc.ilabel.is_epsilon());
    fst
}

#[test]
fn disambiguation_keeps_one_best_output() {
    for_seeds(300, |rng| {
        let input = without_input_epsilons(Shape::ACYCLIC.make(rng));
        let options = DeterminizeOptions { kind: DeterminizeType::Disambiguate, ..Default::default() };
        let (all, kept) =
            (brute::finite_relation(&input), brute::finite_relation(&determinize(&input, &options).unwrap()));
        let mut best = BTreeMap::new();
        all.iter().for_each(|((input, _), &cost)| brute::add::<Tropical, _>(&mut best, input.clone(), cost));
        assert_eq!(kept.len(), best.len());
        for (pair, cost) in kept {
            assert_eq!((cost, cost), (best[&pair.0], all[&pair]));
        }
    });
}

#[test]
fn only_machines_with_two_outputs_are_refused_and_the_example_is_true() {
    let mut refused = 0;
    for_seeds(400, |rng| {
        let input = without_input_epsilons(Shape::ACYCLIC.make(rng));
        let relation = brute::finite_relation(&input);
        let word = |text: &str| {
            text.trim_matches('"').split_whitespace().map(|label| label.parse().unwrap()).collect()
        };
        match if rng.bool() {
            determinize(&input, &Default::default())
        } else {
            determinize_star(input, &Default::default())
        } {
            Ok(_) => assert!(relation.keys().zip(relation.keys().skip(1)).all(|(a, b)| a.0 != b.0)),
            Err(Error::NotFunctional { input, outputs }) => {
                refused += 1;
                assert_ne!(outputs[0], outputs[1]);
                assert!(outputs.iter().all(|output| relation.contains_key(&(word(&input), word(output)))));
            }
            Err(other) => panic!("{other}"),
        }
    });
    assert!(refused > 50);
}

#[test]
fn pruned_determinization_keeps_every_string_within_the_beam() {
    for_seeds(300, |rng| {
        // These need not be determinizable as a whole.
        let input = Shape::ANY.acceptor().epsilon_free().make::<Tropical>(rng);
        let options = DeterminizeOptions {
            beam: Beam { weight: Some(Tropical(4.0)), states: None },
            ..Default::default()
        };
        let (all, kept) = (
            brute::relation_up_to(&input, [7, 7]),
            brute::relation_up_to(&determinize(&input, &options).unwrap(), [7, 7]),
        );
        let best = all.values().copied().fold(f64::INFINITY, f64::min);
        assert!(kept.iter().all(|(pair, cost)| all[pair] == *cost));
        assert!(all.iter().all(|(pair, &cost)| cost > best + 4.0 || kept.contains_key(pair)));
    });
}

#[test]
fn an_arc_of_infinite_cost_is_no_path() {
    let input = fst::<Tropical>("0 1 1 1 Infinity; 0 2 1 5; 0 1 2 2 Infinity; 1 3 3 3; 2 3 3 3 0.5; 3");
    let result = determinize(&input, &Default::default()).unwrap();
    assert_eq!(brute::paths(&result), [(vec![1, 3], vec![5, 3], 0.5)]);
}
