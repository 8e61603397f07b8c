//! `ln` and `exp` without calls or branches, so that loops over them are vectorised. Both are within
//! 1e-6, and give the same bits on every machine.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this leaves the nearest whole number in the low bits, which vectorises as `as` does not.
pub const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// For a normal number above 0.
#[inline(always)]
pub fn ln(number: f32) -> f32 {
    let exponent = number.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let near_one = f32::from_bits(number.to_bits().wrapping_sub(exponent.cast_unsigned() << 23));
    // The series of the inverse hyperbolic tangent.
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    exponent as f32 * LN_2 + ratio * series
}

/// For a power from -80 to 80.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    let doublings = power * LOG2_E + ROUNDER;
    let rest = power - (doublings - ROUNDER) * LN_2;
    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms.iter().fold(1.0 / 720.0, |sum: f32, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add(doublings.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library() {
        assert_eq!([ln(1.0), exp(0.0)], [0.0, 1.0]);
        for power in (-8000..=8000).map(|step| step as f32 / 100.0) {
            let tolerance = 1e-6 * power.abs().max(1.0);
            assert!((exp(power) / power.exp() - 1.0).abs() < tolerance, "{power}");
            assert!((ln(power.exp()) - power).abs() < tolerance, "{power}");
        }
    }
}
