//! The bytes that the views and the last step take.

use super::RANK;
use crate::compute::Backend;
use crate::embed::{EmbedSettings, Memory};
use crate::graph::Graph;

/// The last step's copies of the links, and its messages along them.
const BYTES_AN_ARC: u64 = 32;

/// For the last step of the fused method, which is also the largest of any method's.
pub fn memory_to_cut(graph: &Graph, settings: &EmbedSettings, has_features: bool) -> u64 {
    Memory::estimate(graph, 0, settings, Backend::cpu()).host
        + memory_of_views(graph, settings, has_features)
}

/// What the fused method holds beside that of [`Memory::estimate`].
pub fn memory_of_views(graph: &Graph, settings: &EmbedSettings, has_features: bool) -> u64 {
    let row = u64::from(settings.dimensions).max(RANK as u64);
    // The similar nodes take about as much as four more views.
    let views = if has_features { 8 * row * graph.node_count() as u64 } else { 0 };
    BYTES_AN_ARC * graph.links.targets().len() as u64 + views
}
