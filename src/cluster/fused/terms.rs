//! Turns a graph's links and attributes into the terms of the evidence.

use ndarray::Array2;
use rayon::prelude::*;

use crate::cluster::evidence::{DrawKind, Draws, Evidence};
use crate::cluster::network::Network;
use crate::compute::dense;
use crate::compute::rng::{Key, Purpose, below, spaced, unit};
use crate::graph::{Attribute, AttributeKind, Graph, NodeId, SparseRows};
use crate::weigh::{Balance, Variable, discounts};

/// A node's features count as about this many draws at most. They are far from independent evidence.
const MOST_DRAWS: usize = 32;
/// Dense features are cut into so many even steps.
const STEPS: usize = 8;

pub struct Terms {
    pub evidence: Evidence,
    /// For each of the evidence's attributes, its index among those in use.
    pub sources: Vec<usize>,
    /// If the links do not count, and quantities do: a row of them for each node.
    pub measurements: Option<Array2<f32>>,
}

pub fn terms(graph: &Graph, balance: &Balance, seed: u64) -> Terms {
    let nodes = graph.node_count();
    let [link_weight, attribute_weight] =
        [1.0 - balance.attribute_weight, balance.attribute_weight]
            .map(|share| (2.0 * share).min(1.0));
    let weights = balance.attributes.iter().map(|relevance| relevance.weight);
    let counted =
        graph.attributes.used().enumerate().zip(weights).filter(|&(_, weight)| weight > 0.0);

    let (mut sources, mut variables, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    let mut measured = Vec::new();
    for ((index, attribute), _) in counted {
        let most = if link_weight > 0.0 { MOST_DRAWS } else { usize::MAX };
        let quantities = attribute.quantities(nodes, most);
        for (variable, draws) in draws_of(attribute, &quantities, nodes, seed) {
            sources.push(index);
            variables.push(variable);
            rows.push(draws);
        }
        measured.extend(quantities.into_iter().filter(|_| link_weight == 0.0));
    }
    let discounts = discounts(&variables, link_weight > 0.0, seed);
    let weighted = |((rows, discount), variable): ((SparseRows, f64), &Variable)| {
        let kind = match variable {
            Variable::Quantity(_) if link_weight == 0.0 => DrawKind::Measurements,
            Variable::Several => DrawKind::Words,
            Variable::Quantity(_) | Variable::Categories(_) => DrawKind::Values,
        };
        Draws::new(&rows, (attribute_weight * discount) as f32, kind)
    };
    let attributes = rows.into_iter().zip(discounts).zip(&variables).map(weighted).collect();
    let links = Network::of_links(&graph.links).with_hubs_damped();
    Terms {
        evidence: Evidence { links, link_weight, attributes },
        sources,
        measurements: (!measured.is_empty()).then(|| side_by_side(&measured, seed)),
    }
}

/// An attribute as one or more variables, each with the values that every node draws from it.
fn draws_of(
    attribute: Attribute<'_>,
    quantities: &[Vec<f32>],
    nodes: usize,
    seed: u64,
) -> Vec<(Variable, SparseRows)> {
    if attribute.kind() == AttributeKind::Column {
        return vec![(Variable::of_column(attribute, nodes), attribute.shared_draws(nodes))];
    }
    if quantities.is_empty() {
        let (key, mut words) =
            (Key::new(seed, Purpose::Words, 0), SparseRows::new(attribute.width()));
        for node in 0..nodes as NodeId {
            let count = attribute.codes(node).count() as f32;
            let kept = attribute
                .codes(node)
                .filter(|&word| unit(key.draw(node, word)) * count < MOST_DRAWS as f32);
            words.push(kept.map(|word| (word, 1.0)));
        }
        return vec![(Variable::Several, words)];
    }
    let in_steps = |positions: &Vec<f32>| {
        let mut steps = SparseRows::new(STEPS);
        for position in positions {
            let step = ((position * STEPS as f32) as u32).min(STEPS as u32 - 1);
            steps.push((!position.is_nan()).then_some((step, 1.0)));
        }
        (Variable::Quantity(positions.clone()), steps)
    };
    quantities.iter().step_by(quantities.len().div_ceil(MOST_DRAWS)).map(in_steps).collect()
}

/// Neither rounding nor empty cells may leave gaps or heaps that look like groups. So each value is
/// blurred by its quantity's smallest step, and an empty cell takes some other node's value.
fn side_by_side(quantities: &[Vec<f32>], seed: u64) -> Array2<f32> {
    let (nodes, key) = (quantities[0].len(), Key::new(seed, Purpose::Words, 1));
    let sampled = spaced(nodes, 1024);
    let known = |positions: &Vec<f32>| {
        let mut known = Vec::from_iter(sampled.iter().map(|&node| positions[node as usize]));
        known.retain(|position| !position.is_nan());
        known.sort_unstable_by(f32::total_cmp);
        let steps = known.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
        (steps.reduce(f32::min).unwrap_or(0.0), known)
    };
    let known: Vec<_> = quantities.par_iter().map(known).collect();
    dense::from_blocks(nodes, quantities.len(), |nodes, mut block| {
        for (column, (positions, (step, known))) in quantities.iter().zip(&known).enumerate() {
            for (node, value) in nodes.clone().zip(block.column_mut(column)) {
                let random = |draw| key.draw(node as u32, 2 * column as u32 + draw);
                let other = || known.get(below(random(0), known.len() as u32) as usize).copied();
                let position = Some(positions[node]).filter(|position| !position.is_nan());
                *value = position.or_else(other).unwrap_or(0.0) + step * unit(random(1));
            }
        }
    })
}
