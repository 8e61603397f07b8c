//! Whether the density of some measurements falls between two clusters.
//!
//! One cloud with a single peak has a single peak along every line, whatever its covariance. So the
//! rows are projected on the line that parts the two clusters best, and searched for a stretch that is
//! emptier than either cluster.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::compute::dense::{dot, values};
use crate::compute::rng::spaced;
use crate::graph::NodeId;

/// So many rows stand for the smaller cluster.
const SAMPLE_ROWS: usize = 512;
const GRADIENT_STEPS: usize = 4;

/// A log-likelihood ratio, which chance seldom takes above 0.
pub fn valley_depth(rows: ArrayView2<'_, f32>, clusters: [&[NodeId]; 2]) -> f64 {
    heights(rows, clusters).map_or(0.0, depth)
}

/// How far the mean of two clusters lies from their median, in about standard errors. A cloud that is
/// its own mirror image has them together. A tight group beside a wide one does not, even without a valley.
pub fn skew(rows: ArrayView2<'_, f32>, clusters: [&[NodeId]; 2]) -> f64 {
    heights(rows, clusters).map_or(0.0, |heights| {
        let mut all = heights.concat();
        let count = all.len();
        let median = *all.select_nth_unstable_by(count / 2, f64::total_cmp).1;
        let offsets = all.iter().map(|height| height - median);
        let share = offsets.clone().sum::<f64>().abs() / offsets.map(f64::abs).sum::<f64>();
        share * (count.min(2 * SAMPLE_ROWS) as f64).sqrt()
    })
}

/// Where a sample of each cluster's rows lies on the line, with their medians at 0 and 1.
fn heights(rows: ArrayView2<'_, f32>, clusters: [&[NodeId]; 2]) -> Option<[Vec<f64>; 2]> {
    let smaller = clusters[0].len().min(clusters[1].len());
    if smaller < 2 {
        return None;
    }
    // Both are thinned alike, which keeps their densities comparable.
    let thinned = clusters.map(|nodes| {
        let count = nodes.len().div_ceil(smaller.div_ceil(SAMPLE_ROWS));
        Vec::from_iter(spaced(nodes.len(), count).into_iter().map(|at| nodes[at as usize] as usize))
    });
    // With many columns, a line could part any rows that it was fitted on. So each half gets the other's.
    let mut heights = [Vec::new(), Vec::new()];
    for half in 0..2 {
        let fitted = thinned.each_ref().map(|nodes| {
            let stride = 2 * nodes.len().div_ceil(SAMPLE_ROWS);
            rows.select(Axis(0), &Vec::from_iter(nodes[half..].iter().copied().step_by(stride)))
        });
        let direction = parting_direction(fitted);
        let height = |&node: &usize| dot(values(rows.row(node)), values(direction.view()));
        let mut found = thinned
            .each_ref()
            .map(|nodes| Vec::from_iter(nodes[1 - half..].iter().step_by(2).map(height)));
        let [low, high] = found.each_mut().map(|found| {
            let middle = found.len() / 2;
            *found.select_nth_unstable_by(middle, f32::total_cmp).1
        });
        if high <= low || !(high - low).is_finite() {
            return None;
        }
        for (heights, found) in heights.iter_mut().zip(found) {
            heights.extend(found.iter().map(|height| f64::from((height - low) / (high - low))));
        }
    }
    Some(heights)
}

/// Fisher's discriminant, by a few steps of conjugate gradients. Stopping early keeps it from fitting noise.
fn parting_direction(mut clusters: [Array2<f32>; 2]) -> Array1<f32> {
    let means = clusters.each_ref().map(|rows| rows.mean_axis(Axis(0)).expect("there is a row"));
    clusters.iter_mut().zip(&means).for_each(|(rows, mean)| *rows -= mean);
    let mut residual = &means[1] - &means[0];
    let (mut direction, mut step) = (Array1::zeros(residual.len()), residual.clone());
    let rows = || clusters.iter().flat_map(|rows| rows.outer_iter());
    let variance: f32 = rows().map(|row| dot(values(row), values(row))).sum();
    let ridge = (variance / (clusters[0].nrows() + clusters[1].nrows()) as f32)
        .max(1e-6 * residual.dot(&residual));
    for _ in 0..GRADIENT_STEPS {
        let mut scattered = &step * ridge;
        for row in rows() {
            scattered.scaled_add(dot(values(row), values(step.view())), &row);
        }
        let before = residual.dot(&residual);
        let length = before / step.dot(&scattered);
        if !length.is_normal() {
            break;
        }
        direction.scaled_add(length, &step);
        residual.scaled_add(-length, &scattered);
        step = &residual + step * (residual.dot(&residual) / before);
    }
    direction
}

/// So many gaps between neighbouring rows, and their length in all.
#[derive(Clone, Copy)]
struct Stretch {
    gaps: f64,
    length: f64,
}

impl Stretch {
    fn of(sorted: &[f64]) -> Self {
        Self {
            gaps: (sorted.len() - 1) as f64,
            length: (sorted[sorted.len() - 1] - sorted[0]).max(1e-9),
        }
    }

    /// The log-likelihood ratio by which it is emptier than `peak`, or 0.
    fn emptiness(self, peak: Self) -> f64 {
        let fit =
            |gaps: f64, length: f64| if gaps > 0.0 { gaps * (gaps / length).ln() } else { 0.0 };
        let ratio = fit(self.gaps, self.length) + fit(peak.gaps, peak.length)
            - fit(self.gaps + peak.gaps, self.length + peak.length);
        if self.gaps * peak.length < peak.gaps * self.length { ratio } else { 0.0 }
    }
}

/// How much emptier than both clusters' middle two thirds the emptiest stretch between their medians is.
fn depth(mut heights: [Vec<f64>; 2]) -> f64 {
    heights.iter_mut().for_each(|heights| heights.sort_unstable_by(f64::total_cmp));
    let mut all = heights.concat();
    all.sort_unstable_by(f64::total_cmp);
    let ranks = |from: f64, to: f64| {
        &all[all.partition_point(|&height| height < from)
            ..all.partition_point(|&height| height <= to.max(from))]
    };
    let peaks = heights.each_ref().map(|heights| {
        let tail = heights.len() / 6;
        Stretch::of(ranks(heights[tail], heights[heights.len() - 1 - tail]))
    });
    let between = ranks(heights[0][(heights[0].len() - 1) / 2], heights[1][heights[1].len() / 2]);
    let widths = std::iter::successors(Some(1), |gaps| Some(2 * gaps));
    let emptiest = widths.map_while(|gaps| {
        between.windows(gaps + 1).map(Stretch::of).max_by(|a, b| a.length.total_cmp(&b.length))
    });
    // The more stretches of a width there are, the emptier chance makes one of them. The widest few cost nothing.
    let depth = |valley: Stretch| {
        valley.emptiness(peaks[0]).min(valley.emptiness(peaks[1]))
            - 1.5 * (between.len() as f64 / valley.gaps / 4.0).ln().max(0.0)
    };
    emptiest.map(depth).fold(0.0, f64::max)
}
