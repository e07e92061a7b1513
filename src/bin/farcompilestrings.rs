fstkit::tool_main!(far::compilestrings);
