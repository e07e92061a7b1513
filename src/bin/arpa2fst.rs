fstkit::tool_main!(kaldi::arpa2fst);
