//! Moves a proposal's nodes to the clusters that suit them.

use super::plan::{Plan, Refinement};
use crate::cluster::discriminant::Discriminant;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::MISSING;
use crate::metrics::sizes;

/// The log-odds by which a node favours the cluster that an earlier run gave it.
const LOYALTY: f32 = 3.0;

pub struct Refiner<'a> {
    plan: &'a Plan<'a>,
    discriminant: Option<Discriminant<'a>>,
    /// The number of clusters is given, so none may dissolve.
    keeps_k: bool,
}

impl<'a> Refiner<'a> {
    pub fn new(plan: &'a Plan<'a>, keeps_k: bool, backend: Backend<'a>) -> Result<Self> {
        let discriminant = matches!(plan.refinement, Refinement::Discriminant | Refinement::Both)
            .then(|| Discriminant::new(plan.embedding().select(&plan.nodes), backend));
        Ok(Self { plan, discriminant: discriminant.transpose()?, keeps_k })
    }

    /// After belief propagation, it also returns how far the evidence is above what chance gives.
    pub fn refine(&self, start: &Partition) -> Result<(Partition, Option<f64>)> {
        let plan = self.plan;
        let reassigned = self.reassigned(start.clone())?;
        let start = reassigned.as_ref().unwrap_or(start);
        let is_by_beliefs = plan.refinement == Refinement::Beliefs;
        if start.k == 1 || !is_by_beliefs && plan.refinement != Refinement::Both {
            return Ok((plan.with_copies(start), is_by_beliefs.then_some(0.0)));
        }
        let (refined, log_evidence) = self.propagated(start);
        Ok((refined, is_by_beliefs.then_some(log_evidence)))
    }

    /// The same by belief propagation alone.
    pub fn propagated(&self, start: &Partition) -> (Partition, f64) {
        let plan = self.plan;
        let posterior = plan.propagate(&start.clusters, start.k, 0.0, plan.judging_rounds());
        let mut stands = vec![false; start.k];
        for (node, &cluster) in (0..).zip(&posterior.clusters) {
            stands[cluster as usize] |= posterior.probability(node, cluster) > 0.5;
        }
        let refined = self.restored(posterior.clusters, &start.clusters, stands);
        (plan.with_copies(&refined), posterior.log_evidence)
    }

    /// Refines an earlier run's `k` clusters, in which some nodes are [`MISSING`]. A node moves only
    /// for good reason: where there is an embedding to ask, that must agree with the beliefs.
    pub fn keep_to(&self, earlier: &[u32], k: usize) -> Result<Partition> {
        let mut clusters =
            self.plan.propagate(earlier, k, LOYALTY, self.plan.judging_rounds()).clusters;
        let placed = earlier.iter().zip(&clusters);
        let start =
            Vec::from_iter(placed.map(|(&old, &new)| if old == MISSING { new } else { old }));
        if let Some(second_opinion) = self.reassigned(Partition { clusters: start.clone(), k })? {
            for (node, cluster) in clusters.iter_mut().enumerate() {
                if earlier[node] == MISSING {
                    *cluster = second_opinion.clusters[node];
                } else if *cluster != second_opinion.clusters[node] {
                    *cluster = start[node];
                }
            }
        }
        let stands = sizes(&clusters, k).into_iter().map(|size| size > 0).collect();
        Ok(self.restored(clusters, &start, stands))
    }

    fn reassigned(&self, start: Partition) -> Result<Option<Partition>> {
        self.discriminant.as_ref().map(|discriminant| discriminant.reassigned(start)).transpose()
    }

    /// Under a given k, the clusters that no longer stand get their first members back.
    fn restored(&self, mut clusters: Vec<u32>, start: &[u32], mut stands: Vec<bool>) -> Partition {
        // Taking a cluster's members back can empty another.
        while self.keeps_k && stands.contains(&false) {
            let fallen = clusters.iter_mut().zip(start).filter(|(_, at)| !stands[**at as usize]);
            fallen.for_each(|(cluster, &first)| *cluster = first);
            stands = sizes(&clusters, stands.len()).into_iter().map(|size| size > 0).collect();
        }
        Partition::from_labels(clusters)
    }
}
