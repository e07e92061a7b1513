use fstkit::algo::{self, ContextOptions};
use fstkit::{Arc, Fst, Label, Log, Log64, Semiring, Tropical};

use super::scale::{SIZE, chain};
use crate::support::random::{Shape, doubled, for_seeds};
use crate::support::{brute, fst};

fn spread(fst: &Fst<Log>) -> f64 {
    algo::outgoing_cost_range::<Log64, _>(fst).map_or(0.0, |[least, greatest]| greatest - least)
}

#[test]
fn local_epsilon_removal_keeps_the_relation_and_the_sums_and_never_grows() {
    for_seeds(100, |rng| {
        let mut input = Shape { most_states: 10, ..Shape::ANY }.make::<Log>(rng);
        input
            .all_arcs_mut()
            .iter_mut()
            .filter(|_| rng.bool())
            .for_each(|arc| *arc = Arc::epsilon(arc.weight, arc.next));
        let result = algo::remove_epsilons_locally(input.clone(), Log::plus).unwrap();
        assert!(result.num_states() <= input.num_states() && result.num_arcs() <= input.num_arcs());
        brute::assert_equivalent(&result, &input);

        let options = algo::PushOptions { weights: true, remove_total_weight: true, ..Default::default() };
        let stochastic = algo::push(algo::connect(input), &options).unwrap();
        assert!(spread(&algo::remove_epsilons_locally(stochastic, Log::plus).unwrap()) < 1e-4);
    });
}

#[test]
fn local_epsilon_removal_ends_on_a_dead_epsilon_loop() {
    let result =
        algo::remove_epsilons_locally(fst::<Tropical>("0 1 1 1; 0 2 2 2; 2 2 0 0; 1"), Tropical::plus)
            .unwrap();
    assert_eq!(brute::paths(&result), [(vec![1], vec![1], 0.0)]);
}

#[test]
fn special_pushing_evens_the_sums_out_and_keeps_every_path() {
    for_seeds(300, |rng| {
        let mut input = Shape::ANY.epsilon_free().make::<Log>(rng);
        // Then sums over cycles may be infinite, or weights too far apart for a power iteration.
        let scale = *rng.choice(&[1.0, -0.2, 40.0]).unwrap();
        input.map_weights(|weight| if weight.is_zero() { *weight } else { Log(weight.0 * scale) });
        brute::assert_equivalent(&algo::push_special(input.clone(), 0.001).unwrap(), &input);
        let pushed = algo::push_special(algo::connect(input), 0.001).unwrap();
        assert!(spread(&pushed) < 0.0011, "{} {pushed:?}", spread(&pushed));
    });
    let mut long = chain::<Log>(|_| (1, 1), false);
    long.all_arcs_mut()[0].weight = Log(SIZE as f32);
    assert!(spread(&algo::push_special(long, 0.001).unwrap()) < 0.001);
}

#[test]
fn encoded_minimization_keeps_the_relation() {
    for_seeds(200, |rng| {
        let base = Shape::ANY.make::<Tropical>(rng);
        let result = algo::minimize_encoded(doubled(&base, rng), 0.001).unwrap();
        assert!(result.num_states() <= base.num_states());
        brute::assert_equivalent(&result, &base);
    });
}

#[test]
fn context_labels_are_the_windows_around_each_phone() {
    for_seeds(200, |rng| {
        let (input, width) = (Shape::ACYCLIC.make::<Log>(rng), rng.usize(1..5));
        let center = rng.usize(..width);
        let options = ContextOptions { width, center, disambiguation: Vec::new(), nonterminal_offset: None };
        let (result, windows) = algo::compose_context(input.clone(), &options).unwrap();
        let mut found = brute::Relation::new();
        for ((labels, output), cost) in brute::finite_relation(&result) {
            let phones: Vec<i32> = labels.iter().map(|&label| windows[label as usize][center]).collect();
            let padded = [vec![0; center], phones.clone(), vec![0; width - center - 1]].concat();
            assert!(labels.iter().map(|&label| &windows[label as usize]).eq(padded.windows(width)));
            assert!(found.insert((phones, output), cost).is_none());
        }
        brute::assert_same(&found, &brute::finite_relation(&input), 1e-4);
    });
    let options =
        ContextOptions { width: 1, center: 0, disambiguation: vec![Label(2)], nonterminal_offset: None };
    assert_eq!(
        algo::compose_context(fst::<Log>("0 1 2 0; 1 2 1 0; 2"), &options)
            .unwrap()
            .1
            .iter()
            .collect::<Vec<_>>(),
        [&[][..], &[-2], &[1]]
    );
}
