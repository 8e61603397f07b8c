//! `Embedding -> Clustering`.

pub mod baselines;
pub mod beliefs;
pub mod chance;
pub mod choose_k;
pub mod coarsen;
pub mod connect;
pub mod dendrogram;
mod discriminant;
pub mod evidence;
mod fasterpam;
mod fill;
pub mod fused;
mod isolated;
pub mod kmeans;
mod kmedoids;
pub mod layer_weights;
pub mod leiden;
pub mod network;
pub mod partition;
pub mod points;
pub mod tally;
pub mod tree;

use std::cmp::Reverse;

use ndarray::Array2;

pub use kmedoids::kmedoids;
use points::medoids;

use crate::compute::Backend;
use crate::error::{Error, Result};
use crate::graph::{Graph, MISSING, NodeId};
use crate::message::{Setting, message};
use crate::metrics::sizes;
use crate::progress::Observer;
use crate::settings::Clusterer;

/// Saved runs are cut again with as many as they were made with.
const KMEANS_TRIES: u32 = 10;

/// How a node came by its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Links,
    /// It has no link, and fits this cluster's attributes best.
    Attributes,
    /// Nothing is known about it, so it went to the largest cluster.
    Size,
    /// Nothing places it, so it is in the last cluster, which holds only such nodes.
    Nowhere,
    /// It is in the cluster of its unit.
    Map,
    /// The user gave its class.
    Known,
}

impl Placement {
    fn by_degree(graph: &Graph, node: NodeId) -> Self {
        if graph.links.degree(node) > 0 { Self::Links } else { Self::Attributes }
    }

    /// Whether nothing about the node speaks for its cluster.
    pub(crate) fn is_arbitrary(self) -> bool {
        matches!(self, Self::Size | Self::Nowhere)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Links => "links",
            Self::Attributes => "attributes",
            Self::Size => "size",
            Self::Nowhere => "none",
            Self::Map => "map",
            Self::Known => "known",
        }
    }
}

/// Each node's cluster. The clusters' indices count from 0, largest first, and none is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    /// For each node.
    pub clusters: Vec<u32>,
    pub placements: Vec<Placement>,
    /// From 0 to 1: how sure it is that the node belongs to its cluster.
    pub confidences: Vec<f32>,
    /// For each cluster.
    pub medoids: Vec<NodeId>,
    pub sizes: Vec<usize>,
    /// As results show them: their indices, unless they keep an earlier run's.
    pub numbers: Vec<u32>,
}

/// Refuses a number of clusters that the graph cannot have.
pub fn check_k(graph: &Graph, k: usize) -> Result<()> {
    let (nodes, linked) = (graph.node_count(), graph.links.linked_nodes().count());
    if linked == 0 {
        return Err(Error::no_edges());
    }
    if (1..=linked).contains(&k) {
        return Ok(());
    }
    let among = match linked == nodes {
        true => format!("{nodes} nodes"),
        false => format!("{nodes} nodes, of which {linked} have links"),
    };
    Err(Error::input(
        format!("cannot make {k} clusters of {among}"),
        message!["Give a ", Setting::K, " from 1 to {linked}."],
    ))
}

/// Clusters the vectors of the nodes that `is_seen` accepts; the others go by their attributes.
pub fn cluster(
    graph: &Graph,
    vectors: &Array2<f32>,
    is_seen: impl Fn(NodeId) -> bool,
    (clusterer, k): (Clusterer, usize),
    seed: u64,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Clustering> {
    let seen: Vec<NodeId> = graph.links.nodes().filter(|&node| is_seen(node)).collect();
    if seen.len() < k {
        check_k(graph, k)?;
    }
    let points = points::unit_rows(vectors, &seen);
    let found = match clusterer {
        Clusterer::Kmedoids => kmedoids(points.view(), k, seed, observer)?.clusters,
        Clusterer::Kmeans => kmeans::kmeans_on(backend, points.view(), k, KMEANS_TRIES, seed)?,
    };
    let found_confidences = beliefs::confidences(points.view(), &found, k);
    drop(points);
    let mut clusters = vec![MISSING; graph.node_count()];
    let mut confidences = vec![1.0 / k as f32; graph.node_count()];
    for ((&node, cluster), confidence) in seen.iter().zip(found).zip(found_confidences) {
        clusters[node as usize] = cluster;
        confidences[node as usize] = confidence;
    }
    Ok(Clustering::new(graph, vectors, clusters, confidences, k))
}

impl Clustering {
    /// Completes a partition: fills empty clusters, places the nodes that have none, finds the
    /// medoids, and numbers the clusters by size.
    pub(crate) fn new(
        graph: &Graph,
        vectors: &Array2<f32>,
        mut clusters: Vec<u32>,
        mut confidences: Vec<f32>,
        k: usize,
    ) -> Self {
        fill::split_largest(graph, vectors, &mut clusters, &mut confidences, k);
        let medoids = medoids(vectors.view(), &clusters, k);
        let placements = isolated::place(graph, &mut clusters, k);
        Self::by_size(clusters, placements, confidences, &medoids).0
    }

    /// The clusters of a whole partition that have members, and the number that each had in it. One of the
    /// `new_nodes` is a medoid only where no other node could be.
    pub(crate) fn ordered(
        vectors: &Array2<f32>,
        clusters: Vec<u32>,
        placements: Vec<Placement>,
        confidences: Vec<f32>,
        k: usize,
        new_nodes: &[NodeId],
    ) -> (Self, Vec<usize>) {
        let mut eligible = clusters.clone();
        new_nodes.iter().for_each(|&node| eligible[node as usize] = MISSING);
        let of_others = sizes(&eligible, k);
        for node in new_nodes.iter().map(|&node| node as usize) {
            if of_others[clusters[node] as usize] == 0 {
                eligible[node] = clusters[node];
            }
        }
        let medoids = medoids(vectors.view(), &eligible, k);
        Self::by_size(clusters, placements, confidences, &medoids)
    }

    fn by_size(
        mut clusters: Vec<u32>,
        placements: Vec<Placement>,
        confidences: Vec<f32>,
        medoids: &[NodeId],
    ) -> (Self, Vec<usize>) {
        let sizes = sizes(&clusters, medoids.len());
        let mut order: Vec<usize> =
            (0..sizes.len()).filter(|&cluster| sizes[cluster] > 0).collect();
        order.sort_unstable_by_key(|&cluster| {
            let medoid = medoids[cluster];
            (placements[medoid as usize] == Placement::Nowhere, Reverse(sizes[cluster]), medoid)
        });
        let mut indices = vec![0; sizes.len()];
        (0..).zip(&order).for_each(|(index, &cluster)| indices[cluster] = index);
        clusters.iter_mut().for_each(|cluster| *cluster = indices[*cluster as usize]);
        let clustering = Self {
            clusters,
            placements,
            confidences,
            medoids: order.iter().map(|&cluster| medoids[cluster]).collect(),
            sizes: order.iter().map(|&cluster| sizes[cluster]).collect(),
            numbers: (0..order.len() as u32).collect(),
        };
        (clustering, order)
    }

    /// For each cluster.
    pub(crate) fn members(&self) -> Vec<Vec<NodeId>> {
        points::members(&self.clusters, self.sizes.len())
    }

    /// The index of the cluster of the nodes that nothing places, if there is one.
    pub fn unplaced(&self) -> Option<usize> {
        let is_unplaced = self.placements[*self.medoids.last()? as usize] == Placement::Nowhere;
        is_unplaced.then(|| self.medoids.len() - 1)
    }

    /// The number of clusters, not counting that one.
    pub(crate) fn placed_count(&self) -> usize {
        self.unplaced().unwrap_or(self.sizes.len())
    }

    /// The clusters, with [`MISSING`] for the nodes that are in theirs only for want of another.
    pub(crate) fn without_strays(&self) -> Vec<u32> {
        let is_stray = |node: usize| self.placements[node] == Placement::Size;
        let mut has_others = vec![false; self.sizes.len()];
        for (node, &cluster) in self.clusters.iter().enumerate() {
            has_others[cluster as usize] |= !is_stray(node);
        }
        let shown = |(node, &cluster): (usize, &u32)| {
            if is_stray(node) && has_others[cluster as usize] { MISSING } else { cluster }
        };
        self.clusters.iter().enumerate().map(shown).collect()
    }

    /// The number of a node's cluster, as results show it.
    pub fn number(&self, node: NodeId) -> u32 {
        self.numbers[self.clusters[node as usize] as usize]
    }
}
