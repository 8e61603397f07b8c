//! The nodes whose vectors are nearest to a node's.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::ScoredPair;
use crate::best::{best, highest_few, keep_highest_unordered};
use crate::cluster::points::unit_rows;
use crate::compute::dense::{length, values};
use crate::error::Result;
use crate::graph::NodeId;
use crate::model::Model;
use crate::progress::Observer;
use crate::words::{count, quoted_list};

/// So many nodes share one pass over the embedding.
const BATCH: usize = 256;
/// So many rows of it are multiplied at a time.
const BLOCK: usize = 256;
const ROUNDING: f32 = 1e-6;

impl Model {
    /// The length of each node's vector, or 0 if that means nothing; and those of `nodes` that have one.
    fn lengths(&self, nodes: &[NodeId], observer: &dyn Observer) -> (Vec<f32>, Vec<NodeId>) {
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
        (lengths, asked)
    }

    /// One ranking for all of `nodes`: the `top` others with the highest cosine to any of them, each with
    /// that one. A set can have several kinds of member, and their mean would be like none.
    pub fn similar_together(
        &self,
        nodes: &[NodeId],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        let (graph, (mut lengths, mut given)) = (&self.graph, self.lengths(nodes, observer));
        given.sort_unstable();
        given.iter().for_each(|&node| lengths[node as usize] = 0.0);
        let points = unit_rows(&self.embedding, &given);
        let search = |(block, others): (usize, ArrayView2<'_, f32>)| {
            observer.proceed()?;
            let products = others.dot(&points.t());
            let nearest = |(other, products): (NodeId, ArrayView1<'_, f32>)| {
                let length = Some(lengths[other as usize]).filter(|&length| length > 0.0)?;
                let pairs = given.iter().zip(products);
                let of_its_side =
                    pairs.filter(|(node, _)| graph.side_of(**node) == graph.side_of(other));
                let (&node, product) = best(of_its_side, |(_, product)| **product)?;
                Some(ScoredPair { node, other, score: (product / length).clamp(-1.0, 1.0) })
            };
            let rows = ((block * BLOCK) as NodeId..).zip(products.outer_iter());
            Ok(Vec::from_iter(rows.filter_map(nearest)))
        };
        let blocks = self.embedding.axis_chunks_iter(Axis(0), BLOCK).into_par_iter().enumerate();
        let all = blocks.map(search).collect::<Result<Vec<_>>>()?.concat();
        let ranked = highest_few(all.iter().map(|pair| pair.score).zip(0..), top);
        Ok(ranked.into_iter().map(|index| all[index as usize]).collect())
    }

    /// For each of `nodes`, the `top` others with the highest cosine, the highest first. In a two-mode
    /// graph they are of its own side. Vectors that mean nothing are like no others.
    pub fn similar(
        &self,
        nodes: &[NodeId],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<ScoredPair>> {
        let (graph, (lengths, asked)) = (&self.graph, self.lengths(nodes, observer));
        let search = |batch: &[NodeId]| {
            let (points, mut found) =
                (unit_rows(&self.embedding, batch), vec![Vec::new(); batch.len()]);
            // A node is passed over unless it beats the last of those that were kept.
            let mut least = vec![f32::MIN; batch.len()];
            for (block, others) in self.embedding.axis_chunks_iter(Axis(0), BLOCK).enumerate() {
                observer.proceed()?;
                let (products, lengths) = (points.dot(&others.t()), &lengths[block * BLOCK..]);
                let searches = batch.iter().zip(&mut found).zip(&mut least);
                for (((&node, best), least), products) in
                    searches.zip(products.as_standard_layout().outer_iter())
                {
                    let pairs = || values(products).iter().zip(lengths);
                    if !pairs()
                        .fold(false, |any, (product, length)| any | (*product > *least * length))
                    {
                        continue;
                    }
                    for (other, (product, &length)) in ((block * BLOCK) as NodeId..).zip(pairs()) {
                        if *product > *least * length
                            && length > 0.0
                            && node != other
                            && graph.side_of(node) == graph.side_of(other)
                        {
                            best.push(((product / length).clamp(-1.0, 1.0), other));
                        }
                    }
                    if top > 0 && best.len() / 2 >= top {
                        keep_highest_unordered(best, top);
                        *least =
                            best.iter().fold(f32::MAX, |least, pair| least.min(pair.0)) - ROUNDING;
                    }
                }
            }
            let answers = batch.iter().zip(found);
            Ok(Vec::from_iter(
                answers.flat_map(|(&node, best)| ScoredPair::highest(node, best, top)),
            ))
        };
        Ok(asked
            .par_chunks(asked.len().div_ceil(rayon::current_num_threads()).clamp(1, BATCH))
            .map(search)
            .collect::<Result<Vec<_>>>()?
            .concat())
    }
}
