//! Weighs what the links and the attributes say about a new node, as would best give the saved nodes their clusters.

use ndarray::Array1;
use rayon::prelude::*;

use super::judge::{Judge, Standing, Verdict};
use super::tallies::Subject;
use crate::best::highest;
use crate::cluster::Placement;
use crate::compute::regression::{self, Example};
use crate::compute::rng::spaced;
use crate::graph::NodeId;

/// The weights are fitted on about this many nodes.
const EXAMPLES: usize = 1500;

pub struct Classifier<'a> {
    judge: &'a Judge<'a>,
    with_links: Array1<f32>,
    /// Beside the links, attributes may count for nothing; without them, they are all there is.
    without_links: Array1<f32>,
    /// The cluster of the nodes that nothing places, if the saved run has one.
    unplaced: Option<u32>,
}

/// Where a new node goes.
pub struct Decision {
    pub cluster: u32,
    pub probability: f32,
    /// Of unit length.
    pub vector: Array1<f32>,
    pub placement: Placement,
}

impl<'a> Classifier<'a> {
    pub fn new(judge: &'a Judge<'a>, saved: &Standing<'_>, unplaced: Option<usize>) -> Self {
        let nominate = |node: NodeId| {
            let subject = Subject::Saved { node, cluster: saved.clusters[node as usize] };
            (subject, judge.nominees(subject))
        };
        let sample: Vec<_> =
            spaced(saved.clusters.len(), EXAMPLES).into_par_iter().map(nominate).collect();
        let fit = |standing: Option<&Standing<'_>>| {
            let example = |(subject, nominees): &(Subject, Vec<u32>)| {
                let node = subject.node();
                let candidates = standing
                    .map_or_else(|| nominees.clone(), |it| judge.candidates(it, node, nominees));
                let class = candidates
                    .binary_search(&saved.clusters[node as usize])
                    .unwrap_or(candidates.len());
                Example { scores: judge.verdict(standing, *subject, &candidates).scores, class }
            };
            regression::fit(&sample.par_iter().map(example).collect::<Vec<_>>())
        };
        let has_links = saved.links.edge_count() > 0;
        let (with_links, without_links) =
            rayon::join(|| has_links.then(|| fit(Some(saved))), || fit(None));
        let with_links = with_links.unwrap_or_else(|| without_links.clone());
        Self { judge, with_links, without_links, unplaced: unplaced.map(|it| it as u32) }
    }

    /// As the columns of a [`Verdict`].
    pub fn probabilities(
        &self,
        standing: &Standing<'_>,
        node: NodeId,
        candidates: &[u32],
    ) -> (Array1<f32>, Verdict) {
        let verdict = self.judge.verdict(Some(standing), Subject::Newer(node), candidates);
        let has_links = verdict.placement == Placement::Links;
        let weights = if has_links { &self.with_links } else { &self.without_links };
        (regression::probabilities(&verdict.scores, weights), verdict)
    }

    pub fn decide(&self, standing: &Standing<'_>, node: NodeId, nominees: &[u32]) -> Decision {
        let candidates = self.judge.candidates(standing, node, nominees);
        let (mut probabilities, Verdict { surroundings: mut vector, placement, .. }) =
            self.probabilities(standing, node, &candidates);
        // A link to a cluster places a node, however many are unplaced.
        let unplaced = candidates.iter().position(|&cluster| Some(cluster) == self.unplaced);
        if let Some(unplaced) = unplaced.filter(|_| placement == Placement::Links) {
            probabilities += f32::MIN_POSITIVE;
            probabilities[unplaced] = 0.0;
            probabilities /= probabilities.sum();
        }
        let likely =
            candidates.iter().zip(&probabilities).filter(|(_, probability)| **probability > 0.0);
        likely.for_each(|(&it, probability)| {
            vector.scaled_add(0.5 * probability, &self.judge.centres.row(it as usize))
        });
        vector /= vector.dot(&vector).sqrt().max(1e-12);
        let (best, _) = highest(probabilities.iter().take(candidates.len()));
        let (cluster, probability) = match placement {
            Placement::Size => (self.unplaced.unwrap_or(0), probabilities[0]),
            _ => (candidates[best], probabilities[best]),
        };
        match Some(cluster) == self.unplaced {
            true => Decision { cluster, probability: 0.0, vector, placement: Placement::Nowhere },
            false => Decision { cluster, probability, vector, placement },
        }
    }
}
