fstkit::tool_main!(far::info);
