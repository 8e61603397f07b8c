//! The exact algorithm: one node at a time draws the prototypes towards itself.
//!
//! The nodes are known in advance, so the distances of a block of them come from one matrix
//! product. Within the block, only those distances follow each step.

use ndarray::{Array1, Array2, Zip, s};
use rayon::prelude::*;

use super::grid::Neighbourhood;
use super::prototypes::{Prototypes, winner};
use super::weights::Weights;
use crate::error::Result;
use crate::graph::NodeId;
use crate::progress::Observer;

const FIRST_RATE: f64 = 0.3;
const BLOCK: usize = 48;
/// The weights are recorded about this often.
const RECORDS: usize = 100;

/// Takes one step for each of `draws`.
pub fn train(
    views: &mut [Prototypes<'_>],
    weights: &mut Weights,
    neighbourhood: &Neighbourhood,
    draws: &[NodeId],
    observer: &dyn Observer,
) -> Result<()> {
    let (units, steps) = (neighbourhood.units(), draws.len());
    for (first, nodes) in (0..).step_by(BLOCK).zip(draws.chunks(BLOCK)) {
        observer.advance(first as u64, steps as u64, "steps")?;
        let mut distances: Vec<_> = views.par_iter().map(|view| view.distances(nodes)).collect();
        let mut rates = Array2::zeros((nodes.len(), units));
        for (at, mut rates) in rates.outer_iter_mut().enumerate() {
            let step = first + at;
            let mixed = |unit: usize| {
                distances
                    .iter()
                    .zip(&weights.current)
                    .map(|(table, weight)| weight * table[(at, unit)])
                    .sum()
            };
            let progress = step as f64 / (steps - 1).max(1) as f64;
            let pulls: Array1<f64> =
                neighbourhood.pulls(winner((0..units).map(mixed)), progress).collect();
            let decay = neighbourhood.decay((step + 1) as f64);
            rates.assign(&(FIRST_RATE * decay * &pulls));
            let gradients: Vec<f64> =
                distances.iter().map(|table| table.row(at).dot(&pulls)).collect();
            weights.learn(&gradients, pulls.sum(), decay, 1.0);
            if (step + 1) * RECORDS / steps > step * RECORDS / steps {
                weights.record();
            }

            let kept = 1.0 - &rates;
            for (view, distances) in views.iter_mut().zip(&mut distances) {
                let gain = &rates * &kept * distances.row(at);
                view.within = &kept * &view.within + 2.0 * &gain;
                let mut later = distances.slice_mut(s![at + 1.., ..]);
                for (row, &other) in later.outer_iter_mut().zip(&nodes[at + 1..]) {
                    let between = view.between_nodes(nodes[at], other);
                    Zip::from(row).and(&rates).and(&gain).for_each(|distance, rate, gain| {
                        *distance += rate * (between - *distance) - gain;
                    });
                }
            }
        }
        // Each step's share is what the later steps leave of its rate.
        let mut kept = Array1::ones(units);
        for mut rates in rates.outer_iter_mut().rev() {
            let left = 1.0 - &rates;
            rates *= &kept;
            kept *= &left;
        }
        views.par_iter_mut().for_each(|view| view.mix(&kept, nodes, rates.view()));
    }
    Ok(())
}
