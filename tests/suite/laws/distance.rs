use fstkit::algo::{DistanceOptions, QueueType, distances_from_start, distances_to_final};
use fstkit::{Error, Fst, Label, Log, Log64, Semiring, State, Tropical};

use crate::support::random::{Shape, for_seeds};
use crate::support::{brute, for_arc_types, fst};

fn total<W: Semiring>(mut fst: Fst<W>) -> f64 {
    fst.all_arcs_mut().iter_mut().for_each(|arc| (arc.ilabel, arc.olabel) = (Label::EPSILON, Label::EPSILON));
    brute::relation(&fst).into_values().next().unwrap_or(f64::INFINITY)
}

#[track_caller]
fn assert_close(found: &impl Semiring, expected: f64, tolerance: f64) {
    assert!(
        found.cost() == expected || (found.cost() - expected).abs() < tolerance,
        "{found} instead of {expected}"
    );
}

fn are_sums_over_paths<W: Semiring>() {
    use QueueType::{Auto, Fifo, Lifo, Shortest};
    for_seeds(200, |rng| {
        let input = Shape::ANY.make::<W>(rng);
        let queue = *rng.choice(&[Auto, Fifo, Lifo, Shortest, QueueType::State]).unwrap();
        let options = DistanceOptions { queue, delta: rng.bool().then_some(1e-7) };
        let (forward, backward) =
            (distances_from_start(&input, &options).unwrap(), distances_to_final(&input, &options).unwrap());
        for state in input.states() {
            let (mut from, mut to) = (input.clone(), input.clone());
            from.set_start(state);
            to.final_weights_mut().fill(W::zero());
            to.final_weights_mut()[state] = W::one();
            assert_close(&backward[state], total(from), 1e-4);
            assert_close(&forward[state], total(to), 1e-4);
        }
    });
}

#[test]
fn distances_are_sums_over_paths() {
    for_arc_types!(are_sums_over_paths);
}

#[test]
fn sums_that_converge_slowly_are_right() {
    let expected = (-(-1e-4_f64).exp_m1()).ln();
    for text in [
        "0 0 1 1 0.0001; 0",
        "0 1 1 1 0.00005; 1 0 1 1 0.00005; 0",
        "0 1 1 1 3; 1 2 1 1 -3; 2 3 1 1; 3 0 1 1 0.0001; 0",
    ] {
        assert_close(
            &distances_to_final(&fst::<Log64>(text), &Default::default()).unwrap()[0],
            expected,
            1e-6,
        );
        assert_close(
            &distances_from_start(&fst::<Log>(text), &Default::default()).unwrap()[0],
            expected,
            1e-3,
        );
    }
}

#[test]
fn a_divergent_sum_is_refused_with_its_cycle() {
    // In the last, each cycle alone would converge.
    for text in [
        "0 1 1 1; 1 1 5 5; 1",
        "0 1 1 1; 1 2 5 5 1; 2 1 5 5 -1; 1",
        "0 1 1 1; 1 2 5 5 0.3; 1 2 5 5 0.3; 2 1 5 5 0.3; 1",
    ] {
        for distances in [distances_to_final::<Log>, distances_from_start] {
            let Err(Error::DivergentSum(cycle)) = distances(&fst(text), &Default::default()) else {
                panic!("{text}")
            };
            assert_eq!(cycle.states[0], State(1));
            assert!(cycle.input.starts_with("\"5"));
        }
    }
}

#[test]
fn a_negative_cycle_is_refused_and_named() {
    let input = fst::<Tropical>("0 1 9 9; 1 2 1 1 1; 2 3 2 2 -3; 3 1 3 3 1; 3 4 4 4; 4");
    for distances in [distances_to_final, distances_from_start] {
        let Err(Error::NegativeCycle(cycle)) = distances(&input, &Default::default()) else { panic!() };
        assert_eq!(cycle.to_string(), "the cycle 1 -> 2 -> 3 -> 1 reads \"1 2 3\" and weighs -1");
    }
}

#[test]
fn rounding_on_a_cycle_of_no_cost_is_not_a_negative_cycle() {
    for_seeds(300, |rng| {
        let (a, b, offset) = (rng.f32(), rng.f32(), rng.f32() * 1000.0);
        let input = fst::<Tropical>(&format!(
            "0 1 1 1 {offset}; 1 2 1 1 {a}; 2 3 1 1 {b}; 3 1 1 1 {}; 1 {offset}",
            -(a + b)
        ));
        assert_close(&distances_to_final(&input, &Default::default()).unwrap()[1], offset.into(), 0.01);
        assert_close(&distances_from_start(&input, &Default::default()).unwrap()[1], offset.into(), 0.01);
    });
}
