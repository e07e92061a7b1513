fstkit::tool_main!(arcsort);
