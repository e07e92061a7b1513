fstkit::tool_main!(kaldi::rmsymbols);
