//! How much likelier each of an attribute's values is in each cluster than overall, under one
//! round's beliefs.

use ndarray::{Array1, Array2, Axis};

use super::beliefs::Belief;
use super::draws::{Draws, gain};
use super::update::Candidates;
use crate::best::highest;
use crate::compute::logarithms::ln;
use crate::graph::{NodeId, SparseRows};

pub struct Lifts<'a> {
    attribute: &'a Draws,
    /// For each value and cluster, with the prior.
    counts: Array2<f32>,
    totals: Array1<f32>,
    logarithms: Array2<f32>,
    /// For each value, the cluster that has most of it.
    homes: Vec<u32>,
}

impl<'a> Lifts<'a> {
    pub fn new(attribute: &'a Draws, beliefs: &[Belief], volumes: &[f32]) -> Self {
        let width = attribute.base_rates.len();
        let (mut excesses, mut spread) =
            (Array2::<f64>::zeros((width, volumes.len())), vec![0.0; width]);
        for (row, belief) in attribute.rows.rows().zip(beliefs) {
            for &(value, draws) in row {
                spread[value as usize] += f64::from(draws * belief.spread());
                for (cluster, excess) in belief.excesses() {
                    excesses[(value as usize, cluster as usize)] += f64::from(draws * excess);
                }
            }
        }
        let counts = Array2::from_shape_fn(excesses.dim(), |(value, cluster)| {
            attribute.prior(value)
                + excesses[(value, cluster)] as f32
                + spread[value] as f32 * volumes[cluster]
        });
        let totals = counts.sum_axis(Axis(0));
        let logarithms = Array2::from_shape_fn(counts.dim(), |(value, cluster)| {
            ln(counts[(value, cluster)] / totals[cluster] / attribute.base_rates[value])
        });
        let homes = counts.outer_iter().map(|counts| highest(counts).0 as u32).collect();
        Self { attribute, counts, totals, logarithms, homes }
    }

    /// What the values gain by the clusters, at the expected counts.
    pub fn gain(&self) -> f64 {
        let mut counts = SparseRows::new(self.counts.nrows());
        for of_cluster in self.counts.columns() {
            let observed = (0..)
                .zip(of_cluster)
                .map(|(value, count)| (value, count - self.attribute.prior(value as usize)));
            counts.push(observed.filter(|entry| entry.1 > 1e-3));
        }
        f64::from(self.attribute.weight) * gain(&Vec::from_iter(counts.rows()))
    }

    /// Has the clusters weighed that the node's values point to.
    pub fn suggest(&self, node: NodeId, candidates: &mut Candidates) {
        for &(value, _) in self.attribute.rows.row(node) {
            candidates.include(self.homes[value as usize]);
        }
    }

    /// Adds the log-likelihood of a node's values. The node itself is left out of the counts.
    #[inline]
    pub fn add(&self, node: NodeId, belief: Belief, candidates: &mut Candidates) {
        let row = self.attribute.rows.row(node);
        if row.is_empty() {
            return;
        }
        for &(value, draws) in row {
            let logarithms = self.logarithms.row(value as usize);
            for (sum, &cluster) in candidates.of_values.iter_mut().zip(&candidates.clusters) {
                *sum += self.attribute.weight * draws * logarithms[cluster as usize];
            }
        }
        let all_draws: f32 = row.iter().map(|entry| entry.1).sum();
        for (cluster, excess) in belief.excesses() {
            let without = |count: f32, draws: f32| ln((1.0 - excess * draws / count).max(1e-3));
            let of_value = |&(value, draws): &(u32, f32)| {
                draws * without(self.counts[(value as usize, cluster as usize)], draws)
            };
            let correction = row.iter().map(of_value).sum::<f32>()
                - all_draws * without(self.totals[cluster as usize], all_draws);
            let index = candidates.include(cluster);
            candidates.of_values[index] += self.attribute.weight * correction;
        }
    }
}
