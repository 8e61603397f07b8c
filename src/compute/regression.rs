//! Weighs sources of evidence, so that together they predict known classes best.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::compute::factor::solve;
use crate::compute::softmax::softmax;

const ROUNDS: usize = 20;
/// Keeps the weights finite where the evidence never errs.
const RIDGE: f64 = 0.02;

/// A case whose class is known.
pub struct Example {
    /// A row for each source, and a column for each class.
    pub scores: Array2<f32>,
    pub class: usize,
}

/// Each class's probability, from `scores` as in an [`Example`].
pub fn probabilities(scores: &Array2<f32>, weights: &Array1<f32>) -> Array1<f32> {
    let mut logits = weights.dot(scores);
    softmax(logits.view_mut());
    logits
}

/// Multinomial logistic regression with one weight for each source, by Newton's method.
pub fn fit(examples: &[Example]) -> Array1<f32> {
    fit_near(examples, &Array1::zeros(examples[0].scores.nrows()))
}

/// The same, with the ridge pulling towards the `usual` weights.
pub fn fit_near(examples: &[Example], usual: &Array1<f32>) -> Array1<f32> {
    let (mut weights, loss) = (usual.clone(), |weights: &_| loss(examples, weights, usual));
    let mut least = loss(&weights);
    for _ in 0..ROUNDS {
        let Some(step) = newton_step(examples, &weights, usual) else { break };
        let tries = (0..8).map(|halvings| &weights - &step * 0.5_f32.powi(halvings));
        match tries.map(|tried| (loss(&tried), tried)).find(|tried| tried.0 < least - 0.01) {
            Some(better) => (least, weights) = better,
            None => break,
        }
    }
    weights
}

/// The negative log-likelihood, and the ridge's penalty.
fn loss(examples: &[Example], weights: &Array1<f32>, usual: &Array1<f32>) -> f64 {
    let of_example = |Example { scores, class }: &Example| {
        -f64::from(probabilities(scores, weights)[*class].max(1e-12)).ln()
    };
    // Added up in order, so that the number of threads cannot matter.
    let losses: Vec<f64> = examples.par_iter().map(of_example).collect();
    losses.iter().sum::<f64>() + RIDGE / 2.0 * f64::from((weights - usual).pow2().sum())
}

fn newton_step(
    examples: &[Example],
    weights: &Array1<f32>,
    usual: &Array1<f32>,
) -> Option<Array1<f32>> {
    let sources = weights.len();
    let mut gradient = (weights - usual).mapv(|weight| RIDGE * f64::from(weight));
    let mut hessian = Array2::eye(sources) * RIDGE;
    for Example { scores, class } in examples {
        let probabilities = probabilities(scores, weights);
        let centred = scores - &scores.dot(&probabilities).insert_axis(Axis(1));
        gradient -= &centred.column(*class).mapv(f64::from);
        hessian += &(&centred * &probabilities).dot(&centred.t()).mapv(f64::from);
    }
    Some(solve(&hessian, &gradient)?.mapv(|change| change as f32))
}
