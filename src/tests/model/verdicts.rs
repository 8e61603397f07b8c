//! Whether the default method finds groups where there are some, and only there.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::sources::{
    Table, blobs, categories, clique, cluster, cluster_into, normal, planted_edges, texts,
};
use crate::cluster::fused::Structure;
use crate::graph::Graph;
use crate::settings::K;
use crate::tests::support::graph;

#[track_caller]
fn assert_finds(graph: &Graph, k: usize, least_ari: f64) {
    let record = cluster(graph).record;
    let ari = record.metrics.unwrap().agreement.unwrap().ari;
    assert_eq!((record.k, record.structure), (Some(k), Some(Structure::Clear)), "ARI {ari}");
    assert!(ari >= least_ari, "{ari}");
    assert_eq!(cluster_into(graph, K::Fixed(k)).record.forced, Some(false));
}

#[test]
fn blobs_are_clear_at_any_size_and_in_one_column() {
    for (rows, groups, columns) in [(30, 2, 2), (200, 5, 2), (900, 3, 1), (3000, 4, 20)] {
        assert_finds(&blobs(1, rows, groups, columns, 20.0).graph(), groups as usize, 1.0);
    }
    let forced = cluster_into(&blobs(1, 600, 3, 2, 20.0).graph(), K::Fixed(5)).record;
    assert_eq!((forced.structure, forced.forced), (Some(Structure::Clear), Some(true)));
}

#[test]
fn a_gap_that_chance_left_does_not_split_a_small_blob() {
    (0..12).for_each(|seed| assert_finds(&blobs(seed, 300, 4, 2, 10.0).graph(), 4, 1.0));
}

#[test]
fn a_few_far_rows_are_a_group() {
    let table = Table::drawn((0, 6000, 200), ("x", 4), |group, _, random| {
        format!("{:.4}", 15.0 * f64::from(group == 0) + normal(random))
    });
    let rows = table.rows.into_iter().map(|(group, cells)| (u32::from(group == 0), cells));
    assert_finds(&Table::new(&table.header, rows).graph(), 2, 1.0);
}

#[test]
fn two_rings_are_two_groups() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let point = |row: u32| {
        let (sine, cosine) = random.random_range(0.0..std::f64::consts::TAU).sin_cos();
        let radius = 10.0 + 15.0 * f64::from(row % 2) + normal(&mut random);
        (row % 2, format!("{:.3},{:.3}", radius * sine, radius * cosine))
    };
    let graph = Table::new("x,y", (0..1500).map(point)).graph();
    assert!(cluster_into(&graph, K::Auto).record.structure == Some(Structure::Clear));
    assert!(
        cluster_into(&graph, K::Fixed(2)).record.metrics.unwrap().agreement.unwrap().ari > 0.99
    );
}

#[test]
fn categories_and_texts_are_found_however_often_their_rows_repeat() {
    assert_finds(&categories(0, 10_000, 3, 4, 0.15).graph(), 3, 0.85);
    let topics = texts(0, 120, 3, 0.1);
    let stock = std::iter::repeat_n((3, "thanks again dear sender".to_owned()), 200);
    assert_finds(&Table::new("text", topics.rows.into_iter().chain(stock)).graph(), 4, 0.99);
}

#[test]
fn columns_count_where_the_links_join_unlike_nodes() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let edge = |_| {
        format!("{},{}\n", 2 * random.random_range(0..400), 2 * random.random_range(0..400) + 1)
    };
    let (edges, table) = (String::from_iter((0..3200).map(edge)), categories(0, 800, 2, 5, 0.15));
    assert_finds(&Graph { labels: table.graph().labels, ..graph(&edges, &table.text()) }, 2, 0.9);
}

#[test]
fn separate_triangles_and_many_noisy_groups_are_clear() {
    let triangles = String::from_iter((0..100).map(|group| clique(3 * group..3 * group + 3)));
    let labels = |nodes: u32, size: u32| Some((0..nodes).map(|node| node / size).collect());
    assert_finds(&Graph { labels: labels(300, 3), ..graph(&triangles, "") }, 100, 1.0);
    let noisy = graph(&planted_edges(0, &[600; 20], 4, 0.5), "");
    assert_finds(&Graph { labels: labels(12_000, 600), ..noisy }, 20, 0.6);
}

#[test]
fn data_without_groups_have_none() {
    for seed in 0..3 {
        let mut shared = 0.0;
        let correlated = Table::drawn((seed, 1000, 1), ("x", 20), |_, column, random| {
            shared = if column % 5 == 0 { normal(random) } else { shared };
            format!("{:.4}", shared + 0.5 * normal(random))
        });
        let rounded = Table::drawn((seed, 1000, 1), ("x", 2), |_, _, random| {
            format!("{:.1}", 0.3 * normal(random))
        });
        let tables =
            [correlated, rounded, categories(seed, 1000, 1, 5, 1.0), texts(seed, 500, 1, 1.0)];
        for table in tables {
            let record = cluster(&table.graph()).record;
            assert_eq!(
                (record.k, record.structure),
                (Some(1), Some(Structure::None)),
                "{}",
                table.header
            );
        }
        let uniform = Table::drawn((seed, 1000, 1), ("x", 3), |_, _, random| {
            format!("{:.4}", random.random::<f64>())
        });
        assert_ne!(cluster(&uniform.graph()).record.structure, Some(Structure::Clear));
    }
}
