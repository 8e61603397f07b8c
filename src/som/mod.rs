//! `Views -> SomMap`: the multiple-kernel self-organising map of Olteanu and Villa-Vialaneix.

pub mod batch;
pub mod check;
mod grid;
pub mod online;
pub mod prototypes;
mod settings;
mod ward;
mod weights;

use ndarray::parallel::prelude::*;
use ndarray::{Array2, Axis};
use rand::RngExt;

pub use grid::{Grid, Neighbourhood, Schedule, Sides, Topology};
pub use settings::{EXACT_NODES, Form, MapSettings};
pub use ward::Merge;
pub use weights::{WeightRule, Weights};

use crate::compute::Backend;
use crate::compute::dense;
use crate::compute::rng::{Purpose, sequence};
use crate::error::Result;
use crate::graph::{AttributeName, NodeId};
use crate::message::{Setting, message};
use crate::metrics::{filled, sizes};
use crate::progress::Observer;
use crate::views::landmarks::Landmarks;
use crate::views::map::MapView;
use crate::words::count;
use prototypes::{Prototypes, winner};

const STEPS_A_NODE: usize = 5;
/// The most dimensions of the nodes' vectors.
const DIMENSIONS: usize = 32;
const BLOCK: usize = 512;
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Debug, PartialEq)]
pub struct SomMap {
    pub grid: Grid,
    pub form: Form,
    /// For each node.
    pub units: Vec<u32>,
    /// The dissimilarities between the units' prototypes.
    pub between: Array2<f32>,
    pub merges: Vec<Merge>,
    /// The views' names.
    pub views: Vec<String>,
    /// The attributes in those that have any weight.
    pub attributes: Vec<AttributeName>,
    /// The views' weights at even intervals, from the start to the end.
    pub trace: Vec<Vec<f64>>,
    /// The mean dissimilarity between a node and its unit.
    pub quantisation_error: f64,
    /// The share of nodes whose second unit does not touch their first.
    pub topographic_error: f64,
}

/// All that defines the training of a map.
pub struct MapTraining<'a> {
    pub views: &'a [MapView],
    pub grid: Grid,
    pub form: Form,
    pub schedule: Schedule,
    pub rule: WeightRule,
    pub steps: Option<u32>,
    pub seed: u64,
}

/// The unit that is nearest to a node.
struct BestUnit {
    unit: u32,
    distance: f64,
    touches_second: bool,
}

impl MapTraining<'_> {
    /// The map, and each node's direction in the space that the prototypes span.
    pub fn run(
        &self,
        backend: Backend<'_>,
        observer: &dyn Observer,
    ) -> Result<(SomMap, Array2<f32>)> {
        let (nodes, mut random) =
            (self.views[0].node_count(), sequence(self.seed, Purpose::Map, 2));
        let mut draw =
            |count| Vec::from_iter((0..count).map(|_| random.random_range(0..nodes as NodeId)));
        let starts = draw(self.grid.units());
        let mut views: Vec<_> =
            self.views.iter().map(|view| Prototypes::new(&view.geometry, &starts)).collect();
        let spreads = self.views.iter().map(|view| view.spread).collect();
        let mut weights = Weights::new(self.rule.clone(), spreads, nodes);
        let neighbourhood = Neighbourhood::new(self.grid, self.schedule);
        match self.form {
            Form::Exact => {
                let draws = draw(self.steps.map_or(STEPS_A_NODE * nodes, |steps| steps as usize));
                online::train(&mut views, &mut weights, &neighbourhood, &draws, observer)?
            }
            Form::Batch => {
                batch::train(&mut views, &mut weights, &neighbourhood, backend, observer)?
            }
        }
        let starved =
            weights.current.iter().filter(|&&weight| weight < 0.1 / views.len() as f64).count();
        if self.rule == WeightRule::ReducedGradient && starved > 0 {
            observer.note(message![
                "the weights collapsed, as they tend to under this rule: {starved} of ",
                count(views.len(), "view"),
                " ended with next to none; ",
                Setting::ViewWeights.set_to("softmax"),
                " keeps them all"
            ]);
        }
        Ok(self.finish(&views, weights, observer))
    }

    fn finish(
        &self,
        views: &[Prototypes<'_>],
        Weights { current, trace, .. }: Weights,
        observer: &dyn Observer,
    ) -> (SomMap, Array2<f32>) {
        let between = weighted_sum(views.iter().map(Prototypes::between_units), &current);
        let has_negative = between.iter().any(|&distance| distance < -ROUNDING);
        let between = between.mapv(|distance| distance.max(0.0) as f32);
        let landmarks = Landmarks::new(between.view(), DIMENSIONS);
        let nodes = self.views[0].node_count();
        let mut vectors = Array2::zeros((nodes, landmarks.rank()));
        let blocks = vectors.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate();
        let found = blocks.flat_map_iter(|(block, mut vectors)| {
            let nodes = Vec::from_iter(((block * BLOCK) as NodeId..).take(vectors.nrows()));
            let distances = distances(views, &current, &nodes);
            vectors.assign(&landmarks.coordinates(distances.mapv(|distance| distance as f32)));
            Vec::from_iter(distances.outer_iter().map(|row| {
                let first = winner(row.iter().copied());
                let others = row
                    .iter()
                    .enumerate()
                    .map(|(unit, &distance)| if unit == first { f64::MAX } else { distance });
                let touches_second = self.grid.touch(first, winner(others));
                BestUnit { unit: first as u32, distance: row[first], touches_second }
            }))
        });
        let found: Vec<BestUnit> = found.collect();
        if has_negative || found.iter().any(|best| best.distance < -ROUNDING) {
            observer.note("the dissimilarities are far from Euclidean, so some distances to units are negative; those count as 0 in the results");
        }
        dense::normalise(&mut vectors);
        // A lone view needs no common scale, so its error is in its own units.
        let unit = if let [view] = self.views { view.scale } else { 1.0 };
        let map = SomMap {
            grid: self.grid,
            form: self.form,
            units: found.iter().map(|best| best.unit).collect(),
            merges: ward::merges(&between),
            between,
            views: self.views.iter().map(|view| view.name.clone()).collect(),
            attributes: (self.views.iter().zip(&current))
                .filter(|&(_, &weight)| weight > 0.0)
                .flat_map(|(view, _)| view.attributes.clone())
                .collect(),
            trace,
            quantisation_error: unit
                * (found.iter().map(|best| best.distance.max(0.0)).sum::<f64>() / nodes as f64),
            topographic_error: found.iter().filter(|best| !best.touches_second).count() as f64
                / nodes as f64,
        };
        (map, vectors)
    }
}

fn weighted_sum(tables: impl Iterator<Item = Array2<f64>>, weights: &[f64]) -> Array2<f64> {
    let weighted = tables.zip(weights).map(|(table, &weight)| table * weight);
    weighted.reduce(|sum, table| sum + table).expect("there is a view")
}

/// The distances of `nodes` from each unit, in the mixture of the views.
pub fn distances(views: &[Prototypes<'_>], weights: &[f64], nodes: &[NodeId]) -> Array2<f64> {
    weighted_sum(views.iter().map(|view| view.distances(nodes)), weights)
}

impl SomMap {
    /// The number of nodes in each unit.
    pub fn hits(&self) -> Vec<usize> {
        sizes(&self.units, self.grid.units())
    }

    pub fn filled_units(&self) -> usize {
        filled(&self.units, self.grid.units())
    }

    /// Each view's name and last weight.
    pub fn weights(&self) -> Vec<(String, f64)> {
        self.views.iter().cloned().zip(self.trace.last().into_iter().flatten().copied()).collect()
    }

    /// Each unit's super-cluster, of `k` that all hold nodes; of fewer, if fewer units do.
    pub fn super_clusters(&self, k: usize) -> Vec<u32> {
        ward::cut(&self.merges, &self.between, &self.hits(), k).1
    }

    /// The number of merges that make those.
    pub fn merges_for(&self, k: usize) -> usize {
        ward::cut(&self.merges, &self.between, &self.hits(), k).0
    }
}
