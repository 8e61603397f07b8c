//! Random walks. A walk is a function of its number, so any batch can be made, and made again.

pub mod cpu;
mod general;
pub mod gpu;
pub mod reference;

use std::ops::Range;

use rand::seq::SliceRandom;

use super::EmbedSettings;
use crate::compute::Backend;
use crate::compute::rng::{Key, Purpose, sequence};
use crate::error::{Error, Result};
use crate::graph::NodeId;
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::weigh::Transitions;
use crate::weigh::second_order::TRIES;

/// After a dead end, a walk's positions hold this mark and the walk's length.
pub const ENDED: u32 = 1 << 31;
/// The walks that a thread, or a workgroup, takes at a time.
const WALKERS: usize = 64;
/// A biased step has this many random words, numbered after those of all plain steps.
const STEP_COUNTERS: u32 = 3 * TRIES + 2;
const BIASED_COUNTERS: u32 = 1 << 16;

fn biased_counter(position: u32, tried: u32) -> u32 {
    BIASED_COUNTERS + position * STEP_COUNTERS + 3 * tried
}

/// The nodes among a walk's positions.
#[inline(always)]
pub fn visited(positions: &[u32]) -> &[NodeId] {
    positions
        .last()
        .and_then(|last| last.checked_sub(ENDED))
        .map_or(positions, |length| &positions[..length as usize])
}

#[derive(Clone, Debug)]
pub struct Walks<'a> {
    transitions: &'a Transitions,
    /// The nodes that have a step, shuffled. Walks start from each in turn, round after round.
    starts: Vec<NodeId>,
    key: Key,
    count: u32,
    tokens: u32,
}

impl<'a> Walks<'a> {
    pub fn new(transitions: &'a Transitions, settings: &EmbedSettings) -> Result<Self> {
        settings.check()?;
        let arcs = (0..).zip(transitions.offsets.windows(2));
        let mut starts: Vec<_> =
            arcs.filter(|(_, arcs)| arcs[0] < arcs[1]).map(|(node, _)| node).collect();
        if starts.is_empty() {
            return Err(Error::no_edges());
        }
        starts.shuffle(&mut sequence(settings.seed, Purpose::Starts, 0));
        let count = i32::try_from(starts.len() as u64 * u64::from(settings.walks_a_node()))
            .map_err(|_| {
                let most = i32::MAX as usize / starts.len();
                Error::input(
                    "that makes over 2 billion walks",
                    message!["Give ", Setting::NumWalks.set_to(most), " or fewer."],
                )
            })?;
        Ok(Self {
            transitions,
            starts,
            key: Key::new(settings.seed, Purpose::Walks, 0),
            count: count as u32,
            tokens: settings.walk_length + 1,
        })
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// The number of positions in each walk.
    pub fn tokens(&self) -> usize {
        self.tokens as usize
    }

    pub fn node_count(&self) -> usize {
        self.transitions.node_count()
    }

    pub fn starts(&self) -> &[NodeId] {
        &self.starts
    }

    /// The nodes that the walks reach: their starts, and then the dead ends.
    pub fn vocabulary(&self, frequencies: &[u32]) -> Vec<NodeId> {
        let is_dead_end = |&node: &NodeId| {
            frequencies[node as usize] > 0 && self.transitions.slots_of(node).is_empty()
        };
        self.starts
            .iter()
            .copied()
            .chain((0..self.node_count() as NodeId).filter(is_dead_end))
            .collect()
    }

    #[inline]
    fn start(&self, walk: u32) -> NodeId {
        self.starts[(walk % self.starts.len() as u32) as usize]
    }

    /// These walks, one after the other.
    pub fn generate(&self, backend: Backend<'_>, walks: Range<u32>) -> Result<Vec<NodeId>> {
        match backend {
            Backend::Reference => {
                let positions = |walk| {
                    let mut nodes = reference::walk(self, walk);
                    nodes.resize(self.tokens(), ENDED | nodes.len() as u32);
                    nodes
                };
                Ok(walks.flat_map(positions).collect())
            }
            Backend::Cpu(_) => {
                let mut nodes = vec![0; walks.len() * self.tokens()];
                cpu::fill(self, walks.start, &mut nodes);
                Ok(nodes)
            }
            Backend::Gpu(device) => gpu::generate(self, device, walks),
        }
    }

    /// The walks whose nodes 32 bits can count.
    pub fn counted(&self) -> u32 {
        self.count.min(u32::MAX / self.tokens)
    }

    /// How often each node occurs in the [counted](Self::counted) walks.
    pub fn frequencies(&self, backend: Backend<'_>, observer: &dyn Observer) -> Result<Vec<u32>> {
        match backend {
            Backend::Reference => Ok(reference::frequencies(self, self.counted())),
            Backend::Cpu(_) => cpu::frequencies(self, self.counted(), observer),
            Backend::Gpu(device) => gpu::frequencies(self, device, self.counted(), observer),
        }
    }
}
