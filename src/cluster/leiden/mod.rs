//! The Leiden algorithm (Traag, Waltman and van Eck, 2019), which maximises modularity.
//!
//! Nodes move to the neighbouring cluster that suits them best; each cluster is then divided into
//! well-knit parts, and the parts become the nodes of a smaller graph, on which this repeats. Both
//! phases run in parallel, and neither depends on the number of threads.

mod moving;
mod refining;

use std::borrow::Cow;

use rand::rand_core::Rng;
use rand::seq::SliceRandom;

use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Purpose, sequence};
use crate::graph::NodeId;

/// Each pass starts from the last one's result. The second gains about 1%, and later ones less.
const USUAL_PASSES: usize = 4;
/// Small graphs can afford more.
const MOST_PASSES: usize = 6;
const EDGES_IN_ALL_PASSES: usize = 1 << 20;
/// A level with more edges than this is large. Its nodes are visited in runs, whose arcs lie together.
const MANY_EDGES: usize = 1 << 17;
const RUN: usize = 8;
/// On a large graph, a pass or a round of moves that raises modularity by less than this is the last.
const LEAST_PROGRESS: f64 = 1e-3;
/// Of two gains within this ratio, the first stands. Otherwise the smallest cluster would win every
/// tie, nodes would only pair up, and each level would be nearly as large as the last.
const TIE: f64 = 1.01;

/// Connected clusters. A higher `resolution` than modularity's 1 gives smaller ones.
pub fn leiden(network: &Network, resolution: f64, seed: u64) -> Partition {
    let passes = affordable_passes(network.edge_count()).max(USUAL_PASSES);
    leiden_in(passes, network, resolution, seed)
}

/// For all graphs that together have so many edges.
pub fn affordable_passes(edges: usize) -> usize {
    (EDGES_IN_ALL_PASSES / edges.max(1)).clamp(1, MOST_PASSES)
}

/// As [`leiden`], in at most so many passes.
pub fn leiden_in(passes: usize, network: &Network, resolution: f64, seed: u64) -> Partition {
    let mut partition = Partition::singletons(network.node_count());
    for pass in 0..passes {
        let (improved, progress) =
            improve(network, partition, resolution, seed, pass as u32, passes == 1);
        partition = improved;
        if progress <= if network.edge_count() > MANY_EDGES { LEAST_PROGRESS } else { 0.0 } {
            break;
        }
    }
    // Parting pieces that have no link between them can only raise modularity.
    network.pieces(&partition)
}

fn visiting_order(level: &Network, random: &mut impl Rng) -> Vec<NodeId> {
    let is_large = level.edge_count() > MANY_EDGES && level.node_count() > MANY_EDGES / RUN;
    let run = if is_large { RUN } else { 1 };
    let mut firsts = Vec::from_iter(level.nodes().step_by(run));
    firsts.shuffle(random);
    firsts.into_iter().flat_map(|first| (first..level.nodes().end).take(run)).collect()
}

/// One pass through all levels, and what it adds to modularity. If it `is_hasty`, small levels too leave
/// out the rounds that gain little.
fn improve(
    network: &Network,
    start: Partition,
    resolution: f64,
    seed: u64,
    pass: u32,
    is_hasty: bool,
) -> (Partition, f64) {
    let mut random = sequence(seed, Purpose::Leiden, pass);
    let (total_weight, mut progress) = (network.volume.max(1e-300) / 2.0, 0.0);
    let penalty = resolution / (2.0 * total_weight);
    // Which node of the current level each of the network's nodes is in.
    let mut level_nodes = Partition::singletons(network.node_count());
    let (mut level, mut partition) = (Cow::Borrowed(network), start);
    loop {
        let is_large = level.edge_count() > MANY_EDGES;
        let order = visiting_order(&level, &mut random);
        let least_gain = if is_large || is_hasty { LEAST_PROGRESS * total_weight } else { 0.0 };
        let gain;
        (partition, gain) = moving::move_nodes(&level, partition, penalty, &order, least_gain);
        progress += gain / total_weight;
        let parts = refining::refine(&level, &partition, penalty, &order);
        if parts.k == level.node_count() {
            return (level_nodes.grouped(&partition), progress);
        }
        partition = parts.grouping_in(&partition);
        level_nodes.clusters.iter_mut().for_each(|node| *node = parts.cluster_of(*node));
        level = Cow::Owned(level.aggregated(&parts));
    }
}
