//! What both objectives need of a worker: its rows, fetching them early, and delivering gradients.

use fearless_simd::Simd;

use super::kernels::{DOTS, Kernels};
use super::plan::{Plan, SPAN};
use super::rows::{LINE, Rows, SharedRows};
use super::sharing::{Delivery, Merge, Touch};
use crate::embed::skipgram::{MAX_CENTRES, OutputLayer, Scaling, Step, Training};
use crate::simd::prefetch;

/// One worker's memory, which it keeps from step to step.
pub struct Scratch {
    /// Row 0 takes each output row's gradient in turn; the input rows' wait in the rest.
    pub gradients: Rows<f32>,
    /// One for each pair at hand: the output row, the weight of the true label, the whole
    /// weight, and the dot product, which becomes the coefficient.
    pub outputs: Vec<u16>,
    pub true_weights: Vec<f32>,
    pub weights: Vec<f32>,
    pub coefficients: Vec<f32>,
    /// The terms of output rows' gradients, as (coefficient, input row).
    pub terms: Vec<(f32, u32)>,
    pub term_counts: Vec<u16>,
}

impl Scratch {
    pub fn new(training: &Training<'_>) -> Self {
        let (inputs, pairs, outputs) = match &training.output {
            OutputLayer::Negative(noise) => {
                let inputs = MAX_CENTRES * noise.sharing_tiles as usize;
                let pairs = MAX_CENTRES * (SPAN + (noise.sets * noise.hand) as usize + DOTS);
                (inputs, pairs, SPAN + noise.draws() as usize)
            }
            OutputLayer::Hierarchical(tree) => (SPAN, SPAN * (tree.depth() as usize + DOTS), 0),
        };
        Self {
            gradients: Rows::new(1 + inputs, training.dimensions()),
            outputs: vec![0; pairs + LINE],
            true_weights: vec![0.0; pairs + LINE],
            weights: vec![0.0; pairs + LINE],
            coefficients: vec![0.0; pairs + LINE],
            terms: vec![(0.0, 0); outputs * inputs],
            term_counts: vec![0; outputs],
        }
    }
}

pub struct Worker<'a, S> {
    pub kernels: Kernels<S>,
    pub plan: &'a Plan,
    pub weights: SharedRows<'a, f32>,
    sums: SharedRows<'a, i32>,
    /// Empty if every row's is plain.
    scalings: &'a [Scaling],
    rate: f32,
    clip: f32,
    /// The touches whose rows are still to be fetched.
    unfetched: &'a [Touch],
}

impl<'a, S: Simd> Worker<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        training: &'a Training<'a>,
        step: &Step,
        plan: &'a Plan,
        weights: SharedRows<'a, f32>,
        sums: SharedRows<'a, i32>,
    ) -> Self {
        Self {
            kernels: Kernels { simd, stride: weights.stride },
            plan,
            weights,
            sums,
            scalings: if training.all_plain { &[] } else { &training.scalings },
            rate: step.rate,
            clip: training.clip,
            unfetched: &[],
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
        if let Some(touch) = self.unfetched.split_off_first() {
            self.weights.prefetch(touch.row);
            prefetch(
                self.scalings
                    .as_ptr()
                    .wrapping_add(touch.row as usize * usize::from(!self.scalings.is_empty())),
            );
            if touch.delivery != Delivery::Alone {
                self.sums.prefetch(touch.sum);
            }
        }
    }

    #[inline(always)]
    fn scaling(&self, row: u32) -> Scaling {
        self.scalings.get(row as usize).copied().unwrap_or(Scaling::PLAIN)
    }

    /// Sends a touch's gradient where the plan says. `squares` add up to its squared length.
    ///
    /// # Safety
    /// `gradient` is a row of this worker's. The touch is this worker's next, and whatever it
    /// and earlier touches read of their rows has been read.
    #[inline(always)]
    pub unsafe fn deliver(&self, touch: Touch, gradient: *const f32, squares: S::f32s) {
        let (kernels, scaling) = (self.kernels, self.scaling(touch.row));
        // SAFETY: by the plan, the sum is this worker's, and a row that moves has no reader left.
        unsafe {
            match touch.delivery {
                Delivery::Alone => {
                    let factor = self.rate * scaling.gain * scaling.scale;
                    kernels.move_row(
                        self.weights.row(touch.row),
                        gradient,
                        squares,
                        factor,
                        self.clip,
                    );
                }
                Delivery::Store => {
                    kernels.round_into::<false>(gradient, scaling.scale, self.sums.row(touch.sum))
                }
                Delivery::Add | Delivery::Finish => {
                    kernels.round_into::<true>(gradient, scaling.scale, self.sums.row(touch.sum));
                    if touch.delivery == Delivery::Finish {
                        self.move_by_sum(touch.row, self.sums.row(touch.sum));
                    }
                }
            }
        }
    }

    /// # Safety
    /// No other thread uses the row or the sum.
    #[inline(always)]
    unsafe fn move_by_sum(&self, row: u32, sum: *mut i32) {
        let factor = self.rate * self.scaling(row).gain;
        // SAFETY: passed on to the caller.
        unsafe {
            let squares = self.kernels.make_floats(sum);
            self.kernels.move_row(self.weights.row(row), sum.cast(), squares, factor, self.clip);
        }
    }

    /// Adds up the workers' sums for these rows, and moves them.
    ///
    /// # Safety
    /// Every touch has been delivered, and no other thread has these merges.
    #[inline(always)]
    pub unsafe fn merge(&self, merges: &[Merge]) {
        const AHEAD: usize = 4;
        let sharing = &self.plan.sharing;
        let later_sums = |merge: &Merge| {
            std::iter::successors(sharing.next_sum(merge.first_sum), |&sum| sharing.next_sum(sum))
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
                    self.kernels.add_sums(self.sums.row(sum), total);
                }
                self.move_by_sum(merge.row, total);
            }
        }
    }
}
