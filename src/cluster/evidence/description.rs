//! Description length: whether clusters save more in describing the data than it costs to say who is
//! in which. Clusters that an optimiser finds in noise do not.

use rayon::prelude::*;

use super::Evidence;
use super::draws::{DrawKind, gain, ln_gamma, summed};
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::graph::SparseRows;

/// For one border, the cost of the members is a bound that chance's links fall short of, and that values
/// meet exactly wherever the clusters follow one column. So links count this much more, and values less.
const LENIENCY: f64 = 1.3;

/// All that the description of a partition, or of any grouping of its clusters, depends on.
pub struct Summary<'a> {
    evidence: &'a Evidence,
    pub sizes: Vec<f64>,
    pub links: Network,
    /// For each attribute.
    counts: Vec<SparseRows>,
}

impl<'a> Summary<'a> {
    /// `links` is the graph of the clusters. `observed` has each node's cluster, or
    /// [`MISSING`](crate::graph::MISSING) if its values do not count.
    pub fn new(evidence: &'a Evidence, links: Network, observed: &[u32]) -> Self {
        let k = links.node_count();
        let sizes = crate::metrics::sizes(observed, k).into_iter().map(|size| size as f64);
        let counts = evidence.attributes.par_iter().map(|draws| summed(&draws.rows, observed, k));
        Self { evidence, sizes: sizes.collect(), links, counts: counts.collect() }
    }

    /// That of the clusters so grouped.
    pub fn grouped(&self, grouping: &Partition) -> Self {
        let counts =
            self.counts.iter().map(|counts| summed(counts, &grouping.clusters, grouping.k));
        let (sizes, links) = (grouping.sums(&self.sizes), self.links.aggregated(grouping));
        Self { evidence: self.evidence, sizes, links, counts: counts.collect() }
    }

    /// The log-likelihood that the links gain by the clusters.
    pub fn gain_of_links(&self) -> f64 {
        let insides = Vec::from_iter(self.links.nodes().map(|at| self.links.loop_weight(at)));
        let gain = gain_of_clusters(&insides, &self.links.strengths, self.links.volume);
        self.evidence.link_weight * gain / 2.0
    }

    /// The same for each attribute.
    pub fn gains_of_attributes(&self) -> Vec<f64> {
        let attributes = self.evidence.attributes.par_iter().zip(&self.counts);
        attributes
            .map(|(draws, counts)| f64::from(draws.weight) * gain(&Vec::from_iter(counts.rows())))
            .collect()
    }

    /// How much shorter the description is with these clusters than with one, as a natural logarithm.
    pub fn saving(&self) -> f64 {
        let attributes = self.evidence.attributes.iter().zip(self.gains_of_attributes());
        let of_values: f64 = attributes
            .filter(|(draws, _)| draws.kind != DrawKind::Measurements)
            .map(|(_, gain)| gain)
            .sum();
        self.gain_of_links() + of_values
            - cost_of_members(&self.sizes)
            - self.evidence.cost_of_clusters(self.sizes.len())
    }

    /// Whether two clusters, as a data set of their own, have a shorter description apart than as one.
    pub fn saves_apart(&self, pair: [u32; 2]) -> bool {
        let of_links = gain_apart(&self.links, pair);
        let has_cycles = |at: u32| self.links.loop_weight(at) > 2.0 * self.sizes[at as usize];
        // A tree meets the bound too, wherever it is cut. Beside a denser group, a hub with its leaves
        // even passes it, as they have so small a share of the links.
        let leniency = match pair.map(has_cycles) {
            [true, true] => LENIENCY,
            [false, false] => 1.0,
            _ => LENIENCY.recip(),
        };
        let mut saving = leniency * self.evidence.link_weight * of_links - self.cost_apart(pair);
        let mut attributes = self.evidence.attributes.iter().zip(&self.counts);
        // No attribute loses, so the rest need no look once the pair saves.
        while saving <= 0.0
            && let Some((draws, counts)) =
                attributes.find(|(draws, _)| draws.kind == DrawKind::Values)
        {
            saving += f64::from(draws.weight) * gain(&pair.map(|at| counts.row(at))) / LENIENCY;
        }
        saving > 0.0
    }

    /// The same by the graph of the `clusters` in another network, which counts as so many `links` a node.
    pub fn saves_apart_in(&self, clusters: &Network, links: f64, pair: [u32; 2]) -> bool {
        let nodes: f64 = pair.iter().map(|&cluster| self.sizes[cluster as usize]).sum();
        let strength: f64 = pair.iter().map(|&cluster| clusters.strengths[cluster as usize]).sum();
        gain_apart(clusters, pair) * links * nodes / strength > self.cost_apart(pair)
    }

    fn cost_apart(&self, pair: [u32; 2]) -> f64 {
        let sizes = pair.map(|cluster| self.sizes[cluster as usize]);
        cost_of_members(&sizes) + (sizes[0] + sizes[1]).ln_1p()
    }
}

/// The log-likelihood that some arcs gain by clusters with so much weight inside, and these strengths.
/// The model is a degree-corrected block model, with a rate inside each cluster and one between any two.
pub fn gain_of_clusters(insides: &[f64], strengths: &[f64], volume: f64) -> f64 {
    let (mut inside, mut by_chance, mut gain) = (0.0, 0.0, 0.0);
    for (&found, strength) in insides.iter().zip(strengths) {
        let expected = strength * strength / volume;
        // Links that avoid a cluster do not count for it.
        if found > expected {
            (inside, by_chance) = (inside + found, by_chance + expected);
            gain += gain_of_rate(found, expected);
        }
    }
    gain + gain_of_rate(volume - inside, volume - by_chance)
}

/// The log-likelihood that the links of two clusters gain by their border, as a graph of their own.
fn gain_apart(clusters: &Network, pair: [u32; 2]) -> f64 {
    let (insides, between) =
        (pair.map(|at| clusters.loop_weight(at)), clusters.weight_between(pair));
    let [first, second] = insides.map(|inside| inside + between);
    let by_chance = |a: f64, b: f64| a * b / (first + second);
    let inside = gain_of_rate(insides[0], by_chance(first, first))
        + gain_of_rate(insides[1], by_chance(second, second));
    let across = by_chance(first, second);
    if between < across { inside / 2.0 + gain_of_rate(between, across) } else { 0.0 }
}

/// What it takes to say who is in which cluster.
fn cost_of_members(sizes: &[f64]) -> f64 {
    let ln_factorial = |count: f64| ln_gamma(count + 1.0);
    ln_factorial(sizes.iter().sum()) - sizes.iter().copied().map(ln_factorial).sum::<f64>()
}

/// The log-likelihood that some pairs of nodes gain by a rate of their own, where they have the
/// weight `found`, and the degrees would give `expected`.
pub fn gain_of_rate(found: f64, expected: f64) -> f64 {
    if found > 0.0 && expected > 0.0 { found * (found / expected).ln() } else { 0.0 }
}
