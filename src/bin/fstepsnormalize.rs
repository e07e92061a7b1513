fstkit::tool_main!(epsnormalize);
