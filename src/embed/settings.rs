//! What a user can set about walks and training.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};
use crate::message::Setting;

const MAX_DIMENSIONS: u32 = 512;
pub const MAX_WINDOW: u32 = 20;
const USUAL_WALKS: u32 = 10;

/// SkipGram's output layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Negative sampling.
    Negative,
    /// Hierarchical softmax over a Huffman tree.
    Hierarchical,
}

impl Objective {
    pub fn name(self) -> &'static str {
        match self {
            Self::Negative => "negative sampling",
            Self::Hierarchical => "hierarchical softmax",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EmbedSettings {
    pub objective: Objective,
    pub dimensions: u32,
    /// Walks from each node. Without a number, the fused method trains on a budget, and others take 10.
    pub num_walks: Option<u32>,
    /// Steps in a walk, which has one more node than that.
    pub walk_length: u32,
    pub window_size: u32,
    /// The weight of the noise beside each true pair.
    pub negatives: u32,
    /// Passes over the same walks.
    pub epochs: u32,
    pub seed: u64,
}

impl Default for EmbedSettings {
    fn default() -> Self {
        Self {
            objective: Objective::Negative,
            dimensions: 128,
            num_walks: None,
            walk_length: 40,
            window_size: 5,
            negatives: 5,
            epochs: 1,
            seed: 0,
        }
    }
}

impl EmbedSettings {
    pub fn check(&self) -> Result<()> {
        check_range(Setting::Dimensions, self.dimensions, 2..=MAX_DIMENSIONS)?;
        check_range(Setting::NumWalks, self.walks_a_node(), 1..=100_000)?;
        check_range(Setting::WalkLength, self.walk_length, 1..=5_000)?;
        check_range(Setting::WindowSize, self.window_size, 1..=MAX_WINDOW)?;
        check_range(Setting::Negatives, self.negatives, 1..=64)?;
        check_range(Setting::Epochs, self.epochs, 1..=1_000)
    }

    pub fn walks_a_node(&self) -> u32 {
        self.num_walks.unwrap_or(USUAL_WALKS)
    }

    /// The walk positions that training visits, for this many linked nodes.
    pub fn tokens(&self, linked_nodes: usize) -> u64 {
        let factors = [self.walks_a_node(), self.walk_length + 1, self.epochs];
        factors.into_iter().map(u64::from).fold(linked_nodes as u64, u64::saturating_mul)
    }
}
