//! An output folder appears whole or not at all, and nothing of the user's is lost.

use std::fs;

use crate::support::{CLUSTER, with_graph};

#[test]
fn force_replaces_only_what_kithmap_wrote() {
    let scratch = with_graph();
    fs::create_dir(scratch.path("out")).unwrap();
    scratch.run(&format!("{CLUSTER} -o out"));
    scratch.refuses(&format!("{CLUSTER} -o out"), "already holds files");
    scratch.run("embed g/edges.csv --dimensions 2 -o out --force");
    assert_eq!(scratch.entries("out"), ["embedding.npy", "ids.csv", "model.kithmap", "run.json"]);
    assert_eq!(scratch.entries(""), ["g", "out"]);

    scratch.file("out/notes.txt", "mine");
    scratch.refuses(
        &format!("{CLUSTER} -o out --force"),
        "\"notes.txt\", which kithmap did not write",
    );
    scratch.refuses(&format!("{CLUSTER} -o g --force"), "holds this run's input");
    scratch.refuses(&format!("{CLUSTER} -o out/notes.txt --force"), "cannot be used as a folder");
    scratch.file(
        "g/run.json",
        r#"{"version": "1", "files": ["edges.csv", "nodes.csv", "labels.csv", "run.json"]}"#,
    );
    scratch.refuses("generate --nodes 9 --edges 9 -k 1 -o g --force", "did not write");
    assert_eq!(scratch.text("out/notes.txt"), "mine");
}

#[test]
fn a_new_folder_may_lie_beyond_a_parent() {
    let scratch = with_graph();
    scratch.refuses("generate --nodes 9 --edges 9 -k 1 -o none/../up", "does not exist");
    scratch.run("generate --nodes 9 --edges 9 -k 1 -o g/../up/there");
    assert_eq!(scratch.entries("up"), ["there"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_earlier_results() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let scratch = with_graph();
    scratch.run(&format!("{CLUSTER} -o out"));
    let earlier = scratch.text("out/run.json");
    let mut child = Command::new(env!("CARGO_BIN_EXE_kithmap"))
        .args("embed g/edges.csv --num-walks 100000 --device cpu -o out --force".split(' '))
        .current_dir(scratch.folder())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|line| line.unwrap().starts_with("training on")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!((scratch.text("out/run.json"), scratch.entries("").len()), (earlier, 2));
}

/// A limit on file sizes stands in for a full disk. Unless its signal is ignored, it kills the
/// run in the middle of a file, with no chance to clean up.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_while_writing_leaves_earlier_results_whole() {
    let scratch = with_graph();
    scratch.run(&format!("{CLUSTER} -o out"));
    let contents = || {
        Vec::from_iter(
            scratch
                .entries("out")
                .into_iter()
                .map(|name| (fs::read(scratch.path("out").join(&name)).unwrap(), name)),
        )
    };
    let earlier = contents();
    let model_blocks = fs::metadata(scratch.path("out/model.kithmap")).unwrap().len() / 512;
    for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        // In the first file, and in the last large one.
        for blocks in [1, model_blocks - 20] {
            let script = format!(
                "{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {CLUSTER} --seed 1 --previous out -o out --force"
            );
            let mut shell = std::process::Command::new("sh");
            let output = shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_kithmap")])
                .current_dir(scratch.folder())
                .output()
                .unwrap();
            assert_eq!(output.status.code(), status);
            assert_eq!(
                String::from_utf8_lossy(&output.stderr).contains("cannot write"),
                status.is_some()
            );
            assert!(contents() == earlier);
            assert_eq!(
                scratch.entries("").len() == 2,
                status.is_some(),
                "only a kill leaves its draft"
            );
        }
    }
    scratch.run("recluster out -k 2 -o again");
}
