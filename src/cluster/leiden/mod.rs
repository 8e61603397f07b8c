//! The Leiden algorithm (Traag, Waltman and van Eck, 2019), which maximises modularity.
//!
//! Nodes move to the neighbouring cluster that suits them best; each cluster is then divided into
//! well-knit parts, and the parts become the nodes of a smaller graph, on which this repeats. Both
//! phases run in parallel, and neither depends on the number of threads.

mod moving;
mod refining;

use std::borrow::Cow;

use rand::seq::SliceRandom;

use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Purpose, sequence};

/// A second pass, from the result of the first, gains about 1%. Small graphs can afford more.
const PASSES: [usize; 2] = [2, 6];
const EDGES_IN_ALL_PASSES: usize = 1 << 20;

/// Connected clusters. A higher `resolution` than modularity's 1 gives smaller ones.
pub fn leiden(network: &Network, resolution: f64, seed: u64) -> Partition {
    let mut partition = Partition::singletons(network.node_count());
    let passes = (EDGES_IN_ALL_PASSES / network.edge_count().max(1)).clamp(PASSES[0], PASSES[1]);
    for pass in 0..passes {
        let improved = improve(network, partition.clone(), resolution, seed, pass as u32);
        if improved == partition {
            break;
        }
        partition = improved;
    }
    // Parting pieces that have no link between them can only raise modularity.
    network.pieces(&partition)
}

/// One pass through all levels.
fn improve(
    network: &Network,
    start: Partition,
    resolution: f64,
    seed: u64,
    pass: u32,
) -> Partition {
    let mut random = sequence(seed, Purpose::Leiden, pass);
    let penalty = resolution / network.volume.max(f64::MIN_POSITIVE);
    // Which node of the current level each of the network's nodes is in.
    let mut level_nodes = Partition::singletons(network.node_count());
    let (mut level, mut partition) = (Cow::Borrowed(network), start);
    loop {
        let mut order = Vec::from_iter(level.nodes());
        order.shuffle(&mut random);
        partition = moving::move_nodes(&level, partition, penalty, &order);
        let parts = refining::refine(&level, &partition, penalty, &order);
        if parts.k == level.node_count() {
            return level_nodes.grouped(&partition);
        }
        partition = parts.grouping_in(&partition);
        level_nodes.clusters.iter_mut().for_each(|node| *node = parts.cluster_of(*node));
        level = Cow::Owned(level.aggregated(&parts));
    }
}
