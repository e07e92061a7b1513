fstkit::tool_main!(far::create);
