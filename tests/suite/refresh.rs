//! `assign` and `--previous`: a saved run meets a newer graph.

use std::collections::HashMap;

use crate::support::{Scratch, rows, with_graph};

const SHORT: &str = "--dimensions 16 --num-walks 4";
const NEWER: &str = "g/edges.csv --nodes g/nodes.csv";

/// A graph in `g`, and a run of it without the ids that end in 7.
fn with_earlier_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 1500 --edges 6000 -k 5 --link-noise 0.4 --column-noise 0.5 -o g");
    for (name, ids) in [("edges.csv", 2), ("nodes.csv", 1)] {
        let text = scratch.text(&format!("g/{name}"));
        let kept =
            text.lines().filter(|line| !line.split(',').take(ids).any(|id| id.ends_with('7')));
        scratch.file(name, Vec::from_iter(kept).join("\n"));
    }
    scratch.run(&format!("cluster edges.csv --nodes nodes.csv {SHORT} -k 5 -o run"));
    scratch
}

/// The rest of each row, by its first cell.
fn by_first(scratch: &Scratch, name: &str) -> HashMap<String, Vec<String>> {
    rows(&scratch.text(name)).into_iter().map(|mut row| (row.remove(0), row)).collect()
}

#[test]
fn new_nodes_are_placed_as_well_as_trained_ones() {
    let scratch = with_earlier_run();
    let nodes = scratch.text("g/nodes.csv");
    // A value never seen, a node with no link, a chain of new nodes, and one with nothing at all.
    let twin = nodes.lines().nth(1).unwrap().split_once(',').unwrap().1.to_uppercase();
    scratch.file(
        "g/nodes.csv",
        format!(
            "{}twin,{twin}\nblank,,,,\n",
            nodes.replace("7,v1,", "7,unseen,").replace("7,v2,", "7,,")
        ),
    );
    let chain = (0..9).map(|at| format!("c{at},c{}\n", at + 1));
    scratch.file(
        "g/edges.csv",
        format!("{}0,c0\n{}", scratch.text("g/edges.csv"), String::from_iter(chain)),
    );
    assert!(scratch.run(&format!("assign run {NEWER} -o newer")).contains("Placed 162 new nodes"));

    let [before, after, labels] = ["run/clusters.csv", "newer/clusters.csv", "g/labels.csv"]
        .map(|name| by_first(&scratch, name));
    let mut counts = HashMap::new();
    for (id, row) in &before {
        assert_eq!((&after[id][..3], after[id][3].as_str()), (&row[..3], "no"));
        *counts.entry((&row[0], &labels[id])).or_insert(0) += 1;
    }
    let purity = |is_new: bool| {
        let nodes: Vec<_> = labels.iter().filter(|(id, _)| id.ends_with('7') == is_new).collect();
        nodes.iter().filter(|(id, label)| counts.get(&(&after[*id][0], label)) > Some(&100)).count()
            as f64
            / nodes.len() as f64
    };
    assert!(
        purity(false) > 0.9 && purity(true) > purity(false) - 0.05,
        "{} and {}",
        purity(false),
        purity(true)
    );
    assert_eq!(
        [&after["twin"][1], &after["blank"][1], &after["c9"][1]],
        ["attributes", "size", "links"]
    );
    assert_eq!(after["c1"][0], after["0"][0]);

    scratch.run(&format!("assign newer {NEWER} -o again"));
    let again = by_first(&scratch, "again/clusters.csv");
    assert_eq!(again.len(), after.len());
    for (id, row) in &again {
        assert_eq!((&row[..3], row[3].as_str(), &row[4]), (&after[id][..3], "no", &after[id][4]));
        // While it was new, the node without links got the usual outlier score.
        let [now, earlier] = [row, &after[id]].map(|row| row[5].parse::<f32>().unwrap());
        assert!(id == "twin" || (now - earlier).abs() < 0.002, "{id}: {now} and {earlier}");
    }
    scratch.file("other.csv", "a b\nb c\n");
    scratch.refuses("assign run other.csv -o bad", "the saved run: only 0 of its 1350 ids match");
    scratch.refuses("cluster other.csv -k 2 --previous run -o bad", "the saved run: only 0");
}

#[test]
fn a_node_without_links_follows_its_attributes_under_any_method() {
    let scratch = with_graph();
    let nodes = scratch.text("g/nodes.csv");
    scratch.file(
        "more.csv",
        nodes.clone()
            + &String::from_iter(nodes.lines().skip(1).map(|line| format!("twin{line}\n"))),
    );
    for command in ["cluster --method deepwalk", "cluster", "map"] {
        scratch.run(&format!("{command} {NEWER} {SHORT} -k 3 -o run --force"));
        scratch.run("assign run g/edges.csv --nodes more.csv -o newer --force");
        let after = by_first(&scratch, "newer/clusters.csv");
        let alike = (0..300)
            .filter(|id| after[&id.to_string()][0] == after[&format!("twin{id}")][0])
            .count();
        assert!(alike > 260, "{alike} after {command}");
    }
}

#[test]
fn another_seed_moves_few_nodes_of_an_unchanged_graph() {
    let scratch = with_graph();
    // Three groups in seven clusters leave the borders to chance.
    scratch.run(&format!("cluster {NEWER} {SHORT} -k 7 -o run"));
    scratch.run(&format!("cluster {NEWER} {SHORT} --seed 1 --previous run -o next"));
    assert!(scratch.json("next/run.json")["changes"]["moved_nodes"].as_u64().unwrap() < 30);
}

#[test]
fn edited_names_and_numbers_survive_a_refresh() {
    let scratch = with_earlier_run();
    let before = by_first(&scratch, "run/profiles.csv");
    // As a spreadsheet saves it: a mark, semicolons, sorted otherwise, with a row and columns gone.
    scratch.file("run/profiles.csv", "\u{feff}Name;Cluster;my notes\r\n\"Café; \"\"bar\"\"\";3;x\r\n'=SUM(A1);1;\r\n;0;\r\n;;\r\n");
    scratch.run(&format!("assign run {NEWER} -o assigned"));
    let summary =
        scratch.run(&format!("cluster {NEWER} {SHORT} --seed 5 --previous run -o run --force"));
    assert!(summary.contains("5 clusters kept an earlier number"), "{summary}");
    for folder in ["assigned", "run"] {
        let text = scratch.text(&format!("{folder}/profiles.csv"));
        assert!(text.starts_with('\u{feff}'));
        let after = by_first(&scratch, &format!("{folder}/profiles.csv"));
        let names = ["3", "1", "0", "2"].map(|number| after[number][0].as_str());
        assert_eq!(names, ["Café; \"bar\"", "'=SUM(A1)", &before["0"][0], &before["2"][0]]);
    }
    let [earlier, now, moved] = ["assigned/clusters.csv", "run/clusters.csv", "run/moved.csv"]
        .map(|name| by_first(&scratch, name));
    for (id, row) in earlier.iter().filter(|(id, _)| !id.ends_with('7')) {
        assert_eq!(
            moved.get(id),
            (row[0] != now[id][0]).then(|| vec![row[0].clone(), now[id][0].clone()]).as_ref()
        );
    }
    assert!(
        moved.len() < 70 && scratch.json("run/run.json")["changes"]["moved_nodes"] == moved.len()
    );

    for (text, words) in [
        (&b"cluster,name\n9,x\n"[..], "line 2: the saved run has no cluster \"9\""),
        (b"cluster,name\n1,x\n1,y\n", "line 3: cluster 1 is named \"x\""),
        (b"number,title\n1,x\n", "no columns `cluster` and `name`"),
        (b"cluster,name\n1,Caf\xe9\n", "save the file as CSV UTF-8"),
    ] {
        scratch.file("run/profiles.csv", text);
        scratch.refuses(&format!("cluster {NEWER} --previous run -o bad"), words);
    }
}
