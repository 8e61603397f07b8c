//! The algorithm itself, and the CPU path against the reference.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::compute::Backend;
use crate::compute::simd::InstructionSet;
use crate::embed::check::{self, TOLERANCE, difference, training_difference};
use crate::embed::skipgram::{Batching, Huffman, MAX_TILES, Training, reference};
use crate::embed::{EmbedSettings, Objective};
use crate::generate::Planted;
use crate::progress::Silent;
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::tests::support::{OBJECTIVES, assert_near, cpu, on_threads, seeded, with_training};

/// Settings at the edges of what is allowed, and the nodes of a graph that suits each.
pub fn awkward_settings(objective: Objective) -> [(u32, EmbedSettings); 5] {
    let base = EmbedSettings { objective, num_walks: Some(1), ..EmbedSettings::default() };
    [
        (330, EmbedSettings { dimensions: 33, ..base }),
        (
            250,
            EmbedSettings {
                dimensions: 2,
                walk_length: 1,
                window_size: 1,
                negatives: 1,
                epochs: 3,
                ..base
            },
        ),
        (40, EmbedSettings { dimensions: 512, window_size: 10, ..base }),
        (
            30,
            EmbedSettings { dimensions: 7, window_size: 20, walk_length: 70, negatives: 9, ..base },
        ),
        (
            170,
            EmbedSettings {
                dimensions: 111,
                walk_length: 12,
                num_walks: Some(2),
                epochs: 2,
                seed: 5,
                ..base
            },
        ),
    ]
}

#[test]
fn gradients_match_finite_differences() {
    let graph = Planted::new(12, 30, 2).graph().unwrap();
    for objective in OBJECTIVES {
        with_training(
            &graph,
            EmbedSettings { objective, dimensions: 3, ..Default::default() },
            |training| {
                let step = training.batching.steps(0, 0..1).nth(1).unwrap();
                let pairs = reference::pairs(&training, &step, 0);
                let weights =
                    Array2::from_shape_fn((24, 3), |(row, at)| ((row * 7 + at * 3) as f64).sin());
                let descent = reference::descent(&weights, &pairs);
                assert!(descent.len() > 10);
                for ((row, at), _) in weights.indexed_iter() {
                    let nudged = |by: f64| {
                        let mut weights = weights.clone();
                        weights[(row, at)] += by;
                        reference::loss(&weights, &pairs)
                    };
                    let slope = (nudged(1e-5) - nudged(-1e-5)) / 2e-5;
                    assert_near(descent.get(&row).map_or(0.0, |row| -row[at]), slope, 1e-6);
                }
            },
        );
    }
}

#[test]
fn a_centre_meets_as_much_noise_as_was_asked_for() {
    let graph = Planted::new(50, 150, 2).graph().unwrap();
    for (negatives, window_size) in [(1, 1), (5, 5), (20, 12)] {
        with_training(
            &graph,
            EmbedSettings { negatives, window_size, ..Default::default() },
            |training| {
                let pairs = reference::pairs(
                    &training,
                    &training.batching.steps(0, 0..1).next().unwrap(),
                    0,
                );
                let weight = |label| {
                    pairs.iter().filter(|p| p.label == label).map(|p| p.weight).sum::<f64>()
                };
                assert_near(weight(false) / weight(true), negatives.into(), 1e-5);
            },
        );
    }
}

#[test]
fn steps_visit_every_position_once_at_a_falling_rate() {
    let graph = Planted::new(250, 600, 2).graph().unwrap();
    let settings =
        EmbedSettings { num_walks: Some(2), walk_length: 44, epochs: 2, ..Default::default() };
    with_training(&graph, settings, |Training { batching, .. }| {
        let steps: Vec<_> =
            batching.batches(7).flat_map(|(epoch, walks)| batching.steps(epoch, walks)).collect();
        let mut visits = vec![[0; 45]; 500];
        for step in &steps {
            for walk in step.walks.clone() {
                step.centres.clone().for_each(|at| visits[walk as usize][at as usize] += 1);
            }
        }
        assert_eq!(visits, vec![[2; 45]; 500]);
        assert_eq!((batching.tiles, steps[0].centres.len()), (3, 15));
        // A node has 180 tokens, where it usually has 410.
        assert_near(steps[0].rate.into(), 0.0356, 1e-4);
        assert!(steps.is_sorted_by(|a, b| a.rate > b.rate));
        assert_near(steps[steps.len() - 1].rate.into(), 0.0001, 0.00005);
    });
}

#[test]
fn the_tolerance_lets_no_nan_or_wrong_row_pass() {
    let expected = array![[1.0, 0.0], [0.0, 100.0], [0.5, 0.5]];
    assert_eq!(difference(&expected, &expected), 0.0);
    for wrong in [f32::NAN, f32::INFINITY, 0.0] {
        let mut actual = expected.clone();
        actual[(0, 0)] = wrong;
        assert!(difference(&actual, &expected) > TOLERANCE);
        assert!(difference(&expected, &actual) > TOLERANCE);
    }
    let zeros = Array2::zeros((3, 2));
    assert!(difference(&expected, &zeros) > TOLERANCE);
}

#[test]
fn cpu_weights_match_the_reference_with_every_instruction_set() {
    for (nodes, settings) in OBJECTIVES.into_iter().flat_map(awkward_settings) {
        with_training(&Planted::new(nodes, 3 * nodes, 3).graph().unwrap(), settings, |training| {
            let run = |backend| training.run(backend, training.row_count(), &Silent).unwrap();
            let expected = run(Backend::Reference);
            for instructions in InstructionSet::available() {
                let difference = difference(&run(Backend::Cpu(instructions)), &expected);
                assert!(
                    difference <= TOLERANCE,
                    "{difference} with {instructions:?} and {settings:?}"
                );
            }
        });
    }
}

#[test]
fn the_cpu_passes_full_size_steps_with_a_hub() {
    let mut outcomes = Vec::new();
    on_threads(3, || check::check_full_size(cpu(), &mut |outcome| outcomes.push(outcome))).unwrap();
    assert!(outcomes.len() == 2 && outcomes.iter().all(|outcome| outcome.passed()), "{outcomes:?}");
}

#[test]
fn the_sums_of_a_star_do_not_wrap() {
    let star = Planted { hub_degree: 999, ..Planted::new(1000, 999, 1) }.graph().unwrap();
    for objective in OBJECTIVES {
        let settings = EmbedSettings {
            objective,
            dimensions: 2,
            num_walks: Some(9),
            walk_length: 20,
            ..Default::default()
        };
        with_training(&star, settings, |small| {
            let mut batching = Batching::new(small.walks, &settings);
            batching.tiles = MAX_TILES;
            let frequencies = small.walks.frequencies(cpu(), &Silent).unwrap();
            let mut training =
                Training::with_batching(small.walks, &settings, &frequencies, batching);
            training.start_range = 8.0;
            let difference = training_difference(&training, cpu()).unwrap();
            assert!(difference <= TOLERANCE, "{difference}");
        });
    }
}

#[test]
fn one_seed_gives_the_same_bytes_at_any_thread_count() {
    let graph = Planted { hub_degree: 500, ..Planted::new(4000, 9000, 5) }.graph().unwrap();
    for objective in OBJECTIVES {
        let run = |threads, seed| {
            let settings = EmbedSettings {
                objective,
                dimensions: 24,
                num_walks: Some(1),
                seed,
                ..Default::default()
            };
            let train = |training: Training<'_>| {
                training.run(cpu(), training.row_count(), &Silent).unwrap()
            };
            on_threads(threads, || with_training(&graph, settings, train)).mapv(f32::to_bits)
        };
        let first = run(1, 3);
        assert!([1, 2, 5].iter().all(|&threads| run(threads, 3) == first));
        assert!(run(2, 4) != first);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_tree_is_an_optimal_prefix_code(powers in prop::collection::vec(0.0..24.0_f64, 2..60)) {
        let frequencies: Vec<u32> = powers.iter().map(|power| power.exp2() as u32).collect();
        let tree = Huffman::new(&Vec::from_iter(0..frequencies.len() as u32), &frequencies);

        // Each side of each branch leads to one place, and carries its leaves' frequencies.
        let (mut children, mut sums) = (BTreeMap::new(), vec![0; frequencies.len() - 1]);
        for (node, (&leaf, &frequency)) in tree.leaves.iter().zip(&frequencies).enumerate() {
            let path: Vec<_> = tree.path(leaf).collect();
            prop_assert_eq!(path[0].0, 0);
            for (level, &turn) in path.iter().enumerate() {
                let child = path.get(level + 1).map(|next| next.0).ok_or(node);
                prop_assert_eq!(*children.entry(turn).or_insert(child), child);
                sums[turn.0 as usize] += u64::from(frequency);
            }
        }
        prop_assert_eq!(children.len(), 2 * sums.len());
        prop_assert_eq!(&sums, &tree.branch_frequencies);

        let mut heap: BinaryHeap<_> = frequencies.iter().map(|&f| Reverse(u64::from(f))).collect();
        let mut optimum = 0;
        while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
            optimum += a + b;
            heap.push(Reverse(a + b));
        }
        prop_assert_eq!(sums.iter().sum::<u64>(), optimum);
    }
}
