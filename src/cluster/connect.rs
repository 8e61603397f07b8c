//! Gives the clusters that cannot stand, being tiny or mere pieces, to their neighbours.

use super::network::Network;
use super::partition::Partition;
use crate::best::{best, highest};

/// Each cluster keeps the pieces that are half as large as its largest, as separate clusters.
/// The other pieces of a component that has none of those become one cluster.
pub fn connected(network: &Network, partition: &Partition) -> Partition {
    let pieces = network.pieces(partition);
    if pieces.k == partition.k {
        return pieces;
    }
    let (sizes, clusters) = (pieces.sizes(), pieces.grouping_in(partition).clusters);
    let mut largest = vec![0; partition.k];
    for (&cluster, &size) in clusters.iter().zip(&sizes) {
        largest[cluster as usize] = size.max(largest[cluster as usize]);
    }
    let stands = |at: usize| sizes[at] > 1 && 2 * sizes[at] >= largest[clusters[at] as usize];
    let links = network.aggregated(&pieces);
    let components = links.components();
    pieces.grouped(&homes(&links, stands, |piece| pieces.k as u32 + components.cluster_of(piece)))
}

/// Each cluster below `least_size` joins a sizeable neighbour, or else the largest.
pub fn absorb_small(network: &Network, partition: &Partition, least_size: usize) -> Partition {
    let sizes = partition.sizes();
    if sizes.iter().all(|&size| size >= least_size) {
        return partition.clone();
    }
    let (stands, largest) = (|cluster: usize| sizes[cluster] >= least_size, highest(&sizes).0);
    partition.grouped(&homes(&network.aggregated(partition), stands, |_| largest as u32))
}

/// Each of the `clusters` that does not stand follows its heaviest link to one that has a home.
fn homes(
    clusters: &Network,
    stands: impl Fn(usize) -> bool,
    last_resort: impl Fn(u32) -> u32,
) -> Partition {
    let mut homes = Vec::from_iter(clusters.nodes().map(|at| stands(at as usize).then_some(at)));
    let (mut waiting, mut count) = (Vec::from_iter(clusters.nodes()), 0);
    while std::mem::replace(&mut count, waiting.len()) != waiting.len() {
        waiting.retain(|&cluster| {
            let offer = |&(other, weight): &(u32, f32)| Some((homes[other as usize]?, weight));
            let offered = || best(clusters.arcs(cluster).iter().filter_map(offer), |offer| offer.1);
            homes[cluster as usize] = homes[cluster as usize].or_else(|| Some(offered()?.0));
            homes[cluster as usize].is_none()
        });
    }
    let homes =
        (0..).zip(homes).map(|(cluster, home)| home.unwrap_or_else(|| last_resort(cluster)));
    Partition::from_labels(homes.collect())
}
