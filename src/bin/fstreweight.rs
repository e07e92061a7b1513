fstkit::tool_main!(reweight);
