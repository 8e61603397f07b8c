//! What sets clusters apart, and their names.

use std::fmt::Write;

use crate::cluster::{Clustering, Placement};
use crate::graph::Graph;
use crate::profile::{Findings, Name, Profile};
use ndarray::Array2;

use crate::tests::support::{Files, assert_near};
use crate::words::shortened_apart;

/// These clusters, with vectors that agree with them.
pub fn clustering(clusters: Vec<u32>) -> (Array2<f32>, Clustering) {
    let (nodes, k) = (clusters.len(), *clusters.iter().max().unwrap() as usize + 1);
    let vectors =
        Array2::from_shape_fn((nodes, k), |(node, at)| f32::from(clusters[node] as usize == at));
    let (clustering, _) = Clustering::ordered(
        &vectors,
        clusters,
        vec![Placement::Links; nodes],
        vec![1.0; nodes],
        k,
        &[],
    );
    (vectors, clustering)
}

/// A path of 100 nodes, whose first 60 and last 40 differ.
fn path() -> Graph {
    let (mut edges, mut nodes, mut words) =
        (String::new(), "id,team,age,joined,coin\n".to_owned(), "id,feature\n".to_owned());
    for node in 0..100 {
        let team = if node < 54 { "red" } else { "blue" };
        writeln!(edges, "{node} {}", (node + 1).min(99)).unwrap();
        writeln!(
            nodes,
            "{node},{team},{}.25,{}-01-02,{}",
            node + 10,
            1900 + node,
            ["heads", "tails"][node % 2]
        )
        .unwrap();
        writeln!(words, "{node},{}", if node >= 80 { "rust" } else { "the" }).unwrap();
    }
    Files { features: words.as_bytes(), ..Files::new(&edges, &nodes) }.graph()
}

#[test]
fn profiles_give_shares_base_rates_and_effects() {
    let (vectors, clustering) = clustering((0..100).map(|node| u32::from(node >= 60)).collect());
    let findings = Findings::new(
        &path(),
        &vectors,
        &clustering,
        &clustering.clusters,
        &[],
        (&[], &[]),
        |column| column.text != "team",
    );
    let [first, second] = &findings.profiles[..] else { panic!("two clusters") };
    assert_eq!((first.size, second.share, second.density), (60, 0.4, Some(78.0 / 79.0)));
    assert_eq!((second.nearest[0].cluster, second.nearest[0].share), (0, 1.0 / 79.0));
    let phrases = |at: usize| {
        Vec::from_iter(findings.profiles[at].traits.iter().map(|found| found.phrase.as_str()))
    };
    assert_eq!(phrases(0), ["age up to 70", "joined up to 1959-01-02", "team: red", "the"]);
    assert_eq!(phrases(1), ["age from 70", "joined from 1960-01-02", "team: blue", "rust"]);
    let blue = &second.traits[2];
    assert_eq!(
        (blue.share, blue.base_rate, blue.trained, second.traits[0].trained),
        (1.0, 0.46, false, true)
    );
    assert_near(blue.effect, std::f64::consts::PI - 2.0 * 0.1_f64.sqrt().asin(), 1e-12);
    assert_eq!(second.name, "team: blue; rust", "words come before ranges");
}

#[test]
fn chance_gives_no_traits_and_names_still_differ() {
    let (vectors, clustering) = clustering((0..100).map(|node| node / 2 % 5).collect());
    let findings = Findings::new(
        &path(),
        &vectors,
        &clustering,
        &clustering.clusters,
        &[Name::edited("mine".into())],
        (&[], &[]),
        |_| true,
    );
    assert!(findings.profiles.iter().all(|profile| profile.traits.is_empty()));
    let names = findings.profiles.iter().map(|profile| profile.name.as_str());
    assert!(names.eq(["mine", "around 2", "around 4", "around 6", "around 8"]));
}

/// The profile of the last 40 of 100 nodes, where `cell` gives each node's value in the column `kids`.
fn last_profile(cell: impl Fn(usize) -> String, earlier_name: &str) -> Profile {
    let nodes = String::from_iter((0..100).map(|node| format!("{node},{}\n", cell(node))));
    let graph = Files::new("0 1\n", &format!("id,kids\n{nodes}")).graph();
    let (vectors, clustering) = clustering((0..100).map(|node| u32::from(node >= 60)).collect());
    let names =
        [Name::default(), Name { text: earlier_name.into(), ..Name::default() }.carried(true)];
    Findings::new(&graph, &vectors, &clustering, &clustering.clusters, &names, (&[], &[]), |_| true)
        .profiles
        .remove(1)
}

/// "yes" for the first 60 nodes, and "no" for so many more.
fn with_answers(count: usize) -> impl Fn(usize) -> String {
    move |node| {
        if node < 60 {
            "yes"
        } else if node < 60 + count {
            "no"
        } else {
            ""
        }
        .to_owned()
    }
}

#[test]
fn a_few_filled_cells_are_counted_and_name_nothing() {
    let sparse = last_profile(with_answers(3), "");
    assert_eq!(
        (sparse.traits[0].share, sparse.traits[0].filled, &*sparse.name),
        (1.0, 3, "around 60")
    );
    assert_eq!(last_profile(with_answers(30), "").name, "kids: no");
}

#[test]
fn a_name_that_was_cut_to_tell_long_ids_apart_is_carried_over() {
    let id =
        |node: usize| format!("https://example.org/people/of/the/company/{node}/profile/and/more");
    let edges = String::from_iter((1..20).map(|node| format!("{} {}\n", id(node - 1), id(node))));
    let graph = Files::new(&edges, &format!("id,team\n{},a\n", id(0))).graph();
    let (vectors, clustering) = clustering((0..20).map(|node| node / 10).collect());
    let names = |earlier: &[Name]| {
        let found = Findings::new(
            &graph,
            &vectors,
            &clustering,
            &clustering.clusters,
            earlier,
            (&[], &[]),
            |_| true,
        );
        Vec::from_iter(found.profiles.into_iter().map(|profile| profile.name))
    };
    let fresh = names(&[]);
    let ends = [9, 19].map(|node| graph.label(node));
    let earlier =
        Vec::from_iter(shortened_apart(&ends, 30).iter().map(|id| format!("around {id}")));
    assert!(earlier[0].starts_with("around …") && earlier != fresh, "{earlier:?}");
    let carried = |text: &String| Name { text: text.clone(), ..Name::default() }.carried(true);
    assert_eq!(names(&Vec::from_iter(earlier.iter().map(carried))), earlier);
    assert_eq!(names(&Vec::from_iter(earlier.iter().rev().map(carried))), fresh);
}

#[test]
fn a_name_that_is_carried_over_must_still_be_true() {
    assert_eq!(last_profile(with_answers(3), "kids: no").name, "around 60");
    assert_eq!(last_profile(with_answers(40), "kids: yes").name, "kids: no");
    assert_eq!(last_profile(with_answers(40), "around 7").name, "kids: no");
    assert_eq!(last_profile(with_answers(40), "around 77").name, "around 77");
    let rising = |node: usize| format!("{node}.5");
    assert_eq!(last_profile(rising, "kids from 58").name, "kids from 58");
    assert_eq!(last_profile(rising, "kids up to 40").name, "kids from 60");
}
