//! The links and the values of some nodes, and what they say for or against a partition of them.

mod answers;
mod beliefs;
mod description;
mod draws;
mod lifts;
mod propagation;
mod update;

pub use description::{Summary, gain_of_clusters, gain_of_rate};
pub use draws::{DrawKind, Draws, gain_of_values, summed};
pub use propagation::Posterior;

use super::network::Network;
use crate::graph::NodeId;

pub struct Evidence {
    pub links: Network,
    /// What the links' log-likelihood is multiplied by.
    pub link_weight: f64,
    pub attributes: Vec<Draws>,
}

impl Evidence {
    /// The evidence of these links and nothing else.
    pub fn of_links(links: Network) -> Self {
        Self { links, link_weight: 1.0, attributes: Vec::new() }
    }

    pub fn node_count(&self) -> usize {
        self.links.node_count()
    }

    /// The same about some of its nodes, which are sorted.
    pub fn among(&self, nodes: &[NodeId]) -> Self {
        let among = |draws: &Draws| Draws::new(&draws.rows.select(nodes), draws.weight, draws.kind);
        let attributes = self.attributes.iter().map(among).collect();
        Self { links: self.links.among(nodes), link_weight: self.link_weight, attributes }
    }

    /// What the size and the rate of each further cluster cost to state.
    pub fn cost_of_clusters(&self, k: usize) -> f64 {
        let observations = self.node_count() as f64 * self.links.edge_count().max(1) as f64;
        k.saturating_sub(1) as f64 * observations.ln() / 2.0
    }
}
