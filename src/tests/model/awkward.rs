//! The default method, with default settings, on graphs that tempt it to a wrong answer.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fused::with_words;
use super::sources::{clique, planted_edges};
use crate::cluster::Placement;
use crate::cluster::fused::Structure;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::generate::Planted;
use crate::graph::{Features, Graph, SparseRows};
use crate::pipeline::{Outcome, Run};
use crate::progress::Silent;
use crate::settings::{K, Method, Settings};
use crate::tests::support::{assert_near, graph, on_threads};

fn run(method: Method, graph: &Graph, k: K) -> Outcome {
    Run::new(&Settings::new(method), &Silent).unwrap().compute(graph.clone(), k).unwrap()
}

fn cluster(graph: &Graph, k: K) -> Outcome {
    run(Method::Fused, graph, k)
}

fn nmi(outcome: &Outcome) -> f64 {
    outcome.record.metrics.as_ref().unwrap().agreement.unwrap().nmi
}

fn sizes(outcome: &Outcome) -> &[usize] {
    &outcome.model.clustering().unwrap().sizes
}

/// Groups of these sizes, with ids in their order.
struct Groups {
    labels: Vec<u32>,
    edges: String,
    random: ChaCha8Rng,
}

impl Groups {
    /// Each node starts `links` links, of which the share `noise` lead anywhere.
    fn new(sizes: &[usize], links: usize, noise: f64) -> Self {
        let labels = Vec::from_iter((0..).zip(sizes).flat_map(|(group, &size)| vec![group; size]));
        let edges = planted_edges(1, sizes, links, noise);
        Self { labels, edges, random: ChaCha8Rng::seed_from_u64(2) }
    }

    fn graph(&self) -> Graph {
        Graph { labels: Some(self.labels.clone()), ..graph(&self.edges, "") }
    }

    /// With a node table, whose `cells` follow from each node's group.
    fn with_table(
        &mut self,
        header: &str,
        mut cells: impl FnMut(u32, &mut ChaCha8Rng) -> String,
    ) -> Graph {
        let mut table = format!("id,{header}\n");
        for (node, &group) in self.labels.iter().enumerate() {
            writeln!(table, "{node},{}", cells(group, &mut self.random)).unwrap();
        }
        Graph { labels: Some(self.labels.clone()), ..graph(&self.edges, &table) }
    }

    fn with_features(&mut self, width: u32, amount: impl Fn(u32, u32, f32) -> f32) -> Graph {
        let mut rows = SparseRows::new(width as usize);
        for &group in &self.labels {
            rows.push(
                (0..width).map(|feature| (feature, amount(group, feature, self.random.random()))),
            );
        }
        let mut graph = self.graph();
        let names = (0..width).map(|feature| feature.to_string()).collect();
        graph.attributes.features = Some(Features { is_block: false, names, rows });
        graph
    }
}

#[test]
fn unequal_groups_are_found_with_and_without_k() {
    let cliques = graph(&[0..30, 30..39, 39..43].map(clique).concat(), "");
    let mut groups = Groups::new(&[500, 25, 25, 25], 6, 0.05);
    let with_column = groups.with_table("kind", |group, random| {
        format!("k{}", if random.random() { group } else { 0 })
    });
    for k in [K::Auto, K::Fixed(3)] {
        assert_eq!(sizes(&cluster(&cliques, k)), [30, 9, 4]);
    }
    for graph in [groups.graph(), with_column, with_words(groups.graph())] {
        for k in [K::Auto, K::Fixed(4)] {
            let outcome = cluster(&graph, k);
            assert!(outcome.record.k == Some(4) && nmi(&outcome) > 0.9, "{:?}", sizes(&outcome));
            assert_eq!(
                (outcome.record.structure, outcome.record.forced),
                (Some(Structure::Clear), Some(false))
            );
        }
    }
}

#[test]
fn there_is_no_limit_on_the_number_of_clusters() {
    let ring = (0..90).map(|group| {
        clique(5 * group..5 * group + 5) + &format!("{},{}\n", 5 * group, (5 * group + 6) % 450)
    });
    let levels = cluster(&graph(&String::from_iter(ring), ""), K::Auto).model.levels().unwrap();
    let cliques = Partition::from_labels((0..450).map(|node| node / 5).collect());
    assert!(levels.into_iter().any(|level| Partition::from_labels(level) == cliques));
    let outcome = cluster(&Groups::new(&[25; 120], 6, 0.2).graph(), K::Auto);
    assert!(outcome.record.k == Some(120) && nmi(&outcome) > 0.99);
}

#[test]
fn noise_has_no_structure_and_a_forced_cut_says_so() {
    let mut noise = Groups::new(&[800], 4, 1.0);
    let with_columns = noise.with_table("a,b", |_, random| {
        format!("a{},b{}", random.random_range(0..4), random.random_range(0..3))
    });
    for graph in [noise.graph(), with_columns, with_words(noise.graph())] {
        let record = cluster(&graph, K::Auto).record;
        assert_eq!(
            (record.k, record.structure, record.levels),
            (Some(1), Some(Structure::None), vec![1])
        );
    }
    let forced = cluster(&noise.graph(), K::Fixed(4));
    assert_eq!(
        (forced.record.k, forced.record.structure, forced.record.forced),
        (Some(4), Some(Structure::None), Some(true))
    );
    assert!(forced.model.clustering().unwrap().confidences.iter().sum::<f32>() < 0.5 * 800.0);
    let too_many = cluster(&Groups::new(&[200; 3], 5, 0.1).graph(), K::Fixed(7)).record;
    assert_eq!(
        (too_many.k, too_many.structure, too_many.forced),
        (Some(7), Some(Structure::Clear), Some(true))
    );
}

#[test]
fn weak_groups_are_found_and_called_weak() {
    let outcome = cluster(&Groups::new(&[500; 3], 4, 0.55).graph(), K::Auto);
    assert_eq!((outcome.record.k, outcome.record.structure), (Some(3), Some(Structure::Weak)));
    assert!(nmi(&outcome) > 0.3, "{}", nmi(&outcome));
}

fn mean_confidences(outcome: &Outcome) -> Vec<f64> {
    let clustering = outcome.model.clustering().unwrap();
    let partition = Partition { clusters: clustering.clusters.clone(), k: clustering.sizes.len() };
    let sums =
        partition.sums(&Vec::from_iter(clustering.confidences.iter().copied().map(f64::from)));
    sums.iter().zip(&clustering.sizes).map(|(sum, &size)| sum / size as f64).collect()
}

#[test]
fn a_cluster_that_beliefs_would_dissolve_keeps_some_confidence() {
    let means = mean_confidences(&cluster(&Groups::new(&[200; 3], 10, 0.1).graph(), K::Fixed(6)));
    assert!(means.iter().all(|&mean| mean > 0.1), "{means:?}");
}

#[test]
fn customers_with_two_tastes_are_sure_of_their_segments() {
    let (mut random, mut purchases) =
        (ChaCha8Rng::seed_from_u64(1), "customer,product\n".to_owned());
    for customer in (0..400).flat_map(|customer| [customer; 60]) {
        let (aisle, products) = match random.random::<f32>() {
            ..0.2 => (2 + customer % 4, 10),
            ..0.6 => (customer / 4 % 2, 60),
            _ => (random.random_range(0..2), 60),
        };
        writeln!(purchases, "c{customer},p{aisle}-{}", random.random_range(0..products)).unwrap();
    }
    let means = mean_confidences(&cluster(&graph(&purchases, ""), K::Auto));
    assert!(means.len() > 2 && means.iter().all(|&mean| mean > 0.7), "{means:?}");
}

#[test]
fn confidence_is_the_chance_of_being_right() {
    let planted = |link_noise, columns| {
        Planted { link_noise, columns, column_noise: 0.6, ..Planted::new(2500, 11_000, 5) }
            .graph()
            .unwrap()
    };
    for graph in [planted(0.53, 0), planted(0.65, 2), with_words(planted(0.7, 0))] {
        let outcome = cluster(&graph, K::Fixed(5));
        let (clustering, labels) =
            (outcome.model.clustering().unwrap(), graph.labels.as_ref().unwrap());
        let mut counts = [[0; 5]; 5];
        clustering
            .clusters
            .iter()
            .zip(labels)
            .for_each(|(&cluster, &label)| counts[cluster as usize][label as usize] += 1);
        let mut nodes = Vec::from_iter(0..labels.len());
        nodes.sort_by(|&a, &b| clustering.confidences[a].total_cmp(&clustering.confidences[b]));
        for tenth in nodes.chunks(250) {
            let is_right = |&&node: &&usize| {
                crate::best::highest(counts[clustering.clusters[node] as usize]).0
                    == labels[node] as usize
            };
            let claimed: f32 = tenth.iter().map(|&node| clustering.confidences[node]).sum();
            assert_near(
                f64::from(claimed) / 250.0,
                tenth.iter().filter(is_right).count() as f64 / 250.0,
                0.1,
            );
        }
    }
}

#[test]
fn trees_and_leaves_stay_in_one_piece() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let tree = graph(
        &String::from_iter(
            (1..500).map(|node| format!("{node},{}\n", random.random_range(0..node))),
        ),
        "",
    );
    let core = Groups::new(&[30; 4], 5, 0.1).edges;
    let leafy = graph(
        &(core + &String::from_iter((120..800).map(|leaf| format!("{leaf},{}\n", leaf % 120)))),
        "",
    );
    for (graph, least_modularity) in [(&tree, 0.88), (&leafy, 0.7)] {
        let outcome = cluster(graph, K::Auto);
        for level in outcome.model.levels().unwrap().into_iter().map(Partition::from_labels) {
            assert_eq!(Network::of_links(&graph.links).pieces(&level).k, level.k);
        }
        assert!(outcome.record.metrics.unwrap().modularity > least_modularity);
    }
    assert_eq!(sizes(&cluster(&leafy, K::Auto)).len(), 4);
}

#[test]
fn tiny_islands_are_not_passed_off_as_a_group() {
    let islands = String::from_iter(
        (0..30).map(|island| clique(300 + 3 * island..302 + 3 * island + island % 2)),
    );
    let graph = graph(&(Groups::new(&[100; 3], 6, 0.05).edges + &islands), "");
    let free = cluster(&graph, K::Auto);
    assert_eq!((sizes(&free), free.record.unplaced), (&[100, 100, 100, 75][..], Some(75)));
    assert_eq!(free.findings.as_ref().unwrap().profiles[3].name, "unplaced");
    assert!(
        free.model.clustering().unwrap().placements[300..]
            .iter()
            .all(|&placed| placed == Placement::Nowhere)
    );

    let given = cluster(&graph, K::Fixed(3));
    assert!(
        given
            .findings
            .as_ref()
            .unwrap()
            .profiles
            .iter()
            .all(|profile| profile.size == 100 && profile.density < Some(1.0))
    );
    assert!(
        given.model.clustering().unwrap().placements[300..]
            .iter()
            .all(|&placed| placed == Placement::Size)
    );
}

#[test]
fn repeated_columns_count_once() {
    let country = |group: u32, random: &mut ChaCha8Rng| {
        if random.random_bool(0.3) { group } else { random.random_range(0..4) }
    };
    let groups = || Groups::new(&[300; 4], 4, 0.35);
    let once =
        groups().with_table("country", |group, random| format!("c{}", country(group, random)));
    let thrice = groups().with_table("country,currency,language", |group, random| {
        let country = country(group, random);
        format!("c{country},m{},l{}", 3 - country, (country + 1) % 4)
    });
    let [once, thrice] = [once, thrice].map(|graph| cluster(&graph, K::Fixed(4)));
    assert!(nmi(&once) > 0.85);
    assert_near(nmi(&thrice), nmi(&once), 0.01);
    assert_near(thrice.record.contributions[0].share, once.record.contributions[0].share, 0.01);
}

#[test]
fn a_column_that_tells_the_sides_apart_does_not_decide() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    // Even nodes link to odd ones, mostly within their hundred.
    let mut link = |node: u32| {
        let hundred = if random.random_bool(0.9) { node / 100 } else { random.random_range(0..3) };
        format!("{node},{}\n", 100 * hundred + 2 * random.random_range(0..50) + 1)
    };
    let edges = String::from_iter((0..1500).map(|number| link(2 * (number % 150))));
    let table = String::from_iter((0..300).map(|node| format!("{node},side{}\n", node % 2)));
    let graph = Graph {
        labels: Some((0..300).map(|node| node / 100).collect()),
        ..graph(&edges, &format!("id,side\n{table}"))
    };
    for k in [K::Auto, K::Fixed(3)] {
        assert!(nmi(&cluster(&graph, k)) > 0.97);
    }
}

#[test]
fn dense_features_keep_their_magnitudes_and_none_drowns_the_rest() {
    let mut groups = Groups::new(&[250; 4], 3, 0.7);
    // All rows point the same way, and differ only in length.
    let on_a_line = groups.with_features(2, |group, feature, noise| {
        (2.0 + group as f32 + 0.6 * noise) * [10.0, 9000.0][feature as usize]
    });
    let one_large = groups.with_features(13, |group, feature, noise| match feature {
        0 => 50_000.0 * (1.0 + noise),
        _ => f32::from(feature % 4 == group) + 1.5 * noise + 0.1,
    });
    for graph in [on_a_line, one_large] {
        let outcome = cluster(&graph, K::Fixed(4));
        assert!(
            nmi(&outcome) > 0.93 && outcome.record.contributions[1].is_used,
            "{}",
            nmi(&outcome)
        );
    }
}

#[test]
fn a_number_that_follows_the_links_counts_on_a_small_graph() {
    let graph = Groups::new(&[12; 3], 4, 0.15).with_table("salary", |group, random| {
        format!("{:.2}", 1000.0 * (f64::from(group) + 1.2 * random.random::<f64>()))
    });
    assert!(cluster(&graph, K::Fixed(3)).record.contributions[1].is_used);
}

#[test]
fn a_map_withstands_an_unrelated_column_and_skewed_weights() {
    let mut groups = Groups::new(&[150; 4], 6, 0.1);
    let unrelated =
        groups.with_table("coin", |_, random| format!("side{}", random.random_range(0..2)));
    let lines = Vec::from_iter(groups.edges.lines().map(str::to_owned));
    let mut weighted = |weight: &mut dyn FnMut(usize, f64) -> f64| {
        let rows = lines
            .iter()
            .enumerate()
            .map(|(row, ends)| format!("{ends},{}\n", weight(row, groups.random.random())));
        Graph { labels: Some(groups.labels.clone()), ..graph(&String::from_iter(rows), "") }
    };
    let one_heavy = weighted(&mut |row, _| if row == 7 { 1e7 } else { 1.0 });
    let skewed = weighted(&mut |_, noise| (noise + 1e-4).powi(-3));
    for graph in [&unrelated, &one_heavy, &skewed] {
        assert!(nmi(&run(Method::Som, graph, K::Fixed(4))) > 0.9);
    }
    let views = |k| run(Method::Som, &unrelated, k).record.map.unwrap().weights.len();
    assert_eq!([K::Auto, K::Fixed(6), K::Fixed(8)].map(views), [1, 1, 2]);
}

#[test]
fn levels_are_the_same_at_any_thread_count() {
    let planted = Planted { link_noise: 0.4, ..Planted::new(1200, 6000, 6) }.graph().unwrap();
    for graph in [with_words(Planted::new(1000, 4000, 5).graph().unwrap()), planted] {
        let [one, five] =
            [1, 5].map(|threads| on_threads(threads, || cluster(&graph, K::Auto).model));
        assert!(one.clustering() == five.clustering() && one.levels() == five.levels());
    }
}

#[test]
fn an_island_is_found_beside_noise_and_a_tree_has_sure_branches() {
    let ring = (0..12).map(|node| format!("{},{}\n", 400 + node, 400 + (node + 1) % 12));
    let edges = Groups::new(&[400], 4, 1.0).edges + &String::from_iter(ring);
    assert_eq!(sizes(&cluster(&graph(&edges, ""), K::Auto)), [400, 12]);
    let stars = (2..40).map(|leaf| format!("{},{leaf}\n", leaf % 2));
    let outcome = cluster(&graph(&(String::from_iter(stars) + "0,1\n"), ""), K::Auto);
    assert_eq!(sizes(&outcome), [20, 20]);
    assert!(outcome.model.clustering().unwrap().confidences.iter().all(|&sure| sure > 0.7));
}

#[test]
fn links_that_cannot_judge_a_column_do_not_drop_it() {
    let mut few_links = Groups::new(&[60; 3], 0, 0.0);
    few_links.edges = "0,70\n5,130\n80,81\n".to_owned();
    let with_columns = few_links.with_table("a,b,c,d", |group, random| {
        let mut cell = |_| if random.random_bool(0.9) { group } else { random.random_range(0..3) };
        [0; 4].map(|column| format!("v{}", cell(column))).join(",")
    });
    assert!(nmi(&cluster(&with_columns, K::Auto)) > 0.9);

    // Only the films, from 200 on, have a genre.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let views = (0..1200).map(|view| {
        format!("{},{}\n", view % 200, 200 + view % 4 + 4 * random.random_range(0..25))
    });
    let genres = (200..300).map(|film| format!("{film},g{}\n", film % 4));
    let two_sided =
        graph(&String::from_iter(views), &format!("id,genre\n{}", String::from_iter(genres)));
    assert_eq!(crate::weigh::Balance::new(&two_sided, None, 0).attributes[0].weight, 1.0);
}

#[test]
fn a_forced_cut_follows_a_column_rather_than_the_noise_in_the_links() {
    let planted =
        Planted { link_noise: 0.9, columns: 1, column_noise: 0.4, ..Planted::new(4000, 20_000, 8) };
    assert!(nmi(&cluster(&planted.graph().unwrap(), K::Fixed(8))) > 0.3);
}

#[test]
fn teams_within_departments_are_a_level() {
    let (mut random, mut edges) = (ChaCha8Rng::seed_from_u64(0), String::new());
    for (a, b) in (0..900).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let distance = usize::from(a / 30 != b / 30) + usize::from(a / 300 != b / 300);
        if random.random_bool([0.5, 0.03, 0.001][distance]) {
            writeln!(edges, "{a},{b}").unwrap();
        }
    }
    let levels = cluster(&graph(&edges, ""), K::Auto).model.levels().unwrap();
    let levels = Vec::from_iter(levels.into_iter().map(Partition::from_labels));
    for size in [300, 30] {
        let groups = Partition::from_labels((0..900).map(|node| node / size).collect());
        assert!(levels.contains(&groups), "no level has the groups of {size}");
    }
}

#[test]
fn a_hub_and_its_leaves_are_no_cluster_of_their_own() {
    let mut groups = Groups::new(&[40; 5], 4, 0.1);
    for leaf in 200..1000 {
        let group = groups.random.random_range(0..5);
        let hub = 40 * group + (40.0 * groups.random.random::<f64>().powi(3)) as u32;
        writeln!(groups.edges, "{leaf},{hub}").unwrap();
        groups.labels.push(group);
    }
    let outcome = cluster(&groups.graph(), K::Auto);
    assert!(outcome.record.k == Some(5) && nmi(&outcome) > 0.98, "{:?}", sizes(&outcome));
}
