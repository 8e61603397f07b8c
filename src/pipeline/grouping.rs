//! The stage that turns an embedding, and perhaps views, into clusters.

use std::ops::RangeInclusive;

use ndarray::Array2;

use super::{ANY_K, Settings};
use crate::cluster::choose_k::{self, Evidence};
use crate::cluster::fused::{Contribution, Fused, Fuser};
use crate::cluster::{self, Clusterer, Clustering, Placement, points};
use crate::error::{Error, Result};
use crate::graph::{Graph, MISSING, NodeId};
use crate::metrics::Metrics;
use crate::progress::Observer;
use crate::views::{Views, dense};
use crate::words::count;

/// Choosing takes cubic time in the range's end.
const MOST_CHOSEN: usize = 1000;

pub struct Grouping {
    pub clustering: Clustering,
    pub metrics: Metrics,
    pub k_evidence: Vec<Evidence>,
    pub contributions: Vec<Contribution>,
}

/// The part of a range that the graph can have, or an error if there is none.
pub fn possible(graph: &Graph, k: RangeInclusive<usize>) -> Result<RangeInclusive<usize>> {
    let (least, most) = k.into_inner();
    cluster::check_k(graph, least)?;
    if most < least || most > least.max(MOST_CHOSEN) {
        return Err(Error::input(
            format!("cannot choose k from {least} to {most}"),
            format!("Give a range that rises, up to {MOST_CHOSEN} at most."),
        ));
    }
    Ok(least..=most.min(graph.links.linked_nodes().count()).max(least))
}

impl Grouping {
    /// The fused method's last step changes `vectors`, so that they carry its result.
    pub fn new(
        graph: &Graph,
        vectors: &mut Array2<f32>,
        views: Option<Views>,
        range: RangeInclusive<usize>,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let seed = settings.embed.seed;
        let has_views = views.is_some();
        let is_seen = |node: NodeId| {
            graph.links.degree(node) > 0 || has_views && !dense::is_zero(vectors.row(node as usize))
        };
        let (mut k, mut k_evidence) = (*range.start(), Vec::new());
        if range.end() > range.start() {
            let seen: Vec<_> = graph.links.nodes().filter(|&node| is_seen(node)).collect();
            k_evidence =
                choose_k::evidence(points::unit_rows(vectors, &seen).view(), range.clone(), seed);
            k = k_evidence
                .iter()
                .rev()
                .max_by(|a, b| a.silhouette.total_cmp(&b.silhouette))
                .map_or(k, |best| best.k);
            let at_end = if k == *range.end() && k >= *ANY_K.end() {
                "; a wider range, such as -k 2..200, may do better"
            } else {
                ""
            };
            observer.note(format!(
                "chose k = {k} from {} to {}, by silhouette{at_end}",
                range.start(),
                range.end()
            ));
        }

        let mut contributions = Vec::new();
        let clustering = match (views, settings.clusterer) {
            (Some(views), None) => {
                let fuser = Fuser {
                    graph,
                    views: &views,
                    embedding: vectors,
                    without: &settings.without,
                    k,
                    seed,
                };
                let Fused { mut clusters, confidences } = fuser.fuse(observer)?;
                graph
                    .links
                    .nodes()
                    .filter(|&node| !is_seen(node))
                    .for_each(|node| clusters[node as usize] = MISSING);
                let clustering = Clustering::new(graph, vectors, clusters, confidences, k);
                contributions = fuser.contributions(&clustering.clusters);
                drop(views);
                cluster::fused::draw_together(vectors, &clustering);
                clustering
            }
            (_, clusterer) => cluster::cluster(
                graph,
                vectors,
                is_seen,
                (clusterer.unwrap_or(Clusterer::Kmedoids), k),
                seed,
                observer,
            )?,
        };
        note_placements(&clustering, observer);
        Ok(Self {
            metrics: Metrics::new(graph, &clustering.clusters),
            clustering,
            k_evidence,
            contributions,
        })
    }
}

fn note_placements(clustering: &Clustering, observer: &dyn Observer) {
    for (placement, how) in [
        (Placement::Attributes, "by their attributes"),
        (Placement::Size, "in the largest cluster"),
    ] {
        let nodes = clustering.placements.iter().filter(|&&own| own == placement).count();
        if nodes > 0 {
            observer.note(format!("placed {} without links {how}", count(nodes, "node")));
        }
    }
}
