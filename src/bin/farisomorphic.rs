fstkit::tool_main!(far::isomorphic);
