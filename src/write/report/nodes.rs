//! What the page's script knows of single nodes, as far as there is room. `assets/report/data.js` reads it.

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::json::{as_many_as_fit, embeddable};
use super::links::WeighedLinks;
use super::{NODE_BYTES, Report};
use crate::ask::Explainer;
use crate::best::highest_few;
use crate::cluster::Clustering;
use crate::compute::rng::{Purpose, sequence};
use crate::graph::{Graph, NodeId};
use crate::picture::{Atlas, MOST_CLUSTERS};
use crate::profile::Findings;
use crate::words::shortened;

/// Hardly a node takes fewer bytes.
const LEAST_BYTES: usize = 55;
/// The page knows so many of the best linked members of each cluster, whatever else it must leave out.
const HUBS: usize = 5;
const ROWS_AT_ONCE: usize = 4096;
/// The characters that the script knows of an id or a name.
pub const LONGEST_ID: usize = 2000;

impl Report<'_> {
    pub(super) fn runner_up(&self, node: NodeId) -> Option<u32> {
        self.grouping
            .clustering
            .numbers
            .get(self.findings.runners_up[node as usize] as usize)
            .copied()
    }

    /// A row of JSON for each node, as far as they fit into `room` bytes. `groups` are its clusters at some levels, or its unit.
    pub(super) fn node_rows(&self, groups: &[Vec<u32>], room: usize) -> Vec<String> {
        let (graph, clustering, findings) =
            (&*self.model.graph, &self.grouping.clustering, self.findings);
        let (explainer, links) = (
            Explainer::new(graph, clustering, findings),
            WeighedLinks::new(self.model, clustering),
        );
        let places = HashMap::<NodeId, [f32; 2]>::from_iter(self.atlas.dots.0.iter().copied());
        let row_of = |&node: &NodeId| {
            let index = node as usize;
            let percent = |share: f32| (100.0 * share).round() as i32;
            let traits = explainer.traits(node).map(|(shared, has)| match has {
                Some(true) => '+',
                Some(false) => '-',
                None if explainer.concerns(shared, node) => '?',
                None => ' ',
            });
            embeddable(&(
                shortened(graph.ids.get(node), LONGEST_ID),
                shortened(graph.name(node).unwrap_or(""), LONGEST_ID),
                clustering.number(node),
                self.runner_up(node).map_or(-1, i64::from),
                &clustering.placements[index].name()[..1],
                percent(clustering.confidences[index]),
                percent(findings.outliers[index]),
                percent(findings.typicalities[index]),
                graph.links.degree(node),
                links.of(node, findings.runners_up[index]),
                String::from_iter(traits),
                Vec::from_iter(groups.iter().map(|level| level[index])),
                graph.side_of(node),
                self.moved.get(&node).map_or(-1, |&number| i64::from(number)),
                Vec::from_iter(
                    places
                        .get(&node)
                        .into_iter()
                        .flatten()
                        .map(|along| (1000.0 * along).round() as u16),
                ),
            ))
        };
        let batches = self.nodes.chunks(ROWS_AT_ONCE);
        as_many_as_fit(
            batches.flat_map(|nodes| nodes.par_iter().map(row_of).collect::<Vec<_>>()),
            room,
        )
    }
}

/// Those that the page names, each cluster's hubs, the dots, and then the best linked. With repeats.
pub fn by_priority(
    graph: &Graph,
    clustering: &Clustering,
    findings: &Findings,
    atlas: &Atlas,
) -> Vec<NodeId> {
    let with_degree = |node: NodeId| (graph.links.degree(node) as f32, node);
    let mut nodes = [&findings.borderline[..], &atlas.outliers].concat();
    for (members, profile) in
        clustering.members().into_iter().zip(&findings.profiles).take(MOST_CLUSTERS)
    {
        nodes.extend(
            [&profile.medoid]
                .into_iter()
                .chain(&profile.typical)
                .filter_map(|id| graph.ids.find(id)),
        );
        nodes.extend(highest_few(members.into_iter().map(with_degree), HUBS));
    }
    // If the room ends among the dots, all clusters must lose alike.
    let mut dots = Vec::from_iter(atlas.dots.0.iter().map(|&(node, _)| node));
    dots.shuffle(&mut sequence(0, Purpose::Layout, 3));
    nodes.extend(dots);
    nodes.extend(highest_few(graph.links.nodes().map(with_degree), NODE_BYTES / LEAST_BYTES));
    nodes
}
