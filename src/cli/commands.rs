//! The commands that read or write a graph, and train nothing.

use super::arguments::{GenerateArguments, ScoreArguments};
use super::console::Console;
use super::input_arguments::InputArguments;
use super::summary;
use crate::error::Result;
use crate::message::Setting;
use crate::metrics::Metrics;
use crate::progress::{Event, Observer, Stage};
use crate::read::{self, Inspection, Labelling, RUN_COLUMNS};
use crate::words::count;
use crate::write::{self, Destination};

pub fn inspect(input: &InputArguments, json: bool, console: &Console) -> Result<()> {
    let inspection =
        Inspection::new(&read::read(&input.inputs(), &input.reading.settings(), console)?);
    if json {
        return console.print_json(&inspection);
    }
    console.print(&inspection.lines(usize::MAX).join("\n"))
}

pub fn score(arguments: &ScoreArguments, console: &Console) -> Result<()> {
    let (settings, path) = (arguments.input.reading.settings(), &arguments.clusters);
    let reading = read::read(&arguments.input.inputs(), &settings, console)?;
    let mut notes = Inspection::new(&reading).notes(RUN_COLUMNS);
    let graph = &reading.graph;
    let partition = Labelling::File(path.clone(), arguments.cluster_column.clone()).partition(
        graph,
        &settings,
        Some(Setting::ClusterColumn),
    )?;
    let unmatched = partition.absent[0].len();
    notes.extend((unmatched > 0).then(|| {
        format!("{}: left out {} that the graph lacks", path.display(), count(unmatched, "id"))
            .into()
    }));
    notes.iter().for_each(|note| console.observe(Event::Note(note)));
    let metrics =
        Metrics::new(graph, &partition.complete(graph).map_err(|error| error.in_file(path))?);
    if arguments.json {
        return console.print_json(&metrics);
    }
    console.print(&summary::metrics(&metrics, graph.links.edge_count()))
}

pub fn generate(arguments: &GenerateArguments, console: &Console) -> Result<()> {
    let (settings, folder) = (arguments.settings(), &arguments.output.output);
    settings.check()?;
    let destination = Destination::without_clusters(folder, arguments.output.force, [])?;
    let generated = settings.generate()?;
    console.stage(Stage::Write, || {
        let mut draft = destination.draft()?;
        write::generated_csvs(&mut draft, &generated)?;
        draft.publish(&serde_json::json!({ "generated": settings }), console)
    })?;
    let (nodes, edges) =
        (count(settings.nodes as usize, "node"), count(settings.edges as usize, "edge"));
    console.print(&format!("Wrote {nodes} and {edges} to {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use crate::cli::arguments::Arguments;
    use crate::message::SETTINGS;

    #[test]
    fn every_setting_is_an_option_of_some_command() {
        let program = Arguments::command();
        let mut options = Vec::new();
        for command in program.get_subcommands().chain([&program]) {
            for argument in command.get_arguments() {
                options.extend(argument.get_long().map(|long| format!("--{long}")));
                options.extend(argument.get_short().map(|short| format!("-{short}")));
            }
        }
        for setting in SETTINGS {
            assert!(options.contains(&setting.to_string()), "{setting} is no option");
        }
    }
}
