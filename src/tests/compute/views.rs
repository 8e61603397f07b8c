//! Compact rows, smoothing and nearest rows on every back end, and the check that `auto` makes.

use std::sync::Mutex;

use ndarray::{Array2, Axis};

use super::operations::{on_one_and_three_threads, random_matrix, widened};
use crate::compute::compact::Compact;
use crate::compute::gpu::{Gpu, Tuning};
use crate::compute::nearest::{nearest_centres, nearest_others};
use crate::compute::simd::InstructionSet;
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::compute::{Backend, dense};
use crate::device::Device;
use crate::embed::check::difference;
use crate::generate::Planted;
use crate::pipeline::{Outcome, Run};
use crate::progress::{Event, Observer, Silent};
use crate::settings::{K, Method, Settings};
use crate::tests::support::{adapter, cpu, gpu, graph};
use crate::views::check::{FULL_CHECK, check_views, random_rows};
use crate::weigh::Steps;

#[test]
fn compact_rows_keep_their_cosines_and_their_zeros() {
    for width in [2, 37, 128, 200] {
        let mut rows = random_rows(300, width, 0);
        rows.row_mut(5).fill(0.0);
        let mut compact = Compact::new((&rows * 1e-3).view());
        compact.normalise();
        let expanded = compact.expanded();
        let errors = expanded.dot(&expanded.t()) - rows.dot(&rows.t());
        assert!(errors.iter().all(|error| error.abs() < 0.01), "{width}");
        assert!(compact.is_zero(5) && dense::is_zero(expanded.row(5)) && !compact.is_zero(4));
        let saved = Compact::from_directions(300, width, &compact.clone().unpadded()).unwrap();
        assert_eq!(saved.expanded(), expanded);
        assert_eq!(compact.select(&[7, 2]), expanded.select(Axis(0), &[7, 2]));
    }
    assert!(Compact::from_directions(3, 2, &[1; 5]).is_none());
}

#[test]
fn a_round_of_smoothing_is_the_mean_over_a_node_and_its_neighbours() {
    let path = graph("a,b\nb,c\n", "id\nd\na\n");
    let shares = Steps::along(&path.links, None).lazy_shares();
    let start = ndarray::array![[6.0, 0.0], [0.0, 3.0], [0.0, 6.0], [1.0, 1.0]];
    let smoothing = Smoothing { shares: &shares, rounds: 1, blend: Blend::MEAN };
    let smoothed = smoothing.run(Vectors::Floats(start), Backend::Reference, &Silent).unwrap();
    let expected = ndarray::array![[3.0, 1.5], [2.0, 3.0], [0.0, 4.5], [1.0, 1.0]];
    assert!(difference(&smoothed.into_floats().unwrap(), &expected) < 1e-6);
}

#[test]
fn smoothing_gives_the_same_bits_on_any_threads_and_instructions() {
    let graph = Planted::new(3000, 9000, 3).graph().unwrap();
    let shares = Steps::along(&graph.links, None).lazy_shares();
    let smoothing = Smoothing { shares: &shares, rounds: 3, blend: Blend::raising_above(0.7) };
    let on = |instructions| {
        on_one_and_three_threads(|| {
            let start = Vectors::Floats(random_rows(3000, 70, 0));
            let smoothed = smoothing.run(start, Backend::Cpu(instructions), &Silent).unwrap();
            widened(&smoothed.into_floats().unwrap())
        })
    };
    let all = Vec::from_iter(InstructionSet::available().into_iter().map(on));
    assert!(all.iter().all(|smoothed| *smoothed == all[0]));
}

#[test]
fn smoothing_products_and_nearest_rows_match_the_reference_on_every_back_end() {
    let (whole, core) = (gpu(), Gpu::open_core(adapter()).unwrap());
    let folded = core.tuned(Tuning { lanes: 32, dispatch_width: 7, ..core.tuning });
    for (backend, width) in
        [(cpu(), 128), (cpu(), 7), (Backend::Gpu(&whole), 37), (Backend::Gpu(&folded), 8)]
    {
        let mut verdicts = Vec::new();
        check_views(backend, FULL_CHECK, width, &mut |verdict| verdicts.push(verdict)).unwrap();
        assert!(
            verdicts.len() == 7 && verdicts.iter().all(|verdict| verdict.passed()),
            "{verdicts:?}"
        );
    }
}

#[test]
fn ties_fall_alike_on_every_back_end() {
    // Entries of -1/2, 0 and 1/2 have exact products, many of which are equal.
    let rows: Array2<f32> = random_matrix((300, 4), 1).mapv(|entry| entry.round() / 2.0);
    let (device, groups) = (gpu(), [0..1, 1..200, 200..300]);
    let [expected, on_cpu, on_gpu] =
        [Backend::Reference, cpu(), Backend::Gpu(&device)].map(|backend| {
            let centres = rows.slice(ndarray::s![..40, ..]);
            let others = nearest_others(rows.view(), &groups, 6, backend).unwrap();
            (others, nearest_centres(rows.view(), centres, backend).unwrap())
        });
    assert!(expected.0.of(0).is_empty() && (200..300).any(|row| expected.0.of(row).len() == 6));
    assert!(on_cpu == expected && on_gpu == expected);
}

#[derive(Default)]
struct Notes(Mutex<String>);

impl Observer for Notes {
    fn observe(&self, event: Event<'_>) {
        if let Event::Note(note) = event {
            *self.0.lock().unwrap() += &note.to_string();
        }
    }
}

/// A run under `auto` that has come upon a GPU with these shaders.
fn run_with(editor: fn(&str, String) -> String) -> (Outcome, String) {
    let (mut device, mut settings, notes) = (gpu(), Settings::new(Method::Fused), Notes::default());
    device.editor = Some(editor);
    (settings.embed.dimensions, settings.embed.walk_length) = (8, 10);
    let mut run = Run::new(&settings, &notes).unwrap().on(Device::Gpu(Box::new(device)));
    let outcome = run.compute(Planted::new(90, 500, 3).graph().unwrap(), K::Fixed(3)).unwrap();
    (outcome, notes.0.into_inner().unwrap())
}

#[test]
fn auto_takes_a_sound_gpu_and_leaves_one_that_computes_wrongly() {
    let (sound, notes) = run_with(|_, source| source);
    let devices = sound.record.devices;
    assert!(devices.skipgram != Some("cpu") && !notes.contains("takes over"), "{notes}");
    assert!(
        devices.skipgram.is_some()
            && [devices.smoothing, devices.neighbours] == [devices.skipgram; 2]
    );

    let faults: [fn(&str, String) -> String; 3] = [
        |_, source| source.replace("(factor * cut)", "(0.8 * factor * cut)"),
        |_, source| {
            source.replace(
                "entry < end; entry++) {\n        sum",
                "entry + 1u < end; entry++) {\n        sum",
            )
        },
        |_, source| source.replace("row >= first && ", ""),
    ];
    for (fault, failed) in faults.into_iter().zip(["a few steps", "smoothing", "nearest rows"]) {
        let (outcome, notes) = run_with(fault);
        assert!(notes.contains(failed) && notes.contains("so the CPU takes over"), "{notes}");
        let devices = outcome.record.devices;
        assert_eq!([devices.skipgram, devices.smoothing, devices.neighbours], [Some("cpu"); 3]);
        assert!(outcome.record.metrics.unwrap().agreement.unwrap().nmi > 0.9);
    }
}
