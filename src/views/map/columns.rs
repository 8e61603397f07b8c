//! Node columns as points, and the Gaussian kernel on them.

use rayon::prelude::*;

use super::squared_distance;
use crate::compute::dense::sum_of_pairs;
use crate::compute::rng::spaced;
use crate::graph::{Column, NodeId, SparseRows, Values};

/// The median distance is that among about this many nodes.
const MEDIAN_NODES: usize = 1500;
const MANY_COLUMNS: usize = 16;

/// Standardised numbers, and the 0/1 coding of categories and lists, side by side. A missing
/// number is the mean; a missing category is zero, equally far from all.
pub fn points(columns: &[Column<'_>], nodes: usize) -> SparseRows {
    let standardised: Vec<_> = columns.iter().map(|column| standardised(column.values)).collect();
    let width = |(column, numbers): (&Column<'_>, &Option<_>)| {
        if numbers.is_some() { 1 } else { column.schema.code_count() as u32 }
    };
    let widths: Vec<u32> = columns.iter().zip(&standardised).map(width).collect();
    let (mut rows, mut row) = (SparseRows::new(widths.iter().sum::<u32>() as usize), Vec::new());
    for node in 0..nodes as NodeId {
        let mut first = 0;
        for ((column, numbers), width) in columns.iter().zip(&standardised).zip(&widths) {
            let codes = column.values.codes(node);
            let amount = (codes.clone().count() as f32).sqrt().recip();
            match numbers {
                Some(numbers) => row.push((first, numbers[node as usize])),
                None => row.extend(codes.map(|code| (first + code, amount))),
            }
            first += width;
        }
        rows.push(row.drain(..));
    }
    rows
}

fn standardised(values: &Values) -> Option<Vec<f32>> {
    let Values::Numbers { numbers, .. } = values else { return None };
    // Relative to the largest, squares cannot overflow.
    let largest =
        numbers.iter().fold(f64::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
    let present =
        || numbers.iter().filter(|number| !number.is_nan()).map(|number| number / largest);
    let count = present().count() as f64;
    let mean = present().sum::<f64>() / count;
    let deviation = (present().map(|number| (number - mean).powi(2)).sum::<f64>() / count).sqrt();
    let score = |number: &f64| {
        Some((number / largest - mean) / deviation).filter(|score| score.is_finite())
    };
    Some(numbers.iter().map(|number| score(number).unwrap_or(0.0) as f32).collect())
}

/// The squared distance between two points.
fn squared_distances(points: &SparseRows) -> impl Fn(NodeId, NodeId) -> f32 + Sync {
    let width = points.width();
    // Merging two lists of entries takes ten times as long as subtracting two rows of numbers.
    let is_dense = width >= MANY_COLUMNS && points.entry_count() == width * points.row_count();
    let values = is_dense.then(|| Vec::from_iter(points.entries().iter().map(|&(_, value)| value)));
    move |a, b| match &values {
        Some(values) => {
            let [a, b] = [a, b].map(|node| &values[node as usize * width..][..width]);
            sum_of_pairs(a, b, |a, b| (a - b) * (a - b))
        }
        None => squared_distance(points.row(a), points.row(b)),
    }
}

/// The dissimilarities of exp(−d² / (m · bandwidth²)), where m is the median of the squared
/// distances that are not 0. The plain median is 0 where most nodes are equal.
pub fn gaussian(points: &SparseRows, bandwidth: f64) -> impl Fn(NodeId, NodeId) -> f32 + Sync {
    let (nodes, between) = (points.row_count(), squared_distances(points));
    let sample = spaced(nodes, MEDIAN_NODES);
    let to_earlier = |at: usize| {
        let (node, between) = (sample[at], &between);
        sample[..at].iter().map(move |&other| between(node, other)).filter(|&square| square > 0.0)
    };
    let mut distances: Vec<f32> =
        (0..sample.len()).into_par_iter().flat_map_iter(to_earlier).collect();
    let median = match distances.len() {
        0 => 1.0,
        count => *distances.select_nth_unstable_by(count / 2, f32::total_cmp).1,
    };
    let rate = (f64::from(median) * bandwidth * bandwidth).recip().min(1e30) as f32;
    move |a, b| 2.0 - 2.0 * (-rate * between(a, b)).max(-80.0).exp()
}

/// Half of `random`, and then again and again the point that is farthest from those so far. Random
/// ones alone can miss the few nodes in which a column is not 0.
pub fn spread_landmarks(
    points: &SparseRows,
    random: &[NodeId],
    between: impl Fn(NodeId, NodeId) -> f32,
) -> Vec<NodeId> {
    let mut landmarks = random[..random.len().div_ceil(2)].to_vec();
    let mut outermost: Vec<_> =
        points.rows().map(|row| -squared_distance(row, &[])).zip(0..).collect();
    let count = MEDIAN_NODES.min(outermost.len());
    outermost.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let nodes = outermost[..count].iter().map(|&(_, node)| node).chain(random.iter().copied());
    let gap = |node| landmarks.iter().map(|&other| between(node, other)).fold(f32::MAX, f32::min);
    let mut candidates: Vec<(f32, NodeId)> = nodes.map(|node| (gap(node), node)).collect();
    while landmarks.len() < random.len() {
        let Some(&(1e-6.., farthest)) =
            candidates.iter().max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
        else {
            break;
        };
        for (gap, node) in &mut candidates {
            *gap = gap.min(between(*node, farthest));
        }
        landmarks.push(farthest);
    }
    landmarks
}
