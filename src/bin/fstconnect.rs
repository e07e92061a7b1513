fstkit::tool_main!(connect);
