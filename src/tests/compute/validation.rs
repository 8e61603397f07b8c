//! What the software adapter forgives and a real GPU would not: invalid WGSL, which Tint finds, and
//! races in workgroup memory, which Vulkan's validation layer finds. Each must catch a planted fault.
//!
//! The tools come from `tests/run`, which also runs these tests.

use std::collections::BTreeSet;
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs};

use crate::bench::copy_bandwidth;
use crate::compute::Backend;
use crate::compute::gpu::{Gpu, Tuning};
use crate::compute::vectors::Vectors;
use crate::embed::{EmbedSettings, Objective, embed};
use crate::generate::Planted;
use crate::progress::Silent;
use crate::som::check::check_epoch;
use crate::tests::support::{Scratch, adapter, gpu};
use crate::views::Spread;
use crate::views::check::{QUICK_CHECK, check_views};
use crate::weigh::{Bias, Steps, Transitions};

/// Tells the race detector's process to leave out a barrier.
const PLANT_RACE: &str = "KITHMAP_PLANT_RACE";

static SOURCES: Mutex<BTreeSet<(String, String)>> = Mutex::new(BTreeSet::new());

fn tool(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("tests/run sets {variable}"))
}

fn text_of(output: Output) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{text}");
    text
}

/// Without subgroups, and shaped as for a real GPU.
fn core_gpu() -> Gpu {
    let core = Gpu::open_core(adapter()).unwrap();
    core.tuned(Tuning { lanes: 32, held_matrices: 3, ..core.tuning })
}

/// A tiny job for every shader that has workgroup memory.
fn run_cooperating_shaders(device: &Gpu) {
    let (graph, backend) = (Planted::new(6, 9, 2).graph().unwrap(), Backend::Gpu(device));
    let steps = Steps::along(&graph.links, None);
    for (objective, q) in [(Objective::Negative, 1.0), (Objective::Hierarchical, 2.0)] {
        let usual = EmbedSettings { objective, num_walks: Some(1), ..Default::default() };
        let settings = EmbedSettings { dimensions: 8, walk_length: 3, window_size: 2, ..usual };
        let transitions = Transitions::biased(&steps, Bias { p: 1.0, q });
        let trained = embed(&transitions, &settings, backend, &Silent).unwrap().vectors;
        assert!(matches!(trained, Vectors::Device(..)));
        Spread::new(&steps, None, 0).view(trained, &steps.lazy_shares(), backend, &Silent).unwrap();
    }
    device.sums_correctly().unwrap();
}

#[test]
#[ignore = "needs Tint, which tests/run installs"]
fn tint_accepts_every_shader_and_finds_a_planted_fault() {
    let [with_subgroups, core] = [gpu(), core_gpu()].map(|mut device| {
        device.editor = Some(|name, source| {
            SOURCES.lock().unwrap().insert((name.to_owned(), source.clone()));
            source
        });
        run_cooperating_shaders(&device);
        device
    });
    check_epoch(Backend::Gpu(&with_subgroups), &mut drop).unwrap();
    copy_bandwidth(Backend::Gpu(&core), Duration::ZERO).unwrap();
    // These tables take two shards each.
    let sharded = with_subgroups.tuned(Tuning { binding_bytes: 6000, ..with_subgroups.tuning });
    let sharded = check_views(Backend::Gpu(&sharded), QUICK_CHECK, 8, &mut drop);
    sharded.unwrap();

    let mut sources = Vec::from_iter(SOURCES.lock().unwrap().clone());
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let title = text.lines().next().unwrap();
        assert!(sources.iter().any(|(_, source)| source.contains(title)), "never run: {title}");
    }
    // A barrier that depends on a sum over a subgroup, which need not be the same in all of them.
    let uniform = "team.subgroups == 1u";
    let (_, sound) = sources.iter().find(|(_, source)| source.contains(uniform)).unwrap();
    sources.push(("planted".into(), sound.replace(uniform, "subgroupAdd(1u) == SUM_LANES")));

    let scratch = Scratch::new();
    let save = |(number, (name, source)): (usize, &(String, String))| {
        scratch.file(&format!("{name}-{number}.wgsl"), source)
    };
    let mut tint = Command::new("node");
    tint.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tint/check.mjs"))
        .arg(tool("KITHMAP_TINT"));
    let report = text_of(tint.args(sources.iter().enumerate().map(save)).output().unwrap());
    let valid = report.lines().filter(|line| line.ends_with(": valid")).count();
    let planted = report.lines().find(|line| line.starts_with("planted")).unwrap();
    assert!(valid == sources.len() - 1 && planted.contains("uniform control flow"), "{report}");
}

#[test]
#[ignore = "needs the validation layer, which tests/run installs"]
fn the_race_detector_finds_only_a_planted_race() {
    // The layer is chosen when a process first opens Vulkan, and it only prints what it finds.
    if let Ok(plant) = env::var(PLANT_RACE) {
        let mut core = core_gpu();
        if plant == "yes" {
            core.editor = Some(|_, source| {
                source.replace("until they are summed.\n    workgroupBarrier();", "")
            });
            return drop(core.sums_correctly());
        }
        return [gpu(), core].iter().for_each(run_cooperating_shaders);
    }
    let (scratch, name) = (Scratch::new(), "VK_LAYER_KHRONOS_validation");
    let layer = serde_json::json!({"file_format_version": "1.2.0", "layer": {
        "name": name, "type": "GLOBAL", "library_path": tool("KITHMAP_VALIDATION_LAYER"),
        "api_version": "1.3.0", "implementation_version": "1", "description": "validation",
    }});
    scratch.file("layer.json", layer.to_string());
    let report = |plant: &str| {
        let mut process = Command::new(env::current_exe().unwrap());
        process.args(["--ignored", "--nocapture", "the_race_detector_finds_only_a_planted_race"]);
        process.env(PLANT_RACE, plant).env("WGPU_BACKEND", "vulkan");
        process.env("VK_LAYER_PATH", scratch.path("")).env("VK_INSTANCE_LAYERS", name);
        for (setting, value) in [
            ("GPUAV_ENABLE", "true"),
            ("GPUAV_SHARED_MEMORY_DATA_RACE", "true"),
            ("VALIDATE_CORE", "false"),
        ] {
            process.env(format!("VK_KHRONOS_VALIDATION_{setting}"), value);
        }
        text_of(process.output().unwrap())
    };
    let [planted, clean] = ["yes", "no"].map(report);
    assert!(planted.contains("SharedMemoryDataRace"), "{planted}");
    assert!(!clean.contains("SharedMemoryDataRace") && clean.contains("1 passed"), "{clean}");
}
