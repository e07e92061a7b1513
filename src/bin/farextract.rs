fstkit::tool_main!(far::extract);
