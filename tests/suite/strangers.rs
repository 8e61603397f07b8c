//! `assign` on nodes that fit no cluster, and among very many clusters.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Scratch, rows};

/// The cells `cluster`, `placed_by`, `confidence`, `new`, `runner_up` and `outlier` follow the id.
fn assign(
    scratch: &Scratch,
    header: &str,
    new: impl Iterator<Item = String>,
) -> (String, Vec<Vec<String>>) {
    scratch.file("new.csv", format!("{header}\n{}", String::from_iter(new)));
    let printed = scratch.run("assign run --nodes new.csv -o placed --force");
    (printed, rows(&scratch.text("placed/clusters.csv")))
}

fn refused(rows: &[Vec<String>]) -> f64 {
    rows.iter().filter(|row| row[2] == "none").count() as f64 / rows.len() as f64
}

#[test]
fn a_far_row_is_refused_and_scored_as_an_outlier() {
    let (scratch, mut random) = (Scratch::new(), ChaCha8Rng::seed_from_u64(0));
    let mut row = |id: usize| {
        let mut noise = || (0..4).map(|_| random.random::<f64>()).sum::<f64>();
        format!(
            "{id},{:.3},{:.3}\n",
            (id % 3 * 9) as f64 + noise(),
            (id % 3 % 2 * 9) as f64 + noise()
        )
    };
    scratch.file("rows.csv", format!("id,a,b\n{}", String::from_iter((0..600).map(&mut row))));
    scratch.run("cluster --nodes rows.csv -k 3 -o run");
    let far = || std::iter::once("far,500,500\n".to_owned());
    let (printed, placed) = assign(&scratch, "id,a,b", far().chain((600..900).map(&mut row)));
    assert_eq!(placed[0][..4], ["far", "3", "none", "0.000000"]);
    assert!(refused(&placed) < 0.02 && !printed.contains("train again"), "{printed}");
    assert!(placed[1..].iter().all(|other| other[6] < placed[0][6]));
    assert!(scratch.run("explain placed far").contains("outlier,,,2.000"));

    // Nothing but refused rows.
    assert_eq!(refused(&assign(&scratch, "id,a,b", far()).1), 1.0);
    assert!(scratch.run("explain placed far").contains("unplaced"));
    scratch.refuses("assign placed --nodes rows.csv -o chained", "the run that was trained");
}

#[test]
fn off_topic_texts_are_refused_and_new_ids_are_new() {
    let (scratch, mut random) = (Scratch::new(), ChaCha8Rng::seed_from_u64(0));
    let spell = |word: usize| {
        String::from_iter(
            [word / 400, word / 20 % 20, word % 20]
                .map(|it| ["ba", "ko"][it % 2].to_owned() + &"bdfgklmnpz"[it / 2..][..1]),
        )
    };
    // Each has a word of some saved topic, too.
    let mut text = |id: usize, topic: usize| {
        let chance = spell(100 * random.random_range(0..3) + random.random_range(0..30));
        let words = Vec::from_iter((0..5).map(|_| spell(100 * topic + random.random_range(0..30))));
        format!("{id},the {} of {chance}\n", words.join(" "))
    };
    let saved = Vec::from_iter((0..600).map(|id| text(id, id % 3)));
    scratch.file("rows.csv", format!("id,title\n{}", saved.concat()));
    scratch.run("cluster --nodes rows.csv --text title -o run");
    let new = (600..900).map(|id| text(id, if id < 800 { id % 3 } else { 5 }));
    let (printed, placed) = assign(&scratch, "id,title", new);
    assert!(refused(&placed[..200]) < 0.05 && refused(&placed[200..]) > 0.9, "{printed}");
    assert!(printed.contains("time to train again"));

    let (_, placed) =
        assign(&scratch, "id,title", saved[1..].iter().map(|row| format!("1000{row}")));
    assert!(placed.iter().all(|row| row[4] == "yes"));
}

#[test]
fn among_many_clusters_new_nodes_find_theirs_and_are_no_medoids() {
    let scratch = Scratch::new();
    let edges = |members: usize| {
        let pairs = move |team| {
            (0..members)
                .flat_map(move |a| (0..a).map(move |b| format!("t{team}-{a},t{team}-{b}\n")))
        };
        format!("source,target\n{}", String::from_iter((0..300).flat_map(pairs)))
    };
    let nodes = |members: usize| {
        let row = |at: usize| format!("t{}-{},c{}\n", at % 300, at / 300, at % 300);
        format!("id,code\n{}", String::from_iter((0..300 * members).map(row)))
    };
    scratch.file("edges.csv", edges(6));
    scratch.file("nodes.csv", nodes(6));
    scratch.run("cluster edges.csv --nodes nodes.csv -o run");
    assert_eq!(scratch.json("run/run.json")["k"], 300);
    // One new member of each team has links, and one has only its code.
    scratch.file("edges.csv", edges(7));
    scratch.file("nodes.csv", nodes(8));
    scratch.run("assign run edges.csv --nodes nodes.csv -o placed");
    let placed = rows(&scratch.text("placed/clusters.csv"));
    assert!((1800..2400).all(|at| placed[at][1] == placed[at % 300][1]));
    let profiles = scratch.text("placed/profiles.csv");
    let medoid = profiles.lines().next().unwrap().split(',').position(|it| it == "medoid").unwrap();
    assert!(rows(&profiles).iter().all(|row| !row[medoid].ends_with(['6', '7'])));
}
