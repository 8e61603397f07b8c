//! `Graph -> Transitions`: how likely a walk is to follow each edge.

mod alias;
mod balance;
mod relevance;
mod repeats;
mod rings;
pub mod second_order;
mod similarity;
mod steps;

use rayon::prelude::*;

pub use alias::{AliasBuilder, AliasSlot};
pub use balance::{Balance, Relevance};
pub use relevance::assortativities;
#[cfg(test)]
pub use relevance::has_structure;
pub use repeats::{Variable, discounts};
pub use second_order::Bias;
pub use similarity::{MAX_HOPS, similarities};
pub use steps::Steps;

use crate::compute::rng::below;
use crate::graph::{Csr, NodeId};
use second_order::{Ranked, SecondOrder, TOTAL_MASS};

/// Added to every similarity, so that a node unlike all its neighbours can still be left.
pub const SIMILARITY_FLOOR: f64 = 1e-3;

/// Each node's choice of a next node, made in constant time.
#[derive(Clone, Debug)]
pub struct Transitions {
    /// Node `u` owns the slots from `offsets[u]` to `offsets[u + 1]`.
    pub offsets: Vec<u32>,
    pub slots: Slots,
    pub second_order: Option<SecondOrder>,
    /// A step may lead to a node that has none.
    pub has_dead_ends: bool,
}

#[derive(Clone, Debug)]
pub enum Slots {
    /// All of a node's neighbours are equally likely.
    Uniform(Vec<NodeId>),
    Weighted(Vec<AliasSlot>),
}

impl Transitions {
    /// Steps in proportion to the input's weight, times each arc's similarity plus the floor.
    pub fn new(links: &Csr, similarities: Option<&[f32]>) -> Self {
        Self::biased(&Steps::along(links, similarities), Bias::default())
    }

    pub fn biased(steps: &Steps<'_>, bias: Bias) -> Self {
        let (links, is_biased) = (steps.links, bias != Bias::default());
        // With a bias, a node's steps are sorted, and a jump to a neighbour is one with the link.
        let collect = |node: NodeId, row: &mut Vec<(NodeId, f64)>| {
            row.clear();
            row.extend(steps.row(node));
            if is_biased {
                row.sort_by_key(|&(target, _)| target);
                row.dedup_by(|(target, probability), (kept_target, kept_probability)| {
                    if target == kept_target {
                        *kept_probability += *probability;
                    }
                    target == kept_target
                });
            }
        };
        let has_dead_ends = steps.outward.is_some();
        if links.weights().is_none()
            && steps.similarities.is_none()
            && steps.jumps.is_none()
            && !has_dead_ends
            && !is_biased
        {
            let (offsets, slots) =
                (links.offsets().to_vec(), Slots::Uniform(links.targets().to_vec()));
            return Self { offsets, slots, second_order: None, has_dead_ends };
        }
        Self::from_rows(links.node_count(), collect, is_biased.then_some(bias), has_dead_ends)
    }

    /// Steps in proportion to the weights of each node's `arcs`, which lead both ways.
    pub fn along<'a>(nodes: usize, arcs: impl Fn(NodeId) -> &'a [(NodeId, f32)] + Sync) -> Self {
        let collect = |node: NodeId, row: &mut Vec<(NodeId, f64)>| {
            row.clear();
            row.extend(arcs(node).iter().map(|&(target, weight)| (target, weight.into())));
        };
        Self::from_rows(nodes, collect, None, false)
    }

    /// `collect` puts a node's steps in place of what a list holds.
    fn from_rows(
        nodes: usize,
        collect: impl Fn(NodeId, &mut Vec<(NodeId, f64)>) + Sync,
        bias: Option<Bias>,
        has_dead_ends: bool,
    ) -> Self {
        let count = |row: &mut Vec<_>, node| {
            collect(node, row);
            row.len() as u32
        };
        let mut offsets = vec![0];
        offsets.par_extend((0..nodes as NodeId).into_par_iter().map_init(Vec::new, count));
        (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
        let mut slots = vec![AliasSlot::default(); offsets[nodes] as usize];
        let mut ranked = vec![Ranked::default(); if bias.is_some() { slots.len() } else { 0 }];
        let (mut free_slots, mut free_ranks) = (&mut slots[..], &mut ranked[..]);
        let claim = |ends: &[u32]| {
            let count = ..(ends[1] - ends[0]) as usize;
            (
                free_slots.split_off_mut(count).unwrap_or_default(),
                free_ranks.split_off_mut(count).unwrap_or_default(),
            )
        };
        let rows: Vec<_> = offsets.windows(2).map(claim).collect();
        let scratch = || (AliasBuilder::default(), Vec::new(), Vec::new());
        rows.into_par_iter().zip(0..nodes as NodeId).for_each_init(
            scratch,
            |(builder, row, targets), ((slots, ranked), node)| {
                collect(node, row);
                targets.clear();
                targets.extend(row.iter().map(|&(target, _)| target));
                builder.fill(slots, targets, row.iter().map(|&(_, probability)| probability));
                let mut end = 0;
                for (ranked, &(target, probability)) in ranked.iter_mut().zip(&*row) {
                    end += ((probability * TOTAL_MASS).round() as u32).max(1);
                    *ranked = Ranked { target, end };
                }
            },
        );
        let second_order = bias.map(|bias| SecondOrder::new(bias, ranked, &offsets));
        Self { offsets, slots: Slots::Weighted(slots), second_order, has_dead_ends }
    }

    #[inline(always)]
    pub fn slots_of(&self, node: NodeId) -> std::ops::Range<usize> {
        self.offsets[node as usize] as usize..self.offsets[node as usize + 1] as usize
    }

    /// The nodes that a node has a step to.
    pub fn targets_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.slots_of(node).map(|slot| match &self.slots {
            Slots::Uniform(targets) => targets[slot],
            Slots::Weighted(slots) => slots[slot].outcome,
        })
    }

    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The slot of a linked node that a random word picks.
    #[inline(always)]
    pub fn slot(&self, node: NodeId, random: u32) -> usize {
        let (start, end) = (self.offsets[node as usize], self.offsets[node as usize + 1]);
        (start + below(random, end - start)) as usize
    }

    /// Where a slot leads, given a second random word.
    #[inline(always)]
    pub fn target(&self, slot: usize, random: u32) -> NodeId {
        match &self.slots {
            Slots::Uniform(targets) => targets[slot],
            Slots::Weighted(slots) => slots[slot].choose(random),
        }
    }

    /// The slots as the shaders read them, and the number of words in each.
    pub fn slot_words(&self) -> (&[u32], usize) {
        match &self.slots {
            Slots::Uniform(targets) => (targets, 1),
            Slots::Weighted(slots) => (bytemuck::cast_slice(slots), AliasSlot::WORDS),
        }
    }
}
