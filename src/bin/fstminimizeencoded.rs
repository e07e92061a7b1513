fstkit::tool_main!(kaldi::minimizeencoded);
