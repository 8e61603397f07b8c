//! Fits a pass of `shaders/skipgram.wgsl` into the device's registers.

use crate::compute::gpu::Tuning;
use crate::embed::skipgram::noise::SET_SIZE;
use crate::embed::skipgram::{OutputLayer, Training};

/// With wider rows than this many vectors a lane, the workgroup grows.
const MOST_SLICES: u32 = 4;

/// The sizes that the shader is compiled with; its constants have the same names.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub lanes: u32,
    /// Vectors of four floats: in a row, and in a lane's share of it.
    pub vectors: u32,
    pub slices: u32,
    /// A pass holds four rows for each.
    pub quads: u32,
    /// The most rows that a pass streams.
    pub streamed: u32,
    /// Workgroups for each tile.
    pub passes: u32,
}

impl Tiling {
    pub fn new(training: &Training<'_>, tuning: &Tuning) -> Self {
        let vectors = training.settings.dimensions.div_ceil(4);
        let lanes = tuning.lanes.max(vectors.div_ceil(MOST_SLICES).next_power_of_two());
        let slices = vectors.div_ceil(lanes);
        let (centres, contexts) = (training.batching.centres(), 2 * training.settings.window_size);
        // The rows to hold are split evenly over as few passes as the registers allow.
        let split = |rows: u32| {
            let parts = rows.div_ceil(4 * (tuning.held_matrices / slices).max(1));
            (parts, rows.div_ceil(4 * parts))
        };
        let (quads, streamed, passes) = match &training.output {
            OutputLayer::Negative(noise) => {
                let (parts, quads) = split(centres);
                (quads, SET_SIZE + 4 * quads + contexts, parts * noise.sets)
            }
            OutputLayer::Hierarchical(tree) => {
                let (parts, quads) = split(contexts);
                (quads, tree.depth(), parts * centres)
            }
        };
        Self { lanes, vectors, slices, quads, streamed, passes }
    }

    /// The most rows that a tile reads, and adds to.
    pub fn rows(self) -> u32 {
        self.passes * (4 * self.quads + self.streamed)
    }

    /// The most multiply-adds that a tile takes, idle lanes included.
    pub fn cost(self) -> u64 {
        let pairs = self.passes * 4 * self.quads * self.streamed;
        u64::from(pairs) * u64::from(3 * 4 * self.slices * self.lanes)
    }

    pub fn constants(self) -> [(&'static str, u32); 5] {
        let Self { vectors, slices, quads, streamed, passes, .. } = self;
        [
            ("VECTORS", vectors),
            ("SLICES", slices),
            ("QUADS", quads),
            ("STREAMED", streamed),
            ("PASSES", passes),
        ]
    }
}
