use crate::support::sandbox::{Sandbox, our_tools};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("syms", b"<eps> 0\ninch\" 1\ndir\\ 2\n&lt;b&gt; 3\n\xe9\x01 4\nR&D 5\n");
    sandbox
        .shell("printf '0 1 1\n1 2 2\n2 3 3\n3 4 4\n4 5 5\n5 0 0\n5\n' | fstcompile --acceptor > a.fst")
        .success();
    sandbox
}

#[test]
fn symbols_and_titles_stay_text_in_dot() {
    let script = r#"fstdraw --acceptor --isymbols=syms --title='"\N' a.fst | grep -a -o 'label = "[^0-9].*"' | grep -av $'\xe9'"#;
    let labels = [r#"\"\\N"#, r#"inch\""#, r"dir\\", "&amp;lt;b&amp;gt;", "R&D", "<eps>"];
    sandbox().prints(script, &labels.map(|label| format!("label = \"{label}\"\n")).concat());
}

#[test]
fn without_graphviz_a_picture_says_so() {
    let sandbox = sandbox();
    sandbox.refuses(
        &format!("PATH={} fstdraw a.fst a.svg", our_tools().display()),
        &["a.svg", "Graphviz is missing"],
    );
    sandbox.prints("ls -A", "a.fst\nsyms\n");
}

#[test]
#[ignore = "needs Graphviz"]
fn pictures_are_upright_and_show_symbols_as_they_are() {
    let sandbox = sandbox();
    sandbox
        .shell("for kind in svg png PDF; do fstdraw --acceptor --isymbols=syms a.fst a.$kind; done")
        .success()
        .stderr("");
    let svg = String::from_utf8(sandbox.read("a.svg")).unwrap();
    for text in [
        ">inch&quot;<",
        r">dir\<",
        ">&amp;lt;b&amp;gt;<",
        r">\xe9\x01<",
        ">R&amp;D<",
        ">&lt;eps&gt;<",
        "rotate(0)",
    ] {
        assert!(svg.contains(text), "no {text} in {svg}");
    }
    assert!(sandbox.read("a.png").starts_with(b"\x89PNG") && sandbox.read("a.PDF").starts_with(b"%PDF"));
}
