//! Brings out groups that brief training misses.
//!
//! Where neighbours seldom know each other, SkipGram needs many walks before it notices the groups.
//! They are the eigenvectors of the steps that lie above those of a random graph, and a Chebyshev
//! polynomial raises these far faster than plain smoothing would.

use ndarray::{Array1, arr1};

use crate::best::highest;
use crate::compute::Backend;
use crate::compute::compact::Compact;
use crate::compute::dense;
use crate::compute::rng::spaced;
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::error::Result;
use crate::graph::{Csr, SparseRows};
use crate::progress::Observer;
use crate::weigh::Steps;

/// The rounds go on in these stretches, until the groups show.
const ROUNDS: [usize; 3] = [6, 8, 10];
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
    steps: &Steps<'_>,
    lazy_shares: &SparseRows,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Compact> {
    if Smoothness::of(&view, lazy_shares).is_above_chance() {
        return Ok(view);
    }
    // With staying, the highest eigenvectors would each lie on a few nodes of low degree.
    let (shares, visits) = (steps.shares(), visits(steps.links));
    let blend = Blend::raising_above(Smoothness::of(&view, &shares).by_chance);
    let mut faint = view.clone();
    for rounds in ROUNDS {
        // The mean would grow fastest of all.
        faint.subtract(&faint.weighted_mean(&visits));
        let smoothing = Smoothing { shares: &shares, rounds, blend };
        faint = smoothing.run(Vectors::Compact(faint), backend, observer)?.into_compact()?;
        if Smoothness::of(&faint, &shares).is_above_chance() {
            break;
        }
    }
    faint.normalise();
    faint.standardise();
    faint.add(&view, WEIGHT.recip());
    faint.normalise();
    Ok(faint)
}

struct Smoothness {
    /// The mean cosine between a node and where a step from it leads.
    cosine: f32,
    /// The highest that a random graph with such steps allows: the edge of its spectrum.
    by_chance: f32,
}

impl Smoothness {
    fn of(view: &Compact, shares: &SparseRows) -> Self {
        let (mut sums, mut total) = (Array1::zeros(3), f32::MIN_POSITIVE);
        let sample = spaced(shares.row_count(), SAMPLE_NODES).into_iter();
        for node in sample.filter(|&node| !view.is_zero(node)) {
            let (row, steps) = (view.select(&[node]), shares.row(node));
            let (mut cosine, mut stay, mut squares) = (0.0, 0.0, 0.0);
            let targets = view.select(&Vec::from_iter(steps.iter().map(|&(other, _)| other)));
            for (&(other, share), target) in steps.iter().zip(targets.outer_iter()) {
                let lengths = dense::length(target) * dense::length(row.row(0));
                cosine += share * target.dot(&row.row(0)) / lengths.max(f32::MIN_POSITIVE);
                if other == node { stay = share } else { squares += share * share }
            }
            // Walks are at a node about as often as it has steps.
            let weight = steps.len() as f32;
            sums.scaled_add(weight, &arr1(&[cosine, stay, squares * (1.0 - squares)]));
            total += weight;
        }
        sums /= total;
        let by_chance = (sums[1] + 2.0 * sums[2].max(0.0).sqrt()).min(MOST_CHANCE);
        Self { cosine: sums[0], by_chance }
    }

    fn is_above_chance(&self) -> bool {
        self.cosine >= self.by_chance + FOUND * (1.0 - self.by_chance)
    }
}

/// In proportion to how often an endless walk in the largest component is at each node.
fn visits(links: &Csr) -> Vec<f32> {
    let (components, count) = links.components();
    let (largest, _) = highest(crate::metrics::sizes(&components, count));
    let heaviest = links.heaviest();
    let of_node = |node| {
        let strength: f64 = links.arcs(node).map(|arc| links.weight(arc) / heaviest).sum();
        if components[node as usize] as usize == largest { strength as f32 } else { 0.0 }
    };
    links.nodes().map(of_node).collect()
}
