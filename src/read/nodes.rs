//! Node tables.

use super::table::Table;
use super::text::Bytes;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Source};
use crate::words::quoted;

/// Reads the table into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<String>> {
    let is_known = |id: &str| builder.find(id).is_some();
    let (mut table, ids) = keyed::open(
        bytes,
        settings,
        1,
        settings.id_column.as_deref(),
        settings.node_header,
        &is_known,
    )?;
    let (mut columns, mut vectors) = (Vec::new(), Vec::new());
    for own in keyed::other_columns(&table, &ids) {
        let name = table.column_name(own);
        let Some(length) = vector_length(&table, own) else {
            columns.push((own, builder.table.add_column(&name, table.decimal)));
            continue;
        };
        let is_ignored = settings
            .build
            .columns
            .ignore
            .iter()
            .any(|ignored| ignored.trim().eq_ignore_ascii_case(&name));
        let is_used = !is_ignored && !table.is_own_parquet();
        let column = builder.table.add_column(&name, table.decimal);
        builder.table.mark_as_vector(column, is_used);
        if is_used {
            let names = (0..length).map(|at| builder.feature_name(&format!("{name}[{at}]")));
            vectors.push((own, names.collect::<Vec<_>>()));
        }
    }
    if table.sample().is_empty()
        && table.header().is_some()
        && !table.read(&mut Default::default())?
    {
        let remedy = "Check that the export finished, or leave out --nodes.";
        return Err(Error::input("the table has a header but no rows", remedy));
    }
    table.for_each(|row| {
        let id = ids.id(row);
        let listed = builder.listed_count();
        let node = builder.node(&id, Source::NodeTable)?;
        let is_repeat = builder.listed_count() == listed;
        let mut add = || {
            columns
                .iter()
                .try_for_each(|&(own, column)| builder.table.set(column, node, row.get(own)))?;
            vectors.iter().try_for_each(|(own, names)| match row.get(*own) {
                "" => Ok(()),
                _ if is_repeat => {
                    Err(Error::input("an earlier row has this id too", "Keep one row for each id."))
                }
                cell => add_vector(cell, node, names, builder),
            })
        };
        add().map_err(|error| error.about(format!("id {}", quoted(&id))))
    })?;
    let mut description = table.describe();
    description.push(format!("ids in {}", quoted(&table.column_name(ids.column))));
    Ok(description)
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
fn vector_length(table: &Table, column: usize) -> Option<usize> {
    let cells = table.sample_of(column).filter(|cell| !cell.is_empty());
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
        Error::input(problem, "Correct the cell, or name its column in --ignore.")
    })?;
    names.iter().zip(values).try_for_each(|(&name, value)| builder.feature(node, name, value))
}
