//! The commands, end to end.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{CLUSTER, Scratch, rows, with_graph};

#[test]
fn a_run_writes_its_folder_and_score_agrees() {
    let scratch = with_graph();
    assert!(
        scratch
            .run(&format!("{CLUSTER} --labels g/labels.csv -o out"))
            .contains("3 clusters of 300 nodes")
    );
    assert_eq!(
        scratch.entries("out"),
        [
            "cluster_links.csv",
            "clusters.csv",
            "embedding.npy",
            "ids.csv",
            "model.kithmap",
            "profiles.csv",
            "report.html",
            "run.json",
            "tree.csv"
        ]
    );

    let run = scratch.json("out/run.json");
    assert_eq!(
        [&run["nodes"], &run["edges"], &run["k"], &run["tokens"]],
        [300, 1500, 3, 300 * 4 * 41]
    );
    assert_eq!([&run["device"]["kind"], &run["settings"]["objective"]], ["cpu", "negative"]);
    assert!(
        run["seconds"]
            .as_object()
            .unwrap()
            .keys()
            .eq(["read", "weigh", "embed", "cluster", "write", "total"])
    );
    assert!(run["metrics"]["nmi"].as_f64().unwrap() > 0.9);
    let score = scratch.run("score g/edges.csv --nodes g/nodes.csv --labels g/labels.csv --clusters out/clusters.csv --json");
    let score: Value = serde_json::from_str(&score).unwrap();
    for name in ["density", "entropy", "modularity", "nmi", "ari", "accuracy"] {
        assert_eq!(score[name].as_f64().unwrap(), run["metrics"][name].as_f64().unwrap());
    }

    let clusters = rows(&scratch.text("out/clusters.csv"));
    assert!(
        clusters
            .iter()
            .map(|row| &row[0])
            .eq(rows(&scratch.text("out/ids.csv")).iter().map(|row| &row[0]))
    );
    let sizes =
        ["0", "1", "2"].map(|cluster| clusters.iter().filter(|row| row[1] == cluster).count());
    assert!(sizes.is_sorted_by(|a, b| a >= b) && sizes.iter().sum::<usize>() == 300);
}

#[test]
fn shuffled_rows_give_the_same_clusters_and_vectors() {
    ["fused", "aa-cluster"].into_iter().for_each(check_shuffled_rows);
}

fn check_shuffled_rows(method: &str) {
    let scratch = with_graph();
    let shuffled = |name: &str, flip: bool| {
        let text = scratch.text(name);
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines[1..].sort_by_key(|line| line.chars().rev().collect::<String>());
        for line in lines.iter_mut().skip(1).step_by(2).filter(|_| flip) {
            *line = line.rsplit(',').collect::<Vec<_>>().join(",");
        }
        scratch.file(name, lines.join("\n"));
    };
    let results = |folder: &str, threads| {
        scratch.run(&format!(
            "{CLUSTER} --method {method} --hops 2 --threads {threads} -o {folder} --force"
        ));
        let file = npyz::NpyFile::new(
            fs::File::open(scratch.path(&format!("{folder}/embedding.npy"))).unwrap(),
        )
        .unwrap();
        assert_eq!(file.shape(), [300, 16]);
        let vectors: Vec<u32> =
            file.into_vec::<f32>().unwrap().into_iter().map(f32::to_bits).collect();
        let rows = rows(&scratch.text(&format!("{folder}/clusters.csv"))).into_iter();
        rows.zip(vectors.chunks(16).map(<[u32]>::to_vec)).collect::<Vec<_>>()
    };
    let first = results("a", 1);
    assert!(results("b", 2) == first && results("c", 5) == first);
    shuffled("g/edges.csv", true);
    shuffled("g/nodes.csv", false);
    let second = results("d", 2);
    assert!(second != first, "the order follows the node table");
    assert!(BTreeSet::from_iter(second) == BTreeSet::from_iter(first));
}

#[test]
fn bad_input_gets_a_clear_error_and_no_folder() {
    let scratch = Scratch::new();
    scratch.file("ok.csv", "a,b\nb,c\nd,d\n");
    scratch.file("short.csv", "source,target\na,b\nc\n");
    scratch.file("negative.csv", "source,target,weight\na,b,1\nb,c,-1\n");
    scratch.file("loops.csv", "a,a\n");
    for (arguments, words) in [
        ("ok.csv -k 0", "must be at least 1"),
        ("ok.csv -k 5", "cannot make 5 clusters of 4 nodes"),
        ("ok.csv -k 4", "Give a -k from 1 to 3"),
        ("ok.csv -k 3..2", "a range that rises"),
        ("ok.csv --attribute-weight 2", "--attribute-weight cannot be 2"),
        ("absent.csv -k 2", "absent.csv: cannot read"),
        ("ok.csv --nodes absent.csv -k 2", "absent.csv: cannot read"),
        (". -k 2", "this is a folder"),
        ("short.csv -k 2", "short.csv, line 3: expected 2"),
        ("negative.csv -k 2", "negative.csv, line 3: the weight -1 is negative"),
        ("loops.csv -k 1", "no edge"),
        ("loops.csv -k 9 --attribute-weight 1", "no edge"),
        ("ok.csv -k 2 --dimensions 513", "--dimensions cannot be 513"),
        ("ok.csv -k 2 --window-size 0", "--window-size cannot be 0"),
        ("ok.csv -k 2 --simd mmx", "no instruction set"),
        ("ok.csv -k 2 --adapter nonesuch", "no adapter matches"),
    ] {
        scratch.refuses(&format!("cluster {arguments} -o new/out"), words);
    }
    scratch.refuses("generate --nodes 3 --edges 4 -k 1 -o new", "--edges cannot be 4");
    scratch.file("partial.csv", "id,cluster\na,0\nb,1\n");
    scratch
        .refuses("score ok.csv --clusters partial.csv", "2 of the graph's nodes have no cluster");
}

#[test]
fn without_an_adapter_gpu_says_what_to_install_and_auto_works() {
    let scratch = with_graph();
    let run = |arguments: &str| scratch.command(arguments).env("WGPU_BACKEND", "noop").assert();
    let refused = run(&format!("{CLUSTER} --device gpu -o out")).code(2);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("libvulkan1"));
    run(&format!("{CLUSTER} -o out")).success();
}

/// The kind and the name of the first adapter, as a run on it records them.
fn best_adapter() -> (String, String) {
    let scratch = Scratch::new();
    scratch.file("edges.txt", "1 2\n");
    scratch.run("embed edges.txt --dimensions 2 --adapter 0 -o out");
    let device = &scratch.json("out/run.json")["device"];
    let text = |key: &str| device[key].as_str().unwrap().to_owned();
    (text("kind"), text("name"))
}

#[test]
fn every_device_is_recorded_by_embed() {
    let scratch = Scratch::new();
    scratch.file("edges.txt", "1 2\n2 3\n");
    let (kind, name) = best_adapter();
    for device in ["cpu", "reference", &kind] {
        scratch.run(&format!(
            "embed edges.txt --method deepwalk --dimensions 3 --device {device} -o {device}"
        ));
        assert_eq!(
            scratch.entries(device),
            ["embedding.npy", "ids.csv", "model.kithmap", "run.json"]
        );
        assert_eq!(scratch.json(&format!("{device}/run.json"))["device"]["kind"], device);
    }
    assert!(scratch.run("devices").contains(&name));
}

#[test]
fn the_adapter_passes_its_check() {
    let (_, name) = best_adapter();
    let report = Scratch::new().run("devices --check");
    assert!(report.contains(&name));
    assert_eq!(report.lines().filter(|line| line.starts_with("ok")).count(), 16, "{report}");
}

#[test]
fn inspect_reads_standard_input() {
    let scratch = Scratch::new();
    scratch.file("nodes.csv", "id,colour,name\na,red,Ann\nb,red,Bo\nc,blue,Cy\nd,blue,Di\n");
    let output = scratch
        .command("inspect - --nodes nodes.csv --json")
        .write_stdin("a b\nb a\nb c\nc c\n")
        .unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (name, value) in [
        ("nodes", 4),
        ("edges", 2),
        ("merged_repeats", 1),
        ("dropped_loops", 1),
        ("components", 2),
        ("isolated_nodes", 1),
    ] {
        assert_eq!(found[name], value, "{name}");
    }
    let columns = found["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|c| json!([c["name"], c["type"], c["used"]]));
    assert!(
        columns.eq([json!(["colour", "categorical", true]), json!(["name", "categorical", false])])
    );
}

#[test]
fn awkward_ids_stay_text_and_come_back() {
    let scratch = Scratch::new();
    scratch.file(
        "edges.csv",
        "from,to\n=1+1,@alice\n@alice,\"# one\"\n\"# one\",\"a, \"\"b\"\"\"\n'=1+1,-5\n-5,=1+1\n",
    );
    let output = scratch.command("cluster edges.csv -k 1 -o out").unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("apostrophe before 2 ids"));
    let ids: Vec<_> =
        rows(&scratch.text("out/clusters.csv")).into_iter().map(|mut row| row.remove(0)).collect();
    assert_eq!(ids, ["'=1+1", "@alice", "# one", "a, \"b\"", "''=1+1", "-5"]);
    assert!(scratch.run("score edges.csv --clusters out/clusters.csv").contains("1.0000"));
    assert!(scratch.run("inspect edges.csv --nodes out/clusters.csv").contains("6 nodes"));
}

#[test]
fn the_example_is_what_generate_writes() {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 600 --edges 2400 -k 4 -o g");
    for name in ["edges.csv", "nodes.csv", "labels.csv"] {
        let shipped =
            fs::read_to_string(format!("{}/assets/example/{name}", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        assert!(shipped.lines().eq(scratch.text(&format!("g/{name}")).lines()), "{name}");
    }
}

#[test]
fn a_described_column_can_be_given_a_type() {
    let scratch = with_graph();
    let inspect = "inspect g/edges.csv --nodes g/nodes.csv --describe level_4 --json";
    let read: Value =
        serde_json::from_str(&scratch.run(&format!("{inspect} --categorical level_4"))).unwrap();
    assert_eq!(
        [&read["columns"][3]["type"], &read["columns"][3]["used"]],
        [&json!("categorical"), &json!(false)]
    );
    scratch.refuses(&format!("{inspect} --ignore level_4"), "two options name the column");
}

#[test]
fn columns_that_only_look_like_a_pair_are_not_taken_for_the_ends() {
    let scratch = Scratch::new();
    for header in ["column_0,column_1,column_2,column_3", "left,right,year_x,year_y"] {
        scratch.file("edges.csv", format!("{header}\na,b,1,2\nb,c,1,2\n"));
        let read: Value = serde_json::from_str(&scratch.run("inspect edges.csv --json")).unwrap();
        assert_eq!([&read["nodes"], &read["edges"]], [&json!(3), &json!(2)]);
    }
}
