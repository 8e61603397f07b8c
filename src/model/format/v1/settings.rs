//! The settings, as the user gave them.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Settings {
    pub method: Method,
    pub hops: u32,
    pub clusterer: Option<Clusterer>,
    pub attribute_weight: Option<f64>,
    /// Only version 0.1.0 fills this.
    pub without: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapSettings>,
    pub p: f64,
    pub q: f64,
    pub objective: Objective,
    pub dimensions: u32,
    pub num_walks: u32,
    pub walk_length: u32,
    pub window_size: u32,
    pub negatives: u32,
    pub epochs: u32,
    pub seed: u64,
    pub device: DeviceChoice,
    pub adapter: Option<String>,
    pub simd: Option<String>,
    pub gpu_memory: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MapSettings {
    /// Columns and rows.
    pub grid: Option<[u32; 2]>,
    pub topology: Topology,
    pub schedule: Schedule,
    pub view_weights: WeightRule,
    pub form: Option<Form>,
    pub steps: Option<u32>,
    pub graph_view: GraphView,
    pub rank: u32,
    pub views: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    Fused,
    AaCluster,
    Deepwalk,
    SaCluster,
    Bagc,
    Som,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Clusterer {
    Kmeans,
    Kmedoids,
}

/// A part of the fused method that was left out.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Relevance,
    Jumps,
    Smoothing,
    Walks,
    Choice,
    Refinement,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Objective {
    Negative,
    Hierarchical,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeviceChoice {
    Auto,
    Gpu,
    Software,
    Cpu,
    Reference,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Topology {
    Square,
    Hexagonal,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Schedule {
    Narrowing,
    Sombrero,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WeightRule {
    Softmax,
    Equal,
    ReducedGradient,
    Fixed(Vec<f64>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    Exact,
    Batch,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GraphView {
    Spectral,
    Commute,
    Hops,
    Walks,
    None,
}
