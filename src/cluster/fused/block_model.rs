//! A degree-corrected block model with a categorical likelihood for each column. It weighs each
//! source by its evidence, so a column that says nothing costs nothing.

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1};

use crate::cluster::beliefs::{Gaussians, softmax};
use crate::graph::{Column, Csr, MISSING, NodeId, SparseRows};

const ROUNDS: usize = 12;
/// Nodes are updated in this many turns a round. All at once, they would oscillate.
const TURNS: usize = 8;
/// A column keeps this many of its commonest values.
const MOST_VALUES: usize = 2048;
const STEPS: usize = 16;
/// An edge counts as at most this many average ones.
const HEAVIEST: f64 = 4.0;
/// The share of its belief that a node starts with for its first cluster.
const FIRST_BELIEF: f32 = 0.9;

/// A column's shared values, each node's adding up to 1, and how common each value is.
pub struct Evidence {
    rows: SparseRows,
    shares: Vec<f32>,
}

impl Evidence {
    pub fn new(column: Column<'_>, nodes: usize) -> Self {
        // Quantile bins straddle the gaps between groups, so even steps cut them further.
        let places = column.values.places();
        let step = |node: NodeId| {
            places.as_ref().map_or(0, |places| (places[node as usize] * STEPS as f32) as u32)
        };
        let codes = |node: NodeId| column.values.codes(node).map(move |code| code + step(node));
        let mut counts = vec![0_u32; column.schema.code_count() + STEPS];
        (0..nodes as NodeId).flat_map(codes).for_each(|code| counts[code as usize] += 1);
        let mut kept: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 1).collect();
        kept.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
        kept.truncate(MOST_VALUES);
        let mut numbers = vec![None; counts.len()];
        (0..).zip(&kept).for_each(|(place, &code)| numbers[code] = Some(place));
        let (mut rows, mut shares) = (SparseRows::new(kept.len()), vec![0.0; kept.len()]);
        for node in 0..nodes as NodeId {
            let own = codes(node).filter_map(|code| numbers[code as usize]);
            let share = (own.clone().count() as f32).recip();
            rows.push(own.map(|place| (place, share)));
            rows.row(node).iter().for_each(|&(place, share)| shares[place as usize] += share);
        }
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        Self { rows, shares }
    }

    /// Each value's count in each cluster, and each cluster's total, with a prior of the base rates.
    fn counts(
        &self,
        k: usize,
        add: impl Fn(NodeId, f32, ArrayViewMut1<'_, f32>),
    ) -> (Array2<f32>, Array1<f32>) {
        let prior = self.shares.len() as f32;
        let mut counts =
            Array2::from_shape_fn((self.shares.len(), k), |(value, _)| prior * self.shares[value]);
        for node in 0..self.rows.row_count() as NodeId {
            self.rows
                .row(node)
                .iter()
                .for_each(|&(value, share)| add(node, share, counts.row_mut(value as usize)));
        }
        let totals = counts.sum_axis(ndarray::Axis(0));
        (counts, totals)
    }

    /// How much better the clusters predict each node's value, from the other nodes, than the
    /// base rates do; in nats.
    pub fn gain(&self, clusters: &[u32], k: usize) -> f64 {
        let (counts, totals) = self
            .counts(k, |node, share, mut counts| counts[clusters[node as usize] as usize] += share);
        let of_node = |(node, &cluster): (NodeId, &u32)| {
            let (counts, total) = (counts.column(cluster as usize), totals[cluster as usize]);
            self.rows.row(node).iter().map(move |&(value, share)| {
                let chance = (counts[value as usize] - share).max(1e-6) / (total - 1.0).max(1e-6);
                f64::from(share * (chance / self.shares[value as usize]).ln())
            })
        };
        (0..).zip(clusters).flat_map(of_node).sum()
    }
}

/// The links, with weights around 1.
pub struct Links<'a> {
    links: &'a Csr,
    unit: f64,
    strengths: Vec<f32>,
    total: f64,
}

impl<'a> Links<'a> {
    pub fn new(links: &'a Csr) -> Self {
        // The geometric mean, which one huge weight cannot sway.
        let unit = links.weights().map_or(1.0, |all| {
            (all.iter().map(|weight| weight.ln()).sum::<f64>() / all.len() as f64).exp()
        });
        let mut own = Self { links, unit, strengths: Vec::new(), total: 0.0 };
        own.strengths = links.nodes().map(|node| own.arcs(node).map(|arc| arc.1).sum()).collect();
        own.total = own.strengths.iter().copied().map(f64::from).sum();
        own
    }

    #[inline]
    fn arcs(&self, node: NodeId) -> impl Iterator<Item = (usize, f32)> {
        let weight = |arc| (self.links.weight(arc) / self.unit).min(HEAVIEST) as f32;
        self.links.arcs(node).map(move |arc| (self.links.targets()[arc] as usize, weight(arc)))
    }

    /// The rates of edges inside and between clusters, over chance, given the share inside and
    /// the clusters' shares of all ends. Links that avoid the clusters say nothing here.
    fn rates(&self, inside: f64, shares: &[f64]) -> [f64; 2] {
        let by_chance: f64 = shares.iter().map(|share| share * share).sum();
        let inside = inside.min(1.0 - 1.0 / (self.total + 2.0));
        if inside > by_chance {
            [inside / by_chance, (1.0 - inside) / (1.0 - by_chance)]
        } else {
            [1.0; 2]
        }
    }

    /// How much better the clusters predict the edges than the degrees alone do; in nats. Each
    /// pair of clusters has its own rate here, so links that join unlike nodes count too.
    pub fn gain(&self, clusters: &[u32], k: usize) -> f64 {
        let (mut volumes, mut blocks) = (vec![0.0; k], hashbrown::HashMap::new());
        for (node, &cluster) in (0..).zip(clusters) {
            volumes[cluster as usize] += f64::from(self.strengths[node as usize]);
            for (other, weight) in self.arcs(node).filter(|arc| arc.1 > 0.0) {
                *blocks.entry((cluster, clusters[other])).or_insert(0.0) += f64::from(weight);
            }
        }
        let mut blocks: Vec<((u32, u32), f64)> = blocks.into_iter().collect();
        blocks.sort_unstable_by_key(|block| block.0);
        let gain = |&((a, b), weight): &((u32, u32), f64)| {
            weight * (weight * self.total / (volumes[a as usize] * volumes[b as usize])).ln()
        };
        blocks.iter().map(gain).sum::<f64>() / 2.0
    }
}

pub struct BlockModel<'a> {
    pub links: &'a Links<'a>,
    pub columns: &'a [Evidence],
    /// Evidence from elsewhere, which stays as it is.
    pub prior: Option<&'a Gaussians<'a>>,
    /// What the evidence of the links, and of each column, is multiplied by.
    pub link_trust: f32,
    pub column_trust: f32,
    pub k: usize,
}

impl BlockModel<'_> {
    /// The log-likelihood of a partition, against that of no clusters.
    ///
    /// A partition that copies one column fits it perfectly, and has found nothing. So where the
    /// links have something to say, the best column counts for half.
    pub fn score(&self, clusters: &[u32], links_have_structure: bool) -> f64 {
        let gains = self.column_gains(clusters);
        let copied = gains.iter().copied().fold(0.0, f64::max)
            * f64::from(self.link_trust)
            * f64::from(links_have_structure);
        let columns = gains.iter().sum::<f64>() - copied / 2.0;
        f64::from(self.link_trust) * self.links.gain(clusters, self.k)
            + f64::from(self.column_trust) * columns
    }

    pub fn column_gains(&self, clusters: &[u32]) -> Vec<f64> {
        self.columns.iter().map(|column| column.gain(clusters, self.k)).collect()
    }

    /// Mean-field rounds from a first partition. Returns each node's chance of each cluster.
    pub fn refine(&self, start: &[u32]) -> Array2<f32> {
        let (nodes, k, links) = (start.len(), self.k, self.links);
        let mut beliefs = Array2::from_shape_fn((nodes, k), |(node, cluster)| match start[node] {
            MISSING => 1.0 / k as f32,
            own => {
                (1.0 - FIRST_BELIEF) / k as f32 + FIRST_BELIEF * f32::from(own as usize == cluster)
            }
        });
        let given = self.prior.map(|prior| prior.logits(0..nodes));
        let mut volumes = Array1::<f64>::zeros(k);
        beliefs
            .outer_iter()
            .zip(&links.strengths)
            .for_each(|(row, &strength)| add_scaled(&mut volumes, strength, row));
        for _ in 0..ROUNDS {
            let agreement = |node: usize| {
                links
                    .arcs(node as NodeId)
                    .map(|(other, weight)| weight * beliefs.row(node).dot(&beliefs.row(other)))
                    .sum::<f32>()
            };
            let sampled = || (0..nodes).step_by(nodes.div_ceil(1 << 16));
            let inside = sampled().map(|node| f64::from(agreement(node))).sum::<f64>()
                / sampled().map(|node| f64::from(links.strengths[node])).sum::<f64>();
            let [within, between] = links.rates(inside, &(&volumes / links.total).to_vec());
            let (pull, push) = (
                self.link_trust * (within / between).ln() as f32,
                f64::from(self.link_trust) * (within - between) / links.total,
            );
            let prior = beliefs.sum_axis(ndarray::Axis(0)).mapv(|size| (size + 1.0).ln());
            let count = |column: &Evidence| {
                column.counts(k, |node, share, mut counts| {
                    counts.scaled_add(share, &beliefs.row(node as usize))
                })
            };
            let counts: Vec<_> =
                rayon::iter::IntoParallelRefIterator::par_iter(self.columns).map(count).collect();

            for turn in 0..TURNS.min(nodes) {
                let crowding = volumes.mapv(|volume| (push * volume) as f32);
                let mut updated = Array2::zeros(((nodes - turn).div_ceil(TURNS), k));
                updated.outer_iter_mut().into_par_iter().enumerate().for_each(
                    |(at, mut logits)| {
                        let node = turn + at * TURNS;
                        let (own, strength) = (beliefs.row(node), links.strengths[node]);
                        logits
                            .assign(&given.as_ref().map_or(prior.view(), |given| given.row(node)));
                        // A node does not crowd itself.
                        logits.scaled_add(-strength, &crowding);
                        logits.scaled_add(strength * strength * push as f32, &own);
                        links.arcs(node as NodeId).for_each(|(other, weight)| {
                            logits.scaled_add(pull * weight, &beliefs.row(other))
                        });
                        self.add_columns(node as NodeId, own, &counts, logits.view_mut());
                        softmax(logits);
                    },
                );
                for (node, new) in (turn..).step_by(TURNS).zip(updated.outer_iter()) {
                    add_scaled(&mut volumes, -links.strengths[node], beliefs.row(node));
                    add_scaled(&mut volumes, links.strengths[node], new);
                    beliefs.row_mut(node).assign(&new);
                }
            }
        }
        beliefs
    }

    /// Each column's likelihood, with the node's own count left out.
    #[inline]
    fn add_columns(
        &self,
        node: NodeId,
        own: ArrayView1<'_, f32>,
        counts: &[(Array2<f32>, Array1<f32>)],
        mut logits: ArrayViewMut1<'_, f32>,
    ) {
        for (column, (counts, totals)) in self.columns.iter().zip(counts) {
            for &(value, share) in column.rows.row(node) {
                ndarray::Zip::from(&mut logits)
                    .and(counts.row(value as usize))
                    .and(totals)
                    .and(own)
                    .for_each(|logit, count, total, own| {
                        *logit += self.column_trust
                            * share
                            * ((count - share * own).max(1e-6) / (total - own).max(1e-6)).ln();
                    });
            }
        }
    }
}

fn add_scaled(sum: &mut Array1<f64>, scale: f32, row: ArrayView1<'_, f32>) {
    sum.zip_mut_with(&row, |sum, &value| *sum += f64::from(scale * value));
}
