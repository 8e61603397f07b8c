//! Where work runs, and the few operations that every stage is made of.

pub mod dense;
pub mod gpu;
pub mod groups;
pub mod nearest;
pub mod rng;
pub mod simd;

use gpu::Gpu;
use simd::InstructionSet;

#[derive(Clone, Copy, Debug)]
pub enum Backend<'a> {
    /// Plain and slow; the other two are checked against it.
    Reference,
    Cpu(InstructionSet),
    Gpu(&'a Gpu),
}
