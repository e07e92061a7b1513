fstkit::tool_main!(project);
