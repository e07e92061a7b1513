use fstkit::algo::{self, ArcLabeling, RandomOptions, ReplaceOptions, Selection};
use fstkit::{Fst, Label, Log, Properties, Semiring, Tropical};

use crate::support::brute::{self, Relation, relation};
use crate::support::random::{Shape, for_seeds};
use crate::support::{for_arc_types, fst};

fn combine<W: Semiring>() {
    for_seeds(100, |rng| {
        let mut operands: Vec<Fst<W>> = (0..rng.usize(2..5)).map(|_| Shape::ANY.make(rng)).collect();
        let relations: Vec<Relation> = operands.iter().map(relation).collect();
        let mut first = operands.remove(0);
        // Often false, and then it must not be believed.
        first.claims.record(Properties::START_ON_CYCLE, false);

        let mut sum = Relation::new();
        relations.iter().flatten().for_each(|(pair, &cost)| brute::add::<W, _>(&mut sum, pair.clone(), cost));
        brute::assert_same(&relation(&algo::union(first.clone(), operands.clone()).unwrap()), &sum, 1e-4);

        let product = relations.iter().cloned().reduce(|a, b| brute::concatenation::<W>(&a, &b)).unwrap();
        brute::assert_same(&relation(&algo::concat(first.clone(), operands).unwrap()), &product, 1e-4);

        for always_new_start in [true, false] {
            let backwards = relations[0].iter().map(|((i, o), &cost)| {
                ((i.iter().rev().copied().collect(), o.iter().rev().copied().collect()), cost)
            });
            brute::assert_same(
                &relation(&algo::reverse(&first, always_new_start).unwrap()),
                &backwards.collect(),
                1e-4,
            );
        }
        brute::assert_equivalent(&algo::add_superfinal(first.clone()).unwrap(), &first);
        brute::assert_equivalent(&algo::sum_parallel_arcs(first.clone()), &first);
        brute::assert_equivalent(&algo::connect(first.clone()), &first);
    });
}

#[test]
fn union_concatenation_and_reversal_act_on_relations() {
    for_arc_types!(combine);
}

#[test]
fn a_closure_is_the_empty_path_or_the_machine_followed_by_its_closure() {
    for_seeds(100, |rng| {
        let mut input = Shape::ACYCLIC.make::<Log>(rng);
        input.final_weights_mut().iter_mut().for_each(|weight| weight.0 += 5.0);
        let [star, plus] =
            [true, false].map(|allow_empty| relation(&algo::closure(input.clone(), allow_empty).unwrap()));
        let mut expected = brute::concatenation::<Log>(&relation(&input), &star);
        brute::assert_same(&plus, &expected, 1e-4);
        brute::add::<Log, _>(&mut expected, Default::default(), 0.0);
        brute::assert_same(&star, &expected, 1e-4);
    });
}

fn subtract<W: Semiring>() {
    for_seeds(150, |rng| {
        let (a, b) =
            (Shape::ANY.acceptor().make::<W>(rng), Shape::ANY.acceptor().unweighted().make::<Tropical>(rng));
        let (mut expected, removed) = (relation(&a), relation(&b));
        expected.retain(|pair, _| !removed.contains_key(pair));
        let found = algo::difference(&a, algo::convert_weights(b).unwrap(), &Default::default()).unwrap();
        brute::assert_same(&relation(&found), &expected, 1e-4);
    });
}

#[test]
fn difference_takes_epsilons_and_nondeterminism() {
    for_arc_types!(subtract);
}

#[test]
fn replacement_substitutes_paths_for_labels() {
    for_seeds(200, |rng| {
        let shape = Shape { most_states: 4, ..Shape::ACYCLIC.acceptor() };
        let (root, mut rule) = (shape.make::<Log>(rng), shape.make::<Log>(rng));
        rule.retain_arcs(|_, arc| arc.ilabel != Label(3));
        let mut expected = Relation::new();
        for ((word, _), cost) in brute::finite_relation(&root) {
            let part = |label| {
                if label == 3 { relation(&rule) } else { Relation::from([((vec![label], vec![label]), 0.0)]) }
            };
            let spelled = word.into_iter().fold(Relation::from([(Default::default(), cost)]), |a, label| {
                brute::concatenation::<Log>(&a, &part(label))
            });
            spelled.into_iter().for_each(|(pair, cost)| brute::add::<Log, _>(&mut expected, pair, cost));
        }
        let options = ReplaceOptions { call: ArcLabeling::Neither, ..Default::default() };
        let found = algo::replace(vec![(Label(9), root), (Label(3), rule)], Label(9), &options).unwrap();
        brute::assert_same(&relation(&found), &expected, 1e-4);
    });
}

#[test]
fn random_paths_are_paths_and_none_is_lost_in_a_dead_end() {
    for_seeds(100, |rng| {
        let input = Shape::ACYCLIC.make::<Tropical>(rng);
        let all = brute::finite_relation(&input);
        let drawn =
            algo::random_paths(input, RandomOptions { paths: 20, seed: rng.u64(..), ..Default::default() })
                .unwrap();
        assert!(brute::finite_relation(&drawn).keys().all(|pair| all.contains_key(pair)));
        // The empty path is drawn as often as it likes, but is there only once.
        assert!(brute::paths(&drawn).len() == 20 || all.is_empty() || drawn.is_final(drawn.start().unwrap()));
    });
}

#[test]
fn random_paths_follow_their_probabilities() {
    let input = fst::<Log>("0 1 1 1 1000; 0 1 2 2 1001; 1 1 3 3 2; 1");
    let options = RandomOptions { paths: 100_000, selection: Selection::LogProb, ..Default::default() };
    let shares = relation(&algo::random_tree(input, options, true).unwrap());
    let (first, stop) = ((-1_f64).exp().ln_1p(), (-2_f64).exp().ln_1p());
    for (word, cost) in
        [(vec![1], first + stop), (vec![2], 1.0 + first + stop), (vec![1, 3], first + 2.0 + 2.0 * stop)]
    {
        assert!((shares[&(word.clone(), word)] - cost).abs() < 0.03);
    }
}
