fstkit::tool_main!(reverse);
