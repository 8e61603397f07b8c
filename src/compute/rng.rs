//! Counter-based random numbers keyed by (seed, purpose, item, step); twin of `shaders/rng.wgsl`.
//!
//! A number depends on nothing that was drawn before it, so any thread or device can make it.

use bytemuck::{Pod, Zeroable};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) const WGSL: &str = include_str!("../../shaders/rng.wgsl");

/// What the numbers are for. Results depend on this order, so add to the end.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Rings,
    Starts,
    Walks,
    Weights,
    Radii,
    Negatives,
    Medoids,
    Generate,
    Relevance,
    Views,
    Neighbours,
    Means,
    Map,
    Layout,
    Baselines,
    Leiden,
    Stability,
    Shuffles,
    Words,
    Coarsening,
    Spread,
    Samples,
    Suggestions,
    Classes,
}

/// A sequential generator for work on one thread. ChaCha gives the same numbers everywhere.
pub fn sequence(seed: u64, purpose: Purpose, item: u32) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream((purpose as u64) << 32 | u64::from(item));
    generator
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Key([u32; 2]);

impl Key {
    pub fn new(seed: u64, purpose: Purpose, round: u32) -> Self {
        let mut generator = sequence(seed, purpose, round);
        Self([generator.next_u32(), generator.next_u32()])
    }

    #[inline(always)]
    pub fn draw(self, item: u32, step: u32) -> u32 {
        mix(mix(item ^ self.0[0]) ^ mix(step.wrapping_add(self.0[1])))
    }
}

/// At most `count` of so many rows, in order: one from each of equal stretches. Every nth row would
/// miss whole groups where the ids take the groups in turn.
pub fn spaced(rows: usize, count: usize) -> Vec<u32> {
    let (stretch, key) = (rows.div_ceil(count).max(1), Key::new(0, Purpose::Samples, 0));
    let pick = |first: usize| {
        first as u32 + below(key.draw(first as u32, 0), stretch.min(rows - first) as u32)
    };
    (0..rows).step_by(stretch).map(pick).collect()
}

/// A bijection with full avalanche; the constants are Chris Wellons's "lowbias32".
#[inline(always)]
fn mix(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// Maps a random word to `0..bound`.
#[inline(always)]
pub fn below(random: u32, bound: u32) -> u32 {
    ((u64::from(random) * u64::from(bound)) >> 32) as u32
}

/// Maps a random word to `[0, 1)`, exactly.
#[inline(always)]
pub fn unit(random: u32) -> f32 {
    (random >> 8) as f32 / (1 << 24) as f32
}
