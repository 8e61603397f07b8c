//! Several methods at several numbers of clusters, each trained once for each seed.

use std::sync::Mutex;
use std::time::Instant;

use super::cut::{Cut, cut};
use super::{Goal, Run};
use crate::compute::Backend;
use crate::error::Result;
use crate::graph::Graph;
use crate::metrics::Metrics;
use crate::metrics::comparison::Trial;
use crate::progress::{Event, Observer, Stage};
use crate::settings::{K, Settings};

/// Each of `methods` at each of `ks`, which rise, and with so many seeds from its own on. The
/// clusters are those that [`Run::compute`] would give.
pub fn compare(
    graph: &Graph,
    methods: &[Settings],
    ks: &[usize],
    seeds: u64,
    observer: &dyn Observer,
) -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for mut settings in methods.iter().cloned() {
        for _ in 0..seeds {
            observer.note(format!("{}, seed {}", settings.method.name(), settings.embed.seed));
            trials.extend(Run::new(&settings, observer)?.trials(graph.clone(), ks)?);
            settings.embed.seed = settings.embed.seed.wrapping_add(1);
        }
    }
    Ok(trials)
}

impl Run<'_> {
    fn trials(&mut self, mut graph: Graph, ks: &[usize]) -> Result<Vec<Trial>> {
        let started = Instant::now();
        let goal = ks.last().map_or(Goal::Embedding, |&k| K::Fixed(k).into());
        let (trained, _) = self.train(&mut graph, &goal)?;
        let training_seconds = started.elapsed().as_secs_f64();
        self.stage(Stage::Cluster, |run| {
            let trial = |&k: &usize| {
                let started = Instant::now();
                let keeper = NoteKeeper { observer: run.observer, notes: Mutex::default() };
                let Cut { clustering, .. } = cut(
                    &graph,
                    &trained,
                    run.settings,
                    &K::Fixed(k),
                    None,
                    Backend::cpu(),
                    &keeper,
                )?;
                let clustering_seconds = started.elapsed().as_secs_f64();
                Ok(Trial {
                    method: run.settings.method.name(),
                    k,
                    seed: run.settings.embed.seed,
                    metrics: Metrics::new(&graph, &clustering.clusters),
                    largest_share: clustering.sizes[0] as f64 / graph.node_count() as f64,
                    device: run.device.record().name,
                    training_seconds,
                    clustering_seconds,
                    notes: keeper.notes.into_inner().unwrap_or_default(),
                })
            };
            ks.iter().map(trial).collect()
        })
    }
}

/// Keeps the notes that it passes on.
struct NoteKeeper<'a> {
    observer: &'a dyn Observer,
    notes: Mutex<Vec<String>>,
}

impl Observer for NoteKeeper<'_> {
    fn observe(&self, event: Event<'_>) {
        if let (Event::Note(text), Ok(mut notes)) = (&event, self.notes.lock()) {
            notes.push(text.to_string());
        }
        self.observer.observe(event);
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }
}
