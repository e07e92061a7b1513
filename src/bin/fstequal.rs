fstkit::tool_main!(equal);
