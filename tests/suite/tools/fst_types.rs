use crate::support::sandbox::Sandbox;

/// Compiles AT&T text, in which `;` ends a line, to standard output.
fn compiled(text: &str) -> String {
    format!("tr ';' '\\n' <<<'{text}' | fstcompile --keep_state_numbering")
}

#[test]
fn a_machine_that_does_not_fit_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    for (name, text, reason) in [
        ("compact_acceptor", "0 1 1 2; 1", "only acceptors, but an arc of state 0 is 1:2"),
        ("compact_acceptor", "0 1 -1 -1; 1", "keeps the label -1"),
        ("compact_unweighted", "0 1 1 2 0.5; 1", "no weights, but an arc of state 0 weighs 0.5"),
        ("compact_unweighted", "0 1 1 2 Infinity; 1", "weighs Infinity"),
        ("compact_string", "0 1 1 1; 1 2", "the final weight of state 1 is 2"),
        ("compact_weighted_string", "0 1 1 1; 0; 1", "only a string"),
        ("ngram", "0 1 0 0; 1 1 1 2; 1", "no acceptor: an arc is 1:2"),
        ("ngram", "0 0 1 1; 0", "the start has no backoff arc"),
        ("ngram", "0 1 0 0; 1 2 1 1; 2", "state 2 has no backoff arc"),
        ("ngram", "0 1 0 0; 1 0 0 0; 1", "backs off again"),
        ("ngram", "0 1 0 0; 1 1 1 1; 1 0 1 1; 1", "state 1 has two arcs with the label 1"),
        ("ngram", "0 1 0 0; 1 2 1 1; 2 3 0 0; 3 2 0 0; 1", "backoff arcs form a cycle"),
        ("ngram", "0 1 0 0; 0 2 1 1; 2 1 0 0; 1", "states 0 and 2 stand for the same history"),
        ("ngram", "0 1 0 0; 0 1 1 1; 1 2 1 1; 2 1 0 0; 1", "label 1 leads from state 0 to state 1"),
        ("rho", "0", "--rho_fst_rho_label"),
        ("output_sigma", "0", "--sigma_fst_sigma_label"),
    ] {
        sandbox.refuses(&format!("{} | fstconvert --fst_type={name} - out", compiled(text)), &[name, reason]);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.refuses("echo 0 | fstcompile --arc_type=log64 --fst_type=ngram", &["standard and log arcs only"]);
    sandbox.refuses("fstconvert --fst_type=compact", &["compact8_acceptor", "olabel_lookahead"]);
}

#[test]
fn narrow_types_hold_as_much_as_their_offsets_allow() {
    let sandbox = Sandbox::new();
    let string = |arcs: usize| {
        format!("seq {arcs} | awk '{{ print $1 - 1, $1, 1, 1 }} END {{ print NR }}' | fstcompile")
    };
    for (name, most) in [("const8", 255), ("compact8_acceptor", 254), ("compact8_string", 255)] {
        sandbox.prints(
            &format!("{} --fst_type={name} | fstprint | wc -l", string(most)),
            &format!("{}\n", most + 1),
        );
        sandbox.refuses(&format!("{} --fst_type={name}", string(most + 1)), &["holds at most"]);
    }
}

#[test]
fn faults_of_special_labels_are_named() {
    let sandbox = Sandbox::new();
    let phi = "fstspecial --fst_type=phi --phi_fst_phi_label=9";
    for (text, flags, other, fact) in [
        ("0 1 9 9; 1 0 9 9", "", "0 1 1 1; 1", "the second FST has a cycle of phi arcs"),
        ("0 0 9 9", "--phi_fst_phi_loop=false", "0 1 1 1; 1", "the cycle 0 -> 0"),
        ("0 1 9 9; 0 2 9 9; 1; 2", "", "0 1 1 1; 1", "2 phi arcs at state 0"),
        ("0 1 9 9; 1", "", "0 1 9 9; 1", "has 9 as its phi label"),
    ] {
        sandbox.shell(&format!("{} | {phi} {flags} - b; {} - a", compiled(text), compiled(other))).success();
        sandbox.refuses("fstcompose a b", &["cannot compose a and b", fact]);
    }
    sandbox.refuses("fstcompose b b", &["both have phi, rho or sigma arcs"]);
}

#[test]
fn a_one_sided_type_is_special_on_that_side_only() {
    let sandbox = Sandbox::new();
    let rest = "fstspecial --fst_type=input_rho --rho_fst_rho_label=9";
    sandbox
        .shell(&format!("{} | {rest} - rest; {} - a", compiled("0 1 9 9; 1"), compiled("0 1 5 5; 1")))
        .success();
    sandbox.prints("fstcompose a rest | fstprint", "0 1 5 5\n1\n");
    sandbox.prints("fstcompose rest a | fstprint", "");
    sandbox.prints("fstconvert --fst_type=rho rest | fstcompose - a | fstprint", "0 1 5 5\n1\n");
    let never = "fstspecial --fst_type=rho --rho_fst_rewrite_mode=never rest";
    sandbox.prints(&format!("{never} | fstcompose a - | fstprint"), "0 1 5 9\n1\n");
}

#[test]
fn a_lookahead_file_is_renumbered_only_once() {
    let sandbox = Sandbox::new();
    let convert = "fstconvert --fst_type=olabel_lookahead --save_relabel_opairs=pairs";
    let script =
        format!("{} | {convert} - a; {convert} a b; cmp a b; cat pairs", compiled("0 1 1 7; 0 1 2 2; 1"));
    sandbox.prints(&script, "1 4\n2 2\n3 4\n7 1\n");
}
