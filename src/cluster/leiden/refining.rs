//! Divides each cluster into connected parts, which the next level can move on their own.
//!
//! Every node starts as a part. In turn, each that is still alone joins the part of its cluster
//! that raises modularity most. Clusters do not affect each other, so each is one task.

use rayon::prelude::*;

use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::cluster::tally::Tally;
use crate::graph::NodeId;

pub fn refine(
    network: &Network,
    partition: &Partition,
    penalty: f64,
    order: &[NodeId],
) -> Partition {
    // A cluster's members are listed by their turns in `order`.
    let in_order = order.iter().map(|&node| partition.cluster_of(node)).collect();
    let turns = Partition { clusters: in_order, k: partition.k }.members();
    // Each node's cluster, and its index among that cluster's members.
    let mut addresses = vec![[0, 0]; order.len()];
    for cluster in 0..partition.k as u32 {
        for (index, &turn) in (0..).zip(turns.of(cluster)) {
            addresses[order[turn as usize] as usize] = [cluster, index];
        }
    }
    let divide = |cluster: u32| {
        let members = Vec::from_iter(turns.of(cluster).iter().map(|&turn| order[turn as usize]));
        let mut parts = Vec::from_iter(0..members.len() as u32);
        let mut volumes =
            Vec::from_iter(members.iter().map(|&node| network.strengths[node as usize]));
        let (mut is_alone, mut tally) = (vec![true; members.len()], Tally::new(members.len()));
        for (index, &node) in members.iter().enumerate() {
            if !is_alone[index] {
                continue;
            }
            for &(other, weight) in network.arcs(node) {
                let [other_cluster, other_index] = addresses[other as usize];
                if other_cluster == cluster {
                    tally.add(parts[other_index as usize], weight.into());
                }
            }
            let strength = volumes[index];
            let (mut best, mut best_gain) = (None, 0.0);
            for (part, weight) in tally.drain() {
                let gain = weight - penalty * strength * volumes[part as usize];
                if gain > best_gain {
                    (best, best_gain) = (Some(part), gain);
                }
            }
            if let Some(part) = best {
                parts[index] = part;
                volumes[part as usize] += strength;
                is_alone[part as usize] = false;
            }
        }
        // A part is known by the node that founded it.
        parts.iter_mut().for_each(|part| *part = members[*part as usize]);
        parts
    };
    let founders: Vec<_> = (0..partition.k as u32).into_par_iter().map(divide).collect();
    let founder = |[cluster, index]: [u32; 2]| founders[cluster as usize][index as usize];
    Partition::from_labels(addresses.into_iter().map(founder).collect())
}
