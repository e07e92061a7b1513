use crate::support::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "0 1 1 2 0.5\n1 3\n");
    sandbox.shell("fstcompile a.txt a; fstencode --encode_labels --encode_weights a mapper codes").success();
    sandbox
}

#[test]
fn decoding_says_what_does_not_fit_the_mapper() {
    let sandbox = sandbox();
    sandbox.refuses("fstencode --decode a mapper", &["cannot decode a", "state 0", "labels 1 and 2"]);
    sandbox.refuses("echo 0 1 1 1 2 | fstcompile | fstencode --decode - mapper", &["weighs 2"]);
    sandbox.refuses("echo 0 1 9 9 | fstcompile | fstencode --decode - mapper", &["label 9", "only 2 codes"]);
    sandbox.refuses(
        "fstcompile --arc_type=log a.txt | fstencode --decode - mapper",
        &["mapper", "standard", "log"],
    );
    sandbox.refuses("fstencode --decode codes a", &["cannot read a", "a binary FST", "encode mapper"]);
    sandbox.refuses("head -c 30 mapper > cut; fstencode --decode codes cut", &["cut", "cut off"]);
}

#[test]
fn the_mapper_and_the_result_change_together() {
    let sandbox = sandbox();
    let before = [sandbox.read("mapper"), sandbox.read("codes")];
    sandbox.refuses("fstencode --encode_labels a mapper absent/codes", &["absent/codes"]);
    sandbox.refuses("fstencode --encode_labels a absent/mapper codes", &["absent/mapper"]);
    sandbox.refuses("fstencode --encode_labels a codes codes", &["same place"]);
    assert_eq!([sandbox.read("mapper"), sandbox.read("codes")], before);
}

#[test]
fn a_pipeline_decodes_with_the_mapper_that_it_has_just_written() {
    sandbox().prints(
        "fstencode --encode_weights a new | fstencode --decode - new | fstprint",
        "0 1 1 2 0.5\n1 3\n",
    );
}

#[test]
fn reuse_says_when_the_mapper_lacks_codes() {
    sandbox().prints(
        "echo 0 1 7 7 | fstcompile | fstencode --encode_reuse - mapper out 2>&1",
        "fstencode: note: mapper lacks 1 of the codes in the result, and so cannot decode it\n",
    );
}

#[test]
fn a_mapper_of_openfst_1_6_is_read() {
    let sandbox = sandbox();
    let [half, three] = [0.5_f32, 3.0].map(|weight| weight.to_bits() as i32);
    sandbox.write("old", [2_129_983_209, 3, 2, 0, 1, 2, half, 0, 0, three].map(i32::to_le_bytes).concat());
    sandbox.prints("fstencode --decode codes old | fstprint", "0 1 1 2 0.5\n1 3\n");
}

#[test]
fn a_compressed_file_knows_its_arc_type() {
    let sandbox = sandbox();
    sandbox
        .shell("fstcompile --arc_type=log64 a.txt b; fstcompress b z; fstcompress --decode z | fstequal - b")
        .success();
    sandbox.shell("fstcompress a | fstcompress --decode --arc_type=log | fstequal - <(fstcompile --arc_type=log a.txt)").success();
    sandbox.refuses("fstcompress --decode --arc_type=standard z", &["z", "log64", "leave out --arc_type"]);
    sandbox.refuses("fstcompress --decode a", &["a binary FST", "compressed FST"]);
    sandbox.refuses("head -c -1 z > cut; fstcompress --decode cut", &["cut", "cut off"]);
}
