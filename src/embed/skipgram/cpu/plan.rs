//! Lists the rows that a step touches, in the order in which workers will deliver them.
//!
//! The workers' `unsafe` is sound only while `negative.rs` and `hierarchical.rs` keep to this
//! order. `tests.rs` checks that they do.

use std::ops::Range;

use fearless_simd::Simd;

use super::ownership::{Ownership, Touch, Tracker};
use super::tile::Tiles;
use crate::compute::simd::prefetch;
use crate::embed::skipgram::{Huffman, Leaf, Noise, OutputLayer, Step, Training};
use crate::embed::walk::visited;
use crate::graph::NodeId;

/// Where a tile starts in each of the plan's lists. With negative sampling, its touches are the
/// contexts, the negatives, and then the centres. With the tree, they are each centre's path and
/// then the contexts.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileStart {
    pub centre: usize,
    pub context: usize,
    pub touch: usize,
}

#[derive(Debug, Default)]
pub struct StepPlan {
    /// Each tile's start, and the end of the last.
    pub starts: Vec<TileStart>,
    pub tiles: Tiles,
    /// With the tree: one for each centre.
    pub leaves: Vec<Leaf>,
    pub ownership: Ownership,
    workers: usize,
}

impl StepPlan {
    pub fn tiles_of(&self, worker: usize) -> Range<usize> {
        let boundary = |worker| worker * (self.starts.len() - 1) / self.workers;
        boundary(worker)..boundary(worker + 1)
    }

    /// A tile's touches; none if it is not among `tiles`.
    #[inline(always)]
    pub fn touches(&self, tile: usize, tiles: &Range<usize>) -> &[Touch] {
        match tiles.contains(&tile) {
            true => &self.ownership.touches()[self.starts[tile].touch..self.starts[tile + 1].touch],
            false => &[],
        }
    }
}

pub struct Planner<'a> {
    training: &'a Training<'a>,
    workers: usize,
    tracker: Tracker,
    rows: Vec<u32>,
    context_rows: Vec<u32>,
    /// For each negative, its slot and the word that chooses within it.
    draws: Vec<(u32, u32)>,
}

impl<'a> Planner<'a> {
    pub fn new(training: &'a Training<'a>, workers: usize) -> Self {
        Self {
            training,
            workers,
            tracker: Tracker::new(training.row_count()),
            rows: Vec::new(),
            context_rows: Vec::new(),
            draws: Vec::new(),
        }
    }

    /// `nodes` starts with the step's walks.
    #[inline(always)]
    pub fn plan<S: Simd>(&mut self, simd: S, step: &Step, nodes: &[NodeId], plan: &mut StepPlan) {
        plan.workers = self.workers;
        plan.starts.clear();
        plan.starts.push(TileStart::default());
        plan.tiles.clear();
        plan.leaves.clear();
        self.rows.clear();
        for (walk, nodes) in step.walks.clone().zip(nodes.chunks(self.training.walks.tokens())) {
            match &self.training.output {
                OutputLayer::Negative(noise) => {
                    self.add_negative(simd, step, walk, nodes, noise, plan)
                }
                OutputLayer::Hierarchical(tree) => {
                    self.add_hierarchical(simd, step, walk, nodes, tree, plan)
                }
            }
            plan.starts.push(TileStart {
                centre: plan.tiles.centres.len(),
                context: plan.tiles.contexts.len(),
                touch: self.rows.len(),
            });
        }
        let end_of = |worker| plan.starts[plan.tiles_of(worker).end].touch;
        let ends = Vec::from_iter((0..self.workers).map(end_of));
        self.tracker.resolve(&self.rows, &ends, &mut plan.ownership);
    }

    #[inline(always)]
    fn add_negative<S: Simd>(
        &mut self,
        simd: S,
        step: &Step,
        walk: u32,
        nodes: &[NodeId],
        noise: &Noise,
        plan: &mut StepPlan,
    ) {
        let (first_output, first_centre) = (self.training.first_output(), plan.tiles.centres.len());
        self.draws.resize(noise.draws() as usize, (0, 0));
        for (number, draw) in self.draws.iter_mut().enumerate() {
            *draw = noise.draw(step, walk, number as u32);
        }
        for &(slot, _) in &self.draws {
            prefetch(noise.slots.as_ptr().wrapping_add(slot as usize));
        }
        plan.tiles.add(simd, step, walk, nodes, first_output, &mut self.rows);
        self.rows.extend(self.draws.iter().map(|&draw| first_output + noise.node(draw)));
        self.rows.extend(plan.tiles.centres[first_centre..].iter().map(|centre| centre.node));
    }

    #[inline(always)]
    fn add_hierarchical<S: Simd>(
        &mut self,
        simd: S,
        step: &Step,
        walk: u32,
        nodes: &[NodeId],
        tree: &Huffman,
        plan: &mut StepPlan,
    ) {
        let (first_output, first_centre) = (self.training.first_output(), plan.tiles.centres.len());
        for position in step.centres_within(visited(nodes).len()) {
            prefetch(&tree.leaves[nodes[position as usize] as usize]);
        }
        plan.tiles.add(simd, step, walk, nodes, 0, &mut self.context_rows);
        for centre in &plan.tiles.centres[first_centre..] {
            let leaf = tree.leaves[centre.node as usize];
            plan.leaves.push(leaf);
            self.rows.extend(tree.path(leaf).map(|(branch, _)| first_output + branch));
        }
        self.rows.append(&mut self.context_rows);
    }
}
