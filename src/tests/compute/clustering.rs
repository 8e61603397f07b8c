//! k-medoids, and clustering from end to end.

use crate::cluster::points::unit_rows;
use crate::cluster::{Placement, cluster, kmedoids};
use crate::device::DeviceChoice;
use crate::generate::Planted;
use crate::metrics::Agreement;
use crate::pipeline::Run;
use crate::progress::Silent;
use crate::settings::{Clusterer, Method, Settings};
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::tests::support::{OBJECTIVES, assert_near, graph, on_threads, seeded};

fn unit(vectors: &Array2<f32>) -> Array2<f32> {
    unit_rows(vectors, &Vec::from_iter(0..vectors.nrows() as u32))
}

fn loss(points: &Array2<f32>, medoids: impl Iterator<Item = usize> + Clone) -> f64 {
    let distance = |a: usize, b: usize| 1.0 - f64::from(points.row(a).dot(&points.row(b)));
    (0..points.nrows())
        .map(|point| medoids.clone().map(|m| distance(point, m)).fold(2.0, f64::min))
        .sum()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn kmedoids_finds_what_exhaustive_search_does(
        rows in prop::collection::vec(prop::array::uniform3(-1.0..1.0_f32), 1..12),
        k in 1..6_usize,
    ) {
        let (points, k) = (unit(&Array2::from(rows.clone())), k.min(rows.len()));
        let subsets = (0..1_u32 << rows.len()).filter(|subset| subset.count_ones() as usize == k);
        let members = |subset: u32| (0..rows.len()).filter(move |point| subset >> point & 1 == 1);
        let optimum = subsets.map(|subset| loss(&points, members(subset))).fold(f64::MAX, f64::min);
        let found = kmedoids(points.view(), k, 0, &Silent).unwrap();
        assert_near(loss(&points, found.medoids.iter().copied()), optimum, 1e-4);
        let assigned = found.clusters.iter().enumerate();
        let distances = assigned.map(|(point, &c)| 1.0 - points.row(point).dot(&points.row(found.medoids[c as usize])));
        assert_near(distances.sum::<f32>().into(), optimum, 1e-4);
    }
}

#[test]
fn sampling_finds_the_groups_of_a_large_input_at_any_thread_count() {
    let groups: Vec<u32> = (0..20_000).map(|point: u32| point % 101 % 12).collect();
    let value = |(point, at): (usize, usize)| {
        f32::from(groups[point] as usize == at) + 0.25 * ((point * 31 + at * at * 17) as f32).sin()
    };
    let points = unit(&Array2::from_shape_fn((groups.len(), 12), value));
    let [one, five] = [1, 5]
        .map(|threads| on_threads(threads, || kmedoids(points.view(), 12, 0, &Silent).unwrap()));
    assert_eq!(Agreement::new(&one.clusters, &groups).unwrap().accuracy, Some(1.0));
    assert_eq!((one.medoids, one.clusters), (five.medoids, five.clusters));
}

#[test]
fn equal_points_still_fill_every_cluster() {
    let mut clusters =
        kmedoids(unit(&Array2::ones((9, 4))).view(), 4, 0, &Silent).unwrap().clusters;
    clusters.sort_unstable();
    clusters.dedup();
    assert_eq!(clusters, [0, 1, 2, 3]);
}

#[test]
fn isolated_nodes_go_by_their_attributes_or_else_to_the_largest_cluster() {
    let nodes = "id,colour\na,red\nb,red\nc,blue\nd,blue\ne,blue\nx,blue\ny,\nz,green\n";
    let graph = graph("a,b\nb,c\nd,e\n", nodes);
    // The isolated nodes' own vectors point the wrong way, and must not count.
    let (big, small) = ([1.0, 0.0], [0.0, 1.0]);
    let found = cluster(
        &graph,
        &array![big, big, big, small, small, big, small, small],
        |node| node < 5,
        (Clusterer::Kmedoids, 2),
        0,
        crate::tests::support::cpu(),
        &Silent,
    )
    .unwrap();
    assert_eq!(found.clusters, [0, 0, 0, 1, 1, 1, 0, 0]);
    assert_eq!(
        found.placements[4..],
        [Placement::Links, Placement::Attributes, Placement::Size, Placement::Size]
    );
    assert_eq!(found.sizes, [5, 3]);
}

#[test]
fn awkward_graphs_give_finite_results_on_every_device() {
    let star: String = (1..20).map(|leaf| format!("0,{leaf}\n")).collect();
    let path: String = (1..20).map(|node| format!("{},{node}\n", node - 1)).collect();
    let graphs = [
        graph(&star, ""),
        graph(&path, ""),
        graph("0,1\n", ""),
        graph("0,1\n1,2\n3,4\n5,6\n6,7\n5,7\n", "id,colour\n0,a\n1,b\n2,a\n3,c\n8,a\n9,\n"),
        graph("0,1,1e30\n1,2,1e-30\n2,3,1e308\n3,0,1e308\n4,0,0\n", ""),
    ];
    for device in [DeviceChoice::Reference, DeviceChoice::Cpu, DeviceChoice::Auto] {
        for (graph, objective) in
            graphs.iter().flat_map(|graph| OBJECTIVES.map(|objective| (graph, objective)))
        {
            let method = if objective == OBJECTIVES[0] { Method::Fused } else { Method::AaCluster };
            let mut settings = Settings::new(method);
            (settings.embed.objective, settings.embed.dimensions, settings.embed.num_walks) =
                (objective, 8, Some(3));
            settings.device.device = device;
            settings.device.adapter = (device == DeviceChoice::Auto).then(|| "0".into());
            let outcome =
                Run::new(&settings, &Silent).unwrap().compute(graph.clone(), Some(2..=2)).unwrap();
            assert!(outcome.model.embedding.iter().all(|value| value.abs() < 10.0));
            assert!(outcome.record.metrics.unwrap().modularity.is_finite());
            let sizes = outcome.model.clustering().unwrap().sizes.clone();
            assert!(
                sizes[0] >= sizes[1] && sizes[1] > 0 && sizes[0] + sizes[1] == graph.node_count()
            );
        }
    }
}

#[test]
fn planted_groups_are_found_and_attributes_help() {
    let graph = Planted { link_noise: 0.45, column_noise: 0.2, ..Planted::new(1200, 4800, 6) }
        .graph()
        .unwrap();
    for objective in OBJECTIVES {
        let [with, without] = [Method::AaCluster, Method::Deepwalk].map(|method| {
            let mut settings = Settings::new(method);
            (settings.embed.objective, settings.embed.dimensions) = (objective, 32);
            Run::new(&settings, &Silent)
                .unwrap()
                .compute(graph.clone(), Some(6..=6))
                .unwrap()
                .record
                .metrics
                .unwrap()
        });
        let nmi = [&with, &without].map(|metrics| metrics.agreement.unwrap().nmi);
        assert!(nmi[0] > 0.7 && nmi[0] > nmi[1] + 0.1 && nmi[1] > 0.2, "{objective:?}: {nmi:?}");
        assert!(with.entropy < without.entropy);
    }
}
