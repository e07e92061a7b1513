fstkit::tool_main!(kaldi::tablecompose);
