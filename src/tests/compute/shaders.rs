//! The training shaders against the reference. These tests fail if there is no adapter.

use crate::ErrorKind;
use crate::compute::Backend;
use crate::compute::gpu::{Access, Element, Gpu, Program, Queue, Shape, Table, Tuning};
use crate::embed::check::{TOLERANCE, difference};
use crate::embed::{EmbedSettings, Objective};
use crate::generate::Planted;
use crate::progress::{Event, Observer, Silent};

use super::training::awkward_settings;
use crate::tests::support::{OBJECTIVES, adapter, gpu, with_training};

fn match_the_reference(objective: Objective) {
    // The second has no subgroups and core WebGPU's limits, and is shaped as for a real GPU.
    let core = Gpu::open_core(adapter()).unwrap();
    let devices = [gpu(), core.tuned(Tuning { lanes: 32, held_matrices: 3, ..core.tuning })];
    assert!(devices[0].tuning.subgroups, "the adapter has no working subgroups to test");
    for (nodes, settings) in awkward_settings(objective) {
        with_training(&Planted::new(nodes, 3 * nodes, 3).graph().unwrap(), settings, |training| {
            let run = |backend| training.run(backend, training.row_count(), &Silent).unwrap();
            let expected = run(Backend::Reference);
            for device in &devices {
                let difference = difference(&run(Backend::Gpu(device)), &expected);
                assert!(
                    difference <= TOLERANCE,
                    "{difference} with {:?} and {settings:?}",
                    device.tuning
                );
            }
        });
    }
}

#[test]
fn negative_sampling_matches_the_reference_with_and_without_subgroups() {
    match_the_reference(Objective::Negative);
}

#[test]
fn hierarchical_softmax_matches_the_reference_with_and_without_subgroups() {
    match_the_reference(Objective::Hierarchical);
}

#[test]
fn the_largest_settings_fit_core_limits() {
    let device = Gpu::open_core(adapter()).unwrap();
    for objective in OBJECTIVES {
        let settings = EmbedSettings {
            objective,
            dimensions: 512,
            window_size: 20,
            num_walks: Some(1),
            ..Default::default()
        };
        with_training(&Planted::new(6, 9, 2).graph().unwrap(), settings, |mut training| {
            // The usual start is so small here that rounding to integers would hide a fault.
            training.start_range = 0.1;
            let difference =
                crate::embed::check::training_difference(&training, Backend::Gpu(&device)).unwrap();
            assert!(difference <= TOLERANCE / 10.0, "{difference}");
        });
    }
}

#[test]
fn repeats_shards_and_folded_dispatches_give_the_same_bytes() {
    let (whole, graph) = (gpu(), Planted::new(700, 1500, 3).graph().unwrap());
    // The weights and the sums take three shards each, and the alias slots two.
    let sharded = whole.tuned(Tuning { binding_bytes: 32 << 10, ..whole.tuning });
    let reshaped = whole.tuned(Tuning { dispatch_width: 7, ..whole.tuning });
    for objective in OBJECTIVES {
        let settings = EmbedSettings {
            objective,
            dimensions: 16,
            num_walks: Some(1),
            walk_length: 12,
            ..Default::default()
        };
        with_training(&graph, settings, |training| {
            let run = |device| {
                training.run(Backend::Gpu(device), 1400, &Silent).unwrap().mapv(f32::to_bits)
            };
            let first = run(&whole);
            assert!([&whole, &sharded, &reshaped].into_iter().all(|device| run(device) == first));
        });
    }
}

/// Runs a kernel whose `body` may write `numbers`, and reads them back.
fn run_kernel(device: &Gpu, groups: u32, lanes: u32, body: &str) -> crate::Result<Vec<f32>> {
    let source = format!(
        "struct Parameters {{ rounds: u32 }}
        @compute @workgroup_size({lanes})
        fn main(team: Team, @builtin(local_invocation_index) lane: u32) {{
            let group = group_number(team.id);
            if group >= frame.groups {{ return; }}
            {body}
            finish(group, lane);
        }}"
    );
    let numbers = Table::zeroed(device, Shape::new(groups as usize, 1, Element::Float))?;
    let program = Program::new("test", &source).with_sums(device, device.tuning.lanes);
    let kernel = program.bind("numbers", &numbers, Access::Write).compile(device)?;
    let mut queue = Queue::new(device)?;
    queue.dispatch(&kernel, &100_000_u32, groups, 1)?;
    queue.finish()?;
    numbers.read(device, groups as usize, 1)
}

#[test]
fn a_dispatch_crosses_65535_workgroups() {
    let numbers = run_kernel(
        &gpu(),
        140_003,
        1,
        "numbers_store(group, 0u, numbers_load(group, 0u) + f32(group));",
    );
    assert!(numbers.unwrap().into_iter().eq((0..140_003).map(|group| group as f32)));
}

#[test]
fn sums_span_several_subgroups() {
    let device = gpu();
    let device = device.tuned(Tuning { lanes: 128, ..device.tuning });
    let body = "let sum = sum_over_lanes(vec4f(f32(lane)), lane, team).z; if lane == 77u { numbers_store(group, 0u, sum); }";
    assert_eq!(run_kernel(&device, 2, 128, body).unwrap(), [8128.0; 2]);
}

#[test]
fn dropped_work_is_an_error_and_a_long_loop_is_right_or_an_error() {
    let dropped = run_kernel(&gpu(), 40, 1, "if group == 32u { return; }").unwrap_err();
    assert!(dropped.to_string().contains("did not run all the work"));
    let body =
        "for (var i = 0u; i < frame.parameters.rounds; i++) { numbers_store(0u, 0u, f32(i)); }";
    match run_kernel(&gpu(), 1, 1, body) {
        Ok(numbers) => assert_eq!(numbers, [99_999.0]),
        Err(error) => assert!(error.to_string().contains("loops short"), "{error}"),
    }
}

#[test]
fn a_lost_device_is_an_error() {
    struct Saboteur<'a>(&'a Gpu);
    impl Observer for Saboteur<'_> {
        fn observe(&self, _: Event<'_>) {
            self.0.destroy();
        }
    }
    let (device, settings) = (gpu(), EmbedSettings { dimensions: 4, ..Default::default() });
    let error = with_training(&Planted::new(50, 100, 2).graph().unwrap(), settings, |training| {
        training.run(Backend::Gpu(&device), 50, &Saboteur(&device)).unwrap_err()
    });
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains("was lost"), "{error}");
}

#[test]
fn a_failed_allocation_is_an_error() {
    let device = gpu();
    let device = device.tuned(Tuning { binding_bytes: u64::MAX, ..device.tuning });
    let error = Table::zeroed(&device, Shape::new(1 << 30, 1 << 14, Element::Float)).unwrap_err();
    assert!(error.kind() == ErrorKind::Device && error.to_string().contains("--device cpu"));
}

#[test]
fn too_many_shards_are_an_error() {
    let device = Gpu::open_core(adapter()).unwrap();
    let device = device.tuned(Tuning { binding_bytes: 64, ..device.tuning });
    let error = run_kernel(&device, 1000, 1, "").unwrap_err();
    assert!(error.kind() == ErrorKind::Device && error.to_string().contains("can bind 8 buffers"));
}
