use fastrand::Rng;
use fstkit::algo::{arc_sort, connect};
use fstkit::{Fst, Side, Stored, Tropical};

use super::{compare, equal, one};
use crate::support::random::{Shape, doubled, functional};
use crate::support::{brute, for_arc_types};

fn sorts_and_composes<W: Stored>() {
    for side in ["ilabel", "olabel"] {
        compare::<W>(&format!("fstarcsort --sort_type={side} a"), one(Shape::ANY), equal);
    }
    for filter in
        ["auto", "sequence", "alt_sequence", "match", "no_match", "null", "trivial", "auto --connect=false"]
    {
        let operands = |rng: &mut Rng| {
            let sorted = rng.u8(1..4);
            let operand = |(bit, side)| {
                if sorted & bit == 0 { Shape::ANY.make(rng) } else { arc_sort(Shape::ANY.make(rng), side) }
            };
            [(1, Side::Output), (2, Side::Input)].map(operand).to_vec()
        };
        compare::<W>(&format!("fstcompose --compose_filter={filter} a b"), operands, equal);
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn fstarcsort_and_fstcompose() {
    for_arc_types!(sorts_and_composes);
}

fn determinizes<W: Stored>() {
    compare::<W>("fstdeterminize a", one(Shape::ACYCLIC.acceptor()), equal);
    compare::<W>("fstdeterminize --delta=0.3 a", one(Shape::ACYCLIC.acceptor()), equal);
    compare::<W>("fstdeterminize a", |rng| vec![functional(rng)], equal);
    compare::<W>("fstdeterminize --subsequential_label=9 a", |rng| vec![functional(rng)], equal);
    compare::<W>("fstdeterminize --det_type=nonfunctional a", one(Shape::ACYCLIC), equal);
    compare::<W>(
        "fstdeterminize --det_type=nonfunctional --subsequential_label=9 --increment_subsequential_label a",
        one(Shape::ACYCLIC),
        equal,
    );
}

#[test]
#[ignore = "needs the reference tools"]
fn fstdeterminize() {
    for_arc_types!(determinizes);
    compare::<Tropical>("fstdeterminize a", one(Shape::ANY.acceptor().unweighted()), equal);
    compare::<Tropical>("fstdeterminize --det_type=disambiguate a", one(Shape::ACYCLIC), equal);
    // OpenFst prunes as it goes only if the header says that the input is an acceptor.
    let acceptor = |rng: &mut Rng| {
        let mut fst = Shape::ANY.acceptor().make::<Tropical>(rng);
        fst.claims = fstkit::properties::local(&fst);
        vec![fst]
    };
    for flags in ["--weight=3", "--nstate=4 --weight=6", "--weight=0"] {
        compare(&format!("fstdeterminize {flags} a"), acceptor, equal);
        let transducer = |rng: &mut Rng| {
            std::iter::repeat_with(|| functional(rng)).find(|fst| !fstkit::properties::is_acceptor(fst))
        };
        compare::<Tropical>(
            &format!("fstdeterminize {flags} a"),
            |rng| transducer(rng).into_iter().collect(),
            equal,
        );
    }
}

fn no_larger<W: Stored>(ours: &Fst<W>, theirs: &Fst<W>) {
    brute::assert_equivalent(ours, theirs);
    assert!(ours.num_states() <= theirs.num_states());
}

fn minimizes<W: Stored>() {
    for shape in [Shape::ANY, Shape::ANY.acceptor(), Shape::ACYCLIC, Shape::FINITE.acceptor().unweighted()] {
        // In the log semiring, rounding decides whether two copies of a state get the same sum.
        let line = if W::SELECTIVE { "fstminimize a" } else { "fstminimize --delta=0.0001 a" };
        let judge = if W::SELECTIVE { no_larger } else { brute::assert_equivalent };
        compare::<W>(line, |rng| vec![doubled(&shape.deterministic().make(rng), rng)], judge);
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn fstminimize() {
    for_arc_types!(minimizes);
    let same_size = |ours: &Fst<Tropical>, theirs: &Fst<Tropical>| {
        brute::assert_equivalent(ours, theirs);
        assert_eq!((ours.num_states(), ours.num_arcs()), (theirs.num_states(), theirs.num_arcs()));
    };
    let acyclic =
        |shape: Shape| move |rng: &mut Rng| vec![connect(doubled(&shape.deterministic().make(rng), rng))];
    compare("fstminimize a", acyclic(Shape::ACYCLIC.acceptor()), same_size);
    compare("fstminimize a", acyclic(Shape::ANY.acceptor().unweighted()), same_size);
    compare::<Tropical>(
        "fstminimize --allow_nondet a",
        |rng| vec![doubled(&Shape::ACYCLIC.make(rng), rng)],
        brute::assert_equivalent,
    );
}

fn pushes<W: Stored>() {
    // OpenFst's sums over cycles are approximate, and equal ours only with its stopping rule.
    for end in ["to_initial", "to_final"] {
        for flags in [
            "--push_weights",
            "--push_labels",
            "--push_weights --remove_total_weight",
            "--push_labels --remove_common_affix",
            "--push_weights --push_labels --remove_total_weight",
        ] {
            let input = |rng: &mut Rng| vec![connect(Shape::ANY.make(rng))];
            let flags = format!("{flags} --reweight_type={end}");
            // Pushing labels alone, OpenFst spoils log weights.
            if W::SELECTIVE || flags.contains("weights") {
                compare::<W>(&format!("fstpush {flags} --delta=0.000001 a"), input, equal);
                compare::<W>(&format!("fstpush {flags} --delta=0.000001 a"), one(Shape::ACYCLIC), equal);
            }
        }
    }
    compare::<W>("fstpush --push_weights --delta=0.05 a", one(Shape::ANY), equal);
}

#[test]
#[ignore = "needs the reference tools"]
fn fstpush() {
    for_arc_types!(pushes);
    compare::<Tropical>("fstpush --push_weights a", one(Shape::ANY), equal);
}

#[test]
#[ignore = "needs the reference tools"]
fn fstshortestpath() {
    for flags in
        ["", "--nshortest=4", "--nshortest=9 --weight=3", "--nshortest=5 --nstate=12", "--nshortest=0"]
    {
        for shape in [Shape::ANY, Shape::ACYCLIC, Shape::ANY.unweighted()] {
            compare::<Tropical>(&format!("fstshortestpath {flags} a"), one(shape), equal);
        }
    }
    for queue in ["fifo", "lifo", "shortest", "state", "top"] {
        compare::<Tropical>(
            &format!("fstshortestpath --queue_type={queue} a"),
            one(Shape::ACYCLIC.unweighted()),
            equal,
        );
    }
    compare::<Tropical>(
        "fstshortestpath --nshortest=4 --unique a",
        one(Shape::ANY.acceptor().epsilon_free()),
        equal,
    );
}
