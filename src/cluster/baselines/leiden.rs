//! The optimiser alone, on the links and their plain weights.

use ndarray::Array2;

use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::cluster::{Clustering, Placement};
use crate::compute::Backend;
use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::graph::Graph;
use crate::progress::Observer;
use crate::settings::K;
use crate::views::Spread;
use crate::weigh::Steps;

const DIMENSIONS: usize = 32;

/// The clusters, and vectors to find medoids and draw pictures by. A node's confidence is the share of
/// its links that stay in its cluster.
pub fn leiden_alone(
    graph: &Graph,
    k: &K,
    resolution: Option<f64>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Clustering, Array2<f32>)> {
    let linked = Vec::from_iter(graph.links.linked_nodes());
    let network = Network::of_plain_links(&graph.links).among(&linked);
    let mut resolution = resolution.unwrap_or(1.0);
    let mut partition = leiden(&network, resolution, seed);
    if let (K::Fixed(_) | K::Range(_), [least, most]) = (k, k.bounds()) {
        let count = partition.k.clamp(least, most);
        while partition.k < count {
            observer.proceed()?;
            resolution *= 2.0;
            partition = leiden(&network, resolution, seed);
        }
        let dendrogram = Dendrogram::new(&network.aggregated(&partition), Linkage::Modularity);
        partition = partition.grouped(&dendrogram.cut(count));
    }
    let partition @ Partition { k: count, .. } = &partition.by_size();

    let nodes = graph.node_count();
    let (mut clusters, mut placements) = match k {
        K::Auto => (vec![*count as u32; nodes], vec![Placement::Nowhere; nodes]),
        K::Fixed(_) | K::Range(_) => (vec![0; nodes], vec![Placement::Size; nodes]),
    };
    let mut confidences = vec![0.0; nodes];
    let found = partition.clusters.iter().zip(network.shares_inside(partition));
    for (&node, (&cluster, share)) in linked.iter().zip(found) {
        let node = node as usize;
        (clusters[node], placements[node], confidences[node]) = (cluster, Placement::Links, share);
    }
    // Each cluster has a random direction, and each node the mean of those around it.
    let (steps, key) =
        (Steps::along(&graph.links, None), Key::new(seed, Purpose::Baselines, u32::MAX));
    let directions = Array2::from_shape_fn((*count, DIMENSIONS), |(cluster, axis)| {
        unit(key.draw(cluster as u32, axis as u32)) - 0.5
    });
    let spread = Spread::new(&steps, Some(&clusters), seed);
    let view =
        spread.view(Vectors::Floats(directions), &steps.lazy_shares(), Backend::cpu(), observer)?;
    let vectors = view.expanded();
    Ok((
        Clustering::ordered(&vectors, clusters, placements, confidences, count + 1, &[]).0,
        vectors,
    ))
}
