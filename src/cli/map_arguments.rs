//! The options of `kithmap map`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{GroupingArguments, ResultArguments, one_of};
use super::input_arguments::ReadArguments;
use super::training_arguments::{DeviceArguments, TrainingArguments};
use crate::graph::MatrixKind;
use crate::read::Inputs;
use crate::settings::{Method, Settings};
use crate::som::{Form, MapSettings, Schedule, Sides, Topology, WeightRule};
use crate::views::map::{GraphView, ViewSettings};

const MAP: &str = "Map";
const VIEWS: &str = "Views";

#[derive(Debug, Args)]
pub struct MapArguments {
    /// The graph, in any format that `cluster` reads
    #[arg(required_unless_present_any = ["nodes", "features", "kernel", "dissimilarity"])]
    graph: Option<PathBuf>,
    #[command(flatten)]
    pub grouping: GroupingArguments,
    #[command(flatten)]
    pub results: ResultArguments,

    /// Columns and rows of units [default: 5x5 to 10x10, by the number of nodes]
    #[arg(long, value_name = "AxB", help_heading = MAP)]
    grid: Option<Sides>,
    /// The shape of the units
    #[arg(long, default_value = "square", help_heading = MAP, value_parser = one_of(&[("square", Topology::Square), ("hexagonal", Topology::Hexagonal)]))]
    topology: Topology,
    /// How the neighbourhood shrinks; sombrero's stays wide
    #[arg(long, default_value = "narrowing", help_heading = MAP, value_parser = one_of(&[("narrowing", Schedule::Narrowing), ("sombrero", Schedule::Sombrero)]))]
    schedule: Schedule,
    /// One node at a time on all pairs, or epochs on features [default: exact up to 5,000 nodes]
    #[arg(long, help_heading = MAP, value_parser = one_of(&[("exact", Form::Exact), ("batch", Form::Batch)]))]
    form: Option<Form>,
    /// Steps of the exact form [default: 5 for each node]
    #[arg(long, value_name = "N", help_heading = MAP)]
    steps: Option<u32>,

    /// How the links tell nodes apart
    #[arg(long, default_value = "spectral", help_heading = VIEWS, value_parser = one_of(&[
        ("spectral", GraphView::Spectral),
        ("commute", GraphView::Commute),
        ("hops", GraphView::Hops),
        ("walks", GraphView::Walks),
        ("none", GraphView::None),
    ]))]
    graph_view: GraphView,
    /// Eigenvectors in a spectral view
    #[arg(long, value_name = "N", help_heading = VIEWS, default_value_t = ViewSettings::default().rank)]
    rank: u32,
    /// A,B makes these columns one view; A,B@linear takes plain distances; A,B@0.5 adds a view at half the bandwidth
    #[arg(long, value_name = "COLUMNS", help_heading = VIEWS)]
    view: Vec<String>,
    /// A symmetric matrix of similarities between all nodes: CSV, .npy or .mtx
    #[arg(long, value_name = "FILE", help_heading = VIEWS)]
    kernel: Vec<PathBuf>,
    /// The same with dissimilarities, which count as squared distances
    #[arg(long, value_name = "FILE", help_heading = VIEWS)]
    dissimilarity: Vec<PathBuf>,
    /// softmax, equal, reduced-gradient, or a number for each view, as in 2,1,1
    #[arg(long, value_name = "RULE", default_value = "softmax", help_heading = VIEWS)]
    view_weights: WeightRule,

    /// A node table: id, then attribute columns
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    nodes: Option<PathBuf>,
    #[command(flatten)]
    pub reading: ReadArguments,
    #[command(flatten, next_help_heading = "Walks (for --graph-view walks)")]
    training: TrainingArguments,
    #[command(flatten, next_help_heading = "Device")]
    device: DeviceArguments,
}

impl MapArguments {
    pub fn inputs(&self) -> Inputs {
        let kernels = self.kernel.iter().map(|path| (path.clone(), MatrixKind::Kernel));
        let others =
            self.dissimilarity.iter().map(|path| (path.clone(), MatrixKind::Dissimilarity));
        Inputs {
            matrices: kernels.chain(others).collect(),
            ..self.reading.inputs(self.graph.clone(), self.nodes.clone())
        }
    }

    pub fn settings(&self) -> Settings {
        let &Self { grid, topology, schedule, form, steps, graph_view, rank, .. } = self;
        let views = ViewSettings { graph_view, rank, views: self.view.clone() };
        let view_weights = self.view_weights.clone();
        Settings {
            map: Some(MapSettings { grid, topology, schedule, view_weights, form, steps, views }),
            device: self.device.settings(),
            ..self.training.settings(Method::Som)
        }
    }
}
