//! `kithmap map`: its views and its files.

use crate::support::{Scratch, assert_near, with_graph};

fn view_names(scratch: &Scratch, options: &str) -> Vec<String> {
    scratch.run(&format!("map {options} -k 3 -o out --force"));
    scratch.json("out/run.json")["map"]["weights"].as_object().unwrap().keys().cloned().collect()
}

const FILES: &str = "g/edges.csv --nodes g/nodes.csv";

#[test]
fn a_map_writes_its_units_errors_and_pictures() {
    let scratch = with_graph();
    for options in
        ["", " --topology hexagonal --grid 4x6 --graph-view walks --num-walks 2", " --form batch"]
    {
        view_names(&scratch, &format!("{FILES} --labels g/labels.csv{options}"));
        let run = scratch.json("out/run.json");
        assert!(run["metrics"]["nmi"].as_f64().unwrap() > 0.6, "{options}: {}", run["metrics"]);
        assert!(
            run["map"]["quantisation_error"].as_f64() > Some(0.0)
                && run["map"]["topographic_error"].as_f64().unwrap() < 0.3
        );
        assert!(
            scratch
                .text("out/clusters.csv")
                .starts_with("id,cluster,placed_by,confidence,unit,runner_up,outlier,")
        );
    }
    let pictures: Vec<_> =
        scratch.entries("out").into_iter().filter(|name| name.ends_with(".svg")).collect();
    assert_eq!(pictures.len(), 9, "{pictures:?}");
    for name in pictures {
        let text = scratch.text(&format!("out/{name}"));
        let mut reader = quick_xml::Reader::from_str(&text);
        while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
        assert!(!text.contains("NaN") && !text.contains("inf"), "{name}");
    }
}

#[test]
fn a_map_is_the_same_on_any_threads_and_as_good_on_the_shaders() {
    let scratch = with_graph();
    for form in ["exact", "batch"] {
        let [one, three] = [1, 3].map(|threads| {
            view_names(&scratch, &format!("{FILES} --form {form} --threads {threads}"));
            scratch.text("out/clusters.csv")
        });
        assert_eq!(one, three);
    }
    let on_cpu = scratch.json("out/run.json");
    view_names(&scratch, &format!("{FILES} --adapter 0"));
    let run = scratch.json("out/run.json");
    assert!(["gpu", "software"].contains(&run["device"]["kind"].as_str().unwrap()));
    assert_eq!(run["map"]["form"], "batch");
    let [actual, expected] =
        [run, on_cpu].map(|record| record["map"]["quantisation_error"].as_f64().unwrap());
    assert_near(actual / expected, 1.0, 0.02);
}

#[test]
fn views_follow_the_layers_and_the_users_groups() {
    let scratch = with_graph();
    let edges = scratch.text("g/edges.csv");
    let typed = edges.lines().zip(["tie"].iter().chain(["Work", "home", "work"].iter().cycle()));
    scratch
        .file("typed.csv", String::from_iter(typed.map(|(line, kind)| format!("{line},{kind}\n"))));
    scratch.file("words.csv", "id,feature\n1,a\n2,a\n3,b\n4,b\n");
    for (options, expected) in [
        (FILES.to_owned(), "links|level_4|kind_1|kind_2|kind_3"),
        (
            "typed.csv --layer-column TIE --features words.csv".into(),
            "links: home|links: work|features",
        ),
        (
            format!("{FILES} --view kind_1,level_4 --view kind_2@0.5"),
            "links|kind_2|kind_3|kind_1, level_4|kind_2 @0.5",
        ),
        ("--nodes g/nodes.csv --view level_4@linear".into(), "kind_1|kind_2|kind_3|level_4"),
    ] {
        assert_eq!(view_names(&scratch, &options).join("|"), expected);
    }
    assert_eq!(scratch.json("out/run.json")["edges"], 0);
    for (options, words) in [
        ("--view nope", "no column in use is named \"nope\""),
        ("--view level_4@wide", "no bandwidth"),
        ("--view-weights 1,2", "has 2 numbers for 5 views"),
        ("--view-weights 0,0,0,0,0", "softmax, equal"),
        ("--grid 1x1", "written 5x5"),
        ("--grid 2x2 -k 5", "5 super-clusters of 4 units"),
        ("--layer-column kind", "--layer-column: no column"),
        ("--graph-view none --ignore kind_1,kind_2,kind_3,level_4", "nothing to map"),
    ] {
        scratch.refuses(&format!("map {FILES} {options} -o bad"), words);
    }
    scratch.run("map --nodes g/nodes.csv --ignore kind_2,kind_3,level_4 -k 8 -o few");
    assert_eq!(scratch.json("few/run.json")["k"], 3);
}

/// Rows of cells, with these ids above and beside them if asked.
fn table(
    cell: impl Fn(usize, usize) -> f64,
    order: &[usize],
    [above, beside]: [bool; 2],
) -> String {
    let line = |first: String, rest: Vec<String>| {
        Vec::from_iter(beside.then_some(first).into_iter().chain(rest)).join(",") + "\n"
    };
    let header =
        above.then(|| line(String::new(), (0..order.len()).map(|id| id.to_string()).collect()));
    let row = |&a: &usize| {
        line(a.to_string(), (0..order.len()).map(|b| cell(a, b).to_string()).collect())
    };
    header.into_iter().chain(order.iter().map(row)).collect()
}

#[test]
fn a_kernel_and_its_dissimilarities_give_one_map_however_they_are_saved() {
    let scratch = Scratch::new();
    let place = |node: usize| (node % 3 * 8) as f64 + (node * node % 17) as f64 / 8.0;
    let (kernel, distance) = (|a, b| place(a) * place(b), |a, b| (place(a) - place(b)).powi(2));
    let (order, reversed) = (Vec::from_iter(0..30), Vec::from_iter((0..30).rev()));
    let dense = (0..900).map(|at| format!("{}\n", distance(at / 30, at % 30)));
    let market =
        format!("%%MatrixMarket matrix array real general\n30 30\n{}", String::from_iter(dense));
    scratch.file("ids.csv", String::from_iter((0..30).map(|id| format!("{id}\n"))));
    let mut results = Vec::new();
    for (option, text) in [
        ("--dissimilarity", table(distance, &order, [false, false])),
        ("--dissimilarity", table(distance, &order, [true, false])),
        ("--dissimilarity", table(distance, &order, [false, true])),
        (
            "--dissimilarity",
            table(distance, &reversed, [true, true]).replace(',', ";").replace('.', ","),
        ),
        ("--dissimilarity", market),
        ("--kernel", table(kernel, &order, [true, true])),
    ] {
        scratch.file("matrix", &text);
        view_names(&scratch, &format!("--nodes ids.csv {option} matrix --seed 1"));
        let clusters = scratch.text("out/clusters.csv");
        let units: Vec<String> =
            clusters.lines().map(|line| line.rsplit(',').next().unwrap().to_owned()).collect();
        results.push((
            units,
            scratch.json("out/run.json")["map"]["quantisation_error"].as_f64().unwrap(),
        ));
        assert_eq!(results[0].0, results[results.len() - 1].0, "{text}");
        assert_near(results[0].1, results[results.len() - 1].1, 1e-3);
    }
}

#[test]
fn a_matrix_meets_its_nodes_by_their_ids_or_by_order() {
    let scratch = Scratch::new();
    scratch.file("edges.csv", "a b\nc d\n");
    scratch.file("nodes.csv", "id\nd\na\nc\nb\n");
    let cells = ["0,9,1,9", "9,0,9,1", "1,9,0,9", "9,1,9,0"];
    let beside = |ids: [&str; 4]| {
        String::from_iter(ids.iter().zip(cells).map(|(id, row)| format!("{id},{row}\n")))
    };
    let bare = cells.join("\n");
    for text in [
        beside(["d", "a", "c", "b"]),
        format!("id,d,a,c,b\n{}", beside(["d", "a", "c", "b"])),
        format!("\"d\",\"a\",\"c\",\"b\"\n{}", beside(["\"d\"", "\"a\"", "\"c\"", "\"b\""])),
        format!("# d,a,c,b\n{bare}"),
        format!(",0,1,2,3\n{}", beside(["0", "1", "2", "3"])),
        format!("V1,V2,V3,V4\n{bare}"),
    ] {
        scratch.file("matrix", &text);
        scratch.run("map edges.csv --nodes nodes.csv --dissimilarity matrix --graph-view none --steps 200 -k 2 -o out --force");
        assert_eq!(scratch.json("out/run.json")["metrics"]["density"], 1.0, "{text}");
    }
    scratch.file("numbers.csv", "id\n3\n0\n2\n1\n");
    scratch.file("matrix", format!(",0,1,2,3\n{}", beside(["0", "1", "2", "3"])));
    scratch.refuses("map --nodes numbers.csv --dissimilarity matrix -o bad", "--feature-rows");
}

#[test]
fn a_bad_matrix_is_refused() {
    let scratch = Scratch::new();
    scratch.file("edges.csv", "a b\nb c\nc d\n");
    for (options, text, words) in [
        ("--kernel", "1,0.5,0\n0.5,1,0.5\n", "2 by 3 is not square"),
        ("--kernel", "1,0.5\n0.5,1\n0.5,0.5\n", "3 by 2 is not square"),
        ("--kernel", "1,0.5\n0.4,1\n", "not symmetric"),
        ("--kernel", "1,nan\nnan,1\n", "not finite"),
        ("--kernel", "0,1\n1,0\n", "no kernel"),
        ("--dissimilarity", "0,inf\ninf,0\n", "not finite"),
        ("--dissimilarity", "1,0.5\n0.5,1\n", "go to --kernel"),
        ("--dissimilarity", ",a,b\na,0,NA\nb,1,0\n", "line 2: the entry \"NA\" is not a number"),
        ("--dissimilarity", ",a,a\na,0,1\na,1,0\n", "two rows"),
        ("edges.csv --dissimilarity", ",a,b\na,0,1\nb,1,0\n", "no row for 2 nodes"),
        (
            "--kernel",
            "%%MatrixMarket matrix coordinate real symmetric\n9000000 9000000 0\n",
            "of memory",
        ),
    ] {
        scratch.file("matrix", text);
        scratch.refuses(&format!("map {options} matrix -o out"), words);
    }
    scratch.file(
        "large.mtx",
        "%%MatrixMarket matrix coordinate pattern general\n1500000 1500000 1\n1 2\n",
    );
    scratch.refuses(
        "map large.mtx --form exact --graph-view hops -o out",
        "the exact form of 1,500,000 nodes: this needs about",
    );
}

#[test]
fn a_column_whose_view_has_no_weight_is_not_trained_on() {
    let scratch = with_graph();
    let nodes = scratch.text("g/nodes.csv").replace("kind_1", "age").replace("kind_2", "language");
    scratch.file("nodes.csv", nodes);
    scratch.run("map g/edges.csv --nodes nodes.csv -k 3 --view-weights 1,1,0,1,1 -o map");
    let profile = &crate::support::rows(&scratch.text("map/profiles.csv"))[0];
    let trained =
        |name| profile[8..].chunks(6).find(|cells| cells[0].starts_with(name)).unwrap()[4].as_str();
    assert_eq!([trained("age"), trained("language")], ["no", "yes"]);
}
