fstkit::tool_main!(shortestdistance);
