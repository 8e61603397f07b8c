//! Scratch folders, and the binary.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// The binary, in this folder, with these space-separated arguments.
    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_kithmap"));
        command.current_dir(self.folder()).args(arguments.split(' '));
        command
    }

    /// Runs a command that must succeed, and returns its standard output.
    pub fn run(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    /// Runs a command that must be refused as bad input, in these words.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &str) {
        let before = self.entries("");
        let output = self.command(arguments).assert().code(2).get_output().clone();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(words), "{arguments}: {message}");
        assert_eq!(self.entries(""), before, "{arguments} left something behind");
    }
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

pub const CLUSTER: &str =
    "cluster g/edges.csv --nodes g/nodes.csv --dimensions 16 --num-walks 4 -k 3";

pub fn with_graph() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("generate --nodes 300 --edges 1500 -k 3 -o g");
    scratch
}

pub fn rows(text: &str) -> Vec<Vec<String>> {
    let records = csv::Reader::from_reader(text.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}
