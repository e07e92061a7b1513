use fstkit::algo::{ComposeFilter, ComposeOptions, arc_sort, compose, first_difference};
use fstkit::{Arc, Fst, FstBuilder, Label, Properties, Semiring, Side, State, Tropical};

use crate::support::brute::{self, Relation};
use crate::support::for_arc_types;
use crate::support::random::{Shape, for_seeds};

fn joined<W: Semiring>(a: &Relation, b: &Relation) -> Relation {
    let mut joined = Relation::new();
    for ((input, middle), first) in a {
        for ((_, output), second) in
            b.range((middle.clone(), vec![])..).take_while(|((own, _), _)| own == middle)
        {
            brute::add::<W, _>(&mut joined, (input.clone(), output.clone()), first + second);
        }
    }
    joined
}

fn joins_relations<W: Semiring>() {
    use ComposeFilter::{AltSequence, Auto, Match, NoMatch, Sequence, Trivial};
    for_seeds(150, |rng| {
        let (mut a, mut b) = (Shape::ACYCLIC.make::<W>(rng), Shape::ANY.make::<W>(rng));
        let expected = joined::<W>(&brute::finite_relation(&a), &brute::relation_up_to(&b, [6, 3]));
        if rng.bool() {
            a = arc_sort(a, Side::Output);
        }
        if rng.bool() {
            b = arc_sort(b, Side::Input);
        }
        // The last two count a path more than once, which only a minimum forgives.
        let filters = [Auto, Sequence, AltSequence, Match, NoMatch, Trivial];
        for &filter in &filters[..if W::SELECTIVE { 6 } else { 4 }] {
            let found =
                compose(a.clone(), b.clone(), &ComposeOptions { filter, connect: rng.bool() }).unwrap();
            brute::assert_same(&brute::relation_up_to(&found, [6, 3]), &expected, 1e-4);
        }
    });
}

#[test]
fn composition_joins_relations() {
    for_arc_types!(joins_relations);
}

#[test]
fn composition_is_associative() {
    for_seeds(100, |rng| {
        let [a, b, c] = [(); 3].map(|()| Shape::ANY.make::<Tropical>(rng));
        let both = |x, y| compose(x, y, &Default::default()).unwrap();
        brute::assert_equivalent(&both(both(a.clone(), b.clone()), c.clone()), &both(a, both(b, c)));
    });
}

#[test]
fn a_false_claim_of_sortedness_loses_no_path() {
    for_seeds(100, |rng| {
        let [mut a, mut b] = [(); 2].map(|()| Shape::ANY.make::<Tropical>(rng));
        let expected = compose(a.clone(), b.clone(), &Default::default()).unwrap();
        (a.claims, b.claims) = (Properties::OUTPUT_SORTED, Properties::INPUT_SORTED);
        brute::assert_equivalent(&compose(a, b, &Default::default()).unwrap(), &expected);
    });
}

/// States with many arcs are searched through an index, sorted or not.
#[test]
fn wide_states_match_in_the_order_of_the_walked_side() {
    for_seeds(100, |rng| {
        let range = *rng.choice(&[5, 300, 100_000]).unwrap();
        let mut star = |arcs: usize| {
            let mut builder = FstBuilder::default();
            let labels = (0..arcs).map(|_| Label(rng.i32(1..range) * if rng.u8(..50) == 0 { -1 } else { 1 }));
            builder.push_state(
                Tropical::one(),
                labels.zip(0..).map(|(l, i)| Arc::new(l, l, Tropical(i as f32), State(0))),
            );
            builder.finish(Some(State(0))).unwrap()
        };
        let (wide, narrow): (Fst<Tropical>, _) = (star(2000), arc_sort(star(50), Side::Input));
        let mut expected = FstBuilder::default();
        for x in wide.all_arcs() {
            for y in narrow.all_arcs().iter().filter(|y| y.ilabel == x.olabel) {
                expected.push_arc(Arc { weight: x.weight.times(&y.weight), ..*x });
            }
        }
        expected.end_state(Tropical::one());
        let found = compose(wide, narrow, &Default::default()).unwrap();
        assert_eq!(first_difference(&found, &expected.finish(Some(State(0))).unwrap(), 0.0), None);
    });
}
