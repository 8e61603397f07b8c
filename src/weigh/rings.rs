//! The nodes at an exact distance from a node.

use crate::compute::rng::{Key, below};
use crate::graph::{Csr, NodeId};

/// A ring beyond the first is reached along at most this many arcs; more are sampled evenly.
/// The second ring of a hub's neighbour is most of the graph.
pub const MAX_RING_ARCS: usize = 2048;

/// Scratch space for finding rings.
pub struct Rings<'a> {
    links: &'a Csr,
    key: Key,
    /// One bit for each node.
    seen: Vec<u64>,
    /// The rings so far, one after the other.
    reached: Vec<NodeId>,
}

impl<'a> Rings<'a> {
    pub fn new(links: &'a Csr, key: Key) -> Self {
        Self { links, key, seen: vec![0; links.node_count().div_ceil(64)], reached: Vec::new() }
    }

    pub fn ring(&mut self, centre: NodeId, distance: u32) -> &[NodeId] {
        if distance == 1 {
            return self.links.neighbours(centre);
        }
        for node in self.reached.drain(..) {
            self.seen[node as usize / 64] = 0;
        }
        self.reach(centre);
        let mut start = 0;
        for step in 0..distance {
            let end = self.reached.len();
            let degree = |at: usize| self.links.degree(self.reached[at]);
            let arcs: usize = (start..end).map(degree).sum();
            let stride = if step == 0 { 1 } else { arcs.div_ceil(MAX_RING_ARCS).max(1) };
            let mut skip = below(self.key.draw(centre, step), stride as u32) as usize;
            for at in start..end {
                let neighbours = self.links.neighbours(self.reached[at]);
                while let Some(&node) = neighbours.get(skip) {
                    self.reach(node);
                    skip += stride;
                }
                skip -= neighbours.len();
            }
            start = end;
        }
        &self.reached[start..]
    }

    #[inline]
    fn reach(&mut self, node: NodeId) {
        let (word, bit) = (&mut self.seen[node as usize / 64], 1 << (node % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.reached.push(node);
        }
    }
}
