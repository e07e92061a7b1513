fstkit::tool_main!(shortestpath);
