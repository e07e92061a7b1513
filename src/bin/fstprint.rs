fstkit::tool_main!(print);
