fstkit::tool_main!(push);
