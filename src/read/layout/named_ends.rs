//! Columns that have the names of an edge's ends, but may hold something else.

use super::columns::{Values, is_timestamp};
use crate::error::{Error, Result};
use crate::graph::are_dates;
use crate::graph::number::is_number;
use crate::message::{Setting, message};
use crate::read::ReadSettings;
use crate::read::table::{Row, names};
use crate::words::{quoted, quoted_list};

const YEARS: std::ops::Range<u32> = 1900..2100;

/// Whether a header has the names of the two ends: known ones, or those that were given.
pub fn knows_names(header: &[String], settings: &ReadSettings) -> bool {
    let given = [&settings.source_column, &settings.target_column];
    let is_named = |name: &String| !is_number(name) && names::find_given(header, name).is_some();
    names::ends(header).is_some() || given.iter().all(|name| name.as_ref().is_some_and(is_named))
}

/// Refuses `ends` if two other of the `free` columns could as well be meant.
pub fn check_named_ends(
    header: &[String],
    free: &[usize],
    [source, target]: [usize; 2],
    rows: &[Row],
) -> Result<()> {
    let is_other = |&column: &usize| {
        column != source && column != target && !names::marks_rows(&header[column])
    };
    let others = Vec::from_iter(free.iter().copied().filter(is_other));
    let is_period = ["from", "start"].contains(&names::key(&header[source]).as_str())
        && others.len() >= 2
        && are_times(rows, [source, target], others[1] < source);
    let is_credited = |&first: &usize| credits_a_source(header, rows, [first, target, source]);
    let before_target = others.iter().copied().find(|&column| column + 1 == target);

    let (rivals, reading) = if is_period {
        ([others[0], others[1]], "those are times, and it joins".to_owned())
    } else if let Some(first) = before_target.filter(is_credited) {
        (
            [first, target],
            format!("{} says where it is from, and it joins", quoted(&header[source])),
        )
    } else {
        return Ok(());
    };
    let [named, rival] = [[source, target], rivals].map(|ends| ends.map(|end| &header[end]));
    let [first, second] = [named, rival].map(|[source, target]| {
        message![Setting::SourceColumn.set_to(source), " ", Setting::TargetColumn.set_to(target)]
    });
    let [named, rival] = [named, rival].map(|names| quoted_list(names, 2));
    Err(Error::input(
        format!("two readings fit this table: a row joins {named}; or {reading} {rival}"),
        message!["Pass ", first, " for the first, or ", second, " for the second."],
    ))
}

fn filled(rows: &[Row], column: usize) -> Values<'_> {
    Values::new(rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty()).collect())
}

/// As in `employee,manager,from,to`. Bare numbers count only if they `follow_a_pair` of other columns.
fn are_times(rows: &[Row], [from, to]: [usize; 2], follow_a_pair: bool) -> bool {
    let is_moment =
        |cell: &str| is_timestamp(cell) || cell.parse().is_ok_and(|year| YEARS.contains(&year));
    let runs_forward = |row: &Row| row.get(to).is_empty() || row.get(from) <= row.get(to);
    // Sort codes and a switch's ports can pass for dates, but have no year of four digits.
    let has_year = |cell: &str| {
        cell.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() == 4)
    };
    let starts = filled(rows, from);
    starts.count() > 0
        && (starts.all(has_year) && are_dates(&starts.cells)
            || follow_a_pair && starts.all(is_moment) && rows.iter().all(runs_forward))
}

/// As in `drug,target,source`.
fn credits_a_source(header: &[String], rows: &[Row], columns: [usize; 3]) -> bool {
    let [first, target, source] = columns;
    // A column such as `source_type` or `target_group` describes an end.
    let is_of_an_end =
        ["source", "target"].iter().any(|end| names::key(&header[first]).contains(end));
    if names::key(&header[source]) != "source" || is_of_an_end {
        return false;
    }
    let [firsts, targets, sources] = columns.map(|column| filled(rows, column));
    (names::names_a_thing(&header[first])
        || !firsts.are_numbers() && (target < source || firsts.overlap(&targets) >= 0.3))
        && sources.overlap(&targets) == 0.0
        && sources.count() < firsts.count()
        && 2 * sources.count() <= rows.len()
}
