//! Where a step from a node can lead: along a link, or by a jump to a similar node.

use super::SIMILARITY_FLOOR;
use crate::graph::{Csr, Graph, NodeId, SparseRows};

#[derive(Clone, Copy, Debug)]
pub struct Steps<'a> {
    pub links: &'a Csr,
    /// In a directed graph, each arc's weight in its own direction, in place of its edge's.
    pub outward: Option<&'a [f64]>,
    /// One for each arc.
    pub similarities: Option<&'a [f32]>,
    /// The similar nodes, and the share of steps that jump to one.
    pub jumps: Option<(&'a Csr, f64)>,
}

impl<'a> Steps<'a> {
    pub fn along(links: &'a Csr, similarities: Option<&'a [f32]>) -> Self {
        Self { links, outward: None, similarities, jumps: None }
    }

    /// The same steps along the links of `graph`, but only the way that they lead.
    #[must_use]
    pub fn directed_as(self, graph: &'a Graph) -> Self {
        Self { outward: graph.outward.as_deref(), ..self }
    }

    /// A node's neighbours and their probabilities, which add up to 1. A node that has only links, or
    /// only jumps, always takes those.
    pub fn row(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f64)> + Clone {
        self.with_stay(node, false)
    }

    pub fn has_any(&self, node: NodeId) -> bool {
        let jumps = self.jumps.is_some_and(|(similar, _)| similar.degree(node) > 0);
        let leads = |arc: usize| self.outward.is_none_or(|weights| weights[arc] > 0.0);
        jumps || self.links.arcs(node).any(leads)
    }

    /// Every node's [`Self::row`].
    pub fn shares(&self) -> SparseRows {
        self.all_rows(false)
    }

    /// The same, but staying counts as one more link, which damps oscillation.
    pub fn lazy_shares(&self) -> SparseRows {
        self.all_rows(true)
    }

    fn all_rows(&self, can_stay: bool) -> SparseRows {
        let nodes = self.links.node_count();
        SparseRows::from_fn(
            (nodes, nodes),
            || (),
            |(), node, shares| {
                // Chained iterators run much faster under `for_each` than under `extend`.
                self.with_stay(node, can_stay)
                    .for_each(|(other, share)| shares.push((other, share as f32)));
            },
        )
    }

    fn with_stay(
        &self,
        node: NodeId,
        can_stay: bool,
    ) -> impl Iterator<Item = (NodeId, f64)> + Clone {
        let Self { links, outward, similarities, jumps } = *self;
        let given =
            move |arc: usize| outward.map_or_else(|| links.weight(arc), |weights| weights[arc]);
        let (similar, jump_share) =
            jumps.map_or((&[][..], 0.0), |(similar, share)| (similar.neighbours(node), share));
        let arcs = if jump_share < 1.0 || similar.is_empty() { links.arcs(node) } else { 0..0 };
        let arcs = arcs.filter(move |&arc| given(arc) > 0.0);
        let count = arcs.clone().count();
        let link_share = if similar.is_empty() {
            1.0
        } else if count == 0 {
            0.0
        } else {
            1.0 - jump_share
        };
        let similar = if link_share < 1.0 { similar } else { &[] };

        let heaviest = arcs.clone().map(given).fold(0.0, f64::max);
        let weight = move |arc: usize| {
            given(arc) / heaviest
                * similarities
                    .map_or(1.0, |similarities| f64::from(similarities[arc]) + SIMILARITY_FLOOR)
        };
        let stay = if can_stay { link_share / (count + 1) as f64 } else { 0.0 };
        let scale = (link_share - stay) / arcs.clone().map(weight).sum::<f64>();
        let along = arcs.map(move |arc| (links.targets()[arc], weight(arc) * scale));
        let across =
            similar.iter().map(move |&other| (other, (1.0 - link_share) / similar.len() as f64));
        along.chain(across).chain(can_stay.then_some((node, stay)))
    }
}
