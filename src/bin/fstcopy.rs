fstkit::tool_main!(kaldi::copy);
