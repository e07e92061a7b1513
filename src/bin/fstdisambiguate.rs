fstkit::tool_main!(disambiguate);
