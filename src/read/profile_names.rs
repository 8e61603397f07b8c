//! The clusters' names in a `profiles.csv`, which the user may have edited in a spreadsheet.

use std::path::Path;

use super::ReadSettings;
use super::table::{Expected, Table, names};
use super::text::Bytes;
use crate::error::{Error, Result};
use crate::graph::{CLUSTER, category_key};
use crate::spreadsheet;
use crate::words::quoted;

/// Each filled-in name, and the index of its cluster among `numbers`. The options that say how to
/// read the graph are not for this file.
pub fn profile_names(path: &Path, numbers: &[u32]) -> Result<Vec<(usize, String)>> {
    read(path, numbers).map_err(|error| {
        error.in_file(path).without_options("Correct it, and save the file as CSV UTF-8.")
    })
}

fn read(path: &Path, numbers: &[u32]) -> Result<Vec<(usize, String)>> {
    let columns =
        |header: &[String]| names::find(header, &[CLUSTER]).zip(names::find(header, &["name"]));
    let expected = Expected {
        least_width: 2,
        header: None,
        knows_names: &|header| columns(header).is_some(),
        is_header: &|_, _| None,
    };
    let mut table = Table::open(Bytes::open(path, None)?, &ReadSettings::default(), &expected)?;
    let (number, name) = table.header().and_then(columns).ok_or_else(|| {
        let remedy = "Put those two headings back, or delete the file to keep the saved names.";
        Error::input("the table has no columns `cluster` and `name`", remedy)
    })?;
    let indices: hashbrown::HashMap<String, usize> =
        numbers.iter().map(u32::to_string).zip(0..).collect();
    let mut found = std::collections::BTreeMap::new();
    table.for_each(|row| {
        let name =
            Vec::from_iter(spreadsheet::unescape(row.get(name)).split_whitespace()).join(" ");
        if name.is_empty() {
            return Ok(());
        }
        let &index = indices.get(&category_key(row.get(number))).ok_or_else(|| {
            let problem = format!("the saved run has no cluster {}", quoted(row.get(number)));
            Error::input(problem, "Edit the names only, and leave the numbers as they were.")
        })?;
        match found.insert(index, name.clone()).filter(|earlier| *earlier != name) {
            None => Ok(()),
            Some(earlier) => Err(Error::input(
                format!(
                    "cluster {} is named {} in an earlier row",
                    numbers[index],
                    quoted(&earlier)
                ),
                "Keep one row for each cluster.",
            )),
        }
    })?;
    Ok(found.into_iter().collect())
}
