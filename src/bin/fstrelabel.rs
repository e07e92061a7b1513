fstkit::tool_main!(relabel);
