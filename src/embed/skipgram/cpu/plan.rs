//! Lists the rows and pairs of a step's tiles, with a tile's repeated nodes merged.

use std::ops::Range;

use super::sharing::{Sharing, Tracker};
use crate::embed::MAX_WINDOW;
use crate::embed::skipgram::{MAX_CENTRES, OutputLayer, Step, Training};
use crate::graph::NodeId;
use crate::simd::prefetch;

/// Room for a tile's centres, and a window on either side.
pub const SPAN: usize = 64;
const _: () = assert!(MAX_CENTRES + 2 * MAX_WINDOW as usize <= SPAN);

/// A distinct centre of a tile.
#[derive(Clone, Copy, Debug)]
pub struct Centre {
    /// Its distinct contexts are the next so many of [`Plan::contexts`].
    pub contexts: u8,
    /// Negative sampling: where its hand starts. The tree: its depth.
    pub start_or_depth: u8,
    /// Negative sampling: its contexts, repeats included. The tree: its leaf's index.
    pub pairs_or_index: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// Its number among the tile's distinct contexts.
    pub number: u8,
    /// How often it meets the centre.
    pub count: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub centres: u8,
    pub contexts: u8,
}

/// Where a group of tiles starts in each of the plan's lists. With negative sampling, its
/// touches are each tile's contexts, the negatives, and then each tile's centres. With the
/// tree, a group is one tile, and its touches are each centre's path and then the contexts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    pub tile: usize,
    pub centre: usize,
    pub context: usize,
    pub touch: usize,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// Each group's start, and the end of the last.
    pub groups: Vec<Group>,
    pub tiles: Vec<Tile>,
    pub centres: Vec<Centre>,
    pub contexts: Vec<Context>,
    pub sharing: Sharing,
    workers: usize,
}

impl Plan {
    pub fn groups_of(&self, worker: usize) -> Range<usize> {
        let boundary = |worker| worker * (self.groups.len() - 1) / self.workers;
        boundary(worker)..boundary(worker + 1)
    }
}

pub struct Planner<'a> {
    training: &'a Training<'a>,
    workers: usize,
    tracker: Tracker,
    rows: Vec<u32>,
    centre_nodes: Vec<NodeId>,
    context_nodes: Vec<NodeId>,
}

impl<'a> Planner<'a> {
    pub fn new(training: &'a Training<'a>, workers: usize) -> Self {
        Self {
            training,
            workers,
            tracker: Tracker::new(training.row_count()),
            rows: Vec::new(),
            centre_nodes: Vec::new(),
            context_nodes: Vec::new(),
        }
    }

    /// `nodes` starts with the step's walks.
    #[inline(always)]
    pub fn plan(&mut self, step: &Step, nodes: &[NodeId], plan: &mut Plan) {
        let training = self.training;
        let (tokens, first_output) = (training.walks.tokens(), training.first_output());
        plan.workers = self.workers;
        plan.groups.clear();
        plan.groups.push(Group::default());
        plan.tiles.clear();
        plan.centres.clear();
        plan.contexts.clear();
        self.rows.clear();
        let group_size = match &training.output {
            OutputLayer::Negative(noise) => noise.sharing_tiles,
            OutputLayer::Hierarchical(_) => 1,
        };
        let walk_nodes =
            |walk: u32| &nodes[(walk - step.walks.start) as usize * tokens..][..tokens];
        for leader in step.walks.clone().step_by(group_size as usize) {
            let walks = leader..step.walks.end.min(leader + group_size);
            self.centre_nodes.clear();
            self.context_nodes.clear();
            match &training.output {
                OutputLayer::Negative(noise) => {
                    for draw in 0..noise.draws() {
                        prefetch(noise.slot(step, leader, draw).0);
                    }
                    for walk in walks {
                        let (first, first_node) = (plan.centres.len(), self.centre_nodes.len());
                        self.add_tile(step, walk, walk_nodes(walk), plan);
                        for (centre, &node) in
                            plan.centres[first..].iter_mut().zip(&self.centre_nodes[first_node..])
                        {
                            centre.start_or_depth = noise.hand_start(step, walk, node) as u8;
                        }
                    }
                    self.rows.extend(self.context_nodes.iter().map(|node| first_output + node));
                    for draw in 0..noise.draws() {
                        let (slot, random) = noise.slot(step, leader, draw);
                        self.rows.push(first_output + slot.choose(random));
                    }
                    self.rows.extend(&self.centre_nodes);
                }
                OutputLayer::Hierarchical(tree) => {
                    for position in step.centres.clone() {
                        prefetch(&tree.leaves[walk_nodes(leader)[position as usize] as usize]);
                    }
                    let first = plan.centres.len();
                    self.add_tile(step, leader, walk_nodes(leader), plan);
                    for (centre, &node) in plan.centres[first..].iter_mut().zip(&self.centre_nodes)
                    {
                        let leaf = tree.leaves[node as usize];
                        (centre.start_or_depth, centre.pairs_or_index) =
                            (leaf.depth as u8, leaf.index);
                        self.rows.extend(tree.path(leaf).map(|(branch, _)| first_output + branch));
                    }
                    self.rows.extend(&self.context_nodes);
                }
            }
            plan.groups.push(Group {
                tile: plan.tiles.len(),
                centre: plan.centres.len(),
                context: plan.contexts.len(),
                touch: self.rows.len(),
            });
        }
        let ends: Vec<_> =
            (0..self.workers).map(|worker| plan.groups[plan.groups_of(worker).end].touch).collect();
        self.tracker.resolve(&self.rows, ends.into_iter(), &mut plan.sharing);
    }

    #[inline(always)]
    fn add_tile(&mut self, step: &Step, walk: u32, nodes: &[NodeId], plan: &mut Plan) {
        let mut windows = [(0, 0); MAX_CENTRES];
        let (mut low, mut high) = (u32::MAX, 0);
        for (window, position) in windows.iter_mut().zip(step.centres.clone()) {
            let range = step.window(walk, position);
            *window = (range.start, range.end);
            (low, high) = (low.min(range.start), high.max(range.end));
        }
        let span = &nodes[low as usize..high as usize];
        let centres = (step.centres.start - low) as usize..(step.centres.end - low) as usize;

        // For each position of the span, the positions that hold the same node, as bits.
        let mut padded = [NodeId::MAX; SPAN];
        padded[..span.len()].copy_from_slice(span);
        let mut twins = [0_u64; SPAN];
        let mut numbers = [0_u8; SPAN];
        let mut distinct = [0; SPAN];
        let mut count = 0;
        for (at, &node) in span.iter().enumerate() {
            twins[at] = positions_of(node, &padded, span.len());
            let first = twins[at].trailing_zeros() as usize % SPAN;
            numbers[at] = count as u8;
            numbers[at] = numbers[first];
            distinct[count % SPAN] = node;
            count += usize::from(first == at);
        }
        self.context_nodes.extend(&distinct[..count]);

        let bits = |range: Range<usize>| (1_u64 << range.end) - (1 << range.start);
        let mut unvisited = bits(centres.clone());
        let first_centre = plan.centres.len();
        while unvisited != 0 {
            let first = unvisited.trailing_zeros() as usize % SPAN;
            let mut visits = twins[first] & unvisited;
            unvisited &= !visits;
            let (mut counts, mut met, mut pairs) = ([0_u16; SPAN], 0_u64, 0);
            while visits != 0 {
                let at = visits.trailing_zeros() as usize;
                visits &= visits - 1;
                let (start, end) = windows[at - centres.start];
                pairs += end - start - 1;
                for other in (start - low) as usize..(end - low) as usize {
                    let number = numbers[other % SPAN] as usize % SPAN;
                    counts[number] += u16::from(other != at);
                    met |= u64::from(other != at) << number;
                }
            }
            plan.centres.push(Centre {
                contexts: met.count_ones() as u8,
                start_or_depth: 0,
                pairs_or_index: pairs,
            });
            self.centre_nodes.push(padded[first]);
            plan.contexts.extend((0..met.count_ones()).map(|_| {
                let number = met.trailing_zeros() as usize % SPAN;
                met &= met - 1;
                Context { number: number as u8, count: counts[number] }
            }));
        }
        plan.tiles.push(Tile {
            centres: (plan.centres.len() - first_centre) as u8,
            contexts: count as u8,
        });
    }
}

#[inline(always)]
fn positions_of(node: NodeId, span: &[NodeId; SPAN], length: usize) -> u64 {
    let half = |nodes: &[NodeId]| {
        let bits = nodes.iter().enumerate().map(|(at, &other)| u32::from(other == node) << at);
        u64::from(bits.fold(0, |all, bit| all | bit))
    };
    half(&span[..32]) | if length > 32 { half(&span[32..]) << 32 } else { 0 }
}
