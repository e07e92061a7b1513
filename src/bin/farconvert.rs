fstkit::tool_main!(far::convert);
