//! From trained vectors to the walks' view: each node takes its row, and then the mean around it.

mod faint;
mod gpu;

use ndarray::Array2;

pub use faint::with_faint_groups;

use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::dense::{self, values, values_mut};
use crate::compute::rng::{Key, Purpose};
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::graph::{MISSING, NodeId, SparseRows};
use crate::progress::Observer;
use crate::weigh::Steps;

/// Jumps reach so many nodes that a second round would blur the groups.
const ROUNDS: usize = 2;
const ROUNDS_WITH_JUMPS: usize = 1;
/// Each node gets a random vector of this length on top of its row. Once smoothed, those are alike as
/// far as the nodes have the same neighbours, which is the detail that brief training misses.
const NOISE: f32 = 0.5;
/// Nodes that share their row need more of that, and one more round.
const NOISE_IN_SETS: f32 = 2.0;

/// Which trained row each node takes.
pub struct Spread {
    /// [`MISSING`] for a node that has no step.
    sources: Vec<u32>,
    noise: f32,
    rounds: usize,
    key: Key,
}

impl Spread {
    /// `sets` has each node's row, if the graph was coarsened.
    pub fn new(steps: &Steps<'_>, sets: Option<&[u32]>, seed: u64) -> Self {
        let source = |node: NodeId| match steps.has_any(node) {
            true => sets.map_or(node, |sets| sets[node as usize]),
            false => MISSING,
        };
        Self {
            sources: steps.links.nodes().map(source).collect(),
            noise: if sets.is_some() { NOISE_IN_SETS } else { NOISE },
            rounds: usize::from(sets.is_some())
                + if steps.jumps.is_some() { ROUNDS_WITH_JUMPS } else { ROUNDS },
            key: Key::new(seed, Purpose::Spread, 0),
        }
    }

    /// The view. On a GPU, the vectors stay there until they are smoothed.
    pub fn view<'g>(
        &self,
        trained: Vectors<'g>,
        shares: &SparseRows,
        backend: Backend<'g>,
        observer: &dyn Observer,
    ) -> Result<Compact> {
        let (nodes, width) = (self.sources.len(), trained.width());
        let spread = match backend {
            Backend::Gpu(device) => {
                Vectors::Device(device, gpu::spread(self, &trained.into_device(device)?, device)?)
            }
            Backend::Cpu(_) | Backend::Reference => {
                let trained = trained.into_floats()?;
                let fill = |nodes: std::ops::Range<usize>,
                            mut block: ndarray::ArrayViewMut2<'_, f32>| {
                    for (node, row) in nodes.zip(block.outer_iter_mut()) {
                        self.fill_row(&trained, node as NodeId, values_mut(row));
                    }
                };
                match backend {
                    Backend::Reference => Vectors::Floats(dense::from_blocks(nodes, width, fill)),
                    _ => Vectors::Compact(Compact::from_blocks(nodes, width, fill)),
                }
            }
        };
        let smoothing = Smoothing { shares, rounds: self.rounds, blend: Blend::MEAN };
        let mut view = smoothing.run(spread, backend, observer)?.into_compact()?;
        view.standardise();
        Ok(view)
    }

    fn noise_a_value(&self, width: usize) -> f32 {
        self.noise / (width as f32).sqrt()
    }

    fn fill_row(&self, trained: &Array2<f32>, node: NodeId, row: &mut [f32]) {
        let source = self.sources[node as usize];
        if source == MISSING {
            return row.fill(0.0);
        }
        let (source, noise) = (trained.row(source as usize), self.noise_a_value(row.len()));
        let scale = source.dot(&source).max(1e-30).sqrt().recip();
        // A random word has a sign for each of 32 values.
        for (word, (row, source)) in (0..).zip(row.chunks_mut(32).zip(values(source).chunks(32))) {
            let signs = self.key.draw(node, word);
            for ((value, source), bit) in row.iter_mut().zip(source).zip(BITS) {
                *value = scale * source + if signs & bit != 0 { noise } else { -noise };
            }
        }
    }
}

/// A table, since shifts by a variable do not vectorise on every CPU.
const BITS: [u32; 32] = {
    let (mut bits, mut at) = ([0; 32], 0);
    while at < 32 {
        bits[at] = 1 << at;
        at += 1;
    }
    bits
};
