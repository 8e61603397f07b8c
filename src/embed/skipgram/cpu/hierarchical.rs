//! One worker's tiles under hierarchical softmax.

use std::iter::{empty, once};
use std::ops::Range;
use std::ptr::null;

use fearless_simd::Simd;

use super::arithmetic::{DOTS, Keep};
use super::rows::{LINE, SharedRows};
use super::tile::SPAN;
use super::worker::{Worker, take};

/// Frequencies add up to about 2³², which keeps a Huffman tree under 48 levels.
const MAX_DEPTH: usize = 64;

/// # Safety
/// The plan gave `tiles` to this worker, and was made for its tables. `gradients` are its own.
#[inline(always)]
pub unsafe fn run<S: Simd>(
    worker: &mut Worker<'_, S>,
    gradients: SharedRows<'_, f32>,
    tiles: Range<usize>,
) {
    let (plan, arithmetic) = (worker.plan, worker.arithmetic);
    // One centre's pairs: for each context, its path padded to whole blocks.
    let (mut weights, mut coefficients) = ([0.0; SPAN * MAX_DEPTH], [0.0; SPAN * MAX_DEPTH]);
    let (mut path_rows, mut signs) = ([null(); MAX_DEPTH], [0.0_f32; MAX_DEPTH]);
    let (mut input_rows, mut context_rows) = ([null(); SPAN], [(0, null()); SPAN]);

    worker.look_ahead_to(plan.touches(tiles.start, &tiles));
    for tile in tiles.clone() {
        worker.look_ahead_to(plan.touches(tile + 1, &tiles));
        let (start, end) = (plan.starts[tile], plan.starts[tile + 1]);
        let touches = plan.touches(tile, &tiles);
        let inputs = usize::from(plan.tiles.distinct_contexts[tile]);
        let (mut path_touches, input_touches) = touches.split_at(touches.len() - inputs);
        worker.find_rows(input_touches, &mut input_rows);
        for input in 0..inputs as u32 {
            // SAFETY: the row is this worker's. No terms make it zero.
            unsafe { arithmetic.combine(empty(), &mut Keep::<false>(gradients.row(input))) };
        }

        let mut all_contexts = &plan.tiles.contexts[start.context..end.context];
        for (centre, leaf) in
            plan.tiles.centres[start.centre..end.centre].iter().zip(&plan.leaves[start.centre..])
        {
            let path = take(&mut path_touches, leaf.depth as usize);
            let contexts = take(&mut all_contexts, centre.contexts.into());
            let width = path.len().next_multiple_of(DOTS);
            // The padding's dot products are never used, but they need a row.
            path_rows[path.len()..][..DOTS].fill(input_rows[0]);
            worker.find_rows(path, &mut path_rows);
            for (below, sign) in signs[..path.len()].iter_mut().rev().enumerate() {
                *sign = if u64::from(leaf.index) >> below & 1 == 1 { 1.0 } else { -1.0 };
            }

            for (at, (context, row)) in contexts.iter().zip(&mut context_rows).enumerate() {
                *row = (at * width, input_rows[context.number as usize]);
                let blocks = weights[at * width..][..width].as_chunks_mut::<DOTS>().0.iter_mut();
                for (weights, signs) in blocks.zip(signs.as_chunks::<DOTS>().0) {
                    *weights = signs.map(|sign| sign * f32::from(context.count));
                }
            }
            let rows = &context_rows[..contexts.len()];
            for (block, branches) in path_rows[..width].as_chunks().0.iter().enumerate() {
                worker.fetch_one();
                // SAFETY: these rows' touches are not yet delivered, so they do not move.
                unsafe { arithmetic.dots(rows, branches, &mut coefficients[block * DOTS..]) };
            }
            let pairs = (contexts.len() * width).next_multiple_of(LINE);
            arithmetic.coefficients(&mut coefficients[..pairs], &weights[..pairs]);

            for (at, context) in contexts.iter().enumerate() {
                worker.fetch_one();
                let terms = coefficients[at * width..][..path.len()].iter().zip(&path_rows);
                let terms = terms.map(|(&coefficient, &row)| (coefficient, row));
                // SAFETY: as above.
                unsafe {
                    arithmetic
                        .combine(terms, &mut Keep::<true>(gradients.row(context.number.into())))
                };
            }
            for (level, &touch) in path.iter().enumerate() {
                if level % 2 == 0 {
                    worker.fetch_one();
                }
                let terms = rows
                    .iter()
                    .map(|&(first, row)| (coefficients[(first + level) % coefficients.len()], row));
                // SAFETY: the contexts have not moved yet, and their gradients have read this row.
                unsafe { worker.deliver(touch, terms) };
            }
        }
        for (input, &touch) in (0..).zip(input_touches) {
            // SAFETY: every gradient of the tile has been taken.
            unsafe { worker.deliver(touch, once((1.0, gradients.row(input).cast_const()))) };
        }
    }
}
