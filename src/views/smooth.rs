//! Averages a view over each node's surroundings.

use ndarray::Array2;

use crate::compute::{dense, sparse};
use crate::weigh::Steps;

const ROUNDS: usize = 10;
/// The share of its own row that a node takes back in every round.
const RESTART: f32 = 0.2;

/// Personalised PageRank of the rows, along `steps`.
pub fn smooth(view: &Array2<f32>, steps: &Steps<'_>) -> Array2<f32> {
    let view = view.as_standard_layout();
    let restart = |node: usize, sum: &mut [f32]| {
        for (sum, start) in sum.iter_mut().zip(dense::values(view.row(node))) {
            *sum = RESTART * start;
        }
    };
    let onward =
        |node| steps.lazy_row(node).map(|(other, share)| (other, (1.0 - RESTART) * share as f32));
    let mut current = view.to_owned();
    let mut next = Array2::zeros(view.dim());
    for _ in 0..ROUNDS {
        sparse::add_product(&mut next, restart, onward, current.view());
        std::mem::swap(&mut current, &mut next);
    }
    dense::standardise(&mut current);
    current
}
