//! What a node's attributes say about each cluster, in the saved run's terms.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::judge::Pair;
use crate::best::highest_few;
use crate::cluster::Clustering;
use crate::graph::{Encoded, NodeId, SparseRows, Weighting, side_by_side};

/// The nodes' worth of base rates that each cluster's counts start from.
const PRIOR_NODES: f32 = 4.0;
/// Among many clusters, a node's values nominate so many, from so many of their groups.
const NOMINEES: usize = 8;
const NOMINATED_GROUPS: usize = 3;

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

    pub fn is_counted_in(self, wanted: u32) -> bool {
        matches!(self, Self::Saved { cluster, .. } if cluster == wanted)
    }
}

/// The values' sums in some sets of nodes.
struct Sums {
    /// For each value, its sum in each set that has it.
    of_values: SparseRows,
    /// For each value, in all sets.
    totals: Vec<f32>,
    /// For each set: the squared length of its sums, and what its size takes off a value's log-likelihood.
    squares: Vec<f32>,
    dilutions: Vec<f32>,
}

impl Sums {
    fn new(rows: &SparseRows, sets: &[Vec<NodeId>]) -> Self {
        let sum = |members: &Vec<NodeId>| {
            let mut sums = HashMap::<u32, f32>::new();
            for &(value, amount) in members.iter().flat_map(|&node| rows.row(node)) {
                *sums.entry(value).or_default() += amount;
            }
            let mut sums = Vec::from_iter(sums);
            sums.sort_unstable_by_key(|&(value, _)| value);
            sums
        };
        let mut of_sets = SparseRows::new(rows.width());
        sets.par_iter().map(sum).collect::<Vec<_>>().into_iter().for_each(|it| of_sets.push(it));
        let of_values = of_sets.transposed();
        Self {
            totals: of_values.rows().map(|sums| sums.iter().map(|it| it.1).sum()).collect(),
            squares: of_sets.rows().map(|sums| sums.iter().map(|it| it.1 * it.1).sum()).collect(),
            dilutions: sets.iter().map(|set| (set.len() as f32 / PRIOR_NODES).ln_1p()).collect(),
            of_values,
        }
    }

    /// Calls `visit` with the index of each of the sorted `sets` that has a value, and its sum there.
    fn find(&self, value: u32, sets: &[u32], mut visit: impl FnMut(usize, f32)) {
        let (sums, all) = (self.of_values.row(value), self.squares.len());
        if sets.len() == all {
            sums.iter().for_each(|&(set, sum)| visit(set as usize, sum));
        } else if sums.len() == all {
            sets.iter().enumerate().for_each(|(index, &set)| visit(index, sums[set as usize].1));
        } else {
            for (index, set) in sets.iter().enumerate() {
                if let Ok(at) = sums.binary_search_by_key(set, |&(set, _)| set) {
                    visit(index, sums[at].1);
                }
            }
        }
    }
}

/// The values of some attributes, side by side, as the saved run's encoders number them.
pub struct Tallies {
    saved_rows: SparseRows,
    newer_rows: SparseRows,
    weighting: Weighting,
    in_clusters: Sums,
    /// If there are many clusters: groups of like ones, and the sums in those.
    in_groups: Option<(Vec<Vec<u32>>, Sums)>,
}

impl Tallies {
    pub fn new(
        attributes: &[Pair<'_>],
        weighting: Weighting,
        newer_nodes: usize,
        clustering: &Clustering,
        groups: Option<&Vec<Vec<u32>>>,
    ) -> Self {
        let (saved, newer): (Vec<Encoded<'_>>, Vec<Encoded<'_>>) = attributes
            .iter()
            .map(|&(encoder, newer)| {
                (encoder.fitted(weighting), encoder.translated(newer, weighting))
            })
            .unzip();
        let (saved_rows, _) = side_by_side(&saved, clustering.clusters.len());
        let (newer_rows, _) = side_by_side(&newer, newer_nodes);
        let members = clustering.members();
        let nodes_of = |group: &Vec<u32>| {
            Vec::from_iter(group.iter().flat_map(|&it| &members[it as usize]).copied())
        };
        let in_groups = groups.map(|groups| {
            (groups.clone(), Sums::new(&saved_rows, &Vec::from_iter(groups.iter().map(nodes_of))))
        });
        Self {
            in_clusters: Sums::new(&saved_rows, &members),
            in_groups,
            saved_rows,
            newer_rows,
            weighting,
        }
    }

    pub fn row(&self, subject: Subject) -> &[(u32, f32)] {
        match subject {
            Subject::Saved { node, .. } => self.saved_rows.row(node),
            Subject::Newer(node) => self.newer_rows.row(node),
        }
    }

    /// For each of the sorted `clusters`. Of columns, it is the logarithm of how much likelier the subject's
    /// values are there than anywhere; of features, the cosine with the cluster's sum.
    pub fn scores(&self, subject: Subject, clusters: &[u32]) -> Vec<f32> {
        self.scores_in(&self.in_clusters, self.row(subject), clusters, |it| {
            subject.is_counted_in(it)
        })
    }

    /// The clusters that suit the subject best, if there are too many to score them all.
    pub fn nominees(&self, subject: Subject) -> Vec<u32> {
        let row = self.row(subject);
        let Some((groups, sums)) = self.in_groups.as_ref().filter(|_| !row.is_empty()) else {
            return Vec::new();
        };
        let of_groups =
            self.scores_in(sums, row, &Vec::from_iter(0..groups.len() as u32), |_| false);
        let best = highest_few(of_groups.into_iter().zip(0..), NOMINATED_GROUPS);
        let mut clusters =
            Vec::from_iter(best.iter().flat_map(|&it| &groups[it as usize]).copied());
        clusters.sort_unstable();
        highest_few(self.scores(subject, &clusters).into_iter().zip(clusters), NOMINEES)
    }

    /// `holds_it` tells the set whose sums hold the `row` itself.
    fn scores_in(
        &self,
        sums: &Sums,
        row: &[(u32, f32)],
        sets: &[u32],
        holds_it: impl Fn(u32) -> bool,
    ) -> Vec<f32> {
        let (mut scores, home) =
            (vec![0.0; sets.len()], sets.iter().position(|&set| holds_it(set)));
        let itself = |index: usize| f32::from(home == Some(index) && !row.is_empty());
        if let Weighting::Likeness = self.weighting {
            for &(value, amount) in row {
                sums.find(value, sets, |index, sum| scores[index] += amount * sum);
            }
            for (index, (score, &set)) in scores.iter_mut().zip(sets).enumerate() {
                let square = sums.squares[set as usize] - itself(index) * (2.0 * *score - 1.0);
                *score = (*score - itself(index)) / square.max(1e-3).sqrt();
            }
            return scores;
        }
        let (nodes, mut counted) = (self.saved_rows.row_count() as f32, 0.0);
        for &(value, share) in row {
            let prior = PRIOR_NODES
                * (sums.totals[value as usize] - share * f32::from(home.is_some()))
                / nodes;
            if prior > 1e-3 / nodes {
                counted += share;
                sums.find(value, sets, |index, sum| {
                    scores[index] +=
                        share * ((sum - share * itself(index)).max(0.0) / prior).ln_1p();
                });
            }
        }
        scores
            .iter_mut()
            .zip(sets)
            .for_each(|(score, &set)| *score -= counted * sums.dilutions[set as usize]);
        scores
    }
}
