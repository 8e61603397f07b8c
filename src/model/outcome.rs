//! What a run gives back.

use serde::Serialize;

use super::{Grouping, KnownRecord, Model};
use crate::cluster::choose_k::Candidate;
use crate::cluster::fused::{Contribution, Structure};
use crate::device::DeviceRecord;
use crate::json::as_map;
use crate::metrics::Metrics;
use crate::profile::Findings;
use crate::profile::changes::Changes;
use crate::profile::tree::Tree;
use crate::read::Inspection;
use crate::settings::Settings;
use crate::som::{Form, Grid, SomMap};

/// What a run found.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub model: Model,
    /// `None` if only the embedding was asked for.
    pub findings: Option<Findings>,
    pub record: Record,
}

impl Outcome {
    /// `None` if only the embedding was asked for.
    pub(crate) fn tree(&self) -> Option<Tree> {
        let Grouping { clustering, levels, .. } = self.model.grouping()?;
        Some(Tree::new(&self.model.graph, clustering, levels.as_ref(), self.findings.as_ref()?))
    }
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
    /// Those of them that fit no cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused_nodes: Option<usize>,
    /// If the run learned from known classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<KnownRecord>,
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
    pub(crate) fn new(map: &SomMap) -> Self {
        let &SomMap { grid, form, quantisation_error, topographic_error, .. } = map;
        Self { grid, form, quantisation_error, topographic_error, weights: map.weights() }
    }
}
