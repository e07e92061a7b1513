fstkit::tool_main!(kaldi::makecontextsyms);
