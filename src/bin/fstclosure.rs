fstkit::tool_main!(closure);
