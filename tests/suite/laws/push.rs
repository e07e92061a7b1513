use fstkit::algo::{Direction, PushOptions, connect, push};
use fstkit::{Semiring, Tropical};

use crate::support::random::{Shape, for_seeds};
use crate::support::{brute, for_arc_types, fst};

fn keeps_the_relation<W: Semiring>() {
    for_seeds(100, |rng| {
        let input = Shape::ANY.make::<W>(rng);
        for direction in [Direction::ToInitial, Direction::ToFinal] {
            for (weights, labels) in [(true, false), (false, true), (true, true)] {
                let options = PushOptions { direction, weights, labels, ..Default::default() };
                brute::assert_equivalent(&push(input.clone(), &options).unwrap(), &input);
            }
        }
    });
}

#[test]
fn pushing_keeps_the_relation() {
    for_arc_types!(keeps_the_relation);
}

fn makes_states_stochastic<W: Semiring>() {
    for_seeds(200, |rng| {
        let options = PushOptions { weights: true, remove_total_weight: true, ..Default::default() };
        let result = push(connect(Shape::ANY.make::<W>(rng)), &options).unwrap();
        for state in result.states() {
            let costs = result.arcs(state).iter().map(|arc| arc.weight.cost());
            assert!(costs.fold(result.final_weight(state).cost(), brute::plus::<W>).abs() < 1e-5);
        }
    });
}

#[test]
fn pushed_weights_sum_to_one_at_every_state() {
    for_arc_types!(makes_states_stochastic);
}

#[test]
fn the_common_affix_is_dropped_at_either_end() {
    let input = fst::<Tropical>("0 1 1 7; 1 2 2 8; 1 2 3 9; 2 3 4 5; 3 4 4 6; 4");
    for (direction, expected) in [
        (Direction::ToInitial, [vec![8, 5, 6], vec![9, 5, 6]]),
        (Direction::ToFinal, [vec![7, 8], vec![7, 9]]),
    ] {
        let options =
            PushOptions { direction, labels: true, remove_common_affix: true, ..Default::default() };
        let outputs: Vec<_> = brute::finite_relation(&push(input.clone(), &options).unwrap())
            .into_keys()
            .map(|pair| pair.1)
            .collect();
        assert_eq!(outputs, expected);
    }
}
