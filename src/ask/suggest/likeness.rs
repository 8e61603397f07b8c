//! How alike two nodes are in their attributes, which know nothing of the links.

use crate::graph::{Csr, Graph, NodeId, SparseRows, Weighting, side_by_side};

/// The blend weighs so many attributes one by one. Further ones share these places.
pub const PLACES: usize = 6;

pub struct Likeness<'a> {
    rows: SparseRows,
    /// For each value, the place of its attribute.
    places: Vec<u8>,
    similar: Option<&'a Csr>,
}

impl<'a> Likeness<'a> {
    pub fn new(graph: &Graph, similar: Option<&'a Csr>) -> Self {
        let encoders = graph.attributes.encoders(graph.node_count());
        let parts =
            Vec::from_iter(encoders.iter().map(|encoder| encoder.fitted(Weighting::Likeness)));
        let (rows, ranges) = side_by_side(&parts, graph.node_count());
        let places = ranges.into_iter().enumerate();
        let places =
            places.flat_map(|(attribute, values)| values.map(move |_| (attribute % PLACES) as u8));
        Self { rows, places: places.collect(), similar }
    }

    pub fn value_count(&self) -> usize {
        self.rows.width()
    }

    /// Those whose features are most like a node's, if features count.
    pub fn similar_nodes(&self, node: NodeId) -> &[NodeId] {
        self.similar.map_or(&[], |similar| similar.neighbours(node))
    }

    /// The likeness of a node to each of `others`. `amounts` has a 0 for each value, before and after.
    pub fn to_each(
        &self,
        node: NodeId,
        others: &[NodeId],
        amounts: &mut [f32],
    ) -> Vec<[f32; PLACES]> {
        let (row, mut all) = (self.rows.row(node), vec![[0.0; PLACES]; others.len()]);
        row.iter().for_each(|&(value, amount)| amounts[value as usize] = amount);
        for (&other, sums) in others.iter().zip(&mut all).filter(|_| !row.is_empty()) {
            for &(value, amount) in self.rows.row(other) {
                sums[usize::from(self.places[value as usize])] += amount * amounts[value as usize];
            }
        }
        row.iter().for_each(|&(value, _)| amounts[value as usize] = 0.0);
        all
    }
}
