use fastrand::Rng;
use fstkit::algo::{self, arc_sort, connect};
use fstkit::io::{ByteReader, read_symbols_text};
use fstkit::{Arc, Fst, Label, Log, Log64, Side, Stored, Symbols, Tropical};

use super::{assert_same_output, compare, compare_in, equal, one};
use crate::support::random::{Shape, doubled, for_seeds, functional, shuffled};
use crate::support::sandbox::Sandbox;
use crate::support::{brute, for_arc_types};

fn named<W: Stored>(fst: Fst<W>) -> Fst<W> {
    let table = |name: &str, text: &str| {
        Some(
            read_symbols_text(&mut ByteReader::new(text.as_bytes()), name.as_bytes(), &Default::default())
                .unwrap()
                .into(),
        )
    };
    fst.with_symbols(Symbols {
        input: table("in", "<eps> 0\na 1\nb 2\nc 3"),
        output: table("out", "<eps> 0\nx 1\ny 2\nz 3"),
    })
}

fn any_named<W: Stored>(rng: &mut Rng) -> Vec<Fst<W>> {
    vec![named(Shape::ANY.make(rng))]
}

fn rewrites<W: Stored>(lines: &[&str]) {
    lines.iter().for_each(|line| compare::<W>(&format!("{line} a"), any_named, equal));
}

#[test]
#[ignore = "needs the reference tools"]
fn tools_of_one_operand() {
    let lines = [
        "fstclosure",
        "fstclosure --closure_type=plus",
        "fstconnect",
        "fstinvert",
        "fstproject",
        "fstproject --project_type=output",
        "fstreverse",
        "fstreverse --require_superinitial=false",
        "fsttopsort",
    ];
    rewrites::<Tropical>(&lines);
    rewrites::<Log64>(&lines);
    compare::<Log>("fsttopsort a", one(Shape::ACYCLIC), equal);
    for flags in
        ["", "--weight=2", "--weight=0", "--nstate=3", "--nstate=0", "--weight=4 --nstate=4 --delta=0.0001"]
    {
        compare::<Tropical>(&format!("fstprune {flags} a"), one(Shape::ANY), equal);
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn fstmap() {
    let kinds = [
        "arc_sum",
        "identity",
        "input_epsilon",
        "invert",
        "output_epsilon",
        "plus",
        "plus --weight=3",
        "power --power=1.5",
        "quantize --delta=0.3",
        "rmweight",
        "superfinal",
        "times",
        "times --weight=-2",
    ];
    let lines = kinds.map(|kind| format!("fstmap --map_type={kind}"));
    rewrites::<Tropical>(&lines.each_ref().map(String::as_str));
    rewrites::<Log>(&lines.each_ref().map(String::as_str));
    compare::<Tropical>(
        "fstmap --map_type=arc_unique a",
        one(Shape { most_states: 2, ..Shape::ANY.acceptor().unweighted() }),
        equal,
    );
    let sandbox = Sandbox::new();
    compare_in::<Tropical, Log>(&sandbox, "fstmap --map_type=to_log a", any_named, equal);
    compare_in::<Log, Log64>(&sandbox, "fstmap --map_type=to_log64 a", any_named, equal);
    compare_in::<Log64, Tropical>(&sandbox, "fstmap --map_type=to_std a", any_named, equal);
    compare_in::<Log, Tropical>(&sandbox, "fstmap --map_type=to_standard a", any_named, equal);
}

#[test]
#[ignore = "needs the reference tools"]
fn tools_that_read_small_files() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs", "# swap two\n1 2\n2\t1\n0 0\n3 3\n");
    sandbox.write("new", "<eps> 0\nc 5\nb 1\na 7\nx 2\n? 9\n");
    sandbox.write("old", "<eps> 0\nc 1\nx 2\na 3\n");
    sandbox.write("potentials", "0 1.5\n1 -2\n2 Infinity\n4 0.25\n");
    for line in [
        "fstrelabel --relabel_ipairs=pairs --relabel_opairs=pairs",
        "fstrelabel --relabel_isymbols=new",
        "fstrelabel --relabel_osymbols=new --osymbols=old --relabel_isymbols=new --isymbols=old",
        "fstrelabel --relabel_osymbols=new --unknown_osymbol=? --relabel_isymbols=old --unknown_isymbol=x",
        "fstsymbols --isymbols=old --clear_osymbols --verify",
        "fstsymbols --osymbols=old --clear_isymbols",
        "fstsymbols --relabel_ipairs=pairs --relabel_opairs=pairs",
    ] {
        compare_in::<Tropical, Tropical>(&sandbox, &format!("{line} a"), any_named, equal);
    }
    compare_in::<Tropical, Tropical>(
        &sandbox,
        "fstrelabel --relabel_isymbols=new --isymbols=old --relabel_osymbols=new --osymbols=old a",
        one(Shape::ANY),
        |ours, theirs| {
            assert_eq!(algo::first_difference(ours, theirs, 0.0), None);
        },
    );
    for end in ["to_initial", "to_final"] {
        compare_in::<Log, Log>(
            &sandbox,
            &format!("fstreweight --reweight_type={end} a potentials"),
            any_named,
            equal,
        );
    }
    sandbox.ours("fstsymbols --save_isymbols=i1 --save_osymbols=o1 a").success();
    sandbox.theirs("fstsymbols --save_isymbols=i2 --save_osymbols=o2 a").success();
    assert_eq!(["i1", "o1"].map(|name| sandbox.read(name)), ["i2", "o2"].map(|name| sandbox.read(name)));
}

fn combines<W: Stored>() {
    for tool in ["fstunion", "fstconcat"] {
        compare::<W>(
            &format!("{tool} a b"),
            |rng| vec![named(Shape { cycles: rng.bool(), ..Shape::ANY }.make(rng)), Shape::ANY.make(rng)],
            equal,
        );
    }
    let acceptor = |rng: &mut Rng| Shape::ANY.acceptor().make::<W>(rng);
    let subtrahend = |rng: &mut Rng| {
        arc_sort(Shape::ANY.acceptor().unweighted().deterministic().epsilon_free().make(rng), Side::Input)
    };
    for flags in ["", "--connect=false", "--compose_filter=match", "--compose_filter=null"] {
        compare(
            &format!("fstintersect {flags} a b"),
            |rng| vec![acceptor(rng), arc_sort(acceptor(rng), Side::Input)],
            equal,
        );
        compare(&format!("fstdifference {flags} a b"), |rng| vec![acceptor(rng), subtrahend(rng)], equal);
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn tools_of_several_operands() {
    for_arc_types!(combines);
    // The root calls 2 and 3, and 3 calls 2.
    let grammar = |rng: &mut Rng| {
        let mut rules = [(); 3].map(|()| Shape::ANY.make::<Tropical>(rng));
        rules[1].retain_arcs(|_, arc| arc.olabel < Label(2));
        rules[2].retain_arcs(|_, arc| arc.olabel < Label(3));
        rules.to_vec()
    };
    for flags in [
        "",
        "--epsilon_on_replace",
        "--call_arc_labeling=both --return_arc_labeling=both --return_label=8",
        "--call_arc_labeling=output --return_arc_labeling=input --return_label=8",
        "--call_arc_labeling=neither --return_arc_labeling=output --return_label=8",
    ] {
        compare(&format!("fstreplace {flags} a 9 b 2 c 3"), grammar, equal);
    }
}

fn with_epsilons<W: Stored>(rng: &mut Rng) -> Vec<Fst<W>> {
    let mut fst = Shape { cycles: rng.bool(), ..Shape::ANY }.make::<W>(rng);
    fst.all_arcs_mut()
        .iter_mut()
        .filter(|_| rng.u8(..3) == 0)
        .for_each(|arc| *arc = Arc::epsilon(arc.weight, arc.next));
    vec![named(fst)]
}

fn moves_epsilons<W: Stored>() {
    for flags in ["", "--connect=false", "--queue_type=fifo --delta=0.00001"] {
        compare::<W>(&format!("fstrmepsilon {flags} a"), with_epsilons, equal);
    }
    compare::<W>("fstsynchronize a", one(Shape::ACYCLIC), equal);
    compare::<W>("fstepsnormalize a", one(Shape::ACYCLIC), brute::assert_equivalent);
    compare::<W>("fstepsnormalize --eps_norm_type=output a", one(Shape::ACYCLIC), brute::assert_equivalent);
    compare::<W>("fstepsnormalize a", |rng| vec![connect(Shape::ANY.acceptor().make(rng))], equal);
    compare::<W>("fstdisambiguate a", one(Shape::ACYCLIC.acceptor()), equal);
    compare::<W>(
        "fstdisambiguate --delta=0.0001 --subsequential_label=7 a",
        |rng| vec![functional(rng)],
        |ours, theirs| {
            // Where output is left over at the end, the two keep different ones of the paths for an input.
            let [ours, theirs] = [ours, theirs]
                .map(|fst| algo::relabel(fst.clone(), Side::Input, &[(Label(7), Label::EPSILON)]));
            brute::assert_equivalent(&ours, &theirs);
            assert_eq!(brute::paths(&ours).len(), brute::finite_relation(&ours).len());
        },
    );
}

#[test]
#[ignore = "needs the reference tools"]
fn epsilon_removal_delays_and_disambiguation() {
    for_arc_types!(moves_epsilons);
    for flags in ["--weight=2", "--nstate=3"] {
        compare::<Tropical>(&format!("fstrmepsilon {flags} a"), with_epsilons, equal);
    }
    compare::<Tropical>("fstdisambiguate a", one(Shape::ANY.acceptor().unweighted()), equal);
    compare::<Tropical>(
        "fstdisambiguate --weight=2 a",
        one(Shape::ACYCLIC.acceptor().epsilon_free()),
        |ours, theirs| {
            let best = |fst| brute::relation(fst).into_values().fold(f64::INFINITY, f64::min);
            assert_eq!(best(ours), best(theirs));
        },
    );
}

#[test]
#[ignore = "needs the reference tools"]
fn fstrandgen_draws_the_same_paths() {
    for flags in [
        "",
        "--npath=5 --seed=7",
        "--npath=9 --select=log_prob --max_length=3",
        "--npath=20 --weighted",
        "--npath=20 --weighted --remove_total_weight --select=log_prob",
    ] {
        compare::<Log>(
            &format!("fstrandgen --seed=1 {flags} a"),
            |rng| vec![named(connect(Shape::ANY.make(rng)))],
            equal,
        );
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn distances_and_answers_are_the_same() {
    let sandbox = Sandbox::new();
    for_seeds(25, |rng| {
        let fst = Shape::ANY.make::<Tropical>(rng);
        sandbox.write_fst("a", &fst);
        let from_last = format!("--nstate={}", fst.num_states() as i64 - 1);
        for flags in ["", "--reverse", "--queue_type=lifo --delta=0.0001", &from_last] {
            assert_same_output(&sandbox, &format!("fstshortestdistance {flags} a"));
        }
        let mut a = connect(Shape::ANY.acceptor().deterministic().epsilon_free().make::<Tropical>(rng));
        let b = shuffled(&a, rng);
        let is_changed = rng.bool() && a.start().is_some();
        if is_changed {
            a.final_weights_mut().iter_mut().for_each(|weight| weight.0 += 0.5);
        }
        sandbox.write_fst("a", &a);
        sandbox.write_fst("b", &b);
        sandbox.write_fst("c", &doubled(&b, rng));
        // OpenFst can wrongly answer no for this pair, so the truth decides.
        sandbox.ours("fstequivalent a c").code(if is_changed { 2 } else { 0 });
        for line in [
            "fstequal a b",
            "fstisomorphic a b",
            "fstisomorphic --delta=0.6 a b",
            "fstequivalent a b",
            "fstequivalent --random --npath=9 --seed=3 --select=log_prob --max_length=50 a c",
        ] {
            assert_same_output(&sandbox, line);
        }
    });
}
