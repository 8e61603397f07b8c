//! Gives the same bytes to every reader: as the graph, the node table, the features and the labels.
#![no_main]

use kithmap::progress::Silent;
use kithmap::read::{Inputs, MatrixKind, ReadSettings};
use kithmap::{Run, Settings};

libfuzzer_sys::fuzz_target!(init: kithmap_fuzz::one_thread(), |bytes: &[u8]| {
    // The panics of the libraries for Parquet and workbooks are caught in a real run, but would stop the fuzzer.
    let has = |mark: &[u8]| bytes.windows(mark.len()).any(|window| window == mark);
    if [&b"PAR1"[..], b"xl/workbook", b"content.xml", b"\xd0\xcf\x11\xe0"].into_iter().any(has) {
        return;
    }
    // A header may declare millions of nodes, which is valid, and slow.
    if bytes.split(|byte| !byte.is_ascii_digit()).any(|digits| (5..=10).contains(&digits.len())) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (file, graph) = (folder.path().join("file"), folder.path().join("graph"));
    std::fs::write(&file, bytes).unwrap();
    std::fs::write(&graph, "0,1\n1,2\n2,3\n").unwrap();
    let (plain, given) = (Inputs { graph: Some(graph), ..Inputs::default() }, Some(file.clone()));
    for inputs in [
        Inputs { matrices: vec![(file, MatrixKind::Kernel)], ..Inputs::default() },
        Inputs { graph: given.clone(), ..Inputs::default() },
        Inputs { nodes: given.clone(), ..plain.clone() },
        Inputs { features: given.clone(), ..plain.clone() },
        Inputs { labels: given, ..plain },
    ] {
        let settings = Settings::default();
        let mut run = Run::new(&settings, &Silent).unwrap();
        if let Ok(graph) = run.read(&inputs, &ReadSettings::default(), None) {
            assert!(graph.links.edges().all(|(a, b, w)| a < b && w > 0.0 && w.is_finite()));
            let features = graph.attributes.features.iter();
            let mut entries = features.flat_map(|features| features.rows.entries());
            assert!(entries.all(|&(_, amount)| amount.is_finite() && amount != 0.0));
        }
    }
});
