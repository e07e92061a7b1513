//! Every type of file both ways, and composition with what those files add.

use fastrand::Rng;
use fstkit::algo::arc_sort;
use fstkit::io::FstType;
use fstkit::{Fst, Label, Side, SpecialKind, SpecialLabel, Stored, SymbolTable, Symbols, Tropical};

use super::{assert_same_output, compare, equal};
use crate::support::fitting::{SPECIAL, backoff_model, fitting, in_order, types_for, with_special_arcs};
use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::Sandbox;
use crate::support::{brute, for_arc_types};

fn named<W: Stored>(fst: Fst<W>) -> Fst<W> {
    let mut table = SymbolTable::new("names");
    ["<eps>", "a", "b", "c"].iter().for_each(|symbol| _ = table.add(symbol.as_bytes()));
    fst.with_symbols(Symbols { input: Some(table.clone().into()), output: Some(table.into()) })
}

fn sorted_lines(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let mut lines: Vec<_> =
        String::from_utf8(sandbox.read(name)).unwrap().lines().map(String::from).collect();
    lines.sort();
    lines
}

fn types_go_both_ways<W: Stored>() {
    let sandbox = Sandbox::new();
    for_seeds(1, |rng| {
        rng.seed(rng.get_seed() + u64::from(W::NAME.len() as u8));
        for fst_type in types_for::<W>() {
            let name = fst_type.to_string();
            sandbox.write_fst("a", &named(fitting::<W>(fst_type, rng)));
            let flags = format!("--fst_type={name} --fst_align={}", rng.bool());
            let line = format!("fstspecial {flags} --rho_fst_rho_label=2 --sigma_fst_sigma_label=3 a");
            sandbox.theirs(&format!("{line} theirs")).success();
            sandbox.ours(&format!("{line} ours")).success();
            let [ours, theirs] = ["ours", "theirs"].map(|name| sandbox.read_fst::<W>(name));
            assert_eq!(ours.matchers, theirs.matchers, "{name}");
            assert_same_output(&sandbox, "fstinfo --info_type=fast theirs");
            // The reference build cannot read what it writes for one side only.
            if name.starts_with("input_") || name.starts_with("output_") {
                equal(&ours, &theirs);
                assert_eq!(sandbox.read("ours").len(), sandbox.read("theirs").len(), "{name}");
                continue;
            }
            assert_same_output(&sandbox, "fstinfo theirs");
            sandbox.theirs("fstinfo --fst_verify_properties ours").success();
            for (file, read) in [("ours", &ours), ("theirs", &theirs)] {
                sandbox.theirs(&format!("fstconvert {file} back")).success();
                equal(read, &sandbox.read_fst("back"));
            }
            if !name.ends_with("label_lookahead") {
                equal(&ours, &theirs);
            }
        }
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn every_type_goes_both_ways() {
    for_arc_types!(types_go_both_ways);
}

#[test]
#[ignore = "needs the reference tools"]
fn ngram_models_are_numbered_alike() {
    compare::<Tropical>("fstconvert --fst_type=ngram a", |rng| vec![backoff_model(rng)], equal);
}

#[test]
#[ignore = "needs the reference tools"]
fn label_lookahead_files_and_pairs_are_the_same() {
    let sandbox = Sandbox::new();
    for_seeds(24, |rng| {
        let (side, letter) = *rng.choice(&[(Side::Input, 'i'), (Side::Output, 'o')]).unwrap();
        // Numbers are alike wherever the epsilons of that side form no cycle.
        let shape = if side == Side::Input { Shape::FINITE } else { Shape::ACYCLIC };
        sandbox.write_fst("a", &shape.make::<Tropical>(rng));
        let line = |name| {
            format!(
                "fstconvert --fst_type={letter}label_lookahead --save_relabel_{letter}pairs={name}.txt a {name}"
            )
        };
        sandbox.theirs(&line("theirs")).success();
        sandbox.ours(&line("ours")).success();
        assert_eq!(sandbox.read("ours"), sandbox.read("theirs"));
        assert_eq!(sorted_lines(&sandbox, "ours.txt"), sorted_lines(&sandbox, "theirs.txt"));
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn fstcompile_writes_other_types() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "0 1 5 7\n1 2 0 0 0.5\n2\n");
    for name in ["const16", "olabel_lookahead", "arc_lookahead", "phi"] {
        assert_same_output(&sandbox, &format!("fstcompile --fst_type={name} text"));
    }
}

/// Both toolkits compose `own`, whose `side` meets, with `other`. Returns false if OpenFst refuses.
fn compose_alike<W: Stored>(sandbox: &Sandbox, side: Side, flags: &str) -> bool {
    let (first, second) = in_order(side, "own", "other");
    let line = format!("fstcompose {flags} {first} {second}");
    if !sandbox.theirs(&format!("{line} theirs")).get_output().status.success() {
        return false;
    }
    sandbox.ours(&format!("{line} ours")).success();
    let [own, other, ours, theirs] =
        ["own", "other", "ours", "theirs"].map(|name| sandbox.read_fst::<W>(name));
    let difference = fstkit::algo::first_difference(&ours, &theirs, 1.0 / 1024.0);
    assert_eq!(
        difference, None,
        "{line}\n{:?} {own:?}\nother {other:?}\nours {ours:?}\ntheirs {theirs:?}",
        own.matchers
    );
    true
}

fn maybe_sorted<W: Stored>(fst: Fst<W>, side: Side, rng: &mut Rng) -> Fst<W> {
    if rng.u8(..4) == 0 { fst } else { arc_sort(fst, side) }
}

fn special_composition<W: Stored>() {
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    for_seeds(40, |rng| {
        let side = *rng.choice(&Side::BOTH).unwrap();
        let kind = *rng.choice(&[SpecialKind::Phi, SpecialKind::Rho, SpecialKind::Sigma]).unwrap();
        let label = if kind == SpecialKind::Phi && rng.u8(..3) == 0 { Label::EPSILON } else { SPECIAL };
        let special = SpecialLabel { phi_loop: rng.bool(), ..SpecialLabel::new(kind, label) };
        let own = Shape { acceptor: rng.bool(), ..Shape::ANY }.make::<W>(rng);
        sandbox.write_fst("a", &arc_sort(with_special_arcs(&own, side, special, rng), side));
        // With phi as 0, OpenFst loses paths over the other operand's epsilons.
        let other = Shape { epsilons: !label.is_epsilon(), ..Shape::ANY }.make::<W>(rng);
        sandbox.write_fst("other", &maybe_sorted(other, side.other(), rng));

        let (name, mode) = (kind.name(), rng.choice(["auto", "always", "never"]).unwrap());
        let line = format!(
            "fstspecial --fst_type={name} --{name}_fst_{name}_label={label} --{name}_fst_rewrite_mode={mode} \
             --phi_fst_phi_loop={} a",
            special.phi_loop
        );
        sandbox.theirs(&format!("{line} theirs")).success();
        sandbox.ours(&format!("{line} own")).success();
        assert_eq!(sandbox.read_fst::<W>("own").matchers, sandbox.read_fst::<W>("theirs").matchers);
        let filter = rng.choice(["auto", "auto", "alt_sequence", "match", "trivial", "null"]).unwrap();
        compared += u32::from(compose_alike::<W>(
            &sandbox,
            side,
            &format!("--connect=false --compose_filter={filter}"),
        ));
    });
    assert!(compared >= 30);
}

#[test]
#[ignore = "needs the reference tools"]
fn composition_with_special_labels() {
    for_arc_types!(special_composition);
}

fn lookahead_composition<W: Stored>() {
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    for_seeds(40, |rng| {
        let (side, letter, label) =
            *rng.choice(&[(Side::Input, 'i', "ilabel"), (Side::Output, 'o', "olabel")]).unwrap();
        let (name, [mut own, other]) =
            (if rng.bool() { "arc" } else { label }, [(); 2].map(|()| Shape::ANY.make::<W>(rng)));
        // Lookahead is all about epsilons, so there should be many.
        for arc in own.all_arcs_mut().iter_mut().filter(|_| rng.u8(..3) == 0) {
            *arc.label_mut(side) = Label::EPSILON;
        }
        sandbox.write_fst("a", &arc_sort(own, side));
        sandbox
            .ours(&format!("fstconvert --fst_type={name}_lookahead --save_relabel_{letter}pairs=pairs a own"))
            .success();
        let mut other = other;
        if name == "arc" {
            other = maybe_sorted(other, side.other(), rng);
        } else {
            let pairs = sorted_lines(&sandbox, "pairs");
            for label in other.all_arcs_mut().iter_mut().map(|arc| arc.label_mut(side.other())) {
                let new = pairs.iter().find_map(|pair| pair.strip_prefix(&format!("{label}\t")));
                *label = new.map_or(*label, |new| Label(new.parse().unwrap()));
            }
            other = arc_sort(other, side.other());
            if rng.bool() {
                other.claims = Default::default();
            }
        }
        sandbox.write_fst("other", &other);
        let filter = if rng.u8(..8) == 0 { "sequence" } else { "auto" };
        compared += u32::from(compose_alike::<W>(
            &sandbox,
            side,
            &format!("--connect=false --compose_filter={filter}"),
        ));
    });
    assert!(compared >= 30);
}

#[test]
#[ignore = "needs the reference tools"]
fn composition_with_lookahead() {
    for_arc_types!(lookahead_composition);
}

#[test]
#[ignore = "needs the reference tools"]
fn openfst_composes_the_files_of_the_lookahead_recipe() {
    let sandbox = Sandbox::new();
    for_seeds(8, |rng| {
        let (lexicon, grammar) = (Shape::ACYCLIC.make::<Tropical>(rng), backoff_model::<Tropical>(rng));
        sandbox.write_fst("L", &lexicon);
        sandbox.write_fst("G", &grammar);
        sandbox.ours("fstconvert --fst_type=olabel_lookahead --save_relabel_opairs=pairs L Lr").success();
        sandbox.theirs("fstrelabel --relabel_ipairs=pairs --relabel_opairs=pairs G Gr").success();
        sandbox.ours("fstarcsort Gr Gr").success();
        // Words that the lexicon lacks share one label, which a model cannot hold twice.
        let is_model =
            fstkit::properties::repeated_label(&sandbox.read_fst::<Tropical>("Gr"), Side::Input).is_none();
        sandbox
            .ours(&format!(
                "fstconvert --fst_type={} Gr Gr",
                if is_model { FstType::Ngram } else { FstType::Vector }
            ))
            .success();
        sandbox.theirs("fstcompose Lr Gr theirs").success();
        sandbox.ours("fstcompose Lr Gr ours").success();
        equal::<Tropical>(&sandbox.read_fst("ours"), &sandbox.read_fst("theirs"));

        let mut plain = fstkit::algo::compose(lexicon, grammar, &Default::default()).unwrap();
        let mut theirs = sandbox.read_fst::<Tropical>("theirs");
        for fst in [&mut plain, &mut theirs] {
            fst.all_arcs_mut().iter_mut().for_each(|arc| arc.olabel = Label::EPSILON);
        }
        brute::assert_equivalent(&theirs, &plain);
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn the_match_filter_moves_past_a_state_without_arcs() {
    let operands = |_: &mut Rng| ["0 1 1 1", "0 1 1 1; 1 2 0 5; 2"].map(crate::support::fst).into();
    compare::<Tropical>("fstcompose --connect=false --compose_filter=match a b", operands, equal);
}
