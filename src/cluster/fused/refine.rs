//! Refines a proposal, and measures the result.

use ndarray::Array2;
use rayon::prelude::*;

use super::Structure;
use crate::best::best;
use crate::cluster::connect::connected;
use crate::cluster::discriminant::{Discriminant, explained_variance};
use crate::cluster::evidence::{Evidence, Pace, Shape, Summary};
use crate::cluster::partition::Partition;
use crate::cluster::stability::WalkEnds;
use crate::graph::MISSING;
use crate::metrics::sizes;

/// In a graph of similar nodes any compact patch holds a walk for one step, but only a real group
/// holds it for several.
const STEPS_AMONG_SIMILAR: u32 = 3;
/// Where the similar nodes fall into islands, many cuts part none of them.
const TIE_BREAK: f64 = 0.02;
/// The log-odds by which a node favours the cluster that an earlier run gave it.
const LOYALTY: f32 = 3.0;
/// Words are not the independent evidence that the model takes them for, so in more rounds the
/// beliefs would drift to other clusters than those that they are to judge.
const JUDGING_ROUNDS_WITH_FEATURES: usize = 3;

#[derive(Clone)]
pub struct Refined {
    pub partition: Partition,
    /// How much shorter it makes the description of the data.
    pub saving: f64,
    /// Above 0 if it beats chance. Weak groups can, though they save nothing.
    pub log_evidence: f64,
    /// Modularity, or with features, Markov stability.
    pub stability: f64,
    /// If features count: what it would save without the links.
    pub saving_by_features: Option<f64>,
    /// What decides among the partitions that the data do not rule out.
    pub merit: f64,
}

impl Refined {
    /// For one that has been chosen.
    pub fn structure(&self) -> Structure {
        if self.saving > 0.0 { Structure::Clear } else { Structure::Weak }
    }
}

/// What refining needs where features count.
struct Dense {
    rows: Array2<f32>,
    discriminant: Discriminant,
    ends: WalkEnds,
}

pub struct Refiner<'a> {
    pub evidence: &'a Evidence<'a>,
    dense: Option<Dense>,
    /// The number of clusters is given, so none may dissolve.
    keeps_k: bool,
    /// The optimiser has [settled](Evidence::is_settled_by) the graph, so refining is brief.
    pub is_brief: bool,
}

impl<'a> Refiner<'a> {
    pub fn new(
        evidence: &'a Evidence<'a>,
        keeps_k: bool,
        optimum: Option<&Partition>,
        seed: u64,
    ) -> Self {
        let dense = evidence.joint.as_ref().map(|joint| {
            let rows = evidence.rows(0).all();
            let discriminant = Discriminant::new(rows.view());
            // Longer walks pass through popular items, and forget all but the broadest groups.
            let steps = if evidence.shape == Shape::TwoMode { 1 } else { STEPS_AMONG_SIMILAR };
            Dense { rows, discriminant, ends: WalkEnds::new(joint, steps, seed) }
        });
        let is_brief = optimum.is_some_and(|optimum| evidence.is_settled_by(optimum));
        Self { evidence, dense, keeps_k, is_brief }
    }

    pub fn stability(&self, partition: &Partition) -> f64 {
        match &self.dense {
            Some(dense) => dense.ends.stability(partition),
            None => self.evidence.links.modularity(partition),
        }
    }

    /// That of each grouping of the clusters of `cells`.
    pub fn stabilities<'g>(
        &self,
        cells: &Partition,
        groupings: impl Iterator<Item = &'g Partition>,
    ) -> Vec<f64> {
        match &self.dense {
            Some(dense) => {
                let ends = dense.ends.between(cells);
                groupings.map(|grouping| ends.stability(grouping)).collect()
            }
            None => {
                let links = self.evidence.links.aggregated(cells);
                groupings.map(|grouping| links.modularity(grouping)).collect()
            }
        }
    }

    /// A partition as it is.
    pub fn measure(&self, partition: Partition) -> Refined {
        let (summary, each) =
            (Summary::new(self.evidence, &partition), Partition::singletons(partition.k));
        let (of_links, of_attributes) = summary.gains(&each);
        let gain = of_links + of_attributes.iter().sum::<f64>();
        let saving = if partition.k > 1 { gain - summary.cost(&each) } else { 0.0 };
        let dense = self.dense.as_ref();
        let stability = dense.map_or_else(|| summary.modularity(), |_| self.stability(&partition));
        // These measures change with k, so they cannot help to choose it.
        let merit = match dense.filter(|_| self.keeps_k) {
            Some(dense) if self.evidence.shape == Shape::Points => {
                self.evidence.network().mean_retention(&partition)
                    + TIE_BREAK * explained_variance(dense.rows.view(), &partition)
            }
            Some(dense) => stability * explained_variance(dense.rows.view(), &partition),
            None => stability,
        };
        Refined {
            saving,
            log_evidence: saving,
            stability,
            saving_by_features: dense.map(|_| saving - of_links),
            merit,
            partition,
        }
    }

    /// On a graph that is settled, the only proposals worth refining: that which saves most, and the
    /// most stable.
    pub fn shortlist(&self, proposals: Vec<Partition>) -> Option<Vec<Partition>> {
        let most = proposals.iter().map(|proposal| proposal.k).max()?;
        let eligible =
            proposals.into_par_iter().filter(|proposal| !self.keeps_k || proposal.k == most);
        let measured: Vec<_> = eligible.map(|proposal| self.measure(proposal)).collect();
        let leaders = [
            best(&measured, |proposal| proposal.saving)?,
            best(&measured, |proposal| proposal.stability)?,
        ];
        let mut shortlist = Vec::from_iter(leaders.map(|leader| leader.partition.clone()));
        shortlist.dedup();
        Some(shortlist)
    }

    /// In the embedding if features count, since it holds them and the links; otherwise by belief
    /// propagation.
    pub fn refine(&self, start: &Partition) -> Refined {
        match &self.dense {
            Some(dense) => {
                let reassigned = dense.discriminant.reassigned(dense.rows.view(), start.clone());
                self.measure(Partition::from_labels(reassigned.clusters))
            }
            None => self.propagate(start),
        }
    }

    pub fn propagate(&self, start: &Partition) -> Refined {
        if start.k == 1 {
            return self.measure(start.clone());
        }
        let pace = pace(self.evidence, self.is_brief);
        let posterior = self.evidence.propagate(&start.clusters, start.k, 0.0, pace);
        let mut clusters = posterior.clusters.clone();
        if self.keeps_k {
            let mut stands = vec![false; start.k];
            for (node, &cluster) in (0..).zip(&clusters) {
                stands[cluster as usize] |= posterior.probability(node, cluster) > 0.5;
            }
            restore_fallen(&mut clusters, &start.clusters, stands);
            // A proposal from the links put the nodes without any just anywhere.
            let (links, mut counts) = (&self.evidence.links, sizes(&clusters, start.k));
            for node in links.nodes().filter(|&node| links.arcs(node).is_empty()) {
                let (cluster, likeliest) =
                    (&mut clusters[node as usize], posterior.clusters[node as usize]);
                if counts[*cluster as usize] > 1 {
                    counts[*cluster as usize] -= 1;
                    counts[likeliest as usize] += 1;
                    *cluster = likeliest;
                }
            }
        }
        let refined = self.finish(clusters);
        // Beside partitions that only have a saving, the evidence would be unfair.
        let is_comparable = self.dense.is_none() && !self.is_brief || refined.saving <= 0.0;
        if is_comparable {
            Refined { log_evidence: posterior.log_evidence, ..refined }
        } else {
            refined
        }
    }

    /// Refines an earlier run's `k` clusters, in which some nodes are [`MISSING`]. A node moves only
    /// for good reason.
    pub fn keep_to(&self, earlier: &[u32], k: usize) -> Refined {
        let posterior = self.evidence.propagate(
            earlier,
            k,
            LOYALTY,
            judging_pace(self.evidence, self.is_brief),
        );
        let placed = earlier.iter().zip(&posterior.clusters);
        let start =
            Vec::from_iter(placed.map(|(&old, &new)| if old == MISSING { new } else { old }));
        let mut clusters = posterior.clusters;
        if let Some(dense) = &self.dense {
            let second_opinion = dense
                .discriminant
                .reassigned(dense.rows.view(), Partition { clusters: start.clone(), k });
            for (node, cluster) in clusters.iter_mut().enumerate() {
                if earlier[node] == MISSING {
                    *cluster = second_opinion.clusters[node];
                } else if *cluster != second_opinion.clusters[node] {
                    *cluster = start[node];
                }
            }
        }
        if self.keeps_k {
            let stands = sizes(&clusters, k).into_iter().map(|size| size > 0).collect();
            restore_fallen(&mut clusters, &start, stands);
        }
        self.finish(clusters)
    }

    /// Measures the clusters. Where only links count and k is free, each is first made connected.
    pub fn finish(&self, clusters: Vec<u32>) -> Refined {
        let partition = Partition::from_labels(clusters);
        match !self.keeps_k && self.evidence.has_only_links() && partition.k > 1 {
            true => self.measure(connected(&self.evidence.links, &partition)),
            false => self.measure(partition),
        }
    }
}

fn pace(evidence: &Evidence<'_>, is_brief: bool) -> Pace {
    if is_brief { Pace::BRIEF } else { evidence.thorough_pace() }
}

pub fn judging_pace(evidence: &Evidence<'_>, is_brief: bool) -> Pace {
    if evidence.joint.is_some() {
        Pace::at_most(JUDGING_ROUNDS_WITH_FEATURES)
    } else {
        pace(evidence, is_brief)
    }
}

/// Gives the clusters that no longer stand their first members back.
fn restore_fallen(clusters: &mut [u32], start: &[u32], mut stands: Vec<bool>) {
    // Taking a cluster's members back can empty another.
    while stands.contains(&false) {
        for (cluster, &first) in
            clusters.iter_mut().zip(start).filter(|(_, first)| !stands[**first as usize])
        {
            *cluster = first;
        }
        stands = sizes(clusters, stands.len()).into_iter().map(|size| size > 0).collect();
    }
}
