//! Joins the nodes of a small graph two at a time, until one is left.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use ordered_float::OrderedFloat;

use super::network::Network;
use super::partition::Partition;

/// An offer stands until one of its groups has grown by this ratio. Otherwise a hub would renew the
/// offers of all its leaves each time that it takes in one.
const GROWTH: f64 = 1.005;

/// Which two groups are joined next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Those with the most links for their size. The pieces of one group come first.
    Ratio,
    /// Those whose joining costs the least modularity. Tiny groups come first.
    Modularity,
}

pub struct Dendrogram {
    /// The second of each pair goes into the first.
    merges: Vec<[u32; 2]>,
}

impl Dendrogram {
    /// Groups that have no link between them are joined last, the smallest first.
    pub fn new(network: &Network, linkage: Linkage) -> Self {
        let mut volumes = network.strengths.clone();
        let row = |node| network.arcs(node).iter().map(|arc| (arc.0, f64::from(arc.1))).collect();
        let mut neighbours: Vec<BTreeMap<u32, f64>> = network.nodes().map(row).collect();
        // With the volumes that its groups had at the time.
        let offer = |pair: [u32; 2], weight: f64, volumes: &[f64]| {
            let volumes = pair.map(|group| volumes[group as usize]);
            let by_chance = volumes[0] * volumes[1] / network.volume;
            let affinity = match linkage {
                Linkage::Ratio => weight / by_chance,
                Linkage::Modularity => weight - by_chance,
            };
            (OrderedFloat(affinity), Reverse(pair), volumes.map(OrderedFloat))
        };
        let mut offers: BinaryHeap<_> =
            network.edges().map(|(pair, weight)| offer(pair, weight.into(), &volumes)).collect();
        let (mut merges, mut is_gone) = (Vec::new(), vec![false; volumes.len()]);
        while let Some((_, Reverse(mut pair), offered)) = offers.pop() {
            if pair.iter().any(|&group| is_gone[group as usize]) {
                continue;
            }
            // Growth only lowers a pair's affinity, unless it adds links, which makes a new offer.
            if (0..2).any(|end| volumes[pair[end] as usize] > GROWTH * offered[end].0) {
                offers.push(offer(pair, neighbours[pair[0] as usize][&pair[1]], &volumes));
                continue;
            }
            pair.sort_by_key(|&group| Reverse(neighbours[group as usize].len()));
            let [kept, gone] = pair;
            merges.push(pair);
            is_gone[gone as usize] = true;
            volumes[kept as usize] += volumes[gone as usize];
            for (other, weight) in std::mem::take(&mut neighbours[gone as usize]) {
                neighbours[other as usize].remove(&gone);
                if other != kept {
                    *neighbours[other as usize].entry(kept).or_default() += weight;
                    let sum = neighbours[kept as usize].entry(other).or_default();
                    *sum += weight;
                    offers.push(offer([kept, other], *sum, &volumes));
                }
            }
        }
        let roots = network.nodes().filter(|&group| !is_gone[group as usize]);
        let mut roots: BinaryHeap<_> =
            roots.map(|group| Reverse((OrderedFloat(volumes[group as usize]), group))).collect();
        while let (Some(Reverse((_, gone))), Some(Reverse((_, kept)))) = (roots.pop(), roots.pop())
        {
            merges.push([kept, gone]);
            volumes[kept as usize] += volumes[gone as usize];
            roots.push(Reverse((OrderedFloat(volumes[kept as usize]), kept)));
        }
        Self { merges }
    }

    /// The nodes in `k` groups, for a `k` from 1 to their number.
    pub fn cut(&self, k: usize) -> Partition {
        let nodes = self.merges.len() + 1;
        let mut groups = Vec::from_iter(0..nodes as u32);
        for &[kept, gone] in self.merges[..nodes - k].iter().rev() {
            groups[gone as usize] = groups[kept as usize];
        }
        Partition::from_labels(groups)
    }
}
