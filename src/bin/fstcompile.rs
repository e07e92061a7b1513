fstkit::tool_main!(compile);
