use fstkit::algo::arc_sort;
use fstkit::io::{ByteReader, read_table_entry, read_table_key};
use fstkit::{Fst, Label, Side, Tropical};

use crate::openfst::{assert_same_output, equal};
use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::{Sandbox, bytes_of};

fn write_archive(sandbox: &Sandbox, name: &str, entries: impl IntoIterator<Item = (usize, Fst<Tropical>)>) {
    let entry = |(key, fst)| [format!("key{key} ").into_bytes(), bytes_of(&fst, Default::default())].concat();
    sandbox.write(name, entries.into_iter().flat_map(entry).collect::<Vec<_>>());
}

fn read_archive(bytes: &[u8]) -> Vec<(Vec<u8>, Fst<Tropical>)> {
    let mut reader = ByteReader::new(bytes);
    std::iter::from_fn(|| {
        Some((read_table_key(&mut reader).unwrap()?, read_table_entry(&mut reader).unwrap()))
    })
    .collect()
}

fn assert_same_archive(sandbox: &Sandbox, line: &str) {
    let [ours, theirs] = [Sandbox::ours, Sandbox::theirs].map(|run| run(sandbox, line).get_output().clone());
    assert_eq!(ours.status, theirs.status, "{line}");
    let (ours, theirs) = (read_archive(&ours.stdout), read_archive(&theirs.stdout));
    assert!(
        ours.iter().map(|entry| &entry.0).eq(theirs.iter().map(|entry| &entry.0)),
        "{line}: {ours:?} {theirs:?}"
    );
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| equal(&ours.1, &theirs.1));
}

#[test]
#[ignore = "needs the reference tools"]
fn tables_are_read_and_written_as_kaldi_does() {
    let sandbox = Sandbox::new();
    for_seeds(6, |rng| {
        let mut make = |shape: Shape, side| {
            let mut fst = arc_sort(shape.make::<Tropical>(rng), side);
            fst.map_weights(|weight| Tropical(weight.0 / 3.0));
            fst
        };
        write_archive(&sandbox, "a", (0..6).map(|key| (key, make(Shape::ACYCLIC, Side::Output))));
        write_archive(&sandbox, "b", [4, 0, 1, 3].map(|key| (key, make(Shape::ANY, Side::Input))));
        sandbox.write_fst("first", &make(Shape::ANY, Side::Output));
        let mut backoff = make(Shape::ANY, Side::Input);
        let failures = backoff
            .states()
            .skip(1)
            .map(|state| (state, fstkit::Arc::new(Label(9), Label(0), Tropical(1.0), fstkit::State(0))));
        backoff.append_arcs(failures.collect());
        sandbox.write_fst("backoff", &backoff);

        assert_same_output(&sandbox, "fstcopy ark:a ark,t:-");
        for writer in [Sandbox::ours, Sandbox::theirs] {
            for form in ["ark,scp", "ark,scp,t"] {
                writer(&sandbox, &format!("fstcopy ark:a {form}:copy,list")).success();
                assert_same_archive(&sandbox, "fstcopy scp:list ark:-");
                assert_same_archive(&sandbox, "fstcopy ark,s,cs:copy ark:-");
            }
        }
        assert_same_archive(&sandbox, "fsttablecompose first ark:b ark:-");
        assert_same_archive(&sandbox, "fsttablecompose ark:a ark:b ark:-");
        assert_same_archive(&sandbox, "fstphicompose 9 ark:a backoff ark:-");
        write_archive(
            &sandbox,
            "a",
            read_archive(&sandbox.read("a"))
                .into_iter()
                .map(|entry| fstkit::algo::connect(entry.1))
                .enumerate(),
        );
        assert_same_archive(&sandbox, "fstdeterminizestar ark:a ark:-");
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn exit_statuses_are_kaldis() {
    let sandbox = Sandbox::new();
    sandbox.write_fst("a", &crate::support::fst::<Tropical>("0 1 1 1; 1 2 1 1; 2 3 1 1; 3"));
    sandbox.write("empty", "");
    sandbox.write("config", "--USE_LOG=t # why\n\n--max-states=2\n");
    for line in [
        "fstdeterminizestar --help",
        "fstdeterminizestar a b c",
        "fsttablecompose a",
        "fstdeterminizestar --nonsense a b",
        "fstdeterminizestar --use-log= a b",
        "fstdeterminizestar --use-log=yes a b",
        "fstdeterminizestar absent b",
        "fstdeterminizestar empty b",
        "fstdeterminizestar --config=config a b",
        "fstdeterminizestar --config=config --max_states=9 --verbose=2 --print-args=F -- a b",
        "fstdeterminizestar --config=absent a b",
        "fstcopy ark:empty ark:b",
        "fstcopy a ark:b",
        "fstrmepslocal --use-log --stochastic-in-log=false a b",
        "fstisstochastic a",
        "fstrand --allow-empty=false b",
        "fstdeterminizestar a b:12",
    ] {
        let [ours, theirs] =
            [Sandbox::ours, Sandbox::theirs].map(|run| run(&sandbox, line).get_output().status);
        assert_eq!(ours, theirs, "{line}");
    }
}
