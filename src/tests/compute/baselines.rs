//! SA-Cluster and BAGC.

use std::fmt::Write;

use crate::cluster::baselines::bagc::{Inference, bagc};
use crate::cluster::baselines::sa_cluster::{Augmented, RESTART, STEPS, sa_cluster};
use crate::generate::Planted;
use crate::graph::Graph;
use crate::metrics::Agreement;
use crate::progress::Silent;
use ndarray::{Array2, Axis, s};

use crate::tests::support::{assert_near, graph};

#[test]
fn sa_clusters_closeness_equals_a_dense_calculation() {
    let graph = graph(
        "0 1 1\n1 2 3\n2 0 2\n2 3 2\n",
        "id,colour,tags\n0,red,a;b\n1,red,a\n2,,b\n3,blue,a;b\n4,blue,\n",
    );
    let mut augmented = Augmented::new(&graph);
    augmented.weights = vec![1.5, 0.5];
    // The nodes, and then the vertices red, blue, a and b. The links' mean weight is 2.
    let mut steps = Array2::<f32>::zeros((9, 9));
    let links = [(0, 1, 0.5), (1, 2, 1.5), (2, 0, 1.0), (2, 3, 1.0)];
    let colours = [(0, 5, 1.5), (1, 5, 1.5), (3, 6, 1.5), (4, 6, 1.5)];
    let tags = [(0, 7, 0.25), (0, 8, 0.25), (1, 7, 0.5), (2, 8, 0.5), (3, 7, 0.25), (3, 8, 0.25)];
    for (a, b, weight) in links.into_iter().chain(colours).chain(tags) {
        (steps[(a, b)], steps[(b, a)]) = (weight, weight);
    }
    steps = &steps / &steps.sum_axis(Axis(1)).insert_axis(Axis(1));
    let (mut power, mut expected) = (Array2::eye(9), Array2::<f32>::zeros((9, 9)));
    for length in 1..=STEPS {
        power = power.dot(&steps);
        expected.scaled_add(RESTART * (1.0 - RESTART).powi(length as i32), &power);
    }
    let errors = augmented.columns(&[0, 1, 2, 3, 4]) - expected.slice(s![..5, ..5]);
    assert!(errors.iter().all(|error| error.abs() < 1e-6), "{errors}");
}

#[test]
fn bagcs_bound_never_falls() {
    for seed in 0..5 {
        let graph =
            Planted { seed, link_noise: 0.5, column_noise: 0.7, ..Planted::new(150, 400, 3) }
                .graph()
                .unwrap();
        let (values, start) =
            (graph.attributes.unit_vectors(150), Vec::from_iter((0..150).map(|node| node % 5)));
        let mut inference = Inference::new(&graph, &values, &start, 4);
        let bounds: Vec<f64> = (0..25).map(|_| inference.round()).collect();
        assert!(
            bounds.windows(2).all(|pair| pair[1] >= pair[0] - 1e-8)
                && bounds[24] > bounds[0] + 50.0,
            "{bounds:?}"
        );
    }
}

#[test]
fn bagcs_bound_is_the_likelihood_of_a_certain_partition() {
    let graph = graph("a b\nb c\n", "id,colour\na,red\nb,red\nc,blue\n");
    let values = graph.attributes.unit_vectors(3);
    // The sizes 2 and 1; the colours of each; the pairs within the first, and between the two.
    let likelihood: f64 = 1.0 / 12.0 * (1.0 / 3.0 * 1.0 / 2.0) * (1.0 / 2.0 * 1.0 / 6.0);
    assert_near(Inference::new(&graph, &values, &[0, 0, 1], 2).round(), likelihood.ln(), 1e-10);
}

/// Two linked communities, each of two groups that only a column tells apart.
fn crossed() -> Graph {
    let (halves, mut edges, mut nodes) = (
        Planted { link_noise: 0.02, ..Planted::new(400, 2000, 2) }.generate().unwrap(),
        String::new(),
        "id,colour\n".to_owned(),
    );
    halves.edges.iter().for_each(|[a, b]| writeln!(edges, "{a} {b}").unwrap());
    let labels = Vec::from_iter((0..400).map(|node| 2 * halves.groups[node as usize] + node % 2));
    labels.iter().enumerate().for_each(|(node, label)| writeln!(nodes, "{node},c{label}").unwrap());
    Graph { labels: Some(labels), ..graph(&edges, &nodes) }
}

fn nmi(graph: &Graph, clusters: &[u32]) -> f64 {
    Agreement::new(clusters, graph.labels.as_ref().unwrap()).unwrap().nmi
}

#[test]
fn both_find_groups_that_only_the_attributes_or_only_the_links_tell_apart() {
    // To BAGC, any mixture explains a lone column equally well, so only two hold for every seed.
    let planted = Planted { column_noise: 0.0, columns: 2, ..Planted::new(400, 2400, 4) };
    let by_attributes = (0..12).map(|seed| (Planted { link_noise: 1.0, seed, ..planted }, 0.99));
    let by_links = (Planted { link_noise: 0.03, columns: 0, ..planted }, 0.95);
    let by_one_column = (Planted { link_noise: 1.0, columns: 1, ..planted }, 0.99);
    let graphs = by_attributes
        .chain([by_links, by_one_column])
        .map(|(planted, least)| (planted.graph().unwrap(), least));
    for (number, (graph, least)) in graphs.chain([(crossed(), 0.75)]).enumerate() {
        for baseline in [sa_cluster, bagc] {
            let nmi = nmi(&graph, &baseline(&graph, 4, 0, &Silent).unwrap().clusters);
            assert!(nmi > least, "{nmi} on graph {number}");
        }
    }
}

#[test]
fn the_vote_moves_weight_from_a_random_column_to_a_real_one() {
    let planted = Planted { link_noise: 0.1, ..Planted::new(300, 1500, 3) }.generate().unwrap();
    let edges = String::from_iter(planted.edges.iter().map(|[a, b]| format!("{a} {b}\n")));
    let row = |(node, group)| format!("{node},g{group},r{}\n", node / 3 % 5);
    let nodes = String::from_iter(planted.groups.iter().enumerate().map(row));
    let graph = graph(&edges, &format!("id,real,random\n{nodes}"));
    let mut augmented = Augmented::new(&graph);
    augmented.cluster(3, 0, &Silent).unwrap();
    let [real, random] = augmented.weights[..] else { panic!("there are two columns") };
    assert!(real > 2.0 * random, "{real} and {random}");
    assert_near((real + random).into(), 2.0, 1e-5);
}
