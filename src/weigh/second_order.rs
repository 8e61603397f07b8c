//! node2vec's bias, by which a step depends on the node before. Every choice is made in integers,
//! so that all devices walk alike; twin of `shaders/second_order.wgsl`.
//!
//! A first-order step is proposed and perhaps rejected. After [`TRIES`] rejections, one of the three
//! [`Class`]es is drawn exactly, and a node within it. Either way the probabilities are node2vec's, with
//! no table for pairs of nodes and with bounded work at any p and q.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::compute::rng::below;
use crate::error::{Error, Result};
use crate::graph::NodeId;
use crate::message::{Setting, message};

pub const TRIES: u32 = 12;
/// The masses of a node's steps add up to about this.
pub(super) const TOTAL_MASS: f64 = (1 << 30) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bias {
    /// A step back weighs 1 / p.
    pub p: f64,
    /// A step to a node that the previous one has no step to weighs 1 / q.
    pub q: f64,
}

impl Default for Bias {
    fn default() -> Self {
        Self { p: 1.0, q: 1.0 }
    }
}

impl Bias {
    pub fn check(self) -> Result<()> {
        for (setting, value) in [(Setting::P, self.p), (Setting::Q, self.q)] {
            if !(value > 0.0 && value.is_finite()) {
                let problem = message![setting, " cannot be {value}"];
                return Err(Error::input(problem, "Give a finite number above 0."));
            }
        }
        Ok(())
    }
}

/// Where a step leads, seen from the previous node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Back,
    Near,
    Far,
}

/// One of a node's steps, which are sorted by target.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Ranked {
    pub target: NodeId,
    /// The mass of this step and the earlier ones.
    pub end: u32,
}

/// A class's weight over the heaviest class's: mantissa · 2^−(32 + shift).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Factor {
    mantissa: u32,
    shift: u32,
    /// A proposal is accepted if its random word is at most this.
    pub threshold: u32,
}

#[derive(Clone, Debug)]
pub struct SecondOrder {
    /// For each class.
    pub factors: [Factor; 3],
    /// One for each slot.
    pub ranked: Vec<Ranked>,
    /// At most about so many slots are read by exact steps, on average over all steps.
    pub exact_step_reads: u64,
}

impl SecondOrder {
    pub(super) fn new(Bias { p, q }: Bias, ranked: Vec<Ranked>, offsets: &[u32]) -> Self {
        let bits = [p.log2(), 0.0, q.log2()];
        let least = bits.into_iter().fold(0.0, f64::min);
        let factor = |bits: f64| Factor {
            mantissa: (32.0 - bits.fract()).exp2() as u32,
            shift: bits as u32,
            threshold: (32.0 - bits).exp2() as u32,
        };
        let degree = |node: usize| f64::from(offsets[node + 1] - offsets[node]);
        // Twice, each of the shorter row's targets is looked up in the longer one.
        let reads_from = |node: usize| {
            let steps = ranked[offsets[node] as usize..offsets[node + 1] as usize].iter();
            let degrees = steps.map(move |step| [degree(node), degree(step.target as usize)]);
            degrees.map(|[here, next]| 2.0 * here.min(next) * here.max(next).log2())
        };
        let reads = (0..offsets.len() - 1).flat_map(reads_from).sum::<f64>() / ranked.len() as f64;
        let most = bits.into_iter().fold(0.0, f64::max);
        let all_rejected = (1.0 - (least - most).exp2()).powi(TRIES as i32);
        let exact_step_reads = (all_rejected * reads) as u64;
        Self { factors: bits.map(|bits| factor(bits - least)), ranked, exact_step_reads }
    }

    /// Draws a class in proportion to its mass times its factor.
    pub fn choose_class(&self, masses: [u32; 3], random: u32) -> Class {
        // Floating point by hand, since the factors can be any number of bits apart.
        let products = [0, 1, 2].map(|class| match (masses[class], self.factors[class]) {
            (0, _) => (0, u32::MAX / 2),
            (mass, factor) => (
                below(mass << mass.leading_zeros(), factor.mantissa),
                mass.leading_zeros() + factor.shift,
            ),
        });
        let least = products.iter().map(|&(_, shift)| shift).fold(u32::MAX, u32::min);
        let [back, near, far] =
            products.map(|(value, shift)| value.checked_shr(shift - least + 2).unwrap_or(0));
        match below(random, back + near + far) {
            drawn if drawn < back => Class::Back,
            drawn if drawn < back + near => Class::Near,
            _ => Class::Far,
        }
    }
}
