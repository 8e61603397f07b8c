//! A smaller graph of the same shape, whose nodes are small, connected sets of nodes.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Key, Purpose, sequence, unit};
use crate::graph::{MISSING, NodeId};

/// A round that joins less than this share of the nodes is the last.
const LEAST_JOINED: f64 = 0.1;

/// Joins nodes in rounds, until only `most` are linked. Returns each node's set, and the graph of the sets.
pub fn coarsen(mut network: Network, most: usize, seed: u64) -> (Partition, Network) {
    let mut sets = Partition::singletons(network.node_count());
    for round in 0.. {
        let mut linked =
            Vec::from_iter(network.nodes().filter(|&node| !network.arcs(node).is_empty()));
        if linked.len() <= most {
            break;
        }
        linked.shuffle(&mut sequence(seed, Purpose::Coarsening, 2 * round));
        let partners = partners(&network, Key::new(seed, Purpose::Coarsening, 2 * round + 1));
        let parts = join(&linked, &partners, linked.len() - most);
        let joined = network.node_count() - parts.k;
        (sets, network) = (sets.grouped(&parts), network.aggregated(&parts));
        if (joined as f64) < LEAST_JOINED * linked.len() as f64 {
            break;
        }
    }
    (sets, network)
}

/// For each node, the neighbour that sends it the largest share of its weight, or [`MISSING`].
fn partners(network: &Network, key: Key) -> Vec<NodeId> {
    // A little noise breaks the ties.
    let worth = |node: NodeId| {
        (1.0 + 0.01 * unit(key.draw(node, 0))) / network.strengths[node as usize] as f32
    };
    let worths: Vec<f32> = network.nodes().into_par_iter().map(worth).collect();
    let partner = |node: NodeId| {
        // The bits of numbers that are not negative sort as the numbers do.
        let scored = |&(other, weight): &(NodeId, f32)| {
            u64::from((weight * worths[other as usize]).to_bits()) << 32 | u64::from(other)
        };
        network.arcs(node).iter().map(scored).max().map_or(MISSING, |best| best as NodeId)
    };
    network.nodes().into_par_iter().with_min_len(1024).map(partner).collect()
}

/// In `order`, each node that is still alone joins its partner's set, until so many have.
fn join(order: &[NodeId], partners: &[NodeId], mut wanted: usize) -> Partition {
    let mut founders = Vec::from_iter(0..partners.len() as NodeId);
    let mut is_alone = vec![true; partners.len()];
    for &node in order {
        if wanted > 0 && is_alone[node as usize] {
            let founder = founders[partners[node as usize] as usize];
            founders[node as usize] = founder;
            is_alone[founder as usize] = false;
            wanted -= 1;
        }
    }
    Partition::from_labels(founders)
}
