fstkit::tool_main!(far::printstrings);
