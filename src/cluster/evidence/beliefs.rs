//! What is believed of a node's cluster, in 16 bytes however many clusters there are.

use bytemuck::{Pod, Zeroable};

const LISTED: usize = 4;
/// A listed cluster's number and its excess share one word.
const EXCESS_BITS: u32 = 10;
const FULL: u32 = (1 << EXCESS_BITS) - 1;
pub const MOST_CLUSTERS: usize = 1 << (32 - EXCESS_BITS);
/// A lower probability rounds to nothing.
pub const NEGLIGIBLE: f32 = 0.5 / FULL as f32;

/// A mixture: an excess for each of the likeliest few clusters, and the rest spread over all
/// clusters by their volumes. Unused words are 0, and come last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Belief([u32; LISTED]);

/// A cluster, and its probability up to a common factor.
#[derive(Clone, Copy)]
pub struct Odds {
    pub cluster: u32,
    pub odds: f32,
    pub volume: f32,
}

impl Belief {
    pub fn certain(cluster: u32) -> Self {
        Self([cluster << EXCESS_BITS | FULL, 0, 0, 0])
    }

    /// From the odds of some clusters, which this reorders, and those of all others together.
    pub fn new(some: &mut [Odds], mut others: f32) -> Self {
        // They are few and nearly in order, and comparing products needs no division.
        for unsorted in 1..some.len() {
            let (entry, mut rank) = (some[unsorted], unsorted);
            while rank > 0
                && entry.odds * some[rank - 1].volume > some[rank - 1].odds * entry.volume
            {
                some[rank] = some[rank - 1];
                rank -= 1;
            }
            some[rank] = entry;
        }
        let total = others + some.iter().map(|entry| entry.odds).sum::<f32>();
        let mut other_volume = 1.0 - some.iter().map(|entry| entry.volume).sum::<f32>();
        // Only clusters that are likelier than the others, for their volume, have an excess.
        let mut listed = some.len();
        while let Some(last) = some[..listed].last()
            && (listed > LISTED || last.odds * (other_volume - 1e-5) <= others * last.volume)
        {
            others += last.odds;
            other_volume += last.volume;
            listed -= 1;
        }
        let spread = others / other_volume.max(1e-6);
        let (mut belief, mut room) = (Self::default(), FULL);
        let words = some[..listed].iter().filter_map(|entry| {
            let excess = (entry.odds - spread * entry.volume) / total;
            let steps = ((excess * FULL as f32 + 0.5) as u32).min(room);
            room -= steps;
            (steps > 0).then_some(entry.cluster << EXCESS_BITS | steps)
        });
        belief.0.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        belief
    }

    #[inline]
    pub fn excesses(self) -> impl Iterator<Item = (u32, f32)> {
        let used = self.0.into_iter().take_while(|&word| word != 0);
        used.map(|word| (word >> EXCESS_BITS, (word & FULL) as f32 / FULL as f32))
    }

    #[inline]
    pub fn spread(self) -> f32 {
        (FULL - self.0.iter().map(|word| word & FULL).sum::<u32>()) as f32 / FULL as f32
    }

    #[inline]
    pub fn excess(self, cluster: u32) -> f32 {
        self.excesses().find(|entry| entry.0 == cluster).map_or(0.0, |entry| entry.1)
    }

    /// The cluster that has all of the belief, if one has.
    #[inline]
    pub fn certainty(self) -> Option<u32> {
        (self.0[0] & FULL == FULL).then_some(self.0[0] >> EXCESS_BITS)
    }

    /// The probability of a cluster with this share of the volume.
    pub fn probability(self, cluster: u32, volume: f32) -> f32 {
        (self.excess(cluster) + self.spread() * volume).min(1.0)
    }
}
