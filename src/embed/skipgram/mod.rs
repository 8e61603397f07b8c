//! SkipGram by deterministic steps.
//!
//! A step takes the gradients of many tiles from read-only weights, sums them for each row as
//! integers, cuts each row's move to a fixed length, and applies it. Integer sums do not depend
//! on their order, so neither does the result.
//!
//! The weights are one table: an input row for each node, and then as many output rows.
//!
//! Fewer negatives, or a shorter cut, can look harmless on planted graphs and ruin real ones. Judge
//! a change on real graphs, by link AUC as well as by NMI, which moves by 0.05 between seeds.

mod batching;
pub mod cpu;
pub mod gpu;
mod huffman;
mod noise;
pub mod reference;

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

pub use batching::{Batching, MAX_CENTRES, MAX_TILES, NODES_PER_TILE, Step};
pub use huffman::{Huffman, Leaf};
pub use noise::Noise;

use super::walk::Walks;
use super::{EmbedSettings, Objective};
use crate::compute::Backend;
use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::vectors::{DeviceRows, Vectors};
use crate::error::Result;
use crate::progress::Observer;

/// Gradients are summed in units of one over this.
const SCALE: f64 = 65_536.0;
/// A row's scale falls until it has room for all its pairs of a step to add this much each, in
/// one direction. A pair adds at most its partner's value, which stays far smaller.
const HEADROOM: f64 = 16.0;
/// With the tree, a row with more pairs than this in a step moves as if it had this many.
const DAMPED_PAIRS: f64 = 256.0;

#[derive(Clone, Debug)]
pub enum OutputLayer {
    /// The centre is the input row; its contexts and negatives are output rows.
    Negative(Noise),
    /// The contexts are input rows; the branches above the centre are output rows.
    Hierarchical(Huffman),
}

/// How one row's gradients become integers, and how their sum becomes a move.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Scaling {
    pub scale: f32,
    /// The row's damping over its scale.
    pub gain: f32,
}

impl Scaling {
    pub const PLAIN: Self = Self { scale: SCALE as f32, gain: (1.0 / SCALE) as f32 };

    fn new(pairs: f64, damping: f64) -> Self {
        let scale = SCALE.min(f64::from(i32::MAX) / (HEADROOM * pairs));
        Self { scale: scale as f32, gain: (damping / scale) as f32 }
    }
}

/// All that defines a run of training, whichever back end carries it out.
#[derive(Clone, Debug)]
pub struct Training<'a> {
    pub walks: &'a Walks<'a>,
    pub settings: EmbedSettings,
    pub batching: Batching,
    pub output: OutputLayer,
    /// One for each row.
    pub scalings: Vec<Scaling>,
    all_plain: bool,
    /// The longest move that a row makes in a step.
    pub clip: f32,
    /// The width of the range, around 0, that input rows start in. Outputs start at 0.
    pub start_range: f32,
    start_key: Key,
}

impl<'a> Training<'a> {
    pub fn new(walks: &'a Walks<'a>, settings: &EmbedSettings, frequencies: &[u32]) -> Self {
        Self::with_batching(walks, settings, frequencies, Batching::new(walks, settings))
    }

    pub fn with_batching(
        walks: &'a Walks<'a>,
        settings: &EmbedSettings,
        frequencies: &[u32],
        batching: Batching,
    ) -> Self {
        let total: f64 = frequencies.iter().copied().map(f64::from).sum();
        let step_pairs =
            f64::from(batching.tiles * batching.centres() * (settings.window_size + 1));
        let pairs = |frequency: f64| step_pairs * frequency / total;
        let node_pairs = frequencies.iter().map(|&frequency| pairs(frequency.into()));
        let (output, mut scalings, clip): (_, Vec<_>, _) = match settings.objective {
            Objective::Negative => {
                let noise = Noise::new(&walks.vocabulary(frequencies), frequencies, settings);
                let with_noise = f64::from(1 + settings.negatives);
                let scalings = node_pairs.map(|pairs| Scaling::new(pairs * with_noise, 1.0));
                (OutputLayer::Negative(noise), scalings.clone().chain(scalings).collect(), 1.0)
            }
            Objective::Hierarchical => {
                let tree = Huffman::new(&walks.vocabulary(frequencies), frequencies);
                let damped = |pairs: f64| Scaling::new(pairs, (DAMPED_PAIRS / pairs).min(1.0));
                let branch_pairs = tree.branch_frequencies.iter().map(|&sum| pairs(sum as f64));
                let scalings = node_pairs.chain(branch_pairs).map(damped).collect();
                (OutputLayer::Hierarchical(tree), scalings, 0.5)
            }
        };
        scalings.resize(2 * walks.node_count(), Scaling::PLAIN);
        Self {
            walks,
            settings: *settings,
            batching,
            output,
            all_plain: scalings.iter().all(|&scaling| scaling == Scaling::PLAIN),
            scalings,
            clip,
            start_range: (settings.dimensions as f32).recip(),
            start_key: Key::new(settings.seed, Purpose::Weights, 0),
        }
    }

    pub fn dimensions(&self) -> usize {
        self.settings.dimensions as usize
    }

    pub fn row_count(&self) -> usize {
        self.scalings.len()
    }

    /// The row of output 0.
    pub fn first_output(&self) -> u32 {
        self.walks.node_count() as u32
    }

    #[inline]
    pub fn start_value(&self, row: u32, dimension: u32) -> f32 {
        (unit(self.start_key.draw(row, dimension)) - 0.5) * self.start_range
    }

    /// Trains, and leaves the first `rows` rows of the weights on the back end.
    pub fn train<'g>(
        &self,
        backend: Backend<'g>,
        rows: usize,
        observer: &dyn Observer,
    ) -> Result<Vectors<'g>> {
        let values = match backend {
            Backend::Reference => reference::train(self, rows, observer)?,
            Backend::Cpu(instructions) => cpu::train(self, instructions, rows, observer)?,
            Backend::Gpu(device) => {
                let (table, width) = (gpu::train(self, device, observer)?, self.dimensions());
                return Ok(Vectors::Device(device, DeviceRows { table, rows, width }));
            }
        };
        let weights = Array2::from_shape_vec((rows, self.dimensions()), values);
        Ok(Vectors::Floats(weights.expect("whole rows")))
    }

    /// The same, on the host.
    pub fn run(
        &self,
        backend: Backend<'_>,
        rows: usize,
        observer: &dyn Observer,
    ) -> Result<Array2<f32>> {
        self.train(backend, rows, observer)?.into_floats()
    }
}
