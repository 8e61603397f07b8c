//! Node tables.

use super::table::{Table, names};
use super::text::Bytes;
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::number::DecimalHint;
use crate::graph::{GraphBuilder, Source};
use crate::message::{Message, Setting, message};
use crate::words::quoted;

/// Reads the table into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    let (mut table, ids) = keyed::open(
        bytes,
        settings,
        1,
        settings.id_column.as_deref(),
        settings.node_header,
        known,
    )?;
    let has_ids =
        !builder.ids().is_empty() || settings.id_column.is_some() || holds_ids(&table, ids.column);
    let mut columns = NodeColumns::default();
    for column in if has_ids { keyed::other_columns(&table, &ids) } else { table.data_columns() } {
        let name = table.column_name(column);
        let is_wanted = !settings.ignores(&name) && !table.is_kithmap_parquet();
        columns.declare(
            (column, &name),
            table.sample_of(column),
            table.decimal,
            is_wanted,
            builder,
        );
    }
    if table.sample().is_empty()
        && table.header().is_some()
        && !table.read(&mut Default::default())?
    {
        let remedy = message!["Check that the export finished, or leave out ", Setting::Nodes, "."];
        return Err(Error::input("the table has a header but no rows", remedy));
    }
    table.for_each(|row| {
        let id = if has_ids { ids.id(row) } else { builder.listed_count().to_string().into() };
        columns.add_row(&id, |column| row.get(column), builder).map(drop)
    })?;
    let mut description = table.describe();
    description.push(match has_ids {
        true => message!["ids in ", quoted(&table.column_name(ids.column))],
        false => message![
            "no ids, so the rows are numbered from 0 (",
            Setting::IdColumn,
            " names a column of ids)"
        ],
    });
    Ok(description)
}

/// Without a graph to match, whether a column is meant as ids, or is a measurement like the others.
fn holds_ids(table: &Table, column: usize) -> bool {
    let name = table.header().map_or("", |header| &header[column]);
    let cells = Vec::from_iter(table.sample_of(column));
    names::id(&[name.to_owned()]).is_some() || names::looks_like_ids(name, &cells)
}

/// Where a table's columns go in the builder, by their indices in its rows.
#[derive(Default)]
pub struct NodeColumns {
    plain: Vec<(usize, usize)>,
    /// Their features.
    vectors: Vec<(usize, Vec<u32>)>,
}

impl NodeColumns {
    /// A column of vectors is read only if it `is_wanted`.
    pub fn declare<'a>(
        &mut self,
        (in_row, name): (usize, &str),
        sample: impl Iterator<Item = &'a str>,
        decimal: DecimalHint,
        is_wanted: bool,
        builder: &mut GraphBuilder,
    ) {
        let column = builder.table.add_column(name, decimal);
        let Some(length) = vector_length(sample) else { return self.plain.push((in_row, column)) };
        builder.table.mark_as_vector(column, is_wanted);
        if is_wanted {
            self.vectors.push((
                in_row,
                (0..length).map(|at| builder.feature_name(&format!("{name}[{at}]"))).collect(),
            ));
        }
    }

    /// Returns the row's node.
    pub fn add_row<'a>(
        &self,
        id: &str,
        cell: impl Fn(usize) -> &'a str,
        builder: &mut GraphBuilder,
    ) -> Result<u32> {
        let listed = builder.listed_count();
        let node = builder.node(id, Source::NodeTable)?;
        let is_repeat = builder.listed_count() == listed;
        let mut add = || {
            self.plain
                .iter()
                .try_for_each(|&(in_row, column)| builder.table.set(column, node, cell(in_row)))?;
            self.vectors.iter().try_for_each(|(in_row, names)| match cell(*in_row) {
                "" => Ok(()),
                _ if is_repeat => {
                    Err(Error::input("an earlier row has this id too", "Keep one row for each id."))
                }
                cell => add_vector(cell, node, names, builder),
            })
        };
        add().map(|()| node).map_err(|error| error.about(format!("id {}", quoted(id))))
    }
}

/// The numbers of `[1, 2]`, or of Neo4j's `1;2`. One that is left out counts as 0.
fn numbers(cell: &str) -> impl Iterator<Item = Option<f64>> {
    let inside = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']'));
    let items = inside.unwrap_or(cell).split(if inside.is_some() { ',' } else { ';' });
    items.map(|item| match item.trim() {
        "" | "false" => Some(0.0),
        "true" => Some(1.0),
        number => number.parse().ok(),
    })
}

/// The length of a column's lists, if they are vectors: all equally long, and not sets of codes.
fn vector_length<'a>(sample: impl Iterator<Item = &'a str>) -> Option<usize> {
    let cells = sample.filter(|cell| !cell.is_empty());
    let lists: Vec<Vec<f64>> = cells.map(|cell| numbers(cell).collect()).collect::<Option<_>>()?;
    let length = lists.first()?.len();
    let is_set = |list: &Vec<f64>| {
        let mut sorted = list.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.iter().all(|number| number.fract() == 0.0)
            && sorted.windows(2).all(|pair| pair[0] != pair[1])
    };
    (length > 1 && lists.iter().all(|list| list.len() == length) && !lists.iter().all(is_set))
        .then_some(length)
}

fn add_vector(cell: &str, node: u32, names: &[u32], builder: &mut GraphBuilder) -> Result<()> {
    let values =
        numbers(cell).collect::<Option<Vec<f64>>>().filter(|values| values.len() == names.len());
    let values = values.ok_or_else(|| {
        let problem = format!(
            "{} is not a list of {} numbers, as in the first rows",
            quoted(cell),
            names.len()
        );
        Error::input(
            problem,
            message!["Correct the cell, or name its column in ", Setting::Ignore, "."],
        )
    })?;
    names.iter().zip(values).try_for_each(|(&name, value)| builder.feature(node, name, value))
}
