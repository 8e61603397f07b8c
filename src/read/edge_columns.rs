//! Decides which columns of an edge table hold the ends and the weight.

use super::ReadSettings;
use super::table::{Row, Table, cells, names};
use crate::error::{Error, Result};
use crate::graph::number::is_number;
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};

/// Seconds, and milliseconds, since 1970: from 1990 to 2100.
const TIMESTAMPS: [std::ops::Range<f64>; 2] = [6.3e8..4.1e9, 6.3e11..4.1e12];

pub struct EdgeColumns {
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// The edge's type.
    pub layer: Option<usize>,
    /// How they were chosen, in a few phrases.
    pub description: Vec<Message>,
}

pub fn knows_names(header: &[String], settings: &ReadSettings) -> bool {
    let given = [&settings.source_column, &settings.target_column];
    let is_named = |name: &String| !is_number(name) && names::find_given(header, name).is_some();
    names::ends(header).is_some() || given.iter().all(|name| name.as_ref().is_some_and(is_named))
}

/// Whether a first row with unknown names is a header.
pub fn is_header(first: &Row, below: &[Row]) -> Option<bool> {
    let header = cells(first);
    let later_cells = || below.iter().flat_map(Row::iter);
    let numbers_rows = below.iter().all(|row| !row.get(0).is_empty());
    if header.len() > 2 && names::is_index(&header[0]) && numbers_rows {
        return Some(true);
    }
    if first.is_all_tags() {
        return Some(false);
    }
    // pandas numbers the columns that have no names.
    let counts_up = first.len() > 1
        && first.iter().zip(0_usize..).all(|(cell, number)| cell.parse() == Ok(number));
    if counts_up && !below.is_empty() && !below.iter().any(|row| row.iter().take(2).any(is_number))
    {
        return Some(true);
    }
    if first
        .iter()
        .filter(|cell| !cell.is_empty())
        .take(2)
        .any(|id| later_cells().any(|cell| cell == id))
    {
        return Some(false);
    }
    let is_stem_of_ids = |stem: &str| later_cells().any(|cell| names::key(cell).starts_with(stem));
    let is_pair = names::paired(&header).is_some_and(|(_, stem)| !is_stem_of_ids(&stem));
    let names_things = header.iter().take(2).all(|cell| names::names_a_thing(cell));
    ((is_pair || names_things) && !below.is_empty()).then_some(true)
}

impl EdgeColumns {
    pub fn choose(table: &Table, settings: &ReadSettings) -> Result<Self> {
        let ends = choose_ends(table, settings)?;
        let mut description = Vec::new();
        let layer = settings.layer_column.as_ref();
        let layer = layer.map(|name| table.given_column(Setting::LayerColumn, name)).transpose()?;
        let weight = match (&settings.weight_column, table.named_header()) {
            _ if settings.unweighted => None,
            (Some(name), _) => Some(table.given_column(Setting::WeightColumn, name)?),
            (None, Some(header)) => ["weight", "weights", "edge weight"]
                .iter()
                .find_map(|name| names::find_given(header, name)),
            (None, None) => match table.data_columns().get(2) {
                Some(&third) if !ends.contains(&third) && layer != Some(third) => {
                    weighs(table, third, &mut description)?.then_some(third)
                }
                _ => None,
            },
        };
        let roles: Vec<usize> = ends.into_iter().chain(weight).chain(layer).collect();
        if (1..roles.len()).any(|at| roles[..at].contains(&roles[at])) {
            return Err(Error::input(
                "one column is given two of the roles of source, target, weight and layer",
                message![
                    "Name different columns with ",
                    Setting::SourceColumn,
                    ", ",
                    Setting::TargetColumn,
                    ", ",
                    Setting::WeightColumn,
                    " and ",
                    Setting::LayerColumn,
                    "."
                ],
            ));
        }
        check_one_spelling(table, ends)?;
        let name = |column| quoted(&table.column_name(column));
        description.push(format!("ends in {} and {}", name(ends[0]), name(ends[1])).into());
        description.push(
            weight.map_or("no weights".into(), |column| message!["weights in ", name(column)]),
        );
        description.extend(layer.map(|column| message!["types in ", name(column)]));
        let unused = table.data_columns().into_iter().filter(|column| !roles.contains(column));
        let unused = quoted_list(unused.map(|column| table.column_name(column)), 5);
        description.extend((!unused.is_empty()).then(|| message!["not used: {unused}"]));
        Ok(Self { ends, weight, layer, description })
    }
}

fn choose_ends(table: &Table, settings: &ReadSettings) -> Result<[usize; 2]> {
    let remedy =
        message!["Name them with ", Setting::SourceColumn, " and ", Setting::TargetColumn, "."];
    match (&settings.source_column, &settings.target_column, table.named_header()) {
        (Some(source), Some(target), _) => Ok([
            table.given_column(Setting::SourceColumn, source)?,
            table.given_column(Setting::TargetColumn, target)?,
        ]),
        (None, None, None) if looks_like_matrix(table) => Err(matrix_error()),
        (None, None, None) => Ok(table.data_columns().first_chunk().copied().unwrap_or([0, 1])),
        (None, None, Some(header)) => {
            let weight = settings.weight_column.as_deref().unwrap_or("weight");
            let weight = names::find_given(header, weight);
            let layer =
                settings.layer_column.as_ref().and_then(|name| names::find_given(header, name));
            let mut free = table.data_columns();
            free.retain(|&column| ![weight, layer].contains(&Some(column)));
            names::likely_ends(header, &free).ok_or_else(|| {
                if looks_like_matrix(table) {
                    return matrix_error();
                }
                let names = quoted_list(header, 12);
                Error::input(format!("cannot tell which of {names} are an edge's two ends"), remedy)
            })
        }
        _ => Err(Error::input("only one of an edge's two ends is named", remedy)),
    }
}

/// pandas turns a column of whole numbers into floats once it has held an empty cell.
fn check_one_spelling(table: &Table, [a, b]: [usize; 2]) -> Result<()> {
    let all_end_with = |column: usize, ending: &str| {
        let is_whole = |digits: &str| digits.parse::<i128>().is_ok();
        table.sample_of(column).all(|cell| cell.strip_suffix(ending).is_some_and(is_whole))
    };
    match table.sample() {
        [row, _, _, ..]
            if [[a, b], [b, a]]
                .iter()
                .any(|&[a, b]| all_end_with(a, "") && all_end_with(b, ".0")) =>
        {
            Err(Error::input(
                format!(
                    "ids end in .0 in one column only, as in {}",
                    quoted_list([row.get(a), row.get(b)], 2)
                ),
                "Ids are compared as text. Save both columns as whole numbers.",
            )
            .at_line(row.line))
        }
        _ => Ok(()),
    }
}

/// A square table that is symmetric, or whose diagonal is all zero: an adjacency matrix, not a list.
fn looks_like_matrix(table: &Table) -> bool {
    let (rows, width) = (table.sample(), table.width());
    let labels = usize::from(table.header().is_some_and(|header| header[0].is_empty()));
    let is_square = rows.len() + labels == width || width > rows.len() && rows.len() > 100;
    let zero_diagonal = |(at, row): (usize, &Row)| row.get(at + labels).parse() == Ok(0.0);
    let cell = |i: usize, j: usize| rows[i].get(j + labels);
    let is_symmetric =
        (0..rows.len()).all(|i| (0..i).all(|j| is_number(cell(i, j)) && cell(i, j) == cell(j, i)));
    let has_zero_diagonal = rows.iter().enumerate().all(zero_diagonal);
    is_square
        && (rows.len() > 3 && (has_zero_diagonal || is_symmetric)
            || rows.len() == 3 && has_zero_diagonal && is_symmetric)
}

fn matrix_error() -> Error {
    let remedy = "Export it as a list, with one edge on each row.";
    Error::input("this is an adjacency matrix, not a list of edges", remedy)
}

fn weighs(table: &Table, column: usize, description: &mut Vec<Message>) -> Result<bool> {
    if let Some(row) = table.sample().iter().find(|row| row.get(column).starts_with("{'")) {
        let problem = "the edges carry Python dictionaries, which are not read";
        let remedy = "Save with networkx's write_weighted_edgelist, or with data=False.";
        return Err(Error::input(problem, remedy).at_line(row.line));
    }
    let is_timestamp = |cell: &str| {
        cell.parse().is_ok_and(|value: f64| TIMESTAMPS.iter().any(|range| range.contains(&value)))
    };
    if table.sample_of(column).all(is_timestamp) {
        let number = column + 1;
        description.push(message![
            "column {number} looks like timestamps (",
            Setting::WeightColumn.set_to(number),
            " weighs by it)"
        ]);
        return Ok(false);
    }
    Ok(table.sample_of(column).any(|cell| is_number(cell) || cell.parse::<f64>().is_ok()))
}
