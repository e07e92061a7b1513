fstkit::tool_main!(symbols);
