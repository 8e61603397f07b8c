//! Picks one of the refined partitions, without labels.
//!
//! Likelihood says which partitions the data support, but a real graph supports ever finer ones. So
//! among those that it cannot rule out, the most stable wins.

use std::cmp::Ordering;

use super::refine::Refined;
use crate::best::best;

/// A partition is ruled out by one that has as many clusters and this much more evidence.
const CLEAR_LEAD: f64 = 0.15;
/// A given k may suit the data badly, and then likelihood is a poorer judge.
const CLEAR_LEAD_AT_GIVEN_K: f64 = 0.25;
/// An earlier run's clusters stand if they come this close. Two seeds can differ by about half of it.
const INERTIA: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Chooser {
    /// Whether the links, or the similar nodes, have a say. If not, the evidence alone decides.
    pub has_network: bool,
    pub links_count: bool,
    pub keeps_k: bool,
    /// It cannot judge curved borders between points, nor baskets that mix many tastes.
    pub trusts_likelihood: bool,
}

impl Chooser {
    fn score(self, refined: &Refined) -> f64 {
        if self.has_network { refined.merit } else { refined.saving }
    }

    /// `None` if there is nothing to choose from.
    pub fn choose(self, mut all: Vec<Refined>) -> Option<Refined> {
        // Clusters that links avoid are no finding, however likely.
        if self.links_count && all.iter().any(|refined| refined.stability > 0.0) {
            all.retain(|refined| refined.stability > 0.0);
        }
        // A cluster that was kept from dissolving costs nothing in the evidence, but does in the saving.
        let goes_by_saving = self.keeps_k && all.iter().any(|refined| refined.saving > 0.0);
        let support =
            |refined: &Refined| if goes_by_saving { refined.saving } else { refined.log_evidence };
        let clear_lead = if self.keeps_k { CLEAR_LEAD_AT_GIVEN_K } else { CLEAR_LEAD };
        let rules_out = |rival: &Refined, refined: &Refined| {
            let lead = support(rival) - support(refined);
            let is_likelier = match rival.partition.k.cmp(&refined.partition.k) {
                // Further clusters must pay for themselves.
                Ordering::Less => lead >= 0.0,
                Ordering::Equal => lead > clear_lead * support(rival).abs(),
                Ordering::Greater => false,
            };
            // Nothing says how many links a word is worth, so a lead may not be bought with words.
            self.trusts_likelihood
                && is_likelier
                && rival.saving_by_features >= refined.saving_by_features
        };
        let standing =
            (0..all.len()).filter(|&index| !all.iter().any(|rival| rules_out(rival, &all[index])));
        let winner = best(standing, |&index| match self.has_network {
            true => all[index].merit,
            false => all[index].log_evidence,
        })?;
        Some(all.swap_remove(winner))
    }

    /// `kept` unless `fresh` is clearly better.
    pub fn prefer(self, kept: Refined, fresh: Refined) -> Refined {
        let (earlier, now) = (self.score(&kept), self.score(&fresh));
        // Without a network, the score is a log-likelihood, which chance moves by about its root.
        let noise = if self.has_network { 0.0 } else { 2.0 * now.abs().sqrt() };
        if now - earlier > INERTIA * now.abs() + noise {
            return fresh;
        }
        kept
    }
}
