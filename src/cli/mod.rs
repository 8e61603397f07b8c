//! The command line: arguments in, events rendered. Nothing else in the crate prints.

mod arguments;
mod bench;
mod commands;
mod console;
mod devices;
mod input_arguments;
mod summary;

use std::ffi::OsString;

use clap::Parser;

use crate::error::{Error, ErrorKind, Result};
use arguments::{Arguments, Command};
use console::Console;

/// Runs one command, and returns its exit status: 0 done, 2 bad usage or input, 1 anything else.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            // If even this cannot be shown, the status still tells.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let console = Console::new(arguments.quiet);
    match execute(arguments, &console) {
        Ok(()) => 0,
        Err(error) => {
            console.fail(&error);
            if error.kind() == ErrorKind::Input { 2 } else { 1 }
        }
    }
}

fn execute(arguments: Arguments, console: &Console) -> Result<()> {
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.threads.map_or(0, usize::from))
        .build();
    let threads = threads.map_err(|cause| {
        Error::new(
            ErrorKind::Device,
            format!("cannot start threads: {cause}"),
            "Give fewer --threads.",
        )
    })?;
    threads.install(|| match arguments.command {
        Command::Cluster { job, k } => {
            commands::embed_or_cluster(&job, Some(k.unwrap_or(crate::pipeline::ANY_K)), console)
        }
        Command::Embed { job } => commands::embed_or_cluster(&job, None, console),
        Command::Score(arguments) => commands::score(&arguments, console),
        Command::Inspect { input, json } => commands::inspect(&input, json, console),
        Command::Generate(arguments) => commands::generate(&arguments, console),
        Command::Bench(arguments) => bench::run(&arguments, console),
        Command::Devices(arguments) => devices::run(&arguments, console),
    })
}
