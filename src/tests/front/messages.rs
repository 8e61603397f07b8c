//! Notes and errors refer to settings by type.

use std::fs;
use std::path::Path;

use crate::message::{Setting, message};
use crate::words::grouped;

#[test]
fn a_front_end_words_the_settings_and_nothing_else() {
    let column = "--rank";
    let message = message!["{column}: try ", Setting::GraphView.set_to("hops"), " or ", Setting::K];
    assert_eq!(message.to_string(), "--rank: try --graph-view hops or -k");
    let worded = message.worded(|setting, value| setting.name('_') + value.map_or("", |_| "=…"));
    assert_eq!(worded, "--rank: try graph_view=… or k");
}

#[test]
fn thousands_are_grouped() {
    assert_eq!([0, 999, 1000, 12_003_040].map(grouped), ["0", "999", "1,000", "12,003,040"]);
}

/// Whether a line of code has `--word` or `-k`. A whole command in backticks may.
fn spells_a_flag(line: &str) -> bool {
    let is_command = |index: usize, part: &str| index % 2 == 1 && !part.starts_with('-');
    let parts = line.split('`').enumerate().filter(|&(index, part)| !is_command(index, part));
    let mut words =
        parts.flat_map(|(_, part)| part.split(|c: char| c != '-' && !c.is_alphanumeric()));
    let is_long = |word: &str| {
        word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    words.any(|word| word == "-k" || is_long(word))
}

fn find_flags(path: &Path, found: &mut Vec<String>) {
    if ["src/cli", "src/tests", "src/message.rs"].iter().any(|exempt| path.ends_with(exempt)) {
        return;
    }
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| find_flags(&entry.unwrap().path(), found));
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let source = fs::read_to_string(path).unwrap();
        for line in source.lines().map(str::trim).take_while(|&line| line != "mod tests {") {
            if !line.starts_with("//") && spells_a_flag(line) {
                found.push(format!("{}: {line}", path.display()));
            }
        }
    }
}

#[test]
fn only_the_command_line_spells_flags() {
    assert!(spells_a_flag(r#""Give a smaller -k.""#) && spells_a_flag("pass `--force`"));
    assert!(!spells_a_flag("Run `kithmap devices --check`"));
    let mut found = Vec::new();
    find_flags(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut found);
    assert!(found.is_empty(), "use message! and Setting in:\n{}", found.join("\n"));
}
