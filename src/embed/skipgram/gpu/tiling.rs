//! Fits a pass of `shaders/skipgram.wgsl` into the device's workgroup memory.

use crate::embed::skipgram::noise::SET_SIZE;
use crate::embed::skipgram::{OutputLayer, Training};

/// The sizes that the shader is compiled with; its constants have the same names.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub centres: u32,
    pub window: u32,
    pub levels: u32,
    pub noise: u32,
    /// Vectors of four floats: staged at a time, and in a row with its padding.
    pub chunk: u32,
    pub vectors: u32,
    /// Workgroups for each tile.
    pub passes: u32,
}

impl Tiling {
    pub fn new(training: &Training<'_>, workgroup_bytes: u32) -> Self {
        let vectors = training.settings.dimensions.div_ceil(4);
        let with = |chunk: u32, levels: u32| {
            let chunk = chunk.min(vectors.next_power_of_two());
            let (levels, noise, passes) = match &training.output {
                OutputLayer::Negative(noise) => (1, SET_SIZE, noise.sets),
                OutputLayer::Hierarchical(tree) => {
                    (levels.min(tree.depth()), 0, tree.depth().div_ceil(levels))
                }
            };
            Self {
                centres: training.schedule.centres(),
                window: training.settings.window_size,
                levels,
                noise,
                chunk,
                vectors: vectors.next_multiple_of(chunk),
                passes,
            }
        };
        // Eight vectors make each atomic instruction fill a 32-byte sector. More levels a pass
        // read and add to the span's rows less often.
        let choices =
            [(8, 4), (8, 3), (8, 2), (4, 2), (4, 1)].map(|(chunk, levels)| with(chunk, levels));
        choices
            .into_iter()
            .find(|tiling| tiling.workgroup_bytes() <= workgroup_bytes)
            .unwrap_or(with(2, 1))
    }

    pub fn rows(self) -> u32 {
        self.levels * self.centres + self.centres + 2 * self.window + self.noise
    }

    fn pairs(self) -> u32 {
        self.levels * self.centres * (2 * self.window + 1 + self.noise)
    }

    /// WebGPU rounds each variable up to 16 bytes.
    fn workgroup_bytes(self) -> u32 {
        let anchors = self.levels * self.centres * 28;
        let staged = self.rows() * (self.chunk + 1) * 16;
        let variables = [anchors, self.rows() * 4, self.rows() * 4, self.pairs() * 4, staged, 4];
        variables.iter().map(|bytes| bytes.next_multiple_of(16)).sum()
    }

    /// Multiply-adds for one tile, at most.
    pub fn cost(self) -> u64 {
        u64::from(self.passes) * u64::from(self.pairs()) * u64::from(self.vectors) * 4 * 3
    }

    pub fn constants(self) -> [(&'static str, u32); 7] {
        [
            ("CENTRES", self.centres),
            ("WINDOW", self.window),
            ("LEVELS", self.levels),
            ("NOISE", self.noise),
            ("CHUNK", self.chunk),
            ("VECTORS", self.vectors),
            ("PASSES", self.passes),
        ]
    }
}
