//! Batch training on explicit features. An epoch finds every node's winner, and then moves each
//! prototype to the mean of the nodes, weighted by their winners' pull on it.
//!
//! The sums are integers, so they do not depend on the order in which nodes are added.

mod cpu;
mod gpu;

use ndarray::{Array1, Array2, Axis, s};

use super::grid::Neighbourhood;
use super::prototypes::Prototypes;
use super::weights::Weights;
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::{NodeId, SparseRows};
use crate::progress::Observer;
use crate::views::map::Geometry;

pub const EPOCHS: u32 = 30;
/// The tables of an epoch have a multiple of this many columns.
const UNIT_BLOCK: usize = crate::compute::nearest::PANEL;

/// All views' features side by side, and a last one that is always 1. Its products are the units'
/// constants, and its sums their counts.
pub struct Points {
    rows: SparseRows,
    /// What a value is multiplied by before it is rounded and added: a power of two.
    scale: f32,
    /// For each view, the sum of its squared values.
    squares: Vec<f64>,
}

/// What an epoch finds.
#[derive(Debug, PartialEq)]
pub struct Tally {
    pub winners: Vec<u32>,
    /// For each unit, a sum for each feature.
    sums: Vec<i64>,
}

/// Finds the winners on one back end.
pub enum Tallier<'a> {
    Reference(&'a Points),
    Cpu(&'a Points, crate::compute::simd::InstructionSet),
    Gpu(Box<gpu::GpuTallier<'a>>),
}

impl Points {
    /// Every view must be one of features.
    pub fn new(views: &[Prototypes<'_>]) -> Self {
        let features = views.iter().map(|view| match view.geometry {
            Geometry::Features(rows) => rows,
            Geometry::Dissimilarities(_) => unreachable!("the batch form is built with features"),
        });
        let features: Vec<&SparseRows> = features.collect();
        let width = features.iter().map(|rows| rows.width()).sum::<usize>();
        let (mut rows, mut row) = (SparseRows::new(width + 1), Vec::new());
        let (mut squares, mut largest) = (vec![0.0; views.len()], 1.0_f32);
        for node in 0..features[0].row_count() as NodeId {
            let mut first = 0;
            for (view, squares) in features.iter().zip(&mut squares) {
                for &(feature, value) in view.row(node) {
                    row.push((first + feature, value));
                    *squares += f64::from(value).powi(2);
                    largest = largest.max(value.abs());
                }
                first += view.width() as u32;
            }
            rows.push(row.drain(..).chain([(first, 1.0)]));
        }
        Self { rows, scale: (24.0 - largest.log2().ceil()).exp2(), squares }
    }

    /// A row for each feature and a column for each unit. A node's product with a column is its
    /// distance from that unit, less a constant of its own.
    fn table(views: &[Prototypes<'_>], weights: &[f64]) -> Array2<f32> {
        let units = views[0].table.ncols();
        let width = views.iter().map(|view| view.table.nrows()).sum::<usize>();
        let mut table = Array2::zeros((width + 1, units.next_multiple_of(UNIT_BLOCK)));
        let (mut rows, mut constants) = (table.outer_iter_mut(), Array1::zeros(units));
        // Early prototypes are nearly equal, and only their differences fit single precision.
        let mut put = |values: Array1<f64>| {
            let mean = values.mean().unwrap_or(0.0);
            let mut row = rows.next().expect("a row for each feature");
            row.iter_mut().zip(values).for_each(|(cell, value)| *cell = (value - mean) as f32);
        };
        for (view, &weight) in views.iter().zip(weights) {
            view.table.outer_iter().for_each(|row| put(-2.0 * weight * &row));
            constants.scaled_add(weight, &view.squares());
        }
        put(constants);
        table.slice_mut(s![width, units..]).fill(1e30);
        table
    }
}

impl<'a> Tallier<'a> {
    pub fn new(points: &'a Points, units: usize, backend: Backend<'a>) -> Result<Self> {
        Ok(match backend {
            Backend::Reference => Self::Reference(points),
            Backend::Cpu(instructions) => Self::Cpu(points, instructions),
            Backend::Gpu(device) => {
                Self::Gpu(Box::new(gpu::GpuTallier::new(points, units, device)?))
            }
        })
    }

    pub fn tally(&self, views: &[Prototypes<'_>], weights: &[f64]) -> Result<Tally> {
        let units = views[0].table.ncols();
        match self {
            Self::Reference(points) => Ok(reference(points, views, weights)),
            Self::Cpu(points, instructions) => {
                Ok(cpu::tally(points, Points::table(views, weights), units, *instructions))
            }
            Self::Gpu(tallier) => tallier.tally(&Points::table(views, weights)),
        }
    }
}

/// From the distances themselves, in double precision.
fn reference(points: &Points, views: &[Prototypes<'_>], weights: &[f64]) -> Tally {
    let (width, nodes) =
        (points.rows.width(), Vec::from_iter(0..points.rows.row_count() as NodeId));
    let mut tally = Tally { winners: Vec::new(), sums: vec![0; views[0].table.ncols() * width] };
    for block in nodes.chunks(1024) {
        for (&node, distances) in block.iter().zip(super::distances(views, weights, block).rows()) {
            let winner = super::prototypes::winner(distances.iter().copied());
            tally.winners.push(winner as u32);
            for &(feature, value) in points.rows.row(node) {
                tally.sums[winner * width + feature as usize] += (value * points.scale) as i64;
            }
        }
    }
    tally
}

/// Moves the prototypes. Returns each view's mean distortion, weighted by the pulls, and the mean
/// sum of the pulls.
pub fn update(
    views: &mut [Prototypes<'_>],
    points: &Points,
    tally: &Tally,
    neighbourhood: &Neighbourhood,
    progress: f64,
) -> (Vec<f64>, f64) {
    let (units, width) = (neighbourhood.units(), points.rows.width());
    let sum = |(feature, unit)| tally.sums[unit * width + feature] as f64 / f64::from(points.scale);
    let sums = Array2::from_shape_fn((width, units), sum);
    let pulls = (0..units).flat_map(|winner| neighbourhood.pulls(winner, progress));
    let pulls = Array2::from_shape_vec((units, units), pulls.collect()).expect("one for each pair");
    let (totals, nodes) = (pulls.sum_axis(Axis(1)), sums.row(width - 1).sum());
    let mean_pull = totals.dot(&sums.row(width - 1)) / nodes;
    let (pulled, shared) = (sums.dot(&pulls), (&sums / &totals).dot(&pulls));

    let (mut first, mut gradients) = (0, Vec::new());
    for (view, squares) in views.iter_mut().zip(&points.squares) {
        let features = s![first..first + view.table.nrows(), ..];
        let products = (&shared.slice(features) * &view.table).sum();
        let distortion = squares - 2.0 * products + view.squares().dot(&shared.row(width - 1));
        gradients.push(mean_pull * distortion / nodes);
        for (unit, &count) in pulled.row(width - 1).iter().enumerate() {
            if count > 0.0 {
                view.table.column_mut(unit).assign(&(&pulled.slice(features).column(unit) / count));
            }
        }
        first += view.table.nrows();
    }
    (gradients, mean_pull)
}

pub fn train(
    views: &mut [Prototypes<'_>],
    weights: &mut Weights,
    neighbourhood: &Neighbourhood,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<()> {
    let points = Points::new(views);
    let tallier = Tallier::new(&points, neighbourhood.units(), backend)?;
    let nodes = points.rows.row_count() as f64;
    for epoch in 0..EPOCHS {
        observer.advance(epoch.into(), EPOCHS.into(), "epochs")?;
        let tally = tallier.tally(views, &weights.current)?;
        let progress = f64::from(epoch) / f64::from(EPOCHS - 1);
        let (gradients, pull) = update(views, &points, &tally, neighbourhood, progress);
        weights.learn(&gradients, pull, neighbourhood.decay(f64::from(epoch + 1) * nodes), nodes);
        weights.record();
    }
    Ok(())
}
