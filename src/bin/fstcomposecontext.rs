fstkit::tool_main!(kaldi::composecontext);
