//! `auto` beside a discrete GPU, which `tests/driver/stand_in.rs` makes of lavapipe.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, with_graph};

struct Card {
    scratch: Scratch,
    lavapipe: String,
}

impl Card {
    fn new(scratch: Scratch) -> Self {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/stand_in.rs");
        let library = scratch.path("stand_in.so");
        let flags = ["--edition=2024", "--crate-type=cdylib", source, "-o"];
        assert!(Command::new("rustc").args(flags).arg(&library).status().unwrap().success());

        let is_lavapipe = |name: &String| name.contains("/lvp_icd") && !name.contains("i686");
        let manifests = fs::read_dir("/usr/share/vulkan/icd.d").expect("Mesa's drivers are needed");
        let mut paths = manifests.map(|entry| entry.unwrap().path().display().to_string());
        let manifest = fs::read(paths.find(is_lavapipe).expect("lavapipe is needed")).unwrap();
        let mut manifest: Value = serde_json::from_slice(&manifest).unwrap();
        let lavapipe = std::mem::replace(&mut manifest["ICD"]["library_path"], json!(library));
        scratch.file("stand_in.json", manifest.to_string());
        Self { scratch, lavapipe: lavapipe.as_str().unwrap().to_owned() }
    }

    fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = self.scratch.command(arguments);
        command.env("VK_ICD_FILENAMES", self.scratch.path("stand_in.json"));
        command.env("LAVAPIPE", &self.lavapipe).env("WGPU_BACKEND", "vulkan");
        command
    }

    /// Runs a job that must succeed, and returns its notes and its record.
    fn run(&self, job: &str, lose_at: u32) -> (String, Value) {
        let mut command = self.command(&format!("{job} -o out --force"));
        let notes = command.env("LOSE_AT", lose_at.to_string()).unwrap().stderr;
        (String::from_utf8(notes).unwrap(), self.scratch.json("out/run.json"))
    }
}

#[test]
fn a_card_trains_on_every_node_of_a_large_graph_and_the_cpu_on_sets() {
    let card = Card::new(Scratch::new());
    card.scratch.run("generate --nodes 26000 --edges 130000 -k 4 -o g");
    // Nodes without links make the graph large, and cost lavapipe no walks.
    let ids = String::from_iter((0..100_000).map(|node| format!("{node}\n")));
    card.scratch.file("ids.csv", format!("id\n{ids}"));
    let job = "embed g/edges.csv --dimensions 8 --walk-length 1";
    assert_eq!(card.run(job, u32::MAX).1["device"]["kind"], "cpu");

    let job = format!("{job} --nodes ids.csv");
    let (notes, record) = card.run(&job, u32::MAX);
    assert_eq!(record["device"]["kind"], "gpu");
    assert_eq!(record["settings"]["num_walks"], 10);
    assert!(record["tokens"].as_u64().unwrap() > 10 * 2 * 25_900 && !notes.contains("sets"));

    let (notes, record) = card.run(&job, 3);
    assert!(notes.contains("the CPU takes over") && notes.contains("small sets"), "{notes}");
    assert_eq!(record["settings"]["num_walks"], 1);
}

#[test]
fn the_cpu_takes_over_wherever_the_card_is_lost() {
    let card = Card::new(with_graph());
    let features = (0..300).map(|node| format!("{node},w{}\n{node},x{}\n", node % 3, node % 7));
    card.scratch.file("words.csv", format!("id,feature\n{}", String::from_iter(features)));
    let job = "cluster g/edges.csv --features words.csv --attribute-weight 0.2 --labels g/labels.csv \
        --dimensions 8 --walk-length 4 -k 3 --adapter 0";
    let mut stages = BTreeSet::new();
    for lose_at in (1..).step_by(3) {
        let (notes, record) = card.run(job, lose_at);
        assert!(!notes.contains("panicked"), "{notes}");
        assert!(record["metrics"]["nmi"].as_f64().unwrap() > 0.8, "{notes}");
        let Some((before, _)) = notes.split_once("so the CPU takes over") else { break };
        assert_eq!(record["device"]["kind"], "cpu");
        stages.insert(before.lines().filter(|line| line.ends_with(" s")).count());
    }
    // After reading, after weighing, and after training.
    assert_eq!(stages, BTreeSet::from([1, 2, 3]));

    let job = format!("{job} --device gpu -o demanded");
    let failed = card.command(&job).env("LOSE_AT", "9").assert().code(1);
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("--device cpu"));
}

#[test]
fn a_drivers_last_words_are_heard() {
    let output = Card::new(Scratch::new()).command("devices").env("LAST_WORDS", "fatal").output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("fatal"));
}
