//! Brings out groups that brief training misses.
//!
//! Where neighbours seldom know each other, SkipGram needs many walks before it notices the groups.
//! They are the eigenvectors of the steps that lie above those of a random graph, and a Chebyshev
//! polynomial raises these far faster than plain smoothing would.

use ndarray::Array1;

use crate::best::highest;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::dense;
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::graph::{Csr, SparseRows};
use crate::progress::Observer;

const ROUNDS: usize = 8;
/// What comes out counts this much beside the view.
const WEIGHT: f32 = 1.5;
/// Nothing is missing from a view whose smoothness has gone this share of the way from chance to 1.
const FOUND: f32 = 0.35;
/// In a very sparse graph, chance alone reaches 1.
const MOST_CHANCE: f32 = 0.85;
const SAMPLE_NODES: usize = 2048;

/// The same view, if it is much smoother than chance would make it.
pub fn with_faint_groups(
    view: Compact,
    links: &Csr,
    shares: &SparseRows,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Compact> {
    let [smoothness, chance] = smoothness_and_chance(&view, shares);
    if smoothness >= chance + FOUND * (1.0 - chance) {
        return Ok(view);
    }
    // The mean would grow fastest of all.
    let mut centred = view.clone();
    centred.subtract(&view.weighted_mean(&visits(links)));
    let smoothing = Smoothing { shares, rounds: ROUNDS, blend: Blend::raising_above(chance) };
    let mut faint = smoothing.run(Vectors::Compact(centred), backend, observer)?.into_compact()?;
    faint.normalise();
    faint.standardise();
    faint.add(&view, WEIGHT.recip());
    faint.normalise();
    Ok(faint)
}

/// The mean cosine between a node and where a step from it leads; and the highest that a random
/// graph with such steps allows, which is the edge of its spectrum.
fn smoothness_and_chance(view: &Compact, shares: &SparseRows) -> [f32; 2] {
    let nodes = (0..shares.row_count() as u32).step_by(shares.row_count().div_ceil(SAMPLE_NODES));
    let (mut sums, mut total) = (Array1::zeros(3), f32::MIN_POSITIVE);
    for node in nodes.filter(|&node| !view.is_zero(node)) {
        let (row, steps) = (view.select(&[node]), shares.row(node));
        let cosines = view.products(steps.len(), |step| Some((steps[step].0, row.row(0))));
        let step_shares = Vec::from_iter(steps.iter().map(|&(_, share)| share));
        let stay = steps.iter().find(|&&(other, _)| other == node).map_or(0.0, |&(_, share)| share);
        let squares = dense::dot(&step_shares, &step_shares) - stay * stay;
        // Walks are at a node about as often as it has steps.
        let weight = steps.len() as f32;
        sums.scaled_add(
            weight,
            &ndarray::arr1(&[dense::dot(&step_shares, &cosines), stay, squares]),
        );
        total += weight;
    }
    sums /= total;
    [sums[0], (sums[1] + 2.0 * sums[2].max(0.0).sqrt()).min(MOST_CHANCE)]
}

/// In proportion to how often an endless walk in the largest component is at each node.
fn visits(links: &Csr) -> Vec<f32> {
    let (components, count) = links.components();
    let (largest, _) = highest(crate::metrics::sizes(&components, count));
    let heaviest = links.heaviest();
    let of_node = |node| {
        let strength: f64 = links.arcs(node).map(|arc| links.weight(arc) / heaviest).sum();
        // Staying counts as one more link.
        let with_stay = strength * (1.0 + (links.degree(node).max(1) as f64).recip());
        if components[node as usize] as usize == largest { with_stay as f32 } else { 0.0 }
    };
    links.nodes().map(of_node).collect()
}
