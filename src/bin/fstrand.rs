fstkit::tool_main!(kaldi::rand);
