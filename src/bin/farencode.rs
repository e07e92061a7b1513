fstkit::tool_main!(far::encode);
