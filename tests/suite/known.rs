//! Known classes, merges, another tool's clusters, and questions about a set.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Scratch, assert_near, rows};

const JOB: &str = "cluster g/edges.csv --nodes g/nodes.csv --dimensions 16";
const CLASSES: [&str; 4] = ["=red", "green", "blue", "none"];

/// Four groups, and each node's.
fn planted(noise: f64) -> (Scratch, Vec<usize>) {
    let scratch = Scratch::new();
    scratch.run(&format!(
        "generate --nodes 1200 --edges 6000 -k 4 --link-noise {noise} --column-noise 0.9 -o g"
    ));
    let groups =
        rows(&scratch.text("g/labels.csv")).iter().map(|row| row[1].parse().unwrap()).collect();
    (scratch, groups)
}

/// The first nodes of each group for which `class` gives one.
fn know(
    scratch: &Scratch,
    groups: &[usize],
    each: usize,
    class: impl Fn(usize, usize) -> Option<&'static str>,
) {
    let members = |group| (0..groups.len()).filter(move |&node| groups[node] == group).take(each);
    let row = |node: usize| Some(format!("{node},{}\n", class(node, groups[node])?));
    scratch.file(
        "known.csv",
        format!("id,class\n{}", String::from_iter((0..4).flat_map(members).filter_map(row))),
    );
}

fn column(scratch: &Scratch, file: &str, name: &str) -> Vec<String> {
    let text = scratch.text(file);
    let at = text.lines().next().unwrap().split(',').position(|cell| cell == name).unwrap();
    rows(&text).into_iter().map(|row| row[at].trim_start_matches('\'').to_owned()).collect()
}

fn accuracy(scratch: &Scratch, run: &str, truth: impl Fn(usize) -> &'static str) -> f64 {
    let classes = column(scratch, &format!("{run}/clusters.csv"), "class");
    (0..classes.len()).filter(|&node| classes[node] == truth(node)).count() as f64
        / classes.len() as f64
}

#[test]
fn every_node_gets_a_class_and_a_calibrated_confidence() {
    let (scratch, groups) = planted(0.5);
    know(&scratch, &groups, 40, |_, group| Some(CLASSES[group]));
    let printed = scratch.run(&format!("{JOB} --known known.csv -o run"));
    let right = accuracy(&scratch, "run", |node| CLASSES[groups[node]]);
    assert!(right > 0.85 && printed.contains("cross-validated accuracy"), "{right}");
    let record = scratch.json("run/run.json");
    assert_near(record["known"]["accuracy"].as_f64().unwrap(), right, 0.08);
    let confidences = column(&scratch, "run/clusters.csv", "confidence");
    assert_near(
        confidences.iter().map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / 1200.0,
        right,
        0.05,
    );
    let placed_by = column(&scratch, "run/clusters.csv", "placed_by");
    assert_eq!(placed_by.iter().filter(|it| *it == "known").count(), 160);
    assert_eq!(
        BTreeSet::from_iter(column(&scratch, "run/profiles.csv", "name")),
        CLASSES.map(String::from).into()
    );
    assert!(scratch.text("run/clusters.csv").contains(",'=red"));
    let to_label = column(&scratch, "run/label_next.csv", "id");
    assert!(
        to_label.len() == 20
            && to_label.iter().all(|id| placed_by[id.parse::<usize>().unwrap()] != "known")
    );
    assert!(scratch.run("explain run 0").contains("0,class,"));

    // Neither the threads nor the way by which the classes come can matter.
    scratch.run(&format!("{JOB} -o plain"));
    scratch.run("recluster plain --known known.csv -o taught --threads 1");
    scratch.run("recluster run -o again");
    for other in ["taught", "again"] {
        assert_eq!(
            scratch.text(&format!("{other}/clusters.csv")),
            scratch.text("run/clusters.csv")
        );
    }
    scratch.run(&format!("{JOB} --previous run --seed 1 -o next"));
    let next = scratch.json("next/run.json");
    assert_eq!(next["known"]["nodes"], 160);
    assert!(next["changes"]["moved_nodes"].as_u64().unwrap() < 24);
    scratch.run(&format!("{JOB} --previous run --forget known -o free"));
    assert!(scratch.json("free/run.json").get("known").is_none());
}

#[test]
fn classes_set_the_scale_and_a_higher_k_finds_new_groups() {
    let (scratch, groups) = planted(0.2);
    know(&scratch, &groups, 3, |_, group| Some(CLASSES[group / 2]));
    scratch.run(&format!("{JOB} --known known.csv -o two"));
    assert!(accuracy(&scratch, "two", |node| CLASSES[groups[node] / 2]) > 0.97);

    know(&scratch, &groups, 1, |_, group| Some(CLASSES[group]));
    assert!(
        scratch.run("recluster two --known known.csv -o lone").contains("nothing could be tested")
    );
    assert!(accuracy(&scratch, "lone", |node| CLASSES[groups[node]]) > 0.95);

    let some = |group: usize| (group < 2).then_some(CLASSES[group]);
    know(&scratch, &groups, 5, |_, group| some(group));
    scratch.run("recluster two --known known.csv -k 4 -o four");
    assert_eq!(scratch.json("four/run.json")["k"], 4);
    assert!(accuracy(&scratch, "four", |node| some(groups[node]).unwrap_or("")) > 0.97);
}

#[test]
fn wrong_labels_are_kept_and_pointed_out() {
    let (scratch, groups) = planted(0.2);
    know(&scratch, &groups, 15, |node, group| Some(CLASSES[(group + usize::from(node == 0)) % 4]));
    scratch.run(&format!("{JOB} --known known.csv -o run"));
    assert_eq!(column(&scratch, "run/mislabelled.csv", "id"), ["0"]);
    assert_eq!(column(&scratch, "run/mislabelled.csv", "likelier_class"), [CLASSES[groups[0]]]);
    assert_eq!(column(&scratch, "run/clusters.csv", "class")[0], CLASSES[(groups[0] + 1) % 4]);

    let coin = |node: usize| CLASSES[(node * 2_654_435_761 / 4096) % 2];
    know(&scratch, &groups, 30, |node, _| Some(coin(node)));
    assert!(scratch.run("recluster run --known known.csv -o random").contains("do not trust"));
    assert!(
        column(&scratch, "random/label_next.csv", "confidence")
            .iter()
            .all(|it| it.as_str() < "0.75")
    );
}

#[test]
fn a_column_holds_the_classes_and_one_that_ignores_the_links_can_tell_them() {
    let (scratch, _) = planted(0.2);
    let class = |node: usize| CLASSES[1 + node * 7 / 3 % 2];
    let table = |nodes: usize, last: &str| {
        let known = |node| match node {
            ..60 => class(node),
            1200 => last,
            _ => "NA",
        };
        let row = |node| format!("{node},{},{}\n", class(node).len(), known(node));
        format!("id,letters,kind\n{}", String::from_iter((0..nodes).map(row)))
    };
    scratch.file("nodes.csv", table(1200, ""));
    scratch.run("cluster g/edges.csv --nodes nodes.csv --known-column kind -o run");
    assert!(accuracy(&scratch, "run", class) > 0.99);

    scratch.file("newer.csv", table(1202, "Blue"));
    scratch.run("assign run g/edges.csv --nodes newer.csv -o placed");
    assert_eq!(column(&scratch, "placed/clusters.csv", "class")[1200..], ["blue", class(1201)]);
    assert_eq!(column(&scratch, "placed/clusters.csv", "placed_by")[1200], "known");
    scratch.file("newer.csv", table(1202, "pink"));
    scratch.refuses("assign run g/edges.csv --nodes newer.csv -o other", "no class \"pink\"");

    // A file replaces the column, for later runs too.
    scratch.file("known.csv", "id,class\n0,a\n1,b\n2,-1\n");
    scratch.run("recluster run --known known.csv -o taught");
    scratch.run("cluster g/edges.csv --nodes nodes.csv --previous taught -o next");
    assert_eq!(scratch.json("next/run.json")["known"]["classes"], serde_json::json!(["a", "b"]));
}

#[test]
fn a_row_does_not_inherit_a_class_by_its_number() {
    let scratch = Scratch::new();
    let table = |shift: f64| {
        let row = |at: usize| {
            format!("{:.2},{:.2}\n", (at % 2 * 50 + at % 7) as f64 + shift, at as f64 / 99.0)
        };
        format!("a,b\n{}", String::from_iter((0..200).map(row)))
    };
    scratch.file("rows.csv", table(0.5));
    scratch.file("known.csv", "id,class\n0,even\n1,odd\n");
    scratch.run("cluster --nodes rows.csv --known known.csv -o run");
    scratch.file("rows.csv", table(0.25));
    scratch.run("cluster --nodes rows.csv --previous run -o next");
    assert!(!scratch.text("next/clusters.csv").contains("known"));
}

#[test]
fn what_cannot_be_known_is_refused() {
    let (scratch, _) = planted(0.2);
    for (known, options, words) in [
        ("1,a\n2,b\n12x,a", "", "line 4"),
        ("1,a\n2,b\n12x,a", "", "no node \"12x\""),
        ("1,a\n2,b\n1,b", "", "another class"),
        ("1,a\n2,A", "", "--together"),
        ("1,\n2,", "", "no row gives"),
        ("1,a\n2,b\n3,c", " -k 2", "cannot hold 3"),
        ("1,a\n2,b", " --max-size 900", "--max-size"),
        ("1,a\n2,b", " --method leiden", "--method leiden"),
    ] {
        scratch.file("known.csv", format!("id,class\n{known}\n"));
        scratch.refuses(&format!("{JOB} --known known.csv -o run{options}"), words);
    }
}

#[test]
fn a_merge_keeps_the_other_numbers_and_names() {
    let (scratch, _) = planted(0.2);
    for method in ["fused", "leiden"] {
        scratch.run(&format!("{JOB} --method {method} -o run --force"));
        scratch.file("run/profiles.csv", "cluster,name\n1,Kept\n2,Joined\n");
        scratch.run("recluster run --merge 2,0 -o merged");
        let [before, after] = ["run", "merged"]
            .map(|run| column(&scratch, &format!("{run}/clusters.csv"), "cluster"));
        assert!(
            before.iter().zip(&after).all(|(was, now)| now == if was == "2" { "0" } else { was })
        );
        let [numbers, names] =
            ["cluster", "name"].map(|name| column(&scratch, "merged/profiles.csv", name));
        let names =
            BTreeMap::from_iter(numbers.iter().zip(&names).map(|(it, name)| (&**it, &**name)));
        assert_eq!([names["0"], names["1"]], ["Joined", "Kept"]);
        scratch.run("explain merged 0");
        scratch.refuses("recluster run --merge 1,99 -o other", "no cluster 99");
        scratch.refuses("recluster run --merge 1,1 -o other", "two clusters or more");
        scratch.refuses("recluster run --merge 1,2 -k 3 -o other", "does not go with -k");
        ["run", "merged"]
            .iter()
            .for_each(|run| std::fs::remove_dir_all(scratch.path(run)).unwrap());
    }
}

#[test]
fn another_tool_lends_its_numbers_or_its_names() {
    let (scratch, groups) = planted(0.2);
    for (labels, shown_as) in [(["7", "70", "3", "12"], "cluster"), (["a", "b", "c", "d"], "name")]
    {
        let row = |node: usize| format!("{node};{}\n", labels[groups[node % 1200]]);
        scratch.file(
            "theirs.csv",
            format!("node;community\n{}", String::from_iter((10..1205).map(row))),
        );
        scratch.run(&format!("{JOB} --previous theirs.csv -o {shown_as}"));
        let shown = column(&scratch, &format!("{shown_as}/profiles.csv"), shown_as);
        assert_eq!(BTreeSet::from_iter(shown), labels.map(String::from).into());
        let changes = &scratch.json(&format!("{shown_as}/run.json"))["changes"];
        assert_eq!([&changes["new_nodes"], &changes["gone_nodes"]], [10, 5]);
        assert!(changes["moved_nodes"].as_u64().unwrap() < 20);
    }
}

#[test]
fn a_set_gets_one_ranking_by_its_nearest_member() {
    let (scratch, _) = planted(0.2);
    scratch.run(&format!("{JOB} -o run"));
    scratch.file("ids.csv", "id\n3\n5\n8\n");
    let each = scratch.run("similar run 3 5 8 --top 40");
    assert_eq!(scratch.run("similar run --ids ids.csv --top 40"), each);
    let mut expected = rows(&each);
    expected.sort_by(|a, b| b[2].cmp(&a[2]));
    let mut seen = BTreeSet::from(["3", "5", "8"].map(String::from));
    expected.retain(|row| seen.insert(row[1].clone()));
    let together = rows(&scratch.run("similar run 3 --ids ids.csv --together --top 25"));
    let pairs =
        |rows: &[Vec<String>]| BTreeSet::from_iter(rows.iter().map(|row| row[..2].to_vec()));
    assert_eq!(pairs(&together), pairs(&expected[..25]));
    assert!(together.is_sorted_by(|a, b| a[2] >= b[2]));
    assert_eq!(scratch.run("explain run --ids ids.csv"), scratch.run("explain run 3 5 8"));
    scratch.file("ids.csv", "3\nx5\n");
    scratch.refuses("suggest run --ids ids.csv", "line 2");
}

#[test]
fn a_given_k_refines_the_proposals_that_trail() {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 4000 --edges 20000 -k 8 --link-noise 0.6 -o g");
    scratch.run("cluster g/edges.csv --nodes g/nodes.csv --labels g/labels.csv -k 8 -o run");
    let nmi = scratch.json("run/run.json")["metrics"]["nmi"].as_f64().unwrap();
    assert!(nmi > 0.57, "{nmi}");
}
