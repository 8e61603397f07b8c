//! SkipGram on all cores, with SIMD.
//!
//! Which rows a step touches does not depend on the weights, so several steps are planned at
//! once. The plan tells each worker which rows it may update in place, and gives it sums of its
//! own for the rest. So there are no locks and no atomics.
//!
//! At a million nodes, negative sampling waits on memory for a third of its time, with every row
//! prefetched. The tree has about six times the pairs, and is bound by arithmetic.
//!
//! Three things look faster and are not. Tiles that share their negatives predict links less well.
//! One matrix product for all negatives rules out dealing them in proportion to a centre's pairs,
//! which saves more. On AVX2, unpacking bf16 costs more than it saves.

mod arithmetic;
mod hierarchical;
mod negative;
mod ownership;
mod plan;
mod rows;
#[cfg(test)]
mod tests;
mod tile;
mod worker;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{OutputLayer, Step, Training};
use crate::compute::simd::InstructionSet;
use crate::embed::walk;
use crate::error::Result;
use crate::progress::Observer;
use ownership::RowMerge;
use plan::{Planner, StepPlan};
use rows::{AlignedRows, SharedRows};
use tile::SPAN;
use worker::Worker;

/// Each thread plans about this many tiles at a time, so that waking it is worth while.
const PLANNED_TILES: u32 = 512;
/// Fewer tiles than this are not worth another worker.
const TILES_PER_WORKER: u32 = 6;

/// The default number of dimensions has its own, unrolled, copy of the inner loops.
const UNROLLED: usize = 128;

pub(super) fn train(
    training: &Training<'_>,
    instructions: InstructionSet,
    rows: usize,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    // Work that is handed out from inside the pool starts much sooner.
    rayon::scope(|_| CpuTrainer::new(training, instructions).train(rows, observer))
}

struct CpuTrainer<'a> {
    training: &'a Training<'a>,
    instructions: InstructionSet,
    weights: AlignedRows<f32>,
    sums: AlignedRows<i32>,
    /// For each worker: the input rows' gradients, which wait until the outputs have read them.
    gradients: Vec<AlignedRows<f32>>,
}

impl<'a> CpuTrainer<'a> {
    fn new(training: &'a Training<'a>, instructions: InstructionSet) -> Self {
        let dimensions = training.dimensions();
        let mut weights = AlignedRows::new(training.row_count(), dimensions);
        let inputs = weights.par_rows_mut().zip(0..training.first_output());
        inputs.for_each(|(values, row)| {
            for (value, dimension) in values[..dimensions].iter_mut().zip(0..) {
                *value = training.start_value(row, dimension);
            }
        });
        let useful = (training.batching.tiles / TILES_PER_WORKER).max(1) as usize;
        let workers = 0..useful.min(rayon::current_num_threads());
        Self {
            training,
            instructions,
            weights,
            sums: AlignedRows::new(0, dimensions),
            gradients: workers.map(|_| AlignedRows::new(SPAN, dimensions)).collect(),
        }
    }

    fn train(mut self, rows: usize, observer: &dyn Observer) -> Result<Vec<f32>> {
        let (training, batching) = (self.training, &self.training.batching);
        let threads = rayon::current_num_threads();
        let steps_each = PLANNED_TILES.div_ceil(batching.tiles) as usize;
        let mut planners: Vec<_> =
            (0..threads).map(|_| Planner::new(training, self.gradients.len())).collect();
        let mut plans: Vec<_> = (0..threads * steps_each).map(|_| StepPlan::default()).collect();
        let batch = (plans.len() as u32).div_ceil(batching.parts()) * batching.tiles;
        let (mut nodes, mut done) = (Vec::new(), 0);
        for (epoch, walks) in batching.batches(batch) {
            nodes.resize(walks.len() * training.walks.tokens(), 0);
            walk::cpu::fill(training.walks, walks.start, &mut nodes);
            let steps: Vec<Step> = batching.steps(epoch, walks.clone()).collect();
            for steps in steps.chunks(plans.len()) {
                let shares =
                    (plans.par_chunks_mut(steps_each), steps.par_chunks(steps_each), &mut planners);
                shares.into_par_iter().for_each(|(plans, steps, planner)| {
                    for (plan, step) in plans.iter_mut().zip(steps) {
                        let skipped = (step.walks.start - walks.start) as usize * training.walks.tokens();
                        dispatch!(self.instructions.level(), simd => planner.plan(simd, step, &nodes[skipped..], plan));
                    }
                });
                for (plan, step) in plans.iter().zip(steps) {
                    self.take_step(step, plan);
                    done += step.tokens();
                }
                observer.advance(done, batching.tokens(), "tokens")?;
            }
        }
        Ok(self.weights.into_packed(rows))
    }

    fn take_step(&mut self, step: &Step, plan: &StepPlan) {
        self.sums.make_room(plan.ownership.sum_count());
        let job = StepJob { training: self.training, level: self.instructions.level(), step, plan };
        let (weights, sums) = (&self.weights.share(), &self.sums.share());
        let workers = self.gradients.len();
        self.gradients.par_iter_mut().enumerate().for_each(|(worker, gradients)| {
            // SAFETY: the plan was made for these tables, and each worker runs once.
            unsafe { job.work(worker, *weights, *sums, gradients) }
        });
        let merges = plan.ownership.merges();
        merges.par_chunks(merges.len().div_ceil(workers).max(32)).for_each(|merges| {
            // SAFETY: the workers are done, and no two merges have the same row.
            unsafe { job.merge(merges, *weights, *sums) }
        });
    }
}

/// One planned step, in its two phases.
#[derive(Clone, Copy)]
struct StepJob<'a> {
    training: &'a Training<'a>,
    level: Level,
    step: &'a Step,
    plan: &'a StepPlan,
}

impl StepJob<'_> {
    /// Takes the gradients of one worker's tiles, and moves the rows that only it touches.
    ///
    /// # Safety
    /// The plan was made for these tables. Meanwhile only the step's other workers use them.
    unsafe fn work(
        self,
        worker: usize,
        weights: SharedRows<'_, f32>,
        sums: SharedRows<'_, i32>,
        gradients: &mut AlignedRows<f32>,
    ) {
        let Self { training, level, step, plan } = self;
        let (tiles, gradients) = (plan.tiles_of(worker), gradients.share());
        macro_rules! run_with_stride {
            ($stride:expr) => {
                dispatch!(level, simd => {
                    let (weights, sums) = (weights.with_stride($stride), sums.with_stride($stride));
                    let mut worker = Worker::new(simd, training, step, plan, weights, sums);
                    // SAFETY: passed on to the caller.
                    unsafe {
                        match &training.output {
                            OutputLayer::Negative(noise) => negative::run(&mut worker, gradients, noise, tiles),
                            OutputLayer::Hierarchical(_) => hierarchical::run(&mut worker, gradients, tiles),
                        }
                    }
                })
            };
        }
        match weights.stride {
            UNROLLED => run_with_stride!(UNROLLED),
            stride => run_with_stride!(stride),
        }
    }

    /// Moves rows that several workers touched.
    ///
    /// # Safety
    /// All workers are done, and no other thread has these merges.
    unsafe fn merge(
        self,
        merges: &[RowMerge],
        weights: SharedRows<'_, f32>,
        sums: SharedRows<'_, i32>,
    ) {
        let Self { training, level, step, plan } = self;
        dispatch!(level, simd => {
            // SAFETY: passed on to the caller.
            unsafe { Worker::new(simd, training, step, plan, weights, sums).merge(merges) }
        });
    }
}
