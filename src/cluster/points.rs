//! Points of unit length, whose distance is 1 less their cosine.

use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;
use rand::rand_core::Rng;

/// Points meet centres this many at a time. It is fixed, so that rounding is too.
const BLOCK: usize = 512;

/// These rows of `vectors`, scaled to unit length. A zero row stays zero.
pub fn unit_rows(vectors: &Array2<f32>, rows: &[u32]) -> Array2<f32> {
    let mut points = Array2::zeros((rows.len(), vectors.ncols()));
    points.outer_iter_mut().into_par_iter().zip(rows).for_each(|(mut point, &row)| {
        let row = vectors.row(row as usize);
        point.scaled_add(row.dot(&row).sqrt().max(f32::MIN_POSITIVE).recip(), &row);
    });
    points
}

#[inline]
pub fn distance(cosine: f32) -> f32 {
    (1.0 - cosine).max(0.0)
}

/// Each point's nearest centre, the first of equals, and its distance.
pub fn nearest(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<(u32, f32)> {
    let mut found = vec![(0, 0.0); points.nrows()];
    let blocks = points.axis_chunks_iter(Axis(0), BLOCK).into_par_iter();
    blocks.zip(rayon::slice::ParallelSliceMut::par_chunks_mut(&mut found[..], BLOCK)).for_each(
        |(block, found)| {
            // A row for each centre, so that the search runs across the points, in vectors.
            let (mut best, mut cosines) = ([0; BLOCK], [f32::MIN; BLOCK]);
            for (centre, row) in
                (0..).zip(centres.dot(&block.t()).as_standard_layout().outer_iter())
            {
                let row = row.to_slice().expect("the layout is standard");
                for ((best, cosine), &own) in best.iter_mut().zip(&mut cosines).zip(row) {
                    (*best, *cosine) = if own > *cosine { (centre, own) } else { (*best, *cosine) };
                }
            }
            for (found, (best, cosine)) in found.iter_mut().zip(best.into_iter().zip(cosines)) {
                *found = (best, distance(cosine));
            }
        },
    );
    found
}

pub fn distances_to(points: ArrayView2<'_, f32>, point: ArrayView1<'_, f32>) -> Vec<f32> {
    points.dot(&point).iter().copied().map(distance).collect()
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
