fstkit::tool_main!(encode);
