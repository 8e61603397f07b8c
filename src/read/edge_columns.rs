//! Decides which columns of an edge table hold the ends and the weight.

use super::ReadSettings;
use super::layout::{check_named_ends, is_timestamp, knows_names};
use super::table::{Expected, Row, Table, cells, names};
use super::text::Bytes;
use crate::error::{Error, Result};
use crate::graph::number::is_number;
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};

pub struct EdgeColumns {
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// The edge's type.
    pub layer: Option<usize>,
    /// That of networkx's dictionaries, which then hold any weights and types.
    pub dictionary: Option<usize>,
    /// Gephi's column that says which edges are undirected.
    pub direction: Option<usize>,
    /// How they were chosen, in a few phrases.
    pub description: Vec<Message>,
}

/// Opens a table that is given as the graph.
pub fn open(bytes: Bytes, settings: &ReadSettings) -> Result<Table> {
    // Cytoscape's SIF has no header, and its first row can look like none of the others.
    let header = settings.header.or((settings.format == Some(super::Layout::Sif)).then_some(false));
    let knows_names = &|header: &[String]| knows_names(header, settings);
    Table::open(
        bytes,
        settings,
        &Expected { least_width: 2, header, knows_names, is_header: &is_header },
    )
}

/// Whether a first row with unknown names is a header.
fn is_header(first: &Row, below: &[Row]) -> Option<bool> {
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
    let is_triple = header.iter().map(|cell| names::key(cell)).eq(["s", "p", "o"]);
    ((is_pair || names_things || is_triple) && !below.is_empty()).then_some(true)
}

impl EdgeColumns {
    /// `found` are the ends, if the contents have pointed them out.
    pub fn choose(
        table: &Table,
        found: Option<[usize; 2]>,
        settings: &ReadSettings,
    ) -> Result<Self> {
        let ends = found.map_or_else(|| choose_ends(table, settings), Ok)?;
        let is_dictionary = |cell: &str| cell.starts_with("{'") || cell == "{}";
        if table.width() == 3
            && !ends.contains(&2)
            && !table.sample().is_empty()
            && table.sample_of(2).all(is_dictionary)
        {
            let description = vec!["networkx's edge list".into()];
            return Ok(Self {
                ends,
                weight: None,
                layer: None,
                dictionary: Some(2),
                direction: None,
                description,
            });
        }
        let is_direction = |cell: &str| {
            ["directed", "undirected", "mixed", ""]
                .iter()
                .any(|word| word.eq_ignore_ascii_case(cell))
        };
        let direction = table
            .header()
            .and_then(|header| names::find(header, &["type"]))
            .filter(|&column| table.sample_of(column).all(is_direction));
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
        let unused = table
            .data_columns()
            .into_iter()
            .filter(|&column| !roles.contains(&column) && direction != Some(column));
        let unused = quoted_list(unused.map(|column| table.column_name(column)), 5);
        description.extend((!unused.is_empty()).then(|| message!["not used: {unused}"]));
        Ok(Self { ends, weight, layer, dictionary: None, direction, description })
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
        (None, None, None) => Ok(table.data_columns().first_chunk().copied().unwrap_or([0, 1])),
        (None, None, Some(header)) => {
            let weight = settings.weight_column.as_deref().unwrap_or("weight");
            let weight = names::find_given(header, weight);
            let layer =
                settings.layer_column.as_ref().and_then(|name| names::find_given(header, name));
            let mut free = table.data_columns();
            free.retain(|&column| ![weight, layer].contains(&Some(column)));
            let ends = names::likely_ends(header, &free).ok_or_else(|| {
                let names = quoted_list(header, 12);
                let remedy = message![
                    remedy,
                    " ",
                    Setting::Format,
                    " reads a matrix or lists of neighbours, and a table without edges goes to ",
                    Setting::Nodes,
                    "."
                ];
                Error::input(format!("cannot tell which of {names} are an edge's two ends"), remedy)
            })?;
            check_named_ends(header, &free, ends, table.sample()).map(|()| ends)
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

/// Whether the column after the ends of a table without a header holds weights.
fn weighs(table: &Table, column: usize, description: &mut Vec<Message>) -> Result<bool> {
    const MOST_CODES: usize = 10;
    let (cells, number) = (table.sample_of(column), column + 1);
    if cells.clone().all(is_timestamp) {
        description.push(message![
            "column {number} looks like timestamps (",
            Setting::WeightColumn.set_to(number),
            " weighs by it)"
        ]);
        return Ok(false);
    }
    let codes: Option<hashbrown::HashSet<u8>> =
        cells.clone().map(|cell| cell.parse().ok()).collect();
    let zeros = cells.clone().filter(|&cell| cell == "0").count();
    if codes.is_some_and(|codes| codes.len() <= MOST_CODES)
        && zeros >= 5
        && 20 * zeros >= table.sample().len()
    {
        return Err(Error::input(
            format!(
                "two readings fit column {number}: it holds weights, and the many edges with 0 are dropped; or it holds types, and all edges count"
            ),
            message![
                "Pass ",
                Setting::WeightColumn.set_to(number),
                " for the first, or ",
                Setting::LayerColumn.set_to(number),
                " or ",
                Setting::Unweighted,
                " for the second."
            ],
        ));
    }
    Ok(cells.into_iter().any(|cell| is_number(cell) || cell.parse::<f64>().is_ok()))
}

/// A key's value in the `{'weight': 2, 'kind': 'road'}` that networkx writes after an edge's ends.
pub fn dictionary_value<'a>(cell: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = cell.split_once(&format!("'{key}': "))?;
    let rest = rest
        .strip_prefix("np.")
        .and_then(|call| call.split_once('('))
        .map_or(rest, |(_, inside)| inside);
    match rest.strip_prefix('\'') {
        Some(string) => string.split('\'').next(),
        None => rest.split([',', '}', ')']).next(),
    }
}
