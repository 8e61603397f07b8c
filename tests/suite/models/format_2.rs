//! Runs in format 2, as version 0.2.0 wrote them.

use std::path::{Path, PathBuf};

use kithmap::model::Model;

use super::format_1::{assert_keeps_columns, contents, write_folder};
use crate::support::Scratch;

pub const RUNS: [&str; 4] = ["levels", "bounded", "forced", "two-mode"];

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/format-2").join(name)
}

#[test]
fn every_run_gives_what_it_saved() {
    for run in RUNS {
        let scratch = Scratch::new();
        write_folder(Model::open(&folder(run)).unwrap(), &scratch.path("out"));
        assert_keeps_columns(&folder(run).join("clusters.csv"), &scratch.path("out/clusters.csv"));
        for name in ["levels.csv", "profiles.csv", "embedding.npy"] {
            assert!(
                contents(&folder(run).join(name)) == contents(&scratch.path("out").join(name)),
                "{name} of {run}"
            );
        }
        let saved: serde_json::Value =
            serde_json::from_slice(&contents(&folder(run).join("run.json")).unwrap()).unwrap();
        for key in
            ["k", "structure", "forced", "levels", "level", "unplaced", "settings", "metrics"]
        {
            assert!(
                saved.get(key).is_some() && saved[key] == scratch.json("out/run.json")[key],
                "{key} of {run}"
            );
        }
    }
}
