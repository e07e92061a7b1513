use predicates::str::contains;

use crate::support::sandbox::Sandbox;

/// `a`, `b` and `c` accept "x", "y" and "x y", each with its own table, and only on the input side.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = "
        make() { printf \"$2\" > $1.syms; printf \"$3\" | fstcompile --acceptor --isymbols=$1.syms --keep_isymbols - $1; }
        make a '<eps> 0\nx 1\n' '0 1 x\n1\n'
        make b '<eps> 0\ny 1\n' '0 1 y 2\n1\n'
        make c '<eps> 0\ny 1\nx 2\n' '0 1 x\n1 2 y\n2\n'";
    sandbox.shell(script).success();
    sandbox
}

#[test]
fn many_files_are_combined_by_name_in_one_call() {
    let (sandbox, tidy) = (sandbox(), "fstrmepsilon | fstarcsort | fstprint --acceptor");
    sandbox.prints(&format!("fstconcat --output=- a b c | {tidy}"), "0 1 x\n1 2 y 2\n2 3 x\n3 4 y\n4\n");
    sandbox.prints(
        &format!("fstunion a b c --output=out; < out {tidy}"),
        "0 3 x\n0 1 x\n0 2 y 2\n1\n2\n3 4 y\n4\n",
    );
    sandbox.prints(
        "fstcompose --output=- b b b b | fstprint; fstintersect --output=- b b b | fstprint",
        "0 1 y 1 8\n1\n0 1 y 1 6\n1\n",
    );
    sandbox.refuses("fstunion a b c out", &["got 4 files", "--output"]);
}

#[test]
fn a_label_without_a_name_cannot_be_matched() {
    let script =
        "printf '0 1 5 5\n1\n' | fstcompile | fstsymbols --isymbols=b.syms - nameless; fstunion a nameless";
    sandbox().refuses(script, &["a and nameless differ", "input label 5", "--fst_compat_symbols=false"]);
}

#[test]
fn comparisons_say_where_machines_differ() {
    let sandbox = sandbox();
    sandbox.shell("fstconcat a b ab").success();
    sandbox
        .ours("fstequivalent ab c")
        .code(2)
        .stderr(contains("\"x y\" weighs 2 in the first and 0 in the second"));
    sandbox.ours("fstequivalent a c").code(2).stderr(contains("Infinity (no path)"));
    sandbox
        .ours("fstisomorphic a b")
        .code(2)
        .stderr(contains("state 0 of the first has the arc 1:1/0 to state 1"));
    sandbox.shell("fstmap --map_type=rmweight ab | fstequivalent - c").success();
}

#[test]
fn older_spellings_still_work() {
    let sandbox = Sandbox::new();
    sandbox.shell("printf '0 1 3 0\n1 2 0 0 1\n2 3 4 8\n3\n' | fstcompile > a").success();
    for (old, new) in [
        ("fstproject --project_output", "fstproject --project_type=output"),
        ("fstclosure --closure_plus", "fstclosure --closure_type=plus"),
        ("fstepsnormalize --eps_norm_output", "fstepsnormalize --eps_norm_type=output"),
        ("fstreweight --to_final - <(echo 1 2)", "fstreweight --reweight_type=to_final - <(echo 1 2)"),
    ] {
        let plain = old.split(" --").next().unwrap().to_owned()
            + old.split_once(" - ").map_or("", |_| " - <(echo 1 2)");
        sandbox
            .shell(&format!("{old} < a > old; {new} < a | cmp - old; ! {plain} < a | cmp -s - old"))
            .success();
    }
    sandbox.prints("fstrmepsilon --reverse a | fstprint", "0 1 3 0 1\n1 2 4 8\n2\n");
}

#[test]
fn operands_that_do_not_suit_are_refused_with_the_reason() {
    let sandbox = sandbox();
    sandbox.shell("printf '0 0 1 0\n0 1 2 7\n1\n' | fstcompile > t").success();
    sandbox.refuses("fstintersect a t", &["t: it is not an acceptor", "state 0", "fstproject"]);
    sandbox.refuses("fstdifference a b", &["cannot subtract b", "has weights", "rmweight"]);
    sandbox.refuses("fstsynchronize t", &["input can run ahead", "0 -> 0 reads \"1\", writes \"\""]);
    sandbox.refuses("fstreplace t 7 t 8", &["recursive", "\"7 7\""]);
    sandbox.refuses("fstreplace t seven", &["must be an integer"]);
    sandbox.refuses("fstrelabel --relabel_isymbols=b.syms a", &["symbol \"x\" is not in", "b.syms"]);
    sandbox.refuses("fstrelabel --relabel_osymbols=b.syms a", &["no output symbol table", "--osymbols"]);
    sandbox.refuses("echo 1 2 3 > pairs; fstrelabel --relabel_ipairs=pairs a", &["pairs: line 1", "found 3"]);
    sandbox.refuses("fstsymbols --save_osymbols=saved a", &["no output symbol table"]);
    sandbox.refuses("fstsymbols --osymbols=a.syms --verify t", &["output label 7"]);
}
