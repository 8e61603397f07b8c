//! Shared identifiers, types of edge, and distances.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Scratch, rows};

/// Rows 0 to 7 share one device, and 8 to 17 two devices and two cards. From 20 on, three rows at a time share an
/// address, and one in five a public device. Rows 1800 to 1879 share everything.
fn accounts(count: usize) -> String {
    let row = |at: usize| {
        let device = match at {
            ..8 => "d-eight".to_owned(),
            8..18 => format!("d-ring{};d-only{at}", at % 2),
            1800..1880 => "d-farm".to_owned(),
            _ if at.is_multiple_of(5) => "d-public".to_owned(),
            _ => format!("d-only{at}"),
        };
        let [card, address] = match at {
            8..18 => [format!("c-ring{}", at / 13), format!("a-only{at}")],
            1800..1880 => ["c-farm".to_owned(), "a-farm".to_owned()],
            20..1500 => [format!("c-only{at}"), format!("a{}", (at - 20) / 3)],
            2000.. => ["c-ring0".to_owned(), "N/A".to_owned()],
            _ => [format!("c-only{at}"), "N/A".to_owned()],
        };
        format!("u{at},{device},{card},{address}\n")
    };
    format!("account,device,card,address\n{}", String::from_iter((0..count).map(row)))
}

fn clusters(scratch: &Scratch, run: &str) -> Vec<String> {
    rows(&scratch.text(&format!("{run}/clusters.csv")))
        .into_iter()
        .map(|row| row[1].clone())
        .collect()
}

fn notes(scratch: &Scratch, arguments: &str) -> String {
    String::from_utf8(scratch.command(arguments).assert().success().get_output().stderr.clone())
        .unwrap()
}

#[test]
fn rows_that_share_identifiers_are_rings() {
    let scratch = Scratch::new();
    scratch.file("accounts.csv", accounts(2000));
    scratch.run("cluster --nodes accounts.csv --link-by device,card,address -o run");
    let found = clusters(&scratch, "run");
    for group in [0..8, 8..18, 20..23, 1800..1880] {
        assert_eq!(
            Vec::from_iter((0..2000).filter(|&at| found[at] == found[group.start])),
            Vec::from_iter(group)
        );
    }
    let placed = rows(&scratch.text("run/clusters.csv"));
    assert_eq!(placed[1600][2], "none");
    let text = scratch.text("run/profiles.csv");
    let cohesion = text.lines().next().unwrap().split(',').position(|it| it == "cohesion").unwrap();
    let mut profiles = rows(&text);
    profiles.sort_by(|a, b| {
        b[cohesion].parse::<f64>().unwrap().total_cmp(&a[cohesion].parse().unwrap())
    });
    assert_eq!(
        BTreeSet::from_iter(profiles[..3].iter().map(|it| &it[0])),
        [0, 8, 1800].map(|at| &found[at]).into()
    );
    assert!(text.contains("device: d-eight (8 of 8)"));
    let model = std::fs::read(scratch.path("run/model.kithmap")).unwrap();
    assert!(!String::from_utf8_lossy(&model).contains("-only"));

    scratch.file("newer.csv", accounts(2001));
    scratch.run("assign run --nodes newer.csv -o placed");
    assert_eq!(clusters(&scratch, "placed"), [&found[..], &found[8..9]].concat());
    scratch.run("cluster --nodes newer.csv --previous run -o next");
    assert_eq!(scratch.json("next/run.json")["changes"]["moved_nodes"], 0);
}

#[test]
fn identifiers_link_by_default_only_where_nothing_else_counts() {
    let scratch = Scratch::new();
    let table = |extra: &dyn Fn(usize) -> String| {
        String::from_iter((0..400).map(|at| format!("u{at},d{}{}\n", at / 4, extra(at))))
    };
    scratch.file("plain.csv", format!("id,device\n{}", table(&|_| String::new())));
    scratch.run("cluster --nodes plain.csv -o run");
    assert_eq!(scratch.json("run/run.json")["k"], 100);
    scratch.run("assign run --nodes plain.csv -o placed");
    scratch.file(
        "mixed.csv",
        format!("id,device,score\n{}", table(&|at| format!(",{}.5", at * 37 % 101))),
    );
    assert!(
        notes(&scratch, "cluster --nodes mixed.csv -o mixed").contains("--link-by device would")
    );
    scratch.run("cluster --nodes mixed.csv --link-by device -o linked");
    assert_eq!(scratch.json("linked/run.json")["k"], 100);

    let row = |at: usize| format!("u{at},auth0|{},c{}\n", at / 8, at % 3);
    scratch.file("parts.csv", format!("id,login,common\n{}", String::from_iter((0..400).map(row))));
    for (column, k) in [("login", 50), ("common", 3)] {
        scratch.run(&format!("cluster --nodes parts.csv --link-by {column} -o {column}"));
        assert_eq!(scratch.json(&format!("{column}/run.json"))["k"], k);
    }

    let pairs = (0..400).flat_map(|at| {
        [4, 12, 36].map(|step| format!("u{at},u{}\n", at / 100 * 100 + (at + step) % 100))
    });
    scratch.file("edges.csv", format!("source,target\n{}", String::from_iter(pairs)));
    scratch.run("cluster edges.csv --nodes plain.csv --link-by device -k 4 -o both");
    let found = clusters(&scratch, "both");
    assert!((0..400).all(|at| found[at] == found[at / 100 * 100]));
}

#[test]
fn a_dense_type_of_noise_changes_nothing() {
    let (scratch, mut random) = (Scratch::new(), ChaCha8Rng::seed_from_u64(0));
    scratch.run("generate --nodes 600 --edges 3000 -k 4 -o g");
    let friends = String::from_iter(
        scratch.text("g/edges.csv").lines().skip(1).map(|it| format!("{it},friend\n")),
    );
    let noise = (0..30_000)
        .map(|_| format!("{},{},spam\n", random.random_range(0..600), random.random_range(0..600)));
    scratch.file("typed.csv", format!("source,target,kind\n{friends}{}", String::from_iter(noise)));
    let typed = "cluster typed.csv --nodes g/nodes.csv --layer-column kind";
    scratch.run("cluster g/edges.csv --nodes g/nodes.csv -o plain");
    assert!(scratch.run(&format!("{typed} --export graphml -o run")).contains("\"spam\" 0%"));
    assert_eq!(clusters(&scratch, "run"), clusters(&scratch, "plain"));
    let edges = scratch.json("run/run.json")["edges"].as_u64().unwrap() as usize;
    // A pair that has both types is written once for each.
    let graphml = scratch.text("run/graph.graphml");
    let ends = graphml.lines().filter_map(|line| line.strip_prefix("<edge ")?.split('>').next());
    assert!(edges > 25_000);
    assert_eq!(std::collections::BTreeSet::from_iter(ends).len(), edges);
    scratch.run("assign run typed.csv --nodes g/nodes.csv -o placed");
    assert_eq!(
        scratch.json("placed/run.json")["metrics"]["density"],
        scratch.json("run/run.json")["metrics"]["density"]
    );

    scratch.run(&format!("{typed} --layer-weight friend=0,Spam=1 --attribute-weight 0 -o given"));
    assert_eq!(scratch.json("given/run.json")["structure"], "none");
    scratch.run(&format!("{typed} --layer-weight spam=0 -o without"));
    scratch.file("friends.csv", format!("source,target,kind\n{friends}"));
    scratch.run("assign without friends.csv --nodes g/nodes.csv -o fewer-types");
    scratch.refuses(&format!("{typed} --layer-weight foe=1 -o other"), "\"friend\", \"spam\"");
    assert!(notes(&scratch, "cluster typed.csv -o untyped").contains("--layer-column kind"));
    let ignored = notes(&scratch, "cluster g/edges.csv --directed --method leiden -o directed");
    assert!(ignored.contains("--directed changes nothing"));
}

#[test]
fn distances_link_the_nearest_and_are_never_taken_for_strengths() {
    let scratch = Scratch::new();
    // The first two points coincide.
    let place = |at: usize| (at / 10 * 20) as f64 + (at.max(1) % 10) as f64 * 0.31;
    let distance = |a: usize, b: usize| format!("{:.2}", (place(a) - place(b)).abs());
    let pairs = String::from_iter(
        (0..30).flat_map(|a| (0..a).map(move |b| format!("p{b},p{a},{}\n", distance(a, b)))),
    );
    let cells = |cell: &dyn Fn(usize) -> String| {
        String::from_iter((0..30).map(|at| format!(",{}", cell(at))))
    };
    let matrix = (0..30).map(|a| format!("p{a}{}\n", cells(&|b| distance(a, b))));
    scratch.file(
        "matrix.csv",
        format!("{}\n{}", cells(&|at| format!("p{at}")), String::from_iter(matrix)),
    );
    scratch.file("named.csv", format!("source,target,distance_km\n{pairs}"));
    scratch.file("weights.csv", format!("source,target,weight\n{pairs}"));
    for file in ["matrix", "named", "weights"] {
        scratch.refuses(&format!("cluster {file}.csv -o run"), "Give --distances to link");
        scratch.run(&format!("cluster {file}.csv --distances -o {file}"));
        let found = clusters(&scratch, file);
        assert!(
            (0..30).all(|a| (0..30).all(|b| (found[a] == found[b]) == (a / 10 == b / 10))),
            "{file}"
        );
        scratch.run(&format!("assign {file} {file}.csv -o {file}-placed"));
        scratch.run(&format!("cluster {file}.csv --distances=no -o {file}-strengths"));
    }
}
