//! Coordinates in the plane for a sample of the nodes, where near ones are alike. As in LargeVis and
//! UMAP, nearest neighbours attract each other and random pairs repel.

use ndarray::Array2;
use rand::seq::{SliceRandom, index};

use crate::cluster::points::unit_rows;
use crate::compute::compact::Compact;
use crate::compute::nearest::nearest;
use crate::compute::rng::{Key, Purpose, below, sequence, unit};
use crate::compute::{Backend, dense};
use crate::graph::NodeId;
use crate::progress::Silent;
use crate::views::nearest_nodes;

pub const SAMPLE_NODES: usize = 5000;
const DIMENSIONS: usize = 32;
const NEIGHBOURS: usize = 10;
const REPULSIONS: usize = 4;
/// Small samples can afford more rounds than the least.
const LEAST_ROUNDS: usize = 80;
const MOST_ROUNDS: usize = 400;
const ATTRACTIONS: usize = 1 << 20;
const START_WIDTH: f32 = 10.0;
/// The side of the square around a sampled node in which the others that are like it lie.
const SCATTER: f32 = 0.3;

/// It knows nothing of the clusters, so it serves for any k.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeLayout {
    /// Sorted.
    pub nodes: Vec<NodeId>,
    /// A row of two for each.
    pub coordinates: Array2<f32>,
}

impl NodeLayout {
    pub fn new(vectors: &Array2<f32>, seed: u64) -> Self {
        Self::of_rows(vectors.nrows(), |nodes| unit_rows(vectors, nodes), seed)
    }

    /// `rows_of` gives some of `all` nodes' vectors, at unit length.
    pub fn of_rows(all: usize, rows_of: impl Fn(&[NodeId]) -> Array2<f32>, seed: u64) -> Self {
        let (count, key) = (SAMPLE_NODES.min(all), Key::new(seed, Purpose::Layout, 1));
        let sample = index::sample(&mut sequence(seed, Purpose::Layout, 0), all, count);
        let mut nodes: Vec<NodeId> = sample.into_iter().map(|node| node as NodeId).collect();
        nodes.sort_unstable();
        let mut points = rows_of(&nodes);
        dense::standardise(&mut points);
        let points = dense::join(&[(points.view(), 1.0)], DIMENSIONS.min(points.ncols()).max(2));
        let start = |(row, axis): (u32, u32)| {
            START_WIDTH * points[(row as usize, axis as usize)]
                + unit(key.draw(row, u32::MAX - axis))
                - 0.5
        };
        let mut coordinates: Vec<[f32; 2]> =
            (0..count as u32).map(|row| [0, 1].map(|axis| start((row, axis)))).collect();
        let (view, neighbours) = (Compact::new(points.view()), NEIGHBOURS.min(count.div_ceil(4)));
        let nearest = nearest_nodes(&view, neighbours, seed, Backend::cpu(), &Silent);
        let mut pairs: Vec<_> = nearest.expect("the CPU cannot fail").edges().collect();
        // In their own order, each step would wait for the last to move the same node.
        pairs.shuffle(&mut sequence(seed, Purpose::Layout, 4));
        let rounds = (ATTRACTIONS / pairs.len().max(1)).clamp(LEAST_ROUNDS, MOST_ROUNDS) as u32;
        for round in 0..rounds {
            let rate = 1.0 - round as f32 / rounds as f32;
            for (number, &(a, b, _)) in (0..).zip(&pairs) {
                let [mover, partner] =
                    if round % 2 == 0 { [a, b] } else { [b, a] }.map(|row| row as usize);
                let here = coordinates[mover];
                let gap = [0, 1].map(|axis| coordinates[partner][axis] - here[axis]);
                let pull = 2.0 * rate / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
                let mut step = gap.map(|distance| pull * distance);
                coordinates[partner] = [0, 1].map(|axis| coordinates[partner][axis] - step[axis]);
                // One draw gives a run of others, whose pushes are worked out in one vector.
                let first = below(key.draw(number, round), count as u32) as usize;
                let others: [[f32; 2]; REPULSIONS] = std::array::from_fn(|at| {
                    coordinates[if first + at < count { first + at } else { at.min(count - 1) }]
                });
                let gaps = [0, 1].map(|axis| others.map(|other| other[axis] - here[axis]));
                let forces: [f32; REPULSIONS] = std::array::from_fn(|at| {
                    let square = gaps[0][at] * gaps[0][at] + gaps[1][at] * gaps[1][at];
                    -2.0 / ((0.05 + square) * (1.0 + square))
                });
                for (step, gaps) in step.iter_mut().zip(gaps) {
                    let [a, b, c, d] =
                        std::array::from_fn(|at| (forces[at] * gaps[at]).clamp(-4.0, 4.0));
                    *step += rate * ((a + c) + (b + d));
                }
                coordinates[mover] = [here[0] + step[0], here[1] + step[1]];
            }
        }
        Self { nodes, coordinates: coordinates.into() }
    }

    /// With `extra` nodes too, each beside the sample's node that is most like it.
    pub fn including(
        &self,
        vectors: &Array2<f32>,
        mut extra: Vec<NodeId>,
    ) -> Vec<(NodeId, [f32; 2])> {
        extra.sort_unstable();
        extra.dedup();
        extra.retain(|node| self.nodes.binary_search(node).is_err());
        let twins =
            nearest(unit_rows(vectors, &extra).view(), unit_rows(vectors, &self.nodes).view());
        let (position, key) = (
            |row: usize| [0, 1].map(|axis| self.coordinates[(row, axis)]),
            Key::new(0, Purpose::Layout, 2),
        );
        let beside = |(node, (twin, _)): (NodeId, (u32, f32))| {
            let [x, y] = position(twin as usize);
            let [across, down] = [0, 1].map(|axis| SCATTER * (unit(key.draw(node, axis)) - 0.5));
            (node, [x + across, y + down])
        };
        let sampled = self.nodes.iter().enumerate().map(|(row, &node)| (node, position(row)));
        sampled.chain(extra.into_iter().zip(twins).map(beside)).collect()
    }
}
