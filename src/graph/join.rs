//! How the ids of a second file meet the graph's, and the signs that they were meant to meet better.

use hashbrown::HashMap;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::words::{count, quoted, quoted_list};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Join {
    pub matched: usize,
    pub only_in_graph: usize,
    pub only_in_file: usize,
}

/// The same for two ids that are one number, written with leading zeros or as a float; and whether
/// this is that number's plain spelling.
fn as_number(id: &str) -> Option<(u64, bool)> {
    let number = id.parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
    Some((
        number.to_bits(),
        id.bytes().all(|byte| byte.is_ascii_digit())
            && !id.starts_with('0')
            && format!("{number:.0}") != id,
    ))
}

/// Whether a spreadsheet has turned a long id into something like `1.23457E+15`.
pub fn is_rounded(id: &str) -> bool {
    id.contains(['E', 'e'])
        && id.contains('+')
        && id.replace(',', ".").parse::<f64>().is_ok_and(|number| number >= 1e10)
}

impl Join {
    /// Refuses a join in which some ids fail to match only by their spelling, or in which under a
    /// tenth of the smaller file's ids match.
    pub fn check<'a>(
        self,
        only_in_graph: impl Iterator<Item = &'a str> + Clone,
        only_in_file: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<()> {
        let remedy = || -> Message {
            message![
                "Ids are compared as text. Save them the same way in both files, or name the right column with ",
                Setting::IdColumn,
                "."
            ]
        };
        let smaller = self.matched + self.only_in_graph.min(self.only_in_file);
        if self.matched * 10 < smaller {
            let problem = format!(
                "only {} of its {} ids match the graph's: it has {}, and the graph has {}",
                self.matched,
                self.matched + self.only_in_file,
                quoted_list(only_in_file, 3),
                quoted_list(only_in_graph, 3),
            );
            return Err(Error::input(problem, remedy()));
        }
        let numbered = |id| as_number(id).map(|(number, is_exact)| (number, (id, is_exact)));
        let in_file: HashMap<_, _> = only_in_file.filter_map(numbered).collect();
        // Two long ids can round to one float, and yet both be exact.
        let twin = |(number, (id, is_exact)): (u64, (&'a str, bool))| {
            in_file
                .get(&number)
                .filter(|(_, other_is_exact)| !(is_exact && *other_is_exact))
                .map(|&(other, _)| [other, id])
        };
        let twins = Vec::from_iter(
            only_in_graph.filter(|_| !in_file.is_empty()).filter_map(numbered).filter_map(twin),
        );
        twins.first().map_or(Ok(()), |&[theirs, ours]| {
            let problem = format!(
                "it has {} that the graph has with other leading zeros or through floats, such as {} for {}",
                count(twins.len(), "id"),
                quoted(theirs),
                quoted(ours)
            );
            Err(Error::input(problem, remedy()))
        })
    }
}
