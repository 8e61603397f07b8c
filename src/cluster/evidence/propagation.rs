//! Belief propagation: every node's posterior over the clusters, given its links and its values.
//!
//! In the model, the end of an edge picks its partner inside its own cluster with a chance that we
//! call the affinity, and otherwise anywhere, in proportion to the strengths. The affinity and the
//! clusters' distributions of values are fitted as the rounds go. A node tells each neighbour what it
//! would believe without that neighbour. So no belief is echoed back, beliefs stay calibrated, and
//! clusters that were only noise dissolve.

use rayon::prelude::*;

use super::answers::Answers;
use super::beliefs::{Belief, MOST_CLUSTERS};
use super::lifts::Lifts;
use super::update::{Scratch, Turn};
use super::{Draws, Evidence};
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::huge_pages::zeroed_on_huge_pages;
use crate::compute::pool::Pool;
use crate::graph::{MISSING, NodeId};

/// Nodes are updated in this many turns a round. All at once, they would oscillate.
const TURNS: usize = 7;
/// Attributes take a count for each value and cluster. Beyond this many, only their commonest values count.
const MOST_COUNTS: usize = 1 << 24;
/// Rounded and unsettled beliefs make up to this much evidence for each edge of a random graph.
const ROUNDING: f64 = 1.2e-3;

pub struct Posterior {
    /// Each node's likeliest cluster. Some clusters may have no node.
    pub clusters: Vec<u32>,
    beliefs: Vec<Belief>,
    volumes: Vec<f32>,
    /// The logarithm of how much likelier the data are with clusters than without, summed over all
    /// ways to assign the nodes (the Bethe approximation), less what the clusters cost to state,
    /// and what rounding can give.
    pub log_evidence: f64,
}

impl Posterior {
    pub fn probability(&self, node: NodeId, cluster: u32) -> f32 {
        self.beliefs[node as usize].probability(cluster, self.volumes[cluster as usize])
    }
}

/// Each cluster's part of some amount that the nodes have, under the current beliefs.
struct Totals {
    excesses: Vec<f64>,
    spread: f64,
}

impl Totals {
    fn new(beliefs: &[Belief], k: usize, amount: impl Fn(usize) -> f64) -> Self {
        let mut totals = Self { excesses: vec![0.0; k], spread: 0.0 };
        beliefs.iter().enumerate().for_each(|(node, &belief)| totals.add(belief, amount(node)));
        totals
    }

    fn add(&mut self, belief: Belief, amount: f64) {
        self.spread += amount * f64::from(belief.spread());
        for (cluster, excess) in belief.listed() {
            self.excesses[cluster as usize] += amount * f64::from(excess);
        }
    }

    fn shares(&self, volumes: &[f32]) -> Vec<f32> {
        let total = self.spread + self.excesses.iter().sum::<f64>();
        let share =
            |(excess, &volume): (&f64, &f32)| (excess + self.spread * f64::from(volume)) / total;
        self.excesses.iter().zip(volumes).map(|cluster| (share(cluster) as f32).max(1e-9)).collect()
    }
}

/// What one task's nodes have found.
struct Updates<'n> {
    /// They rise.
    nodes: &'n [NodeId],
    clusters: Vec<u32>,
    beliefs: Vec<Belief>,
    answers: Answers,
}

/// Sorts what the nodes have told into their beliefs and their `messages`.
fn deliver(links: &Network, mut messages: &mut [Belief], tasks: &mut [Updates<'_>]) {
    let mut taken = 0;
    let claim = |task: &Updates<'_>| {
        let (first, end) = (taken, links.arc_range(task.nodes[task.nodes.len() - 1]).end);
        taken = end;
        (first, messages.split_off_mut(..end - first).expect("the nodes rise"))
    };
    let claims = Vec::from_iter(tasks.iter().map(claim));
    tasks.par_iter_mut().zip(claims).for_each(|(task, (first, messages))| {
        let mut told = &task.answers.told[..];
        task.beliefs.extend(task.nodes.iter().map(|&node| {
            let arcs = links.arc_range(node);
            let of_node = told.split_off(..=arcs.len()).expect("a belief, and one for each arc");
            messages[arcs.start - first..arcs.end - first].copy_from_slice(&of_node[1..]);
            of_node[0]
        }));
    });
}

impl Evidence {
    /// `start` is [`MISSING`] for a node without a cluster. Each other node favours its start by the
    /// log-odds `loyalty`. The `rounds` end early once a node's belief moves by less than `settled`, on average.
    pub fn propagate(
        &self,
        start: &[u32],
        k: usize,
        loyalty: f32,
        (rounds, settled): (usize, f64),
    ) -> Posterior {
        let (nodes, links) = (self.node_count(), &self.links);
        if k > MOST_CLUSTERS {
            let clusters = start.iter().map(|&at| if at == MISSING { 0 } else { at }).collect();
            let (beliefs, volumes) = (vec![Belief::default(); nodes], vec![1.0 / k as f32; k]);
            return Posterior { clusters, beliefs, volumes, log_evidence: 0.0 };
        }
        let values: usize = self.attributes.iter().map(|draws| draws.base_rates.len()).sum();
        let commonest = |draws: &Draws| {
            let most = MOST_COUNTS / k / self.attributes.len();
            Draws::of_commonest(&draws.rows, most, draws.weight, draws.kind)
        };
        let trimmed = (values * k > MOST_COUNTS)
            .then(|| Vec::from_iter(self.attributes.iter().map(commonest)));
        let attributes = trimmed.as_ref().unwrap_or(&self.attributes);
        let first = |&cluster: &u32| match cluster {
            MISSING => Belief::default(),
            _ => Belief::certain(cluster),
        };
        let mut beliefs: Vec<Belief> = start.iter().map(first).collect();
        // For each arc, what its source tells its target.
        let mut messages = zeroed_on_huge_pages(2 * links.edge_count());
        links.for_each_node(&mut messages, |node, told| told.fill(beliefs[node as usize]));
        let mut clusters = start.to_vec();
        // Without any links, the volumes are the sizes.
        let strength = |node: usize| links.strengths[node] + 1e-6;
        let (mut strengths, mut counts) =
            (Totals::new(&beliefs, k, strength), Totals::new(&beliefs, k, |_| 1.0));
        let mut volumes = vec![1.0 / k as f32; k];
        (0..4).for_each(|_| volumes = strengths.shares(&volumes));
        let (mut affinity, mut log_evidence) = (self.first_affinity(start, k), 0.0);
        let scratch = Pool::new(|| Scratch::new(k));
        for _ in 0..rounds {
            let lifts: Vec<_> =
                attributes.par_iter().map(|draws| Lifts::new(draws, &beliefs, &volumes)).collect();
            let (mut inside, mut change) = (0.0, 0.0);
            log_evidence = -ROUNDING * self.link_weight * links.volume / 2.0;
            // At 0 or 1, a logarithm would be infinite.
            affinity = affinity.clamp(1e-3, 0.999);
            for first in 0..TURNS {
                let due = Vec::from_iter((first as NodeId..nodes as NodeId).step_by(TURNS));
                let sizes = counts.shares(&volumes);
                let turn = Turn::new(self, &messages, &lifts, &volumes, sizes, affinity as f32);
                let update_some = |nodes| {
                    let nodes: &[NodeId] = nodes;
                    let count = nodes.iter().map(|&node| 1 + links.arcs(node).len()).sum();
                    let mut answers = Answers::new(affinity as f32, count);
                    let clusters = scratch.with(|scratch| {
                        Vec::from_iter(nodes.iter().enumerate().map(|(index, &node)| {
                            turn.look_ahead(&nodes[index..]);
                            let (belief, start) = (beliefs[node as usize], start[node as usize]);
                            turn.update(node, belief, (start, loyalty), scratch, &mut answers)
                        }))
                    });
                    answers.finish();
                    Updates { nodes, clusters, beliefs: Vec::new(), answers }
                };
                let task_size = (due.len() / 64).clamp(64, 512);
                let mut tasks: Vec<_> = due.par_chunks(task_size).map(update_some).collect();
                deliver(links, &mut messages, &mut tasks);
                for task in tasks {
                    let Answers { log_evidence: of_nodes, of_edges, .. } = task.answers;
                    log_evidence += of_nodes + self.link_weight * of_edges;
                    inside += task.answers.inside;
                    for ((&node, cluster), belief) in
                        task.nodes.iter().zip(task.clusters).zip(task.beliefs)
                    {
                        let node = node as usize;
                        let earlier = std::mem::replace(&mut beliefs[node], belief);
                        clusters[node] = cluster;
                        if earlier != belief {
                            for (belief, sign) in [(earlier, -1.0), (belief, 1.0)] {
                                strengths.add(belief, sign * strength(node));
                                counts.add(belief, sign);
                            }
                            change +=
                                f64::from((belief.excess(cluster) - earlier.excess(cluster)).abs());
                        }
                    }
                }
                volumes = strengths.shares(&volumes);
            }
            affinity = inside / links.volume.max(f64::MIN_POSITIVE);
            if change < settled * nodes as f64 {
                break;
            }
        }
        let gain = |draws| Lifts::new(draws, &beliefs, &volumes).gain();
        let gains: Vec<f64> = attributes.par_iter().map(gain).collect();
        let filled = crate::metrics::filled(&clusters, k);
        log_evidence += gains.iter().sum::<f64>() - self.cost_of_clusters(filled);
        Posterior { clusters, beliefs, volumes, log_evidence }
    }

    /// The affinity that would give as many links inside the clusters as there are.
    fn first_affinity(&self, start: &[u32], k: usize) -> f64 {
        let clusters = start.iter().map(|&cluster| cluster.min(k as u32)).collect();
        let [inside, by_chance] = self.links.inside_and_chance(&Partition { clusters, k: k + 1 });
        (inside - by_chance) / (1.0 - by_chance).max(1e-9)
    }
}
