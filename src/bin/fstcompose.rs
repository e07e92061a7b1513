fstkit::tool_main!(compose);
