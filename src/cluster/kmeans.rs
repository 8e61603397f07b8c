//! k-means on rows of unit length. Zero rows take no part, and get no cluster.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::rand_core::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::points::spread_seeds;
use crate::compute::Backend;
use crate::compute::dense::{is_zero, normalise, select};
use crate::compute::groups::sums_of;
use crate::compute::nearest::{nearest, nearest_centres};
use crate::compute::rng::{Purpose, sequence};
use crate::error::Result;
use crate::graph::MISSING;

pub const TRIES: u32 = 4;
const SAMPLE_ROUNDS: usize = 30;
const FINAL_ROUNDS: usize = 3;
/// Merging takes cubic time.
const MOST_MERGED: usize = 600;

/// So many rows stand for all in a search for `k` clusters.
pub fn sample_size(k: usize) -> usize {
    (100 * k).clamp(8192, 32_768).max(2 * k)
}

/// At most so many of the `seen` rows, at random.
pub fn sample_among(seen: &[u32], count: usize, seed: u64) -> Vec<u32> {
    seen.sample(&mut sequence(seed, Purpose::Means, u32::MAX), count).copied().collect()
}

/// A sample of the points that are not zero, which suits `k`.
pub fn sample(points: ArrayView2<'_, f32>, k: usize, seed: u64) -> Array2<f32> {
    let seen = (0..points.nrows() as u32).filter(|&row| !is_zero(points.row(row as usize)));
    select(points, &sample_among(&Vec::from_iter(seen), sample_size(k), seed))
}

/// First centres, from so many of the rows that each has about a dozen.
pub fn seeds(rows: ArrayView2<'_, f32>, k: usize, random: &mut impl Rng) -> Array2<f32> {
    let some = rows.slice(s![..;(rows.nrows() / (10 * k).max(2048)).max(1), ..]);
    some.select(Axis(0), &spread_seeds(some, k, random))
}

/// The best of several tries. There are fewer than `k` clusters only if there are too few distinct rows.
pub fn kmeans(points: ArrayView2<'_, f32>, k: usize, tries: u32, seed: u64) -> Vec<u32> {
    kmeans_on(Backend::cpu(), points, k, tries, seed).expect("the CPU cannot fail")
}

/// The same, with the rounds over all points on `backend`.
pub fn kmeans_on(
    backend: Backend<'_>,
    points: ArrayView2<'_, f32>,
    k: usize,
    tries: u32,
    seed: u64,
) -> Result<Vec<u32>> {
    let Some(centres) = best_centres(&sample(points, k, seed), k, tries, seed) else {
        return Ok(vec![MISSING; points.nrows()]);
    };
    let mut clusters = nearest_centres(points, centres.view(), backend)?;
    for _ in 1..FINAL_ROUNDS {
        let moved = centres_of(points, &clusters, centres.nrows());
        clusters = nearest_centres(points, moved.view(), backend)?;
    }
    let unseen = clusters.iter_mut().zip(points.outer_iter()).filter(|(_, row)| is_zero(*row));
    unseen.for_each(|(cluster, _)| *cluster = MISSING);
    Ok(clusters)
}

/// Those of the best of several tries; `None` if there are no rows.
pub fn best_centres(rows: &Array2<f32>, k: usize, tries: u32, seed: u64) -> Option<Array2<f32>> {
    if rows.nrows() == 0 {
        return None;
    }
    let k = k.min(rows.nrows());
    let attempt = |number: u32| {
        let mut random = sequence(seed, Purpose::Means, number);
        // With many clusters, seeds miss some and split others. Merging a surplus mends that.
        let merges = number.is_multiple_of(2) && 3 * k <= MOST_MERGED;
        let surplus = if merges { (3 * k).min(rows.nrows()) } else { k };
        let mut centres = seeds(rows.view(), surplus, &mut random);
        if surplus > k {
            let (clusters, _) = lloyd(rows.view(), centres, SAMPLE_ROUNDS / 4);
            centres = Merger::new(rows.view(), &clusters, surplus).merge_to(k);
        }
        let (clusters, loss) = lloyd(rows.view(), centres, SAMPLE_ROUNDS);
        (loss, centres_of(rows.view(), &clusters, k))
    };
    let attempts: Vec<_> = (0..tries).into_par_iter().map(attempt).collect();
    attempts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centres)| centres)
}

/// As `points::centres`, but faster, since the rows have unit length already.
fn centres_of(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Array2<f32> {
    let (mut centres, _) = sums_of(points, clusters, k);
    normalise(&mut centres);
    centres
}

/// Lloyd's rounds, until hardly anything changes. Returns the clusters and their loss.
pub fn lloyd(
    points: ArrayView2<'_, f32>,
    mut centres: Array2<f32>,
    rounds: usize,
) -> (Vec<u32>, f64) {
    let (mut clusters, mut loss) = (Vec::new(), f64::MAX);
    for round in 0..rounds {
        if round > 0 {
            centres = centres_of(points, &clusters, centres.nrows());
        }
        let found = nearest(points, centres.view());
        clusters = found.iter().map(|found| found.0).collect();
        let earlier = std::mem::replace(&mut loss, crate::compute::nearest::loss(&found));
        if loss >= earlier * (1.0 - 5e-5) {
            break;
        }
    }
    (clusters, loss)
}

/// Merges clusters two at a time, always those that raise the loss least.
pub struct Merger {
    /// Dot products of the clusters' sums. A cluster's loss is its size less its sum's length.
    products: Array2<f32>,
    sums: Array2<f32>,
    alive: Vec<usize>,
}

impl Merger {
    pub fn new(points: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Self {
        let (sums, _) = sums_of(points, clusters, k);
        Self { products: sums.dot(&sums.t()), sums, alive: (0..k).collect() }
    }

    /// The centres once `k` clusters are left.
    pub fn merge_to(&mut self, k: usize) -> Array2<f32> {
        while self.alive.len() > k {
            let squares = self.products.diag().to_vec();
            let lengths = Vec::from_iter(squares.iter().map(|square| square.sqrt()));
            let cost = |&(a, b): &(usize, usize)| {
                lengths[a] + lengths[b]
                    - (squares[a] + squares[b] + 2.0 * self.products[(b, a)]).max(0.0).sqrt()
            };
            let pairs =
                (0..self.alive.len()).flat_map(|at| self.alive[..at].iter().map(move |&a| (a, at)));
            let pairs = pairs.map(|(a, at)| (a, self.alive[at])).map(|pair| (cost(&pair), pair));
            let (_, (kept, gone)) =
                pairs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("two clusters are left");
            self.alive.retain(|&cluster| cluster != gone);
            let sum = &self.sums.row(kept) + &self.sums.row(gone);
            self.sums.row_mut(kept).assign(&sum);
            let products = self.sums.dot(&sum);
            self.products.row_mut(kept).assign(&products);
            self.products.column_mut(kept).assign(&products);
        }
        let mut centres = self.sums.select(Axis(0), &self.alive);
        normalise(&mut centres);
        centres
    }
}
