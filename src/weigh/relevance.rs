//! Whether each attribute has anything to do with the links, and whether the links say anything.

use rayon::prelude::*;

use crate::compute::rng::{Key, Purpose, below, unit};
use crate::graph::{Attribute, Csr, Encoder, Graph, NodeId};

const MOST_PAIRS: usize = 200_000;
/// An attribute is related to the links if it passes chance by this many standard errors.
const STANDARD_ERRORS: f64 = 3.5;
/// Cosines in single precision differ by this much where they should be equal.
const ROUNDING: f64 = 1e-6;
/// A first look compares about so many entries. More follow until one passes chance by so many standard errors.
const FIRST_ENTRIES: usize = 1 << 19;
const NO_DOUBT: f64 = 7.0;
const STRUCTURE_ROUNDS: usize = 120;
/// The test ends after so many rounds if the second eigenvalue is then so many times its bound.
const EARLY_ROUNDS: usize = 24;
const FAR_ABOVE: f64 = 1.1;
/// A graph whose walks branch less than this has hardly any cycles.
const LEAST_BRANCHING: f64 = 1.2;
/// The edges for each node in a forest whose trees have four nodes on average.
const LARGE_TREES: f64 = 0.75;

/// How much more alike linked nodes are than the ends of two different edges.
#[derive(Clone, Copy, Debug)]
pub struct Assortativity {
    /// 0 by chance, and 1 if linked nodes are always equal.
    pub value: f64,
    pub is_significant: bool,
}

/// The edges that weigh more than the median, if they are a tenth of all. In a dense weighted
/// graph, they are where the structure is.
pub fn heavy_links(links: &Csr) -> Option<Csr> {
    let mut weights = links.weights().filter(|all| !all.is_empty())?.to_vec();
    let (_, &mut median, _) = weights.select_nth_unstable_by(links.edge_count(), f64::total_cmp);
    let heavy: Vec<_> =
        links.edges().filter(|&(_, _, weight)| weight > median).map(|(a, b, _)| [a, b]).collect();
    (10 * heavy.len() >= links.edge_count()).then(|| Csr::from_pairs(links.node_count(), heavy))
}

impl Assortativity {
    /// From the likeness of the pairs in question, and that of random pairs.
    pub fn between(pairs: Moments, random: Moments) -> Self {
        Self::with_margin(pairs, random).0
    }

    /// Also returns the standard errors between the two.
    fn with_margin(pairs: Moments, random: Moments) -> (Self, f64) {
        let error = (random.variance.max(pairs.variance) / pairs.count
            + random.variance / random.count)
            .sqrt();
        let value = (pairs.mean - random.mean) / (1.0 - random.mean);
        let measured = Self {
            value: if value.is_finite() { value } else { 0.0 },
            is_significant: value.is_finite()
                && (pairs.mean - random.mean).abs() > STANDARD_ERRORS * error + ROUNDING,
        };
        (measured, ((pairs.mean - random.mean).abs() - ROUNDING) / error)
    }
}

/// One for each of a graph's `attributes`, along some of its `links`.
pub fn assortativities(
    graph: &Graph,
    attributes: Vec<Attribute<'_>>,
    links: &Csr,
    seed: u64,
) -> Vec<Assortativity> {
    if links.edge_count() == 0 {
        return vec![Assortativity { value: 0.0, is_significant: false }; attributes.len()];
    }
    let key = Key::new(seed, Purpose::Relevance, 0);
    let stride = links.edge_count().div_ceil(MOST_PAIRS).max(1);
    let edges: Vec<_> = links.edges().step_by(stride).map(|(a, b, _)| (a, b)).collect();
    let beyond = |(number, &(a, b)): (u32, &(NodeId, NodeId))| {
        [(a, b), (b, a)].map(|(from, through)| {
            let others = links.neighbours(through);
            (from, others[below(key.draw(number, 2), others.len() as u32) as usize])
        })
    };
    let two_steps_apart =
        Vec::from_iter((0..).zip(&edges).flat_map(beyond).filter(|(a, b)| a != b));
    let any_end = |pair: u32, draw: u32| {
        links.targets()[below(key.draw(pair, draw), links.targets().len() as u32) as usize]
    };
    let pair_count = (16 * edges.len()).clamp(20_000, MOST_PAIRS);
    let pairs = (0..pair_count as u32).map(|pair| (any_end(pair, 0), any_end(pair, 1)));
    // Nodes two steps apart are of one kind, and so must those be that they are compared with.
    let are_comparable =
        |a, b| graph.two_mode.as_ref().is_none_or(|two_mode| two_mode.side(a) == two_mode.side(b));
    let pairs = Vec::from_iter(pairs.filter(|&(a, b)| a != b && are_comparable(a, b)));
    let measure = |attribute| {
        let rows = Encoder::fit(attribute, graph.node_count()).likeness_rows();
        let likeness = |&(a, b): &(NodeId, NodeId)| cosine(rows.row(a), rows.row(b));
        // On a two-sided graph, a column of one side is never at both ends of an edge.
        let is_at_both_ends =
            graph.two_mode.is_none() && edges.iter().any(|edge| likeness(edge).is_some());
        let near = if is_at_both_ends { &edges } else { &two_steps_apart };
        // Long rows are slow to compare, and a few of their pairs mostly leave no doubt.
        let mut step = (near.len() * rows.entry_count() / rows.row_count() / FIRST_ENTRIES).max(1);
        loop {
            let [near, random] = [near, &pairs].map(|pairs| {
                let some = pairs.par_iter().step_by(step).with_min_len(256);
                Moments::of(some.map(likeness).collect::<Vec<_>>().into_iter().flatten())
            });
            let (measured, errors) = Assortativity::with_margin(near, random);
            if step == 1 || errors > NO_DOUBT {
                return measured;
            }
            step = step.div_ceil(3);
        }
    };
    attributes.into_par_iter().map(measure).collect()
}

/// Of two sorted rows of unit length; `None` if either is empty.
fn cosine(mut a: &[(u32, f32)], mut b: &[(u32, f32)]) -> Option<f64> {
    let mut sum = (!a.is_empty() && !b.is_empty()).then_some(0.0)?;
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        sum += if x.0 == y.0 { f64::from(x.1 * y.1) } else { 0.0 };
        (a, b) = (&a[usize::from(x.0 <= y.0)..], &b[usize::from(y.0 <= x.0)..]);
    }
    Some(sum)
}

#[derive(Clone, Copy)]
pub struct Moments {
    count: f64,
    mean: f64,
    variance: f64,
}

impl Moments {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let (count, sum, squares) = values
            .fold((0.0, 0.0, 0.0), |(n, sum, squares), x| (n + 1.0, sum + x, squares + x * x));
        Self {
            count,
            mean: sum / count,
            variance: (squares / count - (sum / count).powi(2)).max(0.0),
        }
    }
}

/// Whether the links hold groups, as a random graph's do not. In one, the second eigenvalue
/// of the non-backtracking walk is at most the square root of the first. That cannot tell in a
/// graph with hardly any cycles, which counts as structured if it joins most nodes into large trees.
pub fn has_structure(links: &Csr, seed: u64) -> bool {
    let key = Key::new(seed, Purpose::Relevance, 1);
    let start = |node: NodeId| [1.0, f64::from(unit(key.draw(node, 0))) - 0.5];
    // For each node, two vectors: now, and one round ago. Orthogonal iteration gives their growth.
    let mut now: Vec<[f64; 2]> = links.nodes().map(start).collect();
    let (mut before, mut log_lengths): (Vec<[f64; 2]>, _) = (vec![[0.0; 2]; now.len()], Vec::new());
    // A finite random graph overshoots the bound, and a small one by more.
    let margin = 1.03 + (links.node_count() as f64).sqrt().recip();
    // Links that join two sides give an eigenvalue far below 0, which a walk that may stay does not notice.
    let onward = links
        .nodes()
        .map(|node| (links.degree(node) * links.degree(node).saturating_sub(1)) as f64);
    let stay = onward.sum::<f64>() / links.targets().len() as f64 / 2.0;
    loop {
        let step = |node: NodeId| {
            let add =
                |sum: [f64; 2], &other: &NodeId| [0, 1].map(|at| sum[at] + now[other as usize][at]);
            let around = links.neighbours(node).iter().fold([0.0; 2], add);
            let backward = links.degree(node).saturating_sub(1) as f64;
            let (now, before) = (now[node as usize], before[node as usize]);
            let next = [0, 1].map(|at| around[at] - backward * before[at] + stay * now[at]);
            (next, [0, 1].map(|at| now[at] + stay * before[at]))
        };
        (now, before) = links.nodes().into_par_iter().with_min_len(1024).map(step).unzip();
        let [first, overlap, second] = now
            .iter()
            .chain(&before)
            .fold([0.0; 3], |sums, [a, b]| [sums[0] + a * a, sums[1] + a * b, sums[2] + b * b]);
        let lengths = [first.sqrt(), (second - overlap * overlap / first).sqrt()];
        let (scales, along) = (lengths.map(f64::recip), overlap / first);
        for [a, b] in now.iter_mut().chain(&mut before) {
            (*a, *b) = (*a * scales[0], (*b - along * *a) * scales[1]);
        }
        log_lengths.push(lengths.map(f64::ln));

        let later = &log_lengths[log_lengths.len() / 2..];
        let growth = |at: usize| {
            (later.iter().map(|logs| logs[at]).sum::<f64>() / later.len() as f64).exp() - stay
        };
        let (branches, bound) = (growth(0) > LEAST_BRANCHING, margin * growth(0).sqrt());
        if log_lengths.len() >= EARLY_ROUNDS && branches && growth(1) > FAR_ABOVE * bound {
            return true;
        } else if log_lengths.len() == STRUCTURE_ROUNDS {
            let is_like_random = growth(1) <= bound;
            let has_large_trees =
                links.edge_count() as f64 >= LARGE_TREES * links.node_count() as f64;
            return if branches { !is_like_random } else { has_large_trees };
        }
    }
}
