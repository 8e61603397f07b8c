//! Changes to the data that must barely change the default method's clusters.

use std::fmt::Write;

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::sources::{Table, blobs, categories, cluster, planted_edges, texts};
use crate::graph::{Features, Graph, SparseRows};
use crate::metrics::Agreement;
use crate::tests::support::{graph, seeded};

/// The ARI between two runs, on the nodes of the first. Those have the lowest ids in both.
fn agreement(before: &Graph, after: &Graph) -> f64 {
    let [before, after] =
        [before, after].map(|graph| cluster(graph).model.clustering().unwrap().clone());
    assert!(before.sizes.len() > 1, "the source has groups");
    Agreement::new(&after.clusters[..before.clusters.len()], &before.clusters).unwrap().ari
}

fn tables(seed: u64, rows: usize) -> [Table; 3] {
    [blobs(seed, rows, 4, 5, 9.0), categories(seed, rows, 3, 6, 0.12), texts(seed, rows, 4, 0.3)]
}

/// Each group is high in a quarter of 48 features. A cell is 0 with the chance `zeros`.
fn measurements(seed: u64, zeros: f64, unit_of_first: f32) -> Graph {
    let (mut random, mut rows) = (ChaCha8Rng::seed_from_u64(seed), SparseRows::new(48));
    for node in 0..400 {
        let cell = |feature: u32| {
            let amount = 2.0 + random.random::<f32>() + 20.0 * f32::from(feature % 4 == node % 4);
            let unit = if feature == 0 { unit_of_first } else { 1.0 };
            (!random.random_bool(zeros)).then_some((feature, unit * amount))
        };
        rows.push(Vec::from_iter((0..48).filter_map(cell)));
    }
    let mut graph = Table::new("name", (0..400).map(|_| (0, "same".to_owned()))).graph();
    graph.labels = Some((0..400).map(|node| node % 4).collect());
    let names = (0..48).map(|feature| format!("f{feature:02}")).collect();
    graph.attributes.features = Some(Features { is_block: false, names, rows });
    graph
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn hubs_change_nothing(seed in 0..1000_u64, hubs in 1..20_usize, reach in 0.2..1.0) {
        let (mut edges, mut random) = (planted_edges(seed, &[150; 6], 4, 0.15), ChaCha8Rng::seed_from_u64(seed));
        let before = graph(&edges, "");
        for (hub, node) in (900..900 + hubs).flat_map(|hub| (0..900).map(move |node| (hub, node))) {
            if random.random_bool(reach) {
                writeln!(edges, "{hub},{node}").unwrap();
            }
        }
        prop_assert!(agreement(&before, &graph(&edges, "")) > 0.95);
    }

    #[test]
    fn repeated_rows_change_nothing(seed in 0..1000_u64) {
        for table in tables(seed, 200) {
            let evenly = (0..9).flat_map(|_| table.rows.clone());
            let unevenly = table.rows.iter().zip(0..).flat_map(|(row, index)| vec![row.clone(); index % 5]);
            for copies in [Vec::from_iter(evenly), Vec::from_iter(unevenly)] {
                let repeated = Table::new(&table.header, table.rows.iter().cloned().chain(copies));
                let ari = agreement(&table.graph(), &repeated.graph());
                prop_assert!(ari > 0.9, "{ari} for {}", table.header);
            }
        }
    }

    #[test]
    fn ten_times_the_rows_change_nothing(seed in 0..1000_u64) {
        for (few, many) in tables(seed, 300).into_iter().zip(tables(seed, 3000)) {
            let ari = agreement(&few.graph(), &many.graph());
            prop_assert!(ari > 0.9, "{ari} for {}", few.header);
        }
    }

    #[test]
    fn a_noise_column_changes_little(seed in 0..1000_u64) {
        let mut random = ChaCha8Rng::seed_from_u64(seed + 1);
        for (table, is_number) in tables(seed, 400).iter().flat_map(|table| [(table, true), (table, false)]) {
            let noisy = table.rows.iter().map(|(group, cells)| match is_number {
                true => (*group, format!("{cells},{:.3}", random.random::<f64>())),
                false => (*group, format!("{cells},n{}", random.random_range(0..3))),
            });
            let noisy = Table::new(&format!("{},noise", table.header), noisy);
            let ari = agreement(&table.graph(), &noisy.graph());
            prop_assert!(ari > 0.85, "{ari} for {} and a number: {is_number}", table.header);
        }
    }

    #[test]
    fn a_unit_changes_nothing_however_many_cells_are_zero(seed in 0..1000_u64) {
        for zeros in [0.0, 0.75] {
            let usual = measurements(seed, zeros, 1.0);
            prop_assert!(usual.attributes.features.as_ref().unwrap().are_measurements());
            prop_assert!(cluster(&usual).record.metrics.unwrap().agreement.unwrap().ari > 0.3);
            prop_assert!(agreement(&usual, &measurements(seed, zeros, 1024.0)) > 0.99);
        }
    }
}
