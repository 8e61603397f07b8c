//! Averages a view over each node's surroundings.

use ndarray::Array2;
use ndarray::parallel::prelude::*;

use crate::compute::dense;
use crate::graph::NodeId;
use crate::weigh::Steps;

const ROUNDS: usize = 10;
/// The share of its own row that a node takes back in every round.
const RESTART: f32 = 0.2;

/// Personalised PageRank of the rows, along `steps`.
pub fn smooth(view: &Array2<f32>, steps: &Steps<'_>) -> Array2<f32> {
    let (mut current, mut next) = (view.clone(), view.clone());
    for _ in 0..ROUNDS {
        next.outer_iter_mut().into_par_iter().enumerate().for_each(|(node, mut sum)| {
            sum.zip_mut_with(&view.row(node), |sum, own| *sum = RESTART * own);
            for (other, share) in steps.lazy_row(node as NodeId) {
                sum.scaled_add((1.0 - RESTART) * share as f32, &current.row(other as usize));
            }
        });
        std::mem::swap(&mut current, &mut next);
    }
    dense::standardise(&mut current);
    current
}
