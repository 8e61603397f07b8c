//! Gives the bytes a right checksum, opens them as a model, and uses what opens.
#![no_main]

use std::path::Path;

#[path = "../../tests/suite/models/forgery.rs"]
mod forgery;

libfuzzer_sys::fuzz_target!(init: kithmap_fuzz::one_thread(), |bytes: &[u8]| {
    let input = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files/format-1/input");
    forgery::open_and_use(forgery::body(bytes), &input);
});
