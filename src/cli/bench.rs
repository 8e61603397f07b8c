//! `kithmap bench`: its options, and its table.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::DecimalBytes;

use super::arguments::{one_of, yes_or_no};
use super::console::Console;
use super::input_arguments::ReadArguments;
use super::training_arguments::{DeviceArguments, MethodArguments};
use crate::bench::{Bench, BenchSettings, DeviceReport, Task, Timing};
use crate::compute::gpu::Adapter;
use crate::compute::simd::InstructionSet;
use crate::device::{Device, DeviceSettings};
use crate::error::{Error, Result};
use crate::generate::Planted;
use crate::graph::Graph;
use crate::read;
use crate::words::{count, quoted, rate};

/// The size of the larger graph in the AA-Cluster paper.
const NODES: u32 = 27_199;
const EDGES: u32 = 66_832;
const CLUSTERS: usize = 20;

#[derive(Debug, Args)]
pub struct BenchArguments {
    /// Your graph [default: a generated one]
    graph: Option<PathBuf>,
    /// The nodes to generate [default: 27199]; with GRAPH, its node table
    #[arg(long, value_name = "N|FILE")]
    nodes: Option<String>,
    /// The edges to generate [default: 66832, or 5 for each of --nodes]
    #[arg(long, value_name = "M", conflicts_with = "graph")]
    edges: Option<u32>,
    /// The clusters of the whole job [default: 20]
    #[arg(short)]
    k: Option<usize>,
    /// Time only these
    #[arg(long, value_name = "TASKS", value_delimiter = ',', value_parser = one_of(&Task::NAMED))]
    only: Vec<Task>,
    /// How long each timing runs
    #[arg(long, value_name = "S", default_value = "3", value_parser = seconds)]
    seconds: Duration,
    /// Whether to try the shaders' variants too [default: on a hardware GPU]
    #[arg(long, value_parser = yes_or_no())]
    sweep: Option<bool>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadArguments,
    #[command(flatten, next_help_heading = "Method")]
    method: MethodArguments,
    #[command(flatten, next_help_heading = "Device (auto: all of them)")]
    device: DeviceArguments,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number from 0.01 to 3600")
}

impl BenchArguments {
    fn graph(&self, console: &Console) -> Result<Graph> {
        if let Some(path) = &self.graph {
            let inputs =
                self.reading.inputs(Some(path.clone()), self.nodes.as_ref().map(PathBuf::from));
            return Ok(read::read(&inputs, &self.reading.settings(), console)?.graph);
        }
        let (nodes, edges) = match &self.nodes {
            None => (NODES, EDGES),
            Some(text) => {
                let nodes: u32 = text.parse().map_err(|_| {
                    Error::input(
                        format!("--nodes {} is not a number", quoted(text)),
                        "A node table needs its graph too.",
                    )
                })?;
                (nodes, nodes.saturating_mul(5))
            }
        };
        let planted = Planted::new(
            nodes,
            self.edges.unwrap_or(edges),
            nodes.min(self.k.unwrap_or(CLUSTERS) as u32),
        );
        planted.graph()
    }
}

/// The chosen device; or else the CPU, also with AVX2 if it has better, and every adapter.
fn devices(settings: &DeviceSettings) -> Result<Vec<Device>> {
    if let Some(device) = settings.open()? {
        if let Device::Reference = device {
            return Err(Error::input(
                "the reference is not meant to be fast",
                "Choose another --device.",
            ));
        }
        return Ok(vec![device]);
    }
    let lesser = InstructionSet::available().into_iter().skip(1);
    let avx2 = lesser
        .filter(|set| set.name() == "avx2" && settings.simd.is_none())
        .map(|set| Ok(Device::Cpu(set)));
    let adapters = Adapter::all().into_iter().map(|adapter| settings.gpu(adapter));
    [settings.cpu()].into_iter().chain(avx2).chain(adapters).collect()
}

pub fn run(arguments: &BenchArguments, console: &Console) -> Result<()> {
    let job = arguments.method.settings(&arguments.device);
    let devices = devices(&job.device)?;
    let graph = arguments.graph(console)?;
    let all = Task::NAMED.into_iter().map(|(_, task)| task);
    let settings = BenchSettings {
        job,
        k: arguments.k.unwrap_or(CLUSTERS.min(graph.links.linked_nodes().count())),
        tasks: all
            .filter(|task| arguments.only.is_empty() || arguments.only.contains(task))
            .collect(),
        duration: arguments.seconds,
        sweep: arguments.sweep,
    };
    let bench = Bench::new(&graph, &settings, console)?;
    let (nodes, edges, threads) =
        (graph.node_count(), graph.links.edge_count(), rayon::current_num_threads());
    if arguments.json {
        let reports = devices.iter().map(|device| bench.run(device)).collect::<Result<Vec<_>>>()?;
        return console.print_json(&serde_json::json!({
            "nodes": nodes, "edges": edges, "threads": threads, "k": settings.k, "settings": settings.job, "devices": reports,
        }));
    }
    let dimensions = settings.job.embed.dimensions;
    console.print(&format!(
        "{}, {}, {dimensions} dimensions, {}",
        count(nodes, "node"),
        count(edges, "edge"),
        count(threads, "thread")
    ))?;
    devices.iter().try_for_each(|device| console.print(&table(&bench.run(device)?)))
}

fn table(report: &DeviceReport) -> String {
    let row = |cells: [&str; 4]| {
        format!("  {:<36}{:>10}{:>10}{:>14}", cells[0], cells[1], cells[2], cells[3])
            .trim_end()
            .to_owned()
    };
    let line = |timing: &Timing| {
        let name = match (&timing.variant, timing.seconds) {
            (Some(variant), _) => format!("  {variant}"),
            (None, Some(seconds)) => format!("{}, in {seconds:.2} s", timing.task.name()),
            (None, None) if timing.rows_per_second.is_some() => {
                format!("{}, in rows/s", timing.task.name())
            }
            (None, None) => timing.task.name().to_owned(),
        };
        let share =
            timing.bandwidth_share.map_or(String::new(), |share| format!("{:.0}%", 100.0 * share));
        if let Some(modularity) = timing.modularity {
            return format!("  {name}, to a modularity of {modularity:.4}");
        }
        row([
            &name,
            &timing.tokens_per_second.or(timing.rows_per_second).map_or(String::new(), rate),
            &timing.pairs_per_second.map_or(String::new(), rate),
            &share,
        ])
    };
    let bandwidth = DecimalBytes(report.copy_bytes_per_second as u64);
    let mut lines = vec![
        format!(
            "\n{}: {} matches the reference, and copies {bandwidth}/s",
            report.device.kind, report.device.name
        ),
        row(["", "tokens/s", "pairs/s", "of bandwidth"]),
    ];
    lines.extend(report.timings.iter().map(line));
    lines.extend(report.left_out.iter().map(|why| format!("  {why}")));
    lines.extend(
        report.peak_memory_bytes.map(|bytes| format!("  peak memory: {}", DecimalBytes(bytes))),
    );
    lines.extend(
        (report.gpu_memory_bytes > 0)
            .then(|| format!("  tables on the device: {}", DecimalBytes(report.gpu_memory_bytes))),
    );
    lines.join("\n")
}
