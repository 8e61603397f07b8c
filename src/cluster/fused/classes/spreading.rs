//! Averages over each node's surroundings, by personalised PageRank: exactly for all nodes, or by walks for a few.

use ndarray::Array2;

use crate::cluster::fused::plan::Plan;
use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::sparse::add_product;
use crate::graph::{NodeId, SparseRows};

/// The chance that a walk goes on.
const ONWARD: f32 = 0.85;
/// The embedding is smooth already, so a large graph loses little by fewer rounds.
const ROUNDS: [usize; 2] = [2, 8];
const SUMS_IN_ALL_ROUNDS: usize = 1 << 29;
const WALKS: [usize; 2] = [2, 24];
const VISITS_IN_ALL: usize = 1 << 19;

pub struct Spreading {
    /// Each node's arcs, with the chance of that arc or an earlier one. None is without.
    steps: SparseRows,
    rounds: usize,
    key: Key,
}

impl Spreading {
    /// For so many scores a node.
    pub fn new(plan: &Plan<'_>, scores: usize) -> Self {
        let network = plan.network();
        let originals = plan.of_originals(&Vec::from_iter(network.nodes()));
        let fill = |(): &mut (), node: NodeId, steps: &mut Vec<_>| {
            let arcs = network.arcs(originals[node as usize]);
            let (total, mut sum) = (arcs.iter().map(|arc| f64::from(arc.1)).sum::<f64>(), 0.0);
            match total > 0.0 {
                true => steps.extend(arcs.iter().map(|&(other, weight)| {
                    sum += f64::from(weight);
                    (other, (sum / total) as f32)
                })),
                false => steps.push((node, 1.0)),
            }
        };
        let steps = SparseRows::from_fn((plan.node_count(), plan.node_count()), || (), fill);
        // A few scores take as long to fetch as a cache line of them.
        let rounds = SUMS_IN_ALL_ROUNDS / (steps.entry_count() * scores.max(16));
        let key = Key::new(plan.seed, Purpose::Classes, 0);
        Self { steps, rounds: rounds.clamp(ROUNDS[0], ROUNDS[1]), key }
    }

    pub fn averaged(&self, scores: &Array2<f32>) -> Array2<f32> {
        let (mut averages, mut next) = (scores.clone(), scores.clone());
        let onward = |node| {
            self.steps.row(node).iter().scan(0.0, |below, &(other, upto)| {
                Some((other, ONWARD * (upto - std::mem::replace(below, upto))))
            })
        };
        let restart = |node: usize, sums: &mut [f32]| {
            let pairs = sums.iter_mut().zip(scores.row(node));
            pairs.for_each(|(sum, score)| *sum = (1.0 - ONWARD) * score);
        };
        for _ in 0..self.rounds {
            add_product(&mut next, restart, onward, averages.view());
            std::mem::swap(&mut averages, &mut next);
        }
        averages
    }

    /// For each of `nodes`, about the share that each node has in its average. A node can come several times.
    pub fn surroundings(&self, nodes: &[NodeId]) -> SparseRows {
        let walks = (VISITS_IN_ALL / (nodes.len() * self.rounds)).clamp(WALKS[0], WALKS[1]);
        let fill = |(): &mut (), index: u32, shares: &mut Vec<_>| {
            let start = nodes[index as usize];
            shares.push((start, 1.0 - ONWARD));
            for walk in 0..walks {
                let (mut node, mut share) = (start, 1.0 / walks as f32);
                for round in 1..=self.rounds {
                    let random = unit(self.key.draw(start, (walk * self.rounds + round) as u32));
                    let steps = self.steps.row(node);
                    node = steps[steps.partition_point(|step| step.1 <= random)].0;
                    share *= ONWARD;
                    let ending = if round == self.rounds { 1.0 } else { 1.0 - ONWARD };
                    shares.push((node, share * ending));
                }
            }
        };
        let (visits, shape) =
            (nodes.len() * walks * self.rounds, (nodes.len(), self.steps.width()));
        SparseRows::from_fn_reading(visits, shape, || (), fill)
    }
}
