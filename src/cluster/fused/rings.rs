//! The levels of rows that only shared identifiers link.
//!
//! Modularity's scale grows with the table, and would join the rings through the values that everyone
//! shares. Here the weights have a meaning of their own, so the constant Potts model asks the same of a
//! cluster in any table.

use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::graph::{Csr, LEAST_BINDING, NodeId};

/// Each coarser level asks for this share of the weight, and is kept if it has this share of the clusters.
const STEP: f64 = 0.125;
const FEWER: f64 = 0.7;
const COARSER_LEVELS: i32 = 6;

fn optimum(network: &Network, binding: f64, seed: u64) -> Partition {
    leiden(network, binding * network.volume, seed)
}

/// The rows that are bound to any other, sorted; and their levels, from the coarsest to that of the rings.
pub fn rings(links: &Csr, resolution: f64, seed: u64) -> (Vec<NodeId>, Vec<Partition>) {
    let (network, binding) = (Network::of_sizes(links), resolution * LEAST_BINDING);
    let mut all = optimum(&network, binding, seed);
    // Where every value is a common one, those are the only groups that there are.
    if all.k == links.node_count() && resolution <= 1.0 {
        all = network.components();
    }
    let sizes = all.sizes();
    let bound =
        Vec::from_iter(links.nodes().filter(|&node| sizes[all.cluster_of(node) as usize] > 1));
    let of_bound = |level: &Partition| {
        Partition::from_labels(bound.iter().map(|&it| level.cluster_of(it)).collect())
    };
    let (mut levels, mut level) = (vec![of_bound(&all)], all);
    for step in 1..=COARSER_LEVELS {
        level =
            level.grouped(&optimum(&network.aggregated(&level), binding * STEP.powi(step), seed));
        let coarser = of_bound(&level);
        if coarser.k > 1 && coarser.k as f64 <= FEWER * levels[0].k as f64 {
            levels.insert(0, coarser);
        }
    }
    (bound, levels)
}
