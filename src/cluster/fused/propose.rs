//! First partitions: from optimising on the graph, and from cutting the views.

use std::ops::RangeInclusive;

use ndarray::Array2;
use rayon::prelude::*;

use crate::best::{best, highest};
use crate::cluster::choose_k::{Candidate, CellSilhouettes, MergedCells};
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::evidence::ViewRows;
use crate::cluster::kmeans::{best_centres, polish, sample_size};
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::compute::nearest::nearest;
use crate::error::Result;
use crate::graph::MISSING;

const KMEANS_TRIES: u32 = 4;
const MOST_DOUBLINGS: usize = 12;
/// So many resolutions are merged down to k; on a graph with more edges than this, one.
const RESOLUTIONS: usize = 3;
const MANY_EDGES: usize = 1 << 19;
/// A cluster is tiny if it has less than this share of the mean size that was asked for.
const TINY_SHARE: f64 = 0.1;

/// A smaller one among `k` clusters is tiny.
pub fn least_size(nodes: usize, k: usize) -> usize {
    (TINY_SHARE * nodes as f64 / k as f64) as usize
}

/// Partitions into exactly `k` clusters, as far as the network can be cut into so many: finer ones,
/// merged down.
pub fn optimised(network: &Network, k: usize, seed: u64) -> Vec<Partition> {
    let mut wanted = if network.edge_count() > MANY_EDGES { 1 } else { RESOLUTIONS };
    let least_size = least_size(network.node_count(), k);
    let (mut proposals, mut resolution) = (Vec::new(), 1.0);
    for _ in 0..MOST_DOUBLINGS {
        let finer = leiden(network, resolution, seed);
        // Tiny clusters may be real, or may take the places of the large ones that were asked for.
        let sizeable = absorb_tiny(network, &finer, least_size);
        for clusters in [&finer, &sizeable].into_iter().filter(|clusters| clusters.k >= k) {
            let merged = merged(network, clusters, k);
            if !proposals.contains(&merged) {
                proposals.push(merged);
            }
        }
        wanted -= usize::from(finer.k >= k);
        if wanted == 0 {
            break;
        }
        resolution *= (k as f64 / sizeable.k as f64).sqrt().max(2.0);
    }
    proposals
}

/// The clusters merged down to `k`, the most tightly linked first.
pub fn merged(network: &Network, partition: &Partition, k: usize) -> Partition {
    partition.grouped(&Dendrogram::new(&network.aggregated(partition), Linkage::Ratio).cut(k))
}

/// Each cluster below `least_size` joins the sizeable one that it has most links to, or else the largest.
pub fn absorb_tiny(network: &Network, partition: &Partition, least_size: usize) -> Partition {
    let (clusters, sizes) = (network.aggregated(partition), partition.sizes());
    let is_sizeable = |cluster: u32| sizes[cluster as usize] >= least_size;
    let (largest, _) = highest(&sizes);
    let home = |cluster: u32| {
        if is_sizeable(cluster) {
            return cluster;
        }
        let sizeable = clusters.arcs(cluster).iter().filter(|&&(other, _)| is_sizeable(other));
        best(sizeable, |&&(_, weight)| weight).map_or(largest as u32, |&(other, _)| other)
    };
    partition.grouped(&Partition::from_labels(clusters.nodes().map(home).collect()))
}

/// k-means.
pub fn cut(view: ViewRows<'_>, k: usize, seed: u64, backend: Backend<'_>) -> Result<Partition> {
    match best_centres(&view.sample(sample_size(k), seed), k, KMEANS_TRIES, seed) {
        Some(centres) => view.nearest(centres.view(), backend).map(with_unseen),
        None => Ok(Partition::whole(view.nodes.len())),
    }
}

/// The rows that a view does not see start in the first cluster.
fn place_unseen(clusters: &mut [u32]) {
    clusters.iter_mut().filter(|cluster| **cluster == MISSING).for_each(|cluster| *cluster = 0);
}

fn with_unseen(mut clusters: Vec<u32>) -> Partition {
    place_unseen(&mut clusters);
    Partition::from_labels(clusters)
}

/// A view's cuts at every k of a range, which are cheap to compare because they share small cells.
pub struct ViewCuts<'a> {
    view: ViewRows<'a>,
    sample: Array2<f32>,
    /// For each row of the sample.
    sampled_cells: Vec<u32>,
    cell_centres: Array2<f32>,
    /// For each k that is tried, a partition of the cells, which may have fewer clusters.
    pub groupings: Vec<(usize, Partition)>,
}

impl<'a> ViewCuts<'a> {
    /// `None` if the view sees too few rows.
    pub fn new(view: ViewRows<'a>, range: RangeInclusive<usize>, seed: u64) -> Option<Self> {
        // These cuts are only a start, so they take half the usual sample.
        let MergedCells { sample, cells, cell_centres, centres } =
            MergedCells::new(view.sample(sample_size(*range.end()) / 2, seed), range, seed)?;
        let group = |centres: Array2<f32>| {
            let nearest = nearest(cell_centres.view(), centres.view()).into_iter();
            (centres.nrows(), Partition::from_labels(nearest.map(|(centre, _)| centre).collect()))
        };
        let groupings = centres.into_par_iter().map(group).collect();
        Some(Self { view, sample, sampled_cells: cells, cell_centres, groupings })
    }

    /// One for each grouping.
    pub fn silhouettes(&self) -> Vec<Candidate> {
        let cells = self.cell_centres.nrows();
        let silhouettes = CellSilhouettes::new(self.sample.view(), &self.sampled_cells, cells);
        let judge = |(k, grouping): &(usize, Partition)| Candidate {
            k: *k,
            silhouette: silhouettes.of(grouping),
        };
        self.groupings.par_iter().map(judge).collect()
    }

    /// Each node's cell. Some cells may be empty.
    pub fn cells(&self, backend: Backend<'_>) -> Result<Partition> {
        let mut clusters = self.view.nearest(self.cell_centres.view(), backend)?;
        place_unseen(&mut clusters);
        Ok(Partition { clusters, k: self.cell_centres.nrows() })
    }

    /// One of the cuts, after a few rounds of k-means.
    pub fn polished(&self, index: usize, backend: Backend<'_>) -> Result<Partition> {
        let (_, grouping) = &self.groupings[index];
        let rough =
            Vec::from_iter(self.sampled_cells.iter().map(|&cell| grouping.cluster_of(cell)));
        let centres = polish(self.sample.view(), &rough, grouping.k);
        self.view.nearest(centres.view(), backend).map(with_unseen)
    }
}
