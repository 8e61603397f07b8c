//! All that is known about some nodes, and what it says for or against a partition of them.

mod beliefs;
mod description;
mod draws;
mod lifts;
mod propagation;
mod update;

use ndarray::{Array2, Axis, CowArray, Ix2};

pub use description::Summary;
pub use draws::Draws;

use super::network::Network;
use crate::graph::NodeId;

/// Its nodes are numbered by their order in `nodes`.
pub struct Evidence<'a> {
    /// The nodes of the graph that it is about, sorted.
    pub nodes: Vec<NodeId>,
    pub links: Network,
    /// What the links' log-likelihood is multiplied by.
    pub link_weight: f64,
    /// If features count: the links and the similar nodes as one graph.
    pub joint: Option<Network>,
    pub attributes: Vec<Draws>,
    /// Each has a row for every node of the graph. The first is the embedding, and if
    /// columns count, the last is theirs.
    pub views: Vec<&'a Array2<f32>>,
}

impl<'a> Evidence<'a> {
    /// The evidence of these links and nothing else.
    pub fn of_links(links: Network) -> Self {
        let (attributes, views) = (Vec::new(), Vec::new());
        Self {
            nodes: links.nodes().collect(),
            links,
            link_weight: 1.0,
            joint: None,
            attributes,
            views,
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The same about some of its nodes, which are sorted.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        Self {
            nodes: nodes.iter().map(|&node| self.nodes[node as usize]).collect(),
            links: self.links.among(nodes),
            link_weight: self.link_weight,
            joint: self.joint.as_ref().map(|joint| joint.among(nodes)),
            attributes: self.attributes.iter().map(|draws| draws.among(nodes)).collect(),
            views: self.views.clone(),
        }
    }

    /// The graph to optimise on.
    pub fn network(&self) -> &Network {
        self.joint.as_ref().unwrap_or(&self.links)
    }

    /// Whether that graph has a say in the clusters.
    pub fn network_counts(&self) -> bool {
        (self.joint.is_some() || self.link_weight > 0.0) && self.network().volume > 0.0
    }

    pub fn has_only_links(&self) -> bool {
        self.joint.is_none() && self.attributes.is_empty()
    }

    /// The nodes' rows of a view.
    pub fn rows(&self, view: usize) -> CowArray<'a, f32, Ix2> {
        let view = self.views[view];
        match self.node_count() == view.nrows() {
            true => view.view().into(),
            false => view
                .select(Axis(0), &Vec::from_iter(self.nodes.iter().map(|&node| node as usize)))
                .into(),
        }
    }
}
