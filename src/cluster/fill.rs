//! Makes sure that none of the k clusters is empty.

use ndarray::Array2;

use super::{kmeans, points};
use crate::best::highest;
use crate::graph::{Graph, NodeId};
use crate::metrics::sizes;

/// Fills empty clusters by halving the largest ones. The data had fewer groups than were asked for.
pub fn split_largest(
    vectors: &Array2<f32>,
    clusters: &mut [u32],
    confidences: &mut [f32],
    k: usize,
) {
    let mut sizes = sizes(clusters, k);
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let largest = highest(&sizes).0;
        let nodes = 0..clusters.len() as NodeId;
        let members =
            Vec::from_iter(nodes.filter(|&node| clusters[node as usize] == largest as u32));
        let halves =
            kmeans::kmeans(points::unit_rows(vectors, &members).view(), 2, 2, empty as u64);
        let moved = halves.iter().filter(|&&half| half == 1).count();
        if moved == 0 || moved == members.len() {
            return;
        }
        for (&node, half) in members.iter().zip(halves) {
            confidences[node as usize] /= 2.0;
            clusters[node as usize] = if half == 1 { empty } else { largest } as u32;
        }
        sizes[empty] = moved;
        sizes[largest] = members.len() - moved;
    }
}

/// Gives each cluster that is still empty the linked node that is least sure of its own.
pub fn fill_empty(graph: &Graph, clusters: &mut [u32], confidences: &mut [f32], k: usize) {
    let mut sizes = sizes(clusters, k);
    let mut empty: Vec<u32> =
        (0..k as u32).filter(|&cluster| sizes[cluster as usize] == 0).collect();
    if empty.is_empty() {
        return;
    }
    let mut nodes: Vec<usize> = graph.links.linked_nodes().map(|node| node as usize).collect();
    nodes.sort_by(|&a, &b| confidences[a].total_cmp(&confidences[b]));
    for node in nodes {
        let size = sizes.get_mut(clusters[node] as usize);
        if size.as_ref().is_none_or(|size| **size > 1) {
            let Some(cluster) = empty.pop() else { return };
            size.into_iter().for_each(|size| *size -= 1);
            clusters[node] = cluster;
            confidences[node] = 1.0 / k as f32;
        }
    }
}
