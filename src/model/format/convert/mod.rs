//! Between the live types and the frozen ones.
//!
//! Saving borrows the large arrays, and restoring moves them. `restore` gives `None` for what no run
//! could have written, so that later stages can rely on a saved model as on a fresh one.

mod clusters;
mod graph;
mod levels;
mod map;
mod settings;
mod views;

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::packed::{Packed, PackedMatrix};
use super::{v1, v2};
use crate::graph::NodeId;
use crate::model::{FusedViews, Model, Origin, State, Trained, Vectors, WalkEmbedding};
use crate::settings::{Method, Settings};
use crate::som::SomMap;
use crate::views::Views;

/// No saved vector holds a larger number. Sums of their squares then stay finite.
const LARGEST_COORDINATE: f32 = 1e9;

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Restores a part that may be absent.
fn optional<S, T>(saved: Option<S>, restore: impl FnOnce(S) -> Option<T>) -> Option<Option<T>> {
    match saved {
        Some(saved) => restore(saved).map(Some),
        None => Some(None),
    }
}

/// Distinct nodes in rising order.
fn restore_node_set(saved: Packed<'_, NodeId>, nodes: usize) -> Option<Vec<NodeId>> {
    let set = saved.into_vec();
    require(set.is_sorted_by(|a, b| a < b) && set.iter().all(|&node| (node as usize) < nodes))?;
    Some(set)
}

impl<'a> From<&'a Array2<f32>> for PackedMatrix<'a> {
    fn from(matrix: &'a Array2<f32>) -> Self {
        let values =
            matrix.as_slice().map_or_else(|| matrix.iter().copied().collect(), Packed::borrowed);
        Self(matrix.nrows(), matrix.ncols(), values)
    }
}

impl PackedMatrix<'_> {
    /// A matrix of so many rows that is not empty, and has no value beyond `largest`.
    fn restore(self, expected_rows: usize, largest: f32) -> Option<Array2<f32>> {
        let Self(rows, columns, values) = self;
        let values = values.into_vec();
        // Without an early exit, the loop is vectorised.
        let is_bounded =
            |block: &[f32]| block.iter().fold(true, |all, value| all & (value.abs() <= largest));
        require(rows == expected_rows && !values.is_empty())?;
        require(values.par_chunks(1 << 16).all(is_bounded))?;
        Array2::from_shape_vec((rows, columns), values).ok()
    }
}

impl<'a> From<&'a Model> for v1::Model<'a> {
    fn from(model: &'a Model) -> Self {
        let Origin { commands, reading, has_integer_ids } = model.origin.clone();
        Self {
            graph: (&*model.graph).into(),
            settings: model.settings.clone().into(),
            embedding: (&*model.embedding).into(),
            views: model.trained().and_then(Trained::views).map(Into::into),
            map: model.map().map(Into::into),
            grouping: model.grouping().map(Into::into),
            layout: model.layout().map(Into::into),
            new_nodes: model.new_nodes().map(Packed::borrowed),
            origin: v1::Origin { commands, reading, has_integer_ids },
        }
    }
}

impl v1::Model<'_> {
    /// `joins_as_now` tells whether its writer joined the fused method's views as this version does.
    pub fn restore(self, joins_as_now: bool) -> Option<Model> {
        let graph = self.graph.restore()?;
        let nodes = graph.node_count();
        let lacks_walks = self.settings.without.contains(&v1::Part::Walks);
        let settings = self.settings.restore()?;
        let embedding = Arc::new(self.embedding.restore(nodes, LARGEST_COORDINATE)?);
        let views = optional(self.views, |views| views.restore(&graph))?;
        let map = optional(self.map, |map| map.restore(nodes))?;
        let grouping = optional(self.grouping, |grouping| grouping.restore(nodes))?;
        let layout = optional(self.layout, |layout| layout.restore(nodes))?;

        let is_drawn_together = grouping.is_some() && settings.clusterer.is_none();
        let has_features = views.as_ref().is_some_and(Views::has_features);
        let is_plain_join = !is_drawn_together && !lacks_walks && (joins_as_now || !has_features);
        let trained =
            |views, map| restore_trained(&settings, &embedding, is_plain_join, views, map);
        let state = match (grouping, self.new_nodes) {
            (None, None) => State::Uncut { trained: trained(views, map)? },
            (Some(grouping), None) => {
                State::Cut { trained: trained(views, map)?, grouping, layout: layout? }
            }
            (Some(grouping), Some(new_nodes)) => {
                require(views.is_none() && map.is_none())?;
                let new_nodes = restore_node_set(new_nodes, nodes)?;
                State::Assigned { grouping, layout: layout?, new_nodes }
            }
            (None, Some(_)) => return None,
        };
        let v1::Origin { commands, reading, has_integer_ids } = self.origin;
        let origin = Origin { commands, reading, has_integer_ids };
        Some(Model { graph: Arc::new(graph), settings, embedding, state, origin })
    }
}

/// `is_plain_join` tells whether `embedding` is all the fused method's views joined, and no more.
fn restore_trained(
    settings: &Settings,
    embedding: &Vectors,
    is_plain_join: bool,
    views: Option<Views>,
    map: Option<SomMap>,
) -> Option<Arc<Trained>> {
    let (method, seed) = (settings.method, settings.embed.seed);
    require(
        views.is_some() == (method == Method::Fused) && map.is_some() == (method == Method::Som),
    )?;
    let embedding = Arc::clone(embedding);
    Some(Arc::new(match method {
        Method::Fused => {
            Trained::Fused(FusedViews::new(settings, views?, is_plain_join.then_some(embedding)))
        }
        Method::AaCluster => Trained::AaCluster(WalkEmbedding::new(settings, embedding)),
        Method::Deepwalk => Trained::Deepwalk(WalkEmbedding::new(settings, embedding)),
        Method::SaCluster => Trained::SaCluster { seed },
        Method::Bagc => Trained::Bagc { seed },
        Method::Som => Trained::Som { map: map?, embedding },
    }))
}
