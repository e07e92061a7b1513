fstkit::tool_main!(replace);
