fstkit::tool_main!(far::equal);
