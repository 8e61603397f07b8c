//! How sure each node is of its cluster, under spherical Gaussians around the clusters' means.

use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;

use crate::best::rival;
use crate::compute::dense::is_zero;
use crate::compute::groups::sums_of;
use crate::compute::softmax::softmax;

/// For each row of the `view`, the posterior of its cluster. A zero row says nothing.
pub fn confidences(view: ArrayView2<'_, f32>, clusters: &[u32], k: usize) -> Vec<f32> {
    let (mut means, sizes) = sums_of(view, clusters, k);
    means.outer_iter_mut().zip(sizes).for_each(|(mut mean, size)| mean /= size.max(1.0));
    let halves = means.map_axis(Axis(1), |mean| mean.dot(&mean) / 2.0);
    let logits = |rows: ArrayView2<'_, f32>| -> Array2<f32> { rows.dot(&means.t()) - &halves };

    // The variance is that towards the nearest other cluster, which is what decides a node's.
    let (mut squares, mut count) = (0.0, 0.0);
    for node in (0..clusters.len()).step_by(clusters.len().div_ceil(4096)) {
        let (row, cluster) = (view.row(node), clusters[node] as usize);
        let logits = logits(view.slice(s![node..=node, ..]));
        if let Some(rival) = rival(k, cluster, |other| logits[(0, other)])
            && cluster < k
            && !is_zero(row)
        {
            let towards_rival = &means.row(rival) - &means.row(cluster);
            squares += (&row - &means.row(cluster)).dot(&towards_rival).powi(2)
                / towards_rival.dot(&towards_rival).max(1e-12);
            count += 1.0;
        }
    }
    let precision = (count / squares.max(1e-12)).clamp(1.0, 1e4);

    let of_block = |(rows, clusters): (ArrayView2<'_, f32>, &[u32])| {
        let of_node = |((mut logits, row), &cluster): ((ArrayViewMut1<'_, f32>, _), &u32)| {
            logits *= if is_zero(row) { 0.0 } else { precision };
            softmax(logits.view_mut());
            logits.get(cluster as usize).copied().unwrap_or(1.0 / k as f32)
        };
        Vec::from_iter(
            logits(rows).outer_iter_mut().zip(rows.outer_iter()).zip(clusters).map(of_node),
        )
    };
    let blocks = view.axis_chunks_iter(Axis(0), 1024).into_par_iter();
    blocks.zip(clusters.par_chunks(1024)).flat_map_iter(of_block).collect()
}
