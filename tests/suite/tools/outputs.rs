use crate::support::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .shell(
            "printf '0 1 2 2\n0 1 1 1\n1\n' | fstcompile > a.fst
             seq 0 99999 | awk '{ print $1, $1 + 1, 1, 1 }' | fstcompile > long.fst",
        )
        .success();
    sandbox
}

const SORTED: &str = "0 1 1 1\n0 1 2 2\n1\n";

#[test]
fn the_output_may_be_the_input() {
    sandbox().prints("fstarcsort a.fst a.fst; fstprint a.fst", SORTED);
}

#[test]
fn a_failure_leaves_the_old_output_and_no_other_file() {
    let sandbox = sandbox();
    sandbox.write("out", "precious");
    sandbox.refuses("printf '0 1 1 1\n0 1 1 2\n1\n' | fstcompile | fstdeterminize - out", &["two outputs"]);
    sandbox.refuses("ulimit -f 8; fstarcsort long.fst out", &["cannot write out", "too large"]);
    sandbox.refuses("fstminimize a.fst out absent/second", &["cannot write absent/second"]);
    sandbox.prints("cat out; ls -A", "preciousa.fst\nlong.fst\nout\n");
}

#[test]
fn an_interrupted_tool_leaves_no_temporary_file() {
    // The first output is staged while the tool waits for a reader of the second.
    let script = "mkfifo second; fstminimize a.fst first second &
        until ls -A | grep -q fstkit; do sleep 0.01; done; sleep 0.1; kill $!; wait $! || echo $?; ls -A";
    sandbox().prints(script, "143\na.fst\nlong.fst\nsecond\n");
}

#[test]
fn links_and_modes_are_kept() {
    let script = "mkdir real; cp a.fst real/x; chmod 640 real/x; ln -s real/x link; ln -s real/y dangling
        fstarcsort a.fst link; umask 027; fstarcsort a.fst dangling
        stat -c '%a %F' link real/x real/y; cmp real/x real/y; fstprint real/x";
    sandbox().prints(script, &format!("777 symbolic link\n640 regular file\n640 regular file\n{SORTED}"));
}

#[test]
fn streams_are_written_directly() {
    let sandbox = sandbox();
    sandbox.prints("mkfifo fifo; fstarcsort a.fst fifo & fstprint fifo; wait; test -p fifo", SORTED);
    sandbox.prints("fstarcsort <(cat a.fst) /dev/fd/3 3>&1 | fstprint /dev/stdin", SORTED);
    sandbox.prints(
        "{ echo before; fstarcsort a.fst | fstprint - /dev/stdout; echo after; } > log; cat log",
        &format!("before\n{SORTED}after\n"),
    );
    sandbox.prints("fstarcsort a.fst /dev/null; test -c /dev/null", "");
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_silent() {
    let sandbox = sandbox();
    for script in ["fstarcsort a.fst /dev/full", "fstprint a.fst > /dev/full", "fstinfo a.fst > /dev/full"] {
        sandbox.refuses(script, &["cannot write", "No space left"]);
    }
    sandbox.shell("fstprint long.fst | head -n 1").code(141).stderr("");
}
