fstkit::tool_main!(kaldi::rmepslocal);
