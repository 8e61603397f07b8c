//! `Graph -> Transitions`: how likely a walk is to follow each edge.

mod alias;
mod rings;
mod similarity;

use rayon::prelude::*;

pub use alias::{AliasBuilder, AliasSlot};
pub use similarity::{MAX_HOPS, similarities};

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
        let offsets = links.offsets().to_vec();
        if links.weights().is_none() && similarities.is_none() {
            let slots = Slots::Uniform(links.targets().to_vec());
            return Self { offsets, slots };
        }
        let mut slots = vec![AliasSlot::default(); links.targets().len()];
        let rows = links.split_by_node(&mut slots).into_par_iter().zip(links.nodes());
        rows.for_each_init(AliasBuilder::default, |builder, (row, node)| {
            let heaviest = links.arcs(node).map(|arc| links.weight(arc)).fold(0.0, f64::max);
            let weights = links.arcs(node).map(|arc| {
                let similarity = similarities.map(|s| f64::from(s[arc]) + SIMILARITY_FLOOR);
                links.weight(arc) / heaviest * similarity.unwrap_or(1.0)
            });
            builder.fill(row, links.neighbours(node), weights);
        });
        let slots = Slots::Weighted(slots);
        Self { offsets, slots }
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
