//! Keeps `--help` to about a screen, with the rest under `--help-all`.

use clap::{Arg, ArgAction, Command};

/// The ids of the options that most jobs need, under any command.
const EVERYDAY: &str = "saved graph nodes features output force export k previous ignore seed";
/// The commands that have too many options for a screen, and what else they show.
const EVERYDAY_OF: [(&str, &str); 7] = [
    ("cluster", "known link_by resolution min_size max_size name_column describe"),
    ("map", "grid topology view layer_column name_column describe"),
    ("embed", "method dimensions"),
    ("assign", ""),
    ("walk", "num_walks walk_length p q directed separator"),
    ("compare", "methods seeds labels"),
    ("score", "clusters cluster_column labels json"),
];

pub fn shortened(program: Command) -> Command {
    let help_all = Arg::new("help_all").long("help-all").action(ArgAction::HelpLong);
    let help_all = help_all.help("Print all options").help_heading(None).display_order(99);
    let shorten = |command: Command| {
        let Some((_, further)) = EVERYDAY_OF.iter().find(|(name, _)| *name == command.get_name())
        else {
            return command.arg(help_all.clone().hide(true));
        };
        let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
        let hide_rare = |option: Arg| {
            let is_everyday =
                EVERYDAY.split(' ').chain(further.split(' ')).any(|id| option.get_id() == id);
            option.hide_short_help(!is_everyday)
        };
        command
            .mut_args(hide_rare)
            .disable_help_flag(true)
            .arg(help.help("Print the everyday options").help_heading(None).display_order(98))
            .arg(help_all.clone())
    };
    program.mut_subcommands(shorten).arg(help_all.clone().hide(true))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_everyday_option_exists() {
        let program = crate::cli::arguments::Arguments::command();
        let has = |name: &str, id: &str| {
            let command = program.find_subcommand(name).unwrap();
            command.get_arguments().any(|option| option.get_id() == id)
        };
        for (name, further) in EVERYDAY_OF {
            further.split_whitespace().for_each(|id| assert!(has(name, id), "{name}: {id}"));
        }
        for id in EVERYDAY.split(' ') {
            assert!(EVERYDAY_OF.iter().any(|(name, _)| has(name, id)), "{id}");
        }
    }
}
