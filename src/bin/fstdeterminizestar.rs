fstkit::tool_main!(kaldi::determinizestar);
