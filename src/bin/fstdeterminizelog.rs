fstkit::tool_main!(kaldi::determinizelog);
