//! Places in the plane for a sample of the nodes, where near ones are alike. As in LargeVis and
//! UMAP, nearest neighbours attract each other and random pairs repel.

use ndarray::{Array2, Axis};
use rand::seq::index;
use serde::{Deserialize, Serialize};

use crate::cluster::points::unit_rows;
use crate::compute::dense;
use crate::compute::nearest::nearest;
use crate::compute::rng::{Key, Purpose, below, sequence, unit};
use crate::graph::NodeId;
use crate::views::nearest_nodes;

pub const SAMPLE_NODES: usize = 5000;
const DIMENSIONS: usize = 48;
const NEIGHBOURS: usize = 10;
const REPULSIONS: u32 = 4;
/// Small samples can afford more rounds than the least.
const ROUNDS: [usize; 2] = [80, 400];
const ATTRACTIONS: usize = 1 << 20;
const START_WIDTH: f32 = 10.0;

/// It knows nothing of the clusters, so it serves for any k.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Sorted.
    #[serde(with = "crate::packed")]
    pub nodes: Vec<NodeId>,
    /// A row of two for each.
    #[serde(with = "crate::packed")]
    pub places: Array2<f32>,
}

impl Layout {
    pub fn new(vectors: &Array2<f32>, seed: u64) -> Self {
        let (count, key) = (SAMPLE_NODES.min(vectors.nrows()), Key::new(seed, Purpose::Layout, 1));
        let sample = index::sample(&mut sequence(seed, Purpose::Layout, 0), vectors.nrows(), count);
        let mut nodes: Vec<NodeId> = sample.into_iter().map(|node| node as NodeId).collect();
        nodes.sort_unstable();
        let mut points = unit_rows(vectors, &nodes);
        dense::standardise(&mut points);
        let points = dense::join(&[(points.view(), 1.0)], DIMENSIONS.min(points.ncols()).max(2));
        let start = |(row, at): (u32, u32)| {
            START_WIDTH * points[(row as usize, at as usize)] + unit(key.draw(row, u32::MAX - at))
                - 0.5
        };
        let mut places: Vec<[f32; 2]> =
            (0..count as u32).map(|row| [0, 1].map(|at| start((row, at)))).collect();
        let pairs: Vec<_> =
            nearest_nodes(&points, NEIGHBOURS.min(count.div_ceil(4)), seed).edges().collect();
        let rounds = (ATTRACTIONS / pairs.len().max(1)).clamp(ROUNDS[0], ROUNDS[1]) as u32;
        for round in 0..rounds {
            let rate = 1.0 - round as f32 / rounds as f32;
            let pull = |from: [f32; 2], to: [f32; 2], force: fn(f32) -> f32| {
                let gap = [to[0] - from[0], to[1] - from[1]];
                let force = force(gap[0] * gap[0] + gap[1] * gap[1]);
                gap.map(|own| rate * (force * own).clamp(-4.0, 4.0))
            };
            for (number, &(a, b, _)) in (0..).zip(&pairs) {
                let [own, partner] =
                    if round % 2 == 0 { [a, b] } else { [b, a] }.map(|row| row as usize);
                let here = places[own];
                let mut step = pull(here, places[partner], |square| 2.0 / (1.0 + square));
                places[partner] = [0, 1].map(|at| places[partner][at] - step[at]);
                for draw in REPULSIONS * round..REPULSIONS * (round + 1) {
                    let other = places[below(key.draw(number, draw), count as u32) as usize];
                    let push =
                        pull(here, other, |square| -2.0 / ((0.05 + square) * (1.0 + square)));
                    step = [step[0] + push[0], step[1] + push[1]];
                }
                places[own] = [here[0] + step[0], here[1] + step[1]];
            }
        }
        Self { nodes, places: places.into() }
    }

    /// With `extra` nodes too, each at the place of the sample's node that is most like it.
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
        let rows = (0..self.nodes.len()).chain(twins.into_iter().map(|twin| twin.0 as usize));
        let places = rows.map(|row| [self.places[(row, 0)], self.places[(row, 1)]]);
        self.nodes.iter().copied().chain(extra).zip(places).collect()
    }

    /// Whether a saved layout is of so many nodes.
    pub(crate) fn is_sound(&self, nodes: usize) -> bool {
        self.places.len_of(Axis(1)) == 2
            && self.places.nrows() == self.nodes.len().max(1)
            && self.nodes.iter().all(|&node| (node as usize) < nodes)
    }
}
