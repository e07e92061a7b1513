use fstkit::algo::{
    Beam, DeterminizeOptions, DeterminizeType, determinize, determinize_star, disambiguate, union,
};
use fstkit::{Divergence, Error, Fst, Log, Semiring, Tropical};

use super::scale::chain;
use crate::support::random::{Shape, for_seeds};
use crate::support::{brute, fst};

const WEIGHT_DRIFT: &str = "0 1 1 1; 0 2 1 1; 1 1 2 2 1; 2 2 2 2 3; 1 3 3 3; 2 3 4 4; 3";
const OUTPUT_DRIFT: &str = "0 1 1 0; 0 2 1 0; 1 1 2 8; 2 2 2 9; 1 3 3 0; 2 3 4 0; 3";

#[track_caller]
fn divergence<W: Semiring>(result: fstkit::Result<Fst<W>>) -> Box<Divergence> {
    match result {
        Err(Error::Divergent(divergence)) => divergence,
        other => panic!("{:?}", other.map(|fst| fst.num_states())),
    }
}

fn by_both<W: Semiring>(input: &Fst<W>) -> [Box<Divergence>; 2] {
    [determinize(input, &Default::default()), determinize_star(input.clone(), &Default::default())]
        .map(divergence)
}

#[test]
fn drift_in_weight_is_shown_by_its_prefix_and_loop() {
    for found in by_both(&fst::<Tropical>(WEIGHT_DRIFT)).into_iter().chain(by_both(&fst::<Log>(WEIGHT_DRIFT)))
    {
        assert_eq!((&*found.prefix, &*found.lap, &found.gave_up), ("\"1\"", "\"2\"", &None));
        assert_eq!(
            found.drift,
            "each lap costs 1 on the path through state 1 and 3 on the one through state 2"
        );
    }
}

#[test]
fn drift_in_output_is_shown_by_what_each_lap_writes() {
    let input = fst::<Tropical>(OUTPUT_DRIFT);
    let other_kinds = [DeterminizeType::Nonfunctional, DeterminizeType::Disambiguate]
        .map(|kind| divergence(determinize(&input, &DeterminizeOptions { kind, ..Default::default() })));
    for found in by_both(&input).into_iter().chain(other_kinds) {
        assert_eq!(
            found.drift,
            "each lap writes \"8\" on the path through state 1 and \"9\" on the one through state 2"
        );
    }
}

#[test]
fn drift_is_found_inside_a_large_graph_and_when_states_take_turns() {
    let buried = union(chain::<Tropical>(|at| (5 + at as i32 % 7, 5), true), [fst(WEIGHT_DRIFT)]).unwrap();
    let turns = fst::<Tropical>(
        "0 1 1 1; 0 2 1 1; 0 3 1 1; 1 2 2 2 0; 2 1 2 2 4; 3 3 2 2 3; 1 4 3 3; 2 4 4 4; 3 4 5 5; 4",
    );
    for found in by_both(&buried).into_iter().chain(by_both(&turns)) {
        assert!(found.gave_up.is_none() && found.lap.starts_with("\"2"), "{found}");
    }
}

#[test]
fn disambiguation_stops_too() {
    // The dearer loop is a second path for the same strings, and no bound holds on its lag.
    let input = fst::<Log>("0 1 1 1; 0 2 1 1; 1 1 2 2 1; 2 2 2 2 3; 1 3 3 3; 2 3 3 3; 3");
    assert_eq!(divergence(disambiguate(input, &Default::default())).lap, "\"2\"");
}

#[test]
fn drift_that_ends_or_leads_nowhere_is_not_refused() {
    for text in [
        // After 5000 laps the dear loop is overtaken from the cheap one.
        "0 1 1 1; 0 2 1 1; 1 1 2 2 1; 2 2 2 2 2; 1 2 2 2 5000; 1 3 3 3; 2 3 4 4; 3",
        "0 1 1 1; 0 2 1 1; 1 1 2 2 1; 2 2 2 2 1.0001; 1 3 3 3; 2 3 4 4; 3",
        "0 1 1 1; 0 2 1 1; 1 1 2 2 1; 2 2 2 2 3; 1 3 3 3; 3",
    ] {
        let input = fst::<Tropical>(text);
        brute::assert_equivalent(&determinize(&input, &Default::default()).unwrap(), &input);
        brute::assert_equivalent(&determinize_star(input.clone(), &Default::default()).unwrap(), &input);
    }
}

#[test]
fn without_a_proof_the_budget_ends_it_and_names_the_loop() {
    let slow = fst::<Tropical>(&WEIGHT_DRIFT.replace("2 2 2 2 3", "2 2 2 2 1.001"));
    let options = DeterminizeOptions { budget: Some(10_000), ..Default::default() };
    let found = divergence(determinize(&slow, &options));
    assert!(found.gave_up.is_some() && found.lap == "\"2\"");
    // Pruning would end this one if its better loop cost anything.
    let free = fst::<Tropical>(&WEIGHT_DRIFT.replace("1 1 2 2 1", "1 1 2 2 0"));
    let pruned = DeterminizeOptions { beam: Beam { weight: Some(Tropical(5.0)), states: None }, ..options };
    assert!(divergence(determinize(&free, &pruned)).gave_up.is_some());
}

#[test]
fn random_cyclic_machines_are_determinized_or_refused_with_a_proof() {
    let (mut proofs, mut unproved) = (0, 0);
    for_seeds(600, |rng| {
        let input = Shape { acceptor: rng.u8(..4) > 0, ..Shape::ANY }.make::<Tropical>(rng);
        match determinize(&input, &DeterminizeOptions { budget: Some(300_000), ..Default::default() }) {
            Ok(result) => brute::assert_equivalent(&result, &input),
            Err(Error::Divergent(found)) => {
                *if found.gave_up.is_some() { &mut unproved } else { &mut proofs } += 1
            }
            Err(error) => assert!(matches!(error, Error::NotFunctional { .. })),
        }
    });
    assert!(proofs > 30 && unproved * 20 <= proofs, "{proofs} proofs, {unproved} without");
}
