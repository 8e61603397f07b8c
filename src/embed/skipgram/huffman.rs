//! The Huffman tree of hierarchical softmax, in a form that needs no pointers.
//!
//! Each level lists its branches first and then its leaves, and branch `i` has the children
//! `2i` and `2i + 1` on the next level. So a leaf's index spells out its path.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::graph::NodeId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Leaf {
    /// 0 for a node that is not in the tree.
    pub depth: u32,
    pub index: u32,
}

#[derive(Clone, Debug)]
pub struct Huffman {
    /// One for each node of the graph.
    pub leaves: Vec<Leaf>,
    /// The number of each level's first branch. The root is branch 0.
    pub level_starts: Vec<u32>,
    /// The summed frequency of the leaves below each branch.
    pub branch_frequencies: Vec<u64>,
}

impl Huffman {
    /// The tree over `nodes`, of which there are at least two.
    pub fn new(nodes: &[NodeId], frequencies: &[u32]) -> Self {
        let frequency = |node: NodeId| u64::from(frequencies[node as usize].max(1));
        let mut rarest_first = nodes.to_vec();
        rarest_first.par_sort_by_key(|&node| frequency(node));
        let sorted: Vec<u64> = rarest_first.iter().map(|&node| frequency(node)).collect();
        let branches = branches_per_level(&sorted);

        let mut level_starts = vec![0];
        for count in &branches {
            level_starts.push(level_starts[level_starts.len() - 1] + count);
        }
        let mut leaves = vec![Leaf::default(); frequencies.len()];
        let mut branch_frequencies = vec![0; nodes.len() - 1];
        let mut unplaced = rarest_first.into_iter();
        for depth in (1..=branches.len()).rev() {
            let level_branches = branches.get(depth).copied().unwrap_or(0);
            for index in (0..2 * branches[depth - 1]).rev() {
                let below = if index < level_branches {
                    branch_frequencies[(level_starts[depth] + index) as usize]
                } else {
                    let node = unplaced.next().expect("a leaf for each node");
                    let depth = depth as u32;
                    leaves[node as usize] = Leaf { depth, index };
                    frequency(node)
                };
                branch_frequencies[(level_starts[depth - 1] + index / 2) as usize] += below;
            }
        }
        level_starts.pop();
        Self { leaves, level_starts, branch_frequencies }
    }

    /// The greatest depth of a leaf.
    pub fn depth(&self) -> u32 {
        self.level_starts.len() as u32
    }

    /// The branches from the root to a leaf, and whether the path takes each one's second child.
    #[inline(always)]
    pub fn path(&self, leaf: Leaf) -> impl Iterator<Item = (u32, bool)> + Clone {
        let levels = self.level_starts.iter().zip((0..leaf.depth).rev());
        levels.map(move |(start, below)| {
            let child = (u64::from(leaf.index) >> below) as u32;
            (start + child / 2, child % 2 == 1)
        })
    }
}

/// Huffman's merging, with two queues. Only the shape of the tree is kept.
fn branches_per_level(sorted: &[u64]) -> Vec<u32> {
    let count = sorted.len() - 1;
    let mut weights: Vec<u64> = Vec::with_capacity(count);
    let mut parents = vec![0; count];
    let (mut next_leaf, mut next_branch) = (0, 0);
    for branch in 0..count {
        let mut take_lightest = || {
            let leaf = sorted.get(next_leaf).copied().unwrap_or(u64::MAX);
            if weights.get(next_branch).is_none_or(|&weight| leaf <= weight) {
                next_leaf += 1;
                return leaf;
            }
            parents[next_branch] = branch;
            next_branch += 1;
            weights[next_branch - 1]
        };
        let weight = take_lightest() + take_lightest();
        weights.push(weight);
    }
    let mut depths = vec![0; count];
    let mut branches = vec![1];
    for branch in (0..count - 1).rev() {
        depths[branch] = depths[parents[branch]] + 1;
        branches.resize(branches.len().max(depths[branch] + 1), 0);
        branches[depths[branch]] += 1;
    }
    branches
}
