//! A weighted graph as the optimisers see it. A node may stand for a whole cluster.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::partition::Partition;
use super::tally::Tally;
use crate::graph::{Csr, MISSING, NodeId, SparseRows, components};

/// From this share of all pairs on, the edges that are absent tell something too.
const DENSE: f64 = 0.1;
/// As a share of the mean weight. Equal weights on all pairs have none.
const LEAST_DISPERSION: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Network {
    /// Each edge is two arcs. Loops are left out.
    arcs: SparseRows,
    /// The weight at each node, with that of its loops.
    pub strengths: Vec<f64>,
    /// Their sum: twice the edges' weight.
    pub volume: f64,
    reverse_arcs: OnceLock<Vec<u32>>,
}

impl Network {
    /// The links, with weights that count as observations: a weight of 1 is as much evidence as one
    /// edge of a sparse, unweighted graph.
    pub fn of_links(links: &Csr) -> Self {
        let tempered = links.tempered_weights();
        let weight = |arc: usize| tempered.as_ref().map_or(1.0, |weights| weights[arc]);
        let arc_count = links.targets().len();
        let [sum, squares] = [1, 2].map(|power| match &tempered {
            Some(weights) => weights.iter().map(|weight| weight.powi(power)).sum(),
            None => arc_count as f64,
        });
        // The variance of a pair's weight over its mean, as in quasi-Poisson regression.
        let linked = links.linked_nodes().count() as f64;
        let pairs = linked * (linked - 1.0);
        let is_dense = arc_count as f64 > DENSE * pairs;
        let dispersion = squares / sum - if is_dense { sum / pairs } else { 0.0 };
        let scale = dispersion.max(LEAST_DISPERSION * sum / arc_count as f64).recip();
        Self::from_rows(
            links.node_count(),
            || (),
            |(), node, arcs| {
                let weighted = |arc: usize| (links.targets()[arc], (scale * weight(arc)) as f32);
                arcs.extend(links.arcs(node).map(weighted));
            },
        )
    }

    /// The links and the similar nodes as one graph, in which every node sends `similar_share` of
    /// its weight to similar nodes. So neither a hub nor the denser of the two graphs dominates.
    pub fn joined_with(&self, similar: &Csr, similar_share: f64) -> Self {
        let count = self.node_count();
        let scale = (self.arcs.entry_count() + similar.targets().len()) as f64 / (2 * count) as f64;
        let of_link = |node: NodeId| (1.0 - similar_share) / self.strengths[node as usize];
        let of_similar = |node: NodeId| similar_share / similar.degree(node) as f64;
        Self::from_rows(
            count,
            || Tally::new(count),
            |tally, node, arcs| {
                for &(other, weight) in self.arcs(node) {
                    tally.add(other, scale * f64::from(weight) * (of_link(node) + of_link(other)));
                }
                for &other in similar.neighbours(node) {
                    tally.add(other, scale * (of_similar(node) + of_similar(other)));
                }
                arcs.extend(tally.drain().map(|(other, weight)| (other, weight as f32)));
            },
        )
    }

    /// From edges between different nodes, each given once.
    pub fn from_edges(nodes: usize, edges: &[([NodeId; 2], f32)]) -> Self {
        let mut rows = vec![Vec::new(); nodes];
        for &([a, b], weight) in edges {
            rows[a as usize].push((b, weight));
            rows[b as usize].push((a, weight));
        }
        Self::from_rows(nodes, || (), |(), node, arcs| arcs.extend(&rows[node as usize]))
    }

    /// `fill` appends a node's arcs, with the help of a thread's `scratch`.
    fn from_rows<S: Send>(
        nodes: usize,
        scratch: impl Fn() -> S + Sync + Send,
        fill: impl Fn(&mut S, NodeId, &mut Vec<(NodeId, f32)>) + Sync + Send,
    ) -> Self {
        let arcs = SparseRows::from_fn((nodes, nodes), scratch, fill);
        // An empty `sum` would be -0.
        let strength = |node| arcs.row(node).iter().fold(0.0, |sum, arc| sum + f64::from(arc.1));
        let strengths: Vec<f64> =
            (0..nodes as NodeId).into_par_iter().with_min_len(2048).map(strength).collect();
        let volume = strengths.iter().fold(0.0, |sum, strength| sum + strength);
        Self { arcs, strengths, volume, reverse_arcs: OnceLock::new() }
    }

    /// The graph of the clusters.
    pub fn aggregated(&self, partition: &Partition) -> Self {
        let (members, k) = (partition.members(), partition.k);
        let arcs = SparseRows::from_fn(
            (k, k),
            || Tally::new(k),
            |tally, cluster, arcs| {
                let coming = members.from(cluster);
                for (index, &node) in members.of(cluster).iter().enumerate() {
                    self.look_ahead(&coming[index..]);
                    tally.add_all(self.arcs_to(node, &partition.clusters));
                }
                let outward = tally.drain().filter(|&(other, _)| other != cluster);
                arcs.extend(outward.map(|(other, weight)| (other, weight as f32)));
            },
        );
        let strengths = partition.sums(&self.strengths);
        Self { arcs, strengths, volume: self.volume, reverse_arcs: OnceLock::new() }
    }

    /// A node's arcs, with their targets' clusters for their targets.
    #[inline]
    pub fn arcs_to(&self, node: NodeId, clusters: &[u32]) -> impl Iterator<Item = (u32, f64)> {
        self.arcs(node).iter().map(|&(other, weight)| (clusters[other as usize], weight.into()))
    }

    /// Asks the cache for the arcs of the nodes that come a little after the first of these.
    #[inline]
    pub fn look_ahead(&self, coming: &[NodeId]) {
        self.arcs.look_ahead(coming);
    }

    /// The graph among `nodes`, which are sorted, and are numbered by their order.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        // A table for all nodes would cost more than it saves for each of many small clusters.
        if 64 * nodes.len() <= self.node_count() {
            return self.among_by(nodes, |node| Some(nodes.binary_search(&node).ok()? as NodeId));
        }
        let mut indices = vec![MISSING; self.node_count()];
        (0..).zip(nodes).for_each(|(index, &node)| indices[node as usize] = index);
        self.among_by(nodes, |node| Some(indices[node as usize]).filter(|&index| index != MISSING))
    }

    /// The same, where `index_of` finds a node among `nodes`.
    pub fn among_by(
        &self,
        nodes: &[NodeId],
        index_of: impl Fn(NodeId) -> Option<NodeId> + Sync,
    ) -> Self {
        Self::from_rows(
            nodes.len(),
            || (),
            |(), index, arcs| {
                self.look_ahead(&nodes[index as usize..]);
                let all = self.arcs(nodes[index as usize]).iter();
                arcs.extend(all.filter_map(|&(other, weight)| Some((index_of(other)?, weight))));
            },
        )
    }

    pub fn node_count(&self) -> usize {
        self.strengths.len()
    }

    pub fn edge_count(&self) -> usize {
        self.arcs.entry_count() / 2
    }

    pub fn nodes(&self) -> Range<NodeId> {
        0..self.node_count() as NodeId
    }

    #[inline]
    pub fn arcs(&self, node: NodeId) -> &[(NodeId, f32)] {
        self.arcs.row(node)
    }

    /// The numbers of a node's arcs.
    #[inline]
    pub fn arc_range(&self, node: NodeId) -> Range<usize> {
        self.arcs.offsets()[node as usize]..self.arcs.offsets()[node as usize + 1]
    }

    /// For each arc, the number of the one that leads back. Only for the links and their subgraphs,
    /// whose arcs are sorted by target.
    pub fn reverse_arcs(&self) -> &[u32] {
        self.reverse_arcs.get_or_init(|| {
            let mut next = Vec::from_iter(self.arcs.offsets().iter().map(|&first| first as u32));
            let claim = |&(target, _): &(NodeId, f32)| {
                next[target as usize] += 1;
                next[target as usize] - 1
            };
            self.arcs.entries().iter().map(claim).collect()
        })
    }

    /// Each edge once.
    pub fn edges(&self) -> impl Iterator<Item = ([NodeId; 2], f32)> {
        self.nodes().flat_map(|node| {
            let upward = self.arcs(node).iter().filter(move |arc| arc.0 > node);
            upward.map(move |&(other, weight)| ([node, other], weight))
        })
    }

    /// For each cluster: the share of all weight that lies inside it, and its share of the volume.
    pub fn shares(&self, partition: &Partition) -> Vec<Shares> {
        let inside = |node: NodeId| {
            let cluster = partition.cluster_of(node);
            let outward =
                self.arcs(node).iter().filter(|arc| partition.cluster_of(arc.0) != cluster);
            self.strengths[node as usize] - outward.map(|arc| f64::from(arc.1)).sum::<f64>()
        };
        let insides: Vec<f64> =
            self.nodes().into_par_iter().with_min_len(2048).map(inside).collect();
        let total = self.volume.max(f64::MIN_POSITIVE);
        let sums = partition.sums(&insides).into_iter().zip(partition.sums(&self.strengths));
        sums.map(|(inside, volume)| Shares {
            inside: inside.max(0.0) / total,
            volume: volume / total,
        })
        .collect()
    }

    /// The share of all weight that lies inside clusters, and the share that would by chance.
    pub fn inside_and_chance(&self, partition: &Partition) -> [f64; 2] {
        let shares = self.shares(partition);
        [
            shares.iter().map(|shares| shares.inside).sum(),
            shares.iter().map(|shares| shares.volume.powi(2)).sum(),
        ]
    }

    pub fn modularity(&self, partition: &Partition) -> f64 {
        let [inside, by_chance] = self.inside_and_chance(partition);
        inside - by_chance
    }

    /// The share of a cluster's weight that stays inside it, on average. The normalised cut makes it highest.
    pub fn mean_retention(&self, partition: &Partition) -> f64 {
        let retention = |shares: Shares| shares.inside / shares.volume.max(f64::MIN_POSITIVE);
        self.shares(partition).into_iter().map(retention).sum::<f64>() / partition.k as f64
    }

    /// The connected pieces of the clusters.
    pub fn pieces(&self, partition: &Partition) -> Partition {
        self.joined_by(|[a, b]| partition.cluster_of(a) == partition.cluster_of(b))
    }

    pub fn components(&self) -> Partition {
        self.joined_by(|_| true)
    }

    fn joined_by(&self, joins: impl Fn([NodeId; 2]) -> bool) -> Partition {
        let edges = self.edges().map(|(ends, _)| ends).filter(|&ends| joins(ends));
        let (clusters, k) = components(self.node_count(), edges);
        Partition { clusters, k }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shares {
    pub inside: f64,
    pub volume: f64,
}
