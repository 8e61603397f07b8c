//! The command line: arguments in, events rendered. Nothing else in the crate prints.

mod arguments;
mod ask;
mod bench;
mod commands;
mod compare;
mod console;
mod devices;
mod help;
mod input_arguments;
mod map_arguments;
mod runs;
mod summary;
mod training_arguments;
mod walk;

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::error::{ErrorKind, Result};
use crate::model::Model;
use crate::settings::{Recut, Settings};
use arguments::{Arguments, Command, KnownArguments};
use console::Console;

pub use crate::compute::gpu::expect_no_display;
pub use crate::compute::huge_pages::HugePages;

/// Runs one command, and returns its exit status: 0 done, 2 bad usage or input, 1 anything else.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<OsString> = arguments.into_iter().collect();
    let parse = |matches| Ok((Arguments::from_arg_matches(&matches)?, given_options(&matches)));
    let (arguments, given) =
        match help::shortened(Arguments::command()).try_get_matches_from(&words).and_then(parse) {
            Ok(parsed) => parsed,
            Err(usage) => {
                // If even this cannot be shown, the status still tells.
                let _ = usage.print();
                return usage.exit_code() as u8;
            }
        };
    let console = Console::new(arguments.quiet);
    match execute(arguments, &runs::Runs::new(&words, given, &console), &console) {
        Ok(()) => 0,
        Err(error) => {
            console.fail(&error);
            if error.kind() == ErrorKind::Input { 2 } else { 1 }
        }
    }
}

/// Those that were typed, and so overrule an earlier run's.
fn given_options(matches: &ArgMatches) -> Vec<String> {
    let Some((_, options)) = matches.subcommand() else { return Vec::new() };
    let is_typed = |id: &String| options.value_source(id) == Some(ValueSource::CommandLine);
    options.ids().map(ToString::to_string).filter(is_typed).collect()
}

fn execute(arguments: Arguments, runs: &runs::Runs<'_>, console: &Console) -> Result<()> {
    crate::machine::on_threads(arguments.threads, || match arguments.command {
        Command::Cluster { job, grouping, known, resolution, sizes, clusterer } => {
            let training = job.method.settings(&job.device);
            let settings = Settings { clusterer, resolution, sizes: sizes.settings(), ..training };
            runs.embed_or_cluster(
                &job,
                (&grouping.earlier, &known),
                Some(grouping.k.clone()),
                &settings,
            )
        }
        Command::Embed { earlier, job } => runs.embed_or_cluster(
            &job,
            (&earlier, &KnownArguments::default()),
            None,
            &job.method.settings(&job.device),
        ),
        Command::Map(arguments) => runs.map(&arguments),
        Command::Recluster {
            saved,
            k,
            level,
            within,
            merge,
            known,
            resolution,
            sizes,
            results,
        } => runs.recluster(
            &saved,
            Recut::new(k.unwrap_or_default(), sizes.settings(), level, within)?
                .at_resolution(resolution)?
                .or_merge(merge)?,
            &known,
            &results,
        ),
        Command::Assign { saved, graph, nodes, reading, forget, results } => runs.assign(
            &saved,
            &reading.inputs(graph, nodes),
            &reading.settings(),
            &forget,
            &results,
        ),
        Command::Explain(question) => question.explain(console),
        Command::Similar { question, together: true } => {
            question.answer(Model::similar_together, console)
        }
        Command::Similar { question, together: false } => question.answer(Model::similar, console),
        Command::Suggest(question) => question.answer(Model::suggest, console),
        Command::Walk(command) => walk::run(&command, console),
        Command::Compare(command) => compare::run(&command, runs.command.as_deref(), console),
        Command::Score(arguments) => commands::score(&arguments, console),
        Command::Inspect { input, json } => commands::inspect(&input, json, console),
        Command::Generate(arguments) => commands::generate(&arguments, console),
        Command::Bench(arguments) => bench::run(&arguments, console),
        Command::Devices(arguments) => devices::run(&arguments, console),
    })
}
