//! Brings the clusters' number and sizes within bounds, and loses as few links as it can in doing so.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::mem::replace;

use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::plan::Plan;
use crate::best::{best, highest};
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::cluster::tally::Tally;
use crate::graph::NodeId;
use crate::settings::Sizes;

/// Dividing at the weakest links stops at this depth, since a star loses one leaf at a time.
const MOST_DEPTH: usize = 8;
const MOST_ROUNDS: usize = 16;

/// Makes a partition have `k` clusters, if that is given, and sizes within the bounds. Without a k,
/// clusters are divided and merged; what is then still wrong, single nodes mend. The caller has
/// checked that all this can be met.
pub fn meet(plan: &Plan<'_>, found: Partition, k: Option<usize>, sizes: Sizes) -> Partition {
    let (network, mut partition) = (plan.network(), found);
    while let Some(lacking @ 1..) = k.map(|k| k.saturating_sub(partition.k)) {
        // Nothing tells more nodes apart, so the largest cluster is sliced.
        let (counts, members) = (partition.sizes(), partition.members());
        let (largest, &count) = highest(&counts);
        let mut parts = Vec::from_iter(counts.iter().map(|&count| Partition::whole(count)));
        parts[largest] = slices(&network.among(members.of(largest as u32)), count.min(lacking + 1));
        partition = partition.divided(&parts);
    }
    if partition.sizes().iter().all(|count| (sizes.least()..=sizes.most()).contains(count)) {
        return partition;
    }
    if k.is_none() {
        partition = divide_large(network, &partition, sizes.most(), 0, plan.seed);
        partition = merge_small(network, &partition, sizes);
    }
    let mut mover = NodeMover { counts: partition.sizes(), partition, sizes };
    for _ in 0..MOST_ROUNDS {
        if !mover.move_along_links(network) {
            break;
        }
    }
    mover.move_anywhere(network);
    Partition::from_labels(mover.partition.clusters)
}

fn divide_large(
    network: &Network,
    partition: &Partition,
    most: usize,
    depth: usize,
    seed: u64,
) -> Partition {
    let members = partition.members();
    let divide = |cluster: u32| {
        let nodes = members.of(cluster);
        if nodes.len() <= most {
            return Partition::whole(nodes.len());
        }
        let inside = network.among(nodes);
        let parts = leiden(&inside, 1.0, seed);
        if parts.k == 1 || depth == MOST_DEPTH {
            return slices(&inside, nodes.len().div_ceil(most));
        }
        // The fewest groups of parts that all fit. The largest only shrinks as there are more.
        let dendrogram = Dendrogram::new(&inside.aggregated(&parts), Linkage::Modularity);
        let part_sizes = Vec::from_iter(parts.sizes().into_iter().map(|size| size as f64));
        let limit = part_sizes.iter().copied().fold(most as f64, f64::max);
        let overflows =
            |&k: &usize| dendrogram.cut(k).sums(&part_sizes).into_iter().any(|size| size > limit);
        let k = 1 + Vec::from_iter(1..=parts.k).partition_point(overflows);
        divide_large(&inside, &parts.grouped(&dendrogram.cut(k)), most, depth + 1, seed)
    };
    partition.divided(&(0..partition.k as u32).into_par_iter().map(divide).collect::<Vec<_>>())
}

/// `k` parts of equal size, each of nodes that a breadth-first search meets in a row.
fn slices(network: &Network, k: usize) -> Partition {
    let nodes = network.node_count();
    let (mut labels, mut is_met, mut done) = (vec![0; nodes], vec![false; nodes], 0);
    let mut waiting = VecDeque::new();
    for root in network.nodes() {
        waiting.extend((!replace(&mut is_met[root as usize], true)).then_some(root));
        while let Some(node) = waiting.pop_front() {
            labels[node as usize] = (done * k / nodes) as u32;
            done += 1;
            let others = network.arcs(node).iter().map(|&(other, _)| other);
            waiting.extend(others.filter(|&other| !replace(&mut is_met[other as usize], true)));
        }
    }
    Partition::from_labels(labels)
}

/// The smallest cluster joins the one that it has most links to and fits into, or else the next
/// smallest, for as long as that is too small and the rest can still hold all nodes.
fn merge_small(network: &Network, partition: &Partition, sizes: Sizes) -> Partition {
    let (clusters, mut counts) = (network.aggregated(partition), partition.sizes());
    let fewest = network.node_count().div_ceil(sizes.most());
    let mut groups = Vec::from_iter(clusters.nodes());
    let mut parts = Vec::from_iter(clusters.nodes().map(|cluster| vec![cluster]));
    let mut by_size = BTreeSet::from_iter(counts.iter().copied().zip(clusters.nodes()));
    let mut tally = Tally::new(partition.k);
    while by_size.len() > fewest
        && let Some((count, small)) =
            by_size.pop_first().filter(|&(count, _)| count < sizes.least())
    {
        let moved = std::mem::take(&mut parts[small as usize]);
        for &(other, weight) in moved.iter().flat_map(|&cluster| clusters.arcs(cluster)) {
            tally.add(groups[other as usize], weight.into());
        }
        let has_room =
            |group: u32| group != small && counts[group as usize] + count <= sizes.most();
        let linked =
            best(tally.drain().filter(|&(group, _)| has_room(group)), |&(_, weight)| weight);
        let &(_, next_smallest) = by_size.first().expect("there are more clusters than the fewest");
        let home = linked.map_or(next_smallest, |(group, _)| group);
        by_size.remove(&(counts[home as usize], home));
        counts[home as usize] += count;
        by_size.insert((counts[home as usize], home));
        moved.iter().for_each(|&cluster| groups[cluster as usize] = home);
        parts[home as usize].extend(moved);
    }
    partition.grouped(&Partition::from_labels(groups))
}

struct NodeMover {
    partition: Partition,
    counts: Vec<usize>,
    sizes: Sizes,
}

impl NodeMover {
    /// Whether a move brings one cluster nearer to its bounds, and takes neither out of them.
    fn helps(&self, from: u32, to: u32) -> bool {
        let (giving, taking) = (self.counts[from as usize], self.counts[to as usize]);
        giving > self.sizes.most() && taking < self.sizes.most()
            || taking < self.sizes.least() && giving > self.sizes.least()
    }

    fn try_move(&mut self, node: NodeId, to: u32) -> bool {
        let from = self.partition.cluster_of(node);
        let helps = self.helps(from, to);
        if helps {
            self.counts[from as usize] -= 1;
            self.counts[to as usize] += 1;
            self.partition.clusters[node as usize] = to;
        }
        helps
    }

    /// Moves nodes to clusters that they have links to, the cheapest first. Returns whether any moved.
    fn move_along_links(&mut self, network: &Network) -> bool {
        let (mut tally, mut offers) = (Tally::new(self.partition.k), Vec::new());
        for node in network.nodes() {
            for &(other, weight) in network.arcs(node) {
                tally.add(self.partition.cluster_of(other), weight.into());
            }
            let from = self.partition.cluster_of(node);
            let weight_left = tally.get(from);
            let target =
                best(tally.drain().filter(|&(to, _)| self.helps(from, to)), |&(_, weight)| weight);
            offers.extend(target.map(|(to, weight)| (weight_left - weight, node, to)));
        }
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        offers.into_iter().filter(|&(_, node, to)| self.try_move(node, to)).count() > 0
    }

    /// Moves the nodes with the fewest links to the smallest clusters, until all bounds hold.
    fn move_anywhere(&mut self, network: &Network) {
        let mut nodes = Vec::from_iter(network.nodes());
        nodes.sort_by_key(|&node| OrderedFloat(network.strengths[node as usize]));
        // Clusters that are too large give first, since they must give anyway.
        for giving_above in [self.sizes.most(), self.sizes.least()] {
            let mut smallest: BinaryHeap<_> =
                self.counts.iter().copied().zip(0..).map(Reverse).collect();
            for &node in &nodes {
                let mut first = smallest.peek_mut().expect("there is a cluster");
                let Reverse((_, to)) = *first;
                if self.counts[self.partition.cluster_of(node) as usize] > giving_above
                    && self.try_move(node, to)
                {
                    *first = Reverse((self.counts[to as usize], to));
                }
            }
        }
    }
}
