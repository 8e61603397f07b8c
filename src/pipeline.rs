//! The only module that knows the order of the stages.

use std::time::Instant;

use serde::Serialize;

use crate::cluster::{self, Clustering, Placement};
use crate::device::{Device, DeviceChoice, DeviceRecord, DeviceSettings};
use crate::embed::{self, EmbedSettings, Embedding, Memory, Objective};
use crate::error::{Error, ErrorKind, Result, check_range};
use crate::graph::Graph;
use crate::metrics::{self, Metrics};
use crate::progress::{Event, Observer, Stage};
use crate::read::{self, Inputs, Inspection, RUN_COLUMNS, ReadSettings};
use crate::weigh::{self, Transitions};
use crate::words::count;
use crate::write::{self, Destination, Export};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Walks prefer edges whose ends, and their surroundings, have similar attributes.
    #[default]
    AaCluster,
    /// Walks follow the links alone.
    Deepwalk,
}

impl Method {
    pub fn default_objective(self) -> Objective {
        match self {
            Self::AaCluster => Objective::Hierarchical,
            Self::Deepwalk => Objective::Negative,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    pub method: Method,
    /// How far around an edge's ends the attributes are compared.
    pub hops: u32,
    #[serde(flatten)]
    pub embed: EmbedSettings,
    #[serde(flatten)]
    pub device: DeviceSettings,
}

impl Settings {
    pub fn new(method: Method) -> Self {
        Self {
            method,
            hops: 1,
            embed: EmbedSettings {
                objective: method.default_objective(),
                ..EmbedSettings::default()
            },
            device: DeviceSettings::default(),
        }
    }
}

/// What `run.json` holds.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub nodes: usize,
    pub edges: usize,
    pub k: Option<usize>,
    pub settings: Settings,
    pub device: DeviceRecord,
    pub threads: usize,
    pub tokens: u64,
    #[serde(serialize_with = "metrics::as_map")]
    pub seconds: Vec<(&'static str, f64)>,
    pub metrics: Option<Metrics>,
    /// What was read, if the graph came from files.
    pub input: Option<Inspection>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub embedding: Embedding,
    /// `None` if only the embedding was asked for.
    pub clustering: Option<Clustering>,
    pub record: Record,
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
}

impl<'a> Run<'a> {
    /// Checks the settings and opens the device, so that neither fails after long work.
    pub fn new(settings: &'a Settings, observer: &'a dyn Observer) -> Result<Self> {
        let started = Instant::now();
        settings.embed.check()?;
        check_range("--hops", settings.hops, 0..=weigh::MAX_HOPS)?;
        let chosen = settings.device.open()?;
        let device_follows_size = chosen.is_none();
        let device = chosen.map_or_else(|| settings.device.cpu(), Ok)?;
        Ok(Self { settings, observer, device, device_follows_size, started, seconds: Vec::new() })
    }

    /// The same run, on a device that is open already.
    #[must_use]
    pub fn on(self, device: Device) -> Self {
        Self { device, device_follows_size: false, ..self }
    }

    /// From files to a folder. Without `k`, it stops at the embedding.
    pub fn files_to_folder(
        mut self,
        inputs: &Inputs,
        read_settings: &ReadSettings,
        k: Option<usize>,
        destination: &Destination,
        exports: &[Export],
    ) -> Result<(Graph, Outcome)> {
        let observer = self.observer;
        let (graph, inspection) = self.stage(Stage::Read, |_| {
            let reading = read::read(inputs, read_settings, observer)?;
            let inspection = Inspection::new(&reading);
            inspection.lines(RUN_COLUMNS).iter().for_each(|line| observer.note(line));
            Ok((reading.graph, inspection))
        })?;
        exports.iter().try_for_each(|export| export.check(&graph))?;
        let mut outcome = self.compute(&graph, k)?;
        let draft = self.stage(Stage::Write, |_| {
            let mut draft = destination.draft()?;
            if let Some(clustering) = &outcome.clustering {
                draft
                    .write("clusters.csv", |file| write::clusters_csv(file, &graph, clustering))?;
            }
            let escaped = draft.write("ids.csv", |file| write::ids_csv(file, &graph))?;
            if escaped > 0 {
                let ids = count(escaped, "id");
                observer.note(format!(
                    "put an apostrophe before {ids} that a spreadsheet would run as a formula"
                ));
            }
            observer.proceed()?;
            draft.write("embedding.npy", |file| {
                write::npy(file, &outcome.embedding.vectors, &graph.input_order)
            })?;
            for &(_, export) in Export::NAMED.iter().filter(|named| exports.contains(&named.1)) {
                observer.proceed()?;
                export.write(
                    &mut draft,
                    &graph,
                    &outcome.embedding.vectors,
                    outcome.clustering.as_ref(),
                )?;
            }
            Ok(draft)
        })?;
        outcome.record.input = Some(inspection);
        outcome.record.seconds = self.seconds();
        draft.publish(&outcome.record, observer)?;
        Ok((graph, outcome))
    }

    /// Embeds a graph, and clusters it if there is a `k`.
    pub fn compute(&mut self, graph: &Graph, k: Option<usize>) -> Result<Outcome> {
        let (settings, observer) = (self.settings, self.observer);
        k.map_or(Ok(()), |k| cluster::check_k(graph, k))?;
        self.prepare(graph)?;
        let transitions = self.stage(Stage::Weigh, |run| run.weigh(graph))?;
        let embedding = self.stage(Stage::Embed, |run| run.embed(&transitions))?;
        drop(transitions);
        let cluster = |k| {
            self.stage(Stage::Cluster, |_| {
                let clustering =
                    cluster::cluster(graph, &embedding.vectors, k, settings.embed.seed, observer)?;
                note_placements(&clustering, observer);
                Ok((Metrics::new(graph, &clustering.clusters), clustering))
            })
        };
        let (metrics, clustering) = k.map(cluster).transpose()?.unzip();
        let record = Record {
            nodes: graph.node_count(),
            edges: graph.links.edge_count(),
            k,
            settings: settings.clone(),
            device: self.device.record(),
            threads: rayon::current_num_threads(),
            tokens: embedding.tokens,
            seconds: self.seconds(),
            metrics,
            input: None,
        };
        Ok(Outcome { embedding, clustering, record })
    }

    fn weigh(&self, graph: &Graph) -> Result<Transitions> {
        let Settings { method, hops, embed, .. } = self.settings;
        let similarities = match method {
            Method::Deepwalk => None,
            Method::AaCluster if graph.attributes.count() == 0 => {
                self.observer.note("no attribute is in use, so walks follow the links alone");
                None
            }
            Method::AaCluster => {
                Some(weigh::similarities(graph, *hops, embed.seed, self.observer)?)
            }
        };
        Ok(Transitions::new(&graph.links, similarities.as_deref()))
    }

    /// Runs `work` on the chosen device. Under `auto`, the CPU takes over from a GPU that fails.
    fn on_device<T>(&mut self, work: impl Fn(&Device) -> Result<T>) -> Result<T> {
        let is_auto = self.settings.device.device == DeviceChoice::Auto;
        match work(&self.device) {
            Err(error)
                if is_auto
                    && matches!(self.device, Device::Gpu(_))
                    && error.kind() == ErrorKind::Device =>
            {
                self.note_takeover(&error);
                self.device = self.settings.device.cpu()?;
                work(&self.device)
            }
            result => result,
        }
    }

    fn note_takeover(&self, error: &Error) {
        self.observer.note(format!("{}, so the CPU takes over", error.problem()));
    }

    /// Settles the device, and refuses a job that cannot fit.
    fn prepare(&mut self, graph: &Graph) -> Result<()> {
        let settings = self.settings;
        let tokens = settings.embed.tokens(graph.links.linked_nodes().count());
        if let Some(adapter) =
            self.device_follows_size.then(|| Device::adapter_for(tokens)).flatten()
        {
            match settings.device.gpu(adapter) {
                Ok(device) => self.device = device,
                Err(error) => self.note_takeover(&error),
            }
        }
        self.on_device(|device| {
            Memory::estimate(graph, &settings.embed, device.backend()).check(device.backend())
        })
    }

    fn embed(&mut self, transitions: &Transitions) -> Result<Embedding> {
        let (settings, observer) = (self.settings, self.observer);
        self.on_device(|device| {
            let record = device.record();
            observer.note(format!("training on {}: {}", record.kind, record.name));
            embed::embed(transitions, &settings.embed, device.backend(), observer)
        })
    }

    fn stage<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.observer.proceed()?;
        self.observer.observe(Event::Started(stage));
        let started = Instant::now();
        let result = work(self)?;
        let seconds = started.elapsed().as_secs_f64();
        self.seconds.push((stage.name(), seconds));
        self.observer.observe(Event::Finished { stage, seconds });
        Ok(result)
    }

    fn seconds(&self) -> Vec<(&'static str, f64)> {
        self.seconds
            .iter()
            .copied()
            .chain([("total", self.started.elapsed().as_secs_f64())])
            .collect()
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
