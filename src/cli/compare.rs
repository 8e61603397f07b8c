//! `kithmap compare`.

use std::ops::RangeInclusive;

use clap::{Args, value_parser};

use super::arguments::{OutputArguments, cluster_counts, one_of};
use super::console::Console;
use super::input_arguments::InputArguments;
use super::training_arguments::{DeviceArguments, TrainingArguments};
use crate::cluster::check_k;
use crate::error::Result;
use crate::metrics::comparison::{MEASURES, Trial};
use crate::pipeline::{Run, compare};
use crate::progress::Stage;
use crate::settings::{Method, Settings};
use crate::write::{self, Destination};

/// The terminal's tables are cut into pieces of so many columns.
const COLUMNS: usize = 10;

#[derive(Debug, Args)]
pub struct CompareCommand {
    /// The numbers of clusters: a range, or a list such as 10,20,40
    #[arg(short, value_name = "A..B|A,B", required = true, value_delimiter = ',', allow_negative_numbers = true, value_parser = cluster_counts)]
    k: Vec<RangeInclusive<usize>>,
    /// The methods to run [default: all]
    #[arg(long, alias = "method", value_name = "A,B", value_delimiter = ',', value_parser = one_of(&Method::NAMED))]
    methods: Vec<Method>,
    /// Runs of each method, from --seed on; the plots show their mean
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=1000))]
    seeds: u64,
    #[command(flatten)]
    output: OutputArguments,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten, next_help_heading = "Training")]
    training: TrainingArguments,
    #[command(flatten, next_help_heading = "Device")]
    device: DeviceArguments,
}

/// `typed` is the whole command, for the record.
pub fn run(command: &CompareCommand, typed: Option<&str>, console: &Console) -> Result<()> {
    let (inputs, folder) = (command.input.inputs(), &command.output.output);
    let destination = Destination::without_clusters(folder, command.output.force, inputs.paths())?;
    let settings = |method| Settings {
        device: command.device.settings(),
        ..command.training.settings(method)
    };
    let graph = Run::new(&settings(Method::Deepwalk), console)?.read(
        &inputs,
        &command.input.reading.settings(),
        None,
    )?;
    command.k.iter().try_for_each(|range| check_k(&graph, *range.end()))?;
    let mut ks: Vec<usize> = command.k.iter().cloned().flatten().collect();
    ks.sort_unstable();
    ks.dedup();

    let is_asked = |method: &Method| command.methods.is_empty() || command.methods.contains(method);
    let methods =
        Method::NAMED.map(|(_, method)| method).into_iter().filter(is_asked).map(settings);
    let methods = Vec::from_iter(methods);
    let trials = compare(&graph, &methods, &ks, command.seeds, console)?;
    console.stage(Stage::Write, || {
        let mut draft = destination.draft()?;
        write::comparison(&mut draft, &trials)?;
        let (nodes, edges) = (graph.node_count(), graph.links.edge_count());
        draft.publish(&serde_json::json!({ "nodes": nodes, "edges": edges, "commands": Vec::from_iter(typed), "settings": methods, "trials": trials }), console)
    })?;
    console.print(&format!("{}Wrote {}", tables(&trials, &ks), folder.display()))
}

fn tables(trials: &[Trial], ks: &[usize]) -> String {
    let mut text = String::new();
    for (measure, means) in MEASURES
        .iter()
        .map(|measure| (measure, measure.means(trials)))
        .filter(|(_, means)| !means.is_empty())
    {
        text += &format!("{}. {}\n", measure.title, measure.meaning);
        for (first, ks) in (0..).step_by(COLUMNS).zip(ks.chunks(COLUMNS)) {
            text += &format!(
                "{:<10}{}\n",
                "k",
                String::from_iter(ks.iter().map(|k| format!("{k:>8}")))
            );
            for (method, means) in &means {
                let cells =
                    means[first..][..ks.len()].iter().map(|(_, mean)| format!("{mean:>8.3}"));
                text += &format!("{method:<10}{}\n", String::from_iter(cells));
            }
        }
        text += "\n";
    }
    text
}
