//! Features in a table: in long form, as `id,feature,value`, or with a column for each.

use super::matrix::{self, MatrixSink, Role};
use super::table::{Row, Table, names};
use super::text::Bytes;
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::number::{is_number, means_missing};
use crate::graph::{Amounts, GraphBuilder, Source};
use crate::message::{Message, Setting, message};
use crate::words::quoted;

fn wrong_form(problem: impl Into<Message>) -> Error {
    let remedy = message![
        "Give rows of id, feature and value (1 if left out). ",
        "A table of other than numbers goes to ",
        Setting::Nodes,
        "."
    ];
    Error::input(problem, remedy)
}

/// Reads the features into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    let (mut table, ids) = keyed::open(bytes, settings, 2, None, None, known)?;
    let others = keyed::other_columns(&table, &ids);
    let has_counts = starts_with_counts(&table);
    if has_counts {
        table.take_cells_as_they_are();
        table.read_odd_row()?;
    } else if has_no_ids(&table, |id| known.knows(id)) {
        return matrix::table::read_bare(table, MatrixSink::new(Role::Features, settings, builder));
    }
    if has_counts || is_wide(&table, ids.column, &others) {
        return read_wide(table, &ids, &others, builder);
    }
    let named_value = table.header().and_then(|h| names::find(h, &["value", "count", "weight"]));
    let named_feature = table.header().and_then(|header| names::find(header, &["feature"]));
    let (feature, value) = match others[..] {
        [_, _, _, ..] if let (Some(feature), Some(_)) = (named_feature, named_value) => {
            (feature, named_value)
        }
        [feature] => (feature, None),
        [value, feature] if named_value == Some(value) => (feature, Some(value)),
        [feature, value] => (feature, Some(value)),
        _ => {
            let problem = format!("features need 2 or 3 columns, not {}", table.width());
            return Err(wrong_form(problem));
        }
    };
    if table.sample().is_empty() {
        return Err(wrong_form("the table has a header but no rows"));
    }
    if table.sample_of(feature).all(|cell| cell.parse::<f64>().is_ok())
        && table
            .sample_of(feature)
            .any(|cell| cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0))
    {
        let problem = format!(
            "the column {} holds quantities, not the names of features",
            quoted(&table.column_name(feature))
        );
        return Err(wrong_form(problem));
    }
    let mut values = value.map(|column| table.numbers(column, "value")).transpose()?;
    table.for_each(|row| {
        if row.get(feature).is_empty() {
            return Err(wrong_form("a feature has no name"));
        }
        let node = builder.node(&ids.id(row), Source::Features)?;
        let name = builder.feature_name(row.get(feature));
        builder.feature(node, name, values.as_mut().map_or(Ok(1.0), |values| values.parse(row))?)
    })?;
    let mut description = table.describe();
    description.push(message!["features in ", quoted(&table.column_name(feature))]);
    Ok(description)
}

/// word2vec's text starts with the numbers of its vectors and of their dimensions.
fn starts_with_counts(table: &Table) -> bool {
    let are_counts = |row: &Row| {
        row.filled_len() == 2
            && row.get(0).parse::<u64>().is_ok()
            && row.get(1).parse() == Ok(table.width() - 1)
    };
    table.header().is_none() && table.width() > 2 && table.sample().first().is_some_and(are_counts)
}

/// Whether all cells are numbers, and the first column names too few nodes to hold ids.
fn has_no_ids(table: &Table, is_node: impl Fn(&str) -> bool) -> bool {
    let distinct = hashbrown::HashSet::<&str>::from_iter(table.sample_of(0));
    let named = distinct.iter().filter(|id| is_node(id)).count();
    // Long form repeats its ids too, but has up to three columns, or lists the ids in order.
    let is_listed = named > 2 && table.sample_of(0).is_sorted_by_key(|id| id.parse::<u64>().ok());
    table.named_header().is_none()
        && !is_listed
        && (table.width() > 3 || named == 0 && table.sample_of(0).all(|cell| cell.contains('.')))
        && 2 * named < table.sample().len()
        && table.sample().iter().flat_map(Row::iter).all(is_number)
        && (distinct.len() < table.sample().len() || distinct.iter().any(|cell| cell.contains('.')))
}

/// Whether each node has one row, of numbers that are amounts and not the names of features.
fn is_wide(table: &Table, ids: usize, others: &[usize]) -> bool {
    const NAMES: [&str; 9] =
        ["feature", "featureid", "word", "wordid", "term", "tag", "item", "attribute", "column"];
    let cells = |&column: &usize| table.sample_of(column);
    let distinct = hashbrown::HashSet::<&str>::from_iter(table.sample_of(ids)).len();
    let are_amounts = match table.named_header() {
        Some(header) => {
            others.len() > 3
                || others
                    .iter()
                    .all(|&column| !NAMES.contains(&names::key(&header[column]).as_str()))
        }
        None => {
            others.len() > 2 || others.iter().take(1).flat_map(cells).any(|cell| cell.contains('.'))
        }
    };
    distinct == table.sample().len()
        && distinct > 1
        && are_amounts
        && !others.is_empty()
        && others.iter().all(|column| {
            2 * cells(column).filter(|cell| is_number(cell) || means_missing(cell)).count()
                > distinct
        })
}

fn read_wide(
    mut table: Table,
    ids: &keyed::IdColumn,
    others: &[usize],
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut columns = Vec::new();
    for &column in others {
        let name = builder.feature_name(&table.column_name(column));
        columns.push((column, name, table.numbers(column, "value")?, Amounts::default()));
    }
    let (mut seen, mut nodes) = (hashbrown::HashSet::new(), Vec::new());
    let description = keyed::add_rows(&mut table, Some(ids), builder, |row, builder| {
        let node = builder.node(&ids.id(row), Source::Features)?;
        if !seen.insert(node) {
            let remedy = "Keep one row for each id, or call the columns id, feature and value.";
            return Err(Error::input("an earlier row has this id too", remedy));
        } else if others.iter().all(|&column| means_missing(row.get(column))) {
            return Ok(());
        }
        nodes.push(node);
        columns.iter_mut().try_for_each(|(column, name, parser, amounts)| {
            let amount =
                (!means_missing(row.get(*column))).then(|| parser.parse(row)).transpose()?;
            amounts.push(amount);
            builder.feature(node, *name, amount.unwrap_or(0.0))
        })
    })?;
    let stand_ins = Amounts::stand_ins(columns.iter().map(|(.., amounts)| amounts));
    for ((_, name, _, amounts), stand_in) in columns.iter().zip(stand_ins) {
        amounts.gaps().try_for_each(|row| builder.feature(nodes[row], *name, stand_in))?;
    }
    Ok([description, vec!["a feature in each column".into()]].concat())
}
