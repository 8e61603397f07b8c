//! All that is known about some nodes, and what it says for or against a partition of them.

mod beliefs;
mod description;
mod draws;
mod lifts;
mod propagation;
mod update;
mod view_rows;

pub use description::Summary;
pub use draws::Draws;
pub use propagation::Pace;
pub use view_rows::ViewRows;

use super::network::Network;
use crate::compute::compact::Compact;
use crate::graph::NodeId;

/// A graph with fewer edges than this for each node has hardly any cycles.
const FOREST_DENSITY: f64 = 1.1;

/// What kind of data the evidence is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Graph,
    /// A plain table of measurements, whose only graph is that of its similar nodes.
    Points,
    /// A two-mode graph, whose similar nodes come from its links.
    TwoMode,
}

/// Its nodes are numbered by their order in `nodes`.
pub struct Evidence<'a> {
    /// The nodes of the graph that it is about, sorted.
    pub nodes: Vec<NodeId>,
    pub links: Network,
    /// What the links' log-likelihood is multiplied by.
    pub link_weight: f64,
    /// If features count: the links and the similar nodes as one graph.
    pub joint: Option<Network>,
    pub shape: Shape,
    pub attributes: Vec<Draws>,
    /// Each has a row for every node of the graph. The first is the embedding, and if
    /// columns count, the last is theirs.
    pub views: Vec<&'a Compact>,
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
            shape: Shape::Graph,
            attributes,
            views,
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The same about some of its nodes, which are sorted.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        self.among_with(nodes, |network| network.among(nodes))
    }

    /// The same about a cluster's `members`. `addresses` has each node's cluster and its index there.
    pub fn within(&self, cluster: u32, members: &[NodeId], addresses: &[[u32; 2]]) -> Self {
        let index_of = |node: NodeId| {
            let [its_cluster, index] = addresses[node as usize];
            (its_cluster == cluster).then_some(index)
        };
        self.among_with(members, |network| network.among_by(members, index_of))
    }

    fn among_with(&self, nodes: &[NodeId], restrict: impl Fn(&Network) -> Network) -> Self {
        Self {
            nodes: nodes.iter().map(|&node| self.nodes[node as usize]).collect(),
            links: restrict(&self.links),
            link_weight: self.link_weight,
            joint: self.joint.as_ref().map(restrict),
            shape: self.shape,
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

    /// Any tree can be cut into well-knit pieces, and none of its cuts is likelier than chance.
    pub fn is_only_a_forest(&self) -> bool {
        self.has_only_links()
            && (self.links.edge_count() as f64) < FOREST_DENSITY * self.node_count() as f64
    }

    /// The nodes' rows of a view.
    pub fn rows(&self, view: usize) -> ViewRows<'_> {
        ViewRows { view: self.views[view], nodes: &self.nodes }
    }
}
