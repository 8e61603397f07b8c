//! `explain`, `similar`, `suggest`, the runner-up, the outlier score and the layout.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{CLUSTER, Scratch, rows, with_graph};

/// Three teams in a row, with one link between neighbours. Ann alone is dressed as another team.
fn teams() -> Scratch {
    let scratch = Scratch::new();
    let id = |number: usize| if number == 0 { "=Ann".to_owned() } else { format!("p{number}") };
    let pairs = (0..36).flat_map(|a| (a + 1..36).map(move |b| (a, b)));
    let links = pairs.filter(|&(a, b)| {
        a / 12 == b / 12 && (a, b) != (3, 7) || [(0, 24), (12, 35)].contains(&(a, b))
    });
    let edges = String::from_iter(links.map(|(a, b)| format!("{},{}\n", id(a), id(b))));
    scratch.file("edges.csv", format!("source,target\n{edges}"));
    let shirt = |number: usize| match number {
        0 => "green",
        1 => "",
        _ => ["red", "blue", "green"][number / 12],
    };
    let nodes =
        String::from_iter((0..36).map(|at| format!("{},{},Person {at}\n", id(at), shirt(at))));
    scratch.file("nodes.csv", format!("id,shirt,name\n{nodes}"));
    scratch.run("cluster edges.csv --nodes nodes.csv --name-column name -o run");
    scratch
}

#[test]
fn a_node_is_explained_by_its_traits_and_links() {
    let scratch = teams();
    let results = rows(&scratch.text("run/clusters.csv"));
    let (red, green) = (&results[0][1], &results[24][1]);
    assert_eq!(&results[0][4], green);
    let answer = rows(&scratch.run("explain run =Ann p1 p2"));
    let facts = |id: &str, fact: &str| {
        Vec::from_iter(
            answer
                .iter()
                .filter(|row| row[0] == id && row[1] == fact)
                .map(|row| row[2..].join("|")),
        )
    };
    assert_eq!(facts("'=Ann", "lacks_trait"), [format!("{red}|shirt: red|green|0.909|0.286")]);
    assert_eq!(facts("'=Ann", "runner_up"), [format!("{green}|shirt: green|||")]);
    assert_eq!(
        facts("'=Ann", "links"),
        [format!("{red}|shirt: red|11|0.917|"), format!("{green}|shirt: green|1|0.083|")]
    );
    assert_eq!(facts("'=Ann", "placed_by"), [format!("{red}||links||")]);
    assert_eq!([facts("p1", "unknown_trait").len(), facts("p2", "has_trait").len()], [1, 1]);
    assert_eq!(scratch.run("explain run '=Ann"), scratch.run("explain run =Ann"));

    assert_eq!(rows(&scratch.run("suggest run p3 --top 1"))[0][..2], ["p3", "p7"]);
    for command in ["explain", "similar", "suggest"] {
        scratch.refuses(
            &format!("{command} run p2 P13"),
            "no node \"P13\".\nDid you mean \"p13\" (\"Person 13\")?",
        );
    }
    scratch.refuses("explain run son", "Did you mean");
    scratch.refuses("explain run zzzzzz", "No id is like it");
    scratch.refuses("similar run p2 --top 0", "--top");
}

#[test]
fn similar_nodes_are_those_of_the_highest_cosine() {
    let scratch = with_graph();
    scratch
        .run("embed g/edges.csv --method deepwalk --dimensions 8 --export word2vec,layout -o run");
    let text = scratch.text("run/embedding.txt");
    let vectors = BTreeMap::from_iter(text.lines().skip(1).map(|line| {
        let (id, numbers) = line.split_once(' ').unwrap();
        (id, Vec::from_iter(numbers.split(' ').map(|number| number.parse::<f64>().unwrap())))
    }));
    let dot =
        |a: &str, b: &str| vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum::<f64>();
    let cosine = |other: &str| dot("7", other) / (dot("7", "7") * dot(other, other)).sqrt();
    let mut others = Vec::from_iter(vectors.keys().copied().filter(|&id| id != "7"));
    others.sort_by(|a, b| cosine(b).total_cmp(&cosine(a)));
    let answer = scratch.run("similar run 7 --top 5");
    assert!(answer.starts_with("id,other,score\n"));
    assert!(rows(&answer).iter().map(|row| &row[1]).eq(&others[..5]));
    assert!(
        rows(&answer)
            .iter()
            .all(|row| (row[2].parse::<f64>().unwrap() - cosine(&row[1])).abs() < 1e-5)
    );
    assert_eq!(rows(&scratch.run("similar run 7 --top 4000000000")).len(), 299);
    assert_eq!(rows(&scratch.text("run/layout.csv")).len(), 300);
    scratch.refuses("explain run 7", "no clusters");
}

/// Nodes on a ring, each linked to some of those nearby; and `strays` that link anywhere.
fn ring(nodes: u32, strays: u32) -> Vec<[u32; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let nearby = (0..nodes).flat_map(|a| (1..=8).map(move |step| [a, (a + step) % nodes]));
    let mut edges = Vec::from_iter(nearby.filter(|_| random.random_bool(0.6)));
    edges.extend((0..8 * strays).map(|link| [nodes + link / 8, random.random_range(0..nodes)]));
    edges
}

fn edge_list(edges: impl Iterator<Item = [u32; 2]>) -> String {
    edges.map(|[a, b]| format!("{a} {b}\n")).collect()
}

#[test]
fn suggestions_are_new_links_and_find_hidden_ones() {
    let (scratch, edges) = (Scratch::new(), ring(600, 0));
    let both_ways = |is_hidden: bool| {
        let chosen = edges.iter().enumerate().filter(|(at, _)| (at % 10 == 0) == is_hidden);
        BTreeSet::from_iter(chosen.flat_map(|(_, &[a, b])| [[a, b], [b, a]]))
    };
    let (kept, hidden) = (both_ways(false), both_ways(true));
    scratch.file("edges", edge_list(kept.iter().copied()));
    scratch.run("cluster edges --dimensions 16 -o run");
    let answer = scratch.run("suggest run --threads 1");
    assert_eq!(answer, scratch.run("suggest run --threads 3"));
    let all = rows(&answer);
    let pairs = BTreeSet::from_iter(
        all.iter().map(|row| [0, 1].map(|end| row[end].parse::<u32>().unwrap())),
    );
    assert!(pairs.len() == 6000 && pairs.is_disjoint(&kept) && pairs.iter().all(|[a, b]| a != b));
    let found = pairs.intersection(&hidden).count() as f64;
    assert!(found > 0.85 * hidden.len() as f64, "{found} of {}", hidden.len());
    let scores = Vec::from_iter(all.iter().map(|row| row[2].parse::<f64>().unwrap()));
    assert!(scores.chunks(10).all(|of_node| of_node.is_sorted_by(|a, b| a >= b)));
    assert!((0.6..1.4).contains(&(scores.iter().sum::<f64>() / found)));
    let further = rows(&scratch.run("suggest run --top 200"));
    let further = BTreeMap::from_iter(further.iter().map(|row| (&row[..2], &row[2])));
    for (row, score) in all.iter().zip(&scores) {
        assert!((further[&row[..2]].parse::<f64>().unwrap() - score).abs() < 1e-4, "{row:?}");
    }
    assert!(rows(&scratch.run("suggest run 5")).iter().eq(all.iter().filter(|row| row[0] == "5")));
}

#[test]
fn the_sides_of_a_two_mode_graph_are_kept_apart() {
    let scratch = Scratch::new();
    scratch.file("purchases.csv", include_str!("../../assets/example/purchases.csv"));
    scratch.run("cluster purchases.csv -o run");
    let results = rows(&scratch.text("run/clusters.csv"));
    let sides = BTreeMap::from_iter(results.iter().map(|row| (&row[0], &row[6])));
    let suggested = rows(&scratch.run("suggest run"));
    assert!(!suggested.is_empty() && suggested.iter().all(|row| sides[&row[0]] != sides[&row[1]]));
    let similar = rows(&scratch.run(&format!("similar run {} --top 50", results[0][0])));
    assert!(!scratch.run("explain run nappies").contains("_trait"));
    assert!(!similar.is_empty() && similar.iter().all(|row| sides[&row[0]] == sides[&row[1]]));
}

#[test]
fn nodes_that_link_at_random_are_the_outliers() {
    let scratch = Scratch::new();
    scratch.file("edges", edge_list(ring(1000, 20).into_iter()));
    scratch.run("cluster edges --dimensions 32 -o run");
    let mut results = rows(&scratch.text("run/clusters.csv"));
    results.sort_by(|a, b| b[5].parse::<f64>().unwrap().total_cmp(&a[5].parse().unwrap()));
    assert!(results[..20].iter().all(|row| row[0].parse::<u32>().unwrap() >= 1000));
    assert!(results.iter().all(|row| !row[4].is_empty() && row[4] != row[1]));
}

#[test]
fn one_cluster_has_no_runner_up_and_a_table_no_suggestions() {
    let scratch = with_graph();
    scratch.run("cluster --nodes g/nodes.csv -k 1 --export parquet,graphml -o run");
    let results = rows(&scratch.text("run/clusters.csv"));
    assert!(results.iter().all(|row| row[4].is_empty() && row[5].parse::<f64>().unwrap() > 0.0));
    scratch.refuses("suggest run", "no links");
}

#[test]
fn a_few_assigned_rows_and_a_map_can_be_asked() {
    let (scratch, table) = (Scratch::new(), include_str!("../../assets/example/measurements.csv"));
    scratch.file("table.csv", table);
    scratch.file("rows.csv", format!("{}\n3.1,58,4.2,790\n", table.lines().next().unwrap()));
    scratch.run("cluster --nodes table.csv -o run");
    scratch.run("assign run --nodes rows.csv -o placed");
    assert!(scratch.run("explain placed 0").contains(",attributes,"));
    let outlier: f64 = rows(&scratch.text("placed/clusters.csv"))[0][6].parse().unwrap();
    assert!(outlier < 0.1, "{outlier}");
    scratch.run("map --nodes table.csv -o map");
    let unit = &rows(&scratch.text("map/clusters.csv"))[0];
    assert!(scratch.run("explain map 0").contains(&format!("0,unit,{},,{},", unit[1], unit[4])));
}

#[test]
fn the_layout_has_every_node_and_keeps_clusters_together() {
    let scratch = Scratch::new();
    // More than the picture's sample.
    scratch.run("generate --nodes 6000 --edges 30000 -k 3 -o g");
    scratch.run(&format!("{CLUSTER} --export layout -o run"));
    let (layout, results) =
        (rows(&scratch.text("run/layout.csv")), rows(&scratch.text("run/clusters.csv")));
    assert!(layout.iter().map(|row| &row[0]).eq(results.iter().map(|row| &row[0])));
    let places = Vec::from_iter(
        layout.iter().map(|row| [1, 2].map(|axis| row[axis].parse::<f64>().unwrap())),
    );
    assert!(places.as_flattened().iter().all(|along| (0.0..=1.0).contains(along)));
    let distance =
        |a: usize, b: usize| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1]);
    let nearest = |a: usize| {
        (0..6000)
            .filter(|&b| b != a)
            .min_by(|&b, &c| distance(a, b).total_cmp(&distance(a, c)))
            .unwrap()
    };
    assert!(
        (0..6000).step_by(20).filter(|&node| results[node][1] == results[nearest(node)][1]).count()
            > 280
    );
}

#[test]
fn the_everyday_help_fits_a_screen() {
    let scratch = Scratch::new();
    let (short, long) = (scratch.run("cluster --help"), scratch.run("cluster --help-all"));
    assert!(
        short.lines().count() <= 36 && short.contains("--nodes") && short.contains("--help-all")
    );
    assert!(!short.contains("--walk-length") && long.contains("--walk-length"));
}
