//! Where the report's picture of the nodes puts them.

use std::borrow::Cow;

use super::MOST_CLUSTERS;
use super::svg::Point;
use crate::cluster::Clustering;
use crate::graph::NodeId;
use crate::model::Model;
use crate::profile::layout::NodeLayout;

/// Each drawn node, and its place from 0 to 1, from the top left.
pub struct Dots(pub Vec<(NodeId, [f32; 2])>);

impl Dots {
    /// The layout's sample, and the `extra` nodes.
    pub fn new(model: &Model, extra: Vec<NodeId>) -> Self {
        // A run without clusters has saved none.
        let fresh = || Cow::Owned(NodeLayout::new(&model.embedding, model.settings.embed.seed));
        let layout = model.layout().map_or_else(fresh, Cow::Borrowed);
        // A few strays would squeeze the rest into a corner, so they go on the edge.
        let bounds = [0, 1].map(|axis| {
            let mut along = layout.coordinates.column(axis).to_vec();
            along.sort_unstable_by(f32::total_cmp);
            (along[along.len() / 500], along[along.len() - 1 - along.len() / 500])
        });
        let mut dots = layout.including(&model.embedding, extra);
        for (_, at) in &mut dots {
            for (along, (low, high)) in at.iter_mut().zip(bounds) {
                *along =
                    if high > low { ((*along - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
            }
        }
        Self(dots)
    }

    /// For each of the largest clusters, the median of its dots, as a circle without a radius.
    pub fn middles(&self, clustering: &Clustering) -> Vec<(Point, f64)> {
        let mut members = vec![Vec::new(); clustering.sizes.len()];
        self.0
            .iter()
            .for_each(|&(node, at)| members[clustering.clusters[node as usize] as usize].push(at));
        let middle = |mut dots: Vec<[f32; 2]>| {
            let median = |axis: usize| {
                dots.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
                dots.get(dots.len() / 2).map_or(0.0, |at| at[axis].into())
            };
            ([0, 1].map(median), 0.0)
        };
        members.into_iter().take(MOST_CLUSTERS).map(middle).collect()
    }
}
