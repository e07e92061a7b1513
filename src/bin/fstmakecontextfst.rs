fstkit::tool_main!(kaldi::makecontextfst);
