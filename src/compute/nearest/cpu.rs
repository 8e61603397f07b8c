//! Nearest rows on all cores, with SIMD.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use ndarray::{Array1, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::{Match, Matches};
use crate::compute::dense::values;
use crate::compute::simd::InstructionSet;

/// Centres are compared in panels of this many, one in each lane of a vector.
pub const PANEL: usize = 16;
/// One dimension of a panel's centres.
pub type PanelLine = [f32; PANEL];

/// A thread takes so many points at a time, and holds the products of so many in registers.
const BLOCK: usize = 510;
const HELD_POINTS: usize = 5;
/// Sparse points share no dimensions, so one point's products with so many panels are held instead.
const HELD_PANELS: usize = 4;
/// A thread finds the neighbours of so many rows at a time, among so many panels as its cache holds.
const NEIGHBOUR_BLOCK: usize = 120;
const CACHED_PANELS: usize = 24;

const NO_CENTRE: Match = Match { row: 0, product: f32::MIN };

/// A general matrix product would spend longer on packing the points than on multiplying them with
/// a few centres, so only the centres are packed. Their offsets are a panel's first line, and spare
/// lanes repeat the last centre.
fn panels_of(centres: ArrayView2<'_, f32>, offsets: ArrayView1<'_, f32>) -> Vec<PanelLine> {
    let lines = 1 + centres.ncols();
    let mut panels = vec![[0.0; PANEL]; centres.nrows().div_ceil(PANEL) * lines];
    for (number, panel) in panels.chunks_exact_mut(lines).enumerate() {
        for lane in 0..PANEL {
            let centre = (number * PANEL + lane).min(centres.nrows() - 1);
            panel[0][lane] = offsets[centre];
            panel[1..]
                .iter_mut()
                .zip(centres.row(centre))
                .for_each(|(line, &value)| line[lane] = value);
        }
    }
    panels
}

/// For each point, the centre whose product with it is highest, once the centre's offset is added.
pub fn highest_scoring(
    points: ArrayView2<'_, f32>,
    centres: ArrayView2<'_, f32>,
    offsets: ArrayView1<'_, f32>,
) -> Vec<Match> {
    let panels = panels_of(centres, offsets);
    let mut found = vec![NO_CENTRE; points.nrows()];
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

#[inline(always)]
fn nearest_to_held<S: Simd>(
    simd: S,
    points: [&[f32]; HELD_POINTS],
    panels: &[PanelLine],
) -> [Match; HELD_POINTS] {
    let mut best = [NO_CENTRE; HELD_POINTS];
    for_each_panel(
        simd,
        points,
        panels,
        #[inline(always)]
        |number, products| {
            for (best, products) in best.iter_mut().zip(products) {
                keep_highest(best, number, [products]);
            }
        },
    );
    best
}

/// Gives `take` each panel's number, and its products with each of the points.
#[inline(always)]
fn for_each_panel<S: Simd>(
    simd: S,
    points: [&[f32]; HELD_POINTS],
    panels: &[PanelLine],
    mut take: impl FnMut(usize, [f32x16<S>; HELD_POINTS]),
) {
    let lines = 1 + points[0].len();
    let (count, mut number) = (panels.len() / lines, 0);
    // Where a line fits one register, it takes two panels to keep the multipliers busy.
    while S::f32s::LEN == PANEL && number + 2 <= count {
        for products in panel_products::<S, 2>(simd, points, &panels[number * lines..]) {
            take(number, products);
            number += 1;
        }
    }
    for number in number..count {
        take(number, panel_products::<S, 1>(simd, points, &panels[number * lines..])[0]);
    }
}

#[inline(always)]
fn panel_products<S: Simd, const PANELS: usize>(
    simd: S,
    points: [&[f32]; HELD_POINTS],
    panels: &[PanelLine],
) -> [[f32x16<S>; HELD_POINTS]; PANELS] {
    let dimensions = points[0].len();
    let points = points.map(|point| &point[..dimensions]);
    let (mut products, mut lines) =
        ([[f32x16::splat(simd, 0.0); HELD_POINTS]; PANELS], [&panels[..0]; PANELS]);
    for panel in 0..PANELS {
        let first = panel * (1 + dimensions);
        products[panel] = [f32x16::load_array_ref(simd, &panels[first]); HELD_POINTS];
        lines[panel] = &panels[first + 1..][..dimensions];
    }
    for dimension in 0..dimensions {
        for (products, lines) in products.iter_mut().zip(&lines) {
            let line = f32x16::load_array_ref(simd, &lines[dimension]);
            for (product, point) in products.iter_mut().zip(&points) {
                *product = line.mul_add(point[dimension], *product);
            }
        }
    }
    products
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
    let mut best = NO_CENTRE;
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

pub fn nearest_others(
    rows: ArrayView2<'_, f32>,
    groups: &[Range<usize>],
    count: usize,
    instructions: InstructionSet,
) -> Matches {
    let mut matches = Matches::absent(rows.nrows(), count);
    let mut rest = &mut matches.all[..];
    let claim =
        |group: &Range<usize>| rest.split_off_mut(..group.len() * count).unwrap_or_default();
    Vec::from_iter(groups.iter().map(claim)).into_par_iter().zip(groups).for_each(|(best, group)| {
        let members = rows.slice_axis(Axis(0), group.clone().into());
        let panels = panels_of(members, Array1::zeros(group.len()).view());
        best.par_chunks_mut(NEIGHBOUR_BLOCK * count).enumerate().for_each(|(block, best)| {
            let first = block * NEIGHBOUR_BLOCK;
            dispatch!(instructions.level(), simd => search(simd, members, &panels, first, best, count));
            let found = best.iter_mut().filter(|found| found.row != Match::ABSENT.row);
            found.for_each(|found| found.row += group.start as u32);
        });
    });
    matches
}

/// Fills `best` for the rows from `first` on.
#[inline(always)]
fn search<S: Simd>(
    simd: S,
    rows: ArrayView2<'_, f32>,
    panels: &[PanelLine],
    first: usize,
    best: &mut [Match],
    count: usize,
) {
    let lines = 1 + rows.ncols();
    for (part, panels) in panels.chunks(CACHED_PANELS * lines).enumerate() {
        let firsts = (first..).step_by(HELD_POINTS);
        for (first, best) in firsts.zip(best.chunks_mut(HELD_POINTS * count)) {
            let last = first + best.len() / count - 1;
            let held = std::array::from_fn(|index| values(rows.row((first + index).min(last))));
            for_each_panel(
                simd,
                held,
                panels,
                #[inline(always)]
                |number, products| {
                    let number = part * CACHED_PANELS + number;
                    for ((row, best), products) in
                        (first..).zip(best.chunks_mut(count)).zip(products)
                    {
                        let least = best[count - 1].product.max(f32::MIN_POSITIVE);
                        let mut lanes = products.simd_ge(least).to_bitmask();
                        while lanes != 0 {
                            let lane = lanes.trailing_zeros() as usize;
                            lanes &= lanes - 1;
                            let other = number * PANEL + lane;
                            if other != row && other < rows.nrows() {
                                let found =
                                    Match { row: other as u32, product: products.as_slice()[lane] };
                                found.offer_to(best, row as u32);
                            }
                        }
                    }
                },
            );
        }
    }
}
