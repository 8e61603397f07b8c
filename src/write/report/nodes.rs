//! What the page's script knows of single nodes, as far as there is room. `assets/report/data.js` reads it.

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::{NODE_BYTES, Report};
use crate::ask::{Explainer, links_by_cluster};
use crate::best::highest_few;
use crate::cluster::Clustering;
use crate::compute::rng::{Purpose, sequence};
use crate::graph::{Graph, NodeId};
use crate::picture::{Atlas, MOST_CLUSTERS};
use crate::profile::Findings;
use crate::words::shortened;

/// Hardly a node takes fewer bytes.
const LEAST_BYTES: usize = 45;
/// The page knows so many of the best linked members of each cluster, whatever else it must leave out.
const HUBS: usize = 5;
const LINKED_CLUSTERS: usize = 4;
const ROWS_AT_ONCE: usize = 4096;
const LONGEST_TEXT: usize = 2000;
/// A level with more clusters is only counted.
const MOST_IN_A_LEVEL: usize = 15_000;

/// JSON that cannot end its `script` element, or start a comment in it.
pub fn embeddable(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is text").replace('<', "\\u003c")
}

impl Report<'_> {
    /// A JSON list with a row for each node, of at most `room` bytes.
    pub(super) fn node_rows(&self, levels: &[Vec<u32>], room: usize) -> String {
        let (graph, clustering, findings) =
            (&*self.model.graph, &self.grouping.clustering, self.findings);
        let explainer = Explainer::new(graph, clustering, findings);
        let places = HashMap::<NodeId, [f32; 2]>::from_iter(self.atlas.dots.0.iter().copied());
        let units = self.model.map().map(|map| &map.units);
        let row_of =
            |&node: &NodeId| {
                let index = node as usize;
                let percent = |share: f32| (100.0 * share).round() as i32;
                let links = links_by_cluster(&graph.links, &clustering.clusters, node);
                let links = links.into_iter().take(LINKED_CLUSTERS);
                let traits = explainer.traits(node).map(|(shared, has)| match has {
                    Some(true) => '+',
                    Some(false) => '-',
                    None if explainer.concerns(shared, node) => '?',
                    None => ' ',
                });
                embeddable(&(
                    shortened(graph.ids.get(node), LONGEST_TEXT),
                    shortened(graph.name(node).unwrap_or(""), LONGEST_TEXT),
                    clustering.number(node),
                    clustering
                        .numbers
                        .get(findings.runners_up[index] as usize)
                        .map_or(-1, |&number| i64::from(number)),
                    &clustering.placements[index].name()[..1],
                    percent(clustering.confidences[index]),
                    percent(findings.outliers[index]),
                    percent(findings.typicalities[index]),
                    graph.links.degree(node),
                    Vec::from_iter(links.flat_map(|(cluster, links, _)| {
                        [clustering.numbers[cluster] as usize, links]
                    })),
                    String::from_iter(traits),
                    Vec::from_iter(levels.iter().chain(units).map(|level| level[index])),
                    Vec::from_iter(
                        places
                            .get(&node)
                            .into_iter()
                            .flatten()
                            .map(|along| (1000.0 * along).round() as u16),
                    ),
                ))
            };
        let (mut rows, batches) = (String::from("["), self.nodes.chunks(ROWS_AT_ONCE));
        for row in batches.flat_map(|nodes| nodes.par_iter().map(row_of).collect::<Vec<_>>()) {
            if rows.len() + row.len() + 2 > room {
                break;
            }
            rows.extend((rows.len() > 1).then_some(','));
            rows += &row;
        }
        rows + "]"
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

/// Leaves out the levels that are too fine to list. For each of the rest, each cluster's number, its
/// size, and the number of the cluster that it lies in.
pub fn level_tree(levels: &mut Vec<Vec<u32>>) -> Vec<Vec<[u32; 3]>> {
    let clusters_of = |(level, numbers): (usize, &Vec<u32>)| {
        let mut clusters = HashMap::new();
        for (node, &number) in numbers.iter().enumerate() {
            let parent = || level.checked_sub(1).map_or(0, |coarser| levels[coarser][node]);
            clusters.entry(number).or_insert_with(|| [number, 0, parent()])[1] += 1;
            if clusters.len() > MOST_IN_A_LEVEL {
                return None;
            }
        }
        let mut clusters = Vec::from_iter(clusters.into_values());
        clusters.sort_unstable_by_key(|&[number, size, _]| (std::cmp::Reverse(size), number));
        Some(clusters)
    };
    let listed: Vec<_> = levels.par_iter().enumerate().map(clusters_of).collect();
    let tree = Vec::from_iter(listed.into_iter().map_while(|clusters| clusters));
    levels.truncate(tree.len());
    tree
}
