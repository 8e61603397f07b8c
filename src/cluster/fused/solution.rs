//! From a search among some of the nodes to clusters of all, with their confidences and levels.

use super::confidence::confidences;
use super::contributions::{Contribution, contributions};
use super::gather::{Gathered, gather, placeable};
use super::search::{Earlier, Found, Search};
use super::{Levels, Structure, Support, levels, sizes};
use crate::best::highest;
use crate::cluster::choose_k::Candidate;
use crate::cluster::evidence::{Evidence, Summary};
use crate::cluster::partition::Partition;
use crate::cluster::points::compact_medoids;
use crate::cluster::{Clustering, Placement};
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::{Graph, NodeId};
use crate::progress::Observer;
use crate::settings::{K, Sizes};
use crate::views::Views;

pub struct Solution {
    pub clustering: Clustering,
    pub levels: Option<Levels>,
    pub support: Support,
    pub k_evidence: Vec<Candidate>,
    pub contributions: Vec<Contribution>,
}

pub struct Solver<'a> {
    graph: &'a Graph,
    views: &'a Views,
    gathered: Gathered<'a>,
    seed: u64,
    backend: Backend<'a>,
    observer: &'a dyn Observer,
}

/// Where the nodes go that a partition leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leftovers {
    /// Into a last cluster of their own.
    Apart,
    IntoLargest,
}

/// Calls `work` with the evidence about `nodes`, without a copy if those are all.
fn among<T>(evidence: &Evidence<'_>, nodes: &[NodeId], work: impl FnOnce(&Evidence<'_>) -> T) -> T {
    if nodes.len() == evidence.node_count() { work(evidence) } else { work(&evidence.among(nodes)) }
}

impl<'a> Solver<'a> {
    pub fn new(
        graph: &'a Graph,
        views: &'a Views,
        seed: u64,
        backend: Backend<'a>,
        observer: &'a dyn Observer,
    ) -> Self {
        Self { graph, views, gathered: gather(graph, views, seed), backend, seed, observer }
    }

    /// Clusters all nodes.
    pub fn solve(&self, k: &K, sizes: Sizes, earlier: Option<&Earlier>) -> Result<Solution> {
        let all = &self.gathered.evidence;
        let placed = placeable(all);
        let searched = searchable(all, &placed, k, sizes);
        among(all, &searched, |evidence| {
            let Found { partition, support, k_evidence, finer } =
                self.search(evidence, k, sizes, earlier)?;
            if support.structure == Structure::None
                && partition.k == 1
                && all.node_count() <= sizes.most()
            {
                let whole = Partition::whole(all.node_count());
                let levels = (*k == K::Auto)
                    .then(|| Levels { clusters: vec![whole.clusters.clone()], chosen: 0 });
                let (clustering, contributions) =
                    self.complete(all, &whole, &placed, Leftovers::IntoLargest, support.structure);
                return Ok(Solution { clustering, levels, support, k_evidence, contributions });
            }
            let leftovers = if *k == K::Auto { Leftovers::Apart } else { Leftovers::IntoLargest };
            let levels = (*k == K::Auto).then(|| {
                let (nested, chosen) = levels::around(evidence, &partition, finer, self.seed);
                let clusters = nested
                    .iter()
                    .map(|level| self.of_all_nodes(evidence, level, leftovers))
                    .collect();
                Levels { clusters, chosen }
            });
            self.observer.proceed()?;
            let (clustering, contributions) =
                self.complete(evidence, &partition, &placed, leftovers, support.structure);
            Ok(Solution { clustering, levels, support, k_evidence, contributions })
        })
    }

    /// A partition that was found before, such as another level. The nodes of `saved` that nothing
    /// placed stay so.
    pub fn adopt(
        &self,
        clusters: &[u32],
        saved: &Clustering,
        structure: Structure,
    ) -> (Clustering, Vec<Contribution>) {
        let is_placed = |&node: &NodeId| !saved.placements[node as usize].is_arbitrary();
        let placed = Vec::from_iter(self.graph.links.nodes().filter(is_placed));
        let leftovers =
            if saved.unplaced().is_some() { Leftovers::Apart } else { Leftovers::IntoLargest };
        let is_kept = |&node: &NodeId| saved.placements[node as usize] != Placement::Nowhere;
        let kept = Vec::from_iter(self.graph.links.nodes().filter(is_kept));
        let partition =
            Partition::from_labels(kept.iter().map(|&node| clusters[node as usize]).collect());
        among(&self.gathered.evidence, &kept, |evidence| {
            self.complete(evidence, &partition, &placed, leftovers, structure)
        })
    }

    /// Divides one cluster's `members` as a graph of their own. Returns each one's part, the largest
    /// first, and what the data say for the parts.
    pub fn divide(&self, members: &[NodeId], k: &K, sizes: Sizes) -> Result<(Partition, Support)> {
        among(&self.gathered.evidence, members, |inside| {
            // Members that nothing places join the largest part, where they could break a bound.
            let placed = if sizes == Sizes::default() { placeable(inside) } else { Vec::new() };
            let searched = searchable(inside, &placed, k, sizes);
            let found = among(inside, &searched, |evidence| self.search(evidence, k, sizes, None))?;
            let mut parts = vec![0; members.len()];
            for (&member, part) in searched.iter().zip(found.partition.by_size().clusters) {
                parts[member as usize] = part;
            }
            Ok((Partition { clusters: parts, k: found.partition.k }, found.support))
        })
    }

    /// What each source says for clusters that were found in another way.
    pub fn contributions(&self, clustering: &Clustering) -> Vec<Contribution> {
        let partition =
            Partition { clusters: clustering.clusters.clone(), k: clustering.sizes.len() };
        contributions(
            &self.gathered.evidence,
            &self.gathered.sources,
            &self.views.balance,
            &Summary::new(&self.gathered.evidence, &partition),
        )
    }

    /// The search's result, with as many clusters as were asked for, and within the bounds.
    fn search(
        &self,
        evidence: &Evidence<'_>,
        k: &K,
        bounds: Sizes,
        earlier: Option<&Earlier>,
    ) -> Result<Found> {
        let earlier = earlier.map(|earlier| Earlier {
            clusters: evidence.nodes.iter().map(|&node| earlier.clusters[node as usize]).collect(),
            ..*earlier
        });
        let k = bounds.narrow(k, evidence.node_count());
        let mut found = Search {
            evidence,
            earlier,
            seed: self.seed,
            backend: self.backend,
            observer: self.observer,
        }
        .run(&k)?;
        let network = evidence.network();
        while k != K::Auto && found.partition.k < *k.range().start() {
            // Nothing tells more nodes apart, so the largest cluster is sliced.
            let (counts, members) = (found.partition.sizes(), found.partition.members());
            let (largest, &count) = highest(&counts);
            let mut parts = Vec::from_iter(counts.iter().map(|&count| Partition::whole(count)));
            let wanted = (k.range().start() - found.partition.k + 1).min(count);
            parts[largest] = sizes::slices(&network.among(members.of(largest as u32)), wanted);
            found.partition = found.partition.divided(&parts);
            found.support.is_forced = true;
        }
        if !found
            .partition
            .sizes()
            .iter()
            .all(|count| (bounds.least()..=bounds.most()).contains(count))
        {
            found.partition =
                sizes::bound(network, found.partition, bounds, k != K::Auto, self.seed);
            found.finer = None;
            found.support.is_forced |= found.support.structure == Structure::None;
        }
        Ok(found)
    }

    /// Every node's cluster, numbered by size.
    fn of_all_nodes(
        &self,
        evidence: &Evidence<'_>,
        partition: &Partition,
        leftovers: Leftovers,
    ) -> Vec<u32> {
        let of_leftovers = if leftovers == Leftovers::Apart { partition.k as u32 } else { 0 };
        let mut clusters = vec![of_leftovers; self.graph.node_count()];
        for (&node, cluster) in evidence.nodes.iter().zip(partition.by_size().clusters) {
            clusters[node as usize] = cluster;
        }
        clusters
    }

    /// `partition` is of the evidence's nodes, and `placed` lists the nodes that something places.
    fn complete(
        &self,
        evidence: &Evidence<'_>,
        partition: &Partition,
        placed: &[NodeId],
        leftovers: Leftovers,
        structure: Structure,
    ) -> (Clustering, Vec<Contribution>) {
        let (nodes, summary) = (self.graph.node_count(), Summary::new(evidence, partition));
        let clusters = self.of_all_nodes(evidence, partition, leftovers);
        let (left_out, by_chance) = match leftovers {
            Leftovers::Apart => (Placement::Nowhere, 0.0),
            Leftovers::IntoLargest => (Placement::Size, 1.0 / partition.k as f32),
        };
        let (mut placements, mut all_confidences) = (vec![left_out; nodes], vec![by_chance; nodes]);
        for &node in &evidence.nodes {
            (placements[node as usize], all_confidences[node as usize]) =
                (Placement::Size, 1.0 / partition.k as f32);
        }
        for &node in placed {
            placements[node as usize] = if self.graph.links.degree(node) > 0 {
                Placement::Links
            } else {
                Placement::Attributes
            };
        }
        for (&node, confidence) in
            evidence.nodes.iter().zip(confidences(evidence, partition, &summary, structure))
        {
            if !placements[node as usize].is_arbitrary() {
                all_confidences[node as usize] = confidence;
            }
        }
        let k = partition.k + usize::from(placements.contains(&Placement::Nowhere));
        let mut clustering = Clustering {
            sizes: crate::metrics::sizes(&clusters, k),
            clusters,
            placements,
            confidences: all_confidences,
            medoids: Vec::new(),
            numbers: (0..k as u32).collect(),
        };
        clustering.medoids =
            compact_medoids(&self.views.embedding, &clustering.without_strays(), k);
        (clustering, contributions(evidence, &self.gathered.sources, &self.views.balance, &summary))
    }
}

/// The nodes to search among: the `placed` ones, unless it takes all to meet the request. Under a
/// given k, the others end up in the clusters too, and so count towards their sizes.
fn searchable(evidence: &Evidence<'_>, placed: &[NodeId], k: &K, sizes: Sizes) -> Vec<NodeId> {
    let suffice = match k {
        K::Auto => sizes.fit(k, placed.len()),
        K::Fixed(_) | K::Range(_) => {
            sizes == Sizes::default() && placed.len() >= *k.range().start()
        }
    };
    if suffice && !placed.is_empty() { placed.to_vec() } else { evidence.links.nodes().collect() }
}
