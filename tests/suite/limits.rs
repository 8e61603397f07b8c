//! Files made to exhaust a reader, and files damaged at random.

use kithmap::read::ReadSettings;
use proptest::prelude::*;

use crate::formats::{GEXF, GML, GRAPHML, PAJEK, sample};
use crate::matrices::MARKET;
use crate::reading::gzip;
use crate::support::{Files, Scratch, seeded};

fn npy(header: &str) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

#[cfg(target_os = "linux")]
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
        (
            MARKET.replace("4 4 3", "1000000000000 1000000000000 3").into(),
            "declares 1000000000000 nodes",
        ),
        (MARKET.replace("4 4 3", "4 4 1000000000000").into(), "declares 1000000000000 entries"),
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

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_gives_a_sound_graph_or_an_error(
        which in 0..10_usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let texts = [GRAPHML, GEXF, GML, PAJEK, MARKET];
        let binaries = ["csr.npz", "benchmark.npz", "adjacency.npy", "edges.parquet", "nodes.parquet"];
        let mut contents = texts.get(which).map_or_else(|| sample(binaries[which - 5]), |text| text.as_bytes().to_vec());
        for (place, byte) in changes {
            *place.get_mut(&mut contents) = byte;
        }
        let files = if which == 9 { Files { nodes: &contents, ..Files::new("a,b\n", "") } } else { Files::of(&contents) };
        if let Ok(graph) = files.read_with(&ReadSettings::default()) {
            prop_assert!(graph.links.edges().all(|(a, b, weight)| a < b && weight > 0.0 && weight.is_finite()));
        }
    }
}
