fstkit::tool_main!(kaldi::addsubsequentialloop);
