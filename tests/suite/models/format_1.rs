//! The runs that version 0.1.0 wrote. They are never written again: every release must open them.

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use kithmap::model::Model;
use kithmap::progress::Silent;
use kithmap::write::Destination;
use kithmap::{K, Run, Settings};
use serde_json::Value;

use super::{decoded, field};
use crate::support::{Scratch, rows};

const NEWER: &str = "newer-edges.csv --nodes newer-nodes.csv";

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/format-1").join(name)
}

pub fn saved_runs() -> Vec<String> {
    let commands = fs::read_to_string(folder("commands.txt")).unwrap();
    let runs = commands.lines().map(|line| line.split(' ').next().unwrap().to_owned());
    let runs: Vec<_> = runs.collect();
    assert_eq!(runs.len(), 16);
    runs
}

fn saved_text(run: &str, name: &str) -> String {
    fs::read_to_string(folder(run).join(name)).unwrap()
}

fn saved_record(run: &str) -> Value {
    serde_json::from_str(&saved_text(run, "run.json")).unwrap()
}

/// A folder with the input files, and a copy of one run as `saved`.
fn with_run(run: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("saved")).unwrap();
    for (from, to) in [("input", ""), (run, "saved")] {
        for file in fs::read_dir(folder(from)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), scratch.path(to).join(file.file_name())).unwrap();
        }
    }
    scratch
}

/// The second cell of each row, by its first.
fn second_cells(table: &str) -> HashMap<String, String> {
    rows(table).into_iter().map(|row| (row[0].clone(), row[1].clone())).collect()
}

/// A file's bytes, if it exists, without the byte order mark that an edit may have lost.
pub fn contents(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    Some(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}

/// A table's columns by their headings, since later versions add some. None if there is no such file.
fn columns(path: &Path) -> std::collections::BTreeMap<String, Vec<String>> {
    let bytes = contents(path).unwrap_or_default();
    let mut reader = csv::Reader::from_reader(&bytes[..]);
    let headings = reader.headers().unwrap().clone();
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    let cells = |column: usize| rows.iter().map(|row| row[column].to_owned()).collect();
    headings
        .iter()
        .enumerate()
        .map(|(column, heading)| (heading.to_owned(), cells(column)))
        .collect()
}

/// A later version may add columns that it works out from the model.
#[track_caller]
pub fn assert_keeps_columns(saved: &Path, written: &Path) {
    let (kept, written) = (columns(saved), columns(written));
    assert!(kept.contains_key("cluster"));
    for (heading, cells) in kept {
        assert!(written.get(&heading) == Some(&cells), "{heading} of {}", saved.display());
    }
}

/// Each trait's row, phrase and figures, sorted.
fn traits(columns: &std::collections::BTreeMap<String, Vec<String>>) -> Vec<(usize, [&String; 5])> {
    let mut all = Vec::new();
    for number in (1..).take_while(|number| columns.contains_key(&format!("trait_{number}"))) {
        let parts = ["", "_share", "_base_rate", "_effect", "_trained"]
            .map(|ending| &columns[&format!("trait_{number}{ending}")]);
        all.extend((0..parts[0].len()).map(|row| (row, parts.map(|cells| &cells[row]))));
    }
    all.sort();
    all
}

/// Writes a model's folder as it is.
pub fn write_folder(model: Model, folder: &Path) {
    let settings = Settings::default();
    let mut run = Run::new(&settings, &Silent).unwrap();
    let mut outcome = run.describe(model);
    run.write(&mut outcome, &Destination::new(folder, true, []).unwrap(), &[]).unwrap();
}

#[test]
fn every_run_gives_what_it_saved_and_again_after_writing() {
    for run in saved_runs() {
        let scratch = Scratch::new();
        write_folder(Model::open(&folder(&run)).unwrap(), &scratch.path("once"));
        write_folder(Model::load(&scratch.path("once")).unwrap(), &scratch.path("twice"));
        let mut expected = saved_record(&run);
        expected["settings"].as_object_mut().unwrap().remove("without").unwrap();
        expected["settings"]["min_size"] = Value::Null;
        expected["settings"]["max_size"] = Value::Null;
        for copy in ["once", "twice"] {
            // Between them: clusters, placements, confidences, units, names, traits and vectors.
            for name in ["ids.csv", "embedding.npy"] {
                let [saved, written] =
                    [folder(&run), scratch.path(copy)].map(|folder| contents(&folder.join(name)));
                assert!(saved == written, "{name} of {run}, written {copy}");
            }
            for name in ["clusters.csv", "profiles.csv"] {
                let [saved, written] =
                    [folder(&run), scratch.path(copy)].map(|folder| columns(&folder.join(name)));
                // Empty cells now lower a trait's rank, so the order of a cluster's traits may differ.
                assert_eq!(traits(&written), traits(&saved), "traits of {run}, written {copy}");
                for (heading, cells) in
                    saved.into_iter().filter(|(heading, _)| !heading.starts_with("trait_"))
                {
                    assert_eq!(
                        written.get(&heading),
                        Some(&cells),
                        "{heading} of {run}, written {copy}"
                    );
                }
            }
            let record = scratch.json(&format!("{copy}/run.json"));
            for key in [
                "nodes",
                "edges",
                "k",
                "k_evidence",
                "contributions",
                "map",
                "new_nodes",
                "settings",
                "commands",
                "metrics",
            ] {
                assert_eq!(record[key], expected[key], "{key} of {run}, written {copy}");
            }
        }
    }
    assert!(saved_record("labelled")["metrics"]["nmi"].is_f64());
}

#[test]
fn migrating_a_model_keeps_all_that_is_still_used() {
    for run in saved_runs() {
        let file = fs::read(folder(&run).join("model.kithmap")).unwrap();
        let mut written = Vec::new();
        Model::read(Cursor::new(&file)).unwrap().write(&mut written).unwrap();
        let mut expected = decoded(&file);
        field(&mut expected, "settings.without").as_array_mut().unwrap().clear();
        assert_eq!(written[12], 3);
        let mut written = decoded(&written);
        // A column that was not used is opened, but not saved again.
        let columns = field(&mut expected, "graph.attributes.schema.columns").clone();
        for (index, mut column) in columns.into_array().unwrap().into_iter().enumerate() {
            if field(&mut column, "left_out").is_null()
                || field(&mut column, "is_described").as_bool().unwrap()
            {
                continue;
            }
            for part in ["schema.columns", "values", "texts"] {
                let path = format!("graph.attributes.{part}");
                let mut blank = field(&mut written, &path).as_array().unwrap()[index].clone();
                assert!(
                    part != "texts" || field(&mut blank, "cells").as_bytes().unwrap().is_empty()
                );
                field(&mut expected, &path).as_array_mut().unwrap()[index] = blank;
            }
        }
        for part in ["graph", "settings", "embedding", "map", "layout", "new_nodes", "origin"] {
            assert!(field(&mut written, part) == field(&mut expected, part), "{part} of {run}");
        }
        let grouping = field(&mut written, "grouping");
        let grouping = grouping.as_array().map_or(&*grouping, |parts| &parts[0]).clone();
        assert!(grouping == *field(&mut expected, "grouping"), "{run}");
        // The views are joined, and rounded to bytes; cutting again tests those.
        if !field(&mut expected, "views").is_null() {
            for part in ["views.similar", "views.balance.weights", "views.balance.attribute_weight"]
            {
                assert!(field(&mut written, part) == field(&mut expected, part), "{part} of {run}");
            }
        }
    }
}

#[test]
fn a_run_without_k_is_told_from_one_with_a_range() {
    let settings = Settings::default();
    let mut run = Run::new(&settings, &Silent).unwrap();
    for (name, k) in [("columns", K::Auto), ("directed", K::Range(2..=5)), ("links", K::Fixed(3))] {
        assert_eq!(run.follow(&Model::load(&folder(name)).unwrap()).unwrap(), k);
    }
}

#[test]
fn every_run_can_be_cut_again() {
    for run in saved_runs() {
        let scratch = with_run(&run);
        if run.starts_with("assigned") {
            scratch.refuses("recluster saved -k 3 -o out", "`assign` made this run");
            continue;
        }
        let k = saved_record(&run)["k"].as_u64().unwrap_or(3);
        scratch.run(&format!("recluster saved -k {k} -o out"));
        let record = scratch.json("out/run.json");
        assert_eq!(record["k"], k, "{run}");
        match &*run {
            "embed" => assert!(record["metrics"]["nmi"].as_f64().unwrap() > 0.7),
            // The fused method's last step is not that of version 0.1.0.
            _ if record["structure"].is_string() => {
                let earlier = saved_record(&run)["metrics"]["modularity"].as_f64().unwrap();
                assert!(
                    record["metrics"]["modularity"].as_f64().unwrap() > earlier - 0.03,
                    "{run}"
                );
                scratch.run("recluster saved --level 0 -o level");
                scratch.run("recluster saved --within 0 -k 2 -o within");
                assert_eq!(scratch.json("within/run.json")["k"], k + 1, "{run}");
            }
            _ => assert_eq!(
                second_cells(&scratch.text("out/clusters.csv")),
                second_cells(&saved_text(&run, "clusters.csv")),
                "{run}"
            ),
        }
    }
}

#[test]
fn cutting_changes_nothing_in_the_model() {
    let settings = Settings::default();
    let mut run = Run::new(&settings, &Silent).unwrap();
    for name in ["features", "embed", "deepwalk", "bagc", "map"] {
        let model = Model::load(&folder(name)).unwrap();
        let direct = run.recluster(model.clone(), 3..=3).unwrap().model;
        let detour = run.recluster(model.clone(), 5..=5).unwrap().model;
        let again = run.recluster(detour, K::Fixed(3)).unwrap().model;
        assert!(direct.clustering() == again.clustering() && direct.embedding == again.embedding);
        assert_eq!(model.embedding, Model::load(&folder(name)).unwrap().embedding);
    }
}

#[test]
fn assign_and_previous_keep_every_runs_clusters_and_names() {
    for run in saved_runs() {
        let scratch = with_run(&run);
        let assign = format!("assign saved {NEWER} --features newer-features.csv -o assigned");
        let refresh =
            format!("cluster {NEWER} --ignore truth --dimensions 8 --previous saved -k 3 -o next");
        if run == "embed" {
            scratch.refuses(&assign, "no clusters");
            scratch.refuses(&refresh, "no clusters");
            continue;
        }
        scratch.run(&assign);
        let after = second_cells(&scratch.text("assigned/clusters.csv"));
        for (id, cluster) in second_cells(&saved_text(&run, "clusters.csv")) {
            assert!(after.get(&id).is_none_or(|now| *now == cluster), "{id} of {run}");
        }
        if let Some(expected) = [("features", "assigned"), ("map", "assigned-map")]
            .into_iter()
            .find_map(|(from, expected)| (from == run).then_some(expected))
        {
            for name in ["clusters.csv", "profiles.csv"] {
                let written = scratch.text(&format!("assigned/{name}"));
                assert_eq!(second_cells(&written), second_cells(&saved_text(expected, name)));
            }
        }
        scratch.run(&refresh);
        let kept = &scratch.json("next/run.json")["changes"]["kept_clusters"];
        assert!(kept.as_u64().unwrap() >= 2, "{run}");
        if run == "features" {
            assert_eq!(second_cells(&scratch.text("next/profiles.csv"))["1"], "Edited, Köln");
        }
    }
}
