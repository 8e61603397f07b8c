//! Places the nodes that no walk reaches.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Placement;
use crate::best::highest;
use crate::graph::{Graph, MISSING, NodeId};
use crate::metrics::sizes;

/// Gives each node whose cluster is [`MISSING`] the one whose members it is most like, on
/// average; of equals, the largest.
pub fn place(graph: &Graph, clusters: &mut [u32], k: usize) -> Vec<Placement> {
    let by_degree =
        |node| if graph.links.degree(node) > 0 { Placement::Links } else { Placement::Attributes };
    let mut placements: Vec<_> = graph.links.nodes().map(by_degree).collect();
    let isolated: Vec<NodeId> =
        graph.links.nodes().filter(|&node| clusters[node as usize] == MISSING).collect();
    if isolated.is_empty() {
        return placements;
    }
    let sizes = sizes(clusters, k);
    let vectors = graph.attributes.unit_vectors(graph.node_count()).rows;

    // For each value that an isolated node has, its sum in each cluster.
    let mut sums: Vec<Option<BTreeMap<u32, f64>>> = vec![None; vectors.width()];
    for &(value, _) in isolated.iter().flat_map(|&node| vectors.row(node)) {
        sums[value as usize].get_or_insert_default();
    }
    for (node, &cluster) in (0..).zip(&*clusters).filter(|(_, cluster)| **cluster != MISSING) {
        for &(value, amount) in vectors.row(node) {
            if let Some(sums) = &mut sums[value as usize] {
                *sums.entry(cluster).or_default() += f64::from(amount);
            }
        }
    }

    let choose = |&node: &NodeId| {
        let mut fits = vec![0.0; k];
        for &(value, amount) in vectors.row(node) {
            for (&cluster, sum) in sums[value as usize].iter().flatten() {
                fits[cluster as usize] += f64::from(amount) * sum / sizes[cluster as usize] as f64;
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
