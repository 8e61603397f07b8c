//! The commands and their options, as typed.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};

use super::ask::{PairQuestion, Question};
use super::bench::BenchArguments;
use super::compare::CompareCommand;
use super::input_arguments::{InputArguments, ReadArguments};
use super::map_arguments::MapArguments;
use super::training_arguments::{DeviceArguments, MethodArguments};
use super::walk::WalkCommand;
use crate::generate::Planted;
use crate::read::Labelling;
use crate::settings::{Clusterer, K, Method, Sizes};
use crate::write::Export;

/// Cluster, embed and map a graph whose nodes have attributes.
#[derive(Debug, Parser)]
#[command(name = "kithmap", version, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), display_order = 90)]
    pub threads: Option<u16>,
    /// Show no progress and no notes
    #[arg(long, short, global = true, display_order = 91)]
    pub quiet: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Find clusters that are well linked and alike inside
    Cluster {
        #[command(flatten)]
        grouping: GroupingArguments,
        #[command(flatten)]
        known: KnownArguments,
        /// Higher gives finer clusters, and lower coarser ones [default: 1]
        #[arg(long, value_name = "R", allow_negative_numbers = true)]
        resolution: Option<f64>,
        #[command(flatten)]
        sizes: SizeArguments,
        #[command(flatten)]
        job: JobArguments,
        /// Cluster the embedding directly [default: the method's own last step]
        #[arg(long, help_heading = "Method", value_parser = one_of(&[("kmeans", Clusterer::Kmeans), ("kmedoids", Clusterer::Kmedoids)]))]
        clusterer: Option<Clusterer>,
    },
    /// Say why some nodes of a saved run are in their clusters
    Explain(Question),
    /// List the nodes that are most like some nodes of a saved run
    Similar {
        #[command(flatten)]
        question: PairQuestion,
        /// Give one list for all these nodes, each row with the one that it is most like
        #[arg(long)]
        together: bool,
    },
    /// List the links that a saved run's nodes are likeliest to lack
    #[command(mut_arg("ids", |ids| ids.required_unless_present(clap::builder::Resettable::Reset).help("The nodes' ids [default: all]")))]
    Suggest(PairQuestion),
    /// Lay the nodes out on a self-organising map, and group its units
    #[command(mut_arg("hops", |option| option.hide(true)))]
    Map(MapArguments),
    /// Make the embedding alone
    #[command(mut_arg("method", |option| option.value_parser(one_of(Method::WALKING)).help("fused weighs links and attributes; deepwalk uses the links alone")))]
    Embed {
        #[command(flatten)]
        earlier: PreviousArguments,
        #[command(flatten)]
        job: JobArguments,
    },
    /// Cut a saved run or map again, without training
    #[command(mut_arg("known_column", |option| option.requires("known").help("Its column of classes")))]
    Recluster {
        /// The saved run's folder
        #[arg(value_name = "RUN")]
        saved: PathBuf,
        /// The number of clusters, or a range to choose it from [default: as the data have it]
        #[arg(short, value_name = "K|A..B", allow_negative_numbers = true, value_parser = parse_k)]
        k: Option<K>,
        /// Take this level of levels.csv; 0 is the coarsest
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        level: Option<usize>,
        /// Divide this cluster afresh, into -k parts if that is given, and keep the others
        #[arg(long, value_name = "CLUSTER", allow_negative_numbers = true)]
        within: Option<u32>,
        /// Join these clusters, and keep the others; give it again for another group
        #[arg(long, value_name = "A,B", value_parser = cluster_numbers)]
        merge: Vec<Vec<u32>>,
        #[command(flatten)]
        known: KnownArguments,
        /// Higher gives finer clusters, and lower coarser ones [default: 1]
        #[arg(long, value_name = "R", allow_negative_numbers = true)]
        resolution: Option<f64>,
        #[command(flatten)]
        sizes: SizeArguments,
        #[command(flatten)]
        results: ResultArguments,
    },
    /// Place a newer graph's new nodes in a saved run's clusters
    Assign {
        /// The saved run's folder
        #[arg(value_name = "RUN")]
        saved: PathBuf,
        /// The whole newer graph
        #[arg(required_unless_present_any = ["nodes", "features"])]
        graph: Option<PathBuf>,
        #[command(flatten)]
        results: ResultArguments,
        /// Options of the saved run not to keep, such as delimiter,unweighted; or all
        #[arg(long, value_name = "OPTIONS", value_delimiter = ',')]
        forget: Vec<String>,
        /// Its node table
        #[arg(long, value_name = "FILE", help_heading = "Input")]
        nodes: Option<PathBuf>,
        #[command(flatten)]
        reading: ReadArguments,
    },
    /// Write random walks, one on each line
    Walk(WalkCommand),
    /// Plot several methods' density, entropy and time against the number of clusters
    Compare(CompareCommand),
    /// Measure any tool's partition of a graph
    #[command(mut_arg("directed", |option| option.hide(true)))]
    Score(ScoreArguments),
    /// Show what is read from the files, and how
    Inspect {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        input: InputArguments,
    },
    /// Write a graph with planted groups: edges.csv, nodes.csv and labels.csv
    Generate(GenerateArguments),
    /// List the devices, or check one against the reference
    Devices(DevicesArguments),
    /// Check and time the CPU and each adapter
    Bench(BenchArguments),
}

pub fn cluster_counts(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let count =
        |text: &str| {
            text.trim().parse().ok().filter(|&k| k > 0).ok_or(
                "the number of clusters must be at least 1, and whole; a range is written 3..9",
            )
        };
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let range = count(least)?..=count(most.trim_start_matches('='))?;
    Some(range).filter(|range| !range.is_empty()).ok_or("give a range that rises, such as 3..9")
}

fn cluster_numbers(text: &str) -> Result<Vec<u32>, &'static str> {
    let number =
        |text: &str| text.trim().parse().map_err(|_| "give the clusters' numbers, such as 3,7");
    text.split(',').map(number).collect()
}

fn parse_k(text: &str) -> Result<K, &'static str> {
    cluster_counts(text).map(K::from)
}

/// A parser for one of a few named values.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let find = |name: String| {
        let (_, choice) =
            choices.iter().find(|&&(known, _)| known == name).expect("clap checked the name");
        *choice
    };
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(find)
}

pub fn yes_or_no() -> impl TypedValueParser<Value = bool> {
    one_of(&[("yes", true), ("no", false)])
}

#[derive(Debug, Args)]
pub struct OutputArguments {
    /// The folder to write, which must be new or empty
    #[arg(long, short, value_name = "DIR")]
    pub output: PathBuf,
    /// Replace the folder, if kithmap wrote it
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Args)]
pub struct ResultArguments {
    #[command(flatten)]
    pub folder: OutputArguments,
    /// Also write these formats
    #[arg(long, value_name = "FORMATS", value_delimiter = ',', value_parser = one_of(&Export::NAMED))]
    pub export: Vec<Export>,
}

#[derive(Debug, Args)]
pub struct GroupingArguments {
    /// The number of clusters, or a range to choose it from [default: as the data have it, or that of --previous]
    #[arg(short, value_name = "K|A..B", allow_negative_numbers = true, value_parser = parse_k)]
    pub k: Option<K>,
    #[command(flatten)]
    pub earlier: PreviousArguments,
}

#[derive(Debug, Args)]
pub struct PreviousArguments {
    /// An earlier run, whose options, numbers, names and vector space are kept; or rows of id and cluster
    #[arg(long, value_name = "RUN")]
    pub previous: Option<PathBuf>,
    /// Options of that run not to keep, such as ignore,unweighted; or all
    #[arg(long, value_name = "OPTIONS", value_delimiter = ',', requires = "previous")]
    pub forget: Vec<String>,
}

#[derive(Debug, Default, Args)]
pub struct KnownArguments {
    /// Rows of id and class for a few nodes; every other node then gets a class
    #[arg(long, value_name = "FILE")]
    pub known: Option<PathBuf>,
    /// The column of known classes: in --known, or else in the node table
    #[arg(long, value_name = "NAME")]
    pub known_column: Option<String>,
}

impl KnownArguments {
    pub fn file(&self) -> Option<Labelling> {
        Some(Labelling::File(self.known.clone()?, self.known_column.clone()))
    }
}

#[derive(Debug, Args)]
pub struct SizeArguments {
    /// The fewest nodes in a cluster
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min_size: Option<usize>,
    /// The most nodes in a cluster
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_size: Option<usize>,
}

impl SizeArguments {
    pub fn settings(&self) -> Sizes {
        Sizes { min_size: self.min_size, max_size: self.max_size }
    }
}

#[derive(Debug, Args)]
pub struct JobArguments {
    #[command(flatten)]
    pub results: ResultArguments,
    #[command(flatten)]
    pub input: InputArguments,
    #[command(flatten, next_help_heading = "Method")]
    pub method: MethodArguments,
    #[command(flatten, next_help_heading = "Device")]
    pub device: DeviceArguments,
}

#[derive(Debug, Args)]
pub struct ScoreArguments {
    /// The partition: rows of id and cluster
    #[arg(long, value_name = "FILE")]
    pub clusters: PathBuf,
    /// Its column of clusters [default: `cluster`, or the only one]
    #[arg(long, value_name = "NAME")]
    pub cluster_column: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Debug, Args)]
pub struct GenerateArguments {
    /// The number of nodes
    #[arg(long, value_name = "N")]
    nodes: u32,
    /// The number of edges
    #[arg(long, value_name = "M")]
    edges: u32,
    /// The number of groups
    #[arg(short)]
    k: u32,
    #[command(flatten)]
    pub output: OutputArguments,
    /// The share of edges that ignore the groups
    #[arg(long, value_name = "SHARE", default_value_t = Planted::new(0, 0, 0).link_noise)]
    link_noise: f64,
    /// Attribute columns; every fourth is numeric
    #[arg(long, value_name = "N", default_value_t = Planted::new(0, 0, 0).columns)]
    columns: u32,
    /// The share of cells that ignore the groups
    #[arg(long, value_name = "SHARE", default_value_t = Planted::new(0, 0, 0).column_noise)]
    column_noise: f64,
    /// Give this many of the edges to one node
    #[arg(long, value_name = "N", default_value_t = 0)]
    hub_degree: u32,
    /// The same seed gives the same graph
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl GenerateArguments {
    pub fn settings(&self) -> Planted {
        let &Self { nodes, edges, k, link_noise, columns, column_noise, hub_degree, seed, .. } =
            self;
        Planted { nodes, edges, groups: k, link_noise, columns, column_noise, hub_degree, seed }
    }
}

#[derive(Debug, Args)]
pub struct DevicesArguments {
    /// Run every kernel against the reference: on the best adapter, or on the chosen device
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub device: DeviceArguments,
}
