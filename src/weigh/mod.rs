//! `Graph -> Transitions`: how likely a walk is to follow each edge.

mod alias;
mod balance;
mod relevance;
mod rings;
mod similarity;
mod steps;

use rayon::prelude::*;

pub use alias::{AliasBuilder, AliasSlot};
pub use balance::Balance;
pub use relevance::has_structure;
pub use similarity::{MAX_HOPS, similarities};
pub use steps::Steps;

use crate::graph::{Csr, NodeId};
use crate::rng::below;

/// Added to every similarity, so that a node unlike all its neighbours can still be left.
pub const SIMILARITY_FLOOR: f64 = 1e-3;

/// Each node's choice of a next node, made in constant time.
#[derive(Clone, Debug)]
pub struct Transitions {
    /// Node `u` owns the slots from `offsets[u]` to `offsets[u + 1]`.
    pub offsets: Vec<u32>,
    pub slots: Slots,
}

#[derive(Clone, Debug)]
pub enum Slots {
    /// All of a node's neighbours are equally likely.
    Uniform(Vec<NodeId>),
    Weighted(Vec<AliasSlot>),
}

impl Transitions {
    /// Steps in proportion to the input's weight, times each arc's similarity plus the floor.
    pub fn new(links: &Csr, similarities: Option<&[f32]>) -> Self {
        Self::of(&Steps::along(links, similarities))
    }

    pub fn of(steps: &Steps<'_>) -> Self {
        let links = steps.links;
        if links.weights().is_none() && steps.similarities.is_none() && steps.jumps.is_none() {
            return Self {
                offsets: links.offsets().to_vec(),
                slots: Slots::Uniform(links.targets().to_vec()),
            };
        }
        let counts: Vec<usize> =
            links.nodes().into_par_iter().map(|node| steps.row(node).count()).collect();
        let mut slots = vec![AliasSlot::default(); counts.iter().sum()];
        let (mut offsets, mut rest) = (vec![0], &mut slots[..]);
        let mut claim = |count: usize| {
            offsets.push(offsets[offsets.len() - 1] + count as u32);
            rest.split_off_mut(..count).expect("the counts add up")
        };
        let rows: Vec<_> = counts.into_iter().map(&mut claim).collect();
        let scratch = || (AliasBuilder::default(), Vec::new());
        rows.into_par_iter().zip(links.nodes()).for_each_init(
            scratch,
            |(builder, targets), (row, node)| {
                let steps = steps.row(node);
                targets.clear();
                targets.extend(steps.clone().map(|step| step.0));
                builder.fill(row, targets, steps.map(|step| step.1));
            },
        );
        Self { offsets, slots: Slots::Weighted(slots) }
    }

    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The slot of a linked node that a random word picks.
    #[inline(always)]
    pub fn slot(&self, node: NodeId, random: u32) -> usize {
        let (start, end) = (self.offsets[node as usize], self.offsets[node as usize + 1]);
        (start + below(random, end - start)) as usize
    }

    /// Where a slot leads, given a second random word.
    #[inline(always)]
    pub fn target(&self, slot: usize, random: u32) -> NodeId {
        match &self.slots {
            Slots::Uniform(targets) => targets[slot],
            Slots::Weighted(slots) => slots[slot].choose(random),
        }
    }

    /// The slots as the shaders read them, and the number of words in each.
    pub fn slot_words(&self) -> (&[u32], usize) {
        match &self.slots {
            Slots::Uniform(targets) => (targets, 1),
            Slots::Weighted(slots) => (bytemuck::cast_slice(slots), AliasSlot::WORDS),
        }
    }
}
