fstkit::tool_main!(difference);
