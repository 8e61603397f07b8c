//! Nearest rows: those with the highest dot product, which for rows of unit length is the cosine.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::dense::values;

/// Centres are compared in panels of this many, one in each lane of a vector.
pub const PANEL: usize = 16;
/// One dimension of a panel's centres.
pub type PanelLine = [f32; PANEL];

/// A thread takes so many points at a time, and holds the products of so many in registers.
const BLOCK: usize = 510;
const HELD_POINTS: usize = 5;
/// Sparse points share no dimensions, so one point's products with so many panels are held instead.
const HELD_PANELS: usize = 4;
/// A thread finds the neighbours of so many rows at a time.
const NEIGHBOUR_BLOCK: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub row: u32,
    pub product: f32,
}

impl Match {
    const NONE: Self = Self { row: 0, product: f32::MIN };
}

#[inline]
pub fn distance(cosine: f32) -> f32 {
    (1.0 - cosine).max(0.0)
}

/// Each point's nearest centre, the first of equals, and its distance. A general matrix product
/// would spend longer on packing the points than on multiplying them with a few centres.
pub fn nearest(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<(u32, f32)> {
    let found = highest_scoring(points, centres, Array1::zeros(centres.nrows()).view());
    found.into_iter().map(|best| (best.row, distance(best.product))).collect()
}

/// For each point, the centre whose product with it is highest, once the centre's offset is added.
pub fn highest_scoring(
    points: ArrayView2<'_, f32>,
    centres: ArrayView2<'_, f32>,
    offsets: ArrayView1<'_, f32>,
) -> Vec<Match> {
    let mut panels: Vec<PanelLine> = Vec::new();
    for (panel, offsets) in
        centres.axis_chunks_iter(Axis(0), PANEL).zip(offsets.axis_chunks_iter(Axis(0), PANEL))
    {
        // The offsets are a panel's first line. Spare lanes repeat the last centre.
        for line in [offsets.view()].into_iter().chain(panel.columns()) {
            panels.push(std::array::from_fn(|lane| line[lane.min(line.len() - 1)]));
        }
    }
    let mut found = vec![Match::NONE; points.nrows()];
    found.par_chunks_mut(BLOCK).enumerate().for_each(|(block, found)| {
        dispatch!(Level::new(), simd => {
            let firsts = (block * BLOCK..).step_by(HELD_POINTS);
            for (first, found) in firsts.zip(found.chunks_mut(HELD_POINTS)) {
                let last = found.len() - 1;
                let held = std::array::from_fn(|index| values(points.row(first + index.min(last))));
                found.copy_from_slice(&nearest_to_held(simd, held, &panels)[..=last]);
            }
        })
    });
    found
}

/// The sum of the distances that [`nearest`] found.
pub fn loss(nearest: &[(u32, f32)]) -> f64 {
    nearest.iter().map(|&(_, distance)| f64::from(distance)).sum()
}

#[inline(always)]
fn nearest_to_held<S: Simd>(
    simd: S,
    points: [&[f32]; HELD_POINTS],
    panels: &[PanelLine],
) -> [Match; HELD_POINTS] {
    let dimensions = points[0].len();
    let points = points.map(|point| &point[..dimensions]);
    let mut best = [Match::NONE; HELD_POINTS];
    for (number, panel) in panels.chunks_exact(1 + dimensions).enumerate() {
        let mut products = [f32x16::load_array_ref(simd, &panel[0]); HELD_POINTS];
        for (dimension, line) in panel[1..][..dimensions].iter().enumerate() {
            let line = f32x16::load_array_ref(simd, line);
            for (product, point) in products.iter_mut().zip(&points) {
                *product = line.mul_add(point[dimension], *product);
            }
        }
        for (best, products) in best.iter_mut().zip(products) {
            keep_highest(best, number, [products]);
        }
    }
    best
}

/// The centre nearest to one sparse point, the first of equals. `centres` has a line for each of
/// so many `panels` in the first dimension, then in the second, and so on.
#[inline(always)]
pub fn nearest_to_sparse<S: Simd>(
    simd: S,
    point: &[(u32, f32)],
    centres: &[PanelLine],
    panels: usize,
) -> Match {
    let mut best = Match::NONE;
    for first in (0..panels).step_by(HELD_PANELS) {
        let lines = &centres[first..];
        match panels - first {
            1 => keep_highest(&mut best, first, products::<S, 1>(simd, point, lines, panels)),
            2 => keep_highest(&mut best, first, products::<S, 2>(simd, point, lines, panels)),
            3 => keep_highest(&mut best, first, products::<S, 3>(simd, point, lines, panels)),
            _ => keep_highest(
                &mut best,
                first,
                products::<S, HELD_PANELS>(simd, point, lines, panels),
            ),
        }
    }
    best
}

#[inline(always)]
fn products<S: Simd, const PANELS: usize>(
    simd: S,
    point: &[(u32, f32)],
    lines: &[PanelLine],
    stride: usize,
) -> [f32x16<S>; PANELS] {
    let mut products = [f32x16::splat(simd, 0.0); PANELS];
    for &(dimension, value) in point {
        let lines = &lines[dimension as usize * stride..][..PANELS];
        for (product, line) in products.iter_mut().zip(lines) {
            *product = f32x16::load_array_ref(simd, line).mul_add(value, *product);
        }
    }
    products
}

/// Replaces `best` if a centre of these panels, at most four, has a higher product.
#[inline(always)]
fn keep_highest<S: Simd, const PANELS: usize>(
    best: &mut Match,
    first_panel: usize,
    products: [f32x16<S>; PANELS],
) {
    let mut maxima = products[0];
    for &panel in &products[1..] {
        maxima = maxima.max(panel);
    }
    let highest = maxima.reduce_max();
    if highest > best.product {
        let mut equal_lanes = 0_u64;
        for (number, panel) in products.iter().enumerate() {
            equal_lanes |= panel.simd_eq(highest).to_bitmask() << (number * PANEL);
        }
        let row = (first_panel * PANEL) as u32 + equal_lanes.trailing_zeros();
        *best = Match { row, product: highest };
    }
}

/// For each row, up to `count` other rows whose product with it is above 0, the highest first.
/// Among equals, those that follow it come first, so that equal rows do not all choose the same few.
pub fn nearest_others(rows: ArrayView2<'_, f32>, count: usize) -> Vec<Vec<Match>> {
    let blocks = rows.axis_chunks_iter(Axis(0), NEIGHBOUR_BLOCK).into_par_iter().enumerate();
    let search = |(number, block): (usize, ArrayView2<'_, f32>)| {
        let products = block.dot(&rows.t());
        let numbered = (number * NEIGHBOUR_BLOCK..).zip(products.outer_iter());
        Vec::from_iter(numbered.map(|(row, products)| highest_others(products, row, count)))
    };
    blocks.flat_map_iter(search).collect()
}

fn highest_others(products: ArrayView1<'_, f32>, row: usize, count: usize) -> Vec<Match> {
    let mut best: Vec<Match> = Vec::with_capacity(count + 1);
    let mut threshold = 0.0;
    for other in (row + 1..products.len()).chain(0..row) {
        let product = products[other];
        if product > threshold {
            let rank = best.partition_point(|known| known.product >= product);
            best.insert(rank, Match { row: other as u32, product });
            best.truncate(count);
            threshold = best.get(count - 1).map_or(0.0, |last| last.product);
        }
    }
    best
}
