fstkit::tool_main!(kaldi::addselfloops);
