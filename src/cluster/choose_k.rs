//! Chooses the number of clusters from an embedding.

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::Serialize;

use super::kmeans::{Merger, lloyd, sample, seeds};
use super::partition::Partition;
use crate::compute::dense::{select, values};
use crate::compute::groups::sums_of;
use crate::compute::rng::{Purpose, sequence, spaced};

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
        let rows = spaced(clusters.len(), SAMPLE_POINTS);
        let sampled = Vec::from_iter(rows.iter().map(|&row| clusters[row as usize]));
        Self { k, silhouette: silhouette(select(points, &rows).view(), &sampled, k) }
    }
}

/// The numbers of clusters in `range` that are worth trying, in rising order.
pub fn ladder(range: RangeInclusive<usize>) -> Vec<usize> {
    let (least, most) = range.into_inner();
    let next = |&k: &usize| (k < most).then(|| ((k as f64 * STEP) as usize).clamp(k + 1, most));
    std::iter::successors(Some(least).filter(|&k| k <= most), next).collect()
}

/// A sample of some points in many small cells, whose merging gives the centres for every k.
pub struct MergedCells {
    pub sample: Array2<f32>,
    /// For each row of the sample.
    pub cells: Vec<u32>,
    pub cell_centres: Array2<f32>,
    /// For each k that is tried, in rising order.
    pub centres: Vec<Array2<f32>>,
}

impl MergedCells {
    /// `None` if there are fewer points than the range asks for.
    pub fn new(sample: Array2<f32>, range: RangeInclusive<usize>, seed: u64) -> Option<Self> {
        let most = Some((*range.end()).min(sample.nrows())).filter(|most| most >= range.start())?;
        let count = (3 * most).min(most + 300).min(sample.nrows());
        let first = seeds(sample.view(), count, &mut sequence(seed, Purpose::Means, 0));
        let (cells, _) = lloyd(sample.view(), first, ROUNDS);
        let mut merger = Merger::new(sample.view(), &cells, count);
        let cell_centres = merger.merge_to(count);
        let falling = ladder(*range.start()..=most).into_iter().rev();
        let mut centres = Vec::from_iter(falling.map(|k| merger.merge_to(k)));
        centres.reverse();
        Some(Self { sample, cells, cell_centres, centres })
    }
}

/// The mean silhouette of k-means at each k, on a sample. The best k has the highest.
pub fn evidence(
    points: ArrayView2<'_, f32>,
    range: RangeInclusive<usize>,
    seed: u64,
) -> Vec<Candidate> {
    let sample = sample(points, *range.end(), seed);
    let Some(MergedCells { sample, centres, .. }) = MergedCells::new(sample, range, seed) else {
        return Vec::new();
    };
    let judge = |centres: Array2<f32>| {
        let k = centres.nrows();
        let (clusters, _) = lloyd(sample.view(), centres, ROUNDS);
        Candidate { k, silhouette: silhouette(sample.view(), &clusters, k) }
    };
    centres.into_par_iter().map(judge).collect()
}

/// Under cosine distance, the mean distance to a cluster follows from its sum, so this is exact
/// in linear time.
pub fn silhouette(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> f64 {
    let (sums, sizes) = sums_of(points, clusters, k);
    mean_silhouette(&sums.dot(&points.t()), clusters, &sizes)
}

/// `products` has a row for each cluster, with its sum's product with each point.
fn mean_silhouette(products: &Array2<f32>, clusters: &[u32], sizes: &[f32]) -> f64 {
    // For each point, the highest mean cosine with another cluster.
    let mut rivals = vec![f32::NEG_INFINITY; clusters.len()];
    for ((other, products), &size) in
        (0..).zip(products.outer_iter()).zip(sizes).filter(|(_, size)| **size > 0.0)
    {
        let (products, share) = (products.as_standard_layout(), size.recip());
        for ((rival, product), &cluster) in
            rivals.iter_mut().zip(values(products.view())).zip(clusters)
        {
            let cosine = product * share;
            *rival = if cluster != other && cosine > *rival { cosine } else { *rival };
        }
    }
    let of_point = |(point, (&cluster, rival)): (usize, (&u32, f32))| {
        let size = sizes[cluster as usize];
        let within = 1.0 - (products[(cluster as usize, point)] - 1.0) / (size - 1.0);
        let between = 1.0 - rival;
        Some(f64::from((between - within) / between.max(within)))
            .filter(|width| width.is_finite() && size > 1.0)
    };
    clusters.iter().zip(rivals).enumerate().filter_map(of_point).sum::<f64>()
        / clusters.len() as f64
}

/// The silhouettes of many groupings of the same cells, which share one matrix product.
pub struct CellSilhouettes<'a> {
    cells: &'a [u32],
    sizes: Vec<f32>,
    /// A row for each cell, with its sum's product with each point.
    products: Array2<f32>,
}

impl<'a> CellSilhouettes<'a> {
    pub fn new(points: ArrayView2<'_, f32>, cells: &'a [u32], count: usize) -> Self {
        let (sums, sizes) = sums_of(points, cells, count);
        let mut products = Array2::zeros((count, points.nrows()));
        ndarray::linalg::general_mat_mul(1.0, &sums, &points.t(), 0.0, &mut products);
        Self { cells, sizes, products }
    }

    pub fn of(&self, grouping: &Partition) -> f64 {
        let (products, _) = sums_of(self.products.view(), &grouping.clusters, grouping.k);
        let mut sizes = vec![0.0; grouping.k];
        (0..)
            .zip(&self.sizes)
            .for_each(|(cell, size)| sizes[grouping.cluster_of(cell) as usize] += size);
        let clusters = Vec::from_iter(self.cells.iter().map(|&cell| grouping.cluster_of(cell)));
        mean_silhouette(&products, &clusters, &sizes)
    }
}
