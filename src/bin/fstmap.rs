fstkit::tool_main!(map);
