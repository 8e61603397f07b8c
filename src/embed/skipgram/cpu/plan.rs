//! Lists the rows that a step touches, in the order in which workers will deliver them.

use std::ops::Range;

use fearless_simd::Simd;

use super::sharing::{Sharing, Touch, Tracker};
use super::tile::Tiles;
use crate::compute::simd::prefetch;
use crate::embed::skipgram::{Huffman, Leaf, Noise, OutputLayer, Step, Training};
use crate::embed::walk::visited;
use crate::graph::NodeId;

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
    pub tiles: Tiles,
    /// With the tree: one for each centre.
    pub leaves: Vec<Leaf>,
    pub sharing: Sharing,
    workers: usize,
}

impl Plan {
    pub fn groups_of(&self, worker: usize) -> Range<usize> {
        let boundary = |worker| worker * (self.groups.len() - 1) / self.workers;
        boundary(worker)..boundary(worker + 1)
    }

    /// A group's touches; none if it is not among `groups`.
    #[inline(always)]
    pub fn touches(&self, group: usize, groups: &Range<usize>) -> &[Touch] {
        match groups.contains(&group) {
            true => &self.sharing.touches()[self.groups[group].touch..self.groups[group + 1].touch],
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
        let tracker = Tracker::new(training.row_count());
        Self {
            training,
            workers,
            tracker,
            rows: Vec::new(),
            context_rows: Vec::new(),
            draws: Vec::new(),
        }
    }

    /// `nodes` starts with the step's walks.
    #[inline(always)]
    pub fn plan<S: Simd>(&mut self, simd: S, step: &Step, nodes: &[NodeId], plan: &mut Plan) {
        let (output, tokens) = (&self.training.output, self.training.walks.tokens());
        plan.workers = self.workers;
        plan.groups.clear();
        plan.groups.push(Group::default());
        plan.tiles.clear();
        plan.leaves.clear();
        self.rows.clear();
        let size = output.group_tiles() as usize;
        let groups = nodes[..step.walks.len() * tokens].chunks(size * tokens);
        for (leader, nodes) in step.walks.clone().step_by(size).zip(groups) {
            match output {
                OutputLayer::Negative(noise) => {
                    self.add_negative(simd, step, leader, nodes, noise, plan)
                }
                OutputLayer::Hierarchical(tree) => {
                    self.add_hierarchical(simd, step, leader, nodes, tree, plan)
                }
            }
            plan.groups.push(Group {
                tile: plan.tiles.tiles.len(),
                centre: plan.tiles.centres.len(),
                context: plan.tiles.contexts.len(),
                touch: self.rows.len(),
            });
        }
        let ends: Vec<_> =
            (0..self.workers).map(|worker| plan.groups[plan.groups_of(worker).end].touch).collect();
        self.tracker.resolve(&self.rows, &ends, &mut plan.sharing);
    }

    #[inline(always)]
    fn add_negative<S: Simd>(
        &mut self,
        simd: S,
        step: &Step,
        leader: u32,
        nodes: &[NodeId],
        noise: &Noise,
        plan: &mut Plan,
    ) {
        let (first_output, first_centre) = (self.training.first_output(), plan.tiles.centres.len());
        self.draws.resize(noise.draws() as usize, (0, 0));
        for (number, draw) in self.draws.iter_mut().enumerate() {
            *draw = noise.draw(step, leader, number as u32);
        }
        self.draws
            .iter()
            .for_each(|draw| prefetch(noise.slots.as_ptr().wrapping_add(draw.0 as usize)));
        for (walk, nodes) in (leader..).zip(nodes.chunks(self.training.walks.tokens())) {
            plan.tiles.add(simd, step, walk, nodes, first_output, &mut self.rows);
        }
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
        plan: &mut Plan,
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
