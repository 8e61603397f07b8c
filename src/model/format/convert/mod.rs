//! Between the live types and the frozen ones.
//!
//! Saving borrows the large arrays, and restoring moves them. `restore` gives `None` for what no run
//! could have written, so that later stages can rely on a saved model as on a fresh one.

mod additions;
mod classes;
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
use super::{v1, v2, v3};
use crate::graph::{Graph, NodeId};
use crate::model::{FusedViews, Model, Origin, State, Trained, Vectors, WalkEmbedding};
use crate::settings::{Method, Settings, Sizes};
use crate::som::SomMap;
use crate::views::Views;

/// No saved vector holds a larger number. Sums of their squares then stay finite.
const LARGEST_COORDINATE: f32 = 1e9;
/// No view is wider. Joining views takes cubic time in their widths.
const MOST_VIEW_COLUMNS: usize = 512;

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

impl<'a> From<&'a Model> for v2::Model<'a> {
    fn from(model: &'a Model) -> Self {
        let Origin {
            commands,
            reading,
            has_integer_ids,
            is_budgeted,
            has_old_embedding,
            read_settings,
        } = model.origin.clone();
        let views = model.trained().and_then(Trained::views);
        Self {
            graph: (&*model.graph).into(),
            additions: (&*model.graph).into(),
            settings: model.settings.clone().into(),
            min_size: model.settings.sizes.min_size,
            max_size: model.settings.sizes.max_size,
            is_budgeted,
            embedding: (views.is_none() || has_old_embedding).then(|| (&*model.embedding).into()),
            views: views.map(Into::into),
            map: model.map().map(Into::into),
            grouping: model.grouping().map(|grouping| (grouping.into(), grouping.into())),
            layout: model.layout().map(Into::into),
            new_nodes: model.new_nodes().map(Packed::borrowed),
            origin: v1::Origin { commands, reading, has_integer_ids },
            read_options: read_settings.map(|settings| serde_json::json!(settings).to_string()),
        }
    }
}

impl<'a> From<&'a Model> for v3::Model<'a> {
    fn from(model: &'a Model) -> Self {
        let Settings { resolution, method, .. } = model.settings;
        Self {
            base: model.into(),
            resolution,
            is_leiden: method == Method::Leiden,
            layer_weights: model.graph.layer_weights.clone(),
            layer_outwards: model
                .graph
                .layers
                .iter()
                .map(|layer| layer.outward.as_deref().map(Packed::borrowed))
                .collect(),
            markers: model.graph.attributes.markers.as_ref().map(Into::into),
            known: model.graph.known.as_ref().map(Into::into),
            classification: model.classification().cloned().map(Into::into),
            misfits: model.misfits().map(Packed::borrowed),
        }
    }
}

impl<'a> From<v2::Model<'a>> for v3::Model<'a> {
    fn from(base: v2::Model<'a>) -> Self {
        Self {
            base,
            resolution: None,
            is_leiden: false,
            layer_weights: Vec::new(),
            layer_outwards: Vec::new(),
            markers: None,
            known: None,
            classification: None,
            misfits: None,
        }
    }
}

impl v1::Model<'_> {
    /// As format 2 would hold it, but for the views.
    pub fn restore(self) -> Option<Model> {
        let Self { graph, settings, embedding, views, map, grouping, layout, new_nodes, origin } =
            self;
        let upgraded = v2::Model {
            graph,
            additions: v2::Additions::default(),
            settings,
            min_size: None,
            max_size: None,
            is_budgeted: false,
            embedding: Some(embedding),
            views: None,
            map,
            grouping: grouping.map(|grouping| (grouping, v2::Cut::default())),
            layout,
            new_nodes,
            origin,
            read_options: None,
        };
        v3::Model::from(upgraded)
            .restore_with(|graph| optional(views, |views| views.restore(graph)))
    }
}

impl v3::Model<'_> {
    pub fn restore(mut self) -> Option<Model> {
        let views = self.base.views.take();
        self.restore_with(|graph| optional(views, |views| views.restore(graph)))
    }

    fn restore_with(self, views: impl FnOnce(&Graph) -> Option<Option<Views>>) -> Option<Model> {
        let Self {
            base,
            resolution,
            is_leiden,
            layer_weights,
            layer_outwards,
            markers,
            known,
            classification,
            misfits,
        } = self;
        let mut graph = base.additions.restore(base.graph.restore()?)?;
        let nodes = graph.node_count();
        require([0, graph.layers.len()].contains(&layer_weights.len()))?;
        require(layer_weights.iter().all(|weight| (0.0..=1e9).contains(weight)))?;
        graph.layer_weights = layer_weights;
        for (layer, outward) in graph.layers.iter_mut().zip(layer_outwards) {
            layer.outward = outward.map(Packed::into_vec);
            require(layer.outward.iter().all(|all| all.len() == layer.links.targets().len()))?;
        }
        graph.attributes.markers = optional(markers, |markers| markers.restore(nodes))?;
        graph.known = optional(known, |known| known.restore(nodes))?;
        let sizes = Sizes { min_size: base.min_size, max_size: base.max_size };
        let settings = base.settings.restore()?;
        let method = if is_leiden { Method::Leiden } else { settings.method };
        let settings = Settings { method, resolution, sizes, ..settings };
        settings.check().ok()?;
        let saved = optional(base.embedding, |saved| saved.restore(nodes, LARGEST_COORDINATE))?;
        let (saved, views) = (saved.map(Arc::new), views(&graph)?);
        let map = optional(base.map, |map| map.restore(nodes))?;
        let grouping = optional(base.grouping, |(grouping, cut)| {
            let mut grouping = grouping.restore(nodes)?;
            cut.restore(&mut grouping)?;
            grouping.classification =
                optional(classification, |it| it.restore(nodes, grouping.names.len()))?;
            if grouping.classification.is_some() {
                grouping.clustering.pin(&graph);
            }
            Some(grouping)
        })?;
        let layout = optional(base.layout, |layout| layout.restore(nodes))?;

        let has_old_embedding = saved.is_some() && views.is_some();
        let fused = views.map(|views| Box::new(FusedViews::new(&settings, views)));
        let clustering = grouping.as_ref().map(|grouping| &grouping.clustering);
        let embedding = saved.or_else(|| Some(fused.as_ref()?.shown(clustering)))?;
        let trained = |fused, map| restore_trained(&settings, &embedding, fused, map);
        let state = match (grouping, base.new_nodes) {
            (None, None) => State::Uncut { trained: trained(fused, map)? },
            (Some(grouping), None) => {
                State::Cut { trained: trained(fused, map)?, grouping, layout: layout? }
            }
            (Some(grouping), Some(new_nodes)) => {
                require(fused.is_none() && (map.is_none() || settings.method == Method::Som))?;
                let new_nodes = restore_node_set(new_nodes, nodes)?;
                let misfits = misfits.map_or_else(|| vec![0.0; nodes], Packed::into_vec);
                require(
                    misfits.len() == nodes
                        && misfits.iter().all(|it| (0.0..=LARGEST_COORDINATE).contains(it)),
                )?;
                State::Assigned {
                    grouping,
                    layout: layout?,
                    new_nodes,
                    misfits,
                    map: map.map(Box::new),
                }
            }
            (None, Some(_)) => return None,
        };
        let (v1::Origin { commands, reading, has_integer_ids }, is_budgeted) =
            (base.origin, base.is_budgeted);
        let read_settings = optional(base.read_options, |json| serde_json::from_str(&json).ok())?;
        let origin = Origin {
            commands,
            reading,
            has_integer_ids,
            is_budgeted,
            has_old_embedding,
            read_settings,
        };
        Some(Model { graph: Arc::new(graph), settings, embedding, state, origin })
    }
}

fn restore_trained(
    settings: &Settings,
    embedding: &Vectors,
    fused: Option<Box<FusedViews>>,
    map: Option<SomMap>,
) -> Option<Arc<Trained>> {
    let (method, seed) = (settings.method, settings.embed.seed);
    require(
        fused.is_some() == (method == Method::Fused) && map.is_some() == (method == Method::Som),
    )?;
    let embedding = Arc::clone(embedding);
    Some(Arc::new(match method {
        Method::Fused => Trained::Fused(fused?),
        Method::AaCluster => Trained::AaCluster(WalkEmbedding::new(settings, embedding)),
        Method::Deepwalk => Trained::Deepwalk(WalkEmbedding::new(settings, embedding)),
        Method::SaCluster => Trained::SaCluster { seed },
        Method::Bagc => Trained::Bagc { seed },
        Method::Leiden => Trained::Leiden { seed },
        Method::Som => Trained::Som { map: map?, embedding },
    }))
}
