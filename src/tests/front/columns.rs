//! The types of node columns.

use crate::graph::{BuildSettings, ColumnSettings, Graph, Values};
use crate::read::ReadSettings;

use crate::tests::support::{Files, graph};

const NODES: usize = 240;

/// A path whose one column is `cell` of each node's index.
fn path_files(cell: impl Fn(usize) -> String) -> (String, String) {
    let edges = (1..NODES).map(|node| format!("{},{node}\n", node - 1)).collect();
    let rows: String = (0..NODES).map(|node| format!("{node},\"{}\"\n", cell(node))).collect();
    (edges, format!("id,x\n{rows}"))
}

fn path_with(cell: impl Fn(usize) -> String) -> Graph {
    let (edges, nodes) = path_files(cell);
    graph(&edges, &nodes)
}

/// The column's type, its number of codes, and whether it is used.
fn typed(cell: impl Fn(usize) -> String) -> (&'static str, usize, bool) {
    let schema = &path_with(cell).attributes.schema.columns[0];
    (schema.kind.name(), schema.code_count(), schema.is_used())
}

fn cycle<'a>(cells: &'a [&str]) -> impl Fn(usize) -> String + 'a {
    |node| cells[node % cells.len()].to_owned()
}

#[test]
fn whole_numbers_are_codes_or_quantities_as_the_links_say() {
    assert_eq!(typed(|node| (node / 4 * 37 % 61).to_string()), ("categorical", 60, true));
    assert_eq!(typed(|node| (node / 20 * 3 + node % 3).to_string()), ("numeric", 10, true));
    assert_eq!(typed(cycle(&["01234", "1234", "99999"])), ("categorical", 3, true));
}

#[test]
fn types_follow_the_cells() {
    assert_eq!(typed(cycle(&["NA", "EU", " eu", "AS"])), ("categorical", 3, true));
    assert_eq!(typed(cycle(&["1.5", "NA", "null", "2.5", ""])), ("numeric", 2, true));
    assert_eq!(typed(cycle(&["a;b", "b; c", "A"])), ("list", 3, true));
    assert_eq!(typed(cycle(&["['a', 'b']", "[]", "['c']"])), ("list", 3, true));
    assert_eq!(typed(cycle(&["a,b", "b,c", "Paris, France"])), ("list", 4, true));
    assert_eq!(typed(cycle(&["Zoë", "Zoe\u{308}", "Ｚｏë", "Zoe"])), ("categorical", 2, true));
    assert_eq!(
        typed(cycle(&["100000000000000000", "100000000000000001"])),
        ("categorical", 2, true)
    );
    assert_eq!(
        typed(|node| if node == 7 { "unknown".into() } else { format!("{node}.5") }),
        ("numeric", 10, true)
    );
    assert_eq!(typed(cycle(&["yes", "", ""])), ("categorical", 1, true));
}

#[test]
fn useless_columns_are_left_out() {
    assert_eq!(typed(|_| "same".into()), ("categorical", 1, false));
    assert_eq!(typed(|_| String::new()), ("missing", 0, false));
    assert_eq!(typed(|node| format!("user{node}@example.org")), ("categorical", NODES, false));
    assert!(!typed(|node| (5_550_000 + node.pow(3) * 7919 % 100_003).to_string()).2);
    assert!(!typed(|node| (node + 1).to_string()).2);
    assert_eq!(graph("a,b\n", "Id,modularity_class\na,0\nb,0\nc,1\n").attributes.count(), 0);
}

#[test]
fn quantile_bins_are_even_and_survive_a_common_value() {
    let sizes = |graph: Graph| {
        let Values::Numbers { bins, .. } = &graph.attributes.values[0] else {
            panic!("not numeric")
        };
        bins.chunk_by(|a, b| a == b).map(<[u32]>::len).collect::<Vec<_>>()
    };
    assert_eq!(sizes(path_with(|node| format!("{}.5", node * node))), [24; 10]);
    assert_eq!(
        sizes(path_with(|node| format!("{}.5", node.max(221)))),
        [222, 2, 2, 2, 2, 2, 2, 2, 2, 2]
    );
    assert_eq!(sizes(path_with(|node| format!("{}.5", node.min(15)))), [15, 225]);
}

#[test]
fn dates_in_any_format_are_days_and_ambiguous_ones_are_refused() {
    for cells in [
        ["1970-01-02", "1971-01-31"],
        ["1970-01-02T01:00:00+01:00", "1971-01-31T00:00:00Z"],
        ["1970-01-02 00:00:00", "1971-01-31 00:00:00"],
        ["02.01.1970", "31.01.1971"],
        ["1/2/70 12:00 AM", "1/31/71 12:00 AM"],
        ["2-Jan-70", "31-Jan-71"],
        ["January 2, 1970", "January 31, 1971"],
    ] {
        let graph = path_with(cycle(&cells));
        let Values::Numbers { numbers, .. } = &graph.attributes.values[0] else {
            panic!("{cells:?}")
        };
        assert_eq!(
            (graph.attributes.schema.columns[0].kind.name(), &numbers[..2]),
            ("date", &[1.0, 395.0][..])
        );
    }
    let (edges, nodes) = path_files(cycle(&["01/02/2024", "02/01/2024"]));
    Files::new(&edges, &nodes).is_refused("day first or month first");
}

#[test]
fn options_override_types_and_labels_are_never_used() {
    let files =
        Files::new("a,b\nb,c\n", "id,Zip,name,truth\na,1.1,x,1e1\nb,1.10,y,1e1\nc,1.1,z,10\n");
    let read = |columns| {
        files.read_with(&ReadSettings {
            build: BuildSettings { columns, ..Default::default() },
            ..Default::default()
        })
    };
    let categorical = vec!["zip".into(), "name".into()];
    let graph = read(ColumnSettings {
        categorical,
        label_column: Some("truth".into()),
        ..Default::default()
    })
    .unwrap();
    let used: Vec<_> = graph
        .attributes
        .used_columns()
        .map(|c| (c.schema.name.as_str(), c.schema.kind.name()))
        .collect();
    assert_eq!(used, [("Zip", "categorical"), ("name", "categorical")]);
    assert_eq!(graph.labels, Some(vec![1, 1, 0]));
    assert_eq!(graph.attributes.schema.columns[0].code_count(), 2);

    let message = |columns| read(columns).unwrap_err().to_string();
    assert!(
        message(ColumnSettings { numeric: vec!["name".into()], ..Default::default() })
            .contains("\"x\" is not a number")
    );
    assert!(
        message(ColumnSettings { ignore: vec!["nmae".into()], ..Default::default() })
            .contains("The columns are \"Zip\"")
    );
}
