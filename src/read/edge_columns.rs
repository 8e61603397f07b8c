//! Decides which columns of an edge table hold the ends and the weight.

use super::ReadSettings;
use super::layout::{Ends, Layout, find_ends, is_header, is_timestamp, knows_names, no_ends};
use super::table::{Expected, Row, Table, names};
use super::text::Bytes;
use super::unused::{distance_column, use_of};
use crate::error::{Error, Result};
use crate::graph::is_name_of_distances;
use crate::graph::number::is_number;
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};

pub struct EdgeColumns {
    pub ends: [usize; 2],
    pub is_guess: bool,
    pub weight: Option<usize>,
    /// The edge's type.
    pub layer: Option<usize>,
    /// That of networkx's dictionaries, which then hold any weights and types.
    pub dictionary: Option<usize>,
    /// Gephi's column that says which edges are undirected.
    pub direction: Option<usize>,
    /// The name of a column that is called a distance, and whether it is that of the weights.
    pub distance: Option<(String, bool)>,
    /// How they were chosen, in a few phrases.
    pub description: Vec<Message>,
}

/// Opens a table that is given as the graph.
pub fn open(bytes: Bytes, settings: &ReadSettings) -> Result<Table> {
    // These have no header, and their first row can look like none of the others.
    let has_none = matches!(settings.format, Some(Layout::Sif | Layout::Baskets));
    let header = settings.header.or(has_none.then_some(false));
    let knows_names = &|header: &[String]| knows_names(header, settings);
    Table::open(
        bytes,
        settings,
        &Expected { least_width: 2, header, knows_names, is_header: &is_header },
    )
}

impl EdgeColumns {
    /// `rows` are the first of the edges.
    pub fn choose(table: &Table, rows: &[Row], settings: &ReadSettings) -> Result<Self> {
        let Ends { columns: ends, is_guess } = choose_ends(table, rows, settings)?;
        let is_dictionary = |cell: &str| cell.starts_with("{'") || cell == "{}";
        if table.width() == 3
            && !ends.contains(&2)
            && !table.sample().is_empty()
            && table.sample_of(2).all(is_dictionary)
        {
            let description = vec!["networkx's edge list".into()];
            let (weight, layer, direction, dictionary) = (None, None, None, Some(2));
            return Ok(Self {
                ends,
                is_guess,
                weight,
                layer,
                dictionary,
                direction,
                distance: None,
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
        // APOC lists the nodes' properties first.
        let is_of_edges =
            |&column: &usize| column > ends[0] || super::apoc::id_column(table).is_none();
        let named = table.named_header().and_then(names::weight).filter(is_of_edges);
        // A comment may only seem to name the columns.
        let goes_by_place = table
            .named_header()
            .is_none_or(|header| table.has_header_in_comment() && names::ends(header).is_none());
        let mut others = table.data_columns();
        others.retain(|&column| {
            !ends.contains(&column) && ![layer, direction].contains(&Some(column))
        });
        let other_names = Vec::from_iter(others.iter().map(|&column| table.column_name(column)));
        let weight = match (&settings.weight_column, table.data_columns().get(2)) {
            _ if settings.unweighted => None,
            (Some(name), _) => Some(table.given_column(Setting::WeightColumn, name)?),
            _ if settings.build.distances.is_some()
                && let Some(at) = distance_column(&other_names)
                && (settings.build.distances == Some(true)
                    || named.is_none() && is_name_of_distances(&other_names[at])) =>
            {
                Some(others[at])
            }
            (None, Some(&third))
                if named.is_none()
                    && goes_by_place
                    && !ends.contains(&third)
                    && layer != Some(third) =>
            {
                weighs(table, third, &mut description)?.then_some(third)
            }
            (None, _) => named,
        };
        let roles: Vec<usize> = ends.into_iter().chain(weight).chain(layer).collect();
        if (1..roles.len()).any(|at| roles[..at].contains(&roles[at])) {
            let problem =
                "one column is given two of the roles of source, target, weight and layer";
            return Err(Error::input(problem, "Give each of those options another column."));
        }
        check_one_spelling(table, ends)?;
        let name = |column| quoted(&table.column_name(column));
        description.push(format!("ends in {} and {}", name(ends[0]), name(ends[1])).into());
        description.push(
            weight.map_or("no weights".into(), |column| message!["weights in ", name(column)]),
        );
        description.extend(layer.map(|column| message!["types in ", name(column)]));
        let others = || others.iter().copied().zip(&other_names);
        let unused = || others().filter(|&(column, _)| weight != Some(column));
        let listed = quoted_list(unused().map(|(_, name)| name), 5);
        description.extend((!listed.is_empty()).then(|| message!["not used: {listed}"]));
        let hint = |(column, name): (usize, &String)| {
            let name = if table.named_header().is_some() {
                name.clone()
            } else {
                (column + 1).to_string()
            };
            use_of(&name, &Vec::from_iter(table.sample_of(column)))
        };
        description.extend(unused().filter_map(hint).filter(|_| !settings.unweighted));
        let distances =
            others().filter(|(_, name)| is_name_of_distances(name) && !settings.unweighted);
        let distance = distances
            .map(|(column, name)| (name.clone(), weight == Some(column)))
            .max_by_key(|it| it.1);
        Ok(Self {
            ends,
            is_guess,
            weight,
            layer,
            dictionary: None,
            direction,
            distance,
            description,
        })
    }
}

fn choose_ends(table: &Table, rows: &[Row], settings: &ReadSettings) -> Result<Ends> {
    let given = |setting, name: &Option<String>| {
        name.as_ref().map(|name| table.given_column(setting, name)).transpose()
    };
    let (header, mut free) = (table.named_header(), table.data_columns());
    // These may name keys of networkx's dictionaries.
    let weight = given(Setting::WeightColumn, &settings.weight_column).unwrap_or_default();
    let layer = given(Setting::LayerColumn, &settings.layer_column).unwrap_or_default();
    free.retain(|&column| {
        ![weight.or(header.and_then(names::weight)), layer].contains(&Some(column))
    });
    let is_by_place = header.is_none() && (settings.format.is_some() || free.len() < 2);
    let columns = match (
        given(Setting::SourceColumn, &settings.source_column)?,
        given(Setting::TargetColumn, &settings.target_column)?,
    ) {
        (Some(source), Some(target)) => [source, target],
        (None, None) if is_by_place => free.first_chunk().copied().unwrap_or([0, 1]),
        (None, None) => return find_ends(header, &free, rows),
        _ => {
            return Err(no_ends("only one of an edge's two ends is named", table.header(), rows));
        }
    };
    Ok(Ends { columns, is_guess: false })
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
        let both = "it holds weights, and the many edges with 0 are dropped; or it holds types, and all edges count";
        let as_types = message![Setting::LayerColumn.set_to(number), " or ", Setting::Unweighted];
        let options = [Setting::WeightColumn.set_to(number), as_types];
        return Err(Error::two_readings(&format!("column {number}"), both, options));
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
