//! BAGC (Xu, Ke, Wang, Cheng and Cheng, SIGMOD 2012): a Bayesian block model, with a Beta rate of
//! edges for each pair of clusters and a Dirichlet-categorical for each attribute. All priors are 1.
//!
//! Only the paper's abstract could be opened. These details are our own: updating one node at a
//! time, the three starts by k-means, an item or a feature as one draw, and halving the largest
//! clusters where some end up empty. The model knows no weights or degrees, so it tends to part
//! hubs from leaves.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use rayon::prelude::*;
use special::Gamma;

use super::Baseline;
use crate::best::{best, highest};
use crate::cluster::kmeans::{TRIES, kmeans};
use crate::compute::dense::{self, values_mut};
use crate::compute::softmax::softmax;
use crate::compute::sparse::add_row_product;
use crate::error::Result;
use crate::graph::{Graph, MISSING, NodeId, UnitVectors};
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::views::attribute_view;
use crate::views::map::spectral;

const MOST_ROUNDS: usize = 100;
/// The rounds end once the bound rises by less than this for each node.
const SETTLED: f64 = 1e-4;
const MOST_RANK: usize = 128;

/// Mean-field variational inference.
pub struct Inference<'a> {
    graph: &'a Graph,
    /// Each of a node's values is one draw.
    values: &'a UnitVectors,
    /// Each node's posterior of each cluster.
    pub beliefs: Array2<f64>,
}

/// The expected counts under the beliefs. With 1 added, they are the posteriors' parameters.
struct ExpectedCounts {
    sizes: Array1<f64>,
    /// For each value and cluster.
    values: Array2<f64>,
    /// For each two clusters, the pairs of nodes that have an edge, and that have none.
    edges: Array2<f64>,
    gaps: Array2<f64>,
}

/// The logarithm of a Dirichlet's normaliser after these counts, over that before.
fn log_evidence(counts: ArrayView1<'_, f64>) -> f64 {
    let ln_gamma = |count: f64| Gamma::ln_gamma(count).0;
    let size = counts.len() as f64;
    counts.iter().map(|count| ln_gamma(count + 1.0)).sum::<f64>() - ln_gamma(counts.sum() + size)
        + ln_gamma(size)
}

impl<'a> Inference<'a> {
    /// A node whose first cluster is not below `k` starts undecided.
    pub fn new(graph: &'a Graph, values: &'a UnitVectors, start: &[u32], k: usize) -> Self {
        let first = |(node, cluster): (usize, usize)| match start[node] as usize {
            first if first < k => f64::from(first == cluster),
            _ => 1.0 / k as f64,
        };
        Self { graph, values, beliefs: Array2::from_shape_fn((start.len(), k), first) }
    }

    fn values_of(&self, node: NodeId) -> impl Iterator<Item = usize> + use<'a> {
        let held = self.values.rows.row(node).iter().filter(|&&(_, amount)| amount > 0.0);
        held.map(|&(value, _)| value as usize)
    }

    /// The expected number of a node's neighbours in each cluster.
    fn around(&self, node: NodeId) -> Array1<f64> {
        let mut sum = Array1::zeros(self.beliefs.ncols());
        let neighbours = self.graph.links.neighbours(node).iter().map(|&other| (other, 1.0));
        add_row_product(values_mut(sum.view_mut()), neighbours, self.beliefs.view());
        sum
    }

    fn counts(&self) -> ExpectedCounts {
        let (beliefs, sizes) = (&self.beliefs, self.beliefs.sum_axis(Axis(0)));
        let (mut values, mut around) =
            (Array2::zeros((self.values.rows.width(), sizes.len())), Array2::zeros(beliefs.dim()));
        for (node, belief) in (0..).zip(beliefs.outer_iter()) {
            self.values_of(node).for_each(|value| values.row_mut(value).scaled_add(1.0, &belief));
            around.row_mut(node as usize).assign(&self.around(node));
        }
        let mut edges = beliefs.t().dot(&around);
        let pairs = &sizes.view().insert_axis(Axis(1)) * &sizes - beliefs.t().dot(beliefs);
        let mut gaps = (pairs - &edges).mapv_into(|count| count.max(0.0));
        // Within a cluster, each pair was counted from both ends.
        edges.diag_mut().mapv_inplace(|count| count / 2.0);
        gaps.diag_mut().mapv_inplace(|count| count / 2.0);
        ExpectedCounts { sizes, values, edges, gaps }
    }

    /// Updates the posteriors of the rates and shares, and then each node's beliefs in turn. Each
    /// update maximises the bound, so that never falls. Returns the bound before the nodes' turn.
    pub fn round(&mut self) -> f64 {
        let counts = self.counts();
        let bound = self.bound(&counts);
        let ExpectedCounts { mut sizes, values, edges, gaps } = counts;
        let expected_log = |count: f64, total: f64| (count + 1.0).digamma() - total.digamma();
        let of_sizes = sizes.mapv(|size| (size + 1.0).digamma());
        let mut of_values = values.clone();
        for part in self.values.parts.iter().map(|part| part.start as usize..part.end as usize) {
            let totals = values
                .slice(s![part.clone(), ..])
                .sum_axis(Axis(0))
                .mapv(|total| (total + part.len() as f64).digamma());
            of_values
                .slice_mut(s![part, ..])
                .zip_mut_with(&totals, |count, total| *count = (*count + 1.0).digamma() - total);
        }
        let of_gaps = ndarray::Zip::from(&gaps)
            .and(&edges)
            .map_collect(|&gaps, &edges| expected_log(gaps, gaps + edges + 2.0));
        let of_edges = (&edges + 1.0).mapv(f64::digamma) - (&gaps + 1.0).mapv(f64::digamma);
        for node in self.graph.links.nodes() {
            sizes -= &self.beliefs.row(node as usize);
            let mut logits = of_gaps.dot(&sizes) + of_edges.dot(&self.around(node)) + &of_sizes;
            self.values_of(node).for_each(|value| logits += &of_values.row(value));
            softmax(logits.view_mut());
            sizes += &logits;
            self.beliefs.row_mut(node as usize).assign(&logits);
        }
        bound
    }

    /// The variational lower bound on the log-likelihood, with the posteriors at their best.
    fn bound(&self, ExpectedCounts { sizes, values, edges, gaps }: &ExpectedCounts) -> f64 {
        let parts = self.values.parts.iter().filter(|part| !part.is_empty());
        let of_part = |part: &Range<u32>| {
            let counts = values.slice(s![part.start as usize..part.end as usize, ..]);
            counts.columns().into_iter().map(log_evidence).sum::<f64>()
        };
        let blocks = edges.indexed_iter().filter(|((a, b), _)| a <= b);
        log_evidence(sizes.view())
            + parts.map(of_part).sum::<f64>()
            + blocks.map(|(at, &edges)| log_evidence((&[edges, gaps[at]]).into())).sum::<f64>()
            - self.beliefs.iter().map(|belief| belief * belief.max(1e-300).ln()).sum::<f64>()
    }
}

fn note_what_is_lost(graph: &Graph, observer: &dyn Observer) {
    if graph.links.weights().is_some() {
        observer.note("bagc takes no notice of the edges' weights");
    }
    let mut features =
        graph.attributes.features.iter().flat_map(|features| features.rows.rows().flatten());
    if features.any(|&(_, value)| value != 1.0) {
        observer.note("bagc sees only whether a feature is above 0, not its value");
    }
}

/// Starts from k-means on the links, on the attributes and on both; the highest bound wins.
pub fn bagc(graph: &Graph, k: usize, seed: u64, observer: &dyn Observer) -> Result<Baseline> {
    let (nodes, values) = (graph.node_count(), graph.attributes.unit_vectors(graph.node_count()));
    let cells = (nodes + values.rows.width() + 3 * k) * k + 100 * nodes;
    crate::machine::check_memory(48 * cells as u64, message!["Give a smaller ", Setting::K, "."])?;
    note_what_is_lost(graph, observer);
    let mut views = vec![spectral(&graph.links, k.clamp(2, MOST_RANK), seed, observer)?];
    if !values.parts.is_empty() {
        views.push(attribute_view(graph, &vec![1.0; values.parts.len()], seed));
        views.push(dense::join(
            &[(views[0].view(), 1.0), (views[1].view(), 1.0)],
            MOST_RANK.min(views[0].ncols() + views[1].ncols()),
        ));
    }
    let infer = |view: &Array2<f32>| {
        let mut inference = Inference::new(graph, &values, &kmeans(view.view(), k, TRIES, seed), k);
        let mut bound = f64::MIN;
        for _ in 0..MOST_ROUNDS {
            observer.proceed()?;
            let earlier = std::mem::replace(&mut bound, inference.round());
            if bound - earlier < SETTLED * nodes as f64 {
                break;
            }
        }
        Ok((bound, inference))
    };
    let found: Vec<_> = views.par_iter().map(infer).collect::<Result<_>>()?;
    let (_, inference) = best(found, |&(bound, _)| bound).expect("there is a start");
    let surest = inference.beliefs.outer_iter().map(|row| highest(row.iter().copied()));
    let (mut clusters, mut confidences): (Vec<_>, Vec<_>) =
        surest.map(|(cluster, belief)| (cluster as u32, belief as f32)).unzip();
    for node in graph.links.nodes() {
        if graph.links.degree(node) == 0 && inference.values_of(node).next().is_none() {
            (clusters[node as usize], confidences[node as usize]) = (MISSING, 1.0 / k as f32);
        }
    }
    Ok(Baseline { clusters, confidences, vectors: views.pop().expect("there is a view") })
}
