//! From a search among some of the nodes to clusters of all, with their confidences and levels.

use rayon::prelude::*;

use super::borders::merge_by_chance;
use super::confidence::confidences;
use super::contributions::{Contribution, contributions};
use super::cuts::Cutter;
use super::head_start::{Found, HeadStart};
use super::plan::Plan;
use super::rings::rings;
use super::search::{Constraints, Search};
use super::stability::Stability;
use super::verdict::verdict;
use super::{Levels, Structure, Support, sizes};
use crate::cluster::choose_k::Candidate;
use crate::cluster::partition::Partition;
use crate::cluster::points::compact_medoids;
use crate::cluster::tree::Tree;
use crate::cluster::{Clustering, Placement};
use crate::compute::Backend;
use crate::error::{Error, Result};
use crate::graph::{AttributeKind, Graph, NodeId};
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::settings::{K, Sizes};
use crate::views::{Views, view_of};

/// The clusters of an earlier run.
pub struct Earlier {
    /// Each node's, or [`MISSING`](crate::graph::MISSING).
    pub clusters: Vec<u32>,
    /// The user picked their scale, so they stand however others score.
    pub is_picked: bool,
}

/// What a user asks of the clusters.
#[derive(Clone, Default)]
pub struct Request {
    pub k: K,
    pub sizes: Sizes,
    /// Only without a k.
    pub resolution: Option<f64>,
}

pub struct Solution {
    pub clustering: Clustering,
    pub levels: Option<Levels>,
    pub support: Support,
    pub k_evidence: Vec<Candidate>,
    pub contributions: Vec<Contribution>,
}

pub struct Solver<'a> {
    pub(super) graph: &'a Graph,
    pub(super) views: &'a Views,
    pub(super) plan: Plan<'a>,
    found: Option<Found>,
    backend: Backend<'a>,
    pub(super) observer: &'a dyn Observer,
}

/// Calls `work` with the plan for `nodes`, without a copy if those are all.
pub(super) fn among<T>(plan: &Plan<'_>, nodes: &[NodeId], work: impl FnOnce(&Plan<'_>) -> T) -> T {
    if nodes.len() == plan.node_count() { work(plan) } else { work(&plan.among(nodes)) }
}

pub(super) fn tree<'a>(plan: &'a Plan<'_>, chosen: &'a Partition) -> Tree<'a> {
    let network = plan.network_of_levels();
    let clusters = plan.with_ties(&network.aggregated(chosen), chosen);
    Tree { network, clusters, chosen, passes: plan.effort.passes, seed: plan.seed }
}

impl<'a> Solver<'a> {
    pub fn new(
        graph: &'a Graph,
        views: &'a Views,
        seed: u64,
        backend: Backend<'a>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let plan = Plan::new(graph, views, seed, backend, observer)?;
        Ok(Self { graph, views, plan, found: None, backend, observer })
    }

    /// The same, from a head start on this graph and its views.
    pub fn after(
        HeadStart { plan, found }: HeadStart,
        graph: &'a Graph,
        views: &'a Views,
        backend: Backend<'a>,
        observer: &'a dyn Observer,
    ) -> Self {
        let plan = plan.with_embedding(&views.embedding);
        Self { graph, views, plan, found: Some(found), backend, observer }
    }

    fn found_in(&self, plan: &Plan<'_>) -> Option<&Found> {
        self.found.as_ref().filter(|found| found.nodes == plan.nodes)
    }

    /// Clusters all nodes.
    pub fn solve(&self, request: &Request, earlier: Option<&Earlier>) -> Result<Solution> {
        let (all, is_free) = (&self.plan, request.k == K::Auto);
        if is_free && self.graph.has_only_identifier_links() {
            return self.solve_rings(request);
        }
        let placed = all.placeable();
        among(all, &searchable(all, &placed, request), |plan| {
            let (partition, support, k_evidence) = self.search(plan, request, earlier)?;
            self.observer.proceed()?;
            // Without any groups, no node is worse placed than another.
            let is_one = partition.k == 1 && all.node_count() <= request.sizes.most();
            let (plan, partition) =
                if is_one { (all, Partition::whole(all.node_count())) } else { (plan, partition) };
            let leftovers = if is_free { Placement::Nowhere } else { Placement::Size };
            let levels = || {
                let (nested, chosen) =
                    match self.found_in(plan).and_then(|found| found.levels.as_ref()) {
                        _ if is_one => (vec![partition.clone()], 0),
                        Some((nested, chosen)) if nested[*chosen] == partition => {
                            (nested.clone(), *chosen)
                        }
                        _ => tree(plan, &partition).levels(),
                    };
                let of_all = |level| {
                    self.of_all_nodes(plan, &plan.with_copies_in(level, &partition), leftovers)
                };
                let clusters = nested.par_iter().map(of_all);
                Levels { clusters: clusters.collect(), chosen }
            };
            let (levels, (clustering, contributions)) = rayon::join(
                || is_free.then(levels),
                || self.complete(plan, &partition, &placed, leftovers, support.structure),
            );
            Ok(Solution { clustering, levels, support, k_evidence, contributions })
        })
    }

    fn solve_rings(&self, request: &Request) -> Result<Solution> {
        let (bound, mut levels) =
            rings(&self.graph.links, request.resolution.unwrap_or(1.0), self.plan.seed);
        if bound.is_empty() {
            let problem =
                message!["at this ", Setting::Resolution, ", no shared value binds any rows"];
            return Err(Error::input(problem, "Give a lower one."));
        }
        request.sizes.check_fit(&K::Auto, bound.len())?;
        among(&self.plan, &bound, |plan| {
            let partition =
                sizes::meet(plan, levels.pop().expect("that of the rings"), None, request.sizes);
            levels.retain(|_| request.sizes == Sizes::default());
            // Rows that share a value are a group, even if chance could have given as many.
            let structure = match plan.network().modularity(&partition) {
                _ if partition.k == 1 && bound.len() == self.graph.node_count() => Structure::None,
                0.5.. => Structure::Clear,
                _ => Structure::Weak,
            };
            let (clustering, contributions) =
                self.complete(plan, &partition, &bound, Placement::Nowhere, structure);
            let of_all = |level| self.of_all_nodes(plan, level, Placement::Nowhere);
            let clusters = levels.iter().chain([&partition]).map(of_all).collect();
            let levels = Some(Levels { clusters, chosen: levels.len() });
            let support = Support { structure, is_forced: false };
            Ok(Solution { clustering, levels, support, k_evidence: Vec::new(), contributions })
        })
    }

    /// A partition that was found before, such as another level. The nodes of `saved` that nothing
    /// placed stay so.
    pub fn adopt(
        &self,
        clusters: &[u32],
        saved: &Clustering,
        structure: Structure,
    ) -> (Clustering, Vec<Contribution>) {
        let is_placed = |&node: &NodeId| !saved.placements[node as usize].is_arbitrary();
        let placed = Vec::from_iter(self.graph.links.nodes().filter(is_placed));
        let leftovers =
            if saved.unplaced().is_some() { Placement::Nowhere } else { Placement::Size };
        let is_kept = |&node: &NodeId| saved.placements[node as usize] != Placement::Nowhere;
        let kept = Vec::from_iter(self.graph.links.nodes().filter(is_kept));
        let partition =
            Partition::from_labels(kept.iter().map(|&node| clusters[node as usize]).collect());
        among(&self.plan, &kept, |plan| {
            self.complete(plan, &partition, &placed, leftovers, structure)
        })
    }

    /// Divides one cluster's `members` as a graph of their own. Returns each one's part, the largest
    /// first, and what the data say for the parts.
    pub fn divide(&self, members: &[NodeId], request: &Request) -> Result<(Partition, Support)> {
        among(&self.plan, members, |inside| {
            // Members that nothing places join the largest part, where they could break a bound.
            let placed =
                if request.sizes == Sizes::default() { inside.placeable() } else { Vec::new() };
            let searched = searchable(inside, &placed, request);
            let (found, support, _) =
                among(inside, &searched, |plan| self.search(plan, request, None))?;
            let mut parts = vec![0; members.len()];
            for (&member, part) in searched.iter().zip(found.by_size().clusters) {
                parts[member as usize] = part;
            }
            Ok((Partition { clusters: parts, k: found.k }, support))
        })
    }

    /// What each source says for clusters that were found in another way.
    pub fn contributions(&self, clustering: &Clustering) -> Vec<Contribution> {
        let partition =
            Partition { clusters: clustering.clusters.clone(), k: clustering.sizes.len() };
        contributions(&self.plan, &self.views.balance, &partition)
    }

    /// The clusters that meet a request, what the data say for them, and the embedding's silhouettes.
    fn search(
        &self,
        plan: &Plan<'_>,
        request: &Request,
        earlier: Option<&Earlier>,
    ) -> Result<(Partition, Support, Vec<Candidate>)> {
        let clusters = earlier.map(|earlier| {
            Vec::from_iter(plan.nodes.iter().map(|&node| earlier.clusters[node as usize]))
        });
        let stability = Stability::new(plan);
        let search = |constraints: Constraints<'_>| {
            let is_free = constraints.k.is_none()
                && constraints.sizes == Sizes::default()
                && !constraints.is_picked;
            let first = self.found_in(plan).filter(|_| is_free).map(|found| found.first.clone());
            Search::new(plan, &stability, constraints, self.backend, self.observer)?.run(first)
        };
        // What the data give when nothing is asked of them.
        let natural = |constraints| {
            let (partition, silhouettes) = search(constraints)?;
            let structure = verdict(plan, &partition);
            let groups = Some(partition).filter(|_| structure != Structure::None);
            let whole = || Partition::whole(plan.node_count());
            Result::Ok((groups.unwrap_or_else(whole), structure, silhouettes))
        };
        let (&Request { sizes, resolution, .. }, k) =
            (request, request.sizes.narrow(&request.k, plan.node_count()));
        let is_picked = earlier.is_some_and(|earlier| earlier.is_picked);
        let unasked = Constraints::default();
        let mut asked = Constraints { k: None, sizes, earlier: clusters.as_deref(), is_picked };
        if k == K::Auto && sizes == Sizes::default() && resolution.is_none() && !is_picked {
            let (partition, structure, silhouettes) = natural(asked)?;
            return Ok((partition, Support { structure, is_forced: false }, silhouettes));
        }
        let known = (!matches!(k, K::Fixed(_))).then(|| natural(unasked)).transpose()?;
        let ([least, most], found) = (k.bounds(), known.as_ref().map(|(partition, ..)| partition));
        asked.k = (k != K::Auto).then(|| found.map_or(least, |found| found.k.clamp(least, most)));
        let partition = match (found, resolution) {
            _ if is_picked => search(asked)?.0,
            (Some(found), Some(ratio)) => {
                let scaled = plan.with_copies(&tree(plan, found).at_resolution(ratio));
                sizes::meet(plan, scaled, None, sizes)
            }
            // Nothing that is asked calls for other clusters.
            (Some(found), None)
                if asked.k.map_or(found.k == 1, |k| k == found.k && earlier.is_none()) =>
            {
                sizes::meet(plan, found.clone(), asked.k, sizes)
            }
            _ => search(asked)?.0,
        };
        let has_chance_borders = || merge_by_chance(plan, &partition).k < partition.k;
        if known.is_none() && !has_chance_borders() && verdict(plan, &partition) == Structure::Clear
        {
            let support = Support { structure: Structure::Clear, is_forced: false };
            return Ok((partition, support, Vec::new()));
        }
        let (supported, structure, silhouettes) = known.map_or_else(|| natural(unasked), Ok)?;
        let is_forced = partition.k > supported.k
            && (structure == Structure::None || asked.k.is_some() && has_chance_borders());
        let silhouettes = if let K::Fixed(_) = k { Vec::new() } else { silhouettes };
        // Where the links are noise, a forced cut of the columns at least means something.
        let follows_noise =
            structure == Structure::None && plan.evidence.link_weight > 0.0 && earlier.is_none();
        let columns = || {
            view_of(
                self.graph,
                &self.views.balance,
                AttributeKind::Column,
                plan.seed,
                Backend::cpu(),
            )
        };
        let view = asked.k.filter(|_| follows_noise).map(|_| columns()).transpose()?.flatten();
        let partition = match asked.k.zip(view) {
            Some((k, view)) => {
                let cutter = Cutter::new(&view, plan, &stability, self.backend);
                sizes::meet(plan, cutter.cut(k)?.partition()?, Some(k), sizes)
            }
            None => partition,
        };
        Ok((partition, Support { structure, is_forced }, silhouettes))
    }

    /// Every node's cluster, numbered by size. `leftovers` says where those go that the plan leaves out.
    fn of_all_nodes(
        &self,
        plan: &Plan<'_>,
        partition: &Partition,
        leftovers: Placement,
    ) -> Vec<u32> {
        let of_leftovers = if leftovers == Placement::Nowhere { partition.k as u32 } else { 0 };
        let mut clusters = vec![of_leftovers; self.graph.node_count()];
        for (&node, cluster) in plan.nodes.iter().zip(partition.by_size().clusters) {
            clusters[node as usize] = cluster;
        }
        clusters
    }

    /// `partition` is of the evidence's nodes, and `placed` lists the nodes that something places.
    fn complete(
        &self,
        plan: &Plan<'_>,
        partition: &Partition,
        placed: &[NodeId],
        leftovers: Placement,
        structure: Structure,
    ) -> (Clustering, Vec<Contribution>) {
        let nodes = self.graph.node_count();
        let clusters = self.of_all_nodes(plan, partition, leftovers);
        let by_chance = 1.0 / partition.k as f32;
        let of_left_out = if leftovers == Placement::Size { by_chance } else { 0.0 };
        let (mut placements, mut all_confidences) =
            (vec![leftovers; nodes], vec![of_left_out; nodes]);
        plan.nodes.iter().for_each(|&node| placements[node as usize] = Placement::Size);
        for &node in placed {
            placements[node as usize] = Placement::by_degree(self.graph, node);
        }
        for (&node, confidence) in plan.nodes.iter().zip(confidences(plan, partition, structure)) {
            let is_placed = !placements[node as usize].is_arbitrary();
            all_confidences[node as usize] = if is_placed { confidence } else { by_chance };
        }
        let k = partition.k + usize::from(placements.contains(&Placement::Nowhere));
        let mut clustering = Clustering {
            sizes: crate::metrics::sizes(&clusters, k),
            clusters,
            placements,
            confidences: all_confidences,
            medoids: Vec::new(),
            numbers: (0..k as u32).collect(),
        };
        clustering.medoids =
            compact_medoids(&self.views.embedding, &clustering.without_strays(), k);
        (clustering, contributions(plan, &self.views.balance, partition))
    }
}

/// The nodes to search among: the `placed` ones, unless it takes all to meet the request. Under a
/// given k, the others end up in the clusters too, and so count towards their sizes.
pub(super) fn searchable(plan: &Plan<'_>, placed: &[NodeId], request: &Request) -> Vec<NodeId> {
    let (k, sizes) = (&request.k, request.sizes);
    let suffice = match k {
        K::Auto => sizes.fit(k, placed.len()),
        K::Fixed(_) | K::Range(_) => {
            sizes == Sizes::default() && placed.len() >= *k.range().start()
        }
    };
    if suffice && !placed.is_empty() { placed.to_vec() } else { plan.network().nodes().collect() }
}
