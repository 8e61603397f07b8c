//! From the classes of a few nodes to a probability of each class for every node.
//!
//! Two ridge regressions score the classes. One sees a node's vector and its clusters at every level, and
//! is averaged over its surroundings. The other sees its attributes as they are, whether or not they go
//! with the links. How much each counts is fitted on the known nodes, each scored as if it were not known.

use std::ops::Range;

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, Axis, array, s};

use super::spreading::Spreading;
use crate::cluster::fused::plan::Plan;
use crate::cluster::tally::Tally;
use crate::compute::dense;
use crate::compute::regression::{self, Example};
use crate::compute::ridge::{self, Rows, Weights};
use crate::compute::rng::{Key, Purpose, spaced};
use crate::compute::sparse::add_product;
use crate::error::Result;
use crate::graph::{MISSING, NodeId, SparseRows};
use crate::metrics::sizes;
use crate::progress::Observer;

/// The regressions are fitted on so many known nodes at most, and their weights on so many.
const MOST_FITTED: usize = 1 << 14;
const MOST_WEIGHED: usize = 2000;
/// The weights of the surroundings, the attributes and the classes' shares, until known nodes say otherwise.
const USUAL_WEIGHTS: [f32; 3] = [5.0, 0.0, 0.0];
/// Smaller scores need a larger weight, and so more known nodes that speak for it.
const ATTRIBUTES_SCALE: f32 = 0.4;
/// All nodes are scored for so many classes at a time.
const CLASSES_AT_ONCE: usize = 32;
/// The log-odds by which another class must beat the one that an earlier run gave a node.
const LOYALTY: f32 = 1.5;

pub struct Classifier<'a> {
    plan: &'a Plan<'a>,
    spreading: Spreading,
    /// For each node, its class if that is known, or [`MISSING`].
    classes: &'a [u32],
    /// Of the known nodes.
    shares: Array1<f32>,
    memberships: SparseRows,
    attributes: SparseRows,
    by_place: Weights,
    by_attributes: Weights,
    weights: Array1<f32>,
    /// The known nodes that are not alone in their class, each with its scores had it not been known.
    held_out: Vec<(NodeId, Example)>,
}

/// The likeliest class so far, and what it takes to tell its probability.
#[derive(Clone, Copy)]
struct Leader {
    class: u32,
    logit: f32,
    /// With any loyalty.
    standing: f32,
    /// The logarithm of the sum of all classes' odds.
    total: f32,
}

/// The `rows` without the columns that none of the `known` has, whose weights would be 0.
fn shared_with(rows: &SparseRows, known: &[NodeId]) -> SparseRows {
    let (mut codes, mut width) = (vec![MISSING; rows.width()], 0);
    known.iter().flat_map(|&node| rows.row(node)).for_each(|entry| codes[entry.0 as usize] = 0);
    for code in codes.iter_mut().filter(|code| **code == 0) {
        (*code, width) = (width, width + 1);
    }
    let fill = |(): &mut (), node, row: &mut Vec<_>| {
        let entries = rows.row(node).iter().map(|&(code, amount)| (codes[code as usize], amount));
        row.extend(entries.filter(|entry| entry.0 != MISSING));
    };
    SparseRows::from_fn((rows.row_count(), width as usize), || (), fill)
}

/// The indices of the known nodes to fit on, by class. Small classes are whole among them.
fn fitted_among(known: &[NodeId], classes: &[u32], k: usize, seed: u64) -> Vec<u32> {
    let (key, mut order) = (Key::new(seed, Purpose::Classes, 1), Vec::from_iter(0..known.len()));
    let (class, mut taken) = (|index: usize| classes[known[index] as usize] as usize, vec![0; k]);
    order.sort_by_cached_key(|&index| key.draw(known[index], 0));
    order.sort_by_cached_key(|&index| {
        taken[class(index)] += 1;
        taken[class(index)]
    });
    order.truncate(MOST_FITTED);
    order.sort_by_key(|&index| class(index));
    order.into_iter().map(|index| index as u32).collect()
}

impl<'a> Classifier<'a> {
    /// Each of the `k` classes has a node. `memberships` has each node's clusters.
    pub fn fit(
        plan: &'a Plan<'a>,
        (classes, k): (&'a [u32], usize),
        memberships: &SparseRows,
        attributes: &SparseRows,
    ) -> Self {
        let class_of = |node: NodeId| classes[node as usize];
        let known = Vec::from_iter(plan.network().nodes().filter(|&it| class_of(it) != MISSING));
        let counts = sizes(classes, k);
        let shares = Array1::from_iter(counts.iter().map(|&n| n as f32 / known.len() as f32));
        let targets = Array2::from_shape_fn((known.len(), k), |(index, class)| {
            f32::from(class_of(known[index]) as usize == class) - shares[class]
        });
        let fitted = fitted_among(&known, classes, k, plan.seed);
        let (memberships, attributes) =
            (shared_with(memberships, &known), shared_with(attributes, &known));
        let (spreading, embedding) = (Spreading::new(plan, k), plan.embedding());

        let fit_places = || {
            // Another known node has its class for its score, and needs no regression.
            let surroundings = spreading.surroundings(&known);
            let around = |index: usize, is_known: bool| {
                let is_other =
                    move |node: NodeId, start| node != start && class_of(node) != MISSING;
                let (start, shares) = (known[index], surroundings.row(index as u32).iter());
                shares.copied().filter(move |&(node, _)| is_other(node, start) == is_known)
            };
            let mean_vectors =
                dense::from_blocks(known.len(), embedding.width(), |range, mut block| {
                    for (index, mut mean) in range.zip(block.outer_iter_mut()) {
                        let terms =
                            around(index, false).map(|(node, share)| (node as usize, 0, share));
                        mean.assign(&embedding.sums(terms, 1).row(0));
                    }
                });
            let mean_memberships = |tally: &mut Tally, index: u32, row: &mut Vec<_>| {
                for (node, share) in around(index as usize, false) {
                    let clusters = memberships.row(node).iter();
                    tally.add_all(clusters.map(|&(code, amount)| (code, (share * amount).into())));
                }
                row.extend(tally.drain().map(|(code, amount)| (code, amount as f32)));
            };
            let (shape, tally) =
                ((known.len(), memberships.width()), || Tally::new(memberships.width()));
            let probes = Rows {
                dense: mean_vectors,
                sparse: SparseRows::from_fn(shape, tally, mean_memberships),
            };
            let examples =
                Rows { dense: embedding.select(&known), sparse: memberships.select(&known) };
            let (weights, mut scores) = ridge::fit(&examples, targets.view(), &fitted, &probes);
            for (index, mut scores) in scores.outer_iter_mut().enumerate() {
                let mut total = 0.0;
                for (node, share) in around(index, true) {
                    scores[class_of(node) as usize] += share;
                    total += share;
                }
                scores.scaled_add(-total, &shares);
            }
            (weights, scores)
        };
        let fit_attributes = || {
            let examples =
                Rows { dense: Array2::zeros((known.len(), 0)), sparse: attributes.select(&known) };
            ridge::fit(&examples, (&targets * ATTRIBUTES_SCALE).view(), &fitted, &examples)
        };
        let ((by_place, of_places), (by_attributes, of_attributes)) =
            rayon::join(fit_places, fit_attributes);

        let log_shares = shares.mapv(f32::ln);
        let example = |(index, &node): (usize, &NodeId)| {
            let sources = [of_places.row(index), of_attributes.row(index), log_shares.view()];
            let scores = ndarray::stack(Axis(0), &sources).expect("each has all classes");
            (node, Example { scores, class: class_of(node) as usize })
        };
        let has_company = |(_, node): &(usize, &NodeId)| counts[class_of(**node) as usize] > 1;
        let held_out = Vec::from_iter(known.iter().enumerate().filter(has_company).map(example));
        let weights = weigh(&held_out);
        Self {
            plan,
            spreading,
            classes,
            shares,
            memberships,
            attributes,
            by_place,
            by_attributes,
            weights,
            held_out,
        }
    }

    /// The known nodes that can be tested, each with its probabilities had it not been known.
    pub fn held_out(&self) -> impl Iterator<Item = (NodeId, Array1<f32>)> {
        let probabilities = |scores| regression::probabilities(scores, &self.weights);
        self.held_out.iter().map(move |(node, example)| (*node, probabilities(&example.scores)))
    }

    pub fn heeds_attributes_of(&self, node: NodeId) -> bool {
        self.weights[1] > 0.0 && !self.attributes.row(node).is_empty()
    }

    /// Each node's class and its probability. A node leaves its `earlier` class only for good reason.
    pub fn classify(
        &self,
        earlier: Option<&[u32]>,
        observer: &dyn Observer,
    ) -> Result<(Vec<u32>, Vec<f32>)> {
        let (k, nobody) = (self.shares.len(), f32::MIN);
        let mut leaders = vec![
            Leader { class: 0, logit: nobody, standing: nobody, total: nobody };
            self.classes.len()
        ];
        for first in (0..k).step_by(CLASSES_AT_ONCE) {
            observer.proceed()?;
            let logits = self.logits(first..k.min(first + CLASSES_AT_ONCE));
            leaders.par_iter_mut().enumerate().with_min_len(1024).for_each(|(node, leader)| {
                let logits = logits.row(node);
                for (class, &logit) in (first as u32..).zip(logits) {
                    let is_earlier = earlier.is_some_and(|earlier| earlier[node] == class);
                    let standing = logit + LOYALTY * f32::from(is_earlier);
                    if standing > leader.standing {
                        *leader = Leader { class, logit, standing, ..*leader };
                    }
                }
                let odds =
                    logits.iter().chain([&leader.total]).map(|it| (it - leader.standing).exp());
                leader.total = leader.standing + odds.sum::<f32>().ln();
            });
        }
        let decide = |(leader, &known): (Leader, &u32)| match known {
            MISSING => (leader.class, (leader.logit - leader.total).exp().min(1.0)),
            _ => (known, 1.0),
        };
        Ok(leaders.into_iter().zip(self.classes).map(decide).unzip())
    }

    /// Every node's, for some of the `classes`.
    fn logits(&self, classes: Range<usize>) -> Array2<f32> {
        let (embedding, columns) = (self.plan.embedding(), s![.., classes.clone()]);
        let mut scores =
            dense::from_blocks(self.classes.len(), classes.len(), |nodes, mut block| {
                let mut vectors = Array2::zeros((nodes.len(), embedding.width()));
                embedding.expand_into(nodes, vectors.view_mut());
                block.assign(&vectors.dot(&self.by_place.dense.slice(columns)));
            });
        let pin = |node: usize, scores: &mut [f32]| {
            for (score, class) in scores.iter_mut().zip(classes.clone()) {
                if self.classes[node] != MISSING {
                    *score = f32::from(self.classes[node] as usize == class) - self.shares[class];
                }
            }
        };
        let clusters_of = |node: NodeId| {
            let is_known = self.classes[node as usize] != MISSING;
            if is_known { &[] } else { self.memberships.row(node) }.iter().copied()
        };
        add_product(&mut scores, pin, clusters_of, self.by_place.sparse.slice(columns));

        let mut logits = self.spreading.averaged(&scores);
        let priors = self.shares.slice(s![classes]).mapv(|share| self.weights[2] * share.ln());
        let weigh = |_, scores: &mut [f32]| {
            let pairs = scores.iter_mut().zip(&priors);
            pairs.for_each(|(score, prior)| *score = self.weights[0] * *score + prior);
        };
        let by_attributes = &self.by_attributes.sparse.slice(columns) * self.weights[1];
        let values_of = |node| self.attributes.row(node).iter().copied();
        add_product(&mut logits, weigh, values_of, by_attributes.view());
        logits
    }
}

/// No weight is below 0. A class is a little rarer among the others than the rest are, and a source that
/// knows nothing could give it away by that.
fn weigh(held_out: &[(NodeId, Example)]) -> Array1<f32> {
    let (sample, mut heeded) = (spaced(held_out.len(), MOST_WEIGHED), array![1.0, 1.0, 1.0]);
    loop {
        let masked = |&index: &u32| {
            let Example { scores, class } = &held_out[index as usize].1;
            Example { scores: scores * &heeded.view().insert_axis(Axis(1)), class: *class }
        };
        let usual = Array1::from_iter(USUAL_WEIGHTS) * &heeded;
        let mut weights = regression::fit_near(&Vec::from_iter(sample.iter().map(masked)), &usual);
        match weights.iter().rposition(|&weight| weight < 0.0) {
            Some(source) => heeded[source] = 0.0,
            None => {
                // The surroundings still break the ties.
                weights[0] = weights[0].max(0.01);
                return weights;
            }
        }
    }
}
