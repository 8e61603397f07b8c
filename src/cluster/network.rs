//! A weighted graph as the optimisers see it. A node may stand for a whole cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::partition::Partition;
use super::tally::Tally;
use crate::compute::simd::prefetch;
use crate::graph::{Csr, MISSING, NodeId, SparseRows, components};

/// About what a core's own cache holds.
pub const CACHED_BYTES: usize = 2 << 20;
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
        Self::weighted(links, |arc| scale * weight(arc))
    }

    /// If the links have weights: each as the logarithm of 1 plus its ratio to their geometric mean.
    pub fn of_contrasted_links(links: &Csr) -> Option<Self> {
        let weights = links.weights()?;
        let typical = weights.iter().map(|weight| weight.ln()).sum::<f64>() / weights.len() as f64;
        let weight = |arc: usize| (weights[arc].ln() - typical).clamp(-20.0, 20.0).exp().ln_1p();
        Some(Self::weighted(links, weight).with_hubs_damped())
    }

    /// The links, with weights in the ratios of the input's.
    pub fn of_plain_links(links: &Csr) -> Self {
        let heaviest = links.heaviest();
        Self::weighted(links, |arc| (links.weight(arc) / heaviest).max(1e-30))
    }

    /// The links as they are, with a strength of 1 for each node. Modularity is then the constant Potts model.
    pub fn of_sizes(links: &Csr) -> Self {
        let nodes = links.node_count();
        Self {
            strengths: vec![1.0; nodes],
            volume: nodes as f64,
            ..Self::weighted(links, |arc| links.weight(arc))
        }
    }

    fn weighted(links: &Csr, weight: impl Fn(usize) -> f64 + Sync) -> Self {
        Self::from_rows(links.node_count(), links.targets().len(), |node, arcs| {
            arcs.extend(links.arcs(node).map(|arc| (links.targets()[arc], weight(arc) as f32)));
        })
    }

    /// The links and the similar nodes as one graph, in which every node sends `similar_share` of
    /// its weight to similar nodes. So neither a hub nor the denser of the two graphs dominates.
    pub fn joined_with(&self, similar: &Csr, similar_share: f64) -> Self {
        let count = self.node_count();
        let scale = (self.arcs.entry_count() + similar.targets().len()) as f64 / (2 * count) as f64;
        let of_link = |node: NodeId| (1.0 - similar_share) / self.strengths[node as usize];
        let of_similar = |node: NodeId| similar_share / similar.degree(node) as f64;
        let join = |tally: &mut Tally, node, arcs: &mut Vec<_>| {
            for &(other, weight) in self.arcs(node) {
                tally.add(other, scale * f64::from(weight) * (of_link(node) + of_link(other)));
            }
            for &other in similar.neighbours(node) {
                tally.add(other, scale * (of_similar(node) + of_similar(other)));
            }
            arcs.extend(tally.drain().map(|(other, weight)| (other, weight as f32)));
        };
        Self::of_arcs(SparseRows::from_fn((count, count), || Tally::new(count), join))
    }

    /// What an edge's weight is multiplied by. Where the degrees would give two nodes like its larger end
    /// over two edges, that end is a hub, which links to every group.
    pub fn hub_damping(&self, ends: [NodeId; 2]) -> f32 {
        let degree = self.arcs(ends[0]).len().max(self.arcs(ends[1]).len()) as f32;
        (2.0 * self.arcs.entry_count() as f32 / degree.powi(2)).min(1.0)
    }

    pub fn with_hubs_damped(self) -> Self {
        let has_hubs = self.nodes().any(|node| self.hub_damping([node; 2]) < 1.0);
        if has_hubs { self.reweighted(|ends| self.hub_damping(ends)) } else { self }
    }

    /// With each node standing for so many `copies`. Two nodes are tied as often as both have a copy,
    /// and the rest of a node's weight is a loop.
    pub fn with_copies(self, copies: &[usize]) -> Self {
        if copies.iter().all(|&count| count == 1) {
            return self;
        }
        let mut tied = self.reweighted(|[a, b]| copies[a as usize].min(copies[b as usize]) as f32);
        let strengths = self.strengths.iter().zip(copies);
        // A much repeated row that is like no other is a group all the same.
        let counts = copies.iter().filter(|&&count| count > 0);
        let (fewest, distinct) = (counts.clone().min(), counts.count());
        let strength = |(&strength, count): (&f64, &usize)| {
            let is_lone = strength == 0.0 && Some(count) > fewest;
            *count as f64 * if is_lone { self.volume / distinct as f64 } else { strength }
        };
        tied.strengths = strengths.map(strength).collect();
        Self { volume: tied.strengths.iter().sum(), ..tied }
    }

    /// With each edge's weight times its `factor`, and without those for which that is 0.
    fn reweighted(&self, factor: impl Fn([NodeId; 2]) -> f32 + Sync) -> Self {
        Self::from_rows(self.node_count(), self.arcs.entry_count(), |node, arcs| {
            let all = self.arcs(node).iter().map(|&(to, weight)| (to, weight * factor([node, to])));
            arcs.extend(all.filter(|&(_, weight)| weight > 0.0));
        })
    }

    /// With only the edges inside the clusters, and the same strengths.
    pub fn inside(&self, partition: &Partition) -> Self {
        let inside =
            self.reweighted(|[a, b]| f32::from(partition.cluster_of(a) == partition.cluster_of(b)));
        Self { strengths: self.strengths.clone(), volume: self.volume, ..inside }
    }

    /// With these edges too, which are too light to change the strengths.
    pub fn with_edges(&self, edges: impl Iterator<Item = ([NodeId; 2], f32)>) -> Self {
        let mut all = BTreeMap::from_iter(self.edges());
        edges.for_each(|([a, b], weight)| *all.entry([a.min(b), a.max(b)]).or_default() += weight);
        let joined = Self::from_edges(self.node_count(), &Vec::from_iter(all));
        let strengths =
            self.strengths.iter().zip(&joined.strengths).map(|(old, new)| old.max(*new));
        Self { strengths: strengths.collect(), volume: self.volume.max(joined.volume), ..joined }
    }

    /// From edges between different nodes, each given once.
    pub fn from_edges(nodes: usize, edges: &[([NodeId; 2], f32)]) -> Self {
        let mut rows = vec![Vec::new(); nodes];
        for &([a, b], weight) in edges {
            rows[a as usize].push((b, weight));
            rows[b as usize].push((a, weight));
        }
        Self::from_rows(nodes, 2 * edges.len(), |node, arcs| arcs.extend(&rows[node as usize]))
    }

    /// `fill` appends a node's arcs, and looks at about so many `arcs` in all.
    fn from_rows(
        nodes: usize,
        arcs: usize,
        fill: impl Fn(NodeId, &mut Vec<(NodeId, f32)>) + Sync,
    ) -> Self {
        Self::of_arcs(Self::rows(nodes, arcs, fill))
    }

    fn rows(
        nodes: usize,
        arcs: usize,
        fill: impl Fn(NodeId, &mut Vec<(NodeId, f32)>) + Sync,
    ) -> SparseRows {
        SparseRows::from_fn_reading(arcs, (nodes, nodes), || (), |(), node, arcs| fill(node, arcs))
    }

    fn of_arcs(arcs: SparseRows) -> Self {
        // An empty `sum` would be -0.
        let strength = |node| arcs.row(node).iter().fold(0.0, |sum, arc| sum + f64::from(arc.1));
        let strengths: Vec<f64> = (0..arcs.row_count() as NodeId)
            .into_par_iter()
            .with_min_len(2048)
            .map(strength)
            .collect();
        let volume = strengths.iter().fold(0.0, |sum, strength| sum + strength);
        Self { arcs, strengths, volume, reverse_arcs: OnceLock::new() }
    }

    /// The graph of the clusters.
    pub fn aggregated(&self, partition: &Partition) -> Self {
        let (members, k) = (partition.members(), partition.k);
        let sum_arcs = |tally: &mut Tally, cluster, arcs: &mut Vec<_>| {
            let coming = members.from(cluster);
            for (index, &node) in members.of(cluster).iter().enumerate() {
                self.look_ahead_in(&coming[index..], &partition.clusters);
                tally.add_all(self.arcs_to(node, &partition.clusters));
            }
            let outward = tally.drain().filter(|&(other, _)| other != cluster);
            arcs.extend(outward.map(|(other, weight)| (other, weight as f32)));
        };
        let arcs = SparseRows::from_fn_reading(
            self.arcs.entry_count(),
            (k, k),
            || Tally::new(k),
            sum_arcs,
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

    /// The same, and for what `table` has on their neighbours, if it is too large to stay in the cache.
    #[inline]
    pub fn look_ahead_in<T>(&self, coming: &[NodeId], table: &[T]) {
        self.look_ahead(coming);
        if let Some(&node) = coming.get(3).filter(|_| size_of_val(table) > CACHED_BYTES) {
            let arcs = self.arcs(node).iter().take(32);
            arcs.for_each(|arc| prefetch(table.as_ptr().wrapping_add(arc.0 as usize)));
        }
    }

    /// The graph among `nodes`, which are sorted, and are numbered by their order.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        // A table for all nodes would cost more than it saves for each of many small clusters.
        if 64 * nodes.len() <= self.node_count() {
            let index_of = |node| nodes.binary_search(&node).map_or(MISSING, |at| at as NodeId);
            return Self::of_arcs(self.arcs_among(nodes, index_of));
        }
        let mut indices = vec![MISSING; self.node_count()];
        (0..).zip(nodes).for_each(|(index, &node)| indices[node as usize] = index);
        Self::of_arcs(self.arcs_among(nodes, |node| indices[node as usize]))
    }

    /// The graph among a cluster's `members`, which keep their strengths. `addresses` has each node's
    /// cluster and its index there.
    pub fn part(&self, cluster: u32, members: &[NodeId], addresses: &[[u32; 2]]) -> Self {
        let arcs = self.arcs_among(members, |node| {
            let [its_cluster, index] = addresses[node as usize];
            std::hint::select_unpredictable(its_cluster == cluster, index, MISSING)
        });
        let strengths = Vec::from_iter(members.iter().map(|&node| self.strengths[node as usize]));
        Self { arcs, volume: strengths.iter().sum(), strengths, reverse_arcs: OnceLock::new() }
    }

    /// `index_of` finds a node among the `nodes`, or gives [`MISSING`].
    fn arcs_among(&self, nodes: &[NodeId], index_of: impl Fn(NodeId) -> u32 + Sync) -> SparseRows {
        let count = nodes.len() * self.arcs.entry_count().div_ceil(self.node_count().max(1));
        Self::rows(nodes.len(), count, |index, arcs| {
            self.look_ahead(&nodes[index as usize..]);
            // Without a branch on each arc, the cache misses of their lookups overlap.
            let (all, mut end) = (self.arcs(nodes[index as usize]), arcs.len());
            arcs.extend_from_slice(all);
            for &(other, weight) in all {
                arcs[end] = (index_of(other), weight);
                end += usize::from(arcs[end].0 != MISSING);
            }
            arcs.truncate(end);
        })
    }

    /// In parallel: `work` gets each node, and its part of `values`, which has one for each arc.
    pub fn for_each_node<T: Send>(
        &self,
        mut values: &mut [T],
        work: impl Fn(NodeId, &mut [T]) + Sync,
    ) {
        const BLOCK: usize = 4096;
        let offsets = self.arcs.offsets();
        let blocks = Vec::from_iter((0..self.node_count()).step_by(BLOCK).map(|first| {
            let nodes = first..self.node_count().min(first + BLOCK);
            let arcs = offsets[nodes.end] - offsets[first];
            (nodes, values.split_off_mut(..arcs).expect("one for each arc"))
        }));
        blocks.into_par_iter().for_each(|(nodes, mut values)| {
            for node in nodes.map(|node| node as NodeId) {
                work(node, values.split_off_mut(..self.arcs(node).len()).expect("as above"));
            }
        });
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

    /// The part of a node's strength that no arc carries.
    pub fn loop_weight(&self, node: NodeId) -> f64 {
        let outward: f64 = self.arcs(node).iter().map(|arc| f64::from(arc.1)).sum();
        (self.strengths[node as usize] - outward).max(0.0)
    }

    pub fn weight_between(&self, [a, b]: [NodeId; 2]) -> f64 {
        self.arcs(a).iter().find(|arc| arc.0 == b).map_or(0.0, |arc| arc.1.into())
    }

    /// The weight that two nodes' strengths would give the edge between them.
    pub fn by_chance(&self, [a, b]: [NodeId; 2]) -> f64 {
        self.strengths[a as usize] * self.strengths[b as usize] / self.volume
    }

    /// Each node with so many of the neighbours that it has most weight to for their strength. Each pair
    /// comes once, the tightest first.
    pub fn tightest_pairs(&self, count: usize) -> Vec<[NodeId; 2]> {
        let of_node = |node: NodeId| {
            let mut pairs = Vec::from_iter(self.arcs(node).iter().map(|&(other, weight)| {
                let pair = [node.min(other), node.max(other)];
                (OrderedFloat(-f64::from(weight) / self.by_chance(pair)), pair)
            }));
            pairs.sort_unstable();
            pairs.into_iter().take(count)
        };
        let pairs = BTreeSet::from_iter(self.nodes().flat_map(of_node));
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }

    /// For each node, the weight of its arcs to other clusters.
    fn outward(&self, partition: &Partition) -> Vec<f64> {
        let outward = |node: NodeId| {
            let arcs = self.arcs_to(node, &partition.clusters);
            arcs.filter(|arc| arc.0 != partition.cluster_of(node)).map(|arc| arc.1).sum::<f64>()
        };
        self.nodes().into_par_iter().with_min_len(2048).map(outward).collect()
    }

    /// The share of each node's weight that stays in its cluster, or a half if it has none.
    pub fn shares_inside(&self, partition: &Partition) -> Vec<f32> {
        let share = |(outward, &strength): (f64, &f64)| {
            if strength > 0.0 { (1.0 - outward / strength).max(0.0) as f32 } else { 0.5 }
        };
        self.outward(partition).into_iter().zip(&self.strengths).map(share).collect()
    }

    /// The share of all weight that lies inside clusters, and the share that would by chance.
    pub fn inside_and_chance(&self, partition: &Partition) -> [f64; 2] {
        let inside = self.volume - self.outward(partition).iter().sum::<f64>();
        [inside / self.volume.max(f64::MIN_POSITIVE), self.chance_inside(partition)]
    }

    pub fn chance_inside(&self, partition: &Partition) -> f64 {
        let total = self.volume.max(f64::MIN_POSITIVE);
        partition.sums(&self.strengths).into_iter().map(|volume| (volume / total).powi(2)).sum()
    }

    pub fn modularity(&self, partition: &Partition) -> f64 {
        let [inside, by_chance] = self.inside_and_chance(partition);
        inside - by_chance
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
