//! What a job will need, worked out before anything large is allocated.

use super::skipgram::{MAX_TILES, NODES_PER_TILE};
use super::{EmbedSettings, Objective};
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::Graph;
use crate::message::{Setting, message};

/// The program, its buffers and its threads' stacks.
const FIXED_BYTES: u64 = 30 << 20;
/// A batch of walks on a GPU.
const BATCH_TOKENS: u64 = 1 << 24;

/// Peak bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub host: u64,
    pub gpu: u64,
}

impl Memory {
    /// For the whole job, the graph and the clustering included, if so many nodes are `trained` on.
    pub fn estimate(
        graph: &Graph,
        trained: usize,
        settings: &EmbedSettings,
        backend: Backend<'_>,
    ) -> Self {
        let (nodes, arcs) = (graph.node_count() as u64, graph.links.targets().len() as u64);
        let row = 4 * u64::from(settings.dimensions);
        let features = graph
            .attributes
            .features
            .as_ref()
            .map_or(0, |features| features.rows.entry_count() as u64);
        let arc = if graph.links.weights().is_some() { 12 } else { 4 };
        let resident = FIXED_BYTES
            + nodes * (32 + 8 * graph.attributes.values.len() as u64)
            + arc * arcs
            + 8 * features;
        // Clustering holds the embedding, and a copy of unit length or the views.
        let (clustering, nodes) = (2 * nodes * row, trained as u64);
        // Alias slots, and at most as much again for a bias; and starts, frequencies, scalings, and the noise or the tree.
        let tables = 20 * arcs + 48 * nodes;
        let (training, gpu) = match backend {
            Backend::Reference => (5 * nodes * row, 0),
            Backend::Cpu(_) => {
                let threads = rayon::current_num_threads() as u64;
                // The sums of the rows that several tiles of a step touch.
                let sums_a_tile = if settings.objective == Objective::Negative { 16 } else { 80 };
                let sums = sums_a_tile * (nodes / NODES_PER_TILE as u64).min(MAX_TILES.into());
                ((2 * nodes + sums) * row.next_multiple_of(64) + 8 * nodes * threads, 0)
            }
            Backend::Gpu(gpu) => {
                // Weights and sums, for inputs and outputs.
                let on_device = 4 * nodes * row.next_multiple_of(16)
                    + tables
                    + 4 * settings.tokens(nodes as usize).min(BATCH_TOKENS);
                (
                    nodes * row + if gpu.adapter.shares_host_memory() { on_device } else { 0 },
                    on_device,
                )
            }
        };
        Self { host: resident + (tables + training).max(clustering), gpu }
    }

    pub fn check(self, backend: Backend<'_>) -> Result<()> {
        if let Backend::Gpu(gpu) = backend {
            gpu.check_memory(self.gpu)?;
        }
        crate::machine::check_memory(
            self.host,
            message!["Lower ", Setting::Dimensions, ", or use a machine with more memory."],
        )
    }
}

/// Refuses work on a saved run that takes so many `bytes` beside the program itself.
pub fn check_room(bytes: u64) -> Result<()> {
    crate::machine::check_memory(FIXED_BYTES + bytes, "Use a machine with more memory.")
}
