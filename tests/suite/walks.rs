use std::collections::BTreeMap;

use kithmap::embed::walk::Walks;
use kithmap::embed::{Backend, EmbedSettings};
use kithmap::generate::Planted;
use kithmap::gpu::Tuning;
use kithmap::graph::Graph;
use kithmap::progress::Silent;
use kithmap::weigh::{SIMILARITY_FLOOR, Transitions, similarities};

use crate::support::{cpu, gpu, graph, weighted};

/// Whether steps follow `weight` (of an arc), by a chi-square test at about the 0.001 level.
fn steps_follow(graph: &Graph, transitions: &Transitions, weight: impl Fn(usize) -> f64) -> bool {
    let settings = EmbedSettings { num_walks: 2000, ..EmbedSettings::default() };
    let walks = Walks::new(transitions, &settings).unwrap();
    let mut counts = BTreeMap::new();
    for walk in walks.generate(cpu(), 0..walks.count()).unwrap().chunks(walks.tokens()) {
        walk.windows(2).for_each(|step| *counts.entry((step[0], step[1])).or_insert(0.0) += 1.0);
    }
    let links = &graph.links;
    let (mut statistic, mut freedom) = (0.0, 0.0_f64);
    for node in links.linked_nodes() {
        let seen =
            links.neighbours(node).iter().map(|&next| counts.remove(&(node, next)).unwrap_or(0.0));
        let seen: Vec<f64> = seen.collect();
        let per_weight = seen.iter().sum::<f64>() / links.arcs(node).map(&weight).sum::<f64>();
        for (seen, expected) in
            seen.iter().zip(links.arcs(node).map(|arc| weight(arc) * per_weight))
        {
            statistic += (seen - expected).powi(2) / expected;
        }
        freedom += links.degree(node) as f64 - 1.0;
    }
    assert!(counts.is_empty(), "a step left the edges");
    // Wilson and Hilferty's approximation of the quantile.
    statistic
        <= freedom * (1.0 - 2.0 / (9.0 * freedom) + 3.09 * (2.0 / (9.0 * freedom)).sqrt()).powi(3)
}

#[test]
fn step_frequencies_pass_a_chi_square_test() {
    let edges = "a,b,1\na,c,2\na,d,7\na,e,0.5\nb,c,3\nc,d,1\nd,e,4\nb,e,2\ne,f,1\n";
    let graph =
        graph(edges, "id,colour\na,red\nb,red\nc,blue\nd,blue\ne,red\nf,green\nalone,red\n");
    let similar = similarities(&graph, 1, 0, &Silent).unwrap();
    let given = |arc| graph.links.weight(arc);
    let both = |arc| given(arc) * (f64::from(similar[arc]) + SIMILARITY_FLOOR);
    assert!(steps_follow(&graph, &Transitions::new(&graph.links, None), given));
    assert!(steps_follow(&graph, &weighted(&graph), both));
    let slightly_off = |arc| both(arc) * if arc == 2 { 1.1 } else { 1.0 };
    assert!(!steps_follow(&graph, &weighted(&graph), slightly_off), "the test has no power");

    let plain = Planted::new(30, 90, 2).graph().unwrap();
    assert!(steps_follow(&plain, &Transitions::new(&plain.links, None), |_| 1.0));
}

#[test]
fn cpu_and_shader_walks_equal_the_reference() {
    // The hub has over 2¹⁶ links, which exercises all of the shader's wide multiplication.
    let graph = Planted { hub_degree: 70_000, columns: 1, ..Planted::new(71_000, 75_000, 3) }
        .graph()
        .unwrap();
    let settings =
        EmbedSettings { num_walks: 2, walk_length: 7, seed: u64::MAX, ..EmbedSettings::default() };
    let whole = gpu();
    let sharded =
        whole.tuned(Tuning { binding_bytes: 1 << 20, dispatch_width: 100, ..whole.tuning });
    for transitions in [Transitions::new(&graph.links, None), weighted(&graph)] {
        let walks = Walks::new(&transitions, &settings).unwrap();
        let run = |backend| {
            (walks.generate(backend, 60_001..140_000).unwrap(), walks.frequencies(backend).unwrap())
        };
        let expected = run(Backend::Reference);
        for backend in [cpu(), Backend::Gpu(&whole), Backend::Gpu(&sharded)] {
            assert!(run(backend) == expected, "{backend:?}");
        }
    }
}

#[test]
fn every_linked_node_starts_a_walk_in_each_round() {
    let graph = graph("a,b\nb,c\nd,e\n", "id\nalone\na\nb\n");
    let transitions = Transitions::new(&graph.links, None);
    let walks = Walks::new(&transitions, &EmbedSettings::default()).unwrap();
    let nodes = walks.generate(cpu(), 0..walks.count()).unwrap();
    assert_eq!(nodes.len(), 5 * 10 * 41);
    for round in nodes.chunks(5 * 41) {
        let mut starts: Vec<_> =
            round.iter().step_by(41).map(|&node| graph.ids.get(node)).collect();
        starts.sort_unstable();
        assert_eq!(starts, ["a", "b", "c", "d", "e"]);
    }
}
