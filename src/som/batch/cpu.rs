//! An epoch on all cores, with SIMD; twin of `shaders/som.wgsl`.

use fearless_simd::dispatch;
use ndarray::Array2;
use rayon::prelude::*;

use super::{Points, Tally};
use crate::compute::nearest::{PANEL, nearest_to_sparse};
use crate::compute::simd::InstructionSet;

pub fn tally(
    points: &Points,
    table: Array2<f32>,
    units: usize,
    instructions: InstructionSet,
) -> Tally {
    let (nodes, width) = (points.rows.row_count(), points.rows.width());
    // The table gives distances, and the search is for the highest product.
    let closeness = -table;
    let panels = closeness.ncols() / PANEL;
    let (lines, _) = closeness.as_slice().expect("the table is stored by rows").as_chunks();
    let share = nodes.div_ceil(rayon::current_num_threads());
    let tally_share = |(number, winners): (usize, &mut [u32])| {
        let mut sums = vec![0_i64; units * width];
        dispatch!(instructions.level(), simd => {
            for (node, winner) in (number * share..).zip(winners) {
                let row = points.rows.row(node as u32);
                *winner = nearest_to_sparse(simd, row, lines, panels).row;
                let sums = &mut sums[*winner as usize * width..][..width];
                for &(feature, value) in row {
                    sums[feature as usize] += i64::from((value * points.scale) as i32);
                }
            }
        });
        sums
    };
    let add = |a: Vec<i64>, b: Vec<i64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    let mut winners = vec![0; nodes];
    let sums = winners.par_chunks_mut(share).enumerate().map(tally_share).reduce_with(add);
    Tally { winners, sums: sums.unwrap_or_default() }
}
