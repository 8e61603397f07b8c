//! The nearest of a few rows, by cosine.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;

/// A thread takes so many points at a time, and holds the products of so many in registers.
const BLOCK: usize = 510;
const HELD: usize = 5;
const LANES: usize = 16;

#[inline]
pub fn distance(cosine: f32) -> f32 {
    (1.0 - cosine).max(0.0)
}

pub(super) fn values<'a>(row: ArrayView1<'a, f32>) -> &'a [f32] {
    row.to_slice().expect("rows are contiguous")
}

/// Each point's nearest centre, the first of equals, and its distance. A general matrix product
/// would spend longer on packing the points than on multiplying them with a few centres.
pub fn nearest(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<(u32, f32)> {
    // Each panel holds 16 centres, a dimension at a time. Spare places repeat the last centre.
    let (last, dimensions) = (centres.nrows() - 1, centres.ncols());
    let line = |at: usize| {
        std::array::from_fn(|lane| {
            centres[((at / dimensions * LANES + lane).min(last), at % dimensions)]
        })
    };
    let panels: Vec<[f32; LANES]> = (0..(last / LANES + 1) * dimensions).map(line).collect();
    let mut found = vec![(0, 0.0); points.nrows()];
    found.par_chunks_mut(BLOCK).enumerate().for_each(|(block, found)| {
        dispatch!(Level::new(), simd => {
            for (first, found) in (block * BLOCK..).step_by(HELD).zip(found.chunks_mut(HELD)) {
                let rows = std::array::from_fn(|at| values(points.row(first + at.min(found.len() - 1))));
                found.copy_from_slice(&nearest_of_few(simd, rows, &panels)[..found.len()]);
            }
        })
    });
    found
}

/// The sum of the distances that [`nearest`] found.
pub fn loss(nearest: &[(u32, f32)]) -> f64 {
    nearest.iter().map(|found| f64::from(found.1)).sum()
}

#[inline(always)]
fn nearest_of_few<S: Simd>(
    simd: S,
    rows: [&[f32]; HELD],
    panels: &[[f32; LANES]],
) -> [(u32, f32); HELD] {
    let (dimensions, mut best) = (rows[0].len(), [(0, f32::MIN); HELD]);
    let rows = rows.map(|row| &row[..dimensions]);
    for (first, panel) in (0..).step_by(LANES).zip(panels.chunks_exact(dimensions)) {
        let mut sums = [f32x16::splat(simd, 0.0); HELD];
        for (dimension, line) in panel.iter().enumerate() {
            let line = f32x16::load_array_ref(simd, line);
            for (sum, row) in sums.iter_mut().zip(&rows) {
                *sum = line.mul_add(row[dimension], *sum);
            }
        }
        for (best, sum) in best.iter_mut().zip(sums) {
            let highest = sum.reduce_max();
            if highest > best.1 {
                *best = (first + sum.simd_eq(highest).to_bitmask().trailing_zeros(), highest);
            }
        }
    }
    best.map(|(centre, cosine)| (centre, distance(cosine)))
}
