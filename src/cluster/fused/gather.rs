//! Turns a graph and its views into the list of evidence, and finds the nodes that it cannot place.

use crate::cluster::evidence::{Draws, Evidence, Shape};
use crate::cluster::network::Network;
use crate::compute::rng::{Key, Purpose, unit};
use crate::graph::{Attribute, AttributeKind, Graph, NodeId, SparseRows};
use crate::views::{Views, has_two_mode_view};
use crate::weigh::{Variable, discounts};

/// A node's words count as about this many at most. They are far from independent evidence.
const MOST_WORDS: f32 = 32.0;
/// Of dense features, so many stand for all, each cut into so many even steps.
const MOST_QUANTITIES: usize = 32;
const STEPS: usize = 8;
/// An island is tiny if it has fewer nodes than this, no more than one cycle, and under a quarter
/// of the nodes of the largest component.
const TINY: usize = 10;

pub struct Gathered<'a> {
    pub evidence: Evidence<'a>,
    /// For each entry of the evidence's attributes, the index of its attribute among those in use.
    pub sources: Vec<usize>,
}

pub fn gather<'a>(graph: &Graph, views: &'a Views, seed: u64) -> Gathered<'a> {
    let (nodes, balance) = (graph.node_count(), &views.balance);
    let [link_weight, attribute_weight] =
        [1.0 - balance.attribute_weight, balance.attribute_weight]
            .map(|share| (2.0 * share).min(1.0));

    let (mut sources, mut variables, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (attribute, relevance)) in
        graph.attributes.used().zip(&balance.attributes).enumerate()
    {
        if relevance.weight > 0.0 {
            for (variable, draws) in draws_of(attribute, nodes, seed) {
                sources.push(index);
                variables.push(variable);
                rows.push(draws);
            }
        }
    }
    let discounts = discounts(&variables, link_weight > 0.0, seed);
    let weighted = |(rows, discount): (SparseRows, f64)| {
        Draws::new(rows.rows(), rows.width(), (attribute_weight * discount) as f32)
    };
    let attributes = rows.into_iter().zip(discounts).map(weighted).collect();

    let proposing = [&views.embedding].into_iter().chain(&views.proposers);
    let proposing = proposing.chain(views.columns(graph, seed)).collect();
    let links = Network::of_links(&graph.links);
    let joint = views
        .similar
        .as_ref()
        .map(|similar| links.joined_with(similar, balance.similar_weight(graph)));
    let nodes = graph.links.nodes().collect();
    let shape = match joint {
        Some(_) if graph.is_table_of_measurements() => Shape::Points,
        Some(_) if has_two_mode_view(graph) => Shape::TwoMode,
        _ => Shape::Graph,
    };
    Gathered {
        evidence: Evidence {
            nodes,
            links,
            link_weight,
            joint,
            shape,
            attributes,
            views: proposing,
        },
        sources,
    }
}

/// An attribute as one or more variables, each with the values that every node draws from it.
fn draws_of(attribute: Attribute<'_>, nodes: usize, seed: u64) -> Vec<(Variable, SparseRows)> {
    if attribute.kind() == AttributeKind::Column {
        return vec![(Variable::of_column(attribute, nodes), attribute.shared_draws(nodes))];
    }
    let quantities = attribute.quantities(nodes, MOST_QUANTITIES);
    if quantities.is_empty() {
        let (key, mut words) =
            (Key::new(seed, Purpose::Words, 0), SparseRows::new(attribute.width()));
        for node in 0..nodes as NodeId {
            let count = attribute.codes(node).count() as f32;
            let kept = attribute
                .codes(node)
                .filter(|&word| unit(key.draw(node, word)) * count < MOST_WORDS);
            words.push(kept.map(|word| (word, 1.0)));
        }
        return vec![(Variable::Several, words)];
    }
    let in_steps = |positions: Vec<f32>| {
        let mut steps = SparseRows::new(STEPS);
        for position in &positions {
            let step = ((position * STEPS as f32) as u32).min(STEPS as u32 - 1);
            steps.push((!position.is_nan()).then_some((step, 1.0)));
        }
        (Variable::Quantity(positions), steps)
    };
    quantities.into_iter().map(in_steps).collect()
}

/// The nodes that something places: those outside tiny islands, and those that share an island with
/// a node that has an attribute that counts.
pub fn placeable(evidence: &Evidence<'_>) -> Vec<NodeId> {
    let network = evidence.network();
    let islands = network.components();
    let sizes = islands.sizes();
    let degrees = Vec::from_iter(network.nodes().map(|node| network.arcs(node).len() as f64));
    let largest = sizes.iter().copied().max().unwrap_or(0);
    let is_sizeable = |(&size, arcs): (&usize, f64)| {
        size >= TINY || arcs > 2.0 * size as f64 || size > 1 && 4 * size >= largest
    };
    let mut is_placed = Vec::from_iter(sizes.iter().zip(islands.sums(&degrees)).map(is_sizeable));
    for node in network.nodes() {
        let has_values = evidence.attributes.iter().any(|draws| !draws.rows.row(node).is_empty());
        let is_seen = !evidence.views[0].is_zero(evidence.nodes[node as usize]);
        is_placed[islands.cluster_of(node) as usize] |= has_values && is_seen;
    }
    network.nodes().filter(|&node| is_placed[islands.cluster_of(node) as usize]).collect()
}
