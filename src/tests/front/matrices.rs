//! MatrixMarket, .npz and .npy, as graphs and as features.

use crate::read::{FeatureRows, ReadSettings};

use super::formats::sample;
use crate::tests::support::{Files, cells, edge_texts, feature_texts, graph};

pub const MARKET: &str =
    "%%MatrixMarket matrix coordinate real symmetric\n%note\n4 4 3\n2 1 1.5\n3 2 2e0\n4 4 1\n";

#[test]
fn adjacency_matrices_keep_their_isolated_nodes() {
    for name in ["csr.npz", "csc.npz", "coo.npz", "adjacency.npy"] {
        let graph = Files::of(&sample(name)).graph();
        assert_eq!(
            (edge_texts(&graph), graph.node_count()),
            (vec!["0-1:1.5".into(), "1-2:2".into()], 4),
            "{name}"
        );
    }
    let dense = "%%MatrixMarket matrix array real symmetric\n4 4\n0\n1.5\n0\n0\n0\n2\n0\n0\n0\n1\n";
    let mirrored =
        "%%MatrixMarket matrix coordinate real general\n4 4 4\n2 1 1.5\n1 2 1.5\n3 2 2\n2 3 2\n";
    for graph in [graph(mirrored, ""), graph(MARKET, ""), graph(dense, "")] {
        assert_eq!(
            (edge_texts(&graph), graph.node_count()),
            (vec!["1-2:1.5".into(), "2-3:2".into()], 4)
        );
    }
    let pattern =
        graph("%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 1\n2 3\n", "");
    assert_eq!(edge_texts(&pattern), ["1-2:1", "2-3:1"]);
}

#[test]
fn a_benchmark_archive_gives_names_features_and_labels_that_are_not_trained_on() {
    let graph = Files::of(&sample("benchmark.npz")).graph();
    assert_eq!(edge_texts(&graph), ["a-b:1", "b-c:1"]);
    assert_eq!(feature_texts(&graph), ["a:0=1", "b:2=2", "c:1=3"]);
    assert_eq!(cells(&graph, "labels"), ["yes", "no", "yes", "no"]);
    assert_eq!(graph.attributes.used_columns().count(), 0);
}

#[test]
fn feature_rows_follow_numeric_ids_or_else_the_listed_order() {
    for features in [sample("features.npy"), sample("features.npz")] {
        let files = |edges, nodes| Files { features: &features, ..Files::new(edges, nodes) };
        assert_eq!(feature_texts(&files("2,1\n1,0\n", "").graph()), ["0:0=1", "1:2=2", "2:1=3"]);
        assert_eq!(feature_texts(&files("4,1\n", "").graph()), ["1:0=1", "2:2=2", "3:1=3"]);
        assert_eq!(
            feature_texts(&files("a,b\n", "id\nd\nc\nb\na\n").graph()),
            ["b:1=3", "c:2=2", "d:0=1"]
        );
        assert_eq!(
            feature_texts(&files(super::formats::PAJEK, "").graph()),
            ["a:0=1", "b:2=2", "c:1=3"]
        );
        files("a,b\nc,d\n", "").is_refused("cannot match the 4 rows");
        files("0,9\n", "").is_refused("cannot match the 4 rows");

        let doubtful = files("0,1\n", "id\n3\n2\n1\n0\n");
        doubtful.is_refused("--feature-rows");
        for (rows, first) in [(FeatureRows::Id, "0:0=1"), (FeatureRows::Order, "1:1=3")] {
            let graph = doubtful
                .read_with(&ReadSettings { feature_rows: Some(rows), ..Default::default() });
            assert_eq!(feature_texts(&graph.unwrap())[0], first);
        }
    }
    let features = b"%%MatrixMarket matrix coordinate integer general\n4 9 2\n1 9 5\n3 1 -1\n";
    assert_eq!(
        feature_texts(&Files { features, ..Files::new(MARKET, "") }.graph()),
        ["1:9=5", "3:1=-1"]
    );
}

#[test]
fn bad_matrices_are_refused() {
    for (text, words) in [
        (MARKET.replace("4 4 1\n", ""), "declares 3 entries but has 2"),
        (MARKET.replace("3 2 2e0", "0 2 1"), "line 5: row 0, column 2: outside"),
        (MARKET.replace("2e0", "-2"), "line 5: row 3, column 2: the weight -2 is negative"),
        (MARKET.replace("4 4 3", "4 5 3"), "not square"),
        (MARKET.replace("real", "complex"), "this kind of matrix is not read"),
    ] {
        Files::new(&text, "").is_refused(words);
    }
    Files::of(&sample("objects.npy")).is_refused("never unpickled");
    for name in ["adjacency.npy", "csr.npz"] {
        let whole = sample(name);
        Files::of(&whole[..whole.len() - 30]).is_refused("cut short");
    }
    Files { features: b"id,x,y\na,0.5,1.5\n", ..Files::new("a,b\n", "") }
        .is_refused("goes to --nodes");
}
