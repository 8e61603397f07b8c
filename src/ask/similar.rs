//! The nodes whose vectors are nearest to a node's.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::ScoredPair;
use crate::best::keep_highest;
use crate::compute::dense::{dot, length, values};
use crate::error::Result;
use crate::graph::NodeId;
use crate::model::Model;
use crate::progress::Observer;
use crate::words::{count, quoted_list};

/// So many nodes share one pass over the embedding.
const BATCH: usize = 16;

impl Model {
    /// For each of `nodes`, the `top` others with the highest cosine, the highest first. In a two-mode
    /// graph they are of its own side. Vectors that mean nothing are like no others.
    pub fn similar(
        &self,
        nodes: &[NodeId],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        let (graph, row) = (&self.graph, |node: NodeId| self.embedding.row(node as usize));
        let mut lengths: Vec<f32> =
            graph.links.nodes().into_par_iter().map(|node| length(row(node))).collect();
        self.untrained_nodes().into_iter().for_each(|node| lengths[node as usize] = 0.0);
        let has_vector = |node: &NodeId| lengths[*node as usize] > 0.0;
        let (asked, lacking): (Vec<NodeId>, Vec<NodeId>) =
            nodes.iter().copied().partition(has_vector);
        if !lacking.is_empty() {
            observer.note(format!(
                "no similar nodes for {}, for want of a vector that means something: {}",
                count(lacking.len(), "node"),
                quoted_list(lacking.iter().map(|&node| graph.ids.get(node)), 5)
            ));
        }
        let search = |batch: &[NodeId]| {
            observer.proceed()?;
            let mut found = vec![Vec::new(); batch.len()];
            dispatch!(Level::new(), _ => for other in graph.links.nodes().filter(has_vector) {
                for (&node, best) in batch.iter().zip(&mut found) {
                    if node != other && graph.side_of(node) == graph.side_of(other) {
                        let both_lengths = lengths[node as usize] * lengths[other as usize];
                        let cosine = dot(values(row(node)), values(row(other))) / both_lengths;
                        best.push((cosine.clamp(-1.0, 1.0), other));
                        if best.len() > top.saturating_mul(2).max(1024) {
                            keep_highest(best, top);
                        }
                    }
                }
            });
            let answers = batch.iter().zip(found);
            Ok(Vec::from_iter(
                answers.flat_map(|(&node, best)| ScoredPair::highest(node, best, top)),
            ))
        };
        Ok(asked.par_chunks(BATCH).map(search).collect::<Result<Vec<_>>>()?.concat())
    }
}
