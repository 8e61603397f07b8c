//! The parts of the fused method's last step, each against a plain calculation.

use ndarray::Array2;
use proptest::prelude::*;

use crate::cluster::connect::connected;
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::evidence::Evidence;
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::nearest::highest_scoring;
use crate::generate::Planted;
use crate::graph::Csr;
use crate::metrics::{density_and_modularity, filled};
use crate::tests::support::{assert_near, on_threads, seeded};

fn small_graphs() -> impl Strategy<Value = Csr> {
    (2..40_u32).prop_flat_map(|nodes| {
        prop::collection::vec([0..nodes, 0..nodes], 1..120).prop_map(move |mut pairs| {
            pairs.retain(|[a, b]| a != b);
            pairs.push([0, 1]);
            Csr::from_pairs(nodes as usize, pairs)
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn leiden_leaves_connected_clusters_that_no_merger_improves(links in small_graphs(), seed in 0..4_u64) {
        let network = Network::of_links(&links);
        let found = leiden(&network, 1.0, seed);
        let modularity = |partition: &Partition| density_and_modularity(&links, &partition.clusters).1;
        prop_assert!((network.modularity(&found) - modularity(&found)).abs() < 1e-5);
        prop_assert_eq!(network.pieces(&found).k, found.k);
        for (kept, gone) in (0..found.k).flat_map(|gone| (0..gone).map(move |kept| (kept, gone))) {
            let mut groups = Partition::singletons(found.k);
            groups.clusters[gone] = kept as u32;
            prop_assert!(modularity(&found.grouped(&groups)) <= modularity(&found) + 1e-5);
        }
    }

    #[test]
    fn a_dendrogram_has_nested_cuts_at_every_k(links in small_graphs()) {
        let network = Network::of_links(&links);
        for linkage in [Linkage::Ratio, Linkage::Modularity] {
            let dendrogram = Dendrogram::new(&network, linkage);
            for k in 1..links.node_count() {
                let (coarse, fine) = (dendrogram.cut(k), dendrogram.cut(k + 1));
                prop_assert_eq!(coarse.k, k);
                prop_assert_eq!(&fine.grouped(&fine.grouping_in(&coarse)), &coarse);
            }
        }
    }

    #[test]
    fn any_partition_can_be_made_connected(links in small_graphs(), k in 1..6_u32) {
        let network = Network::of_links(&links);
        let mended = connected(&network, &Partition::from_labels(links.nodes().map(|node| node % k).collect()));
        prop_assert_eq!(network.pieces(&mended).k, mended.k);
    }
}

/// It is large enough for moves to be planned in parallel.
#[test]
fn leiden_finds_planted_groups_alike_at_any_thread_count() {
    let graph = Planted { columns: 0, ..Planted::new(40_000, 200_000, 20) }.graph().unwrap();
    let network = Network::of_links(&graph.links);
    let [one, five] = [1, 5].map(|threads| on_threads(threads, || leiden(&network, 1.0, 3)));
    assert_eq!(one, five);
    let planted = network.modularity(&Partition::from_labels(graph.labels.unwrap()));
    assert!(
        network.modularity(&one) > planted - 0.002,
        "{} against {planted}",
        network.modularity(&one)
    );
}

#[test]
fn offsets_move_the_nearest_centre() {
    let points =
        Array2::from_shape_fn((23, 3), |(row, column)| ((row * 7 + column * 3) % 11) as f32);
    let centres =
        Array2::from_shape_fn((19, 3), |(row, column)| ((row * 5 + column * column) % 13) as f32);
    let offsets = centres.map_axis(ndarray::Axis(1), |centre| -centre.dot(&centre) / 2.0);
    let scores = points.dot(&centres.t()) + &offsets;
    for (found, scores) in
        highest_scoring(points.view(), centres.view(), offsets.view()).iter().zip(scores.rows())
    {
        assert_eq!(
            (found.row as usize, found.product),
            crate::best::highest(scores.iter().copied())
        );
    }
}

/// On a tree, clusters explain the links exactly as well as none do.
#[test]
fn belief_propagation_finds_no_evidence_in_a_tree() {
    let links = Csr::from_pairs(500, (1..500).map(|node| [node, (node - 1) / 2]).collect());
    let evidence = Evidence::of_links(Network::of_links(&links));
    let start = leiden(&evidence.links, 0.2, 0);
    let posterior = evidence.propagate(&start.clusters, start.k, 0.0, (200, 0.004));
    assert!(start.k > 3 && evidence.links.modularity(&start) > 0.7);
    assert_near(
        posterior.log_evidence + evidence.cost_of_clusters(filled(&posterior.clusters, start.k)),
        0.0,
        15.0,
    );
}
