//! What `--export` writes reads back equal.

use std::fs;

use kithmap::progress::Silent;
use kithmap::read::{Inputs, ReadSettings};
use kithmap::{Run, Settings};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{ListAccessor, RowAccessor};

use crate::support::{CLUSTER, Scratch, with_graph};

#[test]
fn word2vec_and_parquet_hold_the_runs_vectors_and_clusters() {
    let scratch = with_graph();
    scratch.run(&format!("{CLUSTER} --export word2vec,parquet --export parquet -o out"));
    let open = |name: &str| fs::File::open(scratch.path(name)).unwrap();
    let vectors = npyz::NpyFile::new(open("out/embedding.npy")).unwrap().into_vec::<f32>().unwrap();
    let (clusters, text) = (scratch.text("out/clusters.csv"), scratch.text("out/embedding.txt"));
    let rows: Vec<_> = SerializedFileReader::new(open("out/nodes.parquet"))
        .unwrap()
        .get_row_iter(None)
        .unwrap()
        .collect();
    assert_eq!((text.lines().next(), text.lines().count(), rows.len()), (Some("300 16"), 301, 300));
    for (((vector, expected), line), row) in
        vectors.chunks(16).zip(clusters.lines().skip(1)).zip(text.lines().skip(1)).zip(rows)
    {
        let row = row.unwrap();
        let id = row.get_string(0).unwrap();
        assert_eq!(
            format!(
                "{id},{},{},{:.6},{},{:.6},{},{:.6},{:.6}",
                row.get_int(1).unwrap(),
                row.get_string(2).unwrap(),
                row.get_float(3).unwrap(),
                row.get_int(4).unwrap(),
                row.get_float(5).unwrap(),
                row.get_int(6).unwrap(),
                row.get_float(7).unwrap(),
                row.get_float(8).unwrap()
            ),
            expected
        );
        assert!((0..16).all(|at| row.get_list(9).unwrap().get_float(at).unwrap() == vector[at]));
        let values = line.strip_prefix(&format!("{id} ")).unwrap().split(' ');
        assert_eq!(values.map(|value| value.parse().unwrap()).collect::<Vec<f32>>(), vector);
    }
    // A run's own results must not steer the next run.
    let again = scratch.run("inspect g/edges.csv --nodes out/nodes.parquet");
    assert_eq!(
        (again.matches("it is a result").count(), again.matches(": used").count()),
        (9, 0),
        "{again}"
    );
}

#[test]
fn what_a_format_cannot_hold_is_refused_before_training() {
    let scratch = Scratch::new();
    scratch.file("edges.csv", "New York,b\u{1}\n");
    for (format, words) in
        [("word2vec", "cannot hold the id \"New York\""), ("gexf", "control character")]
    {
        scratch.refuses(
            &format!("embed edges.csv --export {format} --epochs 1000 --num-walks 100000 -o out"),
            words,
        );
    }
}

#[test]
fn ignored_columns_stay_out_and_an_input_cluster_is_kept() {
    let scratch = Scratch::new();
    scratch.file("edges.csv", "a,b\nb,c\n");
    scratch.file("nodes.csv", "id,mail,cluster\na,secret,x\nb,,x\nc,,y\n");
    scratch
        .run("cluster edges.csv --nodes nodes.csv --ignore mail -k 1 --export graphml,gexf -o out");
    let settings = Settings::default();
    for name in ["out/graph.graphml", "out/graph.gexf"] {
        assert!(!scratch.text(name).contains("secret"));
        let inputs = Inputs { graph: Some(scratch.path(name)), ..Inputs::default() };
        let mut run = Run::new(&settings, &Silent).unwrap();
        let graph = run.read(&inputs, &ReadSettings::default(), None).unwrap();
        let kept =
            graph.attributes.columns().find(|column| column.schema.name == "cluster (input)");
        let cells = [0, 1, 2].map(|node| kept.unwrap().texts.get(node).unwrap());
        assert_eq!(cells, ["x", "x", "y"]);
    }
}
