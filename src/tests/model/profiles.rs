//! What sets clusters apart, and their names.

use std::fmt::Write;

use crate::cluster::{Clustering, Placement};
use crate::graph::Graph;
use crate::profile::{Findings, Name};
use ndarray::Array2;

use crate::tests::support::{Files, assert_near};

/// These clusters, with vectors that agree with them.
pub fn clustering(clusters: Vec<u32>) -> (Array2<f32>, Clustering) {
    let (nodes, k) = (clusters.len(), *clusters.iter().max().unwrap() as usize + 1);
    let vectors =
        Array2::from_shape_fn((nodes, k), |(node, at)| f32::from(clusters[node] as usize == at));
    let (clustering, _) =
        Clustering::ordered(&vectors, clusters, vec![Placement::Links; nodes], vec![1.0; nodes], k);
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
    let findings =
        Findings::new(&path(), &vectors, &clustering, &clustering.clusters, &[], |column| {
            column.text != "team"
        });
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
    assert_eq!(second.name, "age from 70; joined from 1960-01-02");
}

#[test]
fn chance_gives_no_traits_and_names_still_differ() {
    let (vectors, clustering) = clustering((0..100).map(|node| node / 2 % 5).collect());
    let findings = Findings::new(
        &path(),
        &vectors,
        &clustering,
        &clustering.clusters,
        &[Name { text: "mine".into(), is_edited: true }],
        |_| true,
    );
    assert!(findings.profiles.iter().all(|profile| profile.traits.is_empty()));
    let names = findings.profiles.iter().map(|profile| profile.name.as_str());
    assert!(names.eq(["mine", "around 2", "around 4", "around 6", "around 8"]));
}
