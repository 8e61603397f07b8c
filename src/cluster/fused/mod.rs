//! The fused method's last step: clusters from the links, the attributes and the views, without labels.
//!
//! A [`plan`] says what the data are. The [`search`] has partitions [proposed](propose) by the optimiser
//! and by [cuts] of the embedding, [refines](refine) each, removes the [borders] that chance explains, and
//! selects by [stability] and likelihood. The [`verdict`] tells whether there are groups at all, and a
//! [tree](super::tree) nests coarser and finer levels around the result.

mod borders;
mod classes;
mod confidence;
mod contributions;
mod cuts;
mod head_start;
mod plan;
mod propose;
mod refine;
mod rings;
mod search;
mod sizes;
mod solution;
mod stability;
mod terms;
mod valley;
mod verdict;

use ndarray::Array2;
use serde::Serialize;

pub use classes::{Classification, Suspect, Validation};
pub use contributions::{Contribution, Source, by_layer};
pub use head_start::HeadStart;
pub use solution::{Earlier, Request, Solution, Solver};

use super::Clustering;
use super::leiden::leiden;
use super::network::Network;
use crate::compute::compact::Compact;
use crate::compute::dense;
use crate::graph::Csr;

/// In the embedding, the weight of the direction of a node's cluster.
const RESULT_WEIGHT: f32 = 0.5;

/// How far the data hold groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Structure {
    /// The clusters explain more of the data than it takes to list their members.
    Clear,
    /// There are groups, but many nodes could as well be elsewhere.
    Weak,
    /// Nothing beats chance.
    None,
}

/// What the data say for a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    pub structure: Structure,
    /// More clusters were asked for than the data support.
    pub is_forced: bool,
}

/// Nested partitions. In each, the clusters count from 0, largest first, and the unplaced nodes last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Levels {
    /// Each node's cluster at each level, the coarsest first.
    pub clusters: Vec<Vec<u32>>,
    /// The level that results show.
    pub chosen: usize,
}

impl Levels {
    /// The number of clusters at each level.
    pub fn counts(&self) -> Vec<usize> {
        let count = |level: &Vec<u32>| level.iter().max().map_or(0, |&last| last as usize + 1);
        self.clusters.iter().map(count).collect()
    }
}

/// How many groups the links hold, by the optimiser alone.
pub fn groups_in(links: &Csr, seed: u64) -> usize {
    let linked = Network::of_links(links).among(&Vec::from_iter(links.linked_nodes()));
    let optimum = leiden(&linked, 1.0, seed);
    borders::merge_by_chance(&plan::Plan::of_links(linked, seed), &optimum).k
}

/// Draws each node towards its cluster by as much as it is sure of it, so that what the last step
/// found is in the vectors too. Opening a saved model does this again, so it is part of format 2.
pub fn drawn_together(embedding: &Compact, clustering: &Clustering) -> Array2<f32> {
    let Clustering { clusters, confidences, sizes, .. } = clustering;
    // One cluster has no direction: its mean is what centring took away.
    let weight = if sizes.len() > 1 { RESULT_WEIGHT } else { 0.0 };
    let centres = embedding.centres(&clustering.without_strays(), sizes.len());
    dense::from_blocks(clusters.len(), embedding.width(), |nodes, mut block| {
        embedding.expand_into(nodes.clone(), block.view_mut());
        for (node, mut row) in nodes.zip(block.outer_iter_mut()) {
            row.scaled_add(weight * confidences[node], &centres.row(clusters[node] as usize));
            dense::normalise_row(row);
        }
    })
}
