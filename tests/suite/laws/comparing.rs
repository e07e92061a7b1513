use fastrand::Rng;
use fstkit::algo::{self, counterexample, isomorphism_difference};
use fstkit::semiring::DELTA;
use fstkit::{Error, Fst, Label, Semiring, State, Tropical};

use crate::support::random::{Shape, doubled, for_seeds, functional, shuffled};
use crate::support::{brute, for_arc_types, fst};

fn mutated<W: Semiring>(mut fst: Fst<W>, rng: &mut Rng) -> Fst<W> {
    let heavier = |weight: &W| W::from_cost(weight.cost().min(9.0) + 1.0).unwrap();
    let at = rng.usize(..=fst.num_arcs());
    match fst.all_arcs_mut().get_mut(at) {
        Some(arc) if rng.bool() => arc.weight = heavier(&arc.weight),
        Some(arc) => (arc.ilabel, arc.olabel) = (Label(1), Label(1)),
        None => fst.final_weights_mut().iter_mut().take(1).for_each(|weight| *weight = heavier(weight)),
    }
    fst
}

fn decides<W: Semiring>() {
    let mut different = 0;
    for_seeds(300, |rng| {
        let shape = *rng
            .choice(&[
                Shape::ACYCLIC,
                Shape::ACYCLIC.acceptor(),
                Shape::ANY.acceptor().deterministic().epsilon_free(),
            ])
            .unwrap();
        let a = shape.make::<W>(rng);
        let same =
            shuffled(&doubled(&algo::remove_epsilons(a.clone(), &Default::default()).unwrap(), rng), rng);
        assert!(counterexample(a.clone(), same.clone(), DELTA).unwrap().is_none());

        let b = mutated(same, rng);
        let [x, y] = [&a, &b].map(|fst| brute::relation_up_to(fst, [7, 7]));
        let Some(found) = counterexample(a, b, DELTA)
            .or_else(|error| matches!(error, Error::Undecided(_)).then_some(None).ok_or(error))
            .unwrap()
        else {
            return brute::assert_same(&x, &y, 0.01);
        };
        different += 1;
        assert_ne!(found.weights[0], found.weights[1]);
        let pair = <(Vec<_>, Vec<_>)>::from(
            [found.input, found.output].map(|word| word.iter().map(|label| label.0).collect()),
        );
        for (relation, weight) in [x, y].iter().zip(&found.weights).filter(|_| pair.0.len() <= 7) {
            let expected = relation.get(&pair).copied().unwrap_or(f64::INFINITY);
            assert!(weight.cost() == expected || (weight.cost() - expected).abs() < 1e-4);
        }
    });
    assert!(different > 40);
}

#[test]
fn equivalence_agrees_with_brute_force_and_its_examples_are_true() {
    for_arc_types!(decides);
}

#[test]
fn transducers_that_align_differently_are_equivalent() {
    for_seeds(200, |rng| {
        let a = functional::<Tropical>(rng);
        let b =
            algo::minimize(algo::determinize(&a, &Default::default()).unwrap(), &Default::default()).unwrap();
        assert!(counterexample(a, b, DELTA).unwrap().is_none());
    });
    // No bound holds on the delay here, so these cannot be synchronized.
    let [early, late] = ["0 1 1 5; 1 0 2 0; 0", "0 1 1 0; 1 0 2 5; 0"].map(fst::<Tropical>);
    assert!(counterexample(early, late, DELTA).unwrap().is_none());
}

/// Tries every renumbering.
fn are_isomorphic(a: &Fst<Tropical>, b: &Fst<Tropical>, numbers: &[State]) -> bool {
    if numbers.len() < a.num_states() {
        return b
            .states()
            .any(|state| !numbers.contains(&state) && are_isomorphic(a, b, &[numbers, &[state]].concat()));
    }
    let arcs = |fst: &Fst<Tropical>, state, number: &dyn Fn(State) -> State| {
        let mut arcs: Vec<_> = fst
            .arcs(state)
            .iter()
            .map(|arc| (arc.ilabel, arc.weight.fingerprint(), number(arc.next)))
            .collect();
        arcs.sort();
        (arcs, *fst.final_weight(state))
    };
    a.num_states() == b.num_states()
        && a.start().map(|start| numbers[start]) == b.start()
        && a.states()
            .all(|state| arcs(a, state, &|next| numbers[next]) == arcs(b, numbers[state], &|next| next))
}

#[test]
fn isomorphism_agrees_with_trying_every_renumbering() {
    for_seeds(1500, |rng| {
        let mut a = Shape { most_states: 6, weights: rng.u8(..4) == 0, ..Shape::ANY.acceptor() }
            .make::<Tropical>(rng);
        a.all_arcs_mut().iter_mut().for_each(|arc| (arc.ilabel, arc.olabel) = (Label(1), Label(1)));
        a.final_weights_mut().fill(Tropical::one());
        let (a, mut b) = (algo::connect(a.clone()), shuffled(&algo::connect(a), rng));
        if b.num_arcs() > 0 && rng.bool() {
            let (at, next) = (rng.usize(..b.num_arcs()), State::new(rng.usize(..b.num_states())));
            b.all_arcs_mut()[at].next = next;
        }
        let b = algo::connect(b);
        assert_eq!(
            isomorphism_difference(&a, &b, DELTA).unwrap().is_none(),
            are_isomorphic(&a, &b, &[]),
            "{a:?}{b:?}"
        );
    });
}
