//! Negative sampling's noise: which negatives a tile has, and which of them a centre meets.

use super::Step;
use crate::embed::EmbedSettings;
use crate::graph::NodeId;
use crate::rng::below;
use crate::weigh::{AliasBuilder, AliasSlot};

/// Negatives are drawn in sets of this many.
pub const SET_SIZE: u32 = 32;
const FREQUENCY_POWER: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Noise {
    pub slots: Vec<AliasSlot>,
    /// The weight of the noise beside each true pair.
    pub negatives: u32,
    /// Enough sets that no negative weighs much more in a wide window than in the default one.
    pub sets: u32,
    /// A centre meets this many consecutive negatives of each set.
    pub hand: u32,
    /// This many consecutive tiles of a step share their negatives.
    pub sharing_tiles: u32,
}

fn knob(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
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
            hand: knob("HAND", 32),
            sharing_tiles: knob("SHARE", 1),
        }
    }

    pub fn draws(&self) -> u32 {
        self.sets * SET_SIZE
    }

    /// The first of the walks whose tiles share their negatives with that of `walk`.
    #[inline(always)]
    pub fn leader(&self, step: &Step, walk: u32) -> u32 {
        walk - (walk - step.walks.start) % self.sharing_tiles
    }

    /// The slot that a group's draw falls in, and the random word that chooses within it.
    #[inline(always)]
    pub fn slot(&self, step: &Step, leader: u32, draw: u32) -> (&AliasSlot, u32) {
        let counter = 2 * (step.centres.start * self.draws() + draw);
        let slot = below(step.noise_key.draw(leader, counter), self.slots.len() as u32);
        (&self.slots[slot as usize], step.noise_key.draw(leader, counter + 1))
    }

    /// Where in each set the hand of a centre starts. It goes by node, not by position, so
    /// that a node's visits within a tile can be merged.
    #[inline(always)]
    pub fn hand_start(&self, step: &Step, walk: u32, centre: NodeId) -> u32 {
        // The complement keeps these counters apart from those of the draws.
        self.hand * below(step.noise_key.draw(walk, !centre), SET_SIZE / self.hand)
    }

    /// What each negative weighs for each context of a centre.
    pub fn weight(&self) -> f32 {
        self.negatives as f32 / (self.sets * self.hand) as f32
    }
}
