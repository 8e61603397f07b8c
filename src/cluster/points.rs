//! Points of unit length, whose distance is 1 less their cosine.

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::RngExt;
use rand::rand_core::Rng;
use rayon::prelude::*;

use crate::best::best;
use crate::compute::compact::Compact;
use crate::compute::dense::{dot, length, normalise, values};
use crate::compute::groups::weighted_sums;
use crate::compute::nearest::distance;

/// These rows of `vectors`, scaled to unit length. A zero row stays zero.
pub fn unit_rows(vectors: &Array2<f32>, rows: &[u32]) -> Array2<f32> {
    let mut points = Array2::zeros((rows.len(), vectors.ncols()));
    points.outer_iter_mut().into_par_iter().zip(rows).for_each(|(mut point, &row)| {
        let row = vectors.row(row as usize);
        point.scaled_add(length(row).max(f32::MIN_POSITIVE).recip(), &row);
    });
    points
}

/// With a `centre` of unit length; 0 for a zero row.
pub fn cosine(row: ArrayView1<'_, f32>, centre: ArrayView1<'_, f32>) -> f32 {
    dot(values(row), values(centre)) / length(row).max(1e-12)
}

/// Each cluster's rows. Those whose cluster is not below `k` are in none.
pub fn members(clusters: &[u32], k: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); k];
    for (row, &cluster) in (0..).zip(clusters) {
        if let Some(members) = members.get_mut(cluster as usize) {
            members.push(row);
        }
    }
    members
}

/// Each cluster's mean direction, at unit length. The rows may have any length.
pub fn centres(vectors: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Array2<f32> {
    let (mut centres, _) =
        weighted_sums(vectors, clusters, k, |row| length(row).max(1e-12).recip());
    normalise(&mut centres);
    centres
}

/// Each cluster's exact medoid; 0 for an empty one. Under cosine distance that is the member most
/// in line with the members' mean direction, so it takes linear time.
pub fn medoids(vectors: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Vec<u32> {
    let centres = centres(vectors, clusters, k);
    let closeness = |row: u32, cluster| cosine(vectors.row(row as usize), centres.row(cluster));
    closest_members(clusters, k, closeness)
}

/// The same, for rows of unit length.
pub fn compact_medoids(vectors: &Compact, clusters: &[u32], k: usize) -> Vec<u32> {
    let centres = vectors.centres(clusters, k);
    let cosines = vectors.products(clusters.len(), |row| {
        let cluster = clusters[row] as usize;
        (cluster < k).then(|| (row as u32, centres.row(cluster)))
    });
    closest_members(clusters, k, |row, _| cosines[row as usize])
}

fn closest_members(
    clusters: &[u32],
    k: usize,
    closeness: impl Fn(u32, usize) -> f32 + Sync,
) -> Vec<u32> {
    let central = |(cluster, members): (usize, Vec<u32>)| {
        best(members, |&row| closeness(row, cluster)).unwrap_or(0)
    };
    members(clusters, k).into_par_iter().enumerate().map(central).collect()
}

pub fn distances_to(points: ArrayView2<'_, f32>, point: ArrayView1<'_, f32>) -> Vec<f32> {
    let (mut distances, point) = (vec![0.0; points.nrows()], values(point));
    dispatch!(Level::new(), _ => {
        for (row, found) in points.outer_iter().zip(&mut distances) {
            *found = distance(dot(values(row), point));
        }
    });
    distances
}

/// k distinct points, each drawn in proportion to its distance from the earlier ones (k-means++).
pub fn spread_seeds(points: ArrayView2<'_, f32>, k: usize, random: &mut impl Rng) -> Vec<usize> {
    // Above 0, so that points which coincide with a seed can still be drawn.
    const LEAST: f32 = 1e-9;
    let mut weights = vec![2.0_f32; points.nrows()];
    let draw = |_| {
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let mut rest = random.random::<f64>() * total;
        let unchosen = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        let reached = unchosen.take_while(|(_, weight)| {
            let before = rest;
            rest -= f64::from(**weight);
            before >= 0.0
        });
        let (seed, _) = reached.last().expect("k is at most the number of points");
        for (weight, distance) in weights.iter_mut().zip(distances_to(points, points.row(seed))) {
            *weight = weight.min(distance.max(LEAST));
        }
        weights[seed] = 0.0;
        seed
    };
    (0..k).map(draw).collect()
}
