//! Cuts the walks into steps and tiles. Nothing here depends on the hardware.

use std::ops::Range;

use crate::compute::rng::{Key, Purpose, below};
use crate::embed::walk::Walks;
use crate::embed::{EmbedSettings, Objective};

/// A tile is at most this many consecutive centres of one walk.
pub const MAX_CENTRES: usize = 21;
/// A step takes one tile for this many linked nodes, so that few rows are touched twice.
pub const NODES_PER_TILE: usize = 80;
pub const MAX_TILES: u32 = 4096;
/// Below word2vec's 0.025: a row takes all its pairs of a step at once, and would overshoot.
const FIRST_RATE: f64 = 0.02;
/// With fewer tokens a node than usual, the rate rises by this power of the shortfall, up to a limit.
/// At the usual rate, one walk a node learns almost nothing.
const SHORTFALL_POWER: f64 = 0.7;
const MOST_RATE: f64 = 0.15;
const LAST_RATE: f64 = 0.0001;

/// The order of the steps, their size and their learning rate.
#[derive(Clone, Debug)]
pub struct Batching {
    /// Tiles in a step, each from another walk.
    pub tiles: u32,
    pub walks: u32,
    walk_tokens: u32,
    window: u32,
    epochs: u32,
    first_rate: f64,
    seed: u64,
}

/// The gradients of some tiles, all from the same weights, and then one update.
#[derive(Clone, Debug)]
pub struct Step {
    /// One tile from each of these walks.
    pub walks: Range<u32>,
    /// The positions in a walk that are the tile's centres.
    pub centres: Range<u32>,
    pub rate: f32,
    pub radius_key: Key,
    pub noise_key: Key,
    window: u32,
}

fn first_rate(settings: &EmbedSettings) -> f64 {
    let pairs = |settings: &EmbedSettings| match settings.objective {
        Objective::Negative => f64::from((settings.window_size + 1) * (settings.negatives + 1)),
        Objective::Hierarchical => f64::from(settings.window_size + 1),
    };
    let usual = EmbedSettings { objective: settings.objective, ..EmbedSettings::default() };
    // A token with more pairs than usual moves its rows further already.
    let tokens = settings.tokens(1) as f64 * (pairs(settings) / pairs(&usual)).max(1.0);
    let shortfall = (usual.tokens(1) as f64 / tokens).max(1.0);
    (FIRST_RATE * shortfall.powf(SHORTFALL_POWER)).min(MOST_RATE)
}

impl Batching {
    pub fn new(walks: &Walks<'_>, settings: &EmbedSettings) -> Self {
        Self {
            first_rate: first_rate(settings),
            tiles: ((walks.starts().len() / NODES_PER_TILE) as u32).clamp(1, MAX_TILES),
            walks: walks.count(),
            walk_tokens: walks.tokens() as u32,
            window: settings.window_size,
            epochs: settings.epochs,
            seed: settings.seed,
        }
    }

    /// The number of tiles that a walk is split into, evenly.
    pub fn parts(&self) -> u32 {
        self.walk_tokens.div_ceil(MAX_CENTRES as u32)
    }

    /// The most centres that a tile has.
    pub fn centres(&self) -> u32 {
        self.walk_tokens.div_ceil(self.parts())
    }

    /// All positions, those after a dead end too.
    pub fn tokens(&self) -> u64 {
        u64::from(self.walks) * u64::from(self.walk_tokens) * u64::from(self.epochs)
    }

    /// The whole run as (epoch, walks), in ranges of about `size` walks that hold whole steps.
    pub fn batches(&self, size: u32) -> impl Iterator<Item = (u32, Range<u32>)> {
        let size = size.max(1).next_multiple_of(self.tiles);
        let firsts =
            move |epoch| (0..self.walks).step_by(size as usize).map(move |first| (epoch, first));
        let batch = move |(epoch, first): (u32, u32)| (epoch, first..self.walks.min(first + size));
        (0..self.epochs).flat_map(firsts).map(batch)
    }

    /// The steps of one batch, in order.
    pub fn steps(&self, epoch: u32, walks: Range<u32>) -> impl Iterator<Item = Step> {
        let radius_key = Key::new(self.seed, Purpose::Radii, epoch);
        let noise_key = Key::new(self.seed, Purpose::Negatives, epoch);
        let boundary = |part: u32| (part * self.walk_tokens).div_ceil(self.parts());
        walks.step_by(self.tiles as usize).flat_map(move |first| {
            let walks = first..self.walks.min(first + self.tiles);
            (0..self.parts()).map(move |part| {
                let earlier = f64::from(epoch) * f64::from(self.walks) + f64::from(first);
                let within_walks = walks.len() as f64 * f64::from(part) / f64::from(self.parts());
                let done =
                    (earlier + within_walks) / (f64::from(self.walks) * f64::from(self.epochs));
                Step {
                    walks: walks.clone(),
                    centres: boundary(part)..boundary(part + 1),
                    rate: (self.first_rate + (LAST_RATE - self.first_rate) * done) as f32,
                    radius_key,
                    noise_key,
                    window: self.window,
                }
            })
        })
    }
}

impl Step {
    pub fn tokens(&self) -> u64 {
        (self.walks.len() * self.centres.len()) as u64
    }

    /// The tile's centres in a walk of so many nodes.
    #[inline(always)]
    pub fn centres_within(&self, length: usize) -> Range<u32> {
        self.centres.start..self.centres.end.min(length as u32)
    }

    /// A centre and its contexts: the positions within a radius drawn from 1 to the window size.
    #[inline(always)]
    pub fn window(&self, walk: u32, length: usize, centre: u32) -> Range<u32> {
        let radius = 1 + below(self.radius_key.draw(walk, centre), self.window);
        centre.saturating_sub(radius)..(length as u32).min(centre + radius + 1)
    }
}
