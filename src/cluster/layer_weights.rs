//! How much each type of edge says about the groups that all types show together.
//!
//! The optimiser clusters most of the edges, and the rest test each type: its weight follows the log-odds
//! that one of its edges stays inside a cluster, beyond chance. That is repeated under the new weights.

use rayon::prelude::*;

use super::leiden::{affordable_passes, leiden_in};
use super::network::Network;
use super::partition::Partition;
use crate::compute::rng::{Key, Purpose, below};
use crate::graph::{Csr, Graph};

const ROUNDS: u32 = 4;
/// One pair of nodes in so many is held out.
const FOLDS: u32 = 5;
/// How far the types' log-odds usually differ. A type with few edges is drawn to the others' by it.
const VARIANCE_AMONG_TYPES: f64 = 0.25;
/// In standard errors.
const SIGNIFICANT: f64 = 3.0;

/// What one type's held-out edges say.
struct Test {
    log_odds: f64,
    variance: f64,
}

impl Test {
    fn new(links: &Csr, partition: &Partition, is_held_out: impl Fn(u32, u32) -> bool) -> Self {
        let degrees = Vec::from_iter(links.nodes().map(|node| links.degree(node) as f64));
        let volume = (2 * links.edge_count()).max(1) as f64;
        let chance: f64 = partition.sums(&degrees).iter().map(|sum| (sum / volume).powi(2)).sum();
        let chance = chance.clamp(1e-9, 1.0 - 1e-9);
        let mut counts = [0.0; 2];
        for (a, b, _) in links.edges().filter(|&(a, b, _)| is_held_out(a, b)) {
            counts[usize::from(partition.cluster_of(a) == partition.cluster_of(b))] += 1.0;
        }
        let [outside, inside] = counts;
        Self {
            log_odds: ((inside / chance + 2.0) / (outside / (1.0 - chance) + 2.0)).ln(),
            variance: 1.0 / (inside + 1.0) + 1.0 / (outside + 1.0),
        }
    }

    fn is_significant(&self) -> bool {
        self.log_odds > SIGNIFICANT * self.variance.sqrt()
    }
}

/// A weight up to 1 for each type, and 0 for one that is noise. `None` unless the types tell more than it
/// costs to state their weights.
pub fn layer_weights(graph: &Graph, seed: u64) -> Option<Vec<f64>> {
    let typed = graph.layers.iter().enumerate();
    let mut edges = Vec::from_iter(
        typed.flat_map(|(layer, it)| it.links.edges().map(move |(a, b, _)| ([a, b], layer))),
    );
    edges.par_sort_unstable();
    let key = Key::new(seed, Purpose::Relevance, u32::MAX);
    // At first every type has as much weight in all, so that a dense one cannot hide the others.
    let share = edges.len() as f64 / graph.layers.len() as f64;
    let mut weights =
        Vec::from_iter(graph.layers.iter().map(|it| share / it.links.edge_count().max(1) as f64));
    let mut evidence = 0.0;
    for round in 0..ROUNDS {
        let is_held_out = |a, b| below(key.draw(a, b), FOLDS) == round;
        let sum =
            |run: &[([u32; 2], usize)]| (run[0].0, run.iter().map(|it| weights[it.1] as f32).sum());
        let sums = edges.chunk_by(|a, b| a.0 == b.0).map(sum);
        let sums =
            Vec::from_iter(sums.filter(|&([a, b], weight)| weight > 0.0 && !is_held_out(a, b)));
        let network = Network::from_edges(graph.node_count(), &sums);
        let partition = leiden_in(affordable_passes(sums.len()).min(2), &network, 1.0, seed);
        // The clusters know nothing of a node whose every edge was held out.
        let is_seen = |node: u32| network.strengths[node as usize] > 0.0;
        let is_held_out = |a, b| is_held_out(a, b) && is_seen(a) && is_seen(b);
        let tests: Vec<_> = graph
            .layers
            .par_iter()
            .map(|it| Test::new(&it.links, &partition, is_held_out))
            .collect();

        let telling = || tests.iter().filter(|test| test.is_significant());
        let highest = telling().map(|test| test.log_odds).reduce(f64::max)?;
        let usual = telling().map(|test| test.log_odds).sum::<f64>() / telling().count() as f64;
        evidence = telling().map(|test| test.log_odds.powi(2) / test.variance).sum();
        let weight = |test: &Test| {
            let is_noise =
                !test.is_significant() && test.log_odds + test.variance.sqrt() < highest / 4.0;
            let trust = VARIANCE_AMONG_TYPES / (VARIANCE_AMONG_TYPES + test.variance);
            if is_noise { 0.0 } else { (trust * test.log_odds + (1.0 - trust) * usual).max(0.0) }
        };
        weights = tests.iter().map(weight).collect();
    }
    let cost = graph.layers.len() as f64 * (edges.len() as f64 / f64::from(FOLDS)).ln();
    // Later stages temper the weights, by about a square root.
    let highest = weights.iter().copied().fold(0.0, f64::max);
    (evidence > cost).then(|| weights.iter().map(|weight| (weight / highest).powi(2)).collect())
}
