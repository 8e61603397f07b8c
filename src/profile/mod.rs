//! `Clustering -> Findings`: what each cluster is like, and how the clusters relate.

pub mod changes;
pub mod crossings;
pub mod layout;
mod names;
mod outliers;
mod ranges;
mod runners_up;
mod subject;
mod ties;
mod traits;
pub mod tree;

use ndarray::Array2;
use rayon::prelude::*;
use serde::Serialize;

pub use names::Name;
pub(crate) use subject::Subject;
pub use ties::Tie;
pub use traits::Trait;

use crate::best::{highest_few, rival};
use crate::cluster::Clustering;
use crate::cluster::points::{centres, cosine, members};
use crate::graph::{AttributeName, Graph, MISSING, NodeId, TwoMode};
use crate::metrics::Metrics;

const TYPICAL: usize = 5;
const NEAREST: usize = 3;
/// A cluster without links to others is compared with so many of the largest.
const MOST_COMPARED: usize = 500;
const BORDERLINE: usize = 20;
/// A node with this much confidence is not borderline.
const SURE: f32 = 0.9;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// Its number, as results show it.
    pub cluster: u32,
    pub name: String,
    pub size: usize,
    /// Of all nodes.
    pub share: f64,
    /// The share of its members' links, by weight, that stay inside; `None` if they have none.
    pub density: Option<f64>,
    pub medoid: String,
    /// The members that are most in line with the rest, after the medoid.
    pub typical: Vec<String>,
    /// If a column names the nodes: the name of the medoid, and those of the typical members.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub medoid_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_names: Option<Vec<String>>,
    /// In a two-mode graph: its members on each side.
    #[serde(serialize_with = "crate::json::as_map", skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<(String, usize)>,
    pub nearest: Vec<Neighbour>,
    pub traits: Vec<Trait>,
    /// If identifiers link the rows: how unlikely the members' ties are, and the least likely of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cohesion: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<Tie>,
}

impl Profile {
    /// The medoid's name, or else its id.
    pub fn medoid_label(&self) -> &str {
        self.medoid_name.as_ref().unwrap_or(&self.medoid)
    }

    pub fn typical_labels(&self) -> &[String] {
        self.typical_names.as_ref().unwrap_or(&self.typical)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    pub cluster: u32,
    /// The share of the members' links that lead there.
    pub share: f64,
}

/// What each cluster is like, and how the clusters relate.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// In the clustering's order.
    pub profiles: Vec<Profile>,
    /// The weight between each two clusters that are linked, by their indices; the heaviest first.
    pub links: Vec<([usize; 2], f64)>,
    /// The nodes that are least sure of their cluster, the least first.
    pub borderline: Vec<NodeId>,
    /// For each node: the index of its next best cluster, or `u32::MAX`.
    pub runners_up: Vec<u32>,
    /// For each node: 0 if it and its neighbours are all alike, and about 1 if they are unrelated.
    pub outliers: Vec<f32>,
    /// For each node: its cosine to its cluster's centre.
    pub(crate) typicalities: Vec<f32>,
    pub metrics: Metrics,
}

impl Findings {
    /// Among the `k` largest clusters, the links that are among the `most` heaviest of either end.
    pub(crate) fn heaviest_links(
        &self,
        most: usize,
        k: usize,
    ) -> impl Iterator<Item = ([usize; 2], f64)> {
        let mut seen = vec![0; k];
        self.links.iter().copied().filter(move |&([a, b], _)| {
            b < k && {
                seen[a] += 1;
                seen[b] += 1;
                seen[a].min(seen[b]) <= most
            }
        })
    }

    /// `described` has each node's cluster, unless profiles leave the node out. A cluster keeps its
    /// entry of `names`, unless that is empty or no longer true. `is_trained` tells whether an attribute in use
    /// took part in training.
    pub(crate) fn new(
        graph: &Graph,
        vectors: &Array2<f32>,
        clustering: &Clustering,
        described: &[u32],
        names: &[Name],
        (new_nodes, misfits): (&[NodeId], &[f32]),
        is_trained: impl Fn(&AttributeName) -> bool + Send,
    ) -> Self {
        let k = clustering.sizes.len();
        // The sums over all edges take one thread each, so the rest runs beside them.
        let ((centres, attributes), (mut links, (metrics, closed_links))) = rayon::join(
            || (centres(vectors.view(), described, k), traits::Described::all(graph, is_trained)),
            || {
                rayon::join(
                    || links_between(graph, described),
                    || {
                        rayon::join(
                            || Metrics::new(graph, &clustering.clusters),
                            || outliers::closed_links(&graph.links),
                        )
                    },
                )
            },
        );
        let typicality = |(node, &cluster): (usize, &u32)| {
            cosine(vectors.row(node), centres.row(cluster as usize))
        };
        let typicalities: Vec<f32> =
            clustering.clusters.par_iter().enumerate().map(typicality).collect();
        let runners_up = runners_up::runners_up(&graph.links, vectors, clustering, &centres);
        let (mut inside, mut outward) = (vec![0.0; k], vec![Vec::new(); k]);
        for &([a, b], weight) in &links {
            if a == b {
                inside[a] = 2.0 * weight;
            } else {
                outward[a].push((b, weight));
                outward[b].push((a, weight));
            }
        }
        links.retain(|([a, b], _)| a != b);

        let ties = ties::Ties::new(graph);
        let describe = |(cluster, members): (usize, Vec<NodeId>)| {
            let medoid = clustering.medoids[cluster];
            let others = members.iter().filter(|&&node| node != medoid);
            // The vector of a node that `assign` placed is an average, which says nothing for it.
            let rank = |node| {
                typicalities[node as usize]
                    - 2.0 * f32::from(misfits.get(node as usize).is_some_and(|&it| it > 0.0))
            };
            let typical = highest_few(others.map(|&node| (rank(node), node)), TYPICAL);
            let total =
                inside[cluster] + outward[cluster].iter().map(|&(_, weight)| weight).sum::<f64>();
            let neighbour = |&(other, weight): &(usize, f64)| Neighbour {
                cluster: clustering.numbers[other],
                share: weight / total,
            };
            let mut nearest: Vec<_> =
                outward[cluster].iter().take(NEAREST).map(neighbour).collect();
            if nearest.is_empty() && Some(cluster) != clustering.unplaced() {
                let alike = rival(clustering.placed_count().min(MOST_COMPARED), cluster, |other| {
                    centres.row(other).dot(&centres.row(cluster))
                });
                nearest.extend(
                    alike.map(|other| Neighbour { cluster: clustering.numbers[other], share: 0.0 }),
                );
            }
            let is_unplaced = Some(cluster) == clustering.unplaced();
            let compared = attributes.iter().filter(|_| !is_unplaced && k > 1);
            let comparisons =
                Vec::from_iter(compared.map(|described| {
                    described.compare(&members, &described.counts_among(&members))
                }));
            let kept = names.get(cluster).filter(|name| name.stands(graph, &members, &comparisons));
            let has_names = graph.attributes.name_column.is_some();
            let label = |&node: &NodeId| graph.label(node).to_owned();
            let count_sides = |two_mode: &TwoMode| {
                let on_side =
                    |side| members.iter().filter(|&&node| two_mode.side(node) == side).count();
                [0, 1].map(|side| (two_mode.names[side].clone(), on_side(side)))
            };
            let tied = if is_unplaced { &[][..] } else { &members };
            let (cohesion, ties) = ties.as_ref().map(|ties| ties.among(tied)).unzip();
            let profile = Profile {
                cohesion,
                cluster: clustering.numbers[cluster],
                name: match kept {
                    Some(name) => name.text.clone(),
                    None if is_unplaced => names::UNPLACED.to_owned(),
                    None => match ties.as_ref().and_then(|ties| ties.first()) {
                        Some(tie) if graph.has_only_identifier_links() => {
                            format!("{}: {}", tie.column, tie.value)
                        }
                        _ => names::generated(&comparisons),
                    },
                },
                ties: ties.unwrap_or_default(),
                medoid_name: has_names.then(|| label(&medoid)),
                typical_names: has_names.then(|| typical.iter().map(label).collect()),
                sides: graph.two_mode.iter().flat_map(count_sides).collect(),
                size: members.len(),
                share: members.len() as f64 / graph.node_count() as f64,
                density: (total > 0.0).then(|| inside[cluster] / total),
                medoid: graph.ids.get(medoid).to_owned(),
                typical: typical.into_iter().map(|node| graph.ids.get(node).to_owned()).collect(),
                nearest,
                traits: traits::traits(&comparisons, traits::MOST_TRAITS),
            };
            (profile, kept.is_none() && !is_unplaced)
        };
        let (mut profiles, is_fresh): (Vec<_>, Vec<_>) =
            members(described, k).into_par_iter().enumerate().map(describe).collect();
        names::tell_apart(&mut profiles, (0..k).filter(|&cluster| is_fresh[cluster]));

        // A node without links is unsure for want of evidence, not for lying between clusters.
        let has_links = graph.links.edge_count() > 0;
        let candidates = graph.links.nodes().filter(|&node| {
            (graph.links.degree(node) > 0 || !has_links)
                && runners_up[node as usize] != MISSING
                && clustering.confidences[node as usize] < SURE
        });
        let doubts = candidates.map(|node| (-clustering.confidences[node as usize], node));
        let borderline = highest_few(doubts, BORDERLINE);
        let outliers = outliers::outliers(
            &graph.links,
            vectors,
            clustering,
            &typicalities,
            &closed_links,
            new_nodes,
        );
        Self { profiles, links, borderline, runners_up, outliers, typicalities, metrics }
    }
}

/// The weight within each group and between each two, in units of the heaviest edge; the heaviest first.
pub fn links_between(graph: &Graph, groups: &[u32]) -> Vec<([usize; 2], f64)> {
    let (mut sums, heaviest) = (hashbrown::HashMap::new(), graph.links.heaviest());
    for (a, b, weight) in graph.links.edges() {
        let [a, b] = [a, b].map(|node| groups[node as usize]);
        if a.max(b) != MISSING {
            *sums.entry([a.min(b), a.max(b)]).or_insert(0.0) += weight / heaviest;
        }
    }
    let mut links =
        Vec::from_iter(sums.into_iter().map(|(ends, sum)| (ends.map(|end| end as usize), sum)));
    links.par_sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    links
}
