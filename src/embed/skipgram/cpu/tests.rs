//! Single ownership, on which the workers' `unsafe` rests: within a step, no worker reads or
//! writes a row that another writes, and a row moves only after its last reader.
//!
//! Each worker runs alone on its own copy of the tables. Rows that the plan does not list for it
//! are NaN there, and sums start as rubbish, so any read outside the plan spoils the result. So
//! does a gradient that is delivered out of order, or to another touch's row.

use std::collections::BTreeSet;

use bytemuck::Pod;
use ndarray::Array2;
use proptest::prelude::*;

use super::*;
use crate::compute::rng::{Key, Purpose, unit};
use crate::embed::skipgram::{Batching, reference};
use crate::embed::walk::Walks;
use crate::embed::{EmbedSettings, MAX_WINDOW, Objective};
use crate::generate::Planted;
use crate::progress::Silent;
use crate::tests::support::{OBJECTIVES, assert_near, cpu, seeded};
use crate::weigh::{Bias, Steps, Transitions};

const RUBBISH: i32 = 0x2bad_cafe;

fn table_of<T: Pod + Send + Sync>(values: &Array2<T>) -> AlignedRows<T> {
    let mut table = AlignedRows::new(values.nrows(), values.ncols());
    table.par_rows_mut().enumerate().for_each(|(row, padded)| {
        padded[..values.ncols()].copy_from_slice(values.row(row).as_slice().unwrap());
    });
    table
}

fn values_of<T: Pod + Send>(table: AlignedRows<T>, shape: (usize, usize)) -> Array2<T> {
    Array2::from_shape_vec(shape, table.into_packed(shape.0)).unwrap()
}

struct Tables {
    weights: Array2<f32>,
    sums: Array2<i32>,
}

impl Tables {
    /// What `work` leaves of a copy of these.
    fn after(&self, work: impl FnOnce(SharedRows<'_, f32>, SharedRows<'_, i32>)) -> Self {
        let (mut weights, mut sums) = (table_of(&self.weights), table_of(&self.sums));
        work(weights.share(), sums.share());
        Self {
            weights: values_of(weights, self.weights.dim()),
            sums: values_of(sums, self.sums.dim()),
        }
    }
}

/// Takes a step from `start` one worker at a time, and checks that what they write is theirs alone.
fn take_step_apart(job: StepJob<'_>, workers: usize, start: &Array2<f32>) -> Array2<f32> {
    let rows_of = |worker| {
        let tiles = job.plan.tiles_of(worker);
        let touches = tiles.clone().flat_map(|tile| job.plan.touches(tile, &tiles));
        BTreeSet::from_iter(touches.map(|touch| touch.row as usize))
    };
    let listed = Vec::from_iter((0..workers).map(rows_of));
    let rubbish = Array2::from_elem((job.plan.ownership.sum_count(), start.ncols()), RUBBISH);
    let mut joined = Tables { weights: start.clone(), sums: rubbish.clone() };
    let (mut moved_rows, mut written_sums) = (BTreeSet::new(), BTreeSet::new());
    for worker in 0..workers {
        let mut visible = Array2::from_elem(start.dim(), f32::NAN);
        listed[worker].iter().for_each(|&row| visible.row_mut(row).assign(&start.row(row)));
        let before = Tables { weights: visible, sums: rubbish.clone() };
        let mut gradients = AlignedRows::new(SPAN, start.ncols());
        // SAFETY: the tables are this worker's alone.
        let after = before
            .after(|weights, sums| unsafe { job.work(worker, weights, sums, &mut gradients) });

        for (row, values) in after.weights.outer_iter().enumerate() {
            if values.mapv(f32::to_bits) != before.weights.row(row).mapv(f32::to_bits) {
                let users =
                    Vec::from_iter((0..workers).filter(|&user| listed[user].contains(&row)));
                assert_eq!(users, [worker], "row {row} moved before the merge");
                moved_rows.insert(row as u32);
                joined.weights.row_mut(row).assign(&values);
            }
        }
        for (sum, values) in after.sums.outer_iter().enumerate() {
            if values != rubbish.row(sum) {
                assert!(written_sums.insert(sum), "two workers wrote sum {sum}");
                joined.sums.row_mut(sum).assign(&values);
            }
        }
    }
    let merges = job.plan.ownership.merges();
    for merge in merges {
        assert!(moved_rows.insert(merge.row), "row {} moves twice", merge.row);
        for sum in
            std::iter::successors(Some(merge.first_sum), |&sum| job.plan.ownership.next_sum(sum))
        {
            assert!(
                written_sums.remove(&(sum as usize)),
                "sum {sum} is unwritten, or in two merges"
            );
        }
    }
    // SAFETY: the workers are done, and there is only this thread.
    joined.after(|weights, sums| unsafe { job.merge(merges, weights, sums) }).weights
}

fn settings() -> impl Strategy<Value = EmbedSettings> {
    let objective = prop::sample::select(&OBJECTIVES[..]);
    let dimensions = prop_oneof![2..40_u32, Just(UNROLLED as u32)];
    (objective, dimensions, 1..50_u32, 1..=MAX_WINDOW, 1..8_u32, any::<u64>()).prop_map(
        |(objective, dimensions, walk_length, window_size, negatives, seed): (
            Objective,
            _,
            _,
            _,
            _,
            _,
        )| EmbedSettings {
            objective,
            dimensions,
            walk_length,
            window_size,
            negatives,
            seed,
            num_walks: Some(1),
            epochs: 1,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(48) })]

    #[test]
    fn each_row_has_one_owner_in_a_step(
        settings in settings(),
        nodes in 20..300_u32,
        tiles in 1..12_u32,
        workers in 1..6_usize,
        has_dead_ends: bool,
    ) {
        let planted = Planted { hub_degree: nodes / 3, seed: settings.seed, ..Planted::new(nodes, 2 * nodes, 2) };
        let graph = planted.graph().unwrap();
        let outward = Vec::from_iter((0..graph.links.targets().len()).map(|arc| (arc % 3) as f64));
        let steps = Steps { outward: has_dead_ends.then_some(&outward), ..Steps::along(&graph.links, None) };
        let transitions = Transitions::biased(&steps, Bias::default());
        let walks = Walks::new(&transitions, &settings).unwrap();
        let mut batching = Batching::new(&walks, &settings);
        batching.tiles = tiles.min(walks.count());
        let frequencies = walks.frequencies(cpu(), &Silent).unwrap();
        let training = Training::with_batching(&walks, &settings, &frequencies, batching);

        // Outputs start at 0 in training, which would hide a gradient that read the wrong one.
        let key = Key::new(settings.seed, Purpose::Weights, 1);
        let start = Array2::from_shape_fn((training.row_count(), training.dimensions()), |(row, dimension)| {
            unit(key.draw(row as u32, dimension as u32)) - 0.5
        });
        let first_walks = 0..training.batching.tiles;
        let visits = walks.generate(cpu(), first_walks.clone()).unwrap();
        let level = InstructionSet::best().level();
        let (mut planner, mut plan) = (Planner::new(&training, workers), StepPlan::default());
        for step in training.batching.steps(0, first_walks) {
            dispatch!(level, simd => planner.plan(simd, &step, &visits, &mut plan));
            let job = StepJob { training: &training, level, step: &step, plan: &plan };
            let actual = take_step_apart(job, workers, &start);
            let mut expected = start.mapv(f64::from);
            reference::take_step(&training, &step, &mut expected);
            for (&actual, &expected) in actual.iter().zip(&expected) {
                assert_near(actual.into(), expected, 2e-5);
            }
        }
    }
}
