//! The default method, its views, and the choice of k.

use crate::cluster::{Placement, kmeans::kmeans, points::unit_rows};
use crate::compute::compact::Compact;
use crate::compute::dense;
use crate::generate::Planted;
use crate::graph::{Features, Graph, SparseRows, Values};
use crate::metrics::Agreement;
use crate::pipeline::{Outcome, Run};
use crate::progress::Silent;
use crate::settings::{Clusterer, K, Method, Settings};
use crate::views::{NEIGHBOURS, attribute_view, nearest_nodes};
use crate::weigh::{Balance, Steps, has_structure};
use ndarray::Array2;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::tests::support::{assert_near, cpu, graph, on_threads};

fn planted(link_noise: f64, columns: u32, column_noise: f64) -> Graph {
    Planted { link_noise, columns, column_noise, ..Planted::new(1500, 7000, 5) }.graph().unwrap()
}

/// Each node gets 12 of 500 words; about half come from its own group's hundred.
pub fn with_words(mut graph: Graph) -> Graph {
    let (mut random, mut rows) = (ChaCha8Rng::seed_from_u64(0), SparseRows::new(500));
    for &group in graph.labels.as_ref().unwrap() {
        let word = |_| {
            if random.random_bool(0.4) {
                100 * group + random.random_range(0..100)
            } else {
                random.random_range(0..500)
            }
        };
        rows.push(
            (0..12)
                .map(word)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .map(|word| (word, 1.0)),
        );
    }
    graph.attributes.features = Some(Features {
        is_block: false,
        names: (0..500).map(|word| word.to_string()).collect(),
        rows,
    });
    graph
}

fn run(graph: &Graph, change: impl FnOnce(&mut Settings)) -> Outcome {
    let mut settings = Settings::new(Method::Fused);
    settings.embed.dimensions = 32;
    change(&mut settings);
    Run::new(&settings, &Silent).unwrap().compute(graph.clone(), Some(5..=5)).unwrap()
}

fn nmi(outcome: &Outcome) -> f64 {
    outcome.record.metrics.as_ref().unwrap().agreement.unwrap().nmi
}

#[test]
fn links_and_attributes_together_beat_either_alone() {
    for graph in
        [planted(0.5, 1, 0.4), with_words(planted(0.5, 0, 0.0)), with_words(planted(0.6, 1, 0.5))]
    {
        let [links, attributes] = [0.0, 1.0]
            .map(|weight| nmi(&run(&graph, |settings| settings.attribute_weight = Some(weight))));
        let both = run(&graph, |_| {});
        assert!(
            nmi(&both) > links.max(attributes) + 0.03,
            "{} against {links} and {attributes}",
            nmi(&both)
        );

        let (labels, clustering) =
            (graph.labels.as_ref().unwrap(), both.model.clustering().unwrap());
        let again = Agreement::new(&kmeans(both.model.embedding.view(), 5, 4, 9), labels).unwrap();
        assert_near(again.nmi, nmi(&both), 0.04);
        let mut nodes: Vec<usize> = (0..1500).collect();
        nodes.sort_by(|&a, &b| clustering.confidences[a].total_cmp(&clustering.confidences[b]));
        let is_right = |node: &&usize| {
            labels[**node]
                == labels[clustering.medoids[clustering.clusters[**node] as usize] as usize]
        };
        assert!(
            nodes[750..].iter().filter(is_right).count()
                > nodes[..750].iter().filter(is_right).count()
        );
        assert!(
            clustering.confidences.iter().all(|confidence| (0.0..=1.0001).contains(confidence))
        );
        assert_near(both.record.contributions.iter().map(|source| source.share).sum(), 1.0, 1e-9);
        assert!(both.record.contributions.iter().all(|source| source.share > 0.02));
    }
}

#[test]
fn shuffled_attributes_are_dropped_and_random_links_do_not_judge() {
    let mut shuffled = planted(0.4, 3, 0.1);
    for values in &mut shuffled.attributes.values {
        let Values::Categories(codes) = values else {
            panic!("the first three columns are categorical")
        };
        codes.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    }
    let outcome = run(&shuffled, |_| {});
    assert_eq!(
        outcome.model.clustering(),
        run(&shuffled, |settings| settings.attribute_weight = Some(0.0)).model.clustering()
    );
    assert!(
        outcome.record.contributions.iter().map(|source| source.share).eq([1.0, 0.0, 0.0, 0.0])
    );

    let random_links = planted(1.0, 3, 0.2);
    assert_eq!(Balance::new(&random_links, None, 0).attribute_weight, 1.0);
    assert!(nmi(&run(&random_links, |_| {})) > 0.75);
}

/// A graph whose column is `cell` of each node's group and number, and whose edges join the
/// groups that `joins` accepts.
fn built(joins: impl Fn(u32, u32) -> bool, cell: impl Fn(u32, u32) -> String) -> Graph {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let pairs =
        std::iter::repeat_with(|| (random.random_range(0..500), random.random_range(0..500)));
    let edges = pairs.filter(|(a, b)| joins(a % 5, b % 5)).take(2500).enumerate();
    let edges: String =
        edges.map(|(row, (a, b))| format!("{a},{b},{}\n", if row == 0 { 9 } else { 1 })).collect();
    let nodes: String = (0..500).map(|node| format!("{node},{}\n", cell(node % 5, node))).collect();
    Graph {
        labels: Some((0..500).map(|node| node % 5).collect()),
        ..graph(&edges, &format!("id,x\n{nodes}"))
    }
}

#[test]
fn a_perfect_column_is_not_lost_to_useless_links_or_features() {
    let (category, quantity) = (
        |group, _| format!("g{group}"),
        |group: u32, node: u32| format!("{}.{}", 10 * group, node % 7),
    );
    let mut with_noise = built(|_, _| true, category);
    let labels = with_noise.labels.replace((0..500).map(|node| node / 100).collect());
    let with_noise = Graph { labels, ..with_words(with_noise) };
    for (number, graph) in
        [built(|_, _| true, category), built(|_, _| true, quantity), with_noise].iter().enumerate()
    {
        assert!(nmi(&run(graph, |_| {})) > 0.98, "graph {number}");
    }
}

#[test]
fn surplus_clusters_split_groups_and_constant_features_are_dropped() {
    let mut graph =
        Planted { column_noise: 0.0, columns: 3, ..Planted::new(600, 3000, 2) }.graph().unwrap();
    assert!(run(&graph, |_| {}).model.clustering().unwrap().sizes[4] > 10);

    let mut rows = SparseRows::new(1);
    (0..600).for_each(|_| rows.push([(0, 1.0)]));
    graph.attributes = Default::default();
    graph.attributes.features =
        Some(Features { is_block: false, names: ["word"].into_iter().collect(), rows });
    let contributions =
        run(&graph, |settings| settings.attribute_weight = Some(1.0)).record.contributions;
    assert!(contributions.iter().map(|source| source.share).eq([1.0, 0.0]));
}

#[test]
fn structure_is_told_from_chance() {
    for (link_noise, expected) in [(0.1, true), (0.55, true), (1.0, false)] {
        assert_eq!(has_structure(&planted(link_noise, 0, 0.0).links, 0), expected, "{link_noise}");
    }
}

#[test]
fn nodes_without_links_are_placed_by_their_attributes() {
    let sparse =
        Planted { link_noise: 0.0, columns: 3, column_noise: 0.1, ..Planted::new(1500, 900, 5) };
    for graph in
        [sparse.graph().unwrap(), with_words(Planted { columns: 0, ..sparse }.graph().unwrap())]
    {
        let clustering = run(&graph, |_| {}).model.clustering().unwrap().clone();
        let isolated: Vec<_> = graph
            .links
            .nodes()
            .filter(|&node| graph.links.degree(node) == 0)
            .map(|node| node as usize)
            .collect();
        assert!(
            isolated.len() > 200
                && isolated
                    .iter()
                    .all(|&node| clustering.placements[node] == Placement::Attributes)
        );
        let of_isolated = |all: &[u32]| isolated.iter().map(|&node| all[node]).collect::<Vec<_>>();
        let agreement = Agreement::new(
            &of_isolated(&clustering.clusters),
            &of_isolated(graph.labels.as_ref().unwrap()),
        );
        assert!(agreement.unwrap().accuracy.unwrap() > 0.7, "{agreement:?}");
    }
}

#[test]
fn k_is_chosen_and_its_evidence_recorded() {
    for (groups, method) in [(2, Method::Fused), (7, Method::Deepwalk), (24, Method::Fused)] {
        let mut settings = Settings::new(method);
        settings.embed.dimensions = 48;
        settings.clusterer = (groups == 7).then_some(Clusterer::Kmeans);
        let record = Run::new(&settings, &Silent)
            .unwrap()
            .compute(Planted::new(1200, 6000, groups).graph().unwrap(), K::Auto)
            .unwrap()
            .record;
        assert_eq!(record.k, Some(groups as usize));
        assert!(record.k_evidence.iter().map(|candidate| candidate.k).eq(2..=64));
        assert!(record.metrics.unwrap().agreement.unwrap().nmi > 0.9);
    }
}

#[test]
fn the_result_is_the_same_at_any_thread_count() {
    for graph in [planted(0.4, 4, 0.5), with_words(planted(0.4, 1, 0.5))] {
        let [one, five] = [1, 5].map(|threads| {
            on_threads(threads, || run(&graph, |settings| settings.embed.num_walks = Some(2)))
        });
        assert!(
            one.model.clustering() == five.model.clustering()
                && one.model.embedding == five.model.embedding
        );
    }
}

#[test]
fn steps_mix_links_and_jumps() {
    let (links, similar) =
        (graph("a,b,3\na,c,1\nd,d,1\n", "").links, graph("a,d\na,c\nb,b\n", "").links);
    let steps = Steps { jumps: Some((&similar, 0.2)), ..Steps::along(&links, None) };
    let rounded = |node| {
        steps
            .row(node)
            .map(|(other, share)| (other, (share * 100.0).round() as u32))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [0, 1, 3].map(rounded),
        [vec![(1, 60), (2, 20), (2, 10), (3, 10)], vec![(0, 100)], vec![(0, 100)]]
    );
    assert_near(
        steps.lazy_shares().row(0).iter().map(|&(_, share)| f64::from(share)).sum(),
        1.0,
        1e-6,
    );
}

#[test]
fn the_attribute_view_keeps_cosines_when_nothing_is_cut() {
    let graph = graph("a,b\n", "id,x,y\na,p,r\nb,p,s\nc,q,r\nd,q,s\ne,,\n");
    let view = attribute_view(&graph, &[1.0, 1.0], 0);
    for (other, cosine) in [(0, 1.0), (1, 0.0), (2, 0.0), (3, -1.0), (4, 0.0)] {
        assert_near(view.row(0).dot(&view.row(other)).into(), cosine, 1e-4);
    }
    assert!(dense::is_zero(view.row(4)));
}

#[test]
fn neighbours_are_exact_on_small_views_and_close_on_large_ones() {
    for (nodes, least_recall) in [(500, 1.0), (20_000, 0.8)] {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let view = unit_rows(
            &Array2::from_shape_simple_fn((nodes, 8), || random.random_range(-1.0..1.0)),
            &Vec::from_iter(0..nodes as u32),
        );
        let compact = Compact::new(view.view());
        let (similar, view) =
            (nearest_nodes(&compact, NEIGHBOURS, 0, cpu(), &Silent).unwrap(), compact.expanded());
        let found = |node: usize| {
            let cosines = view.dot(&view.row(node));
            let mut others: Vec<u32> =
                (0..nodes as u32).filter(|&other| other as usize != node).collect();
            others.sort_by(|&a, &b| cosines[b as usize].total_cmp(&cosines[a as usize]));
            others[..NEIGHBOURS]
                .iter()
                .filter(|other| similar.neighbours(node as u32).contains(other))
                .count()
        };
        assert!(
            (0..50).map(found).sum::<usize>() as f64 >= least_recall * (50 * NEIGHBOURS) as f64
        );
    }
}

#[test]
fn a_large_group_keeps_its_hubs_among_many_small_ones() {
    // One group of 600 and 40 cliques of 8. Each of five hubs also knows the whole of one clique.
    let large = Planted::new(600, 6000, 1).generate().unwrap().edges.into_iter();
    let hubs = (0..5).flat_map(|hub| {
        (5 + hub..600).step_by(5).chain(600 + 8 * hub..608 + 8 * hub).map(move |node| [hub, node])
    });
    let cliques = (600..920).flat_map(|node| (node / 8 * 8..node).map(move |other| [node, other]));
    let edges =
        String::from_iter(large.chain(hubs).chain(cliques).map(|[a, b]| format!("{a} {b}\n")));
    let nodes =
        String::from_iter((0..920).map(|node| format!("{node},place{}\n", node.max(599) / 8)));
    let (graph, settings) = (
        crate::tests::support::graph(&edges, &format!("id,place\n{nodes}")),
        Settings::new(Method::Fused),
    );
    let outcome = Run::new(&settings, &Silent).unwrap().compute(graph, Some(41..=41)).unwrap();
    let clusters = &outcome.model.clustering().unwrap().clusters;
    assert!(
        clusters[..5].iter().all(|of_hub| clusters[5..600]
            .iter()
            .filter(|other| *other == of_hub)
            .count()
            > 20)
    );
}
