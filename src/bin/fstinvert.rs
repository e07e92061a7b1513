fstkit::tool_main!(invert);
