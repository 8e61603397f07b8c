//! A degree-corrected block model with a categorical likelihood for each column. It weighs each
//! source by its evidence, so a column that says nothing costs nothing.

use std::ops::AddAssign;

use ndarray::{Array1, Array2, ArrayViewMut1};
use rayon::prelude::*;

use crate::cluster::beliefs::Gaussians;
use crate::cluster::likelihood::{ColumnEvidence, Links};
use crate::compute::softmax::softmax;
use crate::graph::{MISSING, NodeId};

const ROUNDS: usize = 12;
/// The rounds end early once a node's posteriors move by less than this in all, on average.
const SETTLED: f64 = 0.004;
/// A node's links count as at most this many, or as an average node's. A hub fits no cluster's
/// rates, and at full weight that misfit would outvote all else that is known about it.
const MOST_EDGES: f32 = 16.0;
const SURE: f32 = 0.998;
/// Nodes are updated in this many turns a round. All at once, they would oscillate.
const TURNS: usize = 8;
/// The share of its belief that a node starts with for its first cluster.
const FIRST_BELIEF: f32 = 0.9;

pub struct BlockModel<'a> {
    pub links: &'a Links<'a>,
    pub columns: &'a [ColumnEvidence],
    /// Evidence from elsewhere, which stays as it is.
    pub prior: Option<&'a Gaussians<'a>>,
    /// What the evidence of the links, and of each column, is multiplied by.
    pub link_scale: f32,
    pub column_scale: f32,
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
            * f64::from(self.link_scale)
            * f64::from(links_have_structure);
        let columns = gains.iter().sum::<f64>() - copied / 2.0;
        f64::from(self.link_scale) * self.links.gain(clusters, self.k)
            + f64::from(self.column_scale) * columns
    }

    pub fn column_gains(&self, clusters: &[u32]) -> Vec<f64> {
        self.columns.iter().map(|column| column.gain(clusters, self.k)).collect()
    }

    /// Mean-field rounds from a first partition. A node favours its first cluster by log-odds of `loyalty`.
    /// Returns each node's posterior probability of each cluster.
    pub fn refine(&self, start: &[u32], loyalty: f32) -> Array2<f32> {
        let (nodes, k, links) = (start.len(), self.k, self.links);
        let first = |(node, cluster): (usize, usize)| match start[node] {
            MISSING => 1.0 / k as f32,
            start => {
                (1.0 - FIRST_BELIEF) / k as f32
                    + FIRST_BELIEF * f32::from(start as usize == cluster)
            }
        };
        let mut beliefs = Beliefs {
            posteriors: Array2::from_shape_fn((nodes, k), first),
            sure: vec![MISSING; nodes],
        };
        let given = self.prior.map(|prior| prior.logits(0..nodes));
        let most_strength = MOST_EDGES.max(links.total as f32 / nodes as f32);
        for _ in 0..ROUNDS {
            // Single precision cannot add up a million strengths.
            let (mut volumes, mut sizes) = (vec![0.0_f64; k], Array1::<f32>::ones(k));
            for (node, &strength) in links.strengths.iter().enumerate() {
                beliefs.add(node, strength, &mut volumes);
                beliefs.add(node, 1.0, sizes.as_slice_mut().expect("it is contiguous"));
            }
            let (mut insides, mut sampled) = (vec![0.0; k], 0.0);
            for node in (0..nodes).step_by(nodes.div_ceil(1 << 16)) {
                links.arcs(node as NodeId).for_each(|(other, weight)| {
                    beliefs.add_agreement([node, other], weight, &mut insides)
                });
                sampled += f64::from(links.strengths[node]);
            }
            insides.iter_mut().for_each(|inside| *inside /= sampled);
            let (within, between) = links.rates(
                &Vec::from_iter(volumes.iter().map(|volume| volume / links.total)),
                &insides,
            );
            let pulls = Array1::from_iter(
                within.iter().map(|rate| self.link_scale * (rate / between).ln() as f32),
            );
            let pushes = Array1::from_iter(
                within.iter().map(|rate| self.link_scale * ((rate - between) / links.total) as f32),
            );
            let prior = sizes.mapv(f32::ln);
            let columns: Vec<_> =
                self.columns.par_iter().map(|column| Likelihoods::new(column, &beliefs)).collect();

            let mut moved = 0.0;
            for turn in 0..TURNS.min(nodes) {
                let crowding = Array1::from_iter(volumes.iter().map(|&volume| volume as f32));
                let mut updated = Array2::zeros(((nodes - turn).div_ceil(TURNS), k));
                let update = |(index, mut logits): (usize, ArrayViewMut1<'_, f32>)| {
                    let node = turn + index * TURNS;
                    let (belief, strength) = (beliefs.posteriors.row(node), links.strengths[node]);
                    let sums = logits.as_slice_mut().expect("rows are contiguous");
                    links
                        .arcs(node as NodeId)
                        .for_each(|(other, weight)| beliefs.add(other, weight, sums));
                    let given = given.as_ref().map_or(prior.view(), |given| given.row(node));
                    let temper = most_strength / strength.max(most_strength);
                    for (cluster, sum) in sums.iter_mut().enumerate() {
                        // A node does not crowd itself.
                        let others = crowding[cluster] - strength * belief[cluster];
                        *sum = given[cluster]
                            + temper
                                * (pulls[cluster] * *sum - pushes[cluster] * strength * others);
                    }
                    columns
                        .iter()
                        .for_each(|column| column.add(node, &beliefs, self.column_scale, sums));
                    sums.get_mut(start[node] as usize).into_iter().for_each(|sum| *sum += loyalty);
                    softmax(logits.view_mut());
                    let sure = logits
                        .iter()
                        .position(|&posterior| posterior > SURE)
                        .map_or(MISSING, |cluster| cluster as u32);
                    (
                        sure,
                        logits.iter().zip(belief).map(|(new, old)| (new - old).abs()).sum::<f32>(),
                    )
                };
                let verdicts: Vec<_> =
                    updated.outer_iter_mut().into_par_iter().enumerate().map(update).collect();
                for ((node, new), (sure, change)) in
                    (turn..).step_by(TURNS).zip(updated.outer_iter()).zip(verdicts)
                {
                    beliefs.add(node, -links.strengths[node], &mut volumes);
                    beliefs.posteriors.row_mut(node).assign(&new);
                    beliefs.sure[node] = sure;
                    beliefs.add(node, links.strengths[node], &mut volumes);
                    moved += f64::from(change);
                }
            }
            if moved < SETTLED * nodes as f64 {
                break;
            }
        }
        beliefs.posteriors
    }
}

struct Beliefs {
    /// A row for each node.
    posteriors: Array2<f32>,
    /// The cluster that a node is sure of, or [`MISSING`]. Most nodes soon are, and then cost one
    /// number in place of a row.
    sure: Vec<u32>,
}

impl Beliefs {
    fn row(&self, node: usize) -> &[f32] {
        self.posteriors.row(node).to_slice().expect("rows are contiguous")
    }

    #[inline]
    fn add<T: From<f32> + AddAssign>(&self, node: usize, scale: f32, sums: &mut [T]) {
        match self.sure[node] {
            MISSING => sums
                .iter_mut()
                .zip(self.row(node))
                .for_each(|(sum, posterior)| *sum += T::from(scale * posterior)),
            cluster => sums[cluster as usize] += T::from(scale),
        }
    }

    /// Adds the probability that both nodes are in each cluster.
    fn add_agreement(&self, [a, b]: [usize; 2], scale: f32, sums: &mut [f64]) {
        let clusters = match self.sure[a].min(self.sure[b]) {
            MISSING => 0..sums.len(),
            cluster => cluster as usize..cluster as usize + 1,
        };
        let (a, b) = (&self.row(a)[clusters.clone()], &self.row(b)[clusters.clone()]);
        sums[clusters]
            .iter_mut()
            .zip(a.iter().zip(b))
            .for_each(|(sum, (a, b))| *sum += f64::from(scale * a * b));
    }
}

/// A column's likelihood in each cluster, under one round's beliefs.
struct Likelihoods<'a> {
    column: &'a ColumnEvidence,
    counts: Array2<f32>,
    totals: Array1<f32>,
    logarithms: Array2<f32>,
}

impl<'a> Likelihoods<'a> {
    fn new(column: &'a ColumnEvidence, beliefs: &Beliefs) -> Self {
        let (counts, totals) = column.counts(beliefs.posteriors.ncols(), |node, share, counts| {
            beliefs.add(node as usize, share, counts)
        });
        Self { column, logarithms: (&counts / &totals).mapv_into(f32::ln), counts, totals }
    }

    /// Adds that of a node's values, with its own count left out.
    #[inline]
    fn add(&self, node: usize, beliefs: &Beliefs, scale: f32, logits: &mut [f32]) {
        for &(value, share) in self.column.rows.row(node as NodeId) {
            let logarithms =
                self.logarithms.row(value as usize).to_slice().expect("rows are contiguous");
            logits
                .iter_mut()
                .zip(logarithms)
                .for_each(|(logit, logarithm)| *logit += scale * share * logarithm);
            let clusters = match beliefs.sure[node] as usize {
                cluster if cluster < logits.len() => cluster..cluster + 1,
                _ => 0..logits.len(),
            };
            for cluster in clusters {
                let (posterior, count) =
                    (beliefs.row(node)[cluster], self.counts[(value as usize, cluster)]);
                if posterior > (1.0 - SURE) * count {
                    let without = (count - share * posterior).max(1e-6)
                        / (self.totals[cluster] - posterior).max(1e-6);
                    logits[cluster] += scale * share * (without.ln() - logarithms[cluster]);
                }
            }
        }
    }
}
