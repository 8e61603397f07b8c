//! What profiles show of the columns that the user held out.

use crate::support::{CLUSTER, with_graph};

#[test]
fn held_out_columns_are_marked_and_ignored_ones_are_nowhere() {
    let scratch = with_graph();
    let (nodes, labels) = (scratch.text("g/nodes.csv"), scratch.text("g/labels.csv"));
    let secret = |(line, label): (&str, &str)| {
        format!("{line},secret-{}\n", label.rsplit(',').next().unwrap())
    };
    scratch.file(
        "g/nodes.csv",
        String::from_iter(nodes.lines().zip(labels.lines()).map(secret))
            .replace("secret-label", "health"),
    );
    let summary = scratch.run(&format!("{CLUSTER} --describe health -o described"));
    assert!(summary.contains("health: secret-1 (not trained on)"), "{summary}");
    let table = scratch.text("described/profiles.csv");
    assert!(
        table.contains(",health: secret-1,")
            && table.lines().all(|line| !line.split(',').nth(1).unwrap().contains("secret"))
    );

    scratch.run(&format!("{CLUSTER} --ignore health --export graphml -o run"));
    scratch.run("map g/edges.csv --nodes g/nodes.csv --ignore health -o map");
    scratch.run("assign run g/edges.csv --nodes g/nodes.csv --export gexf -o assigned");
    scratch.run("cluster g/edges.csv --nodes g/nodes.csv -k 3 -o open");
    assert!(scratch.text("open/profiles.csv").contains("\n0,health: secret"));
    scratch.run(&format!("{CLUSTER} --ignore health --previous open -o later"));
    scratch.run("assign open g/edges.csv --nodes g/nodes.csv --ignore health -o hidden");
    assert_eq!(scratch.text("run/clusters.csv"), scratch.text("described/clusters.csv"));
    for folder in ["run", "map", "assigned", "later", "hidden"] {
        for name in scratch.entries(folder) {
            let bytes = std::fs::read(scratch.path(&format!("{folder}/{name}"))).unwrap();
            assert!(memchr::memmem::find(&bytes, b"secret").is_none(), "{folder}/{name}");
        }
    }
}
