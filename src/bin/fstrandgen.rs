fstkit::tool_main!(randgen);
