//! Runs, and what they give back. Only this module knows the order of the stages.

mod block;
mod clustering;
mod compare;
mod cut;
mod devices;
mod folder;
mod following;
mod fusing;
mod known;
mod links;
mod mapping;
mod merging;
mod record;
mod training;
mod walking;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use compare::compare;

pub use crate::model::{Devices, Outcome, Record};
pub use crate::profile::{Findings, Profile, Tie, Trait};

use crate::device::Device;
use crate::embed::check_room;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::message::{Setting, message};
use crate::model::{Clustering, Model, Origin, Space, State, Trained};
use crate::profile::changes::Previous;
use crate::progress::{Event, Observer, Stage};
use crate::read::{self, Inputs, Inspection, RUN_COLUMNS, ReadSettings, Reading};
use crate::settings::{K, Method, Settings};
use crate::views::memory_to_cut;
use crate::words::count;
use crate::write::EditedNames;
use clustering::Basis;
use cut::possible;

/// What [`Run::compute`] is to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The embedding alone.
    Embedding,
    Clusters(K),
}

impl From<K> for Goal {
    fn from(k: K) -> Self {
        Self::Clusters(k)
    }
}

/// A range to choose the number of clusters from, or `None` for the embedding alone.
impl From<Option<RangeInclusive<usize>>> for Goal {
    fn from(range: Option<RangeInclusive<usize>>) -> Self {
        range.map_or(Self::Embedding, |range| Self::Clusters(range.into()))
    }
}

/// One run, from its first stage to its last. It uses the threads of the current rayon pool.
pub struct Run<'a> {
    settings: &'a Settings,
    observer: &'a dyn Observer,
    device: Device,
    /// The user left the choice open, so a large job may still go to a GPU.
    device_follows_size: bool,
    started: Instant,
    seconds: Vec<(&'static str, f64)>,
    tokens: u64,
    devices: Devices,
    inspection: Option<Inspection>,
    read_settings: Option<ReadSettings>,
    previous: Option<Arc<Previous>>,
    /// That of the previous run's vectors.
    space: Option<Space>,
    /// Those of the folder that this run will replace.
    edited: Option<EditedNames>,
    /// What repeats this run, for its report.
    pub command: Option<String>,
}

impl<'a> Run<'a> {
    /// Checks the settings and opens the device, so that neither fails after long work.
    pub fn new(settings: &'a Settings, observer: &'a dyn Observer) -> Result<Self> {
        let started = Instant::now();
        settings.check()?;
        let chosen = settings.device.open()?;
        Ok(Self {
            settings,
            observer,
            device_follows_size: chosen.is_none(),
            device: chosen.map_or_else(|| settings.device.cpu(), Ok)?,
            started,
            seconds: Vec::new(),
            tokens: 0,
            devices: Devices::default(),
            inspection: None,
            read_settings: None,
            previous: None,
            space: None,
            edited: None,
            command: None,
        })
    }

    /// The same run, on a device that is open already.
    #[must_use]
    pub(crate) fn on(self, device: Device) -> Self {
        Self { device, device_follows_size: false, ..self }
    }

    /// Reads a graph. For [`Self::assign`], its columns take the parts that they have in `saved`.
    pub fn read(
        &mut self,
        inputs: &Inputs,
        settings: &ReadSettings,
        saved: Option<&Model>,
    ) -> Result<Graph> {
        let observer = self.observer;
        let columns = saved.iter().flat_map(|saved| saved.graph.attributes.columns());
        let settings = &ReadSettings {
            known_columns: columns.map(|column| column.schema.name.clone()).collect(),
            ..settings.clone()
        };
        self.adopt(|| read::read(inputs, settings, observer), settings, saved)
    }

    /// As [`Self::read`], for a graph from anywhere, which `read` reads by these `settings`.
    pub fn adopt(
        &mut self,
        read: impl FnOnce() -> Result<Reading>,
        settings: &ReadSettings,
        saved: Option<&Model>,
    ) -> Result<Graph> {
        self.stage(Stage::Read, |run| {
            let mut reading = read()?;
            let mut settings = settings.clone();
            settings.build.layer_weight = reading.graph.applicable_layer_weights(&settings.build);
            settings.build.columns.resolve_numbers(&reading.graph.attributes.schema);
            settings.known_columns.clear();
            if let Some(saved) = saved {
                let nodes = reading.graph.node_count();
                reading.graph.attributes.follow(&saved.graph.attributes, nodes);
                reading.graph.weigh_layers_as(&saved.graph, &settings.build.layer_weight)?;
            } else if run.previous.as_ref().is_none_or(|previous| !previous.graph.is_plain_table())
            {
                run.find_identifiers(&mut reading.graph, &mut settings.build.columns)?;
            }
            run.read_settings = Some(settings);
            let inspection = run.inspection.insert(Inspection::new(&reading));
            inspection.notes(RUN_COLUMNS).iter().for_each(|note| run.observer.note(note));
            Ok(reading.graph)
        })
    }

    /// See [`Model::load`].
    pub fn load(&mut self, folder: &Path) -> Result<Model> {
        self.stage(Stage::Read, |_| Model::load(folder))
    }

    /// See [`Model::open`].
    pub fn open(&mut self, folder: &Path) -> Result<Model> {
        let model = self.stage(Stage::Read, |_| Model::open(folder))?;
        if let Some(grouping) = model.grouping() {
            let edited = grouping.names.iter().filter(|name| name.is_edited).count();
            self.observer.note(format!(
                "{}: {}, with {}",
                folder.display(),
                count(grouping.names.len(), "cluster"),
                count(edited, "edited name")
            ));
        }
        Ok(model)
    }

    /// Trains on a graph, and cuts it into clusters unless the `goal` is the embedding alone. The
    /// goal can be a [`K`], `Some` range to choose the number of clusters from, or `None`.
    pub fn compute(&mut self, mut graph: Graph, goal: impl Into<Goal>) -> Result<Outcome> {
        graph.attributes.forget_ignored(graph.node_count());
        let goal = goal.into();
        self.check_succession(&graph, &goal)?;
        let (mut trained, num_walks) = self.train(&mut graph, &goal)?;
        self.align(&mut trained, &graph)?;
        let (graph, trained, mut settings) =
            (Arc::new(graph), Arc::new(trained), self.settings.clone());
        let is_budgeted = settings.method == Method::Fused && settings.embed.num_walks.is_none();
        let origin = Origin { is_budgeted, ..Origin::default() };
        settings.embed.num_walks = Some(num_walks);
        match goal {
            Goal::Clusters(k) => {
                self.cluster(Basis { graph, settings, trained, layout: None, origin }, k)
            }
            Goal::Embedding => {
                let embedding = trained.embedding().ok_or_else(|| {
                    Error::input(
                        message![
                            Setting::Method.set_to(settings.method.name()),
                            " makes no embedding"
                        ],
                        "Choose fused, aa-cluster or deepwalk.",
                    )
                })?;
                let state = State::Uncut { trained };
                Ok(self.describe(Model { graph, settings, embedding, state, origin }))
            }
        }
    }

    /// Also returns the number of walks from each node. A map uses up the graph's matrices.
    fn train(&mut self, graph: &mut Graph, goal: &Goal) -> Result<(Trained, u32)> {
        let mut least = 1;
        if let Goal::Clusters(k) = goal {
            least = *possible(graph, self.settings, k)?.start();
            self.settings.sizes.check_fit(k, graph.node_count())?;
        }
        self.timed(Stage::Weigh, |run| run.weigh_links(graph).map(|()| run.form_block(graph)))?;
        let seed = self.settings.embed.seed;
        let trained = match self.settings.method {
            Method::Fused => return self.train_views(graph, goal),
            Method::AaCluster => self.train_walks(graph).map(Trained::AaCluster),
            Method::Deepwalk => self.train_walks(graph).map(Trained::Deepwalk),
            Method::SaCluster => self.prepare_baseline(graph).map(|()| Trained::SaCluster { seed }),
            Method::Bagc => self.prepare_baseline(graph).map(|()| Trained::Bagc { seed }),
            Method::Leiden => self.prepare_baseline(graph).map(|()| Trained::Leiden { seed }),
            Method::Som => self.train_map(graph, least),
        };
        Ok((trained?, self.settings.embed.walks_a_node()))
    }

    /// Places the new nodes of `graph` in the clusters of `saved`.
    pub fn assign(&mut self, saved: &Model, mut graph: Graph) -> Result<Outcome> {
        graph.attributes.forget_ignored(graph.node_count());
        self.edited.iter().try_for_each(|edited| edited.require_in(saved.grouping()))?;
        // Each graph, with its embedding and a copy of unit length.
        let held =
            [&*saved.graph, &graph].map(|graph| memory_to_cut(graph, &saved.settings.embed, false));
        check_room(held[0] + held[1] * 2 / 3)?;
        let model = self.stage(Stage::Cluster, |run| saved.assign(graph, run.observer))?;
        let known = model.graph.node_count() - model.new_nodes().map_or(0, <[_]>::len);
        let is_whole = !saved.graph.is_plain_table();
        if is_whole && let gone @ 1.. = saved.graph.node_count() - known {
            self.observer
                .note(format!("left out {} that the newer graph lacks", count(gone, "saved node")));
        }
        let clusters = |model: &Model| model.clustering().map_or(0, Clustering::placed_count);
        if is_whole && let emptied @ 1.. = clusters(saved) - clusters(&model) {
            self.observer.note(format!(
                "{} had only such nodes, and went with them, names and all: give the whole graph, not just its new rows",
                count(emptied, "cluster")
            ));
        }
        model.refusals_in_words().into_iter().for_each(|sentences| self.observer.note(sentences));
        Ok(self.describe(model))
    }

    /// The outcome of a model as it is.
    pub fn describe(&mut self, mut model: Model) -> Outcome {
        let findings = model.describe();
        self.outcome(model, findings, None)
    }

    fn stage<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.observer.proceed()?;
        self.observer.observe(Event::Started(stage));
        let started = Instant::now();
        let result = self.timed(stage, work)?;
        self.observer.observe(Event::Finished { stage, seconds: started.elapsed().as_secs_f64() });
        Ok(result)
    }

    /// Counts the time of `work` as a stage's.
    fn timed<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let started = Instant::now();
        let result = work(self);
        let seconds = started.elapsed().as_secs_f64();
        match self.seconds.iter_mut().find(|(name, _)| *name == stage.name()) {
            Some((_, earlier)) => *earlier += seconds,
            None => self.seconds.push((stage.name(), seconds)),
        }
        result
    }

    fn seconds(&self) -> Vec<(&'static str, f64)> {
        self.seconds
            .iter()
            .copied()
            .chain([("total", self.started.elapsed().as_secs_f64())])
            .collect()
    }
}
