//! Random walks. A walk is a function of its number, so any batch can be made, and made again.

pub mod cpu;
pub mod gpu;
pub mod reference;

use std::ops::Range;

use rand::seq::SliceRandom;

use super::{Backend, EmbedSettings};
use crate::error::{Error, Result};
use crate::graph::NodeId;
use crate::rng::{Key, Purpose, sequence};
use crate::weigh::Transitions;

#[derive(Clone, Debug)]
pub struct Walks<'a> {
    transitions: &'a Transitions,
    /// The linked nodes, shuffled. Walks start from each in turn, round after round.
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
        let count =
            i32::try_from(starts.len() as u64 * u64::from(settings.num_walks)).map_err(|_| {
                let most = i32::MAX as usize / starts.len();
                Error::input(
                    "that makes over 2 billion walks",
                    format!("Give --num-walks {most} or fewer."),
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

    /// The number of nodes in each walk.
    pub fn tokens(&self) -> usize {
        self.tokens as usize
    }

    pub fn node_count(&self) -> usize {
        self.transitions.node_count()
    }

    pub fn starts(&self) -> &[NodeId] {
        &self.starts
    }

    #[inline]
    fn start(&self, walk: u32) -> NodeId {
        self.starts[(walk % self.starts.len() as u32) as usize]
    }

    /// These walks, one after the other.
    pub fn generate(&self, backend: Backend<'_>, walks: Range<u32>) -> Result<Vec<NodeId>> {
        match backend {
            Backend::Reference => Ok(walks.flat_map(|walk| reference::walk(self, walk)).collect()),
            Backend::Cpu(_) => {
                let mut nodes = vec![0; walks.len() * self.tokens()];
                cpu::fill(self, walks.start, &mut nodes);
                Ok(nodes)
            }
            Backend::Gpu(device) => gpu::generate(self, device, walks),
        }
    }

    /// How often each node occurs in the walks: in as many of them as 32 bits can count.
    pub fn frequencies(&self, backend: Backend<'_>) -> Result<Vec<u32>> {
        let counted = self.count.min(u32::MAX / self.tokens);
        match backend {
            Backend::Reference => Ok(reference::frequencies(self, counted)),
            Backend::Cpu(_) => Ok(cpu::frequencies(self, counted)),
            Backend::Gpu(device) => gpu::frequencies(self, device, counted),
        }
    }
}
