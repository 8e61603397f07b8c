//! Places the nodes that no walk reaches.

use rayon::prelude::*;

use super::Placement;
use super::evidence::summed;
use crate::best::highest;
use crate::graph::{Graph, MISSING, NodeId};
use crate::metrics::sizes;

/// Gives each node whose cluster is [`MISSING`] the one whose members it is most like, on
/// average; of equals, the largest.
pub fn place(graph: &Graph, clusters: &mut [u32], k: usize) -> Vec<Placement> {
    let by_degree = |node| Placement::by_degree(graph, node);
    let mut placements: Vec<_> = graph.links.nodes().map(by_degree).collect();
    let isolated: Vec<NodeId> =
        graph.links.nodes().filter(|&node| clusters[node as usize] == MISSING).collect();
    if isolated.is_empty() {
        return placements;
    }
    let sizes = sizes(clusters, k);
    let vectors = graph.attributes.unit_vectors(graph.node_count()).rows;
    let sums = summed(&vectors, clusters, k).transposed();
    let choose = |&node: &NodeId| {
        let mut fits = vec![0.0; k];
        for &(value, amount) in vectors.row(node) {
            for &(cluster, sum) in sums.row(value) {
                fits[cluster as usize] += f64::from(amount * sum) / sizes[cluster as usize] as f64;
            }
        }
        let (best, _) = highest(fits.iter().zip(&sizes));
        let is_informed = fits.iter().any(|&fit| fit != 0.0);
        (best as u32, if is_informed { Placement::Attributes } else { Placement::Size })
    };
    let choices: Vec<_> = isolated.par_iter().map(choose).collect();
    for (&node, choice) in isolated.iter().zip(choices) {
        (clusters[node as usize], placements[node as usize]) = choice;
    }
    placements
}
