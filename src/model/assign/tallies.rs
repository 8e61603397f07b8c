//! What a node's attributes say about each cluster, in the saved run's terms.

use hashbrown::HashMap;
use ndarray::ArrayViewMut1;

use crate::cluster::Clustering;
use crate::graph::{Attribute, Encoded, Encoder, NodeId, SparseRows, Weighting, side_by_side};

/// The nodes' worth of base rates that each cluster's counts start from.
const PRIOR_NODES: f32 = 4.0;

/// The node that is judged.
#[derive(Clone, Copy)]
pub enum Subject {
    /// One of the saved graph. Its cluster's sums hold its values, which are taken out of them.
    Saved { node: NodeId, cluster: u32 },
    /// One of the newer graph.
    Newer(NodeId),
}

impl Subject {
    pub fn node(self) -> NodeId {
        match self {
            Self::Saved { node, .. } | Self::Newer(node) => node,
        }
    }

    fn is_counted_in(self, wanted: u32) -> bool {
        matches!(self, Self::Saved { cluster, .. } if cluster == wanted)
    }
}

/// The values of some attributes, side by side, as the saved run's encoders number them.
pub struct Tallies {
    saved_rows: SparseRows,
    newer_rows: SparseRows,
    /// For each value, its sum in each cluster that has it.
    sums: SparseRows,
    /// For each cluster, the squared length of its sums.
    squares: Vec<f32>,
}

impl Tallies {
    /// Each encoder comes with its attribute in the newer graph.
    pub fn new(
        attributes: &[(&Encoder<'_>, Attribute<'_>)],
        weighting: Weighting,
        newer_nodes: usize,
        clustering: &Clustering,
    ) -> Self {
        let (saved, newer): (Vec<Encoded<'_>>, Vec<Encoded<'_>>) = attributes
            .iter()
            .map(|&(encoder, newer)| {
                (encoder.fitted(weighting), encoder.translated(newer, weighting))
            })
            .unzip();
        let (saved_rows, _) = side_by_side(&saved, clustering.clusters.len());
        let (newer_rows, _) = side_by_side(&newer, newer_nodes);

        let mut by_cluster = SparseRows::new(saved_rows.width());
        let mut squares = Vec::new();
        for members in clustering.members() {
            let mut sums = HashMap::<u32, f32>::new();
            for &(value, amount) in members.iter().flat_map(|&node| saved_rows.row(node)) {
                *sums.entry(value).or_default() += amount;
            }
            let mut sums = Vec::from_iter(sums);
            sums.sort_unstable_by_key(|&(value, _)| value);
            squares.push(sums.iter().map(|(_, sum)| sum * sum).sum());
            by_cluster.push(sums);
        }
        Self { saved_rows, newer_rows, sums: by_cluster.transposed(), squares }
    }

    pub fn row(&self, subject: Subject) -> &[(u32, f32)] {
        match subject {
            Subject::Saved { node, .. } => self.saved_rows.row(node),
            Subject::Newer(node) => self.newer_rows.row(node),
        }
    }

    /// The logarithm of how much likelier the subject's values are in each cluster than anywhere.
    pub fn add_likelihoods(
        &self,
        subject: Subject,
        sizes: &[usize],
        mut scores: ArrayViewMut1<'_, f32>,
    ) {
        let nodes = sizes.iter().sum::<usize>() as f32;
        for &(value, share) in self.row(subject) {
            let of_others = self.sums.row(value).iter().map(|&(cluster, sum)| {
                (cluster, sum - share * f32::from(subject.is_counted_in(cluster)))
            });
            let prior = PRIOR_NODES * of_others.clone().map(|(_, sum)| sum).sum::<f32>() / nodes;
            if prior > 1e-3 / nodes {
                for (score, &size) in scores.iter_mut().zip(sizes) {
                    *score -= share * (size as f32 / PRIOR_NODES).ln_1p();
                }
                for (cluster, sum) in of_others {
                    scores[cluster as usize] += share * (sum.max(0.0) / prior).ln_1p();
                }
            }
        }
    }

    /// The cosine of the subject's row, which has unit length, with each cluster's sum.
    pub fn add_cosines(&self, subject: Subject, mut scores: ArrayViewMut1<'_, f32>) {
        let row = self.row(subject);
        for &(value, amount) in row {
            for &(cluster, sum) in self.sums.row(value) {
                scores[cluster as usize] += amount * sum;
            }
        }
        for ((cluster, score), square) in (0..).zip(scores).zip(&self.squares) {
            let itself = f32::from(subject.is_counted_in(cluster) && !row.is_empty());
            *score = (*score - itself) / (square - itself * (2.0 * *score - 1.0)).max(1e-3).sqrt();
        }
    }
}
