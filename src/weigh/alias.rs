//! Walker's alias tables, built by Vose's method.

use bytemuck::{Pod, Zeroable};

/// One of a table's equally likely slots. The threshold is an integer, so that every device
/// makes the same choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct AliasSlot {
    pub threshold: u32,
    /// Chosen below the threshold, and the alias from there up.
    pub outcome: u32,
    pub alias: u32,
}

impl AliasSlot {
    pub const WORDS: usize = size_of::<Self>() / size_of::<u32>();

    #[inline(always)]
    pub fn choose(self, random: u32) -> u32 {
        std::hint::select_unpredictable(random < self.threshold, self.outcome, self.alias)
    }
}

/// Scratch space for building many tables.
#[derive(Debug, Default)]
pub struct AliasBuilder {
    masses: Vec<f64>,
    light: Vec<usize>,
    heavy: Vec<usize>,
}

impl AliasBuilder {
    /// Fills `slots` so that they give each of `outcomes` in proportion to its weight.
    pub fn fill(
        &mut self,
        slots: &mut [AliasSlot],
        outcomes: &[u32],
        weights: impl Iterator<Item = f64>,
    ) {
        self.masses.clear();
        self.masses.extend(weights);
        self.light.clear();
        self.heavy.clear();
        let scale = slots.len() as f64 / self.masses.iter().sum::<f64>();
        for (at, (mass, &outcome)) in self.masses.iter_mut().zip(outcomes).enumerate() {
            *mass *= scale;
            if *mass < 1.0 { &mut self.light } else { &mut self.heavy }.push(at);
            slots[at] = AliasSlot { threshold: u32::MAX, outcome, alias: outcome };
        }
        while let (Some(light), Some(&heavy)) = (self.light.pop(), self.heavy.last()) {
            slots[light].threshold = (self.masses[light] * 2_f64.powi(32)) as u32;
            slots[light].alias = outcomes[heavy];
            self.masses[heavy] -= 1.0 - self.masses[light];
            if self.masses[heavy] < 1.0 {
                self.light.extend(self.heavy.pop());
            }
        }
    }
}
