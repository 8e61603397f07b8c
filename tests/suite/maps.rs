//! Whole maps: what they find, their views, and their files.

use std::fmt::Write;

use kithmap::generate::Planted;
use kithmap::graph::Graph;
use kithmap::metrics::Agreement;
use kithmap::model::Model;
use kithmap::pipeline::Run;
use kithmap::progress::Silent;
use kithmap::settings::{Method, Settings};
use kithmap::som::prototypes::Prototypes;
use kithmap::som::{Form, MapSettings, Schedule, WeightRule};
use kithmap::views::map::{GraphView, ViewPlan, ViewSettings};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Scratch, adapter, assert_near, graph, with_graph};

/// A group's three bits each show in one view: the links, two numbers, and a factor.
fn eight_groups(seed: u64) -> Graph {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut edges, mut nodes) = ("source,target\n".to_owned(), "id,x,y,factor\n".to_owned());
    for a in 0..200_u32 {
        for b in (0..a).filter(|b| random.random_bool(if a & 4 == b & 4 { 0.3 } else { 0.01 })) {
            writeln!(edges, "{a},{b}").unwrap();
        }
        let mut number = || {
            f64::from(a >> 1 & 1) + 0.3 * (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>()
        };
        writeln!(nodes, "{a},{},{},{}", number(), number(), ["p", "q"][a as usize & 1]).unwrap();
    }
    Graph { labels: Some((0..200).map(|node| node % 8).collect()), ..graph(&edges, &nodes) }
}

fn map(graph: &Graph, k: usize, own: &MapSettings) -> Model {
    let settings = Settings { map: Some(own.clone()), ..Settings::new(Method::Som) };
    Run::new(&settings, &Silent).unwrap().compute(graph.clone(), Some(k..=k)).unwrap().model
}

fn nmi(model: &Model, found: &[u32]) -> f64 {
    Agreement::new(found, model.graph.labels.as_ref().unwrap()).unwrap().nmi
}

fn with(graph_view: GraphView, view_weights: WeightRule) -> MapSettings {
    MapSettings {
        views: ViewSettings { graph_view, rank: 8, views: vec![] },
        view_weights,
        ..MapSettings::default()
    }
}

#[test]
fn the_eight_groups_give_the_figures_of_an_independent_prototype() {
    use {GraphView::*, WeightRule::*};
    let graphs: Vec<_> = (0..20).map(eight_groups).collect();
    // Three standard errors of 20 runs, and the figures' rounding.
    let (near, nearer) = (0.045, 0.025);
    for (settings, units, clusters, heaviest) in [
        (with(Spectral, Softmax), 0.90, 0.93, 0.38..0.55),
        (with(Commute, Equal), 0.83, 0.91, 0.33..0.34),
        (
            MapSettings { schedule: Schedule::Sombrero, ..with(Commute, Equal) },
            0.74,
            0.77,
            0.33..0.34,
        ),
        (MapSettings { form: Some(Form::Batch), ..with(Spectral, Equal) }, 0.87, 0.93, 0.33..0.34),
        (with(Commute, ReducedGradient), 0.50, 0.50, 0.95..1.01),
        (with(Commute, Fixed(vec![1.0, 0.0, 0.0])), 0.35, 0.39, 0.95..1.01),
        (with(Commute, Fixed(vec![0.0, 1.0, 0.0])), 0.34, 0.36, 0.95..1.01),
    ] {
        let models: Vec<_> = graphs.iter().map(|graph| map(graph, 8, &settings)).collect();
        let mean = |of: fn(&Model) -> f64| models.iter().map(of).sum::<f64>() / 20.0;
        assert_near(mean(|own| nmi(own, &own.map.as_ref().unwrap().units)), units, nearer);
        assert_near(mean(|own| nmi(own, &own.clustering().unwrap().clusters)), clusters, near);
        let weight = mean(|own| {
            own.map.as_ref().unwrap().weights().iter().map(|own| own.1).fold(0.0, f64::max)
        });
        assert!(heaviest.contains(&weight), "{weight} under {settings:?}");
    }
}

#[test]
fn the_batch_form_is_as_good_as_the_exact_one() {
    let graph = Planted { link_noise: 0.1, column_noise: 0.1, ..Planted::new(700, 5000, 6) }
        .graph()
        .unwrap();
    for graph_view in [GraphView::Spectral, GraphView::Hops] {
        let settings = with(graph_view, WeightRule::Equal);
        let plan = ViewPlan::new(&graph, vec![], &settings.views).unwrap();
        let views: Vec<_> = plan
            .build(true, 0, |_| unreachable!(), &Silent)
            .unwrap()
            .into_iter()
            .flatten()
            .collect();
        let judges: Vec<_> =
            views.iter().map(|view| Prototypes::new(&view.geometry, &[0])).collect();
        let [exact, batch] = [Form::Exact, Form::Batch].map(|form| {
            let model = map(&graph, 6, &MapSettings { form: Some(form), ..settings.clone() });
            let (units, hits) =
                (&model.map.as_ref().unwrap().units, model.map.as_ref().unwrap().hits());
            let pairs = (0..700)
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .filter(|&(a, b)| units[a] == units[b]);
            let within = |(a, b)| {
                judges.iter().map(|view| view.between_nodes(a as u32, b as u32)).sum::<f64>()
                    / hits[units[a] as usize] as f64
            };
            (pairs.map(within).sum::<f64>(), nmi(&model, &model.clustering().unwrap().clusters))
        });
        assert!(
            batch.0 < 1.06 * exact.0 && batch.1 > exact.1 - 0.03 && exact.1 > 0.9,
            "{batch:?} against {exact:?}"
        );
    }
}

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
            scratch.text("out/clusters.csv").starts_with("id,cluster,placed_by,confidence,unit\n")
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
    let (on_cpu, kind) = (scratch.json("out/run.json"), adapter().kind().name());
    view_names(&scratch, &format!("{FILES} --device {kind}"));
    let run = scratch.json("out/run.json");
    assert_eq!([&run["device"]["kind"], &run["map"]["form"]], [kind, "batch"]);
    let [actual, expected] =
        [run, on_cpu].map(|own| own["map"]["quantisation_error"].as_f64().unwrap());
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
        above.then(|| line(String::new(), (0..order.len()).map(|own| own.to_string()).collect()));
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
fn a_column_that_is_seldom_not_zero_is_seen_in_batches() {
    let rows =
        (0..8000).map(|node| format!("{node},{}\n", if node % 1000 == 7 { "5.5" } else { "0" }));
    let model = map(
        &graph("0 1\n", &format!("id,x\n{}", String::from_iter(rows))),
        2,
        &with(GraphView::None, WeightRule::Equal),
    );
    assert_eq!(model.clustering().unwrap().sizes, [7992, 8]);
}

#[test]
fn the_dendrogram_is_cut_where_the_super_clusters_are() {
    let own = MapSettings { grid: Some(kithmap::som::Sides(14, 14)), ..MapSettings::default() };
    let map = map(&Planted::new(80, 300, 4).graph().unwrap(), 10, &own).map.unwrap();
    let (clusters, hits) = (map.super_clusters(10), map.hits());
    let mut groups: Vec<Vec<usize>> = (0..196).map(|unit| vec![unit]).collect();
    for merge in &map.merges[..map.merges_for(10)] {
        let merged = merge.parts.map(|part| std::mem::take(&mut groups[part])).concat();
        assert!(merged.iter().all(|&unit| clusters[unit] == clusters[merged[0]]));
        groups.push(merged);
    }
    assert_eq!(groups.iter().filter(|own| own.iter().any(|&unit| hits[unit] > 0)).count(), 10);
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
        ("--dissimilarity", ",a,b\na,0,NA\nb,1,0\n", "line 2: \"NA\" is not a number"),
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
        |name| profile[8..].chunks(5).find(|own| own[0].starts_with(name)).unwrap()[4].as_str();
    assert_eq!([trained("age"), trained("language")], ["no", "yes"]);
}
