fstkit::tool_main!(synchronize);
