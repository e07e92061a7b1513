fstkit::tool_main!(determinize);
