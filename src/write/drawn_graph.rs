//! A run's graph as Gephi and Cytoscape are to draw it.

use super::results;
use crate::graph::{Csr, Graph, NodeId};
use crate::model::Outcome;
use crate::picture::{Atlas, Colours};

/// The distance between neighbouring nodes, were they spread evenly. Those tools draw a node about 10 wide.
const SPACING: f32 = 40.0;

pub struct DrawnGraph<'a> {
    pub outcome: &'a Outcome,
    pub graph: &'a Graph,
    places: [Vec<f32>; 2],
    colours: Option<Colours>,
    /// The edges of each type; or all, without a type.
    layers: Vec<EdgeLayer<'a>>,
}

struct EdgeLayer<'a> {
    name: Option<&'a str>,
    links: &'a Csr,
    outward: Option<&'a [f64]>,
}

pub struct Edge<'a> {
    pub ends: [NodeId; 2],
    pub weight: f64,
    pub layer: Option<&'a str>,
}

impl<'a> DrawnGraph<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let graph = &*outcome.model.graph;
        let mut layers = Vec::from_iter(graph.layers.iter().map(|layer| EdgeLayer {
            name: Some(&layer.name),
            links: &layer.links,
            outward: layer.outward.as_deref(),
        }));
        if layers.is_empty() {
            let outward = graph.outward.as_deref();
            layers.push(EdgeLayer { name: None, links: &graph.links, outward });
        }
        let (places, atlas) =
            rayon::join(|| results::places(&outcome.model), || Atlas::of(outcome));
        Self { outcome, graph, places, colours: atlas.map(|atlas| atlas.colours), layers }
    }

    /// Around the origin.
    pub fn position(&self, node: NodeId) -> [f32; 2] {
        let side = SPACING * (self.graph.node_count() as f32).sqrt();
        self.places.each_ref().map(|along| side * (along[node as usize] - 0.5))
    }

    pub fn size(&self, node: NodeId) -> f32 {
        4.0 + 2.0 * (self.graph.links.degree(node) as f32).ln_1p()
    }

    /// Its cluster's in the report, as `#rrggbb`.
    pub fn colour(&self, node: NodeId) -> Option<&str> {
        Some(self.colours.as_ref()?.of(self.outcome.model.clustering()?.number(node)))
    }

    pub fn red_green_blue(&self, node: NodeId) -> Option<[u8; 3]> {
        let [_, channels @ ..] =
            u32::from_str_radix(&self.colour(node)?[1..], 16).ok()?.to_be_bytes();
        Some(channels)
    }

    /// A run of an earlier version did not save the directions of each type.
    pub fn is_directed(&self) -> bool {
        self.layers.iter().any(|layer| layer.outward.is_some())
    }

    pub fn is_weighted(&self) -> bool {
        self.layers.iter().any(|layer| layer.links.weights().is_some())
    }

    pub fn has_types(&self) -> bool {
        !self.graph.layers.is_empty()
    }

    /// In a directed graph, one that leads both ways is two, since many tools refuse a mixture.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        let is_directed = self.is_directed();
        self.layers.iter().flat_map(move |EdgeLayer { name, links, outward }| {
            let arcs = links.nodes().flat_map(|from| links.arcs(from).map(move |arc| (from, arc)));
            arcs.filter_map(move |(from, arc)| {
                let to = links.targets()[arc];
                let weight = outward.map_or(links.weight(arc), |weights| weights[arc]);
                (weight > 0.0 && (is_directed || from < to)).then_some(Edge {
                    ends: [from, to],
                    weight,
                    layer: *name,
                })
            })
        })
    }
}
