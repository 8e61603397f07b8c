//! Levels, dividing one cluster, and bounds on the sizes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Scratch, rows};

/// A run of three groups of four groups of 40 nodes, and ten pairs beside them.
pub fn with_nested_run() -> Scratch {
    let (mut random, mut edges) = (ChaCha8Rng::seed_from_u64(0), String::from("source,target\n"));
    for node in 0..480 {
        for size in [40, 40, 40, 40, 40, 40, 160, 160] {
            writeln!(edges, "{node},{}", node / size * size + random.random_range(0..size))
                .unwrap();
        }
        if node % 4 == 0 {
            writeln!(edges, "{node},{}", random.random_range(0..480)).unwrap();
        }
    }
    (0..10).for_each(|pair| writeln!(edges, "a{pair},b{pair}").unwrap());
    let scratch = Scratch::new();
    scratch.file("edges.csv", edges);
    scratch.run("cluster edges.csv --dimensions 16 -o run");
    scratch
}

fn column(scratch: &Scratch, table: &str, index: usize) -> Vec<String> {
    rows(&scratch.text(table)).into_iter().map(|mut row| row.swap_remove(index)).collect()
}

/// Each cluster's size, by its number.
fn sizes(scratch: &Scratch, run: &str) -> Vec<usize> {
    let mut sizes = BTreeMap::<u32, usize>::new();
    for cluster in column(scratch, &format!("{run}/clusters.csv"), 1) {
        *sizes.entry(cluster.parse().unwrap()).or_default() += 1;
    }
    sizes.into_values().collect()
}

/// The level of `run` that has so many clusters.
pub fn level_of(scratch: &Scratch, count: usize) -> usize {
    let levels = &scratch.json("run/run.json")["levels"];
    let found = levels.as_array().unwrap().iter().position(|level| *level == count);
    found.unwrap_or_else(|| panic!("no level of {levels} has {count} clusters"))
}

/// Checks that the levels nest, are as `run.json` says, and hold the run's clusters.
fn assert_levels(scratch: &Scratch, run: &str) {
    let record = scratch.json(&format!("{run}/run.json"));
    let level = |index: usize| column(scratch, &format!("{run}/levels.csv"), index + 1);
    for (index, count) in record["levels"].as_array().unwrap().iter().enumerate() {
        assert_eq!(*count, BTreeSet::from_iter(level(index)).len());
        let pairs = level(index).into_iter().zip(level(index.saturating_sub(1)));
        assert_eq!(
            *count,
            BTreeSet::from_iter(pairs).len(),
            "level {index} of {run} does not nest"
        );
    }
    assert_eq!(
        level(record["level"].as_u64().unwrap() as usize),
        column(scratch, &format!("{run}/clusters.csv"), 1)
    );
}

#[test]
fn a_run_without_k_has_nested_levels_and_recluster_takes_each() {
    let scratch = with_nested_run();
    assert!(scratch.text("run/levels.csv").starts_with("id,level_0,level_1,"));
    let [coarse, fine] = [4, 13].map(|count| level_of(&scratch, count));
    assert_levels(&scratch, "run");
    scratch.run("recluster run -k 3 -o given");
    assert!(!scratch.path("given/levels.csv").exists());
    for (from, level) in [("run", coarse), ("run", fine), ("given", coarse)] {
        scratch.run(&format!("recluster {from} --level {level} -o out --force"));
        assert_levels(&scratch, "out");
        assert_eq!(
            column(&scratch, "out/clusters.csv", 1),
            column(&scratch, "run/levels.csv", level + 1)
        );
        assert_eq!(column(&scratch, "out/profiles.csv", 1).last().unwrap(), "unplaced");
    }
    assert_eq!(sizes(&scratch, "out"), [160, 160, 160, 20]);
    scratch.refuses("recluster run --level 12 -o bad", "one of: 0 (4 clusters), 1 (");
    scratch.refuses("recluster run --level 0 -k 3 -o bad", "does not go with -k");
    scratch.run("cluster edges.csv --dimensions 16 --method deepwalk -k 3 -o walks");
    scratch.refuses("recluster walks --level 0 -o bad", "does not go with --method deepwalk");
}

#[test]
fn within_divides_one_cluster_and_keeps_the_others() {
    let scratch = with_nested_run();
    scratch.run("recluster run --level 0 -o coarse");
    scratch.file("coarse/profiles.csv", "cluster,name\n2,Mine\n");
    for (options, parts) in [("", 4), (" -k 2", 2), (" --max-size 30", 8)] {
        scratch.run(&format!("recluster coarse --within 1{options} -o out --force"));
        assert_levels(&scratch, "out");
        let [before, after] =
            ["coarse", "out"].map(|run| column(&scratch, &format!("{run}/clusters.csv"), 1));
        let (divided, others): (Vec<_>, Vec<_>) =
            before.iter().zip(&after).partition(|(old, _)| *old == "1");
        assert!(others.iter().all(|(old, new)| old == new));
        assert_eq!(BTreeSet::from_iter(divided).len(), parts, "{options}");
        assert!(scratch.text("out/profiles.csv").contains("\n2,Mine,"));
    }
    scratch.run(&format!("recluster run --level {} -o fine", level_of(&scratch, 13)));
    scratch.run("recluster fine --within 0 -o whole");
    assert_eq!(column(&scratch, "whole/clusters.csv", 1), column(&scratch, "fine/clusters.csv", 1));
    scratch.refuses("recluster coarse --within 9 -o bad", "no cluster 9");
    scratch.refuses("recluster coarse --within 3 -o bad", "the unplaced nodes");
    scratch.refuses("recluster coarse --within 1 -k 161 -o bad", "has only 160 nodes");
}

#[test]
fn sizes_stay_within_their_bounds() {
    let scratch = with_nested_run();
    for (least, most) in [(1, 25), (50, 500), (60, 63), (7, 8), (200, 300), (100, 100), (1, 1)] {
        scratch.run(&format!("recluster run --min-size {least} --max-size {most} -o out --force"));
        let mut sizes = sizes(&scratch, "out");
        if column(&scratch, "out/profiles.csv", 1).last().unwrap() == "unplaced" {
            sizes.pop();
        }
        assert!(
            sizes.iter().all(|size| (least..=most).contains(size)),
            "{least} to {most}: {sizes:?}"
        );
        assert_levels(&scratch, "out");
    }
    scratch.run("recluster run --min-size 100 -o out --force");
    assert!(scratch.json("out/run.json")["metrics"]["modularity"].as_f64().unwrap() > 0.6);
    scratch
        .run("cluster edges.csv --dimensions 16 -k 5 --min-size 95 --max-size 105 -o out --force");
    assert!(
        sizes(&scratch, "out").len() == 5
            && sizes(&scratch, "out").iter().all(|size| (95..=105).contains(size))
    );
    for (options, words) in [
        ("--min-size 9 --max-size 8", "--min-size 9 is above --max-size 8"),
        ("--min-size 0", "--min-size cannot be 0"),
        ("--min-size 501", "no number of clusters holds 500 nodes"),
        ("--min-size 260 --max-size 300", "no number of clusters holds 500 nodes"),
        ("-k 3 --max-size 100", "make 5 to 500 clusters"),
        ("--method bagc -k 3 --max-size 400", "does not go with --method bagc"),
    ] {
        scratch.refuses(&format!("cluster edges.csv {options} -o bad"), words);
    }
}

#[test]
fn the_unplaced_stay_apart_in_later_runs() {
    let scratch = with_nested_run();
    let newer = scratch.text("edges.csv") + "new,a0\nx,y\nfriend,5\n";
    scratch.file("newer.csv", newer);
    scratch.run("assign run newer.csv -o assigned");
    scratch.run("cluster newer.csv --dimensions 16 --seed 1 --previous run -o next");
    let unplaced = column(&scratch, "run/profiles.csv", 0).pop().unwrap();
    for run in ["assigned", "next"] {
        let table = rows(&scratch.text(&format!("{run}/clusters.csv")));
        for id in ["new", "x", "a3", "friend"] {
            let row = table.iter().find(|row| row[0] == id).unwrap();
            assert_eq!(
                (row[1] == unplaced, row[2] == "none"),
                (id != "friend", id != "friend"),
                "{id} of {run}"
            );
        }
        assert_eq!(column(&scratch, &format!("{run}/profiles.csv"), 1).last().unwrap(), "unplaced");
    }
    assert_levels(&scratch, "next");
    assert!(scratch.json("next/run.json")["changes"]["moved_nodes"].as_u64().unwrap() < 5);
}

fn clique(nodes: std::ops::Range<usize>) -> String {
    let first = nodes.start;
    nodes.flat_map(|a| (first..a).map(move |b| format!("{a},{b}\n"))).collect()
}

fn pairs(count: usize) -> String {
    (0..count).map(|pair| format!("a{pair},b{pair}\n")).collect()
}

#[test]
fn nodes_that_nothing_places_break_no_bound() {
    let scratch = Scratch::new();
    scratch.file("one.csv", clique(0..20) + &pairs(5));
    scratch.run("cluster one.csv --max-size 20 -o one");
    assert_eq!(sizes(&scratch, "one"), [20, 10]);
    scratch.file("two.csv", clique(0..20) + &clique(20..32) + &pairs(10));
    scratch.run("cluster two.csv -k 2 -o two");
    scratch.run("recluster two --within 0 --max-size 25 -o parts");
    assert_eq!(sizes(&scratch, "two"), [40, 12]);
    assert!(sizes(&scratch, "parts").iter().all(|&size| size <= 25));
}

#[test]
fn assign_places_every_node_that_has_a_link_to_a_cluster() {
    let (scratch, edges) = (Scratch::new(), clique(0..25) + &clique(25..37) + &pairs(1));
    scratch.file("edges.csv", &edges);
    scratch.file("newer.csv", edges + "new,3\na0,30\n");
    scratch.run("cluster edges.csv -o run");
    scratch.run("assign run newer.csv -o newer");
    assert_eq!(sizes(&scratch, "run"), [25, 12, 2]);
    assert_eq!(sizes(&scratch, "newer"), [26, 14]);
}

#[test]
fn a_picked_level_stands_in_later_runs_and_no_level_is_forced() {
    let scratch = with_nested_run();
    for level in [4, 13].map(|count| level_of(&scratch, count)) {
        scratch.run(&format!("recluster run --level {level} -o line --force"));
        let picked = sizes(&scratch, "line");
        for seed in [1, 2] {
            scratch.run(&format!(
                "cluster edges.csv --dimensions 16 --seed {seed} --previous line -o line --force"
            ));
            assert_eq!(sizes(&scratch, "line"), picked);
            assert_levels(&scratch, "line");
        }
        scratch.run(&format!("recluster run -k {} -o given --force", picked.len() - 1));
        assert_eq!(scratch.json("given/run.json")["forced"], false);
    }
    scratch.run("recluster run --level 0 -o coarse");
    scratch.run("recluster coarse --within 0 -k 1 -o whole");
    assert_eq!(scratch.text("whole/levels.csv"), scratch.text("run/levels.csv"));
}

#[test]
fn levels_run_from_a_few_clusters_to_small_groups_in_even_steps() {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 6000 --edges 30000 -k 40 -o g");
    scratch.run("cluster g/edges.csv --dimensions 16 -o run");
    assert_levels(&scratch, "run");
    let counts: Vec<f64> =
        serde_json::from_value(scratch.json("run/run.json")["levels"].take()).unwrap();
    assert!(
        counts.len() <= 12 && counts[0] <= 4.0 && counts[counts.len() - 1] >= 500.0,
        "{counts:?}"
    );
    assert!(counts.windows(2).all(|pair| (1.45..3.6).contains(&(pair[1] / pair[0]))), "{counts:?}");
}

#[test]
fn a_higher_resolution_is_finer_and_later_runs_keep_it() {
    let scratch = with_nested_run();
    let counts = [0.05, 1.0, 4.0].map(|resolution| {
        scratch.run(&format!("recluster run --resolution {resolution} -o at{resolution}"));
        assert_levels(&scratch, &format!("at{resolution}"));
        sizes(&scratch, &format!("at{resolution}")).len()
    });
    assert!(counts.is_sorted_by(|a, b| a < b), "{counts:?}");
    assert_eq!(scratch.text("at1/clusters.csv"), scratch.text("run/clusters.csv"));
    let fresh = |options: &str| {
        scratch.run(&format!("cluster edges.csv --dimensions 16 {options} -o out --force"));
        sizes(&scratch, "out").len()
    };
    fresh("--resolution 4");
    assert_eq!(scratch.text("out/clusters.csv"), scratch.text("at4/clusters.csv"));
    assert_eq!(fresh("--previous at0.05 --seed 1"), counts[0]);
    assert_eq!(scratch.json("out/run.json")["settings"]["resolution"], 0.05);
    assert_eq!(fresh("--previous run --resolution 4"), counts[2]);
    assert_eq!(fresh("--previous at4 --forget resolution"), counts[1]);
    assert_eq!(fresh("--previous at4 -k 3"), 3);
    scratch.run("recluster run --level 0 -o coarsest");
    assert_eq!(fresh("--previous coarsest --resolution 1"), counts[1]);
    let extremes = [1e-9, 30.0, 1e9].map(|resolution| fresh(&format!("--resolution {resolution}")));
    assert!(
        extremes[0] > 1 && extremes[1] >= counts[2] && extremes[2] >= counts[2],
        "{extremes:?}"
    );
    for (command, words) in [
        ("cluster edges.csv --resolution 2 -k 3", "--resolution and -k each say"),
        ("recluster run --resolution 2 --level 0", "--resolution and --level each say"),
        ("recluster run --resolution 0", "--resolution cannot be 0"),
        (
            "cluster edges.csv --resolution 2 --method deepwalk",
            "does not go with --method deepwalk",
        ),
    ] {
        scratch.refuses(&format!("{command} -o bad"), words);
    }
}

#[test]
fn leiden_alone_follows_the_plain_weights_and_its_resolution() {
    let scratch = with_nested_run();
    scratch.run("cluster edges.csv --method leiden -o leiden");
    let record = scratch.json("leiden/run.json");
    assert!(record["tokens"] == 0 && record["metrics"]["modularity"].as_f64().unwrap() > 0.64);
    for (options, count) in [("--resolution 0.3", 13), ("--resolution 3", 22), ("-k 30", 30)] {
        scratch.run(&format!("recluster leiden {options} -o out --force"));
        assert_eq!(sizes(&scratch, "out").len(), count, "{options}");
        assert_eq!(scratch.json("out/run.json")["settings"]["method"], "leiden");
    }
    // Two heavy edges outweigh the cliques that their ends are in.
    let cliques = (clique(0..5) + &clique(5..10)).replace('\n', ",1\n");
    scratch.file("heavy.csv", format!("source,target,weight\n{cliques}0,5,1000\n1,6,1000\n"));
    scratch.file(
        "nodes.csv",
        String::from_iter(
            ["id\nalone\n".to_owned()].into_iter().chain((0..10).map(|id| format!("{id}\n"))),
        ),
    );
    scratch.run("cluster heavy.csv --nodes nodes.csv --method leiden -o heavy");
    let (clusters, placed_by) =
        (column(&scratch, "heavy/clusters.csv", 1), column(&scratch, "heavy/clusters.csv", 2));
    assert!(clusters[1] == clusters[6] && clusters[1] != clusters[2] && placed_by[0] == "none");
}
