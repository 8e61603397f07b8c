//! Cuts what was trained into clusters. It changes nothing, so any number of cuts can share it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::Array2;

use crate::best::best;
use crate::cluster::baselines::{
    Baseline, bagc::bagc, leiden::leiden_alone, sa_cluster::sa_cluster,
};
use crate::cluster::choose_k::{self, Candidate};
use crate::cluster::fused::{
    Classification, Contribution, Earlier, Levels, Request, Solution, Solver, Support,
};
use crate::cluster::{self, Clustering, Placement, beliefs, points};
use crate::compute::{Backend, dense};
use crate::error::{Error, ErrorKind, Result};
use crate::graph::{Graph, NodeId};
use crate::message::{Setting, message};
use crate::metrics::filled;
use crate::model::{FusedViews, Trained, Vectors, WalkEmbedding};
use crate::profile::Name;
use crate::profile::changes::Previous;
use crate::progress::Observer;
use crate::settings::{K, Method, Settings, rival_of_resolution};
use crate::som::SomMap;
use crate::words::count;

/// Choosing takes cubic time in the range's end.
const MOST_CHOSEN: usize = 1000;
/// An earlier run's k stands if its silhouette is this share of the best.
const NEARLY: f64 = 0.99;

pub struct Cut {
    pub clustering: Clustering,
    /// If k was chosen: how well each candidate did.
    pub k_evidence: Vec<Candidate>,
    /// For the fused method: what the links and each attribute counted for.
    pub contributions: Vec<Contribution>,
    /// What results show: the embedding, or vectors that carry these clusters.
    pub vectors: Vectors,
    /// For the fused method's own last step.
    pub support: Option<Support>,
    /// The same, if no k was given.
    pub levels: Option<Levels>,
    pub classification: Option<Classification>,
    /// For each cluster, if the cut settles them.
    pub names: Option<Vec<Name>>,
}

impl Cut {
    /// Clusters about which nothing more is known.
    pub fn plain(clustering: Clustering, k_evidence: Vec<Candidate>, vectors: Vectors) -> Self {
        Self {
            clustering,
            k_evidence,
            contributions: Vec::new(),
            vectors,
            support: None,
            levels: None,
            classification: None,
            names: None,
        }
    }

    /// With the embedding drawn towards the clusters.
    pub fn of_solution(solution: Solution, fused: &FusedViews) -> Self {
        let Solution { clustering, levels, support, k_evidence, contributions } = solution;
        let vectors = fused.shown(Some(&clustering));
        Self {
            contributions,
            support: Some(support),
            levels,
            ..Self::plain(clustering, k_evidence, vectors)
        }
    }
}

/// The numbers of clusters in `k` that the graph can have, or an error if there is none.
pub fn possible(graph: &Graph, settings: &Settings, k: &K) -> Result<RangeInclusive<usize>> {
    let ([least, most], method) = (k.bounds(), settings.method);
    if settings.resolution.is_some() && *k != K::Auto {
        return Err(rival_of_resolution(Setting::K));
    }
    super::known::check(graph, settings, k)?;
    let takes_all = method == Method::Som || method == Method::Fused && graph.is_plain_table();
    let limit = if takes_all {
        if *k == K::Auto && graph.node_count() < least {
            return Err(Error::input(
                "there is only one row, so nothing to group",
                "Check that the table is whole.",
            ));
        }
        if !(1..=graph.node_count()).contains(&least) {
            let nodes = count(graph.node_count(), "node");
            let remedy = if least == 0 { "Give a larger " } else { "Give a smaller " };
            let clusters = if method == Method::Som { "super-clusters" } else { "clusters" };
            return Err(Error::input(
                format!("cannot make {least} {clusters} of {nodes}"),
                message![remedy, Setting::K, "."],
            ));
        }
        graph.node_count()
    } else {
        cluster::check_k(graph, least)?;
        graph.links.linked_nodes().count()
    };
    if matches!(method, Method::SaCluster | Method::Bagc) && most > least {
        return Err(Error::input(
            message![
                Setting::Method.set_to(method.name()),
                " cannot choose the number of clusters"
            ],
            message!["Give one number with ", Setting::K, "; `kithmap compare` tries several."],
        ));
    }
    check_range(k)?;
    Ok(least..=most.min(limit).max(least))
}

/// Refuses a range that falls, or is too long to choose from.
pub fn check_range(k: &K) -> Result<()> {
    let [least, most] = k.bounds();
    if least == 0 || most < least || most > least.max(MOST_CHOSEN) {
        return Err(Error::input(
            format!("cannot choose k from {least} to {most}"),
            format!("Give a range that rises, up to {MOST_CHOSEN} at most."),
        ));
    }
    Ok(())
}

/// A `previous` run's k, and under the fused method its clusters, stand unless others are better.
pub fn cut(
    graph: &Graph,
    trained: &Trained,
    settings: &Settings,
    k: &K,
    previous: Option<&Previous>,
    backend: Backend<'_>,
    observer: &dyn Observer,
) -> Result<Cut> {
    let method = trained.method();
    let cutter =
        Cutter { graph, range: possible(graph, settings, k)?, previous, backend, observer };
    settings.sizes.check_fit(k, graph.node_count())?;
    let least = *cutter.range.start();
    let cut = match trained {
        Trained::Fused(fused) => cutter.cut_views(fused, k, settings)?,
        Trained::AaCluster(walks) | Trained::Deepwalk(walks) => cutter.cut_embedding(walks)?,
        Trained::SaCluster { seed } => {
            cutter.complete(sa_cluster(graph, least, *seed, observer)?, method)
        }
        Trained::Bagc { seed } => cutter.complete(bagc(graph, least, *seed, observer)?, method),
        Trained::Leiden { seed } => {
            let (clustering, vectors) =
                leiden_alone(graph, k, settings.resolution, *seed, observer)?;
            Cut::plain(clustering, Vec::new(), Arc::new(vectors))
        }
        Trained::Som { map, embedding } => cutter.cut_map(map, embedding, k)?,
    };
    let confidences = &cut.clustering.confidences;
    if !(confidences.iter().all(|number| number.is_finite()) && dense::is_finite(&cut.vectors)) {
        return Err(Error::new(
            ErrorKind::Compute,
            "clustering gave values that are not finite",
            message!["This is a bug in kithmap; another ", Setting::Method, " may avoid it."],
        ));
    }
    cutter.note_placements(&cut);
    Ok(cut)
}

struct Cutter<'a> {
    graph: &'a Graph,
    /// The numbers of clusters to choose among.
    range: RangeInclusive<usize>,
    previous: Option<&'a Previous>,
    backend: Backend<'a>,
    observer: &'a dyn Observer,
}

impl Cutter<'_> {
    fn cut_views(&self, fused: &FusedViews, asked: &K, settings: &Settings) -> Result<Cut> {
        let &Self { graph, previous, backend, observer, .. } = self;
        let head_start = fused.head_start.lock().expect("nothing panics under this lock").take();
        let solver = match head_start {
            Some(head_start) => Solver::after(head_start, graph, &fused.views, backend, observer),
            None => Solver::new(graph, &fused.views, fused.seed, backend, observer)?,
        };
        if let Some(known) = &graph.known {
            let earlier = previous.and_then(|previous| previous.classes_of(graph));
            let (solution, classification) = solver.learn(known, asked, earlier.as_deref())?;
            drop(solver);
            return Ok(Cut {
                classification: Some(classification),
                ..Cut::of_solution(solution, fused)
            });
        }
        let Some(clusterer) = fused.clusterer else {
            let resolution = settings.resolution.filter(|&resolution| resolution != 1.0);
            // Clusters of another scale are no start for these.
            let previous = previous.filter(|previous| previous.has_scale_of(settings));
            let earlier = previous.map(|previous| {
                let is_picked = previous.is_picked || resolution.is_some();
                previous.clusters_of(graph).map(|clusters| Earlier { clusters, is_picked })
            });
            let request = Request { k: asked.clone(), sizes: settings.sizes, resolution };
            let solution = solver.solve(&request, earlier.transpose()?.as_ref())?;
            drop(solver);
            return Ok(Cut::of_solution(solution, fused));
        };
        let embedding = fused.shown(None);
        let is_seen =
            |node| graph.links.degree(node) > 0 || !dense::is_zero(embedding.row(node as usize));
        let (k, k_evidence) = self.choose_k(&embedding, is_seen, fused.seed);
        let clustering = cluster::cluster(
            graph,
            &embedding,
            is_seen,
            (clusterer, k),
            fused.seed,
            backend,
            observer,
        )?;
        let contributions = solver.contributions(&clustering);
        Ok(Cut { contributions, ..Cut::plain(clustering, k_evidence, Arc::clone(&embedding)) })
    }

    fn cut_embedding(&self, walks: &WalkEmbedding) -> Result<Cut> {
        let &WalkEmbedding { ref embedding, clusterer, seed } = walks;
        let is_seen = |node| self.graph.links.degree(node) > 0;
        let (k, k_evidence) = self.choose_k(embedding, is_seen, seed);
        let clustering = cluster::cluster(
            self.graph,
            embedding,
            is_seen,
            (clusterer, k),
            seed,
            self.backend,
            self.observer,
        )?;
        Ok(Cut::plain(clustering, k_evidence, Arc::clone(embedding)))
    }

    /// Makes a baseline's partition one of all nodes into as many clusters as were asked for.
    fn complete(&self, baseline: Baseline, method: Method) -> Cut {
        let Baseline { clusters, confidences, vectors } = baseline;
        let k = *self.range.start();
        let found = filled(&clusters, k);
        if found < k {
            let name = method.name();
            self.observer
                .note(format!("{name} found {found} of {k} clusters, so the largest are halved"));
        }
        let clustering = Clustering::new(self.graph, &vectors, clusters, confidences, k);
        Cut::plain(clustering, Vec::new(), Arc::new(vectors))
    }

    fn cut_map(&self, map: &SomMap, embedding: &Vectors, asked: &K) -> Result<Cut> {
        let of_nodes = |k| -> Vec<u32> {
            let of_units = map.super_clusters(k);
            map.units.iter().map(|&unit| of_units[unit as usize]).collect()
        };
        let filled = map.filled_units();
        let [least, most] = asked.bounds();
        if filled < least {
            let units = count(filled, "unit");
            self.observer.note(message![
                "the nodes lie in only {units}, so there are no more super-clusters than that; a larger ",
                Setting::Grid,
                " or more views may part them"
            ]);
        }
        // With a super-cluster for each unit, there would be nothing to learn from them. That holds
        // for the default range, also where it is spelled out.
        let is_default = asked.range() == K::Auto.range();
        let limit = if is_default { (filled / 2).max(filled.min(8)) } else { filled };
        let least = least.min(filled);
        let range = least..=most.min(limit).max(least);
        let mut k_evidence = Vec::new();
        for k in range.clone().filter(|_| range.end() > range.start()) {
            self.observer.proceed()?;
            k_evidence.push(Candidate::of(embedding.view(), &of_nodes(k), k));
        }
        let k = self.best_k(&k_evidence, &range);
        let clusters = of_nodes(k);
        let confidences = beliefs::confidences(embedding.view(), &clusters, k);
        let placements = vec![Placement::Map; clusters.len()];
        let (clustering, _) =
            Clustering::ordered(embedding, clusters, placements, confidences, k, &[]);
        Ok(Cut::plain(clustering, k_evidence, Arc::clone(embedding)))
    }

    /// The number of clusters, by the vectors of the nodes that `is_seen` accepts, and its evidence.
    fn choose_k(
        &self,
        embedding: &Array2<f32>,
        is_seen: impl Fn(NodeId) -> bool,
        seed: u64,
    ) -> (usize, Vec<Candidate>) {
        if self.range.start() == self.range.end() {
            return (*self.range.start(), Vec::new());
        }
        let seen: Vec<_> = self.graph.links.nodes().filter(|&node| is_seen(node)).collect();
        let points = points::unit_rows(embedding, &seen);
        let evidence = choose_k::evidence(points.view(), self.range.clone(), seed);
        (self.best_k(&evidence, &self.range), evidence)
    }

    /// The k with the highest silhouette; or the previous run's, if that is nearly as high; or
    /// without evidence, the range's start.
    fn best_k(&self, evidence: &[Candidate], range: &RangeInclusive<usize>) -> usize {
        let Some(best) = best(evidence, |candidate| candidate.silhouette) else {
            return *range.start();
        };
        let earlier = self.previous.map(|previous| previous.names.len());
        let is_as_good = |candidate: &&Candidate| {
            Some(candidate.k) == earlier && candidate.silhouette >= NEARLY * best.silhouette
        };
        let k = evidence.iter().find(is_as_good).unwrap_or(best).k;
        let (least, most) = (range.start(), range.end());
        let at_end = match 8 * (k - least) >= 7 * (most - least) {
            true => "; it rises to the range's end, so there may be groups at many scales",
            false => "",
        };
        self.observer.note(format!("chose k = {k} from {least} to {most}, by silhouette{at_end}"));
        k
    }

    fn note_placements(&self, cut: &Cut) {
        let links = &self.graph.links;
        for (placement, how) in [
            (Placement::Attributes, "by their attributes"),
            (Placement::Size, "in the largest cluster"),
            (Placement::Nowhere, "in a last cluster, \"unplaced\""),
        ] {
            let is_placed = |&node: &NodeId| cut.clustering.placements[node as usize] == placement;
            let placed = Vec::from_iter(links.nodes().filter(is_placed));
            let which = match placed.iter().all(|&node| links.degree(node) == 0) {
                true => "without links",
                false if cut.support.is_some() => "with no link to a sizeable group",
                false => "without a path to any medoid",
            };
            let is_usual = placement == Placement::Attributes && self.graph.is_plain_table();
            if !placed.is_empty() && !is_usual {
                self.observer.note(format!("placed {} {which} {how}", count(placed.len(), "node")));
            }
        }
    }
}
