//! Files made to exhaust a reader.
#![cfg(target_os = "linux")]

use std::io::Read;

use crate::support::Scratch;

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(text, Default::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// A MatrixMarket file of three entries that declares this size.
fn market(size: &str) -> Vec<u8> {
    format!("%%MatrixMarket matrix coordinate real symmetric\n{size}\n2 1 1.5\n3 2 2\n4 4 1\n")
        .into()
}

fn npy(header: &str) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

#[test]
fn oversized_input_is_refused_within_a_gigabyte() {
    let endless = |start: &str, filler: &str| {
        [gzip(start.as_bytes()), gzip(filler.repeat(1 << 20).as_bytes()).repeat(2000)].concat()
    };
    let entities = r#"<!DOCTYPE x [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]><graphml>&b;</graphml>"#;
    let shape = |shape: &str| {
        npy(&format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n"))
    };
    let cases: [(Vec<u8>, &str); 16] = [
        ("*Vertices 1000000000000\n".into(), "declares 1000000000000 nodes"),
        (
            format!(
                "*Vertices 300000\n300000 a {}\n",
                String::from_iter((0..2000).map(|key| format!("k{key} 1 ")))
            )
            .into(),
            "columns for 300000 nodes",
        ),
        ("*Vertices 1000000000\n".into(), "declares 1000000000 nodes"),
        (market("1000000000000 1000000000000 3"), "declares 1000000000000 nodes"),
        (market("4 4 1000000000000"), "declares 1000000000000 entries"),
        (shape("(1000000000000, 1000000000000)"), "impossible size"),
        (shape(&"(".repeat(5000)), "nested"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "impossible length"),
        (endless("<graphml>", "<a>"), "nests deeper"),
        (endless("graph [ ", "a [\n"), "nests deeper"),
        (entities.into(), "never expanded"),
        (endless("a,b\n", "x"), "longer than 16 MiB"),
        (endless("a,b\n\"", "xxx\n"), "longer than 16 MiB"),
        (endless("<gexf><node id=\"", "x"), "longer than 16 MiB"),
        (endless("<graphml><data key=\"a\">", "&amp;"), "longer than 16 MiB"),
        (",".repeat(10 << 20).into(), "cells"),
    ];
    let scratch = Scratch::new();
    for (contents, words) in cases {
        let arguments = [
            "-c",
            "ulimit -v 1000000; exec \"$0\" inspect \"$1\" --threads 2",
            env!("CARGO_BIN_EXE_kithmap"),
        ];
        let refused = assert_cmd::Command::new("sh")
            .args(arguments)
            .arg(scratch.file("input", contents))
            .assert()
            .code(2);
        let message = String::from_utf8_lossy(&refused.get_output().stderr);
        assert!(message.contains(words), "expected {words:?} in: {message}");
    }
}
