//! Keeps `--help` to about a screen, with the rest under `--help-all`.

use clap::{Arg, ArgAction, Command};

/// A command with more options than this has a short help.
const MOST_OPTIONS: usize = 16;
/// What most jobs need, by the options' ids.
const EVERYDAY: [&str; 19] = [
    "saved",
    "graph",
    "nodes",
    "features",
    "output",
    "force",
    "export",
    "k",
    "previous",
    "min_size",
    "max_size",
    "name_column",
    "describe",
    "ignore",
    "seed",
    "grid",
    "view",
    "clusters",
    "json",
];

pub fn shortened(program: Command) -> Command {
    program.mut_subcommands(|command| {
        if command.get_arguments().count() <= MOST_OPTIONS {
            return command;
        }
        let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
        let help_all = Arg::new("help_all").long("help-all").action(ArgAction::HelpLong);
        command
            .mut_args(|option| {
                let is_everyday = EVERYDAY.contains(&option.get_id().as_str());
                option.hide_short_help(!is_everyday)
            })
            .disable_help_flag(true)
            .arg(help.help("Print the everyday options").help_heading(None).display_order(98))
            .arg(help_all.help("Print all options").help_heading(None).display_order(99))
    })
}
