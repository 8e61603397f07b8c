//! Nearest rows: those with the highest dot product, which for rows of unit length is the cosine.

mod cpu;
mod gpu;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, CowArray, Ix2, s};

pub use cpu::{PANEL, highest_scoring, nearest_to_sparse};

use super::vectors::DeviceRows;
use super::{Backend, dense};
use crate::error::Result;

/// The search that every shader for nearest rows includes.
pub const WGSL: &str = include_str!("../../../shaders/nearest.wgsl");
/// Between rows of unit length, no back end's rounding moves a product by half of this.
const ROUNDING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Match {
    pub row: u32,
    pub product: f32,
}

impl Match {
    /// Fills the ranks for which no row has a product above 0.
    pub const ABSENT: Self = Self { row: u32::MAX, product: 0.0 };

    /// Puts it among the `best` matches of row `origin`, if it belongs there. Among equals, the rows
    /// that follow `origin` come first, so that equal rows do not all choose the same few.
    #[inline]
    pub fn offer_to(self, best: &mut [Self], origin: u32) {
        let is_before = |known: Self| {
            let is_nearer = known.row != Self::ABSENT.row
                && self.row.wrapping_sub(origin) < known.row.wrapping_sub(origin);
            self.product > known.product || self.product == known.product && is_nearer
        };
        let mut rank = best.len();
        while rank > 0 && is_before(best[rank - 1]) {
            if rank < best.len() {
                best[rank] = best[rank - 1];
            }
            rank -= 1;
            best[rank] = self;
        }
    }
}

/// Up to `count` matches for each of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Matches {
    pub all: Vec<Match>,
    pub count: usize,
}

impl Matches {
    pub fn absent(rows: usize, count: usize) -> Self {
        Self { all: vec![Match::ABSENT; rows * count], count }
    }

    /// The highest first.
    pub fn of(&self, row: usize) -> &[Match] {
        let ranks = &self.all[row * self.count..][..self.count];
        &ranks[..ranks.partition_point(|found| found.row != Match::ABSENT.row)]
    }
}

#[inline]
pub fn distance(cosine: f32) -> f32 {
    (1.0 - cosine).max(0.0)
}

/// Each point's nearest centre, the first of equals, and its distance; on the CPU.
pub fn nearest(points: ArrayView2<'_, f32>, centres: ArrayView2<'_, f32>) -> Vec<(u32, f32)> {
    let found = highest_scoring(points, centres, Array1::zeros(centres.nrows()).view());
    found.into_iter().map(|best| (best.row, distance(best.product))).collect()
}

/// The sum of the distances that [`nearest`] found.
pub fn loss(nearest: &[(u32, f32)]) -> f64 {
    nearest.iter().map(|&(_, distance)| f64::from(distance)).sum()
}

/// Each point's nearest centre, on any back end.
pub fn nearest_centres(
    points: ArrayView2<'_, f32>,
    centres: ArrayView2<'_, f32>,
    backend: Backend<'_>,
) -> Result<Vec<u32>> {
    Points::new(points.view(), backend)?
        .best_centres(centres, Array1::zeros(centres.nrows()).view())
}

/// Rows of at most unit length, which stay on the device for many searches.
pub struct Points<'a> {
    pub rows: CowArray<'a, f32, Ix2>,
    backend: Backend<'a>,
    /// With a last column of ones, which the centres' offsets multiply.
    uploaded: Option<DeviceRows>,
}

fn with_column(rows: ArrayView2<'_, f32>, last: impl Fn(usize) -> f32 + Sync) -> Array2<f32> {
    dense::from_blocks(rows.nrows(), (rows.ncols() + 1).next_multiple_of(4), |range, mut block| {
        for (row, mut values) in range.zip(block.outer_iter_mut()) {
            values.slice_mut(s![..rows.ncols()]).assign(&rows.row(row));
            values[rows.ncols()] = last(row);
        }
    })
}

impl<'a> Points<'a> {
    pub fn new(rows: impl Into<CowArray<'a, f32, Ix2>>, backend: Backend<'a>) -> Result<Self> {
        let rows = rows.into();
        let uploaded = match backend {
            Backend::Gpu(device) => {
                Some(DeviceRows::upload(device, with_column(rows.view(), |_| 1.0).view())?)
            }
            Backend::Cpu(_) | Backend::Reference => None,
        };
        Ok(Self { rows, backend, uploaded })
    }

    /// Those of [`highest_scoring`]. The CPU settles what rounding could decide, so the answer is the
    /// same on every back end, and a cut does not depend on where it is made.
    pub fn best_centres(
        &self,
        centres: ArrayView2<'_, f32>,
        offsets: ArrayView1<'_, f32>,
    ) -> Result<Vec<u32>> {
        let on_cpu = |points: ArrayView2<'_, f32>| {
            Vec::from_iter(
                highest_scoring(points, centres, offsets).into_iter().map(|best| best.row),
            )
        };
        if let Backend::Cpu(_) = self.backend {
            return Ok(on_cpu(self.rows.view()));
        }
        let extended = with_column(centres, |centre| offsets[centre]);
        let two_best = match (self.backend, &self.uploaded) {
            (Backend::Gpu(device), Some(points)) => {
                let ranges = vec![[0, centres.nrows() as u32]; points.rows];
                let centres = DeviceRows::upload(device, extended.view())?;
                gpu::search(device, points, Some(&centres), &ranges, 2)?
            }
            _ => {
                let points = with_column(self.rows.view(), |_| 1.0);
                reference(points.view(), extended.view(), 2, |_| (0..centres.nrows(), None))
            }
        };
        let margin = ROUNDING * extended.outer_iter().map(dense::length).fold(1.0, f32::max);
        let (pairs, _) = two_best.all.as_chunks::<2>();
        let mut found = Vec::from_iter(pairs.iter().map(|[best, _]| best.row));
        let is_clear = |[best, next]: [Match; 2]| {
            best.product - next.product > margin && (best.row as usize) < centres.nrows()
        };
        let close = Vec::from_iter((0..pairs.len()).filter(|&point| !is_clear(pairs[point])));
        for (&point, centre) in close.iter().zip(on_cpu(self.rows.select(Axis(0), &close).view())) {
            found[point] = centre;
        }
        Ok(found)
    }
}

/// For each row, up to `count` others of its group whose product with it is above 0. The `groups`
/// follow each other, and cover all rows.
pub fn nearest_others(
    rows: ArrayView2<'_, f32>,
    groups: &[Range<usize>],
    count: usize,
    backend: Backend<'_>,
) -> Result<Matches> {
    let group_of = |row: usize| groups[groups.partition_point(|group| group.end <= row)].clone();
    match backend {
        Backend::Reference => Ok(reference(rows, rows, count, |row| (group_of(row), Some(row)))),
        Backend::Cpu(instructions) => Ok(cpu::nearest_others(rows, groups, count, instructions)),
        Backend::Gpu(device) => {
            let ranges = (0..rows.nrows()).map(group_of);
            let ranges = Vec::from_iter(ranges.map(|group| [group.start as u32, group.end as u32]));
            gpu::search(device, &DeviceRows::upload(device, rows)?, None, &ranges, count)
        }
    }
}

/// By sorting all products, in double precision. `search_of` gives a point's candidates, and its
/// number among them if it is one; a match's product must then be above 0.
fn reference(
    points: ArrayView2<'_, f32>,
    candidates: ArrayView2<'_, f32>,
    count: usize,
    search_of: impl Fn(usize) -> (Range<usize>, Option<usize>),
) -> Matches {
    let candidates = candidates.mapv(f64::from);
    let best_of = |(number, point): (usize, ArrayView1<'_, f32>)| {
        let (point, (range, origin)) = (point.mapv(f64::from), search_of(number));
        let first = origin.map_or(range.start, |origin| origin + 1);
        let others = (first..range.end).chain(range.start..origin.unwrap_or(range.start));
        let mut ranked = Vec::from_iter(others.map(|row| (row, point.dot(&candidates.row(row)))));
        ranked.retain(|&(_, product)| product > 0.0 || origin.is_none());
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let found = |(row, product)| Match { row: row as u32, product: product as f32 };
        ranked.into_iter().map(found).chain(std::iter::repeat(Match::ABSENT)).take(count)
    };
    Matches { all: points.outer_iter().enumerate().flat_map(best_of).collect(), count }
}
