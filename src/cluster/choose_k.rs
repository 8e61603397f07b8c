//! Chooses the number of clusters from an embedding.

use std::ops::RangeInclusive;

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::Serialize;

use super::kmeans::{Merger, lloyd, sample, seeds};
use crate::compute::groups::sums_of;
use crate::compute::rng::{Purpose, sequence};

const ROUNDS: usize = 6;
const SAMPLE_POINTS: usize = 1 << 14;
/// A wider range is tried at steps of this ratio.
const STEP: f64 = 1.015;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub k: usize,
    pub silhouette: f64,
}

impl Candidate {
    /// For one partition of points of unit length, from a sample of them.
    pub fn of(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Self {
        let stride = clusters.len().div_ceil(SAMPLE_POINTS);
        let sampled = Vec::from_iter(clusters.iter().copied().step_by(stride));
        Self { k, silhouette: silhouette(points.slice(ndarray::s![..;stride, ..]), &sampled, k) }
    }
}

/// The mean silhouette of k-means at each k, on a sample. The best k has the highest.
pub fn evidence(
    points: ArrayView2<'_, f32>,
    range: RangeInclusive<usize>,
    seed: u64,
) -> Vec<Candidate> {
    let rows = sample(points, *range.end(), seed);
    let most = (*range.end()).min(rows.nrows());
    let next = |&k: &usize| (k < most).then(|| ((k as f64 * STEP) as usize).clamp(k + 1, most));
    let ks: Vec<usize> =
        std::iter::successors(Some(*range.start()).filter(|&k| k <= most), next).collect();
    let surplus = (3 * most).min(most + 300).min(rows.nrows());
    let centres = seeds(rows.view(), surplus, &mut sequence(seed, Purpose::Means, 0));
    let (clusters, _) = lloyd(rows.view(), centres, ROUNDS);
    let mut merger = Merger::new(rows.view(), &clusters, surplus);
    let starts: Vec<_> = ks.iter().rev().map(|&k| (k, merger.merge_to(k))).collect();
    let judge = |(k, centres)| Candidate {
        k,
        silhouette: silhouette(rows.view(), &lloyd(rows.view(), centres, ROUNDS).0, k),
    };
    starts.into_par_iter().rev().map(judge).collect()
}

/// Under cosine distance, the mean distance to a cluster follows from its sum, so this is exact
/// in linear time.
fn silhouette(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> f64 {
    let (sums, sizes) = sums_of(points, clusters, k);
    let products = points.dot(&sums.t());
    let of_point = |(products, &cluster): (ndarray::ArrayView1<'_, f32>, &u32)| {
        let cluster = cluster as usize;
        let within = 1.0 - (products[cluster] - 1.0) / (sizes[cluster] - 1.0);
        let others = (0..k).filter(|&other| other != cluster && sizes[other] > 0.0);
        let between =
            others.map(|other| 1.0 - products[other] / sizes[other]).fold(f32::INFINITY, f32::min);
        Some(f64::from((between - within) / between.max(within)))
            .filter(|width| width.is_finite() && sizes[cluster] > 1.0)
    };
    products.outer_iter().zip(clusters).filter_map(of_point).sum::<f64>() / clusters.len() as f64
}
