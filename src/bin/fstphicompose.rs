fstkit::tool_main!(kaldi::phicompose);
