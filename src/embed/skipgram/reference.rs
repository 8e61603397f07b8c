//! The algorithm as plainly as it can be written, in double precision and on one thread.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, s};

use super::noise::BLOCK_SIZE;
use super::{OutputLayer, Step, Training};
use crate::embed::walk;
use crate::error::Result;
use crate::graph::NodeId;
use crate::progress::Observer;

/// One term of the loss: a logistic regression on the dot product of two rows.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub input: usize,
    pub output: usize,
    pub label: bool,
    pub weight: f64,
}

/// The terms of the tile that `step` takes from `walk`.
pub fn pairs(training: &Training<'_>, step: &Step, walk: u32) -> Vec<Pair> {
    let nodes = walk::reference::walk(training.walks, walk);
    let mut pairs = Vec::new();
    let mut add = |input: u32, output: u32, label: bool, weight: f64| {
        pairs.push(Pair {
            input: input as usize,
            output: (training.first_output() + output) as usize,
            label,
            weight,
        });
    };
    let mut contexts_of: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    for position in step.centres_within(nodes.len()) {
        let around = step.window(walk, nodes.len(), position).filter(|&other| other != position);
        let contexts = contexts_of.entry(nodes[position as usize]).or_default();
        contexts.extend(around.map(|other| nodes[other as usize]));
    }
    for (centre, contexts) in contexts_of {
        match &training.output {
            OutputLayer::Negative(noise) => {
                for &context in &contexts {
                    add(centre, context, true, 1.0);
                }
                let hand = noise.hand(step, walk, centre, contexts.len() as u32);
                for block in noise.blocks(hand) {
                    for number in block * BLOCK_SIZE..(block + 1) * BLOCK_SIZE {
                        let negative = noise.node(noise.draw(step, walk, number));
                        add(centre, negative, false, hand.weight.into());
                    }
                }
            }
            OutputLayer::Hierarchical(tree) => {
                for (branch, second_child) in tree.path(tree.leaves[centre as usize]) {
                    for &context in &contexts {
                        add(context, branch, second_child, 1.0);
                    }
                }
            }
        }
    }
    pairs
}

/// The negative log-likelihood of `pairs`.
#[cfg(test)]
pub fn loss(weights: &Array2<f64>, pairs: &[Pair]) -> f64 {
    let term = |pair: &Pair| {
        let dot = weights.row(pair.input).dot(&weights.row(pair.output));
        pair.weight * if pair.label { -dot } else { dot }.exp().ln_1p()
    };
    pairs.iter().map(term).sum()
}

/// For each row that `pairs` touch, the direction in which their loss falls.
pub fn descent(weights: &Array2<f64>, pairs: &[Pair]) -> BTreeMap<usize, Array1<f64>> {
    let mut descent = BTreeMap::new();
    for pair in pairs {
        let dot = weights.row(pair.input).dot(&weights.row(pair.output));
        let coefficient = pair.weight * (f64::from(pair.label) - 1.0 / (1.0 + (-dot).exp()));
        for (row, partner) in [(pair.input, pair.output), (pair.output, pair.input)] {
            let sum = descent.entry(row).or_insert_with(|| Array1::zeros(weights.ncols()));
            sum.scaled_add(coefficient, &weights.row(partner));
        }
    }
    descent
}

pub(super) fn take_step(training: &Training<'_>, step: &Step, weights: &mut Array2<f64>) {
    // 64 bits cannot wrap, so this also shows whether the other back ends' 32 do.
    let mut sums: BTreeMap<usize, Array1<i64>> = BTreeMap::new();
    for walk in step.walks.clone() {
        for (row, direction) in descent(weights, &pairs(training, step, walk)) {
            let scale = f64::from(training.scalings[row].scale);
            let sum = sums.entry(row).or_insert_with(|| Array1::zeros(weights.ncols()));
            *sum += &direction.mapv(|value| (value * scale).round_ties_even() as i64);
        }
    }
    for (row, sum) in sums {
        let factor = f64::from(step.rate) * f64::from(training.scalings[row].gain);
        let movement = sum.mapv(|value| value as f64 * factor);
        let cut = (f64::from(training.clip) / movement.dot(&movement).sqrt()).min(1.0);
        weights.row_mut(row).scaled_add(cut, &movement);
    }
}

pub(super) fn train(
    training: &Training<'_>,
    rows: usize,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let start = |(row, dimension): (usize, usize)| match row < training.first_output() as usize {
        true => f64::from(training.start_value(row as u32, dimension as u32)),
        false => 0.0,
    };
    let mut weights = Array2::from_shape_fn((training.row_count(), training.dimensions()), start);
    let batching = &training.batching;
    let mut done = 0;
    for (epoch, walks) in batching.batches(batching.walks) {
        for step in batching.steps(epoch, walks) {
            take_step(training, &step, &mut weights);
            done += step.tokens();
            observer.advance(done, batching.tokens(), "tokens")?;
        }
    }
    Ok(weights.slice(s![..rows, ..]).iter().map(|&value| value as f32).collect())
}
