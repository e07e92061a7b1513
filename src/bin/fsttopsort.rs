fstkit::tool_main!(topsort);
