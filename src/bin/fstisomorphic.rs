fstkit::tool_main!(isomorphic);
