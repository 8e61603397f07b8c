//! Moves single nodes until none gains by it.
//!
//! The threads work out the best moves of a batch of nodes from one state. The moves are then made
//! in order, and each is checked against what has changed since. So every move raises modularity,
//! and the threads have no say in which are made.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::cluster::tally::Tally;
use crate::graph::{MISSING, NodeId};

/// A batch is this share of the nodes, so that few of its nodes are neighbours.
const BATCHES: usize = 128;
/// Smaller batches are not worth waking the threads for.
const LEAST_BATCH: usize = 256;
const NODES_A_TASK: usize = 64;
/// A move must gain more than rounding can, as a share of the node's strength.
const LEAST_GAIN: f64 = 1e-6;
/// Later rounds gain next to nothing that the next level would not.
const MOST_ROUNDS: usize = 16;

/// A move, with the node's weight towards the cluster that it would leave and the one it would join.
#[derive(Clone, Copy)]
struct Move {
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
}

pub fn move_nodes(
    network: &Network,
    start: Partition,
    penalty: f64,
    order: &[NodeId],
) -> Partition {
    let nodes = network.node_count();
    let mut mover = Mover::new(network, start, penalty);
    let batch_size = if nodes / BATCHES >= LEAST_BATCH { nodes / BATCHES } else { 1 };
    let threads = if batch_size > 1 { rayon::current_num_threads() } else { 0 };
    let tallies: Vec<_> = (0..threads).map(|_| Mutex::new(Tally::new(nodes))).collect();
    let mut tally = Tally::new(nodes);
    // Whether a neighbour has moved since the node was last looked at.
    let mut is_stale = vec![true; nodes];
    for _ in 0..MOST_ROUNDS {
        let waiting = Vec::from_iter(order.iter().copied().filter(|&node| is_stale[node as usize]));
        if waiting.is_empty() {
            break;
        }
        for batch in waiting.chunks(batch_size) {
            let mut moves = Vec::new();
            if batch.len() >= LEAST_BATCH {
                batch.iter().for_each(|&node| is_stale[node as usize] = false);
                moves = mover.best_moves(batch, &tallies);
            }
            for (index, &node) in batch.iter().enumerate() {
                let best = match std::mem::take(&mut is_stale[node as usize]) {
                    true => mover.best_move(node, &mut tally),
                    false => moves[index].filter(|&planned| mover.is_gain(node, planned)),
                };
                if let Some(best) = best {
                    mover.make(node, best.to);
                    network.arcs(node).iter().for_each(|arc| is_stale[arc.0 as usize] = true);
                }
            }
        }
    }
    Partition::from_labels(mover.clusters)
}

impl<'a> Mover<'a> {
    fn new(network: &'a Network, start: Partition, penalty: f64) -> Self {
        let nodes = network.node_count();
        let empty_clusters = (start.k as u32..nodes as u32).collect();
        let padded = Partition { k: nodes, ..start };
        let sizes = padded.sizes().into_iter().map(|size| size as u32).collect();
        let volumes = padded.sums(&network.strengths);
        Self { network, penalty, clusters: padded.clusters, volumes, sizes, empty_clusters }
    }

    fn best_moves(&self, batch: &[NodeId], tallies: &[Mutex<Tally>]) -> Vec<Option<Move>> {
        let mut moves = vec![None; batch.len()];
        let tasks = moves.par_chunks_mut(NODES_A_TASK).zip(batch.par_chunks(NODES_A_TASK));
        tasks.for_each(|(moves, nodes)| {
            let thread = rayon::current_thread_index().unwrap_or(0);
            let mut tally = tallies[thread].lock().expect("no task panics");
            for (best, &node) in moves.iter_mut().zip(nodes) {
                *best = self.best_move(node, &mut tally);
            }
        });
        moves
    }

    /// The move that gains most, if any gains.
    #[inline]
    fn best_move(&self, node: NodeId, tally: &mut Tally) -> Option<Move> {
        for &(other, weight) in self.network.arcs(node) {
            tally.add(self.clusters[other as usize], weight.into());
        }
        let current = self.clusters[node as usize];
        let cost = self.penalty * self.network.strengths[node as usize];
        let mut best = Move { to: MISSING, weight_left: tally.get(current), weight_joined: 0.0 };
        let mut best_worth = 0.0;
        for (cluster, weight) in tally.drain() {
            let worth = weight - cost * self.volumes[cluster as usize];
            if worth > best_worth && cluster != current {
                (best.to, best.weight_joined, best_worth) = (cluster, weight, worth);
            }
        }
        self.is_gain(node, best).then_some(best)
    }

    #[inline]
    fn is_gain(&self, node: NodeId, Move { to, weight_left, weight_joined }: Move) -> bool {
        let strength = self.network.strengths[node as usize];
        let volume_left = self.volumes[self.clusters[node as usize] as usize] - strength;
        let volume_joined = self.volumes.get(to as usize).copied().unwrap_or(0.0);
        let gain =
            weight_joined - weight_left - self.penalty * strength * (volume_joined - volume_left);
        gain > LEAST_GAIN * strength && strength > 0.0
    }

    fn make(&mut self, node: NodeId, to: u32) {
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
    }
}
