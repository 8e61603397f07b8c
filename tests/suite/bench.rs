//! `kithmap bench`, and the estimates of memory. No test here depends on how fast anything is.

use serde_json::Value;

use crate::support::{assert_near, with_graph};

#[test]
fn bench_reports_every_task_and_variant() {
    let scratch = with_graph();
    let options = "--dimensions 8 --num-walks 1 --seconds 0.05 --json";
    let report = |arguments: &str| {
        serde_json::from_str::<Value>(&scratch.run(&format!("bench {arguments} {options}")))
            .unwrap()
    };

    let given = report(
        "g/edges.csv --nodes g/nodes.csv --device cpu --sweep yes --only walks,negative,smoothing,neighbours,svd,discriminant,optimiser,job",
    );
    let timings = given["devices"][0]["timings"].as_array().unwrap();
    let tasks =
        ["walks", "negative", "smoothing", "neighbours", "svd", "discriminant", "optimiser", "job"];
    assert!(timings.iter().map(|timing| &timing["task"]).eq(tasks));
    assert!(timings[2..6].iter().all(|timing| timing["rows_per_second"].as_f64().unwrap() > 0.0));
    assert!(timings[6]["modularity"].as_f64().unwrap() > 0.4);
    assert_eq!([&given["nodes"], &given["edges"]], [300, 1500]);

    let swept = report("--nodes 300 --adapter 0 --sweep yes --only negative");
    let timings = swept["devices"][0]["timings"].as_array().unwrap();
    assert!(timings[0]["variant"].is_null() && timings.len() > 5);
    assert_eq!(timings[1]["variant"], "no subgroups");

    let generated = report("--nodes 2000 --adapter 0 --sweep no --only walks,hierarchical");
    assert_eq!([&generated["nodes"], &generated["edges"]], [2000, 10_000]);
    let figure =
        |task: usize, name: &str| generated["devices"][0]["timings"][task][name].as_f64().unwrap();
    assert!(figure(0, "tokens_per_second") > 0.0 && figure(1, "bandwidth_share") > 0.0);
    assert_near(figure(1, "pairs_per_second") / figure(1, "tokens_per_second"), 5.65, 0.3);
}

#[test]
fn a_job_too_large_for_the_card_goes_to_the_cpu_only_under_auto() {
    let scratch = with_graph();
    let job = "embed g/edges.csv --dimensions 512 --num-walks 1 --adapter 0 --gpu-memory 1 -o out";
    let listing = scratch.run("devices");
    let first_adapter = listing.lines().find_map(|line| line.strip_prefix("0 ")).unwrap();
    let kind = first_adapter.split_whitespace().next().unwrap();
    let refused = scratch.command(&format!("{job} --device {kind}")).assert().code(1);
    assert!(
        String::from_utf8_lossy(&refused.get_output().stderr)
            .contains("has 1.00 MB to use, and this job needs about 2.")
    );
    let output = scratch.command(job).unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("so the CPU takes over"));
    assert_eq!(scratch.json("out/run.json")["device"]["kind"], "cpu");
}

#[test]
fn the_record_tells_which_device_ran_each_operation() {
    let scratch = with_graph();
    let features = (0..300).map(|node| format!("{node},w{}\n{node},x{}\n", node % 3, node % 7));
    scratch.file("words.csv", format!("id,feature\n{}", String::from_iter(features)));
    let job = "g/edges.csv --dimensions 8 --num-walks 1 --walk-length 8 -o out --force";
    let devices = |arguments: &str| {
        scratch.run(&format!("{arguments} {job}"));
        let record = scratch.json("out/run.json");
        let ran = |operation: &str| record["devices"][operation] == record["device"]["kind"];
        (record["device"]["kind"] == "cpu", ["skipgram", "smoothing", "neighbours"].map(ran))
    };
    let with_features = "cluster --features words.csv --attribute-weight 0.5";
    assert_eq!(devices(with_features), (true, [true; 3]));
    assert_eq!(devices(&format!("{with_features} --adapter 0")), (false, [true; 3]));
    assert_eq!(devices("embed"), (true, [true, true, false]));
    assert_eq!(devices("embed --method deepwalk"), (true, [true, false, false]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_too_large_for_the_machine_is_refused_with_its_estimate() {
    let scratch = with_graph();
    scratch.run("generate --nodes 400000 --edges 400000 -k 2 --columns 0 -o large");
    let script = "ulimit -v 1000000; exec \"$0\" embed large/edges.csv --num-walks 1 --dimensions 512 --device cpu --threads 2 -o out";
    let mut command = assert_cmd::Command::new("sh");
    let refused = command
        .args(["-c", script, env!("CARGO_BIN_EXE_kithmap")])
        .current_dir(scratch.folder())
        .assert()
        .code(1);
    let message = String::from_utf8_lossy(&refused.get_output().stderr);
    assert!(
        message.contains("needs about 1.") && message.contains("there is 1.02 GB"),
        "{message}"
    );
    assert!(!message.contains("weigh:") && !scratch.path("out").exists());
}
