//! What a run gives back.

use serde::Serialize;

use super::Run;
use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::{Contribution, Levels, Structure};
use crate::device::DeviceRecord;
use crate::json::as_map;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::profile::Findings;
use crate::profile::changes::Changes;
use crate::read::{Inspection, RUN_COLUMNS};
use crate::settings::Settings;
use crate::som::{Form, Grid, SomMap};
use crate::words::{count, quoted_list};

/// What a run found.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub model: Model,
    /// `None` if only the embedding was asked for.
    pub findings: Option<Findings>,
    pub record: Record,
}

/// What `run.json` holds.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    pub nodes: usize,
    pub edges: usize,
    pub k: Option<usize>,
    /// How far the data hold groups. Only the fused method's own last step tells.
    pub structure: Option<Structure>,
    /// Whether more clusters were asked for than the data support.
    pub forced: Option<bool>,
    /// The number of clusters at each level, the coarsest first, and the level that results show.
    pub levels: Vec<usize>,
    pub level: Option<usize>,
    /// The nodes that nothing places.
    pub unplaced: Option<usize>,
    /// The nodes whose vectors mean nothing.
    pub untrained_ids: Vec<String>,
    pub k_evidence: Vec<Candidate>,
    pub contributions: Vec<Contribution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapRecord>,
    /// Since the previous run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// Those that were placed in a saved run's clusters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_nodes: Option<usize>,
    pub settings: Settings,
    pub commands: Vec<String>,
    pub device: DeviceRecord,
    pub devices: Devices,
    pub threads: usize,
    pub tokens: u64,
    /// Whether the number of walks was left to the fused method.
    pub budgeted: bool,
    #[serde(serialize_with = "as_map")]
    pub seconds: Vec<(&'static str, f64)>,
    pub metrics: Option<Metrics>,
    /// What was read, if a graph was.
    pub input: Option<Inspection>,
}

/// The kind of device that ran each operation; `None` if the run had no need of it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Devices {
    pub skipgram: Option<&'static str>,
    pub smoothing: Option<&'static str>,
    /// Similar nodes, or else the nearest centres of k-means or of a map.
    pub neighbours: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapRecord {
    #[serde(flatten)]
    pub grid: Grid,
    pub form: Form,
    pub quantisation_error: f64,
    pub topographic_error: f64,
    #[serde(serialize_with = "as_map")]
    pub weights: Vec<(String, f64)>,
}

impl MapRecord {
    fn new(map: &SomMap) -> Self {
        let &SomMap { grid, form, quantisation_error, topographic_error, .. } = map;
        Self { grid, form, quantisation_error, topographic_error, weights: map.weights() }
    }
}

impl Run<'_> {
    pub(super) fn outcome(
        &self,
        mut model: Model,
        findings: Option<Findings>,
        changes: Option<Changes>,
    ) -> Outcome {
        model.origin.commands.extend(self.command.clone());
        if let Some(inspection) = &self.inspection {
            model.origin.reading = inspection.lines(10 * RUN_COLUMNS);
        }
        model.origin.forget_folders();
        model.origin.read_settings = self.read_settings.clone().or(model.origin.read_settings);
        let untrained_ids = Vec::from_iter(
            model.untrained_nodes().into_iter().map(|node| model.graph.ids.get(node).to_owned()),
        );
        if !untrained_ids.is_empty() {
            self.observer.note(format!(
                "the vectors of {} without a link mean nothing: {}; untrained_ids in the run's record lists them",
                count(untrained_ids.len(), "node"),
                quoted_list(&untrained_ids, 5)
            ));
        }
        let grouping = model.grouping();
        let support = grouping.and_then(|grouping| grouping.support);
        let levels = grouping.and_then(|grouping| grouping.levels.as_ref());
        let placements = model.clustering().map(|clustering| clustering.placements.iter());
        let record = Record {
            nodes: model.graph.node_count(),
            edges: model.graph.links.edge_count(),
            k: grouping.map(|grouping| grouping.names.len()),
            structure: support.map(|support| support.structure),
            forced: support.map(|support| support.is_forced),
            levels: levels.map_or(Vec::new(), Levels::counts),
            level: levels.map(|levels| levels.chosen),
            unplaced: placements
                .map(|all| all.filter(|placement| placement.is_arbitrary()).count()),
            untrained_ids,
            k_evidence: grouping.map_or(Vec::new(), |grouping| grouping.k_evidence.clone()),
            contributions: grouping.map_or(Vec::new(), |grouping| grouping.contributions.clone()),
            map: model.map().map(MapRecord::new),
            changes,
            new_nodes: model.new_nodes().map(<[_]>::len),
            settings: model.settings.clone(),
            commands: model.origin.commands.clone(),
            device: self.device.record(),
            threads: rayon::current_num_threads(),
            devices: self.devices,
            tokens: self.tokens,
            budgeted: model.origin.is_budgeted,
            seconds: self.seconds(),
            metrics: findings.as_ref().map(|findings| findings.metrics.clone()),
            input: self.inspection.clone(),
        };
        Outcome { model, findings, record }
    }
}
