//! Random walks, against their probabilities and across back ends.

use std::collections::BTreeMap;

use crate::compute::Backend;
use crate::compute::gpu::Tuning;
use crate::embed::check::{TOLERANCE, training_difference};
use crate::embed::skipgram::Training;
use crate::embed::walk::{Walks, visited};
use crate::embed::{EmbedSettings, embed};
use crate::generate::Planted;
use crate::graph::Graph;
use crate::progress::Silent;
use crate::read::ReadSettings;
use crate::weigh::{Bias, SIMILARITY_FLOOR, Steps, Transitions, similarities};

use crate::tests::support::{Files, OBJECTIVES, cpu, gpu, graph, weighted};

/// Whether steps follow `weight` (of an arc), by a chi-square test at about the 0.001 level.
fn steps_follow(graph: &Graph, transitions: &Transitions, weight: impl Fn(usize) -> f64) -> bool {
    let settings = EmbedSettings { num_walks: Some(2000), ..EmbedSettings::default() };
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
    statistic <= chi_square_limit(freedom)
}

/// Wilson and Hilferty's approximation of the 0.999 quantile.
fn chi_square_limit(freedom: f64) -> f64 {
    freedom * (1.0 - 2.0 / (9.0 * freedom) + 3.09 * (2.0 / (9.0 * freedom)).sqrt()).powi(3)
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
    let settings = EmbedSettings {
        num_walks: Some(2),
        walk_length: 7,
        seed: u64::MAX,
        ..EmbedSettings::default()
    };
    let whole = gpu();
    let sharded =
        whole.tuned(Tuning { binding_bytes: 1 << 20, dispatch_width: 100, ..whole.tuning });
    for transitions in [Transitions::new(&graph.links, None), weighted(&graph)] {
        let walks = Walks::new(&transitions, &settings).unwrap();
        let run = |backend| {
            (
                walks.generate(backend, 60_001..140_000).unwrap(),
                walks.frequencies(backend, &Silent).unwrap(),
            )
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

const WEIGHTED: &str =
    "a,b,1\na,c,2\na,d,7\na,e,0.5\nb,c,3\nc,d,1\nd,e,4\nb,e,2\ne,f,1\nc,a,1\ne,b,3\nd,a,2\n";

fn directed(edges: &str) -> Graph {
    let mut settings = ReadSettings::default();
    settings.build.directed = true;
    Files::new(edges, "").read_with(&settings).unwrap()
}

fn steps(graph: &Graph) -> Steps<'_> {
    Steps::along(&graph.links, None).directed_as(graph)
}

/// Whether the steps of `walked` have node2vec's probabilities under `expected`.
fn second_steps_follow(steps: &Steps<'_>, walked: Bias, expected: Bias) -> bool {
    let transitions = Transitions::biased(steps, walked);
    let walks = Walks::new(
        &transitions,
        &EmbedSettings { num_walks: Some(3000), ..EmbedSettings::default() },
    )
    .unwrap();
    let mut counts = BTreeMap::<_, BTreeMap<_, f64>>::new();
    for walk in walks.generate(cpu(), 0..walks.count()).unwrap().chunks(walks.tokens()).map(visited)
    {
        for &[previous, node, next] in walk.array_windows() {
            *counts.entry((previous, node)).or_default().entry(next).or_default() += 1.0;
        }
    }
    let (mut statistic, mut freedom) = (0.0, 0.0_f64);
    for ((previous, node), mut seen) in counts {
        let mut weights = BTreeMap::<_, f64>::new();
        for (next, probability) in steps.row(node) {
            let is_near = steps.row(previous).any(|(target, _)| target == next);
            *weights.entry(next).or_default() += probability
                / if next == previous {
                    expected.p
                } else if is_near {
                    1.0
                } else {
                    expected.q
                };
        }
        let per_weight = seen.values().sum::<f64>() / weights.values().sum::<f64>();
        for (next, weight) in weights {
            let (count, mean) = (seen.remove(&next).unwrap_or(0.0), weight * per_weight);
            // The statistic does not hold for steps that hardly ever happen.
            statistic += (count - mean).powi(2) / mean.max(5.0);
            freedom += f64::from(mean > 5.0);
        }
        assert!(seen.is_empty(), "a step left the edges");
        freedom -= f64::from(freedom > 1.0);
    }
    statistic <= chi_square_limit(freedom.max(1.0))
}

#[test]
fn second_order_steps_pass_a_chi_square_test() {
    let (weighted, one_way, plain) =
        (graph(WEIGHTED, ""), directed(WEIGHTED), Planted::new(12, 30, 2).graph().unwrap());
    let similar = Planted { seed: 1, ..Planted::new(12, 20, 2) }.graph().unwrap().links;
    let jumping = Steps { jumps: Some((&similar, 0.4)), ..steps(&plain) };
    for steps in [steps(&weighted), steps(&one_way), steps(&plain), jumping] {
        for (p, q) in [
            (0.5, 2.0),
            (4.0, 0.25),
            (0.02, 1.0),
            (30.0, 50.0),
            (1.0, 0.01),
            (1e-300, 1e300),
            (1e300, 1e299),
        ] {
            let bias = Bias { p, q };
            assert!(second_steps_follow(&steps, bias, bias), "{bias:?}");
        }
        assert!(
            !second_steps_follow(&steps, Bias { p: 0.5, q: 2.0 }, Bias { p: 0.5, q: 2.2 }),
            "the test has no power"
        );
    }
}

#[test]
fn biased_and_directed_walks_are_equal_on_every_back_end() {
    let graph = Planted { hub_degree: 900, ..Planted::new(1000, 6000, 20) }.graph().unwrap();
    let outward = Vec::from_iter((0..12_000).map(|arc| f64::from(arc * arc % 7 % 4)));
    let (device, settings) =
        (gpu(), EmbedSettings { num_walks: Some(2), walk_length: 12, ..EmbedSettings::default() });
    for outward in [None, Some(&outward[..])] {
        for (p, q) in [(1.0, 1.0), (0.5, 2.0), (1e9, 1e6), (1e-3, 1e-2)] {
            let transitions =
                Transitions::biased(&Steps { outward, ..steps(&graph) }, Bias { p, q });
            let walks = Walks::new(&transitions, &settings).unwrap();
            let run = |backend| {
                (
                    walks.generate(backend, 3..walks.count()).unwrap(),
                    walks.frequencies(backend, &Silent).unwrap(),
                )
            };
            let expected = run(Backend::Reference);
            assert!(
                run(cpu()) == expected && run(Backend::Gpu(&device)) == expected,
                "p {p}, q {q}"
            );
        }
    }
}

#[test]
fn training_stops_at_dead_ends_on_every_back_end() {
    // Every edge leads to a later node, so walks end at all lengths, in either tile.
    let graph = directed(&String::from_iter(
        (0..300).flat_map(|node| [1, 2, 7].map(|step| format!("{node} {}\n", node + step))),
    ));
    let (transitions, device) = (Transitions::biased(&steps(&graph), Default::default()), gpu());
    for objective in OBJECTIVES {
        let settings = EmbedSettings {
            objective,
            num_walks: Some(1),
            dimensions: 16,
            ..EmbedSettings::default()
        };
        let walks = Walks::new(&transitions, &settings).unwrap();
        let frequencies = walks.frequencies(cpu(), &Silent).unwrap();
        for backend in [cpu(), Backend::Gpu(&device)] {
            assert!(
                training_difference(&Training::new(&walks, &settings, &frequencies), backend)
                    .unwrap()
                    < TOLERANCE
            );
        }
        let tokens = embed(&transitions, &settings, cpu(), &Silent).unwrap().tokens;
        assert!(tokens < 300 * 41 && tokens == u64::from(frequencies.iter().sum::<u32>()));
    }

    let star = Transitions::biased(
        &steps(&directed(&String::from_iter((1..99).map(|leaf| format!("0 {leaf}\n"))))),
        Default::default(),
    );
    let vectors = embed(&star, &EmbedSettings::default(), cpu(), &Silent).unwrap().vectors;
    let vectors = vectors.into_floats().unwrap();
    let unreached =
        vectors.outer_iter().filter(|row| (row - &vectors.row(0)).abs().sum() < 1e-6).count();
    assert!(unreached >= 89, "a leaf that no walk reaches takes after the hub");
}

#[test]
fn files_that_declare_undirected_edges_keep_them_both_ways() {
    for (text, expected) in [
        ("1 2\n2 3\n3 2\n", [1.0, 0.0, 1.0, 1.0]),
        ("1 2 5\n2 3 2\n3 2 7\n1 2 1\n", [6.0, 0.0, 2.0, 7.0]),
        ("*Vertices 3\n*Arcs\n2 1\n*Edges\n2 3\n", [0.0, 1.0, 1.0, 1.0]),
        (
            "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 4\n3 2 5\n",
            [4.0, 4.0, 5.0, 5.0],
        ),
        (
            "%%MatrixMarket matrix coordinate real general\n3 3 4\n2 1 4\n1 2 4\n3 2 5\n2 3 5\n",
            [4.0, 4.0, 5.0, 5.0],
        ),
        (
            "graph [ directed 1 edge [ source 1 target 2 ] edge [ source 3 target 2 ] ]",
            [1.0, 0.0, 0.0, 1.0],
        ),
        ("graph [ edge [ source 1 target 2 ] edge [ source 3 target 2 ] ]", [1.0; 4]),
        (
            r#"<graphml><graph edgedefault="undirected"><edge source="1" target="2" directed="true"/><edge source="2" target="3"/></graph></graphml>"#,
            [1.0, 0.0, 1.0, 1.0],
        ),
        (
            r#"<gexf><graph defaultedgetype="directed"><edges><edge source="1" target="2"/><edge source="2" target="3" type="undirected"/></edges></graph></gexf>"#,
            [1.0, 0.0, 1.0, 1.0],
        ),
    ] {
        assert_eq!(directed(text).outward.unwrap(), expected, "{text}");
    }
}
