use predicates::str::contains;

use crate::support::sandbox::Sandbox;

#[test]
fn every_tool_has_help_and_a_version() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin")).unwrap() {
        let tool = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        Sandbox::new()
            .shell(&format!("{tool} --help 2>&1"))
            .success()
            .stdout(contains(format!("Usage: {tool}")));
        Sandbox::new()
            .ours(&format!("{tool} --version"))
            .success()
            .stdout(contains(env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn flags_are_spelled_as_in_openfst_and_may_follow_file_names() {
    let sandbox = Sandbox::new();
    sandbox.shell("printf '0 1 5 5\n1\n' | fstcompile > a.fst").success();
    for flags in [
        "--acceptor",
        "-acceptor",
        "--acceptor=",
        "--acceptor=1",
        "--acceptor=false --acceptor=true",
        "--acceptor --isymbols= --v=2",
    ] {
        sandbox.prints(&format!("fstprint {flags} a.fst"), "0 1 5\n1\n");
        sandbox.prints(&format!("fstprint a.fst - {flags}"), "0 1 5\n1\n");
    }
    sandbox.prints("fstprint --acceptor=0 --allow_negative_labels '' '' < a.fst", "0 1 5 5\n1\n");
    sandbox.prints(
        "fstshortestpath --nshortest=0x1 --nstate=-1 --weight= a.fst | fstprint --fst_field_separator=,",
        "1,0,5,5\n0\n",
    );
    sandbox.refuses("fstprint --aceptor a.fst", &["fstprint: ", "--aceptor", "--acceptor"]);
    sandbox.refuses("fstprint --acceptor=yes a.fst", &["true or false"]);
    sandbox.refuses("fstarcsort --sort_type=both a.fst", &["ilabel", "olabel"]);
    sandbox.refuses("fstprint a.fst b c", &["'c'"]);
}

#[test]
fn the_older_to_final_still_works() {
    let push =
        |flag| format!("printf '0 1 5 5 2\n1\n' | fstcompile | fstpush --push_weights {flag} | fstprint");
    Sandbox::new().prints(&push("--to_final"), "0 1 5 5\n1 2\n");
    Sandbox::new().prints(&push("--to_final=false"), "0 1 5 5 2\n1\n");
}

#[test]
fn fstinfo_pipe_passes_the_fst_on() {
    let script = "printf '0 1 5 5\n1\n' | fstcompile | fstinfo --pipe 2> info | fstprint; grep -c . info";
    Sandbox::new().prints(script, "0 1 5 5\n1\n41\n");
}

#[test]
fn fstequal_answers_no_with_status_2_and_the_place() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("printf '0 1 5 5 1\n1\n' | fstcompile > a; printf '0 1 5 5 1.01\n1\n' | fstcompile > b")
        .success();
    sandbox
        .ours("fstequal a b")
        .code(2)
        .stderr(contains("arc 0 of state 0 is 5:5/1 to state 1 in the first and 5:5/1.01"));
    sandbox.ours("fstequal --delta=0.1 a b").success();
}

#[test]
fn labels_meet_by_name_where_symbol_tables_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("one", "<eps> 0\na 1\nb 2\n");
    sandbox.write("two", "<epsilon> 0\nb 1\na 2\nc 3\n");
    sandbox
        .shell(
            "printf '0 1 7 a\n1\n' | fstcompile --osymbols=one --keep_osymbols > a.fst
             printf '0 1 a 8\n0 1 b 9\n1\n' | fstcompile --isymbols=two --keep_isymbols > b.fst",
        )
        .success();
    sandbox.prints("fstcompose a.fst b.fst 2> note | fstprint; grep -c 'by name' note", "0 1 7 8\n1\n1\n");
    sandbox.prints("fstcompose --fst_compat_symbols=false a.fst b.fst | fstprint", "0 1 7 9\n1\n");
}
