//! `Embedding -> Clustering`.

mod fasterpam;
mod isolated;
mod kmedoids;
pub mod points;

use std::cmp::Reverse;

use ndarray::Array2;

pub use kmedoids::{Medoids, kmedoids};

use crate::error::{Error, Result};
use crate::graph::{Graph, MISSING, NodeId};
use crate::progress::Observer;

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clustering {
    /// For each node.
    pub clusters: Vec<u32>,
    pub placements: Vec<Placement>,
    /// For each cluster.
    pub medoids: Vec<NodeId>,
    pub sizes: Vec<usize>,
}

/// Refuses a number of clusters that the graph cannot have.
pub fn check_k(graph: &Graph, k: usize) -> Result<()> {
    let (nodes, linked) = (graph.node_count(), graph.links.linked_nodes().count());
    // A graph without edges has an error of its own.
    if (1..=linked).contains(&k) || linked == 0 {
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

/// k-medoids on the linked nodes' vectors; the other nodes are placed by their attributes.
pub fn cluster(
    graph: &Graph,
    vectors: &Array2<f32>,
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Clustering> {
    check_k(graph, k)?;
    let linked: Vec<NodeId> = graph.links.linked_nodes().collect();
    let found = kmedoids(points::unit_rows(vectors, &linked).view(), k, seed, observer)?;
    let mut clusters = vec![MISSING; graph.node_count()];
    for (&node, &cluster) in linked.iter().zip(&found.clusters) {
        clusters[node as usize] = cluster;
    }
    let placements = isolated::place(graph, &mut clusters, k);
    let medoids = found.medoids.iter().map(|&point| linked[point]).collect();
    Ok(Clustering::largest_first(clusters, placements, medoids))
}

impl Clustering {
    fn largest_first(
        mut clusters: Vec<u32>,
        placements: Vec<Placement>,
        medoids: Vec<NodeId>,
    ) -> Self {
        let sizes = sizes(&clusters, medoids.len());
        let mut order: Vec<usize> = (0..medoids.len()).collect();
        order.sort_unstable_by_key(|&cluster| (Reverse(sizes[cluster]), medoids[cluster]));
        let mut numbers = vec![0; order.len()];
        (0..).zip(&order).for_each(|(number, &cluster)| numbers[cluster] = number);
        clusters.iter_mut().for_each(|cluster| *cluster = numbers[*cluster as usize]);
        Self {
            clusters,
            placements,
            medoids: order.iter().map(|&cluster| medoids[cluster]).collect(),
            sizes: order.iter().map(|&cluster| sizes[cluster]).collect(),
        }
    }
}

fn sizes(clusters: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    clusters.iter().filter(|&&c| c != MISSING).for_each(|&cluster| sizes[cluster as usize] += 1);
    sizes
}
