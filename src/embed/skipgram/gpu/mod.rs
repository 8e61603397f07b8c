//! SkipGram on the device. Walks and weights stay there until the end.
//!
//! The kernel is shaped by counts, not by timings. On 32 lanes, a tile reads and adds to at most
//! 129 rows with negative sampling, and about 540 with the tree. Mesa 22.3 compiles either for a
//! Navi 21 to 128 vector registers, without spilling. At a million nodes the tree's root takes
//! 86,016 atomic adds to each word in a step; whether that holds a real GPU up has not been
//! measured.

mod tiling;

use bytemuck::{Pod, Zeroable};

use super::noise::{BLOCK_SIZE, NEGATIVE_WEIGHT, SET_SIZE};
use super::{OutputLayer, Step, Training};
use crate::compute::gpu::{Access, Element, Gpu, Kernel, Program, Queue, Shape, Table};
use crate::compute::rng::{self, Key};
use crate::embed::walk::gpu::Walker;
use crate::error::Result;
use crate::progress::Observer;
use crate::weigh::AliasSlot;
use tiling::Tiling;

const STEP_WGSL: &str = include_str!("../../../../shaders/step.wgsl");
/// Applying aims at this many workgroups, which fills the largest GPU.
const APPLY_GROUPS: u32 = 1 << 14;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    radius_key: Key,
    noise_key: Key,
    batch_walk: u32,
    first_walk: u32,
    first_centre: u32,
    end_centre: u32,
    rate: f32,
    clip: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StartParameters {
    key: Key,
    first_row: u32,
    range: f32,
}

struct GpuTrainer<'a> {
    training: &'a Training<'a>,
    tiling: Tiling,
    gradients: Kernel,
    apply: Kernel,
    apply_groups: u32,
}

pub(super) fn train(training: &Training<'_>, gpu: &Gpu, observer: &dyn Observer) -> Result<Table> {
    let (walks, batching) = (training.walks, &training.batching);
    let tiling = Tiling::new(training, &gpu.tuning);
    let batch = Walker::batch_size(walks).min(batching.walks).next_multiple_of(batching.tiles);
    let nodes = Table::zeroed(gpu, Shape::new(batch as usize, walks.tokens(), Element::Word))?;
    let weights = Table::zeroed(
        gpu,
        Shape::new(training.row_count(), tiling.vectors as usize, Element::FourFloats),
    )?;
    let walker = Walker::storing(walks, gpu, &nodes)?;
    let trainer = GpuTrainer::new(training, gpu, tiling, &nodes, &weights)?;

    let mut queue = Queue::new(gpu)?;
    start_weights(training, gpu, &weights, &mut queue)?;
    let mut done = 0;
    for (epoch, range) in batching.batches(batch) {
        walker.walk(&mut queue, range.clone())?;
        for step in batching.steps(epoch, range.clone()) {
            trainer.take_step(&mut queue, &step, range.start)?;
            let finished = queue.count(step.tokens());
            if finished > std::mem::replace(&mut done, finished) {
                observer.advance(done, batching.tokens(), "tokens")?;
            }
        }
    }
    queue.finish()?;
    observer.advance(batching.tokens(), batching.tokens(), "tokens")?;
    Ok(weights)
}

fn start_weights(
    training: &Training<'_>,
    gpu: &Gpu,
    weights: &Table,
    queue: &mut Queue<'_>,
) -> Result<()> {
    let kernel = Program::new("start", include_str!("../../../../shaders/start.wgsl"))
        .include(rng::WGSL)
        .constants(&[("DIMENSIONS", training.settings.dimensions)])
        .bind("weights", weights, Access::Write)
        .compile(gpu)?;
    let row_cost = 32 * u64::from(training.settings.dimensions.max(32));
    queue.dispatch_in_parts(&kernel, training.first_output(), row_cost, |rows| {
        let (key, range) = (training.start_key, training.start_range);
        (StartParameters { key, first_row: rows.start, range }, rows.len() as u32)
    })
}

impl<'a> GpuTrainer<'a> {
    fn new(
        training: &'a Training<'a>,
        gpu: &Gpu,
        tiling: Tiling,
        nodes: &Table,
        weights: &Table,
    ) -> Result<Self> {
        let rows = training.row_count();
        let sums =
            Table::zeroed(gpu, Shape::new(rows, 4 * tiling.vectors as usize, Element::Integer))?;
        let touched = Table::zeroed(gpu, Shape::new(rows, 1, Element::Word))?;
        let scalings = Table::upload(gpu, &training.scalings, 2, Element::Float)?;

        let program = Program::new("skipgram", include_str!("../../../../shaders/skipgram.wgsl"))
            .include(STEP_WGSL)
            .include(rng::WGSL)
            .with_sums(gpu, tiling.lanes)
            .constants(&tiling.constants())
            .constants(&[
                ("CENTRES", training.batching.centres()),
                ("WINDOW", training.settings.window_size),
                ("TOKENS", training.walks.tokens() as u32),
                ("ENDED", crate::embed::walk::ENDED),
                ("FIRST_OUTPUT", training.first_output()),
            ])
            .bind("walks", nodes, Access::Read)
            .bind("weights", weights, Access::Read)
            .bind("scalings", &scalings, Access::Read)
            .bind("sums", &sums, Access::Atomic)
            .bind("touched", &touched, Access::Atomic);
        let gradients = match &training.output {
            OutputLayer::Negative(noise) => program
                .include(include_str!("../../../../shaders/negative.wgsl"))
                .constants(&[
                    ("NEGATIVES", noise.negatives),
                    ("SETS", noise.sets),
                    ("SET_SIZE", SET_SIZE),
                    ("BLOCK_SIZE", BLOCK_SIZE),
                    ("NEGATIVE_WEIGHT", NEGATIVE_WEIGHT),
                    ("NOISE_SLOTS", noise.slots.len() as u32),
                ])
                .bind(
                    "noise",
                    &Table::upload(gpu, &noise.slots, AliasSlot::WORDS, Element::Word)?,
                    Access::Read,
                )
                .compile(gpu)?,
            OutputLayer::Hierarchical(tree) => program
                .include(include_str!("../../../../shaders/hierarchical.wgsl"))
                .bind("leaves", &Table::upload(gpu, &tree.leaves, 2, Element::Word)?, Access::Read)
                .bind(
                    "level_starts",
                    &Table::upload(gpu, &tree.level_starts, 1, Element::Word)?,
                    Access::Read,
                )
                .compile(gpu)?,
        };

        // A small step is not worth many workgroups.
        let step_rows = training.batching.tiles * tiling.rows();
        let group_rows = (rows as u32 / APPLY_GROUPS.min(step_rows / 4).max(1)).clamp(1, 32);
        let apply = Program::new("apply", include_str!("../../../../shaders/apply.wgsl"))
            .include(STEP_WGSL)
            .with_sums(gpu, gpu.tuning.lanes)
            .constants(&[
                ("VECTORS", tiling.vectors),
                ("GROUP_ROWS", group_rows),
                ("ROW_COUNT", rows as u32),
            ])
            .bind("weights", weights, Access::Write)
            .bind("scalings", &scalings, Access::Read)
            .bind("sums", &sums, Access::Write)
            .bind("touched", &touched, Access::Write)
            .compile(gpu)?;
        Ok(Self {
            training,
            tiling,
            gradients,
            apply,
            apply_groups: (rows as u32).div_ceil(group_rows),
        })
    }

    fn take_step(&self, queue: &mut Queue<'_>, step: &Step, batch_walk: u32) -> Result<()> {
        let parameters = Parameters {
            radius_key: step.radius_key,
            noise_key: step.noise_key,
            batch_walk,
            first_walk: step.walks.start,
            first_centre: step.centres.start,
            end_centre: step.centres.end,
            rate: step.rate,
            clip: self.training.clip,
        };
        let (tiles, passes) = (step.walks.len() as u32, self.tiling.passes);
        queue.dispatch_in_parts(&self.gradients, tiles, self.tiling.cost(), |tiles| {
            let first_walk = step.walks.start + tiles.start;
            (Parameters { first_walk, ..parameters }, tiles.len() as u32 * passes)
        })?;
        // Its time goes with that of the gradients, whose cost stands for both.
        queue.dispatch(&self.apply, &parameters, self.apply_groups, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("step.wgsl", Parameters: radius_key, noise_key, batch_walk, first_walk,
            first_centre, end_centre, rate, clip);
        assert_offsets!("start.wgsl", StartParameters: key, first_row, range);
    }
}
