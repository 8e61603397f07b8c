//! The stage that gives a model its clusters: afresh, from one of its levels, or within one cluster.

use std::sync::Arc;

use super::cut::{Cut, cut};
use super::{Outcome, Run};
use crate::cluster::fused::{Levels, Request, Solution, Solver, by_layer};
use crate::cluster::partition::Partition;
use crate::compute::Backend;
use crate::embed::check_room;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::message::{Setting, message};
use crate::model::{FusedViews, Grouping, Model, Origin, State, Trained};
use crate::profile::Name;
use crate::profile::changes::Previous;
use crate::profile::layout::NodeLayout;
use crate::progress::{Observer, Stage};
use crate::settings::{Clusterer, K, Recut, Settings, Sizes};
use crate::views::memory_to_cut;
use crate::words::count;

/// What a model keeps from one cut to the next.
pub(super) struct Basis {
    pub graph: Arc<Graph>,
    pub settings: Settings,
    pub trained: Arc<Trained>,
    /// That of an earlier cut, if it knows nothing of the clusters.
    pub layout: Option<NodeLayout>,
    pub origin: Origin,
}

impl Run<'_> {
    /// Cuts a model again, without training. Given a [`K`] or a range, it does as a fresh run would
    /// after the same training.
    pub fn recluster(&mut self, model: Model, how: impl Into<Recut>) -> Result<Outcome> {
        let Model { graph, mut settings, embedding, state, mut origin } = model;
        origin.has_old_embedding = false;
        let how = how.into();
        // Otherwise it is freed first, since it is as large as its successor.
        let embedding = matches!(how, Recut::Merge(_)).then_some(embedding);
        let (trained, saved, layout) = match state {
            State::Uncut { trained } => (trained, None, None),
            State::Cut { trained, grouping, layout } => (trained, Some(grouping), Some(layout)),
            State::Assigned { .. } => {
                return Err(Error::input(
                    "`assign` made this run, and its new nodes were never trained on",
                    message![
                        "Recluster the trained run and assign again, or train afresh with ",
                        Setting::Previous,
                        "."
                    ],
                ));
            }
        };
        // A baseline's vectors, and so its layout, come from the cut.
        let layout = layout.filter(|_| !trained.method().is_baseline());
        // Bounds on the parts of one cluster are no bounds on all.
        (settings.sizes, settings.resolution) = match how {
            Recut::Afresh(_, sizes) => (sizes, None),
            Recut::Resolution(resolution, sizes) => (sizes, Some(resolution)),
            Recut::Level(_) | Recut::Within(..) | Recut::Merge(_) => (Sizes::default(), None),
        };
        settings.check()?;
        let has_features = trained.views().is_some_and(|views| views.similar.is_some());
        check_room(memory_to_cut(&graph, &settings.embed, has_features))?;
        if let Some(saved) = saved.as_ref().filter(|_| how.keeps_others()) {
            self.previous = Some(Arc::new(saved.as_previous(&graph)));
        }
        self.check_succession(&graph, &super::Goal::Clusters(K::Auto))?;
        let basis = Basis { graph, settings, trained, layout, origin };
        match how {
            Recut::Afresh(k, _) => self.cluster(basis, k),
            Recut::Resolution(..) => self.cluster(basis, K::Auto),
            Recut::Merge(merges) => {
                let (saved, vectors) = saved.zip(embedding).ok_or_else(Grouping::absent)?;
                self.cluster_by(basis, |basis, _, _, observer| {
                    basis.merge(&saved, &vectors, &merges, observer)
                })
            }
            Recut::Level(_) if basis.graph.known.is_some() => {
                Err(super::known::rival_of_known(Setting::Level))
            }
            Recut::Level(level) => {
                basis.settings.require_fused_cut(Setting::Level)?;
                self.cluster_by(basis, |basis, _, _, observer| {
                    basis.take_level(saved.clone(), level, observer)
                })
            }
            Recut::Within(number, k, sizes) => {
                basis.settings.require_fused_cut(Setting::Within)?;
                let saved = saved.ok_or_else(Grouping::absent)?;
                self.cluster_by(basis, |basis, _, _, observer| {
                    basis.divide(saved.clone(), number, &k, sizes, observer)
                })
            }
        }
    }

    pub(super) fn cluster(&mut self, basis: Basis, asked: K) -> Result<Outcome> {
        self.cluster_by(
            basis,
            |Basis { graph, settings, trained, .. }, previous, backend, observer| {
                let cut = cut(graph, trained, settings, &asked, previous, backend, observer)?;
                let keeps_level = cut.levels.is_some()
                    && previous.is_some_and(|previous| {
                        previous.is_picked && previous.has_scale_of(settings)
                    });
                let asked = if keeps_level {
                    K::Fixed(cut.clustering.placed_count())
                } else {
                    asked.clone()
                };
                Ok((cut, asked))
            },
        )
    }

    /// `find` gives the cut, and the k that a later run which follows this one is to ask for.
    fn cluster_by(
        &mut self,
        basis: Basis,
        find: impl Fn(&Basis, Option<&Previous>, Backend<'_>, &dyn Observer) -> Result<(Cut, K)> + Sync,
    ) -> Result<Outcome> {
        let (model, findings, changes) = self.stage(Stage::Cluster, |run| {
            let (previous, observer, seed) =
                (run.previous.clone(), run.observer, basis.settings.embed.seed);
            let previous = previous.as_deref();
            let (cut, layout) = run.on_device(|device| {
                // The picture must not take the clusters for granted, as the cut's vectors may.
                let layout = || basis.layout.clone().or_else(|| basis.trained.layout(seed));
                let (cut, layout) =
                    rayon::join(|| find(&basis, previous, device.backend(), observer), layout);
                Ok((cut?, layout))
            })?;
            let (Cut { clustering, k_evidence, mut contributions, vectors, support, levels, classification, names }, asked) =
                cut;
            let Basis { graph, settings, trained, origin, .. } = basis;
            if support.is_some() || settings.clusterer == Some(Clusterer::Kmeans) {
                run.devices.neighbours.get_or_insert(run.device.kind());
            }
            let layout = layout.unwrap_or_else(|| NodeLayout::new(&vectors, seed));
            let k = clustering.sizes.len();
 by_layer(&mut contributions, &graph, &clustering.clusters, k);
            let mut grouping = Grouping {
                clustering,
                names: vec![Name::default(); k],
                asked,
                k_evidence,
                contributions,
                support,
                levels,
                classification,
                next_number: k as u32,
            };
            let replaced = run.edited.as_ref().filter(|_| previous.is_none());
            if replaced.is_some() {
                observer.note("the folder has edited names, so the clusters take over its numbers and names; changes.csv lists any that find no cluster");
            }
            let named = previous.or(replaced.map(|edited| &*edited.earlier));
            let changes = named.map(|previous| grouping.follow(previous, &graph)).transpose()?;
            grouping.names = names.unwrap_or(grouping.names);
            grouping.verdict().into_iter().for_each(|sentence| run.observer.note(sentence));
            let state = State::Cut { trained, grouping, layout };
            let mut model = Model { graph, settings, embedding: vectors, state, origin };
            let findings = model.describe();
            Ok((model, findings, changes))
        })?;
        Ok(self.outcome(model, findings, changes))
    }
}

impl Basis {
    fn fused(&self) -> &FusedViews {
        self.trained.fused().expect("the settings are those of the fused method")
    }

    /// One of the saved levels. A run that has none finds them first.
    fn take_level(
        &self,
        saved: Option<Grouping>,
        level: usize,
        observer: &dyn Observer,
    ) -> Result<(Cut, K)> {
        let fused = self.fused();
        let solver = Solver::new(&self.graph, &fused.views, fused.seed, Backend::cpu(), observer)?;
        let (shown, levels, support) = match saved {
            Some(Grouping { clustering, levels: Some(levels), support: Some(support), .. }) => {
                (clustering, levels, support)
            }
            _ => {
                super::cut::possible(&self.graph, &self.settings, &K::Auto)?;
                let found = solver.solve(&Request::default(), None)?;
                (found.clustering, found.levels.expect("no k was given"), found.support)
            }
        };
        let Some(clusters) = levels.clusters.get(level) else {
            let listed = levels
                .counts()
                .into_iter()
                .enumerate()
                .map(|(level, k)| format!("{level} ({})", count(k, "cluster")));
            return Err(Error::input(
                format!("the run has no level {level}"),
                message![
                    "Give ",
                    Setting::Level,
                    " one of: ",
                    Vec::from_iter(listed).join(", "),
                    "."
                ],
            ));
        };
        let (clustering, contributions) = solver.adopt(clusters, &shown, support.structure);
        drop(solver);
        let asked = K::Fixed(clustering.placed_count());
        let levels = Some(Levels { chosen: level, ..levels });
        let solution =
            Solution { clustering, levels, support, k_evidence: Vec::new(), contributions };
        Ok((Cut::of_solution(solution, fused), asked))
    }

    /// The saved clusters, with that of `number` divided.
    fn divide(
        &self,
        saved: Grouping,
        number: u32,
        k: &K,
        sizes: Sizes,
        observer: &dyn Observer,
    ) -> Result<(Cut, K)> {
        let old = &saved.clustering;
        let cluster = saved.find(number, Setting::Within)?;
        let members = old.members().swap_remove(cluster);
        if sizes == Sizes::default() && !sizes.fit(k, members.len()) {
            let problem = format!("cluster {number} has only {}", count(members.len(), "node"));
            return Err(Error::input(problem, message!["Give a smaller ", Setting::K, "."]));
        }
        super::cut::check_range(k)?;
        sizes.check_fit(k, members.len())?;

        let fused = self.fused();
        let solver = Solver::new(&self.graph, &fused.views, fused.seed, Backend::cpu(), observer)?;
        let (parts, mut support) =
            solver.divide(&members, &Request { k: k.clone(), sizes, resolution: None })?;
        observer.note(match parts.k {
            1 if *k != K::Auto || sizes != Sizes::default() => {
                format!("found no parts of cluster {number} within the bounds, so it stays whole")
                    .into()
            }
            1 => message![
                "nothing beats chance within cluster {number}, so it stays whole; ",
                Setting::K,
                " would cut it anyway"
            ],
            parts => format!("divided cluster {number} into {parts} parts").into(),
        });
        let mut divisions = Vec::from_iter(old.sizes.iter().map(|&size| Partition::whole(size)));
        divisions[cluster] = parts;
        let divided =
            Partition { clusters: old.clusters.clone(), k: old.sizes.len() }.divided(&divisions);

        if let Some(whole) = saved.support {
            support.structure = whole.structure;
            support.is_forced |= whole.is_forced;
        }
        let (mut clustering, contributions) =
            solver.adopt(&divided.clusters, old, support.structure);
        drop(solver);
        clustering.pin(&self.graph);
        let classification = saved.classification_of(&clustering);
        // The finer levels were not made for these parts, and need not nest in them.
        let levels = saved.levels.map(|Levels { mut clusters, chosen }| {
            if divided.k == old.sizes.len() {
                clusters[chosen].clone_from(&clustering.clusters);
                return Levels { clusters, chosen };
            }
            clusters.truncate(chosen + 1);
            clusters.push(clustering.clusters.clone());
            Levels { chosen: clusters.len() - 1, clusters }
        });
        let asked = K::Fixed(clustering.placed_count());
        let solution =
            Solution { clustering, levels, support, k_evidence: Vec::new(), contributions };
        Ok((Cut { classification, ..Cut::of_solution(solution, fused) }, asked))
    }
}
