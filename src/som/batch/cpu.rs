//! An epoch on all cores, with SIMD; twin of `shaders/som.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use ndarray::Array2;
use rayon::prelude::*;

use super::{Points, Tally, UNIT_BLOCK};
use crate::compute::simd::InstructionSet;

/// The blocks of units whose sums stay in registers.
const HELD: usize = 4;

pub fn tally(
    points: &Points,
    table: &Array2<f32>,
    units: usize,
    instructions: InstructionSet,
) -> Tally {
    let (nodes, width) = (points.rows.row_count(), points.rows.width());
    let blocks = table.as_slice().expect("the table is stored by rows").as_chunks().0;
    let (mut winners, share) = (vec![0; nodes], nodes.div_ceil(rayon::current_num_threads()));
    let tally_share = |(number, winners): (usize, &mut [u32])| {
        let mut sums = vec![0_i64; units * width];
        let mut distances = vec![[0.0; UNIT_BLOCK]; table.ncols() / UNIT_BLOCK];
        dispatch!(instructions.level(), simd => {
            for (node, winner) in (number * share..).zip(winners) {
                let row = points.rows.row(node as u32);
                *winner = nearest(simd, row, blocks, &mut distances);
                let sums = &mut sums[*winner as usize * width..][..width];
                for &(feature, value) in row {
                    sums[feature as usize] += i64::from((value * points.scale) as i32);
                }
            }
        });
        sums
    };
    let add = |a: Vec<i64>, b: Vec<i64>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
    let sums = winners.par_chunks_mut(share).enumerate().map(tally_share).reduce_with(add);
    Tally { winners, sums: sums.unwrap_or_default() }
}

#[inline(always)]
fn nearest<S: Simd>(
    simd: S,
    row: &[(u32, f32)],
    table: &[[f32; UNIT_BLOCK]],
    distances: &mut [[f32; UNIT_BLOCK]],
) -> u32 {
    let (stride, mut first) = (distances.len(), 0);
    while first < stride {
        first += match stride - first {
            HELD.. => {
                products::<S, HELD>(simd, row, &table[first..], stride, &mut distances[first..])
            }
            3 => products::<S, 3>(simd, row, &table[first..], stride, &mut distances[first..]),
            2 => products::<S, 2>(simd, row, &table[first..], stride, &mut distances[first..]),
            _ => products::<S, 1>(simd, row, &table[first..], stride, &mut distances[first..]),
        };
    }
    let mut least = f32x16::splat(simd, f32::MAX);
    for block in &*distances {
        least = least.min(f32x16::load_array_ref(simd, block));
    }
    let least = least.to_array().into_iter().fold(f32::MAX, f32::min);
    distances.as_flattened().iter().position(|&own| own == least).unwrap_or(0) as u32
}

/// Fills the first `BLOCKS` of `distances`, and returns that number.
#[inline(always)]
fn products<S: Simd, const BLOCKS: usize>(
    simd: S,
    row: &[(u32, f32)],
    table: &[[f32; UNIT_BLOCK]],
    stride: usize,
    distances: &mut [[f32; UNIT_BLOCK]],
) -> usize {
    let mut sums = [f32x16::splat(simd, 0.0); BLOCKS];
    for &(feature, value) in row {
        for (sum, block) in sums.iter_mut().zip(&table[feature as usize * stride..][..BLOCKS]) {
            *sum = f32x16::load_array_ref(simd, block).mul_add(value, *sum);
        }
    }
    for (distances, sum) in distances.iter_mut().zip(sums) {
        *distances = sum.to_array();
    }
    BLOCKS
}
