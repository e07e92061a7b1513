fstkit::tool_main!(convert);
