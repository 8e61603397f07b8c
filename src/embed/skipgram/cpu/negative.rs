//! One worker's tiles under negative sampling.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::kernels::DOTS;
use super::plan::SPAN;
use super::rows::LINE;
use super::worker::{Scratch, Worker};
use crate::embed::skipgram::{MAX_CENTRES, Noise, SET_SIZE};

/// # Safety
/// The plan gave `groups` to this worker, and was made for its tables.
#[inline(always)]
pub unsafe fn run<S: Simd>(
    worker: &mut Worker<'_, S>,
    scratch: &mut Scratch,
    noise: &Noise,
    groups: Range<usize>,
) {
    let (plan, kernels, weights) = (worker.plan, worker.kernels, worker.weights);
    let touches_of = |group: usize| match groups.contains(&group) {
        true => &plan.sharing.touches()[plan.groups[group].touch..plan.groups[group + 1].touch],
        false => &[],
    };
    let gradients = scratch.gradients.share();
    let (draws, hand) = (noise.draws() as usize, noise.hand as usize);
    let most_terms = MAX_CENTRES * noise.sharing_tiles as usize;
    // The negatives' rows, and after them those of one tile's contexts.
    let mut output_rows = vec![std::ptr::null::<f32>(); draws + SPAN];
    let mut input_rows = vec![std::ptr::null::<f32>(); most_terms];
    let mut input_squares = vec![S::f32s::splat(kernels.simd, 0.0); most_terms];

    worker.look_ahead_to(touches_of(groups.start));
    for group in groups.clone() {
        worker.look_ahead_to(touches_of(group + 1));
        let (start, end) = (plan.groups[group], plan.groups[group + 1]);
        let touches = touches_of(group);
        let (touches, input_touches) =
            touches.split_at(touches.len() - (end.centre - start.centre));
        let (mut context_touches, negative_touches) = touches.split_at(touches.len() - draws);
        for (pointer, touch) in output_rows.iter_mut().zip(negative_touches) {
            *pointer = weights.row(touch.row);
        }
        for (pointer, touch) in input_rows.iter_mut().zip(input_touches) {
            *pointer = weights.row(touch.row);
        }
        let mut contexts = &plan.contexts[start.context..];
        let mut first_input = 0;

        for (tile_number, tile) in plan.tiles[start.tile..end.tile].iter().enumerate() {
            let centres = &plan.centres[start.centre + first_input..][..tile.centres as usize];
            let own_touches;
            (own_touches, context_touches) = context_touches.split_at(tile.contexts as usize);
            for (pointer, touch) in output_rows[draws..].iter_mut().zip(own_touches) {
                *pointer = weights.row(touch.row);
            }

            // Each centre's pairs, padded to whole blocks of dot products.
            let mut spans = [(0, 0); MAX_CENTRES];
            let mut end_of_pairs = 0;
            for (number, centre) in centres.iter().enumerate() {
                let mut pair = end_of_pairs;
                let weight = noise.weight() * centre.pairs_or_index as f32;
                for first in (centre.start_or_depth as usize..draws).step_by(SET_SIZE as usize) {
                    for first in (first..first + hand).step_by(DOTS) {
                        scratch.outputs[pair..][..DOTS].copy_from_slice(&std::array::from_fn::<
                            _,
                            DOTS,
                            _,
                        >(
                            |at| (first + at) as u16,
                        ));
                        scratch.true_weights[pair..][..DOTS].fill(0.0);
                        scratch.weights[pair..][..DOTS].fill(weight);
                        pair += DOTS;
                    }
                }
                let own;
                (own, contexts) = contexts.split_at(centre.contexts as usize);
                for context in own {
                    scratch.outputs[pair] = draws as u16 + u16::from(context.number);
                    scratch.true_weights[pair] = context.count.into();
                    scratch.weights[pair] = context.count.into();
                    pair += 1;
                }
                scratch.outputs[pair..][..DOTS].fill(centre.start_or_depth.into());
                spans[number] = (end_of_pairs, pair);
                let pairs = end_of_pairs..pair.next_multiple_of(DOTS);
                end_of_pairs = pairs.end;
                let outputs = scratch.outputs[pairs.clone()].as_chunks::<DOTS>().0;
                for (outputs, dots) in
                    outputs.iter().zip(scratch.coefficients[pairs].as_chunks_mut().0)
                {
                    worker.fetch_one();
                    let mut rows = [std::ptr::null(); DOTS];
                    for (row, &output) in rows.iter_mut().zip(outputs) {
                        *row = output_rows[output as usize];
                    }
                    // SAFETY: these rows' touches are not yet delivered, so they do not move.
                    unsafe { kernels.dots(input_rows[first_input + number], &rows, dots) };
                }
            }
            let padded = end_of_pairs.next_multiple_of(LINE);
            kernels.coefficients(
                &mut scratch.coefficients[..padded],
                &scratch.true_weights[..padded],
                &scratch.weights[..padded],
            );

            for (input, &(from, to)) in (first_input..).zip(&spans[..centres.len()]) {
                worker.fetch_one();
                let pairs = scratch.coefficients[from..to].iter().zip(&scratch.outputs[from..to]);
                for (&coefficient, &output) in pairs.clone() {
                    let count = &mut scratch.term_counts[output as usize];
                    scratch.terms[output as usize * most_terms + *count as usize] =
                        (coefficient, input as u32);
                    *count += 1;
                }
                let terms = pairs
                    .map(|(&coefficient, &output)| (coefficient, output_rows[output as usize]));
                // SAFETY: as above; the gradient's row is this worker's.
                input_squares[input] =
                    unsafe { kernels.combine::<false>(terms, gradients.row(1 + input as u32)) };
            }
            first_input += centres.len();

            let is_last = start.tile + tile_number + 1 == end.tile;
            let negatives = (0..).zip(if is_last { negative_touches } else { &[] });
            for (output, &touch) in (draws..).zip(own_touches).chain(negatives) {
                worker.fetch_one();
                let count = std::mem::take(&mut scratch.term_counts[output]) as usize;
                let terms = scratch.terms[output * most_terms..][..count].iter();
                let terms =
                    terms.map(|&(coefficient, input)| (coefficient, input_rows[input as usize]));
                // SAFETY: the inputs have not moved yet, and their gradients have read this row.
                unsafe {
                    let squares = kernels.combine::<false>(terms, gradients.row(0));
                    worker.deliver(touch, gradients.row(0), squares);
                }
            }
        }
        for (input, (&touch, &squares)) in (1..).zip(input_touches.iter().zip(&input_squares)) {
            // SAFETY: every gradient of the group has been taken.
            unsafe { worker.deliver(touch, gradients.row(input), squares) };
        }
    }
}
