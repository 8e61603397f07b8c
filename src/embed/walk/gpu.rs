//! Walks on the device, by `shaders/walk.wgsl`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{BIASED_COUNTERS, ENDED, STEP_COUNTERS, Walks};
use crate::compute::gpu::{Access, Element, Gpu, Kernel, Program, Queue, Shape, Table};
use crate::compute::rng::{self, Key};
use crate::error::Result;
use crate::graph::NodeId;
use crate::progress::Observer;
use crate::weigh::second_order::{SecondOrder, TRIES};

const WALKERS: u32 = super::WALKERS as u32;
/// The proposals of a biased step cost about this many plain steps.
const BIAS_COST: u64 = 8;
/// A step waits on memory for about as long as this many multiply-adds take.
const STEP_COST: u64 = 256;

const FIRST_ORDER: &str = "fn next_node(previous: u32, node: u32, walk: u32, position: u32) -> u32 { return propose(node, walk, 2u * position); }\n";

fn step_cost(walks: &Walks<'_>) -> u64 {
    let exact = |bias: &SecondOrder| BIAS_COST + bias.exact_step_reads;
    STEP_COST * walks.transitions.second_order.as_ref().map_or(1, exact)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    key: Key,
    first_walk: u32,
    walks: u32,
}

/// The transitions on the device, and a kernel that walks along them.
pub struct Walker<'a> {
    walks: &'a Walks<'a>,
    kernel: Kernel,
}

impl<'a> Walker<'a> {
    /// The most walks that one dispatch should make.
    pub fn batch_size(walks: &Walks<'_>) -> u32 {
        (Queue::MOST_COST / step_cost(walks) / walks.tokens() as u64).max(1) as u32
    }

    /// A walker that writes each walk to a row of `nodes`.
    pub fn storing(walks: &'a Walks<'a>, gpu: &Gpu, nodes: &Table) -> Result<Self> {
        Self::new(walks, gpu, nodes, Access::Write, "visits_store(walker, position, node);")
    }

    fn new(
        walks: &'a Walks<'a>,
        gpu: &Gpu,
        visits: &Table,
        access: Access,
        visit: &str,
    ) -> Result<Self> {
        let (slot_words, slot_width) = walks.transitions.slot_words();
        let offsets = Table::upload(gpu, &walks.transitions.offsets, 1, Element::Word)?;
        let slots = Table::upload(gpu, slot_words, slot_width, Element::Word)?;
        let starts = Table::upload(gpu, &walks.starts, 1, Element::Word)?;
        let program = Program::new("walk", include_str!("../../../shaders/walk.wgsl"))
            .include(rng::WGSL)
            .include(&format!("fn visit(walker: u32, position: u32, node: u32) {{ {visit} }}\n"))
            .constants(&[
                ("WALKERS", WALKERS),
                ("TOKENS", walks.tokens),
                ("START_COUNT", walks.starts.len() as u32),
                ("SLOT_WORDS", slot_width as u32),
                ("ENDED", ENDED),
            ])
            .bind("offsets", &offsets, Access::Read)
            .bind("slots", &slots, Access::Read)
            .bind("starts", &starts, Access::Read)
            .bind("visits", visits, access);
        let kernel = match &walks.transitions.second_order {
            None => program.include(FIRST_ORDER).compile(gpu)?,
            Some(bias) => program
                .include(include_str!("../../../shaders/second_order.wgsl"))
                .constants(&[
                    ("TRIES", TRIES),
                    ("BIASED_COUNTERS", BIASED_COUNTERS),
                    ("STEP_COUNTERS", STEP_COUNTERS),
                ])
                .bind("ranked", &Table::upload(gpu, &bias.ranked, 2, Element::Word)?, Access::Read)
                .bind(
                    "factors",
                    &Table::upload(gpu, &bias.factors, 3, Element::Word)?,
                    Access::Read,
                )
                .compile(gpu)?,
        };
        Ok(Self { walks, kernel })
    }

    pub fn walk(&self, queue: &mut Queue<'_>, walks: Range<u32>) -> Result<()> {
        let parameters =
            Parameters { key: self.walks.key, first_walk: walks.start, walks: walks.len() as u32 };
        let cost = (walks.len() * self.walks.tokens()) as u64 * step_cost(self.walks);
        queue.dispatch(&self.kernel, &parameters, parameters.walks.div_ceil(WALKERS), cost)
    }
}

pub(super) fn generate(walks: &Walks<'_>, gpu: &Gpu, range: Range<u32>) -> Result<Vec<NodeId>> {
    let nodes = Table::zeroed(gpu, Shape::new(range.len(), walks.tokens(), Element::Word))?;
    let mut queue = Queue::new(gpu)?;
    Walker::storing(walks, gpu, &nodes)?.walk(&mut queue, range.clone())?;
    queue.finish()?;
    nodes.read(gpu, range.len(), walks.tokens())
}

/// Makes all the walks over and over without reading any back, until the observer cancels.
pub fn repeat(walks: &Walks<'_>, gpu: &Gpu, observer: &dyn Observer) -> Result<()> {
    let size = Walker::batch_size(walks).min(walks.count);
    let nodes = Table::zeroed(gpu, Shape::new(size as usize, walks.tokens(), Element::Word))?;
    let (walker, mut queue) = (Walker::storing(walks, gpu, &nodes)?, Queue::new(gpu)?);
    for first in (0..=walks.count - size).step_by(size as usize).cycle() {
        walker.walk(&mut queue, first..first + size)?;
        observer.advance(queue.count(u64::from(size * walks.tokens)), u64::MAX, "tokens")?;
    }
    Ok(())
}

pub(super) fn frequencies(
    walks: &Walks<'_>,
    gpu: &Gpu,
    counted: u32,
    observer: &dyn Observer,
) -> Result<Vec<u32>> {
    let counts = Table::zeroed(gpu, Shape::new(walks.node_count(), 1, Element::Word))?;
    let walker = Walker::new(
        walks,
        gpu,
        &counts,
        Access::Atomic,
        "if node < ENDED { visits_add(node, 0u, 1u); }",
    )?;
    let mut queue = Queue::new(gpu)?;
    let size = Walker::batch_size(walks);
    for first in (0..counted).step_by(size as usize) {
        observer.proceed()?;
        walker.walk(&mut queue, first..counted.min(first + size))?;
    }
    queue.finish()?;
    counts.read(gpu, walks.node_count(), 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("walk.wgsl", Parameters: key, first_walk, walks);
    }
}
