//! `Transitions -> Embedding`: random walks and SkipGram, by one algorithm on three back ends.

mod budget;
pub mod check;
mod memory;
mod settings;
pub mod skipgram;
pub mod walk;

use ndarray::{Array2, s};

pub use budget::{Allowance, Budget};
pub use memory::{Memory, check_room};
pub use settings::{EmbedSettings, MAX_WINDOW, Objective};

use crate::compute::Backend;
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::weigh::Transitions;
use skipgram::Training;
use walk::Walks;

const SHORT_WALKS: f64 = 0.25;

#[derive(Debug)]
pub struct Embedding<'g> {
    /// One row for each node. A node without links keeps its tiny random start.
    pub vectors: Vectors<'g>,
    /// Walk positions trained on.
    pub tokens: u64,
}

pub fn embed<'g>(
    transitions: &Transitions,
    settings: &EmbedSettings,
    backend: Backend<'g>,
    observer: &dyn Observer,
) -> Result<Embedding<'g>> {
    let walks = Walks::new(transitions, settings)?;
    let frequencies = walks.frequencies(backend, observer)?;
    let training = Training::new(&walks, settings, &frequencies);
    let mut vectors = training.train(backend, walks.node_count(), observer)?;
    let mut tokens = training.batching.tokens();
    if transitions.has_dead_ends {
        let mut floats = vectors.into_floats()?;
        place_unreached(transitions, &frequencies, &mut floats);
        vectors = Vectors::Floats(floats);
        let filled = frequencies.iter().copied().map(f64::from).sum::<f64>()
            / (walks.counted() as usize * walks.tokens()) as f64;
        tokens = (tokens as f64 * filled).round() as u64;
        if filled < SHORT_WALKS {
            observer.note(message![
                "dead ends cut the walks to ",
                crate::words::percent(filled),
                " of their length, which may be too little to learn from; raise ",
                Setting::NumWalks,
                ", or leave out ",
                Setting::Directed
            ]);
        }
    }
    Ok(Embedding { vectors, tokens })
}

/// A dead end starts no walk, and by chance none may reach it. It then takes the mean of the nodes
/// that lead to it.
fn place_unreached(transitions: &Transitions, frequencies: &[u32], vectors: &mut Array2<f32>) {
    let mut counts = vec![0.0; frequencies.len()];
    for node in 0..frequencies.len() {
        for target in transitions
            .targets_of(node as u32)
            .map(|target| target as usize)
            .filter(|&target| frequencies[target] == 0)
        {
            counts[target] += 1.0;
            let (mut mean, source) = vectors.multi_slice_mut((s![target, ..], s![node, ..]));
            mean.zip_mut_with(&source, |mean, value| *mean += (value - *mean) / counts[target]);
        }
    }
}
