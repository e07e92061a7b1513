use crate::support::sandbox::Sandbox;

const COMPILE: &str = "fstcompile --isymbols=syms --osymbols=syms in.txt";

#[test]
fn text_as_people_save_it_means_the_same() {
    let (symbols, arcs) = ("<eps> 0\nplum 1\nfig 2\n", "0 1 plum fig 0.5\n1 2 fig plum\n2\n");
    let variants: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\n\n \t\r\n"),
        |text| text.replace(' ', " \t ").replace('\n', "  \n "),
        |text| text.trim_end().to_owned(),
        |text| text.replace(' ', &" ".repeat(300_000)),
    ];
    for variant in variants {
        let sandbox = Sandbox::new();
        sandbox.write("syms", variant(symbols));
        sandbox.write("in.txt", variant(arcs));
        sandbox.prints(&format!("{COMPILE} | fstprint"), "0 1 1 2 0.5\n1 2 2 1\n2\n");
    }
}

#[test]
fn symbols_are_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("syms", b"<eps>\t0\n\xe9t\xe9\t1\n#\t2\n");
    sandbox.write("in.txt", b"0\t1\t\xe9t\xe9\t#\n1\n");
    let script =
        "--keep_isymbols --keep_osymbols | fstprint --save_osymbols=saved | cmp - in.txt; cmp saved syms";
    sandbox.shell(&format!("{COMPILE} {script}")).success();
}

#[test]
fn a_bad_line_is_refused_with_its_file_number_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("syms", "<eps> 0\na 1\n");
    for (flags, line, cause) in [
        ("--isymbols=syms", "0 1 b 1", "input label \"b\" is not in the symbol table \"syms\""),
        ("", "0 1 1 b", "names need --osymbols"),
        ("", "0 1 1 1 0,5", "not a comma"),
        ("", "0 1 1 1 nan", "\"nan\" is not a number"),
        ("", "0 1 1", "found 3 columns, but an arc has 4 or 5; for arcs with one label, pass --acceptor"),
        ("--acceptor", "0 1 1 1 1", "leave out --acceptor"),
        ("", "0 1 1 1 1 1", "found 6 columns"),
        ("", "0 1 4294967297 1", "out of range"),
        ("", "0 -1 1 1", "negative"),
        ("", "0 1 1 1\r1", "bare CR"),
        ("--keep_state_numbering", "0 2000000000 1 1", "unused"),
    ] {
        sandbox.write("in.txt", format!("0\n\n{line}\n0\n"));
        sandbox.refuses(&format!("fstcompile {flags} in.txt out.fst"), &["in.txt: line 3: ", cause]);
        assert!(!sandbox.path("out.fst").exists());
    }
    sandbox.write("syms", "<eps> 0\nnew york 1\n");
    sandbox.refuses(COMPILE, &["syms: line 2: ", "found 3"]);
    sandbox.write("in.txt", b"\xff\xfe0\x00\n\x00");
    sandbox.refuses("fstcompile in.txt", &["UTF-16"]);
}

#[test]
fn scattered_state_numbers_take_no_room() {
    let script =
        "printf '2000000000 7 1 1\n7 2000000000 2 2\n7\n' | (ulimit -v 500000; fstcompile) | fstprint";
    Sandbox::new().prints(script, "0 1 1 1\n1 0 2 2\n1\n");
}

#[test]
fn a_missing_name_or_table_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("syms", "<eps> 0\na 1\n");
    sandbox.shell("printf '0 1 1 1\n1 2 5 1\n2\n' | fstcompile > a.fst").success();
    sandbox.refuses("fstprint --isymbols=syms a.fst", &["a.fst", "input label 5", "syms"]);
    sandbox.prints("fstprint --isymbols=syms --missing_symbol=? a.fst", "0 1 a 1\n1 2 ? 1\n2\n");
    sandbox.refuses("fstprint --save_osymbols=saved a.fst", &["a.fst has no output symbol table"]);
}
