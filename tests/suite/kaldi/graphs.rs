use fastrand::Rng;
use fstkit::algo::{arc_sort, connect, isomorphism_difference};
use fstkit::{Arc, Fst, Label, Semiring, Side, Tropical};

use crate::openfst::{assert_same_output, compare_in, equal, one};
use crate::support::brute;
use crate::support::random::{Shape, doubled, for_seeds, functional};
use crate::support::sandbox::Sandbox;

type Standard = Fst<Tropical>;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("three", "3\n");
    sandbox.write("in", "7 8\n");
    sandbox.write("out", "9\n10\n");
    sandbox.write("phones", "<eps> 0\na 1\nb 2\n#0 3\n");
    sandbox
}

fn compare(line: &str, make: impl Fn(&mut Rng) -> Vec<Standard>, judge: impl Fn(&Standard, &Standard)) {
    compare_in(&sandbox(), line, make, judge);
}

fn trimmed(rng: &mut Rng) -> Vec<Standard> {
    vec![connect(Shape::ANY.make(rng))]
}

#[test]
#[ignore = "needs the reference tools"]
fn compositions() {
    let sorted =
        |rng: &mut Rng| [Side::Output, Side::Input].map(|side| arc_sort(Shape::ANY.make(rng), side)).to_vec();
    for flags in ["", "--connect=false", "--compose-filter=match", "--match-side=right"] {
        compare(&format!("fsttablecompose {flags} a b"), sorted, equal);
    }
    compare("fsttablecompose a b", |rng| vec![sorted(rng).remove(0), Shape::ANY.make(rng)], equal);
    let with_failure_arcs = |rng: &mut Rng| {
        let (mut a, mut b) = (Shape::ANY.make::<Tropical>(rng), Shape::ANY.deterministic().make(rng));
        a.retain_arcs(|_, arc| arc.olabel != Label(3));
        b.retain_arcs(|state, arc| arc.ilabel != Label(3) || arc.next < state);
        vec![a, arc_sort(b, Side::Input)]
    };
    compare("fstphicompose 3 a b", with_failure_arcs, equal);
}

#[test]
#[ignore = "needs the reference tools"]
fn determinization_and_minimization() {
    // Kaldi leaves out gains of up to delta when it follows epsilons.
    for flags in ["", "--delta=0.3 --max-states=500", "--use-log=true --delta=0.00001"] {
        let line = format!("fstdeterminizestar {flags} a");
        compare(&line, one(Shape::ACYCLIC.acceptor().epsilon_free()), equal);
        if !flags.contains("0.3") {
            compare(&line, one(Shape::ACYCLIC.acceptor()), equal);
            compare(&line, |rng| vec![functional(rng)], equal);
            compare(&line, |rng| vec![connect(Shape::ACYCLIC.deterministic().make(rng))], equal);
        }
    }
    compare("fstdeterminizestar a", one(Shape::ANY.acceptor().unweighted()), equal);
    compare("fstdeterminizelog a", one(Shape::ACYCLIC.acceptor()), equal);
    compare("fstdeterminizelog a", |rng| vec![functional(rng)], equal);

    let isomorphic = |ours: &Standard, theirs: &Standard| {
        assert_eq!(isomorphism_difference(ours, theirs, 1e-6).unwrap(), None)
    };
    for flags in ["", "--delta=0.7"] {
        compare(
            &format!("fstminimizeencoded {flags} a"),
            |rng| vec![doubled(&Shape::ANY.deterministic().make(rng), rng)],
            isomorphic,
        );
    }
    compare(
        "fstminimizeencoded a",
        |rng| vec![doubled(&Shape::ANY.make(rng), rng)],
        |ours, theirs| {
            brute::assert_equivalent(ours, theirs);
            assert!(ours.num_states() <= theirs.num_states());
        },
    );
}

#[test]
#[ignore = "needs the reference tools"]
fn local_rewrites() {
    let with_epsilons = |rng: &mut Rng| {
        let mut fst = Shape { most_states: 12, ..Shape::ANY }.make::<Tropical>(rng);
        fst.retain_arcs(|_, arc| {
            *arc = if rng.bool() { Arc::epsilon(arc.weight, arc.next) } else { *arc };
            rng.u8(..4) > 0
        });
        vec![connect(fst)]
    };
    for flags in ["", "--stochastic-in-log=false", "--use-log"] {
        compare(&format!("fstrmepslocal {flags} a"), with_epsilons, equal);
        compare(&format!("fstrmepslocal {flags} a"), trimmed, equal);
    }
    // Some of Kaldi's tools give an empty FST a state but no start.
    let not_empty = |rng: &mut Rng| {
        std::iter::repeat_with(|| Shape::ANY.make(rng)).filter(|fst| fst.start().is_some()).take(1).collect()
    };
    for line in [
        "fstaddsubsequentialloop --delta=0.1 9",
        "fstaddselfloops in out",
        "fstrmsymbols three",
        "fstrmsymbols --apply-to-output three",
        "fstrmsymbols --remove-from-output=true --remove-arcs three",
        "fstrmsymbols --penalty=-1.5 three",
    ] {
        compare(&format!("{line} a"), not_empty, equal);
    }
}

/// The greatest cost of a state's sum, less the least.
fn spread(fst: &Standard) -> f64 {
    let sum = |state| {
        fst.arcs(state)
            .iter()
            .map(|arc| arc.weight.cost())
            .fold(fst.final_weight(state).cost(), brute::plus::<fstkit::Log>)
    };
    fst.states().map(sum).fold(f64::NEG_INFINITY, f64::max)
        - fst.states().map(sum).fold(f64::INFINITY, f64::min)
}

#[test]
#[ignore = "needs the reference tools"]
fn stochasticity() {
    for (flags, delta) in [("", 1.0 / 1024.0), ("--delta=0.05", 0.05)] {
        compare(&format!("fstpushspecial {flags} a"), trimmed, |ours, theirs| {
            match spread(theirs) < delta * 0.99 {
                true => equal(ours, theirs),
                false => assert!(spread(ours) < spread(theirs) + 1e-5 && spread(ours) < delta * 1.01),
            }
        });
    }
    let sandbox = sandbox();
    for_seeds(20, |rng| {
        sandbox.write_fst("a", &Shape::ANY.make::<Tropical>(rng));
        assert_same_output(&sandbox, "fstisstochastic --test-in-log=false --delta=4 a");
        let [ours, theirs] = [Sandbox::ours, Sandbox::theirs]
            .map(|run| run(&sandbox, "fstisstochastic --delta=3.3 a").get_output().clone());
        assert_eq!(ours.status, theirs.status);
        let numbers = |text: Vec<u8>| {
            String::from_utf8(text)
                .unwrap()
                .split_whitespace()
                .map(|n| n.parse().unwrap())
                .collect::<Vec<f64>>()
        };
        let (ours, theirs) = (numbers(ours.stdout), numbers(theirs.stdout));
        assert!(
            ours.len() == 2 && ours.iter().zip(&theirs).all(|(a, b)| a == b || (a - b).abs() < 1e-4),
            "{ours:?} {theirs:?}"
        );
    });
}

/// `line` writes `windows`, `marks` and the FST that is named after it.
fn assert_same_context(sandbox: &Sandbox, line: &str) {
    let [theirs, ours] = [Sandbox::theirs, Sandbox::ours].map(|run| {
        run(sandbox, &format!("{line} result")).success();
        (sandbox.read_fst::<Tropical>("result"), sandbox.read("windows"), sandbox.read("marks"))
    });
    assert_eq!((&ours.1, &ours.2), (&theirs.1, &theirs.2), "{line}");
    equal(&ours.0, &theirs.0);
}

#[test]
#[ignore = "needs the reference tools"]
fn context() {
    let sandbox = sandbox();
    for (size, center) in [(1, 0), (2, 0), (2, 1), (3, 1), (3, 0), (4, 2)] {
        for flags in ["--binary=false --read-disambig-syms=/dev/null", "--read-disambig-syms=three"] {
            let flags = format!(
                "--context-size={size} --central-position={center} --write-disambig-syms=marks {flags}"
            );
            for_seeds(4, |rng| {
                sandbox.write_fst("a", &Shape::ANY.make::<Tropical>(rng));
                assert_same_context(&sandbox, &format!("fstcomposecontext {flags} windows a"));
            });
            assert_same_context(&sandbox, &format!("fstmakecontextfst {flags} phones 9 windows"));
            assert_same_output(&sandbox, "fstmakecontextsyms phones windows");
            assert_same_output(
                &sandbox,
                "fstmakecontextsyms --phone-separator=- --initial-disambig=#start phones windows",
            );
        }
    }
    // Phones 1 and 2, #0 is 3, then bos 4, begin 5, end 6, reenter 7 and a nonterminal 8.
    let grammar = "0 1 5 0; 1 2 1 0; 1 2 4 0; 2 3 2 7; 3 3 3 0; 3 4 8 0; 2 4 8 0; 4 5 1 0; 4 5 4 0; 5 6 6 0; 5 3 1 1; 0 3 1 1; 0 4 8 0; 6; 5; 3";
    sandbox.write_fst("a", &crate::support::fst::<Tropical>(grammar));
    let flags = "--context-size=2 --central-position=1 --nonterm-phones-offset=4 --read-disambig-syms=three --write-disambig-syms=marks";
    assert_same_context(&sandbox, &format!("fstcomposecontext {flags} --binary=false windows a"));
}
