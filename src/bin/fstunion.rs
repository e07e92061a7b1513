fstkit::tool_main!(union);
