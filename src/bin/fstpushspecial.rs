fstkit::tool_main!(kaldi::pushspecial);
