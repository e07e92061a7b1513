fstkit::tool_main!(info);
