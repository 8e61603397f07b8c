//! One worker's tiles under negative sampling.

use std::iter::once;
use std::ops::Range;
use std::ptr::null;

use fearless_simd::Simd;

use super::arithmetic::{DOTS, Keep, Terms};
use super::rows::{LINE, SharedRows};
use super::tile::{Context, SPAN};
use super::worker::{Worker, take};
use crate::embed::skipgram::noise::{BLOCK_SIZE, Hand};
use crate::embed::skipgram::{MAX_CENTRES, Noise};

const BLOCK: usize = BLOCK_SIZE as usize;
const _: () = assert!(BLOCK.is_multiple_of(DOTS));

/// A tile's pairs, centre by centre: the blocks of its hand, then its contexts, padded to [`DOTS`].
struct Pairs {
    output_rows: Vec<*const f32>,
    weights: Vec<f32>,
    /// Dot products, and then coefficients.
    coefficients: Vec<f32>,
    end: usize,
    /// For each block of negatives and each context of the tile, who met it: (pair, input row).
    meetings: Vec<(usize, *const f32)>,
    meeting_counts: Vec<usize>,
}

impl Pairs {
    fn new(noise: &Noise) -> Self {
        let pairs = MAX_CENTRES * (noise.draws() as usize + SPAN + LINE);
        let lists = SPAN + noise.draws() as usize / BLOCK;
        Self {
            output_rows: vec![null(); pairs],
            weights: vec![0.0; pairs],
            coefficients: vec![0.0; pairs],
            end: 0,
            meetings: vec![(0, null()); lists * MAX_CENTRES],
            meeting_counts: vec![0; lists],
        }
    }

    #[inline(always)]
    fn meet(&mut self, list: usize, input_row: *const f32) {
        self.meetings[list * MAX_CENTRES + self.meeting_counts[list]] = (self.end, input_row);
        self.meeting_counts[list] += 1;
    }

    #[inline(always)]
    fn add_hand(
        &mut self,
        input_row: *const f32,
        hand: Hand,
        noise: &Noise,
        negative_rows: &[[*const f32; BLOCK]],
    ) {
        for block in noise.blocks(hand) {
            self.meet(SPAN + block as usize, input_row);
            self.output_rows[self.end..][..BLOCK].copy_from_slice(&negative_rows[block as usize]);
            self.weights[self.end..][..BLOCK].fill(-hand.weight);
            self.end += BLOCK;
        }
    }

    #[inline(always)]
    fn add_contexts(
        &mut self,
        input_row: *const f32,
        contexts: &[Context],
        context_rows: &[*const f32; SPAN],
    ) {
        // The padding's dot products are never used, but they need a row.
        self.output_rows[self.end + contexts.len()..][..DOTS].fill(input_row);
        for context in contexts {
            self.meet(context.number as usize, input_row);
            self.output_rows[self.end] = context_rows[context.number as usize % SPAN];
            self.weights[self.end] = context.count.into();
            self.end += 1;
        }
    }

    #[inline(always)]
    fn input_terms(&self, pairs: Range<usize>) -> impl Terms {
        let terms = self.coefficients[pairs.clone()].iter().zip(&self.output_rows[pairs]);
        terms.map(|(&coefficient, &row)| (coefficient, row))
    }

    /// The terms of a context, or of the negative at `lane` in a block.
    #[inline(always)]
    fn output_terms(&self, list: usize, lane: usize) -> impl Terms {
        let meetings = self.meetings[list * MAX_CENTRES..][..self.meeting_counts[list]].iter();
        let coefficients = &self.coefficients[lane..];
        meetings.map(move |&(pair, input_row)| (coefficients[pair], input_row))
    }
}

/// # Safety
/// The plan gave `tiles` to this worker, and was made for its tables. `gradients` are its own.
#[inline(always)]
pub unsafe fn run<S: Simd>(
    worker: &mut Worker<'_, S>,
    gradients: SharedRows<'_, f32>,
    noise: &Noise,
    tiles: Range<usize>,
) {
    let Worker { plan, step, arithmetic, weights, .. } = *worker;
    let mut pairs = Pairs::new(noise);
    let mut negative_rows = vec![[null(); BLOCK]; noise.draws() as usize / BLOCK];
    let mut context_rows = [null(); SPAN];
    let mut spans: [Range<usize>; MAX_CENTRES] = Default::default();

    worker.look_ahead_to(plan.touches(tiles.start, &tiles));
    for tile in tiles.clone() {
        worker.look_ahead_to(plan.touches(tile + 1, &tiles));
        let (start, end) = (plan.starts[tile], plan.starts[tile + 1]);
        let centres = &plan.tiles.centres[start.centre..end.centre];
        let mut contexts = &plan.tiles.contexts[start.context..end.context];
        let touches = plan.touches(tile, &tiles);
        let (touches, input_touches) = touches.split_at(touches.len() - centres.len());
        let (context_touches, negative_touches) =
            touches.split_at(touches.len() - noise.draws() as usize);
        worker.find_rows(negative_touches, negative_rows.as_flattened_mut());
        worker.find_rows(context_touches, &mut context_rows);
        pairs.end = 0;
        pairs.meeting_counts[..context_touches.len()].fill(0);
        pairs.meeting_counts[SPAN..].fill(0);

        let walk = step.walks.start + tile as u32;
        for (span, centre) in spans.iter_mut().zip(centres) {
            let (input_row, first) = (weights.row(centre.node), pairs.end);
            let hand = noise.hand(step, walk, centre.node, centre.pairs.into());
            pairs.add_hand(input_row, hand, noise, &negative_rows);
            let first_context = pairs.end;
            pairs.add_contexts(
                input_row,
                take(&mut contexts, centre.contexts.into()),
                &context_rows,
            );
            *span = first..pairs.end;
            pairs.end = pairs.end.next_multiple_of(DOTS);
            worker.fetch_one();
            let met = pairs.output_rows[first_context..pairs.end].as_chunks().0;
            for (pair, rows) in (first_context..).step_by(DOTS).zip(met) {
                // SAFETY: these rows' touches are not yet delivered, so they do not move.
                unsafe { arithmetic.dots(&[(pair, input_row)], rows, &mut pairs.coefficients) };
            }
        }
        for (part, rows) in negative_rows.as_flattened().as_chunks().0.iter().enumerate() {
            let (list, lane) = (SPAN + part * DOTS / BLOCK, part * DOTS % BLOCK);
            let meetings = &pairs.meetings[list * MAX_CENTRES..][..pairs.meeting_counts[list]];
            worker.fetch_one();
            // SAFETY: as above.
            unsafe { arithmetic.dots(meetings, rows, &mut pairs.coefficients[lane..]) };
        }
        pairs.end = pairs.end.next_multiple_of(LINE);
        arithmetic.coefficients(&mut pairs.coefficients[..pairs.end], &pairs.weights[..pairs.end]);

        for (input, span) in (0..).zip(&spans[..centres.len()]) {
            worker.fetch_one();
            let mut gradient = Keep::<false>(gradients.row(input));
            // SAFETY: as above.
            unsafe { arithmetic.combine(pairs.input_terms(span.clone()), &mut gradient) };
        }
        for (context, &touch) in context_touches.iter().enumerate() {
            worker.fetch_one();
            // SAFETY: the inputs have not moved yet, and their gradients have read this row.
            unsafe { worker.deliver(touch, pairs.output_terms(context, 0)) };
        }
        for (negative, &touch) in negative_touches.iter().enumerate() {
            if negative % 4 != 0 {
                worker.fetch_one();
            }
            // SAFETY: as above.
            unsafe {
                worker.deliver(touch, pairs.output_terms(SPAN + negative / BLOCK, negative % BLOCK))
            };
        }
        for (input, &touch) in (0..).zip(input_touches) {
            // SAFETY: every gradient of the tile has been taken.
            unsafe { worker.deliver(touch, once((1.0, gradients.row(input).cast_const()))) };
        }
    }
}
