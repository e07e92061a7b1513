fstkit::tool_main!(intersect);
