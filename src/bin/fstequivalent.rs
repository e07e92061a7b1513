fstkit::tool_main!(equivalent);
