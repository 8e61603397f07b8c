//! One worker's tiles under hierarchical softmax.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::kernels::DOTS;
use super::plan::SPAN;
use super::rows::LINE;
use super::worker::{Scratch, Worker};

/// Frequencies add up to about 2³², which keeps a Huffman tree under 48 levels.
const MAX_DEPTH: usize = 64;

/// # Safety
/// The plan gave `groups` to this worker, and was made for its tables.
#[inline(always)]
pub unsafe fn run<S: Simd>(
    worker: &mut Worker<'_, S>,
    scratch: &mut Scratch,
    groups: Range<usize>,
) {
    let (plan, kernels, weights) = (worker.plan, worker.kernels, worker.weights);
    let touches_of = |group: usize| match groups.contains(&group) {
        true => &plan.sharing.touches()[plan.groups[group].touch..plan.groups[group + 1].touch],
        false => &[],
    };
    let gradients = scratch.gradients.share();
    let zero = S::f32s::splat(kernels.simd, 0.0);

    worker.look_ahead_to(touches_of(groups.start));
    for group in groups.clone() {
        worker.look_ahead_to(touches_of(group + 1));
        let (start, end) = (plan.groups[group], plan.groups[group + 1]);
        let touches = touches_of(group);
        let (mut path_touches, input_touches) =
            touches.split_at(touches.len() - plan.tiles[start.tile].contexts as usize);
        let mut input_squares = [zero; SPAN];
        for input in 0..input_touches.len() as u32 {
            // SAFETY: the gradient's row is this worker's. No terms make it zero.
            unsafe { kernels.combine::<false>(std::iter::empty(), gradients.row(1 + input)) };
        }

        let mut all_contexts = &plan.contexts[start.context..];
        for centre in &plan.centres[start.centre..end.centre] {
            let depth = centre.start_or_depth as usize;
            let (path, contexts);
            (path, path_touches) = path_touches.split_at(depth);
            (contexts, all_contexts) = all_contexts.split_at(centre.contexts as usize);
            // The path is padded with the root to whole blocks of dot products.
            let width = depth.next_multiple_of(DOTS);
            let mut path_rows = [weights.row(path[0].row).cast_const(); MAX_DEPTH];
            let mut labels = [0.0; MAX_DEPTH];
            for (level, touch) in path.iter().enumerate() {
                path_rows[level] = weights.row(touch.row);
                labels[level] =
                    (u64::from(centre.pairs_or_index) >> (depth - 1 - level) & 1) as f32;
            }

            let mut context_rows = [std::ptr::null::<f32>(); SPAN];
            for (at, context) in contexts.iter().enumerate() {
                context_rows[at] = weights.row(input_touches[context.number as usize].row);
                let count = f32::from(context.count);
                let blocks = path_rows[..width]
                    .as_chunks::<DOTS>()
                    .0
                    .iter()
                    .zip(labels.as_chunks::<DOTS>().0);
                for (block, (rows, labels)) in blocks.enumerate() {
                    worker.fetch_one();
                    let pair = at * width + block * DOTS;
                    scratch.weights[pair..][..DOTS].fill(count);
                    scratch.true_weights[pair..][..DOTS]
                        .copy_from_slice(&labels.map(|label| label * count));
                    let dots = &mut scratch.coefficients[pair..].as_chunks_mut().0[0];
                    // SAFETY: these rows' touches are not yet delivered, so they do not move.
                    unsafe { kernels.dots(context_rows[at], rows, dots) };
                }
            }
            let padded = (contexts.len() * width).next_multiple_of(LINE);
            kernels.coefficients(
                &mut scratch.coefficients[..padded],
                &scratch.true_weights[..padded],
                &scratch.weights[..padded],
            );

            for (context, coefficients) in contexts.iter().zip(scratch.coefficients.chunks(width)) {
                let terms = coefficients.iter().copied().zip(path_rows[..depth].iter().copied());
                let gradient = gradients.row(1 + u32::from(context.number));
                // SAFETY: as above; the gradient's row is this worker's.
                input_squares[context.number as usize] =
                    unsafe { kernels.combine::<true>(terms, gradient) };
            }
            for (level, &touch) in path.iter().enumerate() {
                worker.fetch_one();
                let rows = context_rows[..contexts.len()].iter().enumerate();
                let terms = rows.map(|(at, &row)| (scratch.coefficients[at * width + level], row));
                // SAFETY: the contexts have not moved yet, and their gradients have read this row.
                unsafe {
                    let squares = kernels.combine::<false>(terms, gradients.row(0));
                    worker.deliver(touch, gradients.row(0), squares);
                }
            }
        }
        for (input, (&touch, &squares)) in (1..).zip(input_touches.iter().zip(&input_squares)) {
            // SAFETY: every gradient of the tile has been taken.
            unsafe { worker.deliver(touch, gradients.row(input), squares) };
        }
    }
}
