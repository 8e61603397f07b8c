//! Saved models: their format, and cutting them again.

mod forgery;
mod format_1;
mod format_2;
mod mutations;

use std::fs;
use std::io::Cursor;
use std::path::Path;

use ciborium::Value;
use kithmap::model::Model;

use crate::support::{Scratch, with_graph};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/model-1").join(name)).unwrap()
}

/// The mark and the version.
const HEAD_BYTES: usize = 16;

/// What a model's file holds.
fn decoded(file: &[u8]) -> Value {
    ciborium::from_reader(&forgery::body(file)[HEAD_BYTES..]).unwrap()
}

/// `file` with other contents.
fn encoded(file: &[u8], model: &Value) -> Vec<u8> {
    let mut body = file[..HEAD_BYTES].to_vec();
    ciborium::into_writer(model, &mut body).unwrap();
    forgery::with_checksum(&body)
}

/// The value at a path such as `graph.links`.
fn field<'a>(model: &'a mut Value, path: &str) -> &'a mut Value {
    // Format 3 holds the parts of format 2 in `base`.
    let is_nested = model.as_map().unwrap().iter().any(|(key, _)| key.as_text() == Some("base"));
    is_nested.then_some("base").into_iter().chain(path.split('.')).fold(model, |value, name| {
        let mut fields = value.as_map_mut().unwrap().iter_mut();
        fields.find_map(|(key, field)| (key.as_text() == Some(name)).then_some(field)).expect(name)
    })
}

/// These files are never written again: every release must open them.
#[test]
fn models_of_format_1_open_whole() {
    let scratch = Scratch::new();
    for name in [
        "edges.csv",
        "nodes.csv",
        "features.csv",
        "fused.kithmap",
        "map.kithmap",
        "assigned.kithmap",
    ] {
        scratch.file(name, fixture(name));
    }
    for name in ["fused", "map", "assigned"] {
        let model = Model::load(&scratch.path(&format!("{name}.kithmap"))).unwrap();
        format_1::write_folder(model.clone(), &scratch.path("out"));
        let saved = scratch.file("saved.csv", fixture(&format!("{name}.csv")));
        format_1::assert_keeps_columns(&saved, &scratch.path("out/clusters.csv"));
        let kinds = model.graph.attributes.columns().map(|column| column.schema.kind.name());
        assert!(kinds.eq(["categorical", "numeric", "date", "list"]));
        assert_eq!(
            (model.graph.links.edge_count(), model.graph.links.weight_between(0, 1)),
            (model.graph.node_count() * 2 + 1, 2.5)
        );
        let mut written = decoded(&fs::read(scratch.path("out/model.kithmap")).unwrap());
        let mut has = |part| !field(&mut written, part).is_null();
        assert!(has("graph.attributes.features") && has("layout"));
        assert!(!scratch.json("out/run.json")["commands"].as_array().unwrap().is_empty());
        assert_eq!(
            (has("views"), model.units().is_some(), model.new_nodes().is_some()),
            (name == "fused", name == "map", name == "assigned")
        );
        assert_eq!((model.settings.embed.seed, model.clustering().unwrap().sizes.len()), (7, 2));
        scratch.run(&format!("assign {name}.kithmap edges.csv --nodes nodes.csv --features features.csv -o assigned --force"));
    }
    scratch.run("recluster fused.kithmap -k 3 -o a");
    scratch.run("recluster map.kithmap -k 3 -o b");
    scratch.refuses("recluster assigned.kithmap -k 3 -o c", "`assign` made this run");
}

#[test]
fn a_truncated_altered_or_newer_model_is_refused() {
    let whole = fixture("fused.kithmap");
    let refusal =
        |bytes: &[u8]| Model::read(Cursor::new(bytes)).expect_err("it is damaged").to_string();
    for at in (0..whole.len()).step_by(7).chain(whole.len() - 4..whole.len()) {
        assert!(refusal(&whole[..at]).contains("cut short"), "{at}");
        let mut altered = whole.clone();
        altered[at] ^= 0x5b;
        assert!(
            refusal(&altered).contains(
                ["not a kithmap model", "newer kithmap", "altered"]
                    [usize::from(at >= 12) + usize::from(at >= 16)]
            ),
            "{at}"
        );
    }
    assert!(refusal(&[&whole[..], b"\n"].concat()).contains("altered"));

    for (array, word) in [
        ("grouping.clustering.clusters", 9),
        ("grouping.clustering.confidences", f32::NAN.to_bits()),
        ("graph.input_order", 5),
        ("graph.links.targets", 0),
        ("layout.nodes", 1000),
    ] {
        let mut forged = decoded(&whole);
        field(&mut forged, array).as_bytes_mut().unwrap()[..4].copy_from_slice(&word.to_le_bytes());
        assert!(refusal(&encoded(&whole, &forged)).contains("do not fit together"), "{array}");
    }
    Scratch::new().refuses("recluster nowhere -k 2 -o out", "cannot open a saved run");
}

#[test]
fn recluster_gives_what_a_fresh_run_would() {
    let scratch = with_graph();
    let files = "g/edges.csv --nodes g/nodes.csv --dimensions 16 --num-walks 4";
    for (first, command) in [
        ("cluster -k 2", "cluster"),
        ("embed", "cluster"),
        ("cluster -k 2 --method deepwalk", "cluster --method deepwalk"),
        ("map -k 2", "map"),
    ] {
        scratch.run(&format!("{first} {files} -o saved --force"));
        for k in ["5", "2..6"] {
            scratch.run(&format!("{command} {files} -k {k} -o fresh --force"));
            scratch.run(&format!("recluster saved -k {k} -o again --force"));
            assert_eq!(scratch.entries("again"), scratch.entries("fresh"));
            for name in ["clusters.csv", "profiles.csv", "embedding.npy"] {
                let [fresh, again] =
                    ["fresh", "again"].map(|run| fs::read(scratch.path(run).join(name)).unwrap());
                assert!(fresh == again, "{name} after {first}");
            }
        }
    }
    scratch.refuses("recluster saved -k 3 -o saved --force", "holds this run's input");
}
