fstkit::tool_main!(special);
