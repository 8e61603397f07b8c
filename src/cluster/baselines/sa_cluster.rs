//! SA-Cluster (Zhou, Cheng and Yu, VLDB 2009): medoids under a random walk's closeness, on the
//! graph with a vertex added for each attribute value.
//!
//! Only the paper's abstract could be opened. These details are our own: the restart chance and the
//! ten steps, the greedy first medoids, the next medoid as the member that the others are closest
//! to, the nearest cluster by links for a node that no walk reaches, and a list's items sharing its
//! weight. With the published weights the links outvote the attributes, however random they are, so
//! two lighter weights for a link are tried too, and the likeliest partition wins.

use std::collections::VecDeque;

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::seq::index;
use rayon::iter::Either;

use super::Baseline;
use crate::best::{best, highest};
use crate::cluster::evidence::{gain_of_rate, gain_of_values};
use crate::cluster::network::Network;
use crate::cluster::partition::Partition;
use crate::compute::rng::{Purpose, sequence};
use crate::compute::{dense, sparse};
use crate::error::Result;
use crate::graph::{Graph, MISSING, NodeId, SparseRows, UnitVectors};
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::words::rounded;

pub const RESTART: f32 = 0.2;
pub const STEPS: usize = 10;
const ROUNDS: usize = 10;
/// The first medoids are chosen among twice k dense nodes, and twice k and so many random ones.
const SPARE_CANDIDATES: usize = 64;
/// After the paper's weight of 1 for a link, these are tried for all of an average node's together.
const LIGHTER_LINKS: [f32; 2] = [1.0, 0.03];

/// The graph with its attribute vertices. Its weights are symmetric.
pub struct Augmented<'a> {
    graph: &'a Graph,
    /// Each node's values, with shares that add up to 1 for each attribute; and each value's nodes.
    values: UnitVectors,
    holders: SparseRows,
    mean_weight: f64,
    link_weight: f32,
    /// For each attribute. They add up to the number of attributes.
    pub weights: Vec<f32>,
}

impl<'a> Augmented<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let UnitVectors { rows: unit, parts } = graph.attributes.unit_vectors(graph.node_count());
        let mut rows = SparseRows::new(unit.width());
        unit.rows()
            .for_each(|row| rows.push(row.iter().map(|&(value, amount)| (value, amount * amount))));
        let edges = graph.links.edge_count() as f64;
        let mean_weight = graph.links.edges().map(|(_, _, weight)| weight / edges).sum();
        Self {
            graph,
            holders: rows.transposed(),
            mean_weight,
            link_weight: 1.0,
            weights: vec![1.0; parts.len()],
            values: UnitVectors { rows, parts },
        }
    }

    /// A node's neighbours and weights. The values' vertices are numbered after the nodes.
    fn arcs(&self, node: NodeId) -> impl Iterator<Item = (u32, f32)> {
        let links = &self.graph.links;
        let to_nodes = links.arcs(node).map(|arc| {
            let weight = self.link_weight * (links.weight(arc) / self.mean_weight) as f32;
            (links.targets()[arc], weight)
        });
        let to_values = self.values.rows.row(node).iter().map(|&(value, share)| {
            let weight = share * self.weights[self.values.attribute_of(value)];
            (links.node_count() as u32 + value, weight)
        });
        to_nodes.chain(to_values)
    }

    /// The same for any vertex, a value's too.
    fn vertex_arcs(&self, vertex: u32) -> impl Iterator<Item = (u32, f32)> {
        match vertex.checked_sub(self.graph.node_count() as u32) {
            None => Either::Left(self.arcs(vertex)),
            Some(value) => Either::Right(self.holders.row(value).iter().copied()),
        }
    }

    fn strengths(&self) -> Array1<f32> {
        let strength = |node| self.arcs(node).map(|(_, weight)| weight).sum::<f32>().max(1e-20);
        self.graph.links.nodes().map(strength).collect()
    }

    /// R · `block`, where R = Σ c(1 − c)^γ P^γ over the walk's steps, between the graph's own nodes.
    pub fn closeness(&self, block: &Array2<f32>) -> Array2<f32> {
        let (nodes, mut sum) = (self.graph.node_count(), Array2::zeros(block.dim()));
        let mut now = Array2::zeros((nodes + self.values.rows.width(), block.ncols()));
        now.slice_axis_mut(Axis(0), (..nodes).into()).assign(block);
        let mut next = now.clone();
        let total_of =
            |vertex| self.vertex_arcs(vertex).fold(1e-20, |total, (_, weight)| total + weight);
        let totals: Vec<f32> = (0..now.nrows() as u32).into_par_iter().map(total_of).collect();
        for step in 1..=STEPS {
            let arcs = |vertex| self.vertex_arcs(vertex);
            sparse::add_product(&mut next, |_, sum| sum.fill(0.0), arcs, now.view());
            let rows = next.outer_iter_mut().into_par_iter().zip(&totals);
            rows.for_each(|(mut sum, &total)| sum /= total);
            std::mem::swap(&mut now, &mut next);
            sum.scaled_add(
                RESTART * (1.0 - RESTART).powi(step as i32),
                &now.slice_axis(Axis(0), (..nodes).into()),
            );
        }
        sum
    }

    /// Every node's closeness to each of `medoids`.
    pub fn columns(&self, medoids: &[usize]) -> Array2<f32> {
        let shape = (self.graph.node_count(), medoids.len());
        self.closeness(&Array2::from_shape_fn(shape, |(node, at)| f32::from(medoids[at] == node)))
    }

    /// For each node and cluster, the members' total closeness to the node. The walk is
    /// reversible, so this too is a product with R.
    fn attraction(&self, clusters: &[u32], k: usize) -> Array2<f32> {
        let strengths = self.strengths();
        let share = |(node, cluster): (usize, usize)| {
            f32::from(clusters[node] as usize == cluster) / strengths[node]
        };
        self.closeness(&Array2::from_shape_fn((clusters.len(), k), share))
            * &strengths.insert_axis(Axis(1))
    }

    /// Each in turn is the candidate that adds most to the nodes' closeness to their medoids.
    fn first_medoids(&self, k: usize, seed: u64) -> Vec<usize> {
        let nodes = self.graph.node_count();
        let density = self.attraction(&vec![0; nodes], 1);
        let mut candidates = Vec::from_iter(0..nodes);
        candidates.sort_by(|&a, &b| density[(b, 0)].total_cmp(&density[(a, 0)]));
        candidates.truncate(2 * k);
        candidates.extend(index::sample(
            &mut sequence(seed, Purpose::Baselines, 0),
            nodes,
            nodes.min(2 * k + SPARE_CANDIDATES),
        ));
        candidates.sort_unstable();
        candidates.dedup();
        let columns = self.columns(&candidates).t().as_standard_layout().into_owned();
        let (mut best, mut medoids) = (Array1::<f32>::zeros(nodes), Vec::new());
        for _ in 0..k {
            let gain = |(column, node): (ArrayView1<'_, f32>, &usize)| {
                let gains = column.iter().zip(&best).map(|(closeness, best)| closeness - best);
                if medoids.contains(node) { -1.0 } else { gains.map(|gain| gain.max(0.0)).sum() }
            };
            let gains: Vec<f32> =
                columns.outer_iter().into_par_iter().zip(&candidates).map(gain).collect();
            let chosen = highest(gains).0;
            best.zip_mut_with(&columns.row(chosen), |best, closeness| *best = best.max(*closeness));
            medoids.push(candidates[chosen]);
        }
        medoids
    }

    /// A member votes for each attribute in which it agrees with its medoid. The weights move
    /// half way to the votes' shares.
    fn vote(&mut self, clusters: &[u32], medoids: &[usize]) {
        let mut votes = vec![0.0; self.weights.len()];
        for (row, &cluster) in self.values.rows.rows().zip(clusters) {
            if cluster == MISSING {
                continue;
            }
            let central = self.values.rows.row(medoids[cluster as usize] as NodeId);
            for &(value, share) in row {
                if let Ok(index) = central.binary_search_by_key(&value, |&(value, _)| value) {
                    let (_, medoid_share) = central[index];
                    votes[self.values.attribute_of(value)] += f64::from(share.min(medoid_share));
                }
            }
        }
        let mean = votes.iter().sum::<f64>() / votes.len() as f64;
        for (weight, votes) in self.weights.iter_mut().zip(votes).filter(|_| mean > 0.0) {
            *weight = weight.midpoint((votes / mean) as f32);
        }
    }

    /// A node beyond the reach of all walks joins the cluster that is the fewest links away.
    fn spread(&self, clusters: &mut [u32]) {
        let links = &self.graph.links;
        let mut placed =
            VecDeque::from_iter(links.nodes().filter(|&node| clusters[node as usize] != MISSING));
        while let Some(node) = placed.pop_front() {
            for &other in links.neighbours(node) {
                if clusters[other as usize] == MISSING {
                    clusters[other as usize] = clusters[node as usize];
                    placed.push_back(other);
                }
            }
        }
    }

    /// Starts from equal weights, and leaves those of the last vote.
    pub fn cluster(&mut self, k: usize, seed: u64, observer: &dyn Observer) -> Result<Baseline> {
        self.weights.fill(1.0);
        let (mut medoids, mut round) = (self.first_medoids(k, seed), 0);
        loop {
            observer.proceed()?;
            let columns = self.columns(&medoids);
            let nearest = |row: ArrayView1<'_, f32>| match highest(row.iter().copied()) {
                (_, 0.0) => (MISSING, 1.0 / k as f32),
                (cluster, closeness) => (cluster as u32, closeness / row.sum()),
            };
            let (mut clusters, confidences): (Vec<_>, Vec<_>) =
                columns.outer_iter().map(nearest).unzip();
            (0..).zip(&medoids).for_each(|(cluster, &medoid)| clusters[medoid] = cluster);
            self.spread(&mut clusters);
            let attraction = self.attraction(&clusters, k);
            let central = |cluster: usize| {
                let members =
                    (0..clusters.len()).filter(|&node| clusters[node] as usize == cluster);
                best(members, |&node| attraction[(node, cluster)]).expect("its medoid is a member")
            };
            let earlier_medoids = std::mem::replace(&mut medoids, (0..k).map(central).collect());
            let earlier_weights = self.weights.clone();
            self.vote(&clusters, &medoids);
            round += 1;
            let is_settled = medoids == earlier_medoids
                && self.weights.iter().zip(earlier_weights).all(|(a, b)| (a - b).abs() < 0.01);
            if is_settled || round == ROUNDS {
                // The medoids' densities would otherwise drown the differences between nodes.
                let mut vectors = columns.mapv(f32::sqrt) * (columns.nrows() as f32).sqrt();
                dense::normalise(&mut vectors);
                return Ok(Baseline { clusters, confidences, vectors });
            }
        }
    }
}

/// The log-likelihood that the links and the attributes gain by a partition. Each pair of clusters has
/// its own rate, so links that join unlike nodes count too. The nodes without a cluster are one more.
fn likelihood(graph: &Graph, clusters: &[u32], k: usize) -> f64 {
    let clusters = Vec::from_iter(clusters.iter().map(|&cluster| cluster.min(k as u32)));
    let draws = graph.attributes.used().map(|attribute| attribute.shared_draws(clusters.len()));
    let of_values: f64 = draws.map(|draws| gain_of_values(&draws, &clusters, k + 1)).sum();
    let blocks = Network::of_links(&graph.links).aggregated(&Partition { clusters, k: k + 1 });
    let between = blocks.edges().map(|(pair, weight)| (pair, f64::from(weight), 1.0));
    let inside = blocks.nodes().map(|cluster| ([cluster; 2], blocks.loop_weight(cluster), 0.5));
    let gain = |(pair, weight, share)| share * gain_of_rate(weight, blocks.by_chance(pair));
    of_values + between.chain(inside).map(gain).sum::<f64>()
}

/// With every link as heavy as an attribute, the links alone decide in all but the sparsest graphs,
/// and the vote cannot change that. So lighter links are tried too, and the likeliest partition wins.
pub fn sa_cluster(graph: &Graph, k: usize, seed: u64, observer: &dyn Observer) -> Result<Baseline> {
    let mut augmented = Augmented::new(graph);
    let vertices = (graph.node_count() + augmented.values.rows.width()) as u64;
    crate::machine::check_memory(
        16 * vertices * (4 * k + SPARE_CANDIDATES) as u64,
        message!["Give a smaller ", Setting::K, "."],
    )?;
    let degree = 2.0 * graph.links.edge_count() as f32 / graph.node_count() as f32;
    let lighter = LIGHTER_LINKS
        .map(|weight| weight / degree)
        .into_iter()
        .filter(|&weight| weight < 1.0 && graph.attributes.count() > 0);
    let mut tries = Vec::new();
    for link_weight in [1.0].into_iter().chain(lighter) {
        augmented.link_weight = link_weight;
        let partition = augmented.cluster(k, seed, observer)?;
        tries.push((likelihood(graph, &partition.clusters, k), link_weight, partition));
    }
    let (_, link_weight, partition) =
        best(tries, |&(likelihood, ..)| likelihood).expect("there is a try");
    observer.note(format!(
        "in sa-cluster at k = {k}, a link weighs {} beside an attribute",
        rounded(link_weight.into())
    ));
    Ok(partition)
}
