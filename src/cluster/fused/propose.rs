//! First partitions: from optimising on the graph, and from cutting the views.

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::best::{best, highest};
use crate::cluster::choose_k::{Candidate, MergedCells, silhouette};
use crate::cluster::dendrogram::{Dendrogram, Linkage};
use crate::cluster::kmeans::{kmeans, polish};
use crate::cluster::leiden::leiden;
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::nearest::nearest;
use crate::graph::MISSING;

const KMEANS_TRIES: u32 = 4;
const MOST_DOUBLINGS: usize = 12;
/// So many resolutions are merged down to k; on a graph with more edges than this, one.
const RESOLUTIONS: usize = 3;
const MANY_EDGES: usize = 1 << 19;
/// A cluster is tiny if it has less than this share of the mean size that was asked for.
const TINY_SHARE: f64 = 0.1;

/// Partitions into exactly `k` clusters, as far as the network can be cut into so many: finer ones,
/// merged down.
pub fn optimised(network: &Network, k: usize, seed: u64) -> Vec<Partition> {
    let mut wanted = if network.edge_count() > MANY_EDGES { 1 } else { RESOLUTIONS };
    let least_size = (TINY_SHARE * network.node_count() as f64 / k as f64) as usize;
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
pub fn cut(view: ArrayView2<'_, f32>, k: usize, seed: u64) -> Partition {
    with_unseen(kmeans(view, k, KMEANS_TRIES, seed))
}

/// The rows that a view does not see start in the first cluster.
fn with_unseen(mut clusters: Vec<u32>) -> Partition {
    clusters.iter_mut().filter(|cluster| **cluster == MISSING).for_each(|cluster| *cluster = 0);
    Partition::from_labels(clusters)
}

/// A view's cuts at every k of a range, which are cheap to compare because they share small cells.
pub struct ViewCuts {
    /// Each row's cell. Some cells may be empty.
    pub cells: Partition,
    /// For each k, a partition of the cells, and its silhouette.
    pub groupings: Vec<(Partition, Candidate)>,
}

impl ViewCuts {
    /// `None` if the view sees too few rows.
    pub fn new(view: ArrayView2<'_, f32>, range: RangeInclusive<usize>, seed: u64) -> Option<Self> {
        let MergedCells { sample, cells, cell_centres, centres } =
            MergedCells::new(view, range, seed)?;
        let nearest_of = |rows: ArrayView2<'_, f32>, centres: &Array2<f32>| {
            Vec::from_iter(nearest(rows, centres.view()).into_iter().map(|(centre, _)| centre))
        };
        let group = |centres: Array2<f32>| {
            let grouping = Partition::from_labels(nearest_of(cell_centres.view(), &centres));
            let sampled = Vec::from_iter(cells.iter().map(|&cell| grouping.cluster_of(cell)));
            let silhouette = silhouette(sample.view(), &sampled, grouping.k);
            (grouping, Candidate { k: centres.nrows(), silhouette })
        };
        let groupings = centres.into_par_iter().map(group).collect();
        Some(Self {
            cells: Partition { clusters: nearest_of(view, &cell_centres), k: cell_centres.nrows() },
            groupings,
        })
    }

    /// One of the cuts, after a few rounds of k-means.
    pub fn polished(&self, view: ArrayView2<'_, f32>, index: usize) -> Partition {
        let rough = self.cells.grouped(&self.groupings[index].0);
        with_unseen(polish(view, &rough.clusters, rough.k))
    }
}
