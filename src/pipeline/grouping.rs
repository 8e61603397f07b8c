//! The stage that cuts a model into clusters.

use std::ops::RangeInclusive;

use super::ANY_K;
use crate::best::best;
use crate::cluster::baselines::{Baseline, bagc::bagc, sa_cluster::sa_cluster};
use crate::cluster::choose_k::{self, Candidate};
use crate::cluster::fused::{self, Contribution, Fused, Fuser};
use crate::cluster::{self, Clusterer, Clustering, Placement, beliefs, points};
use crate::compute::dense;
use crate::error::{Error, ErrorKind, Result};
use crate::graph::{Graph, MISSING, NodeId};
use crate::metrics::filled;
use crate::model::{Grouping, Model};
use crate::profile::changes::Previous;
use crate::progress::Observer;
use crate::settings::Method;
use crate::som::SomMap;
use crate::words::count;

/// Choosing takes cubic time in the range's end.
const MOST_CHOSEN: usize = 1000;

const NEARLY: f64 = 0.99;

type Cut = (Clustering, Vec<Candidate>, Vec<Contribution>);

/// The part of a range that the graph can have, or an error if there is none.
pub fn possible(
    graph: &Graph,
    method: Method,
    k: &RangeInclusive<usize>,
) -> Result<RangeInclusive<usize>> {
    let (least, most) = (*k.start(), *k.end());
    let limit = match method {
        Method::Som if least > graph.node_count() => {
            let problem = format!(
                "cannot make {least} super-clusters of {}",
                count(graph.node_count(), "node")
            );
            return Err(Error::input(problem, "Give a smaller -k."));
        }
        Method::Som => graph.node_count(),
        _ => cluster::check_k(graph, least).map(|()| graph.links.linked_nodes().count())?,
    };
    if method.is_baseline() && most > least {
        let problem = format!("--method {} cannot choose the number of clusters", method.name());
        return Err(Error::input(
            problem,
            "Give one number with -k; `kithmap compare` tries several.",
        ));
    }
    if most < least || most > least.max(MOST_CHOSEN) {
        return Err(Error::input(
            format!("cannot choose k from {least} to {most}"),
            format!("Give a range that rises, up to {MOST_CHOSEN} at most."),
        ));
    }
    Ok(least..=most.min(limit).max(least))
}

/// The fused method's last step also changes the embedding, so that it carries the result.
pub fn cut(
    model: &mut Model,
    asked: &RangeInclusive<usize>,
    previous: Option<&Previous>,
    observer: &dyn Observer,
) -> Result<Grouping> {
    let range = possible(&model.graph, model.settings.method, asked)?;
    let usual_k = previous.map(|own| own.names.len());
    let (clustering, k_evidence, contributions) = match &model.map {
        Some(map) => cut_map(model, map, asked, usual_k, observer)?,
        None if model.settings.method.is_baseline() => {
            run_baseline(model, *range.start(), observer)?
        }
        None => cut_embedding(model, range, previous, observer)?,
    };
    if !clustering.confidences.iter().chain(&model.embedding).all(|own| own.is_finite()) {
        let remedy = "This is a bug in kithmap; another --method may avoid it.";
        return Err(Error::new(
            ErrorKind::Compute,
            "clustering gave values that are not finite",
            remedy,
        ));
    }
    for (placement, how) in [
        (Placement::Attributes, "by their attributes"),
        (Placement::Size, "in the largest cluster"),
    ] {
        let placed = (0..).zip(&clustering.placements).filter(|own| *own.1 == placement);
        let degrees = Vec::from_iter(placed.map(|own| model.graph.links.degree(own.0)));
        let lack =
            if degrees.iter().all(|&own| own == 0) { "links" } else { "a path to any medoid" };
        if !degrees.is_empty() {
            observer.note(format!("placed {} without {lack} {how}", count(degrees.len(), "node")));
        }
    }
    Ok(Grouping {
        k_evidence,
        contributions,
        ..Grouping::new(clustering, [*asked.start(), *asked.end()])
    })
}

/// The k with the highest silhouette; or `earlier`, if that is nearly as high; or the range's start.
fn best_k(
    evidence: &[Candidate],
    range: &RangeInclusive<usize>,
    earlier: Option<usize>,
    observer: &dyn Observer,
) -> usize {
    let Some(best) = best(evidence, |own| own.silhouette) else {
        return *range.start();
    };
    let is_as_good =
        |own: &&Candidate| Some(own.k) == earlier && own.silhouette >= NEARLY * best.silhouette;
    let best = evidence.iter().find(is_as_good).unwrap_or(best);
    let (k, least, most) = (best.k, range.start(), range.end());
    let at_end = match 8 * (k - least) >= 7 * (most - least) {
        true => "; it rises to the range's end, so there may be groups at many scales",
        false => "",
    };
    observer.note(format!("chose k = {k} from {least} to {most}, by silhouette{at_end}"));
    k
}

fn cut_embedding(
    model: &mut Model,
    range: RangeInclusive<usize>,
    previous: Option<&Previous>,
    observer: &dyn Observer,
) -> Result<Cut> {
    let Model { graph, settings, embedding, views, .. } = model;
    let (seed, draws_together) =
        (settings.embed.seed, views.is_some() && settings.clusterer.is_none());
    if let Some(views) = views.as_ref().filter(|_| draws_together && model.grouping.is_some()) {
        // Freed first, since it is as large as its successor.
        *embedding = Default::default();
        *embedding = views.joined(&settings.without);
    }
    let is_seen = |node: NodeId| {
        graph.links.degree(node) > 0
            || views.is_some() && !dense::is_zero(embedding.row(node as usize))
    };
    let mut k_evidence = Vec::new();
    if range.end() > range.start() {
        let seen: Vec<_> = graph.links.nodes().filter(|&node| is_seen(node)).collect();
        k_evidence =
            choose_k::evidence(points::unit_rows(embedding, &seen).view(), range.clone(), seed);
    }
    let k = best_k(&k_evidence, &range, previous.map(|own| own.names.len()), observer);
    let earlier = previous.filter(|own| own.names.len() == k).map(|own| own.clusters_of(graph));
    let fuser =
        views.as_ref().map(|views| Fuser::new(graph, views, embedding, &settings.without, k, seed));
    let clustering = match (&fuser, settings.clusterer) {
        (Some(fuser), None) => {
            let Fused { mut clusters, mut confidences } =
                fuser.fuse(earlier.as_deref(), observer)?;
            for node in graph.links.nodes().filter(|&node| !is_seen(node)) {
                (clusters[node as usize], confidences[node as usize]) = (MISSING, 1.0 / k as f32);
            }
            Clustering::new(graph, embedding, clusters, confidences, k)
        }
        (_, clusterer) => {
            let clusterer = clusterer.unwrap_or(Clusterer::Kmedoids);
            cluster::cluster(graph, embedding, is_seen, (clusterer, k), seed, observer)?
        }
    };
    let contributions = fuser.map_or(Vec::new(), |fuser| fuser.contributions(&clustering.clusters));
    if draws_together {
        fused::draw_together(&mut model.embedding, &clustering);
    }
    Ok((clustering, k_evidence, contributions))
}

fn run_baseline(model: &mut Model, k: usize, observer: &dyn Observer) -> Result<Cut> {
    let baseline = if model.settings.method == Method::Bagc { bagc } else { sa_cluster };
    let Baseline { clusters, confidences, vectors } =
        baseline(&model.graph, k, model.settings.embed.seed, observer)?;
    let found = filled(&clusters, k);
    if found < k {
        observer.note(format!(
            "{} found {found} of {k} clusters, so the largest are halved",
            model.settings.method.name()
        ));
    }
    (model.embedding, model.layout) = (vectors, None);
    Ok((
        Clustering::new(&model.graph, &model.embedding, clusters, confidences, k),
        Vec::new(),
        Vec::new(),
    ))
}

fn cut_map(
    model: &Model,
    map: &SomMap,
    range: &RangeInclusive<usize>,
    usual_k: Option<usize>,
    observer: &dyn Observer,
) -> Result<Cut> {
    let of_nodes = |k| -> Vec<u32> {
        let of_units = map.super_clusters(k);
        map.units.iter().map(|&unit| of_units[unit as usize]).collect()
    };
    let filled = map.filled_units();
    let least = filled.min(*range.start());
    if least < *range.start() {
        observer.note(format!(
            "the nodes lie in only {}, so there are no more super-clusters than that; a larger --grid or more views may part them",
            count(filled, "unit")
        ));
    }
    // With a super-cluster for each unit, there would be nothing to learn from them.
    let most = if *range == ANY_K { (filled / 2).max(filled.min(8)) } else { filled };
    let range = least..=(*range.end()).min(most).max(least);
    let mut k_evidence = Vec::new();
    for k in range.clone().filter(|_| range.end() > range.start()) {
        observer.proceed()?;
        k_evidence.push(Candidate::of(model.embedding.view(), &of_nodes(k), k));
    }
    let k = best_k(&k_evidence, &range, usual_k, observer);
    let clusters = of_nodes(k);
    let confidences = beliefs::confidences(&[model.embedding.view()], &clusters, k);
    let placements = vec![Placement::Map; clusters.len()];
    let (clustering, _) =
        Clustering::ordered(&model.embedding, clusters, placements, confidences, k);
    Ok((clustering, k_evidence, Vec::new()))
}
