//! Divides each cluster into connected parts, which the next level can move on their own.
//!
//! Every node starts as a part. In turn, each that is still alone joins the part of its cluster
//! that raises modularity most. Clusters do not affect each other, so each is one task.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::TIE;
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
    let all_members = partition.members_in(order.iter().copied());
    let addresses = all_members.addresses();
    let largest = partition.sizes().into_iter().max().unwrap_or(0);
    let scratch = || (Tally::new(largest + 1), Vec::new(), Vec::new());
    let divide = |(tally, volumes, is_alone): &mut (Tally, Vec<f64>, Vec<bool>), cluster: u32| {
        let (members, coming) = (all_members.of(cluster), all_members.from(cluster));
        // The last stands for all nodes of other clusters, and is never joined.
        let outside = members.len() as u32;
        let mut parts = Vec::from_iter(0..=outside);
        volumes.clear();
        volumes.extend(members.iter().map(|&node| network.strengths[node as usize]));
        is_alone.clear();
        is_alone.resize(members.len(), true);
        for (index, &node) in members.iter().enumerate() {
            network.look_ahead_in(&coming[index..], &addresses);
            if !is_alone[index] {
                continue;
            }
            tally.add_all(network.arcs(node).iter().map(|&(other, weight)| {
                let [other_cluster, other_index] = addresses[other as usize];
                let member = select_unpredictable(other_cluster == cluster, other_index, outside);
                (parts[member as usize], weight.into())
            }));
            let strength = volumes[index];
            let (mut best, mut best_gain) = (None, 0.0);
            for (part, weight) in tally.drain().filter(|&(part, _)| part != outside) {
                let gain = weight - penalty * strength * volumes[part as usize];
                if gain > best_gain * TIE {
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
        parts.pop();
        parts.iter_mut().for_each(|part| *part = members[*part as usize]);
        parts
    };
    // A small graph is not worth waking a thread for.
    let least = (partition.k << 12) / network.edge_count().max(1);
    let clusters = (0..partition.k as u32).into_par_iter().with_min_len(least.max(1));
    let divided: Vec<_> = clusters.map_init(scratch, divide).collect();
    let founder = |[cluster, index]: [u32; 2]| divided[cluster as usize][index as usize];
    Partition::from_labels(addresses.into_iter().map(founder).collect())
}
