//! Where work runs, and the few operations that every stage is made of.
//!
//! Nothing here knows of graphs, and no result depends on the number of threads. Tests compare
//! each operation with its plain twin in `reference`.

pub mod compact;
pub mod dense;
pub mod factor;
pub mod gpu;
pub mod groups;
pub mod huge_pages;
pub mod logarithms;
pub mod nearest;
pub mod pool;
pub mod product;
#[cfg(test)]
pub mod reference;
pub mod regression;
pub mod ridge;
pub mod rng;
pub mod simd;
pub mod smoothing;
pub mod softmax;
pub mod sparse;
pub mod sparse_rows;
pub mod subspace;
pub mod vectors;

use gpu::Gpu;
use simd::InstructionSet;

#[derive(Clone, Copy, Debug)]
pub enum Backend<'a> {
    /// Plain and slow; the other two are checked against it.
    Reference,
    Cpu(InstructionSet),
    Gpu(&'a Gpu),
}

impl Backend<'_> {
    /// For work that is too small to be worth a GPU.
    pub fn cpu() -> Self {
        Self::Cpu(InstructionSet::best())
    }
}
