fstkit::tool_main!(prune);
