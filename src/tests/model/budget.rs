//! Training on a budget: its size, the coarser graph, and what the embedding must still show.

use std::sync::Arc;

use crate::cluster::coarsen::coarsen;
use crate::cluster::fused::{HeadStart, Request, Solver};
use crate::cluster::kmeans::kmeans;
use crate::cluster::network::Network;
use crate::compute::Backend;
use crate::embed::{Allowance, Budget};
use crate::generate::Planted;
use crate::graph::Graph;
use crate::metrics::Agreement;
use crate::model::Model;
use crate::pipeline::{Goal, Outcome, Run};
use crate::progress::Silent;
use crate::settings::{K, Method, Settings};
use crate::tests::support::{graph, on_threads};

fn links_alone(nodes: u32, groups: u32, link_noise: f64) -> Graph {
    Planted { link_noise, columns: 0, ..Planted::new(nodes, 5 * nodes, groups) }.graph().unwrap()
}

fn run(graph: &Graph, goal: Goal, method: Method, num_walks: Option<u32>) -> Outcome {
    let mut settings = Settings::new(method);
    (settings.embed.num_walks, settings.embed.dimensions) = (num_walks, 32);
    Run::new(&settings, &Silent).unwrap().compute(graph.clone(), goal).unwrap()
}

fn kmeans_nmi(model: &Model, k: usize) -> f64 {
    let clusters = kmeans(model.embedding.view(), k, 4, 0);
    Agreement::new(&clusters, model.graph.labels.as_ref().unwrap()).unwrap().nmi
}

#[test]
fn only_the_fused_method_has_a_budget_and_a_given_number_of_walks_is_obeyed() {
    for (nodes, method, given, walks) in [
        (300, Method::Fused, None, 10),
        (4000, Method::Fused, None, 3),
        (4000, Method::Fused, Some(5), 5),
        (4000, Method::Deepwalk, None, 10),
        (300, Method::AaCluster, Some(2), 2),
    ] {
        let graph = links_alone(nodes, 4, 0.1);
        let record = run(&graph, Goal::Embedding, method, given).record;
        let linked = graph.links.linked_nodes().count() as u64;
        assert_eq!(
            (record.tokens, record.settings.embed.num_walks),
            (41 * linked * u64::from(walks), Some(walks))
        );
        assert_eq!(record.budgeted, method == Method::Fused && given.is_none());
    }
}

#[test]
fn one_walk_a_node_learns_the_groups_under_every_method() {
    let graph = Planted { link_noise: 0.1, ..Planted::new(2000, 10_000, 5) }.graph().unwrap();
    for method in [Method::Deepwalk, Method::AaCluster] {
        let nmi = kmeans_nmi(&run(&graph, Goal::Embedding, method, Some(1)).model, 5);
        assert!(nmi > 0.9, "{nmi} under {method:?}");
    }
}

#[test]
fn a_large_graph_is_coarsened_and_its_faint_groups_still_show() {
    let graph = links_alone(50_000, 10, 0.4);
    let [one, three] = [1, 3]
        .map(|threads| on_threads(threads, || run(&graph, Goal::Embedding, Method::Fused, None)));
    assert!(one.record.tokens <= 41 * 24_000 && one.model.embedding == three.model.embedding);
    let nmi = kmeans_nmi(&one.model, 10);
    assert!(nmi > 0.8, "{nmi}");
}

#[test]
fn a_large_graph_gets_its_unequal_groups_and_a_random_one_gets_none() {
    let sizes = [20_000, 6000, 3000, 700, 300];
    let (mut edges, mut labels) = (String::new(), Vec::new());
    for (group, size) in (0..).zip(sizes) {
        let first = labels.len() as u32;
        for [a, b] in (Planted { seed: group.into(), ..Planted::new(size, 4 * size, 1) })
            .generate()
            .unwrap()
            .edges
        {
            edges += &format!("{} {}\n", first + a, first + b);
        }
        labels.resize((first + size) as usize, group);
    }
    edges.extend((0..30_000).map(|node| format!("{node} {}\n", (node * 7919 + 13) % 30_000)));
    let grouped = Graph { labels: Some(labels), ..graph(&edges, "") };
    let [one, three] = [1, 3]
        .map(|threads| on_threads(threads, || run(&grouped, K::Auto.into(), Method::Fused, None)));
    assert_eq!(one.model.clustering(), three.model.clustering());
    let nmi = one.record.metrics.unwrap().agreement.unwrap().nmi;
    assert!(one.record.k == Some(5) && nmi > 0.97, "{:?}, {nmi}", one.record.k);

    let random = run(&links_alone(26_000, 1, 1.0), K::Auto.into(), Method::Fused, None);
    assert_eq!(random.record.k, Some(1));
}

#[test]
fn weak_groups_in_a_large_sparse_graph_are_found() {
    let planted = Planted { link_noise: 0.45, columns: 0, ..Planted::new(40_000, 120_000, 4) };
    let record = run(&planted.graph().unwrap(), K::Auto.into(), Method::Fused, None).record;
    let ari = record.metrics.unwrap().agreement.unwrap().ari;
    assert!(record.k == Some(4) && ari > 0.4, "{:?}, {ari}", record.k);
}

#[test]
fn groups_that_take_turns_among_the_ids_are_not_lost_in_a_sample() {
    // With this many nodes, samples take about every second one.
    let half = Planted::new(35_000, 140_000, 1).generate().unwrap().edges;
    let both = half
        .iter()
        .flat_map(|[a, b]| [0, 1].map(|group| format!("{} {}\n", 2 * a + group, 2 * b + group)));
    let bridges = (0..2000).map(|node| format!("{} {}\n", 2 * node, 2 * node + 1));
    let labels = Some((0..70_000).map(|node| node % 2).collect());
    let graph = Graph { labels, ..graph(&String::from_iter(both.chain(bridges)), "") };
    let nmi = kmeans_nmi(&run(&graph, Goal::Embedding, Method::Fused, None).model, 2);
    assert!(nmi > 0.95, "{nmi}");
}

#[test]
fn coarsening_stops_at_its_limit_and_keeps_sets_connected() {
    let network = Network::of_links(&links_alone(5000, 5, 0.2).links);
    let (sets, coarse) = coarsen(network.clone(), 700, 0);
    assert_eq!(coarse.nodes().filter(|&set| !coarse.arcs(set).is_empty()).count(), 700);
    assert_eq!(network.pieces(&sets), sets);
}

#[test]
fn a_large_graph_of_pairs_is_still_trained_on() {
    let pairs = graph(
        &String::from_iter((0..25_000).map(|pair| format!("{} {}\n", 2 * pair, 2 * pair + 1))),
        "",
    );
    let embedding = Arc::clone(&run(&pairs, Goal::Embedding, Method::Fused, None).model.embedding);
    let cosine = |a: usize, b: usize| embedding.row(a).dot(&embedding.row(b));
    assert!(
        (0..500)
            .all(|pair| cosine(2 * pair, 2 * pair + 1) > 0.99
                && cosine(2 * pair, 2 * pair + 2) < 0.9)
    );
}

#[test]
fn the_model_holds_a_byte_a_value_and_gives_the_same_vectors_back() {
    let graph = Planted::new(2000, 8000, 4).graph().unwrap();
    let model =
        Run::new(&Settings::default(), &Silent).unwrap().compute(graph, K::Auto).unwrap().model;
    let mut file = Vec::new();
    model.write(&mut file).unwrap();
    // As floats, the vectors alone would take 512 bytes a node.
    assert!(file.len() < 2000 * (128 + 180), "{}", file.len());
    assert_eq!(Model::read(std::io::Cursor::new(file)).unwrap().embedding, model.embedding);
}

#[test]
fn a_card_trains_on_every_node_and_less_the_larger_the_graph() {
    let settings = Settings::default().embed;
    for (nodes, walks) in [(100_000, [10, 10]), (317_080, [10, 4]), (10_000_000, [1, 1])] {
        let budgets = [false, true].map(|is_for_clusters| {
            Budget::new(&settings, nodes, Allowance::of_card(is_for_clusters))
        });
        assert_eq!(
            budgets.map(|budget| (budget.nodes, budget.settings.walks_a_node())),
            walks.map(|walks| (nodes, walks))
        );
    }
}

#[test]
fn a_head_start_changes_neither_the_clusters_nor_the_levels() {
    for link_noise in [0.1, 0.6] {
        let graph = Planted { link_noise, ..Planted::new(1500, 6000, 6) }.graph().unwrap();
        let model = run(&graph, Goal::Embedding, Method::Fused, None).model;
        let views = model.trained().unwrap().views().unwrap();
        let head_start = HeadStart::new(&graph, &views.balance, 0, true, &Silent).unwrap();
        let solvers = [
            Solver::after(head_start, &graph, views, Backend::cpu(), &Silent),
            Solver::new(&graph, views, 0, Backend::cpu(), &Silent).unwrap(),
        ];
        let [early, plain] = solvers.map(|solver| solver.solve(&Request::default(), None).unwrap());
        assert_eq!((early.clustering, early.levels), (plain.clustering, plain.levels));
    }
}
