//! How sure each node is of each cluster.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis};
use rayon::prelude::*;

use crate::best::{highest, rival};
use crate::compute::dense::is_zero;
use crate::compute::groups::sums_of;
use crate::compute::softmax::softmax;
use crate::graph::MISSING;

const BLOCK: usize = 1024;

/// Each node's likeliest cluster, and its posterior.
pub fn likeliest(beliefs: ArrayView2<'_, f32>) -> (Vec<u32>, Vec<f32>) {
    let surest = beliefs.outer_iter().map(|row| highest(row.iter().copied()));
    surest.map(|(cluster, posterior)| (cluster as u32, posterior)).unzip()
}

/// Spherical Gaussians around the clusters' means in one view.
pub struct Gaussians<'a> {
    view: ArrayView2<'a, f32>,
    means: Array2<f32>,
    precision: f32,
}

impl<'a> Gaussians<'a> {
    /// The variance is that towards the nearest other cluster, which is what decides a node's.
    pub fn fit(view: ArrayView2<'a, f32>, clusters: &[u32], k: usize) -> Self {
        let (mut means, sizes) = sums_of(view, clusters, k);
        means.outer_iter_mut().zip(sizes).for_each(|(mut mean, size)| mean /= size.max(1.0));
        let mut fitted = Self { view, means, precision: 1.0 };
        let (mut squares, mut count) = (0.0, 0.0);
        for node in (0..clusters.len()).step_by(clusters.len().div_ceil(4096)) {
            let (row, cluster) = (view.row(node), clusters[node] as usize);
            if clusters[node] == MISSING || is_zero(row) {
                continue;
            }
            let logits = fitted.logits(node..node + 1);
            if let Some(rival) = rival(k, cluster, |other| logits[(0, other)]) {
                let towards_rival = &fitted.means.row(rival) - &fitted.means.row(cluster);
                squares += (&row - &fitted.means.row(cluster)).dot(&towards_rival).powi(2)
                    / towards_rival.dot(&towards_rival).max(1e-12);
                count += 1.0;
            }
        }
        fitted.precision = (count / squares.max(1e-12)).clamp(1.0, 1e4);
        fitted
    }

    /// The log-likelihood of each cluster for some nodes, up to a constant for each node.
    pub fn logits(&self, nodes: std::ops::Range<usize>) -> Array2<f32> {
        let halves = self.means.map_axis(Axis(1), |mean| mean.dot(&mean) / 2.0);
        let rows = self.view.slice_axis(Axis(0), nodes.into());
        let mut logits = (rows.dot(&self.means.t()) - halves) * self.precision;
        logits
            .outer_iter_mut()
            .zip(rows.outer_iter())
            .filter(|(_, row)| is_zero(*row))
            .for_each(|(mut logits, _)| logits.fill(0.0));
        logits
    }
}

/// For each node, the posterior of its cluster.
pub fn confidences(view: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Vec<f32> {
    let model = Gaussians::fit(view, clusters, k);
    let of_block = |(block, clusters): (usize, &[u32])| {
        let mut posteriors = model.logits(block * BLOCK..block * BLOCK + clusters.len());
        let of_node = |(mut row, &cluster): (ArrayViewMut1<'_, f32>, &u32)| {
            softmax(row.view_mut());
            row.get(cluster as usize).copied().unwrap_or(1.0 / k as f32)
        };
        Vec::from_iter(posteriors.outer_iter_mut().zip(clusters).map(of_node))
    };
    clusters.par_chunks(BLOCK).enumerate().flat_map_iter(of_block).collect()
}
