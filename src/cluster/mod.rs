//! `Embedding -> Clustering`.

mod beliefs;
pub mod choose_k;
mod fasterpam;
mod fill;
pub mod fused;
mod isolated;
pub mod kmeans;
mod kmedoids;
pub mod points;

use std::cmp::Reverse;

use ndarray::Array2;
use serde::Serialize;

pub use kmedoids::{Medoids, kmedoids};

use crate::error::{Error, Result};
use crate::graph::{Graph, MISSING, NodeId};
use crate::progress::Observer;

const KMEANS_TRIES: u32 = 10;

/// How a node came by its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Links,
    /// It has no link, and fits this cluster's attributes best.
    Attributes,
    /// Nothing is known about it, so it went to the largest cluster.
    Size,
}

impl Placement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Links => "links",
            Self::Attributes => "attributes",
            Self::Size => "size",
        }
    }
}

/// Clusters count from 0, largest first, and none is empty.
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
        format!("Give a -k from 1 to {linked}."),
    ))
}

/// A way to cluster an embedding directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Clusterer {
    Kmeans,
    Kmedoids,
}

/// Clusters the vectors of the nodes that `is_seen` accepts; the others go by their attributes.
pub fn cluster(
    graph: &Graph,
    vectors: &Array2<f32>,
    is_seen: impl Fn(NodeId) -> bool,
    (clusterer, k): (Clusterer, usize),
    seed: u64,
    observer: &dyn Observer,
) -> Result<Clustering> {
    check_k(graph, k)?;
    let seen: Vec<NodeId> = graph.links.nodes().filter(|&node| is_seen(node)).collect();
    let points = points::unit_rows(vectors, &seen);
    let found = match clusterer {
        Clusterer::Kmedoids => kmedoids(points.view(), k, seed, observer)?.clusters,
        Clusterer::Kmeans => kmeans::kmeans(points.view(), k, KMEANS_TRIES, seed),
    };
    let own = beliefs::confidences(&[points.view()], &found, k);
    drop(points);
    let (mut clusters, mut confidences) =
        (vec![MISSING; graph.node_count()], vec![1.0 / k as f32; graph.node_count()]);
    for ((&node, cluster), confidence) in seen.iter().zip(found).zip(own) {
        (clusters[node as usize], confidences[node as usize]) = (cluster, confidence);
    }
    Ok(Clustering::new(graph, vectors, clusters, confidences, k))
}

impl Clustering {
    /// Completes a partition: fills empty clusters, places the nodes that have none, finds the
    /// medoids, and numbers the clusters by size.
    pub fn new(
        graph: &Graph,
        vectors: &Array2<f32>,
        mut clusters: Vec<u32>,
        mut confidences: Vec<f32>,
        k: usize,
    ) -> Self {
        fill::split_largest(vectors, &mut clusters, &mut confidences, k);
        fill::fill_empty(graph, &mut clusters, &mut confidences, k);
        let medoids = medoids(vectors, &clusters, k);
        let placements = isolated::place(graph, &mut clusters, k);
        let sizes = sizes(&clusters, k);
        let mut order: Vec<usize> = (0..k).collect();
        order.sort_unstable_by_key(|&cluster| (Reverse(sizes[cluster]), medoids[cluster]));
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &cluster)| numbers[cluster] = number);
        clusters.iter_mut().for_each(|cluster| *cluster = numbers[*cluster as usize]);
        Self {
            clusters,
            placements,
            confidences,
            medoids: order.iter().map(|&cluster| medoids[cluster]).collect(),
            sizes: order.iter().map(|&cluster| sizes[cluster]).collect(),
        }
    }
}

/// Each cluster's member whose direction is most in line with the others'.
fn medoids(vectors: &Array2<f32>, clusters: &[u32], k: usize) -> Vec<NodeId> {
    let members = || {
        vectors.outer_iter().zip(clusters).zip(0..).filter(|((_, cluster), _)| **cluster != MISSING)
    };
    let scale = |row: ndarray::ArrayView1<'_, f32>| row.dot(&row).sqrt().max(1e-12).recip();
    let mut sums = Array2::zeros((k, vectors.ncols()));
    members().for_each(|((row, &cluster), _)| {
        sums.row_mut(cluster as usize).scaled_add(scale(row), &row)
    });
    let mut best = vec![(f32::MIN, 0); k];
    for ((row, &cluster), node) in members() {
        let (score, best) =
            (scale(row) * row.dot(&sums.row(cluster as usize)), &mut best[cluster as usize]);
        *best = if score > best.0 { (score, node) } else { *best };
    }
    best.into_iter().map(|best| best.1).collect()
}

fn sizes(clusters: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    clusters.iter().filter(|&&c| c != MISSING).for_each(|&cluster| sizes[cluster as usize] += 1);
    sizes
}
