//! The baselines and `compare`, through the binary.

use crate::support::{Scratch, assert_near, rows, with_graph};

#[test]
fn both_find_groups_that_only_the_features_tell_apart() {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 400 --edges 2400 -k 4 --link-noise 1 -o g");
    let words =
        |row: &Vec<String>| [0, 1, 2].map(|word| format!("{},w{}_{word}\n", row[0], row[1]));
    let words = String::from_iter(rows(&scratch.text("g/labels.csv")).iter().flat_map(words));
    scratch.file("words.csv", format!("id,feature\n{words}"));
    for method in ["sa-cluster", "bagc"] {
        let files = "g/edges.csv --features words.csv --labels g/labels.csv";
        scratch.run(&format!("cluster {files} --method {method} -k 4 -o run --force"));
        assert_near(scratch.json("run/run.json")["metrics"]["nmi"].as_f64().unwrap(), 1.0, 0.01);
    }
}

#[test]
fn far_nodes_go_by_their_links_and_blank_ones_by_size() {
    let scratch = Scratch::new();
    scratch
        .file("path.txt", String::from_iter((1..200).map(|node| format!("{} {node}\n", node - 1))));
    scratch.file("nodes.csv", String::from_iter((0..201).map(|node| format!("{node}\n"))));
    for method in ["sa-cluster", "bagc"] {
        scratch
            .run(&format!("cluster path.txt --nodes nodes.csv --method {method} -k 2 -o {method}"));
        let table = rows(&scratch.text(&format!("{method}/clusters.csv")));
        assert!(table[..200].iter().all(|row| row[2] == "links") && table[200][2] == "size");
    }
    let density = scratch.json("sa-cluster/run.json")["metrics"]["density"].as_f64().unwrap();
    assert_near(density, 198.0 / 199.0, 1e-9);
}

#[test]
fn compare_gives_each_methods_own_results() {
    let scratch = with_graph();
    let files =
        "g/edges.csv --nodes g/nodes.csv --labels g/labels.csv --dimensions 16 --num-walks 3";
    let mut command =
        scratch.command(&format!("compare {files} -k 2..3,5 --seed 4 --seeds 2 -o all"));
    let output = command.assert().success().get_output().clone();
    let [tables, notes] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(tables.contains("sa-cluster"));
    assert_eq!(notes.matches("training on").count(), 3 * 2, "one training serves every k");
    let pictures = ["density", "entropy", "largest_share", "modularity", "nmi"]
        .map(|name| format!("{name}.svg"));
    assert_eq!(
        scratch.entries("all"),
        [&["compare.csv".into()][..], &pictures, &["run.json".into(), "time.svg".into()]].concat()
    );
    assert!(scratch.text("all/compare.csv").starts_with(
        "method,k,seed,density,entropy,nmi,modularity,largest_share,time,training_time,notes\n"
    ));
    let table = rows(&scratch.text("all/compare.csv"));
    assert_eq!(table.len(), 6 * 3 * 2);
    assert!(
        table
            .iter()
            .any(|row| row[0] == "sa-cluster" && row[10].contains("at k = 5, a link weighs"))
            && table[0][10].is_empty(),
        "{table:?}"
    );
    for trials in table.chunks(3).skip(1).step_by(2) {
        let row = &trials[2];
        scratch.run(&format!("cluster {files} --method {} -k 5 --seed 5 -o one --force", row[0]));
        for (at, name) in [(3, "density"), (4, "entropy"), (5, "nmi")] {
            assert_near(
                row[at].parse().unwrap(),
                scratch.json("one/run.json")["metrics"][name].as_f64().unwrap(),
                1e-6,
            );
        }
        scratch.run("recluster one -k 2 -o two --force");
    }
    scratch.run("compare g/edges.csv -k 3 --methods bagc -o plain");
    assert!(scratch.text("plain/compare.csv").starts_with("method,k,seed,density,modularity,"));
    scratch.refuses("compare g/edges.csv -k 2..99999999999 -o bad", "cannot make");
    scratch.refuses("cluster g/edges.csv --method bagc -o bad", "cannot choose the number");
    scratch.refuses(
        "embed g/edges.csv --method sa-cluster -o bad",
        "possible values: fused, aa-cluster, deepwalk]",
    );
}
