fstkit::tool_main!(minimize);
