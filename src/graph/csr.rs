//! The links, in compressed sparse rows.

use std::borrow::Cow;
use std::iter::StepBy;
use std::ops::Range;

use rayon::prelude::*;

use super::NodeId;

/// Each edge is two arcs, one from either end. A node's arcs are sorted by target.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr {
    offsets: Vec<u32>,
    targets: Vec<NodeId>,
    weights: Option<Vec<f64>>,
}

/// Gives `visit` each arc from these `nodes`, each node's by rising target: its source's index among
/// them, its target, and its number among the sorted `edges`.
fn for_arcs_from(
    nodes: Range<usize>,
    edges: &[[NodeId; 2]],
    mut visit: impl FnMut(usize, NodeId, usize),
) {
    let [first, end] = [nodes.start, nodes.end]
        .map(|node| edges.partition_point(|edge| (edge[0] as usize) < node));
    let downward =
        edges[..end].iter().enumerate().filter(|(_, [_, b])| nodes.contains(&(*b as usize)));
    downward.for_each(|(edge, &[a, b])| visit(b as usize - nodes.start, a, edge));
    (first..end)
        .for_each(|edge| visit(edges[edge][0] as usize - nodes.start, edges[edge][1], edge));
}

impl Csr {
    /// `edges` are distinct, sorted, and have the smaller node first.
    pub(super) fn new(nodes: usize, edges: &[[NodeId; 2]], weights: Option<&[f64]>) -> Self {
        // Each thread reads the edges in order, and takes the arcs of its own range of nodes.
        let threads = (edges.len() >> 16).clamp(1, rayon::current_num_threads());
        let share = nodes.div_ceil(threads).max(1);
        let mut offsets = vec![0_u32; nodes + 1];
        offsets[1..].par_chunks_mut(share).enumerate().for_each(|(part, degrees)| {
            for_arcs_from(part * share..part * share + degrees.len(), edges, |at, _, _| {
                degrees[at] += 1
            });
        });
        for node in 0..nodes {
            offsets[node + 1] += offsets[node];
        }
        let mut targets = vec![0; 2 * edges.len()];
        let mut arc_weights = weights.map(|_| vec![0.0; targets.len()]);
        let (mut later_targets, mut later_weights) = (&mut targets[..], arc_weights.as_deref_mut());
        let parts = Vec::from_iter((0..nodes).step_by(share).map(|first| {
            let range = first..nodes.min(first + share);
            let count = (offsets[range.end] - offsets[first]) as usize;
            let weights = later_weights.as_mut().and_then(|later| later.split_off_mut(..count));
            (range, later_targets.split_off_mut(..count).expect("two for each edge"), weights)
        }));
        parts.into_par_iter().for_each(|(range, targets, mut arc_weights)| {
            let mut next =
                Vec::from_iter(range.clone().map(|node| offsets[node] - offsets[range.start]));
            for_arcs_from(range, edges, |at, to, edge| {
                let arc = next[at] as usize;
                (next[at], targets[arc]) = (next[at] + 1, to);
                if let (Some(arc_weights), Some(weights)) = (&mut arc_weights, weights) {
                    arc_weights[arc] = weights[edge];
                }
            });
        });
        Self { offsets, targets, weights: arc_weights }
    }

    /// An unweighted graph from pairs of different nodes, in any order and with repeats.
    pub(crate) fn from_pairs(nodes: usize, mut pairs: Vec<[NodeId; 2]>) -> Self {
        pairs.par_iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.par_sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        pairs.dedup();
        Self::new(nodes, &pairs, None)
    }

    /// With only the edges between nodes that `is_kept` accepts, and without their weights.
    pub(crate) fn among(&self, is_kept: impl Fn(NodeId) -> bool) -> Self {
        let kept = self.edges().filter(|&(a, b, _)| is_kept(a) && is_kept(b));
        Self::new(self.node_count(), &Vec::from_iter(kept.map(|(a, b, _)| [a, b])), None)
    }

    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.targets.len() / 2
    }

    pub fn nodes(&self) -> Range<NodeId> {
        0..self.node_count() as NodeId
    }

    /// The nodes that have an edge.
    pub fn linked_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&node| self.degree(node) > 0)
    }

    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    pub fn targets(&self) -> &[NodeId] {
        &self.targets
    }

    /// The input's weight of each arc, if it gave any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    #[inline]
    pub fn arcs(&self, node: NodeId) -> Range<usize> {
        self.offsets[node as usize] as usize..self.offsets[node as usize + 1] as usize
    }

    /// A node's arcs; or of more than `most`, every second, third or so.
    #[inline]
    pub(crate) fn spaced_arcs(&self, node: NodeId, most: usize) -> StepBy<Range<usize>> {
        self.arcs(node).step_by(self.degree(node).div_ceil(most).max(1))
    }

    #[inline]
    pub fn neighbours(&self, node: NodeId) -> &[NodeId] {
        &self.targets[self.arcs(node)]
    }

    #[inline]
    pub fn degree(&self, node: NodeId) -> usize {
        self.arcs(node).len()
    }

    #[inline]
    pub fn weight(&self, arc: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[arc])
    }

    /// The weight between two nodes; 0 if there is no edge.
    pub fn weight_between(&self, from: NodeId, to: NodeId) -> f64 {
        let found = self.neighbours(from).binary_search(&to);
        found.map_or(0.0, |index| self.weight(self.arcs(from).start + index))
    }

    /// Weights that no skew can blow up: the logarithm of 1 plus each over a typical one, up to 2.
    /// Unchanged, a few huge weights would be all that an optimiser or an eigenvector sees.
    pub(crate) fn tempered_weights(&self) -> Option<Vec<f64>> {
        let weights = self.weights()?;
        let logarithms = weights.iter().map(|weight| weight.ln());
        // That of the geometric mean, which one huge weight cannot sway.
        let typical = logarithms.clone().sum::<f64>() / weights.len() as f64;
        let squares: f64 = logarithms.clone().map(|logarithm| (logarithm - typical).powi(2)).sum();
        // Over many orders of magnitude, half of the edges would count for nothing.
        let spread = (squares / weights.len() as f64).sqrt().max(1.0);
        let temper =
            |logarithm: f64| ((logarithm - typical) / spread).exp().ln_1p().clamp(1e-9, 2.0);
        Some(logarithms.map(temper).collect())
    }

    /// The same links with those weights.
    pub(crate) fn tempered(&self) -> Cow<'_, Self> {
        self.tempered_weights().map_or(Cow::Borrowed(self), |weights| {
            Cow::Owned(Self {
                offsets: self.offsets.clone(),
                targets: self.targets.clone(),
                weights: Some(weights),
            })
        })
    }

    /// Weights that are all 1 say nothing.
    pub(super) fn without_equal_weights(self) -> Self {
        Self { weights: self.weights.filter(|all| all.iter().any(|&weight| weight != 1.0)), ..self }
    }

    /// Each of a node's neighbours, with the weight of the link.
    pub fn weighted_neighbours(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f64)> {
        self.arcs(node).map(|arc| (self.targets[arc], self.weight(arc)))
    }

    /// Weights over this one cannot overflow a sum.
    pub fn heaviest(&self) -> f64 {
        self.weights().map_or(1.0, |weights| weights.iter().copied().fold(0.0, f64::max))
    }

    /// Each edge once, as (smaller node, larger node, weight).
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId, f64)> {
        self.nodes().flat_map(move |from| {
            let upward = self.arcs(from).filter(move |&arc| self.targets[arc] > from);
            upward.map(move |arc| (from, self.targets[arc], self.weight(arc)))
        })
    }

    /// Splits one value for each arc into one slice for each node.
    pub(crate) fn split_by_node<'a, T>(&self, mut values: &'a mut [T]) -> Vec<&'a mut [T]> {
        let split = |node| values.split_off_mut(..self.degree(node));
        let rows = self.nodes().map(split);
        rows.map(|row| row.expect("one value for each arc")).collect()
    }

    /// Each node's connected component, numbered from 0, and how many there are.
    pub(crate) fn components(&self) -> (Vec<u32>, usize) {
        super::components(self.node_count(), self.edges().map(|(a, b, _)| [a, b]))
    }

    /// Links from their arrays; `None` unless those are a simple undirected graph's.
    pub(crate) fn from_parts(
        offsets: Vec<u32>,
        targets: Vec<NodeId>,
        weights: Option<Vec<f64>>,
    ) -> Option<Self> {
        let weights_fit = |weights: &Vec<f64>| {
            weights.len() == targets.len()
                && weights.iter().all(|&weight| weight > 0.0 && weight.is_finite())
        };
        let lengths_fit = *offsets.first()? == 0
            && offsets.is_sorted()
            && *offsets.last()? as usize == targets.len()
            && weights.iter().all(weights_fit);
        let links = Self { offsets, targets, weights };
        (lengths_fit && links.is_simple()).then_some(links)
    }

    /// Whether each node's targets rise, none is the node itself, and each arc has its reverse.
    fn is_simple(&self) -> bool {
        // Nodes are visited in order, so each meets its arcs to smaller nodes in order too.
        let mut first_unmatched = self.offsets[..self.node_count()].to_vec();
        for node in self.nodes() {
            let mut previous = node;
            let upward = first_unmatched[node as usize] as usize..self.arcs(node).end;
            for &target in &self.targets[upward] {
                let Some(reverse) = first_unmatched.get_mut(target as usize) else { return false };
                if target <= previous
                    || *reverse == self.offsets[target as usize + 1]
                    || self.targets[*reverse as usize] != node
                {
                    return false;
                }
                *reverse += 1;
                previous = target;
            }
        }
        true
    }
}
