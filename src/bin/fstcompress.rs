fstkit::tool_main!(compress);
