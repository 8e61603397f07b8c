//! Decides which of many numeric columns are trained on as one block.

use hashbrown::HashSet;

use super::Run;
use crate::graph::{Attribute, Graph, MANY_NUMERIC};
use crate::settings::{Method, WeightRule};
use crate::weigh::assortativities;
use crate::words::count;

impl Run<'_> {
    /// Only the fused method and the map have a block. The published methods take each column alone.
    pub(super) fn form_block(&self, graph: &mut Graph) {
        let lays_out_views = self.settings.map.as_ref().is_some_and(|map| {
            !map.views.views.is_empty() || matches!(map.view_weights, WeightRule::Fixed(_))
        });
        if !matches!(self.settings.method, Method::Fused | Method::Som) || lays_out_views {
            return;
        }
        let (nodes, mut members) = (graph.node_count(), graph.attributes.many_numeric());
        // Inside the block, columns that have nothing to do with the links would drown the others. A
        // rare word is in too few nodes to tell.
        if self.settings.attribute_weight.is_none()
            && !members.iter().all(|column| column.is_sparse(nodes))
        {
            let (sparse, dense): (Vec<_>, Vec<_>) =
                members.iter().partition(|column| column.is_sparse(nodes));
            let attributes = dense.iter().copied().map(Attribute::Column).collect();
            let measured =
                assortativities(graph, attributes, &graph.links, self.settings.embed.seed);
            let related = dense
                .into_iter()
                .zip(measured)
                .filter(|(_, measure)| measure.is_significant && measure.value > 0.0);
            let related = Vec::from_iter(related.map(|(column, _)| column));
            if !related.is_empty() {
                members = [related, sparse].concat();
            }
        }
        if members.len() >= MANY_NUMERIC {
            self.observer.note(format!(
                "{} count together, as one block",
                count(members.len(), "numeric column")
            ));
            let names: HashSet<String> =
                members.iter().map(|column| column.schema.name.clone()).collect();
            graph.attributes.form_block(nodes, |name| names.contains(name));
        }
    }
}
