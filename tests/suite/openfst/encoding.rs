use fastrand::Rng;
use fstkit::{Fst, Stored};

use super::equal;
use crate::support::for_arc_types;
use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::Sandbox;

/// A random machine in the file `a`, with symbol tables on some sides.
fn write_machine<W: Stored>(sandbox: &Sandbox, rng: &mut Rng, edit: impl Fn(&mut Fst<W>)) {
    let shape = Shape { most_states: rng.usize(3..40), weights: rng.u8(..4) > 0, ..Shape::ANY };
    let mut fst = shape.make::<W>(rng);
    let mut table = fstkit::SymbolTable::new("letters");
    for symbol in ["<eps>", "a", "b", "c"] {
        table.add(symbol.as_bytes());
    }
    let table = Some(std::sync::Arc::new(table)).filter(|_| fst.num_states() > 0);
    fst.symbols.input = table.clone().filter(|_| rng.bool());
    fst.symbols.output = table.filter(|_| rng.bool());
    edit(&mut fst);
    sandbox.write_fst("a", &fst);
}

fn assert_same_fst<W: Stored>(sandbox: &Sandbox, line: &str) {
    sandbox.ours(&line.replace('@', "ours")).success();
    sandbox.theirs(&line.replace('@', "theirs")).success();
    equal::<W>(&sandbox.read_fst("ours"), &sandbox.read_fst("theirs"));
    sandbox.theirs("fstinfo --fst_verify_properties ours").success();
}

fn encodes<W: Stored>() {
    let sandbox = Sandbox::new();
    for flags in ["", "--encode_labels", "--encode_weights", "--encode_labels --encode_weights"] {
        for_seeds(3, |rng| {
            write_machine::<W>(&sandbox, rng, |_| {});
            assert_same_fst::<W>(&sandbox, &format!("fstencode {flags} a @.mapper @"));
            assert_eq!(sandbox.read("ours.mapper"), sandbox.read("theirs.mapper"));
            sandbox.write("codes", sandbox.read("theirs"));
            assert_same_fst::<W>(&sandbox, "fstencode --decode codes @.mapper @");
            write_machine::<W>(&sandbox, rng, |_| {});
            assert_same_fst::<W>(&sandbox, "fstencode --encode_reuse a @.mapper @");
            assert_eq!(sandbox.read("ours.mapper"), sandbox.read("theirs.mapper"));
        });
    }
}

#[test]
#[ignore = "needs the reference tools"]
fn fstencode_gives_the_same_codes_and_mapper() {
    for_arc_types!(encodes);
}

fn compresses<W: Stored>() {
    let sandbox = Sandbox::new();
    let decode = format!("fstcompress --decode --arc_type={} ours.z @", W::NAME);
    for_seeds(10, |rng| {
        // OpenFst's own files are wrong where two arcs differ in weight alone.
        write_machine::<W>(&sandbox, rng, |fst| {
            let mut seen = std::collections::HashSet::new();
            fst.retain_arcs(|state, arc| seen.insert((state, arc.ilabel, arc.olabel, arc.next)));
        });
        sandbox.ours("fstcompress a ours.z").success();
        sandbox.theirs("fstcompress a theirs.z").success();
        assert_eq!(sandbox.read("ours.z"), sandbox.read("theirs.z"));
        assert_same_fst::<W>(&sandbox, &decode);

        write_machine::<W>(&sandbox, rng, |fst| {
            for arc in fst.all_arcs_mut() {
                (arc.olabel, arc.next.0) = (arc.ilabel, arc.next.0 % 2);
            }
        });
        sandbox.ours("fstcompress a ours.z").success();
        assert_same_fst::<W>(&sandbox, &decode);
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn fstcompress_writes_the_same_bytes_and_openfst_reads_repeated_arcs() {
    for_arc_types!(compresses);
}
