//! Smoothing on all cores. Its time goes into fetching rows, so they stay bytes between the rounds.
//! There are no fused multiply-adds, so every instruction set gives the same bits.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::ArrayViewMut2;

use super::Smoothing;
use crate::compute::compact::{Block, Compact, LINE};
use crate::compute::dense::values_mut;
use crate::compute::simd::{InstructionSet, prefetch};
use crate::error::Result;
use crate::progress::Observer;

/// The row of the entry this far ahead is asked for early.
const ENTRIES_AHEAD: usize = 24;

pub fn smooth(
    smoothing: &Smoothing<'_>,
    start: Compact,
    instructions: InstructionSet,
    observer: &dyn Observer,
) -> Result<Compact> {
    let round = |start: Option<&Compact>, current: &Compact, next: &mut Compact| {
        next.refill(|rows, previous, means| {
            dispatch!(instructions.level(), _ => average(smoothing, start, current, previous, rows, means))
        });
        observer.proceed()
    };
    let (rows, width) = (start.row_count(), start.width());
    let (mut current, restarts) = (Compact::zeroed(rows, width), smoothing.blend.restarts());
    round(restarts.then_some(&start), &start, &mut current)?;
    // Without restarts, the rows that a round overwrites are those of the round before the last.
    let (start, mut spare) =
        if restarts { (Some(start), Compact::zeroed(rows, width)) } else { (None, start) };
    for _ in 1..smoothing.rounds {
        round(start.as_ref(), &current, &mut spare)?;
        std::mem::swap(&mut current, &mut spare);
    }
    Ok(current)
}

#[inline(always)]
fn average(
    smoothing: &Smoothing<'_>,
    start: Option<&Compact>,
    current: &Compact,
    previous: Block<'_>,
    rows: Range<usize>,
    mut means: ArrayViewMut2<'_, f32>,
) {
    let (offsets, entries) = (smoothing.shares.offsets(), smoothing.shares.entries());
    let blend = smoothing.blend;
    for ((row, mean), previous) in rows.zip(means.outer_iter_mut()).zip(previous.rows()) {
        // One cache line of each row at a time, whose sums fit the registers.
        for (line, mean) in values_mut(mean).chunks_mut(LINE).enumerate() {
            let mut sums = [0.0; LINE];
            let mut add = |(bytes, scale): (&[i8], &f32), share: f32| {
                let (bytes, factor) = (&bytes.as_chunks::<LINE>().0[line], share * scale);
                sums.iter_mut()
                    .zip(bytes)
                    .for_each(|(sum, &byte)| *sum += factor * f32::from(byte));
            };
            if let Some(start) = start {
                add(start.row(row), blend.start);
            }
            if blend.previous != 0.0 {
                add(current.row(row), blend.current);
                add(previous, blend.previous);
            }
            for index in offsets[row]..offsets[row + 1] {
                if let Some(&(coming, _)) = entries.get(index + ENTRIES_AHEAD) {
                    let (bytes, scale) = current.row(coming as usize);
                    prefetch(bytes.as_ptr().wrapping_add(line * LINE));
                    prefetch(scale);
                }
                let (other, share) = entries[index];
                add(current.row(other as usize), blend.mean * share);
            }
            let finished = sums;
            mean.copy_from_slice(&finished[..mean.len()]);
        }
    }
}
