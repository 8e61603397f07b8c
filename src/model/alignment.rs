//! Puts a newer run's vectors in the space of an earlier run's, so that what was fitted on those
//! still works.
//!
//! Training fixes a space only up to a rotation, which is found by orthogonal Procrustes. What is
//! left is the noise of training, and a node that has not changed averages it out with its earlier self.

use std::sync::Arc;

use ndarray::{Array2, ArrayViewMut2};

use super::{Model, Trained, Vectors};
use crate::compute::compact::Compact;
use crate::compute::rng::spaced;
use crate::compute::{dense, factor};
use crate::error::Result;
use crate::graph::{Graph, NodeId};

/// The rotation is fitted on at most so many nodes.
const SAMPLE: usize = 1 << 15;

/// An earlier run's vectors.
#[derive(Debug)]
pub struct Space {
    pub graph: Arc<Graph>,
    vectors: Compact,
}

struct Alignment<'a> {
    space: &'a Space,
    graph: &'a Graph,
    earlier: Vec<Option<NodeId>>,
    rotation: Array2<f32>,
    /// The mean cosine between a node's rotated vector and its earlier one.
    agreement: f32,
}

impl Space {
    pub fn of(model: &Model) -> Self {
        let views = model.trained().and_then(Trained::views);
        let views = views.filter(|_| !model.origin.has_old_embedding);
        Self {
            graph: Arc::clone(&model.graph),
            vectors: views.map_or_else(
                || Compact::new(model.embedding.view()),
                |views| views.embedding.clone(),
            ),
        }
    }

    /// False if the two have different dimensions, and so `trained` stays as it is.
    pub fn take_in(&self, trained: &mut Trained, graph: &Graph) -> Result<bool> {
        let earlier = graph.find_in(&self.graph)?;
        let align_floats = |vectors: &mut Vectors| {
            let select = |nodes: &[NodeId]| dense::select(vectors.view(), nodes);
            let alignment = Alignment::fit(self, graph, earlier.clone(), select)?;
            let aligned = dense::from_blocks(vectors.nrows(), vectors.ncols(), |nodes, block| {
                let rows = vectors.slice(ndarray::s![nodes.clone(), ..]).to_owned();
                alignment.apply(nodes.start, &rows, block);
            });
            *vectors = Arc::new(aligned);
            Some(())
        };
        let aligned = match trained {
            Trained::Fused(fused) => {
                let vectors = &mut fused.views.embedding;
                Alignment::fit(self, graph, earlier, |nodes| vectors.select(nodes)).map(
                    |alignment| {
                        *vectors = Compact::from_blocks(
                            graph.node_count(),
                            vectors.width(),
                            |nodes, block| {
                                let mut rows = Array2::zeros(block.raw_dim());
                                vectors.expand_into(nodes.clone(), rows.view_mut());
                                alignment.apply(nodes.start, &rows, block);
                            },
                        );
                        vectors.normalise();
                    },
                )
            }
            Trained::AaCluster(walks) | Trained::Deepwalk(walks) => {
                align_floats(&mut walks.embedding)
            }
            Trained::Som { embedding, .. } => align_floats(embedding),
            Trained::SaCluster { .. } | Trained::Bagc { .. } | Trained::Leiden { .. } => None,
        };
        Ok(aligned.is_some())
    }
}

impl<'a> Alignment<'a> {
    fn fit(
        space: &'a Space,
        graph: &'a Graph,
        earlier: Vec<Option<NodeId>>,
        select: impl Fn(&[NodeId]) -> Array2<f32>,
    ) -> Option<Self> {
        let common =
            Vec::from_iter((0..).zip(&earlier).filter_map(|(node, was)| Some((node, (*was)?))));
        let (nodes, before): (Vec<NodeId>, Vec<NodeId>) =
            spaced(common.len(), SAMPLE).into_iter().map(|at| common[at as usize]).unzip();
        let (mut now, mut before) = (select(&nodes), space.vectors.select(&before));
        if now.ncols() != before.ncols() || nodes.is_empty() {
            return None;
        }
        dense::normalise(&mut now);
        dense::normalise(&mut before);
        let products = dense::inner_products(now.view(), before.view());
        let rotation = factor::nearest_rotation(&products)?;
        let agreement = ((&products * &rotation).sum() / nodes.len() as f64) as f32;
        Some(Self {
            space,
            graph,
            earlier,
            rotation: rotation.mapv(|entry| entry as f32),
            agreement,
        })
    }

    /// Writes the aligned `rows` of the nodes from `first` on to `block`. They keep their lengths.
    fn apply(&self, first: usize, rows: &Array2<f32>, mut block: ArrayViewMut2<'_, f32>) {
        ndarray::linalg::general_mat_mul(1.0, rows, &self.rotation, 0.0, &mut block);
        let mut before = Array2::zeros((1, block.ncols()));
        for (node, mut row) in (first as NodeId..).zip(block.outer_iter_mut()) {
            let Some(was) = self.earlier[node as usize] else { continue };
            self.space.vectors.expand_into([was as usize].into_iter(), before.view_mut());
            dense::normalise_row(before.row_mut(0));
            let length = dense::length(row.view());
            dense::normalise_row(row.view_mut());
            // A node that has moved further than noise moves any has changed, whatever its links say.
            let cosine = row.dot(&before.row(0)) / self.agreement.max(f32::EPSILON);
            let memory = self.kept_links(node, was) * (2.0 * cosine - 1.0).clamp(0.0, 1.0);
            row.scaled_add(memory, &before.row(0));
            dense::normalise_row(row.view_mut());
            row *= length;
        }
    }

    /// Of the links that a node has or had, the share that it has in both graphs.
    fn kept_links(&self, node: NodeId, was: NodeId) -> f32 {
        let (now, before) =
            (self.graph.links.neighbours(node), self.space.graph.links.neighbours(was));
        let known = now.iter().filter_map(|&other| self.earlier[other as usize]);
        let kept = known.filter(|other| before.binary_search(other).is_ok()).count();
        match now.len() + before.len() - kept {
            0 => 1.0,
            all => kept as f32 / all as f32,
        }
    }
}
