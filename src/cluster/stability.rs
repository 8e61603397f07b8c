//! Markov stability: the chance that a walk is in the cluster that it started in, less the chance
//! at random. After one step, this is modularity.

use rayon::prelude::*;

use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Key, Purpose, unit};
use crate::graph::NodeId;

const WALKS: [usize; 2] = [1 << 15, 1 << 17];
const WALKS_A_NODE: usize = 32;

/// The ends of a fixed sample of walks, and how many walks have each pair. All partitions are judged by the same ones, so that chance
/// hardly affects which is better.
pub struct WalkEnds(Vec<([NodeId; 2], u32)>);

impl WalkEnds {
    pub fn new(network: &Network, steps: u32, seed: u64) -> Self {
        let key = Key::new(seed, Purpose::Stability, 0);
        let count = (WALKS_A_NODE * network.node_count()).clamp(WALKS[0], WALKS[1]);
        // Starts are spread evenly over the weight, which is where an endless walk would be.
        let (mut starts, mut passed) = (Vec::with_capacity(count), 0.0);
        for (node, strength) in
            (0..).zip(&network.strengths).filter(|(_, strength)| **strength > 0.0)
        {
            passed += strength;
            starts.resize((passed / network.volume * count as f64).round() as usize, node);
        }
        let walk = |(number, &start): (usize, &NodeId)| {
            let step = |node: NodeId, step: u32| {
                let arcs = network.arcs(node);
                let mut rest =
                    unit(key.draw(number as u32, step)) * network.strengths[node as usize] as f32;
                let reached = arcs.iter().find(|arc| {
                    rest -= arc.1;
                    rest < 0.0
                });
                reached.unwrap_or(&arcs[0]).0
            };
            ([start, (0..steps).fold(start, step)], 1)
        };
        Self(starts.par_iter().enumerate().map(walk).collect())
    }

    /// The same walks, with clusters for their ends.
    pub fn between(&self, partition: &Partition) -> Self {
        let mut counts = hashbrown::HashMap::new();
        for &(ends, walks) in &self.0 {
            *counts.entry(ends.map(|node| partition.cluster_of(node))).or_insert(0) += walks;
        }
        Self(counts.into_iter().collect())
    }

    /// It adds whole numbers, so the order of the pairs does not matter.
    pub fn stability(&self, partition: &Partition) -> f64 {
        let (mut starts, mut ends) = (vec![0_u64; partition.k], vec![0_u64; partition.k]);
        let mut stayed = 0;
        for &(pair, walks) in &self.0 {
            let [first, last] = pair.map(|node| partition.cluster_of(node) as usize);
            stayed += if first == last { walks } else { 0 };
            starts[first] += u64::from(walks);
            ends[last] += u64::from(walks);
        }
        let walks = starts.iter().sum::<u64>().max(1) as f64;
        let by_chance: u64 = starts.iter().zip(ends).map(|(starts, ends)| starts * ends).sum();
        f64::from(stayed) / walks - by_chance as f64 / (walks * walks)
    }
}
