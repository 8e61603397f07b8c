//! Negative sampling's noise: which negatives a tile has, and which of them a centre meets.

use super::Step;
use crate::compute::rng::below;
use crate::embed::EmbedSettings;
use crate::graph::NodeId;
use crate::weigh::{AliasBuilder, AliasSlot};

/// Negatives are drawn in sets of this many, and dealt to centres in blocks.
pub const SET_SIZE: u32 = 32;
pub const BLOCK_SIZE: u32 = 8;
pub const SET_BLOCKS: u32 = SET_SIZE / BLOCK_SIZE;
/// A centre takes blocks until each of its negatives weighs no more than this.
pub const NEGATIVE_WEIGHT: u32 = 4;
const FREQUENCY_POWER: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Noise {
    pub slots: Vec<AliasSlot>,
    /// The weight of the noise beside each true pair.
    pub negatives: u32,
    /// Enough sets that no negative weighs much more in a wide window than in the default one.
    pub sets: u32,
}

/// The negatives that a node meets in a tile: the same blocks of each set, wrapping around.
///
/// The noise in a gradient goes with its negatives' squared weights. Dealing in proportion to
/// the node's pairs keeps that about as low as meeting them all would, at half the arithmetic.
#[derive(Clone, Copy, Debug)]
pub struct Hand {
    pub first_block: u32,
    pub blocks: u32,
    /// What each negative weighs.
    pub weight: f32,
}

impl Noise {
    pub fn new(nodes: &[NodeId], frequencies: &[u32], settings: &EmbedSettings) -> Self {
        let mut slots = vec![AliasSlot::default(); nodes.len()];
        let weight = |&node: &NodeId| f64::from(frequencies[node as usize]).powf(FREQUENCY_POWER);
        AliasBuilder::default().fill(&mut slots, nodes, nodes.iter().map(weight));
        Self {
            slots,
            negatives: settings.negatives,
            sets: (settings.negatives * (settings.window_size + 1)).div_ceil(SET_SIZE),
        }
    }

    pub fn draws(&self) -> u32 {
        self.sets * SET_SIZE
    }

    /// The slot that one of a tile's negatives falls in, and the word that chooses within it.
    #[inline(always)]
    pub fn draw(&self, step: &Step, walk: u32, number: u32) -> (u32, u32) {
        let counter = 2 * (step.centres.start * self.draws() + number);
        let slot = below(step.noise_key.draw(walk, counter), self.slots.len() as u32);
        (slot, step.noise_key.draw(walk, counter + 1))
    }

    #[inline(always)]
    pub fn node(&self, (slot, random): (u32, u32)) -> NodeId {
        self.slots[slot as usize].choose(random)
    }

    /// The hand of a node that is the centre of so many true pairs in the tile from `walk`.
    #[inline(always)]
    pub fn hand(&self, step: &Step, walk: u32, node: NodeId, pairs: u32) -> Hand {
        let weight = self.negatives * pairs;
        let blocks = weight.div_ceil(NEGATIVE_WEIGHT * BLOCK_SIZE * self.sets).min(SET_BLOCKS);
        Hand {
            // The complement keeps these counters apart from those of the draws.
            first_block: below(step.noise_key.draw(walk, !node), SET_BLOCKS),
            blocks,
            weight: weight as f32 / (self.sets * blocks * BLOCK_SIZE) as f32,
        }
    }

    /// The blocks of a hand, numbered across the sets.
    #[inline(always)]
    pub fn blocks(&self, hand: Hand) -> impl Iterator<Item = u32> {
        let within_set = hand.first_block..hand.first_block + hand.blocks;
        (0..self.sets).flat_map(move |set| {
            within_set.clone().map(move |block| set * SET_BLOCKS + block % SET_BLOCKS)
        })
    }
}
