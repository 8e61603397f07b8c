//! Turns logits into probabilities.

use ndarray::{ArrayViewMut1, NdFloat};

pub trait Logit: NdFloat {
    /// A logit this far below the highest gets the probability 0. It would not matter, and
    /// denormal numbers are slow.
    const NEGLIGIBLE: Self;
}

impl Logit for f32 {
    const NEGLIGIBLE: Self = -20.0;
}

impl Logit for f64 {
    const NEGLIGIBLE: Self = -100.0;
}

pub fn softmax<T: Logit>(mut logits: ArrayViewMut1<'_, T>) {
    let highest = logits.fold(T::min_value(), |highest, &logit| highest.max(logit));
    logits.mapv_inplace(|logit| {
        if logit - highest > T::NEGLIGIBLE { (logit - highest).exp() } else { T::zero() }
    });
    let sum = logits.sum();
    logits /= sum;
}
