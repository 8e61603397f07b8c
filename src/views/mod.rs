//! `Embedding -> Views`: ways to see the nodes as vectors. A view's rows have unit length, or are
//! zero for the nodes that it cannot see.

mod attributes;
pub mod landmarks;
pub mod map;
mod neighbours;
mod smooth;

use ndarray::{Array2, ArrayView2};

pub use attributes::{RANK, attribute_view};
pub use neighbours::{nearest_nodes, similar_nodes};

use crate::compute::dense;
use crate::error::Result;
use crate::graph::{AttributeKind, Csr, Graph};
use crate::progress::Observer;
use crate::weigh::{Balance, Steps};
use smooth::smooth;

/// The share of the walks' steps that jump to a similar node.
const WALK_JUMPS: f64 = 0.4;
/// The same for smoothing, whose rows hold the features already.
const SMOOTHING_JUMPS: f64 = 0.1;

/// What the fused method knows before training.
pub struct UntrainedViews<'a> {
    graph: &'a Graph,
    pub balance: Balance,
    features: Option<Array2<f32>>,
    columns: Option<Array2<f32>>,
    /// Only features rank a node's neighbours. Columns would tie whole groups into cliques.
    similar: Option<Csr>,
}

#[derive(Clone, Debug)]
pub struct Views {
    pub balance: Balance,
    pub walks: Array2<f32>,
    pub features: Option<Array2<f32>>,
    pub columns: Option<Array2<f32>>,
    /// The features, or else the columns, averaged over each node's surroundings.
    pub smoothed: Option<Array2<f32>>,
    pub similar: Option<Csr>,
}

impl<'a> UntrainedViews<'a> {
    pub fn new(
        graph: &'a Graph,
        mut balance: Balance,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut view_of = |kind| {
            let view = balance
                .counts(kind)
                .then(|| attribute_view(graph, &balance.weights_of(kind), seed));
            // Attributes that are the same for all nodes leave nothing.
            let view = view.filter(|view| view.iter().any(|&value| value != 0.0));
            if view.is_none() {
                balance.leave_out(kind);
            }
            view
        };
        let features = view_of(AttributeKind::Features);
        let columns = view_of(AttributeKind::Column);
        observer.proceed()?;
        let similar = features.as_ref().map(|view| similar_nodes(view, seed));
        Ok(Self { graph, balance, features, columns, similar })
    }

    fn steps_with(&self, usual_share: f64) -> Steps<'_> {
        let jumps =
            self.similar.as_ref().map(|similar| (similar, self.balance.jump_share(usual_share)));
        Steps { jumps, ..Steps::along(&self.graph.links, None) }
    }

    /// The steps of the walks.
    pub fn steps(&self) -> Steps<'_> {
        self.steps_with(WALK_JUMPS).directed_as(self.graph)
    }

    /// `walks` is the embedding that was trained on [`Self::steps`].
    pub fn into_views(self, mut walks: Array2<f32>) -> Views {
        walk_view(&mut walks, &self.steps_with(WALK_JUMPS));
        let uses_links = self.similar.is_some() || self.balance.attribute_weight < 1.0;
        let smoothed = self.features.as_ref().or(self.columns.as_ref()).map(|view| {
            if uses_links { smooth(view, &self.steps_with(SMOOTHING_JUMPS)) } else { view.clone() }
        });
        Views {
            walks,
            smoothed,
            features: self.features,
            columns: self.columns,
            balance: self.balance,
            similar: self.similar,
        }
    }
}

/// Turns an embedding that was trained on `steps` into a view.
pub fn walk_view(walks: &mut Array2<f32>, steps: &Steps<'_>) {
    let rows = walks.outer_iter_mut().zip(0..);
    rows.filter(|&(_, node)| steps.row(node).next().is_none())
        .for_each(|(mut row, _)| row.fill(0.0));
    dense::normalise(walks);
    dense::standardise(walks);
}

impl Views {
    /// The embedding: the views side by side, on their principal components.
    pub fn joined(&self) -> Array2<f32> {
        dense::join(&self.weighted(), self.walks.ncols())
    }

    /// Whether features count.
    pub fn has_features(&self) -> bool {
        self.features.is_some()
    }

    /// The views that make the embedding, and their weights.
    fn weighted(&self) -> Vec<(ArrayView2<'_, f32>, f32)> {
        let Some(smoothed) = &self.smoothed else { return vec![(self.walks.view(), 1.0)] };
        let attributes = self.balance.attribute_weight as f32;
        // Smoothed features hold the links' structure already; smoothed columns hold little of it.
        let [for_walks, for_smoothed] = match self.has_features() {
            true => [0.35, 1.0],
            false => [2.0 * (1.0 - attributes), attributes],
        };
        let columns = self
            .columns
            .iter()
            .filter(|_| self.has_features())
            .map(|view| (view.view(), 0.5 * attributes));
        [(self.walks.view(), for_walks), (smoothed.view(), for_smoothed)]
            .into_iter()
            .chain(columns)
            .collect()
    }
}
