//! What both objectives need of a worker: its rows, fetching them early, and delivering gradients.

use std::ops::Range;

use fearless_simd::Simd;

use super::arithmetic::{Arithmetic, Move, Round, Terms};
use super::ownership::{Delivery, RowMerge, Touch};
use super::plan::StepPlan;
use super::rows::SharedRows;
use crate::compute::simd::prefetch;
use crate::embed::skipgram::{OutputLayer, Scaling, Step, Training};

/// The first eight levels of the tree are touched so often that they stay in the cache.
const TOP_BRANCHES: u32 = 255;

/// Takes the first `count` items off a list.
#[inline(always)]
pub fn take<'a, T>(list: &mut &'a [T], count: usize) -> &'a [T] {
    list.split_off(..count).expect("the plan's lists agree")
}

pub struct Worker<'a, S> {
    pub arithmetic: Arithmetic<S>,
    pub step: &'a Step,
    pub plan: &'a StepPlan,
    pub weights: SharedRows<'a, f32>,
    sums: SharedRows<'a, i32>,
    /// Empty if every row's is plain.
    scalings: &'a [Scaling],
    clip: f32,
    cached_rows: Range<u32>,
    /// The touches whose rows are still to be fetched.
    unfetched: &'a [Touch],
}

impl<'a, S: Simd> Worker<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        training: &'a Training<'a>,
        step: &'a Step,
        plan: &'a StepPlan,
        weights: SharedRows<'a, f32>,
        sums: SharedRows<'a, i32>,
    ) -> Self {
        Self {
            arithmetic: Arithmetic { simd, stride: weights.stride },
            step,
            plan,
            weights,
            sums,
            scalings: if training.all_plain { &[] } else { &training.scalings },
            clip: training.clip,
            cached_rows: match training.output {
                OutputLayer::Negative(_) => 0..0,
                OutputLayer::Hierarchical(_) => {
                    training.first_output()..training.first_output() + TOP_BRANCHES
                }
            },
            unfetched: &[],
        }
    }

    #[inline(always)]
    pub fn find_rows(&self, touches: &[Touch], rows: &mut [*const f32]) {
        for (row, touch) in rows.iter_mut().zip(touches) {
            *row = self.weights.row(touch.row);
        }
    }

    /// Fetches what is left of the earlier touches, and makes `touches` the next to fetch.
    #[inline(always)]
    pub fn look_ahead_to(&mut self, touches: &'a [Touch]) {
        while !self.unfetched.is_empty() {
            self.fetch_one();
        }
        self.unfetched = touches;
    }

    /// Starts to fetch one row. Called between pieces of arithmetic, it keeps memory busy
    /// without filling its queues.
    #[inline(always)]
    pub fn fetch_one(&mut self) {
        if let Some(touch) = self.unfetched.split_off_first()
            && !self.cached_rows.contains(&touch.row)
        {
            self.weights.prefetch(touch.row);
            if let Some(scaling) = self.scalings.get(touch.row as usize) {
                prefetch(scaling);
            }
            if touch.delivery != Delivery::Alone {
                self.sums.prefetch(touch.sum);
            }
        }
    }

    #[inline(always)]
    fn scaling(&self, row: u32) -> Scaling {
        self.scalings.get(row as usize).copied().unwrap_or(Scaling::PLAIN)
    }

    /// Sends a touch's gradient where the plan says.
    ///
    /// # Safety
    /// No thread writes the rows of `terms`. The touch is this worker's next, and whatever it
    /// and earlier touches read of their rows has been read.
    #[inline(always)]
    pub unsafe fn deliver(&self, touch: Touch, terms: impl Terms) {
        let (arithmetic, Scaling { scale, gain }) = (self.arithmetic, self.scaling(touch.row));
        // SAFETY: by the plan, the sum is this worker's, and a row that moves has no reader left.
        unsafe {
            match touch.delivery {
                Delivery::Alone => {
                    let mut movement = Move::new(
                        arithmetic,
                        self.weights.row(touch.row),
                        self.step.rate * gain * scale,
                    );
                    arithmetic.combine(terms.clone(), &mut movement);
                    if let Some(mut correction) = movement.correction(self.clip) {
                        arithmetic.combine(terms, &mut correction);
                    }
                }
                Delivery::Store => arithmetic
                    .combine(terms, &mut Round::<false> { sum: self.sums.row(touch.sum), scale }),
                Delivery::Add | Delivery::Finish => {
                    let sum = self.sums.row(touch.sum);
                    arithmetic.combine(terms, &mut Round::<true> { sum, scale });
                    if touch.delivery == Delivery::Finish {
                        self.move_by_sum(touch.row, sum);
                    }
                }
            }
        }
    }

    /// # Safety
    /// No other thread uses the row or the sum.
    #[inline(always)]
    unsafe fn move_by_sum(&self, row: u32, sum: *const i32) {
        let mut movement = Move::new(
            self.arithmetic,
            self.weights.row(row),
            self.step.rate * self.scaling(row).gain,
        );
        // SAFETY: passed on to the caller.
        unsafe {
            self.arithmetic.convert(sum, &mut movement);
            if let Some(mut correction) = movement.correction(self.clip) {
                self.arithmetic.convert(sum, &mut correction);
            }
        }
    }

    /// Adds up the workers' sums for these rows, and moves them.
    ///
    /// # Safety
    /// Every touch has been delivered, and no other thread has these merges.
    #[inline(always)]
    pub unsafe fn merge(&self, merges: &[RowMerge]) {
        const AHEAD: usize = 4;
        let ownership = &self.plan.ownership;
        let later_sums = |merge: &RowMerge| {
            std::iter::successors(ownership.next_sum(merge.first_sum), |&sum| {
                ownership.next_sum(sum)
            })
        };
        for (at, merge) in merges.iter().enumerate() {
            if let Some(coming) = merges.get(at + AHEAD) {
                self.weights.prefetch(coming.row);
                self.sums.prefetch(coming.first_sum);
                later_sums(coming).for_each(|sum| self.sums.prefetch(sum));
            }
            let total = self.sums.row(merge.first_sum);
            // SAFETY: a row and its sums belong to one merge.
            unsafe {
                for sum in later_sums(merge) {
                    self.arithmetic.add_sums(self.sums.row(sum), total);
                }
                self.move_by_sum(merge.row, total);
            }
        }
    }
}
