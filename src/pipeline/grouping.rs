//! The stage that turns an embedding, and perhaps views, into clusters.

use std::ops::RangeInclusive;

use ndarray::Array2;

use super::Settings;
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
            let at_end = if k * 8 >= range.end() * 7 {
                "; it rises to the range's end, so there may be groups at many scales"
            } else {
                ""
            };
            observer.note(format!(
                "chose k = {k} from {} to {}, by silhouette{at_end}",
                range.start(),
                range.end()
            ));
        }

        let fuser = views.as_ref().map(|views| Fuser {
            graph,
            views,
            embedding: vectors,
            without: &settings.without,
            k,
            seed,
        });
        let clustering = match (&fuser, settings.clusterer) {
            (Some(fuser), None) => {
                let Fused { mut clusters, mut confidences } = fuser.fuse(observer)?;
                for node in graph.links.nodes().filter(|&node| !is_seen(node)) {
                    (clusters[node as usize], confidences[node as usize]) =
                        (MISSING, 1.0 / k as f32);
                }
                Clustering::new(graph, vectors, clusters, confidences, k)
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
        let contributions =
            fuser.map_or(Vec::new(), |fuser| fuser.contributions(&clustering.clusters));
        if has_views && settings.clusterer.is_none() {
            cluster::fused::draw_together(vectors, &clustering);
        }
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
