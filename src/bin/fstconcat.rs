fstkit::tool_main!(concat);
