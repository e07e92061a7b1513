use fstkit::Stored;

use super::assert_same_output;
use crate::support::for_arc_types;
use crate::support::random::{Shape, for_seeds};
use crate::support::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("syms", "<eps> 0\nc 3\na 1\nb\" 2\n");
    sandbox.write("short", "<eps> 0\na 1\n");
    sandbox.write("states", (0..9).map(|state| format!("s{state} {state}\n")).collect::<String>());
    sandbox
}

fn shows<W: Stored>() {
    let sandbox = sandbox();
    for_seeds(8, |rng| {
        let mut fst = Shape { acceptor: rng.bool(), cycles: rng.bool(), ..Shape::ANY }.make::<W>(rng);
        let scale = 10_f64.powi(rng.i32(-7..12)) * rng.f64();
        fst.map_weights(|weight| W::from_cost(weight.cost() * scale).unwrap());
        sandbox.write_fst("a", &fst);
        for line in [
            "fstprint a",
            "fstprint --acceptor --show_weight_one --fst_field_separator=,; a",
            "fstprint --isymbols=syms --osymbols=short --missing_symbol=? --ssymbols=states a",
            "fstprint --isymbols=short a",
            "fstdraw a",
            "fstdraw --acceptor --isymbols=syms --osymbols=syms --show_weight_one --title=T --portrait a",
            "fstdraw --vertical --width=3 --height=4.5 --nodesep=1 --ranksep=2 --fontsize=9 --precision=2 --float_format=e a",
            "fstdraw --float_format=f --precision=3 a",
            "fstinfo a",
            "fstinfo --arc_filter=epsilon a",
            "fstinfo --arc_filter=iepsilon a",
            "fstinfo --arc_filter=oepsilon --info_type=long a",
            "fstinfo --info_type=short a",
            "fstinfo --info_type=fast a",
            "fstinfo --test_properties=false --fst_verify=false a",
        ] {
            assert_same_output(&sandbox, line);
        }
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn fstprint_fstdraw_and_fstinfo_print_the_same() {
    for_arc_types!(shows);
}

fn compiles<W: Stored>() {
    let sandbox = sandbox();
    for_seeds(8, |rng| {
        let acceptor = rng.bool();
        sandbox.write_fst("a", &Shape { acceptor, cycles: rng.bool(), ..Shape::ANY }.make::<W>(rng));
        let tables = format!("--acceptor={acceptor} --isymbols=syms --osymbols=syms --ssymbols=states");
        sandbox.theirs(&format!("fstprint {tables} a a.txt")).success();
        for flags in [
            "",
            "--keep_state_numbering --keep_isymbols",
            "--fst_type=const --keep_osymbols",
            "--fst_type=const --fst_align",
        ] {
            let line = format!("fstcompile --arc_type={} {tables} {flags} a.txt", W::NAME);
            sandbox.ours(&format!("{line} ours")).success();
            sandbox.theirs(&format!("{line} theirs")).success();
            for file in ["ours", "theirs"] {
                assert_same_output(&sandbox, &format!("fstinfo --fst_verify_properties {file}"));
                assert_same_output(&sandbox, &format!("fstprint {file}"));
                assert_same_output(&sandbox, &format!("fstprint --numeric {file}"));
            }
            sandbox.theirs("fstequal --delta=0 ours theirs").success();
            assert_eq!(sandbox.read("ours").len(), sandbox.read("theirs").len());
        }
    });
}

#[test]
#[ignore = "needs the reference tools"]
fn fstcompile_writes_the_same_files() {
    for_arc_types!(compiles);
}
