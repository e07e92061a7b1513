use std::collections::BTreeMap;

use fastrand::Rng;
use fstkit::archive::ArchiveReader;
use fstkit::io::ByteReader;
use fstkit::{Stored, Tropical};

use super::{assert_same_output, equal};
use crate::support::for_arc_types;
use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::Sandbox;

/// Runs `line` with each toolkit, `@` standing for its name. Both must write the same entries, and
/// OpenFst must read ours.
fn assert_same_archive<W: Stored>(sandbox: &Sandbox, line: &str) {
    sandbox.ours(&line.replace('@', "ours")).success();
    sandbox.theirs(&line.replace('@', "theirs")).success();
    let files = [sandbox.read("ours"), sandbox.read("theirs")];
    assert_eq!(files[0].len(), files[1].len(), "{line}");
    let [mut ours, mut theirs] =
        files.each_ref().map(|bytes| ArchiveReader::new(ByteReader::new(&bytes[..]), b"plain").unwrap());
    assert_eq!(ours.archive_type(), theirs.archive_type(), "{line}");
    while let Some(expected) = theirs.read::<W>().unwrap() {
        equal(&ours.read().unwrap().unwrap(), &expected);
        assert_eq!((ours.key(), ours.header().fst_type), (theirs.key(), theirs.header().fst_type), "{line}");
    }
    assert!(!ours.peek().unwrap(), "{line}");
    assert_same_output(sandbox, "farinfo --fst_verify_properties --list_fsts ours");
}

/// Runs `line` with each toolkit and a folder of its own, and compares the files as `read` sees them.
fn assert_same_files<T: PartialEq + std::fmt::Debug>(
    sandbox: &Sandbox,
    line: &str,
    read: impl Fn(&str) -> T,
) {
    sandbox.shell("rm -rf ours.d theirs.d; mkdir ours.d theirs.d").success();
    sandbox.ours(&line.replace('@', "--filename_prefix=ours.d/x")).success();
    sandbox.theirs(&line.replace('@', "--filename_prefix=theirs.d/x")).success();
    let [ours, theirs] = ["ours.d", "theirs.d"].map(|folder| {
        let files = sandbox.path(folder).read_dir().unwrap();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        names.map(|name| (name.clone(), read(&format!("{folder}/{name}")))).collect::<BTreeMap<_, _>>()
    });
    assert!(!ours.is_empty(), "{line}");
    assert_eq!(ours, theirs, "{line}");
}

fn handles_machines<W: Stored>() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "a\nb\nd\n");
    for_seeds(1, |rng| {
        for name in ["a", "b", "c", "d", "e_with_a_long_name"] {
            sandbox.write_fst(name, &Shape::ANY.deterministic().make::<W>(rng));
        }
        for line in [
            "farcreate a b c d e_with_a_long_name table",
            "farcreate --far_type=stlist a b c d e_with_a_long_name stream",
            "farcreate b b d some",
            "fstarcsort --sort_type=olabel a sorted",
            "farcreate --generate_keys=1 sorted b z",
            "farcreate --generate_keys=1 a b x",
            "farcreate --generate_keys=1 a c y",
            "farconvert --fst_type=const --fst_align table aligned",
            "farencode --encode_labels --encode_weights table mapper codes",
        ] {
            sandbox.theirs(line).success();
        }
        for line in [
            "farcreate a b b c @",
            "farcreate --far_type=stlist --generate_keys=3 --key_prefix=p --key_suffix=.s c a @",
            "farcreate --far_type=sttable --file_list_input list @",
            "farcreate --far_type=fst a @",
            "farconvert stream @",
            "farconvert aligned @",
            "farconvert --far_type=stlist --fst_type=const --fst_align table @",
            "farconvert --far_type=sttable --fst_type=vector aligned @",
            "farconvert --far_type=stlist ./a @",
            "farencode --encode_labels stream @.labels @",
            "farencode --encode_weights --far_type=stlist table @.weights @",
            "farencode --encode_reuse some mapper @",
            "farencode --decode codes mapper @",
        ] {
            assert_same_archive::<W>(&sandbox, line);
        }
        for mapper in ["labels", "weights"] {
            assert_eq!(sandbox.read(&format!("ours.{mapper}")), sandbox.read(&format!("theirs.{mapper}")));
        }
        for line in [
            "farinfo stream",
            "farinfo table aligned",
            "farinfo --list_fsts some table",
            "farinfo --list_fsts b ./c a",
            "farinfo --list_fsts --begin_key=b --end_key=cc table some",
            "farequal table stream",
            "farequal table some",
            "farequal x y",
            "farequal x z",
            "farisomorphic x z",
            "farequal --end_key=1 x y",
            "farequal --begin_key=d --end_key=d --delta=0 aligned table",
            "farisomorphic --delta=0.5 aligned stream",
            "farisomorphic --begin_key=2 x y",
            "farisomorphic --end_key=1 x y",
        ] {
            assert_same_output(&sandbox, line);
        }
        for line in [
            "farextract @ some",
            "farextract @ --generate_filenames=3 --filename_suffix=.fst stream",
            "farextract @ --keys=d,a-bb aligned",
            "farextract @ --generate_filenames=1 --keys=c:d;a --key_separator=; --range_delimiter=: table",
        ] {
            assert_same_files(&sandbox, line, |name| format!("{:?}", sandbox.read_fst::<W>(name)));
        }
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn archives_of_machines_are_the_same() {
    for_arc_types!(handles_machines);
}

fn text(rng: &mut Rng, words: &[&str]) -> String {
    let line = |rng: &mut Rng| {
        (0..rng.usize(..5)).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(" ")
    };
    (0..rng.usize(2..14)).map(|_| line(rng) + "\n").collect()
}

#[test]
#[ignore = "needs the reference tools"]
fn archives_of_strings_are_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("syms", "<eps> 0\nthe 1\nnaïve 2\n猫 7\n<unk> 3\n");
    sandbox.write("list", "t\nu\n");
    for_seeds(2, |rng| {
        sandbox.write("t", text(rng, &["the", "naïve", "猫", "<eps>", "the\tthe"]));
        sandbox.write("u", text(rng, &["the", "😀"]));
        sandbox.write("n", text(rng, &["0", "1", "7"]));
        for (compile, print) in [
            ("n", "--print_key --print_weight --far_field_separator=:"),
            (
                "--generate_keys=3 --key_prefix=k --key_suffix=. n n",
                "--symbols=syms --begin_key=k002. --end_key=k004.",
            ),
            ("--symbols=syms --keep_symbols t", "--fst_field_separator=,+"),
            ("--symbols=syms --keep_symbols t", "--initial_symbols=false"),
            (
                "--symbols=syms --keep_symbols --initial_symbols=false --unknown_symbol=<unk> t u",
                "--print_key",
            ),
            ("--token_type=byte --far_type=stlist --file_list_input list", "--token_type=byte"),
            ("--token_type=utf8 t u", "--token_type=utf8 --print_key"),
            ("--token_type=utf8 --entry_type=file t u", "--token_type=utf8"),
            ("--symbols=syms --entry_type=file --far_type=fst --fst_type=vector t", "--token_type=symbol"),
        ] {
            assert_same_archive::<Tropical>(&sandbox, &format!("farcompilestrings {compile} @"));
            assert_same_output(&sandbox, &format!("farprintstrings {print} theirs"));
        }
        assert_same_archive::<fstkit::Log64>(
            &sandbox,
            "farcompilestrings --arc_type=log64 --token_type=byte u @",
        );
        sandbox.theirs("farcompilestrings n numbers").success();
        assert_same_archive::<Tropical>(&sandbox, "farconvert --fst_type=const numbers @");
        assert_eq!(sandbox.read("ours"), sandbox.read("theirs"));
        for flags in ["--filename_suffix=.txt", "--token_type=byte --generate_filenames=2"] {
            assert_same_files(
                &sandbox,
                &format!("farprintstrings --entry_type=file @ {flags} ours"),
                |name| sandbox.read(name),
            );
        }
        let weights = [(); 3].map(|()| rng.f32() * 100.0);
        let [a, b, c] = weights;
        sandbox.write_fst::<Tropical>("w", &crate::support::fst(&format!("2 0 1 5 {a};0 1 2 0 {b};1 {c}")));
        assert_same_output(&sandbox, "farprintstrings --print_weight w");
    });
}
