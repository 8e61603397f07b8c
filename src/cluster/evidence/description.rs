//! Description length: whether clusters save more in describing the data than it costs to say who is
//! in which. Clusters that an optimiser finds in noise do not.

use rayon::prelude::*;

use super::Evidence;
use super::draws::{ln_gamma, summed};
use crate::best::best;
use crate::cluster::chance::Rate;
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::network::{Network, Shares};
use crate::cluster::partition::Partition;
use crate::graph::SparseRows;

/// A large graph has more nodes and edges than this.
const LARGE: usize = 1 << 17;
/// Clusters are beyond doubt if they save this share of their cost again.
const SAFE_SAVING: f64 = 0.25;
/// A merger that saves less than this share more has changed little.
const SLIGHT: f64 = 0.005;

/// All that the description of a partition, or of any grouping of its clusters, depends on.
pub struct Summary<'a> {
    evidence: &'a Evidence<'a>,
    sizes: Vec<f64>,
    links: Network,
    /// For each attribute.
    counts: Vec<SparseRows>,
}

impl<'a> Summary<'a> {
    pub fn new(evidence: &'a Evidence<'a>, partition: &Partition) -> Self {
        Self {
            evidence,
            sizes: partition.sizes().into_iter().map(|size| size as f64).collect(),
            links: evidence.links.aggregated(partition),
            counts: evidence
                .attributes
                .par_iter()
                .map(|draws| summed(&draws.rows, partition))
                .collect(),
        }
    }

    pub fn cluster_count(&self) -> usize {
        self.sizes.len()
    }

    /// The log-likelihood that the links gain by the clusters, and that each attribute does.
    pub fn gains(&self, grouping: &Partition) -> (f64, Vec<f64>) {
        let edges = self.evidence.link_weight * self.links.volume / 2.0;
        let attributes = self.evidence.attributes.iter().zip(&self.counts);
        let of_attributes = attributes.map(|(draws, counts)| draws.gain(&summed(counts, grouping)));
        (edges * gain_of_an_edge(&self.links.shares(grouping)), of_attributes.collect())
    }

    /// How much shorter the description is with the clusters so grouped than with one cluster, as
    /// a natural logarithm.
    pub fn saving(&self, grouping: &Partition) -> f64 {
        let (of_links, of_attributes) = self.gains(grouping);
        of_links + of_attributes.iter().sum::<f64>() - self.cost(grouping)
    }

    /// Whether the graph is large, and its description far shorter with these clusters.
    pub fn is_beyond_doubt(&self) -> bool {
        let each = Partition::singletons(self.sizes.len());
        self.evidence.is_large() && self.saving(&each) > SAFE_SAVING * self.cost(&each)
    }

    /// That of the clusters so grouped.
    fn grouped(&self, grouping: &Partition) -> Self {
        Self {
            evidence: self.evidence,
            sizes: grouping.sums(&self.sizes),
            links: self.links.aggregated(grouping),
            counts: self.counts.iter().map(|counts| summed(counts, grouping)).collect(),
        }
    }

    pub fn modularity(&self) -> f64 {
        self.links.modularity(&Partition::singletons(self.sizes.len()))
    }

    /// What it takes to say who is in which group.
    pub fn cost(&self, grouping: &Partition) -> f64 {
        let ln_factorial = |count: f64| ln_gamma(count + 1.0);
        let sizes = grouping.sums(&self.sizes);
        let membership =
            ln_factorial(sizes.iter().sum()) - sizes.into_iter().map(ln_factorial).sum::<f64>();
        membership + self.evidence.cost_of_clusters(grouping.k)
    }

    /// The cut of `dendrogram` that saves most, and what it saves.
    fn best_cut(&self, dendrogram: &Dendrogram) -> (Partition, f64) {
        let best_of = |ks: Vec<usize>| {
            let savings: Vec<_> =
                ks.into_par_iter().map(|k| (k, self.saving(&dendrogram.cut(k)))).collect();
            best(savings, |&(_, saving)| saving).expect("there is a cut")
        };
        let (most, stride) = (self.sizes.len(), (self.sizes.len() / 8).isqrt().max(1));
        let (mut k, mut saving) = best_of((1..most).step_by(stride).chain([most]).collect());
        if stride > 1 {
            (k, saving) =
                best_of((k.saturating_sub(stride) + 1..most.min(k + stride - 1) + 1).collect());
        }
        (dendrogram.cut(k), saving)
    }
}

/// A degree-corrected block model, with a rate of edges inside each cluster and one between any two,
/// against the degrees alone. Links that avoid a cluster do not count for it.
fn gain_of_an_edge(clusters: &[Shares]) -> f64 {
    let (mut inside, mut inside_by_chance, mut sum) = (0.0, 0.0, 0.0);
    for shares in clusters.iter().filter(|shares| shares.inside > shares.volume.powi(2)) {
        inside += shares.inside;
        inside_by_chance += shares.volume.powi(2);
        sum += Rate { found: shares.inside, expected: shares.volume.powi(2) }.gain();
    }
    sum + Rate { found: 1.0 - inside, expected: 1.0 - inside_by_chance }.gain()
}

impl Evidence<'_> {
    /// What the size and the rate of each further cluster cost to state.
    pub fn cost_of_clusters(&self, k: usize) -> f64 {
        let observations = self.node_count() as f64 * self.links.edge_count().max(1) as f64;
        k.saturating_sub(1) as f64 * observations.ln() / 2.0
    }

    /// How much shorter the description is with these clusters than with one.
    pub fn saving(&self, partition: &Partition) -> f64 {
        Summary::new(self, partition).saving(&Partition::singletons(partition.k))
    }

    /// On such a graph, a long search would take much of the user's time.
    fn is_large(&self) -> bool {
        self.node_count() + self.links.edge_count() > LARGE
    }

    /// Whether a long search would change few nodes: the clusters are beyond doubt, and chance
    /// explains next to none of their borders.
    pub fn is_settled_by(&self, partition: &Partition) -> bool {
        self.is_large() && {
            let summary = Summary::new(self, partition);
            let saving = summary.saving(&Partition::singletons(partition.k));
            summary.is_beyond_doubt()
                && self.merge_from(summary, partition).1 < (1.0 + SLIGHT) * saving
        }
    }

    /// The part of that which the links would save on their own.
    pub fn saving_by_links(&self, partition: &Partition) -> f64 {
        let summary = Summary::new(self, partition);
        let each = Partition::singletons(partition.k);
        summary.gains(&each).0 - summary.cost(&each)
    }

    /// Merges the clusters whose difference chance explains. Returns the rest, and what they save.
    pub fn merge_by_chance(&self, partition: &Partition) -> (Partition, f64) {
        self.merge_from(Summary::new(self, partition), partition)
    }

    fn merge_from(&self, mut summary: Summary<'_>, partition: &Partition) -> (Partition, f64) {
        let (mut merged, mut saving) = (partition.clone(), 0.0);
        for linkage in [Linkage::Ratio, Linkage::Modularity] {
            if merged.k == 1 {
                break;
            }
            let dendrogram = match &self.joint {
                Some(joint) => Dendrogram::new(&joint.aggregated(&merged), linkage),
                None => Dendrogram::new(&summary.links, linkage),
            };
            let grouping;
            (grouping, saving) = summary.best_cut(&dendrogram);
            let regrouped = merged.grouped(&grouping);
            summary = summary.grouped(&merged.grouping_in(&regrouped));
            merged = regrouped;
        }
        (merged, saving)
    }
}
