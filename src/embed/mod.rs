//! `Transitions -> Embedding`: random walks and SkipGram, by one algorithm on three back ends.

pub mod check;
mod memory;
mod settings;
pub mod skipgram;
pub mod walk;

use ndarray::Array2;

pub use memory::Memory;
pub use settings::{EmbedSettings, MAX_DIMENSIONS, MAX_WINDOW, Objective};

use crate::error::{Error, ErrorKind, Result};
use crate::gpu::Gpu;
use crate::progress::Observer;
use crate::simd::InstructionSet;
use crate::weigh::Transitions;
use skipgram::Training;
use walk::Walks;

#[derive(Clone, Copy, Debug)]
pub enum Backend<'a> {
    /// Plain and slow; the other two are checked against it.
    Reference,
    Cpu(InstructionSet),
    Gpu(&'a Gpu),
}

#[derive(Clone, Debug)]
pub struct Embedding {
    /// One row for each node. A node without links keeps its tiny random start.
    pub vectors: Array2<f32>,
    /// Walk positions trained on.
    pub tokens: u64,
}

pub fn embed(
    transitions: &Transitions,
    settings: &EmbedSettings,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Embedding> {
    let walks = Walks::new(transitions, settings)?;
    let training = Training::new(&walks, settings, &walks.frequencies(backend)?);
    let vectors = training.run(backend, walks.node_count(), observer)?;
    if !vectors.iter().all(|value| value.is_finite()) {
        let remedy = "Run `kithmap devices --check`, and try another --device.";
        return Err(Error::new(
            ErrorKind::Compute,
            "training gave values that are not finite",
            remedy,
        ));
    }
    Ok(Embedding { vectors, tokens: training.schedule.tokens() })
}
