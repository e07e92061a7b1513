fstkit::tool_main!(draw);
