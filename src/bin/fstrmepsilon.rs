fstkit::tool_main!(rmepsilon);
