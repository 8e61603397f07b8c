//! The only module that knows the order of the stages.

mod grouping;
mod settings;

use std::ops::RangeInclusive;
use std::time::Instant;

use serde::Serialize;

pub use settings::{Method, Settings};

use crate::cluster::Clustering;
use crate::cluster::choose_k::Evidence;
use crate::cluster::fused::Contribution;
use crate::device::{Device, DeviceChoice, DeviceRecord};
use crate::embed::{self, Embedding, Memory};
use crate::error::{Error, ErrorKind, Result};
use crate::graph::Graph;
use crate::metrics::{self, Metrics};
use crate::progress::{Event, Observer, Stage};
use crate::read::{self, Inputs, Inspection, RUN_COLUMNS, ReadSettings};
use crate::views::{Part, Sources, dense};
use crate::weigh::{self, Balance, Transitions};
use crate::words::{count, quoted_list};
use crate::write::{self, Destination, Export};
use grouping::Grouping;

/// The numbers of clusters to choose among, where the user has no idea.
pub const ANY_K: RangeInclusive<usize> = 2..=64;

/// What `run.json` holds.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub nodes: usize,
    pub edges: usize,
    pub k: Option<usize>,
    /// If k was chosen: how well each candidate did.
    pub k_evidence: Vec<Evidence>,
    /// With the fused method's last step: what the links and each attribute counted for.
    pub contributions: Vec<Contribution>,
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
        settings.check()?;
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
        k: Option<RangeInclusive<usize>>,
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

    /// Embeds a graph, and clusters it if there is a `k`, or a range to choose it from.
    pub fn compute(&mut self, graph: &Graph, k: Option<RangeInclusive<usize>>) -> Result<Outcome> {
        let (settings, observer) = (self.settings, self.observer);
        let k = k.map(|k| grouping::possible(graph, k)).transpose()?;
        self.prepare(graph, k.as_ref().map_or(0, |k| *k.end()))?;
        let (transitions, sources) = self.stage(Stage::Weigh, |run| run.weigh(graph))?;
        let (mut embedding, views) = self.stage(Stage::Embed, |run| {
            let Embedding { vectors, tokens } = run.embed(&transitions)?;
            drop(transitions);
            let Some(sources) = sources else { return Ok((Embedding { vectors, tokens }, None)) };
            let views = sources.into_views(vectors);
            let mut weighted = views.weighted();
            weighted.drain(
                ..usize::from(weighted.len() > 1 && settings.without.contains(&Part::Walks)),
            );
            Ok((
                Embedding { vectors: dense::join(&weighted, views.walks.ncols()), tokens },
                Some(views),
            ))
        })?;
        let group = |k| {
            self.stage(Stage::Cluster, |_| {
                Grouping::new(graph, &mut embedding.vectors, views, k, settings, observer)
            })
        };
        let grouping = k.map(group).transpose()?;
        let (clustering, metrics, k_evidence, contributions) = match grouping {
            Some(own) => {
                (Some(own.clustering), Some(own.metrics), own.k_evidence, own.contributions)
            }
            None => Default::default(),
        };
        let record = Record {
            nodes: graph.node_count(),
            edges: graph.links.edge_count(),
            k: clustering.as_ref().map(|own| own.sizes.len()),
            k_evidence,
            contributions,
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

    fn weigh<'g>(&self, graph: &'g Graph) -> Result<(Transitions, Option<Sources<'g>>)>
    where
        'a: 'g,
    {
        let Settings { method, hops, embed, attribute_weight, without, .. } = self.settings;
        let similarities = match method {
            Method::Deepwalk => None,
            Method::AaCluster if graph.attributes.count() == 0 => {
                self.observer.note("no attribute is in use, so walks follow the links alone");
                None
            }
            Method::AaCluster => {
                Some(weigh::similarities(graph, *hops, embed.seed, self.observer)?)
            }
            Method::Fused => {
                let given = attribute_weight.or(without.contains(&Part::Relevance).then_some(0.5));
                let balance = Balance::new(graph, given, embed.seed);
                let sources = Sources::new(graph, balance, without, embed.seed, self.observer)?;
                self.note_balance(graph, &sources.balance);
                return Ok((Transitions::of(&sources.steps()), Some(sources)));
            }
        };
        Ok((Transitions::new(&graph.links, similarities.as_deref()), None))
    }

    fn note_balance(&self, graph: &Graph, balance: &Balance) {
        let names = graph
            .attributes
            .used_columns()
            .map(|column| column.schema.name.as_str())
            .chain(["features"]);
        let dropped: Vec<_> =
            names.zip(&balance.weights).filter(|own| *own.1 == 0.0).map(|own| own.0).collect();
        match (self.settings.attribute_weight, balance.attribute_weight) {
            (Some(_), _) => {}
            (_, 0.0) if !dropped.is_empty() => self.observer.note(
                "the attributes did not help: linked nodes are no more alike in them than others, so \
                 the links alone count (--attribute-weight overrides this)",
            ),
            (_, 1.0) => self.observer.note("the links look random, so the attributes alone count"),
            _ if !dropped.is_empty() => self.observer.note(format!("left out, as linked nodes are no more alike in them than others: {}", quoted_list(dropped, 8))),
            _ => {}
        }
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
    fn prepare(&mut self, graph: &Graph, k: usize) -> Result<()> {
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
            let memory = Memory::estimate(graph, &settings.embed, device.backend());
            let memory = if settings.method == Method::Fused {
                memory.with_views(graph, &settings.embed, k)
            } else {
                memory
            };
            memory.check(device.backend())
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
