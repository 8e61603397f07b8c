//! What is believed of a node's cluster, in 16 bytes however many clusters there are.
//!
//! Nothing here branches on a value, so a loop over many beliefs is vectorised.

use bytemuck::{Pod, Zeroable};

use crate::compute::logarithms::ROUNDER;
use crate::graph::MISSING;

pub const LISTED: usize = 4;
/// A belief is made from so many of a node's likeliest clusters.
pub const CONTENDERS: usize = 6;
/// A listed cluster's number and its excess share one word.
const EXCESS_BITS: u32 = 10;
const FULL: u32 = (1 << EXCESS_BITS) - 1;
pub const MOST_CLUSTERS: usize = 1 << (32 - EXCESS_BITS);
/// A lower probability rounds to nothing.
pub const NEGLIGIBLE: f32 = 0.5 / FULL as f32;

/// A mixture: an excess for each of the likeliest few clusters, and the rest spread over all
/// clusters by their volumes. Unused words are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Belief(pub [u32; LISTED]);

/// A cluster whose probability is its lift times its volume, up to a common factor.
#[derive(Clone, Copy)]
pub struct Odds {
    pub cluster: u32,
    pub lift: f32,
    pub volume: f32,
}

impl Odds {
    pub const ABSENT: Self = Self { cluster: MISSING, lift: 0.0, volume: 1e-12 };

    #[inline(always)]
    pub fn probability(self) -> f32 {
        self.lift * self.volume
    }
}

/// A sorting network, for the highest lift first.
#[inline(always)]
fn sort(contenders: &mut [Odds; CONTENDERS]) {
    macro_rules! order {
        ($($a:literal $b:literal),*) => {$(
            let [a, b] = [contenders[$a], contenders[$b]];
            let pick = |a: Odds, b: Odds, stays: bool| Odds {
                cluster: if stays { a.cluster } else { b.cluster },
                lift: if stays { a.lift } else { b.lift },
                volume: if stays { a.volume } else { b.volume },
            };
            [contenders[$a], contenders[$b]] = [pick(a, b, a.lift >= b.lift), pick(b, a, a.lift >= b.lift)];
        )*};
    }
    order!(0 5, 1 3, 2 4, 1 2, 3 4, 0 3, 2 5, 0 1, 2 3, 4 5, 1 2, 3 4);
}

#[inline(always)]
fn share(steps: u32) -> f32 {
    steps.cast_signed() as f32 * (1.0 / FULL as f32)
}

impl Belief {
    pub fn certain(cluster: u32) -> Self {
        Self([cluster << EXCESS_BITS | FULL, 0, 0, 0])
    }

    /// From some clusters, which this sorts, and the odds of all others together.
    #[inline(always)]
    pub fn new(contenders: &mut [Odds; CONTENDERS], mut others: f32) -> Self {
        sort(contenders);
        let (mut total, mut other_volume) = (others, 1.0);
        for contender in &*contenders {
            (total, other_volume) =
                (total + contender.probability(), other_volume - contender.volume);
        }
        // Only clusters that are likelier than the others, for their volume, have an excess.
        let mut are_listed = [false; CONTENDERS + 1];
        for rank in (0..CONTENDERS).rev() {
            let contender = contenders[rank];
            let stands_out = (rank < LISTED) & (contender.lift * (other_volume - 1e-5) > others);
            are_listed[rank] = are_listed[rank + 1] | stands_out;
            others += if are_listed[rank] { 0.0 } else { contender.probability() };
            other_volume += if are_listed[rank] { 0.0 } else { contender.volume };
        }
        let (spread, scale) = (others / other_volume.max(1e-6), FULL as f32 / total);
        let (mut words, mut room) = ([0; LISTED], FULL);
        for rank in 0..LISTED {
            let Odds { cluster, lift, volume } = contenders[rank];
            let excess = if are_listed[rank] { (lift - spread).max(0.0) * volume } else { 0.0 };
            let steps = ((excess * scale + ROUNDER).to_bits() & 0xffff).min(room);
            room = room.wrapping_sub(steps);
            words[rank] = if steps > 0 { cluster << EXCESS_BITS | steps } else { 0 };
        }
        Self(words)
    }

    /// Each word's cluster and excess, which is 0 if it is unused.
    #[inline(always)]
    pub fn listed(self) -> [(u32, f32); LISTED] {
        std::array::from_fn(|rank| (self.0[rank] >> EXCESS_BITS, share(self.0[rank] & FULL)))
    }

    #[inline]
    pub fn excesses(self) -> impl Iterator<Item = (u32, f32)> {
        let used = self.0.into_iter().filter(|&word| word != 0);
        used.map(|word| (word >> EXCESS_BITS, share(word & FULL)))
    }

    #[inline(always)]
    pub fn spread(self) -> f32 {
        share(self.0.iter().fold(FULL, |rest, word| rest.wrapping_sub(word & FULL)))
    }

    #[inline(always)]
    pub fn excess(self, cluster: u32) -> f32 {
        let steps = |word: u32| if word >> EXCESS_BITS == cluster { word & FULL } else { 0 };
        share(self.0.iter().fold(0, |found, &word| found | steps(word)))
    }

    /// The cluster that has all of the belief, if one has.
    #[inline(always)]
    pub fn certainty(self) -> Option<u32> {
        (self.0[0] & FULL == FULL).then_some(self.0[0] >> EXCESS_BITS)
    }

    /// The probability of a cluster with this share of the volume.
    pub fn probability(self, cluster: u32, volume: f32) -> f32 {
        (self.excess(cluster) + self.spread() * volume).min(1.0)
    }
}
