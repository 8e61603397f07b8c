//! Finds columns that repeat each other, such as a country and its currency, so that they count once.

use rand::seq::index;
use rayon::prelude::*;

use super::relevance::{Assortativity, Moments};
use crate::compute::rng::{Purpose, sequence};
use crate::graph::{Attribute, MISSING, NodeId, Values, on_half_circle};

const SAMPLE_NODES: usize = 4096;
/// A variable is compared with so many on either side of it, which keeps wide tables cheap.
const NEIGHBOURS: usize = 32;
/// One variable is all but a copy of another if it tells this much of it.
const COPY: f64 = 0.95;

/// One value for each node.
pub enum Variable {
    Categories(Vec<u32>),
    /// Positions from 0 to 1, or NaN.
    Quantity(Vec<f32>),
    /// Lists or words, which are not compared.
    Several,
}

impl Variable {
    pub fn of_column(attribute: Attribute<'_>, nodes: usize) -> Self {
        let values = attribute.column().map(|column| column.values);
        match (values.and_then(Values::scaled), values) {
            (Some(positions), _) => Self::Quantity(positions),
            (None, Some(Values::Lists(_)) | None) => Self::Several,
            (None, Some(_)) => Self::Categories(
                (0..nodes as NodeId)
                    .map(|node| attribute.codes(node).next().unwrap_or(MISSING))
                    .collect(),
            ),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Categories(codes) => codes.len(),
            Self::Quantity(positions) => positions.len(),
            Self::Several => 0,
        }
    }

    /// Its values for these nodes.
    fn among(&self, nodes: &[usize]) -> Sampled {
        match self {
            Self::Categories(codes) => {
                Sampled::Categories(nodes.iter().map(|&node| codes[node]).collect())
            }
            Self::Quantity(positions) => Sampled::Points(
                nodes.iter().map(|&node| on_half_circle(positions[node].clamp(0.0, 1.0))).collect(),
            ),
            Self::Several => Sampled::Categories(vec![MISSING; nodes.len()]),
        }
    }
}

/// A variable's values in a sample of the nodes, ready to be compared many times.
enum Sampled {
    Categories(Vec<u32>),
    /// NaN if missing.
    Points(Vec<[f32; 2]>),
}

impl Sampled {
    /// 1 for equal values; `None` if one is missing.
    #[inline]
    fn likeness(&self, [a, b]: [usize; 2]) -> Option<f64> {
        match self {
            Self::Categories(codes) => (codes[a] != MISSING && codes[b] != MISSING)
                .then(|| f64::from(codes[a] == codes[b])),
            Self::Points(points) => {
                let cosine = points[a][0] * points[b][0] + points[a][1] * points[b][1];
                (!cosine.is_nan()).then(|| if points[a] == points[b] { 1.0 } else { cosine.into() })
            }
        }
    }

    /// Pairs of so many nodes whose values are equal, or next to each other.
    fn alike_pairs(&self, nodes: usize) -> Vec<[usize; 2]> {
        let mut sorted =
            Vec::from_iter((0..nodes).filter(|&node| self.likeness([node; 2]).is_some()));
        match self {
            Self::Categories(codes) => sorted.sort_by_key(|&node| codes[node]),
            Self::Points(points) => sorted.sort_by(|&a, &b| points[b][1].total_cmp(&points[a][1])),
        }
        let pairs = sorted.windows(2).map(|pair| [pair[0], pair[1]]);
        pairs.filter(|&pair| self.likeness(pair) > Some(0.0)).collect()
    }
}

/// For each variable, the others that repeat it, and how much: the share of one of the two that
/// the other tells, whichever is more.
fn overlaps(variables: &[Variable], seed: u64) -> Vec<Vec<(usize, f64)>> {
    let nodes = variables.iter().map(Variable::len).max().unwrap_or(0);
    let count = SAMPLE_NODES.min(nodes);
    let sample = index::sample(&mut sequence(seed, Purpose::Relevance, 2), nodes, count).into_vec();
    let prepare = |variable: &Variable| {
        let values = variable.among(&sample);
        let random = (1..=4).flat_map(|gap| (gap..count).map(move |node| [node - gap, node]));
        let by_chance = Moments::of(random.filter_map(|pair| values.likeness(pair)));
        (values.alike_pairs(count), by_chance, values)
    };
    let prepared: Vec<_> = variables.par_iter().map(prepare).collect();
    let told = |by: usize, of: usize| {
        let ((alike, ..), (_, by_chance, values)) = (&prepared[by], &prepared[of]);
        let likenesses = Moments::of(alike.iter().filter_map(|&pair| values.likeness(pair)));
        let measure = Assortativity::between(likenesses, *by_chance);
        if measure.is_significant { measure.value.max(0.0) } else { 0.0 }
    };
    let with_earlier = |index: usize| {
        let earlier = index.saturating_sub(NEIGHBOURS)..index;
        earlier.map(|other| (other, told(index, other).max(told(other, index)))).collect()
    };
    let mut all: Vec<Vec<_>> = (0..variables.len()).into_par_iter().map(with_earlier).collect();
    for index in 0..all.len() {
        for (other, overlap) in all[index].clone() {
            all[other].push((index, overlap));
        }
    }
    all
}

/// What each variable's evidence is multiplied by: 1 / n for each of n copies. Variables that merely
/// follow the same groups overlap far less, and count almost in full. Where the links do not count,
/// the agreement of variables is all the evidence there is, and only copies are discounted.
pub fn discounts(variables: &[Variable], links_count: bool, seed: u64) -> Vec<f64> {
    let discount = |overlaps: Vec<(usize, f64)>| {
        let counted =
            overlaps.into_iter().filter(|&(_, overlap)| links_count || overlap > 1.0 - 1e-9);
        (1.0 + counted.map(|(_, overlap)| overlap * overlap).sum::<f64>()).recip()
    };
    overlaps(variables, seed).into_iter().map(discount).collect()
}

/// For each variable, whether it tells nothing of any other.
pub fn are_lone(variables: &[Variable], seed: u64) -> Vec<bool> {
    let is_lone = |overlaps: Vec<(usize, f64)>| overlaps.iter().all(|&(_, overlap)| overlap == 0.0);
    overlaps(variables, seed).into_iter().map(is_lone).collect()
}

/// For each variable, the first that it is all but a copy of, which may be itself.
pub fn originals(variables: &[Variable], seed: u64) -> Vec<usize> {
    let original = |(index, overlaps): (usize, Vec<(usize, f64)>)| {
        overlaps
            .into_iter()
            .filter(|&(_, overlap)| overlap >= COPY)
            .map(|(other, _)| other)
            .fold(index, usize::min)
    };
    overlaps(variables, seed).into_iter().enumerate().map(original).collect()
}
