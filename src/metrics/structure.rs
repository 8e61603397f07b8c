//! How well linked, and how alike, the members of clusters are.

use rayon::prelude::*;

use super::total_bits;
use crate::graph::{Csr, Values};

/// Both use the input's weights, and are 0 for a graph without edges.
pub fn density_and_modularity(links: &Csr, clusters: &[u32]) -> (f64, f64) {
    if links.edge_count() == 0 {
        return (0.0, 0.0);
    }
    let heaviest = links.heaviest();
    let mut strengths = vec![0.0; clusters.iter().max().map_or(0, |&last| last as usize + 1)];
    let (mut inside, mut total) = (0.0, 0.0);
    for (a, b, weight) in links.edges() {
        let (a, b, weight) = (clusters[a as usize], clusters[b as usize], weight / heaviest);
        strengths[a as usize] += weight;
        strengths[b as usize] += weight;
        inside += if a == b { weight } else { 0.0 };
        total += weight;
    }
    let by_chance: f64 = strengths.iter().map(|strength| (strength / (2.0 * total)).powi(2)).sum();
    (inside / total, inside / total - by_chance)
}

/// The base-2 entropy of a column's values within clusters, averaged over the nodes that have a
/// value. A list's items share their node's weight.
pub fn entropy(values: &Values, clusters: &[u32]) -> f64 {
    let mut cells = Vec::with_capacity(clusters.len());
    for (node, &cluster) in (0..).zip(clusters) {
        let items = values.codes(node).count() as u32;
        cells.extend(values.codes(node).map(|code| (cluster, code, items)));
    }
    cells.par_sort_unstable();
    let mass =
        |cells: &[(u32, u32, u32)]| cells.iter().map(|cell| 1.0 / f64::from(cell.2)).sum::<f64>();
    let by_cluster = cells.chunk_by(|a, b| a.0 == b.0);
    let bits: f64 =
        by_cluster.map(|cluster| total_bits(cluster.chunk_by(|a, b| a.1 == b.1).map(mass))).sum();
    if cells.is_empty() { 0.0 } else { bits / mass(&cells) }
}
