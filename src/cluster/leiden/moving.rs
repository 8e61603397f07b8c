//! Moves single nodes until none gains by it.
//!
//! The threads work out the best moves of a batch of nodes from one state. The moves are then made
//! in order, and each is checked against what has changed since. So every move raises modularity,
//! and the threads have no say in which are made.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::{MANY_EDGES, TIE};
use crate::cluster::network::{CACHED_BYTES, Network};
use crate::cluster::partition::Partition;
use crate::cluster::tally::Tally;
use crate::compute::pool::Pool;
use crate::compute::simd::prefetch;
use crate::graph::{MISSING, NodeId};

/// A batch is this share of the nodes, so that few of its nodes are neighbours.
const BATCHES: usize = 128;
const TASKS_A_BATCH: usize = 32;
/// A move must gain more than rounding can, as a share of the node's strength.
const LEAST_GAIN: f64 = 1e-6;
/// Later rounds gain next to nothing that the next level would not.
const MOST_ROUNDS: usize = 16;

/// A node's marks: a neighbour has left it or gone elsewhere, so it may gain by a move; and a
/// neighbour has moved at all, so the weights in its planned move are out of date.
const WAITING: u8 = 1;
const OUTDATED: u8 = 2;

/// A move, with the node's weight towards the cluster that it would leave and the one it would join.
#[derive(Clone, Copy)]
struct Move {
    node: NodeId,
    /// [`MISSING`] for a new cluster.
    to: u32,
    weight_left: f64,
    weight_joined: f64,
}

struct Mover<'a> {
    network: &'a Network,
    /// What a cluster costs a node, for each unit of both their strengths.
    penalty: f64,
    clusters: Vec<u32>,
    volumes: Vec<f64>,
    sizes: Vec<u32>,
    empty_clusters: Vec<u32>,
    marks: Vec<u8>,
}

/// Goes on until a round gains no more weight than `least_gain`. Also returns the gain of all.
pub fn move_nodes(
    network: &Network,
    start: Partition,
    penalty: f64,
    order: &[NodeId],
    least_gain: f64,
) -> (Partition, f64) {
    let nodes = network.node_count();
    let mut mover = Mover::new(network, start, penalty);
    let tallies = Pool::new(|| Tally::new(nodes));
    // Smaller batches are not worth waking the threads for.
    let is_large = network.edge_count() > MANY_EDGES;
    let mut total_gain = 0.0;
    for _ in 0..MOST_ROUNDS {
        let is_waiting = |&node: &NodeId| mover.marks[node as usize] & WAITING != 0;
        let waiting = Vec::from_iter(order.iter().copied().filter(is_waiting));
        let mut gain = 0.0;
        for batch in waiting.chunks(if is_large { nodes.div_ceil(BATCHES) } else { nodes }) {
            gain += match is_large {
                true => mover.move_together(batch, &tallies),
                false => tallies.with(|tally| mover.move_in_turn(batch, tally)),
            };
        }
        total_gain += gain;
        if gain <= least_gain {
            break;
        }
    }
    (Partition::from_labels(mover.clusters), total_gain)
}

impl<'a> Mover<'a> {
    fn new(network: &'a Network, start: Partition, penalty: f64) -> Self {
        let nodes = network.node_count();
        let empty_clusters = (start.k as u32..nodes as u32).collect();
        let padded = Partition { k: nodes, ..start };
        let sizes = padded.sizes().into_iter().map(|size| size as u32).collect();
        let volumes = padded.sums(&network.strengths);
        let (clusters, marks) = (padded.clusters, vec![WAITING; nodes]);
        Self { network, penalty, clusters, volumes, sizes, empty_clusters, marks }
    }

    /// Returns the weight that the moves gain.
    fn move_in_turn(&mut self, nodes: &[NodeId], tally: &mut Tally) -> f64 {
        let mut gain = 0.0;
        for &node in nodes {
            self.marks[node as usize] = 0;
            gain += self.best_move(node, tally).map_or(0.0, |best| self.make(best));
        }
        gain
    }

    /// The same, from moves that the threads plan.
    fn move_together(
        &mut self,
        nodes: &[NodeId],
        tallies: &Pool<Tally, impl Fn() -> Tally + Sync>,
    ) -> f64 {
        nodes.iter().for_each(|&node| self.marks[node as usize] = 0);
        let plan = |nodes: &[NodeId], tally: &mut Tally| {
            let best_move = |(index, &node): (usize, &NodeId)| {
                self.look_ahead(&nodes[index..], tally);
                self.best_move(node, tally)
            };
            Vec::from_iter(nodes.iter().enumerate().filter_map(best_move))
        };
        let tasks = nodes.par_chunks(nodes.len().div_ceil(TASKS_A_BATCH).max(16));
        let plans = tasks.map(|nodes| tallies.with(|tally| plan(nodes, tally)));
        let moves = plans.collect::<Vec<_>>().concat();
        let (movers, mut gain) = (Vec::from_iter(moves.iter().map(|planned| planned.node)), 0.0);
        tallies.with(|tally| {
            for (index, planned) in moves.into_iter().enumerate() {
                self.network.look_ahead_in(&movers[index..], &self.clusters);
                let best = match std::mem::take(&mut self.marks[planned.node as usize]) {
                    0 if self.is_gain(planned) => Some(planned),
                    _ => self.best_move(planned.node, tally),
                };
                gain += best.map_or(0.0, |best| self.make(best));
            }
        });
        gain
    }

    /// Asks the cache for the arcs of the `coming` nodes, then for their clusters, and then for those clusters' sums.
    #[inline]
    fn look_ahead(&self, coming: &[NodeId], tally: &Tally) {
        self.network.look_ahead_in(coming, &self.clusters);
        if let Some(&node) =
            coming.get(1).filter(|_| size_of_val(&self.clusters[..]) > CACHED_BYTES)
        {
            for (cluster, _) in self.network.arcs_to(node, &self.clusters).take(32) {
                prefetch(self.volumes.as_ptr().wrapping_add(cluster as usize));
                tally.prefetch(cluster);
            }
        }
    }

    /// The move that gains most, if any gains.
    #[inline]
    fn best_move(&self, node: NodeId, tally: &mut Tally) -> Option<Move> {
        tally.add_all(self.network.arcs_to(node, &self.clusters));
        let current = self.clusters[node as usize];
        let cost = self.penalty * self.network.strengths[node as usize];
        let weight_left = tally.get(current);
        let (mut to, mut best_worth) = (MISSING, 0.0);
        for (cluster, weight) in tally.drain() {
            let worth = weight - cost * self.volumes[cluster as usize];
            let is_better = (worth > best_worth * TIE) & (cluster != current);
            to = select_unpredictable(is_better, cluster, to);
            let bits = select_unpredictable(is_better, worth.to_bits(), best_worth.to_bits());
            best_worth = f64::from_bits(bits);
        }
        let weight_joined = best_worth + cost * self.volume_of(to);
        Some(Move { node, to, weight_left, weight_joined }).filter(|&best| self.is_gain(best))
    }

    #[inline]
    fn volume_of(&self, cluster: u32) -> f64 {
        self.volumes.get(cluster as usize).copied().unwrap_or(0.0)
    }

    #[inline]
    fn gain(&self, Move { node, to, weight_left, weight_joined }: Move) -> f64 {
        let strength = self.network.strengths[node as usize];
        let volume_left = self.volumes[self.clusters[node as usize] as usize] - strength;
        weight_joined - weight_left - self.penalty * strength * (self.volume_of(to) - volume_left)
    }

    #[inline]
    fn is_gain(&self, planned: Move) -> bool {
        let strength = self.network.strengths[planned.node as usize];
        self.gain(planned) > LEAST_GAIN * strength && strength > 0.0
    }

    /// Returns its gain.
    fn make(&mut self, best: Move) -> f64 {
        let (Move { node, to, .. }, gain) = (best, self.gain(best));
        let (from, strength) =
            (self.clusters[node as usize], self.network.strengths[node as usize]);
        self.volumes[from as usize] -= strength;
        self.sizes[from as usize] -= 1;
        if self.sizes[from as usize] == 0 {
            self.empty_clusters.push(from);
        }
        let to = match to {
            MISSING => self.empty_clusters.pop().expect("there are as many clusters as nodes"),
            cluster => cluster,
        };
        self.volumes[to as usize] += strength;
        self.sizes[to as usize] += 1;
        self.clusters[node as usize] = to;
        for &(other, _) in self.network.arcs(node) {
            self.marks[other as usize] |=
                OUTDATED | (WAITING * u8::from(self.clusters[other as usize] != to));
        }
        gain
    }
}
