//! Markov stability: the chance that a short random walk ends in the cluster that it started in, less the
//! chance at random. After one step, this is modularity.

use rayon::prelude::*;

use super::plan::Plan;
use crate::cluster::evidence::gain_of_clusters;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::rng::{Key, Purpose, unit};
use crate::graph::NodeId;

const WALKS: usize = 1 << 16;
/// Among many small groups, joining two that share a stray link raises the stability by a hair. It lowers
/// what a walk's start tells of its end by more, so that counts too, at this power.
const INFORMATION: f64 = 0.05;

/// The two ends of some walks, and how many walks have them. All partitions are judged by the same
/// walks, so chance hardly affects which is better.
pub struct Stability(Vec<([NodeId; 2], u32)>);

impl Stability {
    pub fn new(plan: &Plan<'_>) -> Self {
        let walks = walk_ends(plan.network(), plan.steps, plan.seed).into_iter();
        Self(walks.map(|ends| (ends, 1)).collect())
    }

    /// The nodes at which a walk starts or ends, sorted. No other node's cluster matters.
    pub fn nodes(&self) -> Vec<NodeId> {
        let mut nodes = Vec::from_iter(self.0.iter().flat_map(|&(ends, _)| ends));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// The same for groupings of the clusters of `partition`, which are then quick to score.
    pub fn between(&self, partition: &Partition) -> Self {
        let mut walks = hashbrown::HashMap::new();
        for &(ends, count) in &self.0 {
            *walks.entry(ends.map(|node| partition.cluster_of(node))).or_insert(0) += count;
        }
        Self(walks.into_iter().collect())
    }

    /// It adds whole numbers, so the order of the walks does not matter.
    pub fn of(&self, partition: &Partition) -> f64 {
        let (mut stayed, mut visits) = (vec![0.0; partition.k], vec![0.0; partition.k]);
        for &(ends, count) in &self.0 {
            let [first, last] = ends.map(|node| partition.cluster_of(node) as usize);
            let share = f64::from(count) / WALKS as f64;
            stayed[first] += if first == last { share } else { 0.0 };
            visits[first] += share / 2.0;
            visits[last] += share / 2.0;
        }
        let stability: f64 =
            stayed.iter().zip(&visits).map(|(stayed, visits)| stayed - visits * visits).sum();
        let information = gain_of_clusters(&stayed, &visits, 1.0).max(0.0);
        stability * information.powf(INFORMATION)
    }
}

/// The starts are spread evenly over the weight, which is where an endless walk would be.
fn walk_ends(network: &Network, steps: u32, seed: u64) -> Vec<[NodeId; 2]> {
    let (mut walks, mut passed) = (Vec::with_capacity(WALKS), 0.0);
    for (node, strength) in (0..).zip(&network.strengths).filter(|(_, strength)| **strength > 0.0) {
        passed += strength;
        walks.resize((passed / network.volume * WALKS as f64).round() as usize, [node; 2]);
    }
    for step in 0..steps {
        let key = Key::new(seed, Purpose::Stability, step);
        // Before the first step they are in order.
        if step > 0 {
            walks.par_sort_by_cached_key(|&[start, node]| {
                u64::from(node) << 32 | u64::from(key.draw(start, node))
            });
        }
        // The walks at a node share out its arcs in one pass, so a hub costs no more than its arcs.
        walks.par_chunk_by_mut(|a, b| a[1] == b[1]).for_each(|here| {
            let node = here[0][1];
            let stride = (network.strengths[node as usize] / here.len() as f64) as f32;
            let (mut ahead, mut waiting) =
                (stride * unit(key.draw(node, u32::MAX)), here.iter_mut());
            for &(other, weight) in network.arcs(node) {
                ahead -= weight;
                while ahead < 0.0
                    && let Some([_, end]) = waiting.next()
                {
                    (*end, ahead) = (other, ahead + stride);
                }
            }
        });
    }
    walks
}
