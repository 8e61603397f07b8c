//! `Embedding -> Views`: ways to see the nodes as vectors. A view's rows have unit length, or are
//! zero for the nodes that it cannot see.

mod attributes;
pub mod check;
pub mod landmarks;
pub mod map;
mod memory;
mod neighbours;
mod two_mode;
mod walks;

use ndarray::Array2;

pub use attributes::{RANK, attribute_view};
pub use memory::{memory_of_views, memory_to_cut};
pub use neighbours::{LEAF_NODES, NEIGHBOURS, nearest_in_sample, nearest_nodes, similar_nodes};
pub use walks::Spread;

use crate::compute::compact::{self, Compact};
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::compute::{Backend, dense};
use crate::error::Result;
use crate::graph::{AttributeKind, Csr, Graph};
use crate::progress::Observer;
use crate::weigh::{Balance, Steps};
use attributes::compact_view;
use two_mode::two_mode_view;
use walks::with_faint_groups;

/// With more nodes than this, a graph gets narrower views and fewer similar nodes.
const LARGE: usize = 1 << 17;
/// The share of the walks' steps that jump to a similar node.
const WALK_JUMPS: f64 = 0.4;
/// The same for smoothing the features, whose rows hold them already.
const SMOOTHING_JUMPS: f64 = 0.1;
/// The attributes are smoothed by personalised PageRank. Small graphs can afford more rounds.
const RESTART: f32 = 0.2;
const ROUNDS: [usize; 2] = [3, 10];
const ENTRIES_IN_ALL_ROUNDS: usize = 1 << 25;

/// What the fused method knows before training.
pub struct UntrainedViews<'a> {
    graph: &'a Graph,
    pub balance: Balance,
    /// What makes nodes similar: the features, a plain table's every attribute, or a two-mode graph's links.
    pub features: Option<Compact>,
    columns: Option<Compact>,
    /// The caller finds them in `features`. Columns would tie whole groups into cliques.
    pub similar: Option<Csr>,
}

/// The views that make the embedding.
pub struct Parts {
    pub walks: Compact,
    /// The features, or else the columns, averaged over each node's surroundings.
    pub smoothed: Option<Compact>,
}

#[derive(Debug)]
pub struct Views {
    pub balance: Balance,
    /// The parts side by side, on their principal components.
    pub embedding: Compact,
    pub similar: Option<Csr>,
}

/// `None` if no attribute of this kind counts, or if they are the same for all nodes.
pub fn view_of(
    graph: &Graph,
    balance: &Balance,
    kind: AttributeKind,
    seed: u64,
    backend: Backend<'_>,
) -> Result<Option<Compact>> {
    let view =
        balance.counts(kind).then(|| compact_view(graph, &balance.weights_of(kind), seed, backend));
    Ok(view.transpose()?.filter(|view| !graph.links.nodes().all(|node| view.is_zero(node))))
}

impl<'a> UntrainedViews<'a> {
    pub fn new(
        graph: &'a Graph,
        mut balance: Balance,
        seed: u64,
        backend: Backend<'_>,
    ) -> Result<Self> {
        let mut view = |kind| {
            let view = view_of(graph, &balance, kind, seed, backend)?;
            if view.is_none() {
                balance.leave_out(kind);
            }
            Result::Ok(view)
        };
        let (mut features, columns) =
            (view(AttributeKind::Features)?, view(AttributeKind::Column)?);
        let has_only_attributes = balance.attribute_weight == 1.0 && features.is_some();
        if (graph.is_plain_table() || has_only_attributes) && columns.is_some() {
            let weights =
                Vec::from_iter(balance.attributes.iter().map(|attribute| attribute.weight));
            let of_all =
                features.map(|_| compact_view(graph, &weights, seed, backend)).transpose()?;
            features = of_all.or_else(|| columns.clone());
        } else if balance.attribute_weight < 1.0
            && let Some(of_links) = two_mode_view(graph, seed, backend)?
        {
            let beside = |view: Compact| {
                compact::join(&[(&of_links, 1.0), (&view, balance.attribute_weight as f32)], RANK)
            };
            features = Some(features.map(beside).unwrap_or(of_links));
        }
        Ok(Self { graph, balance, features, columns, similar: None })
    }

    fn steps_with(&self, usual_share: f64) -> Steps<'_> {
        let jumps = self
            .similar
            .as_ref()
            .map(|similar| (similar, self.balance.jump_share(self.graph, usual_share)));
        Steps { jumps, ..Steps::along(&self.graph.links, None) }
    }

    /// The steps of the walks, whichever way the edges lead.
    pub fn steps(&self) -> Steps<'_> {
        self.steps_with(WALK_JUMPS)
    }

    /// Smooths the vectors that were `trained` on [`Self::steps`], and the attributes.
    pub fn smooth<'g>(
        &self,
        trained: Vectors<'g>,
        spread: &Spread,
        backend: Backend<'g>,
        observer: &dyn Observer,
    ) -> Result<Parts> {
        let mut shares = self.steps().lazy_shares();
        let mut walks = spread.view(trained, &shares, backend, observer)?;
        // Smoothed features show the groups anyway, and links without a say have none.
        if self.similar.is_none() && self.balance.attribute_weight < 1.0 {
            walks = with_faint_groups(walks, &self.steps(), &shares, backend, observer)?;
        }
        let Some(view) = self.features.as_ref().or(self.columns.as_ref()) else {
            return Ok(Parts { walks, smoothed: None });
        };
        if self.similar.is_some() {
            shares = self.steps_with(SMOOTHING_JUMPS).lazy_shares();
        } else if self.balance.attribute_weight == 1.0 {
            return Ok(Parts { walks, smoothed: Some(view.clone()) });
        }
        let rounds = (ENTRIES_IN_ALL_ROUNDS / shares.entry_count()).clamp(ROUNDS[0], ROUNDS[1]);
        let smoothing = Smoothing { shares: &shares, rounds, blend: Blend::restarting(RESTART) };
        let smoothed = smoothing.run(Vectors::Compact(view.clone()), backend, observer)?;
        let mut smoothed = smoothed.into_compact()?;
        smoothed.standardise();
        Ok(Parts { walks, smoothed: Some(smoothed) })
    }

    pub fn into_views(self, parts: Parts, dimensions: usize) -> Views {
        let has_features = self.features.is_some();
        let embedding =
            parts.joined(has_features, self.columns.as_ref(), &self.balance, dimensions);
        Views { balance: self.balance, embedding, similar: self.similar }
    }
}

impl Parts {
    pub fn joined(
        &self,
        has_features: bool,
        columns: Option<&Compact>,
        balance: &Balance,
        dimensions: usize,
    ) -> Compact {
        let attributes = balance.attribute_weight as f32;
        // Smoothed features hold the links' structure already; smoothed columns hold little of it.
        let [for_walks, for_smoothed] = match has_features {
            true => [0.35, 1.0],
            false => [2.0 * (1.0 - attributes), attributes],
        };
        let mut weighted = vec![(&self.walks, for_walks)];
        weighted.extend(self.smoothed.iter().map(|view| (view, for_smoothed)));
        weighted.extend(columns.filter(|_| has_features).map(|view| (view, 0.5 * attributes)));
        compact::join(&weighted, dimensions)
    }
}

/// Turns an embedding that was trained on `steps` into a view, without smoothing.
pub fn walk_view(walks: &mut Array2<f32>, steps: &Steps<'_>) {
    let rows = walks.outer_iter_mut().zip(0..);
    rows.filter(|&(_, node)| !steps.has_any(node)).for_each(|(mut row, _)| row.fill(0.0));
    dense::normalise(walks);
    dense::standardise(walks);
}
