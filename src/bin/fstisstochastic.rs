fstkit::tool_main!(kaldi::isstochastic);
