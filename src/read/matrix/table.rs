//! An adjacency or incidence matrix in a table, with or without ids along its edges.

use hashbrown::{HashMap, HashSet};

use super::square::check_distinct;
use super::{MatrixShape, MatrixSink};
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, is_number, means_missing};
use crate::graph::{EdgeKind, GraphBuilder, Source};
use crate::message::{Message, Setting};
use crate::read::ReadSettings;
use crate::read::table::{Row, Table, are_distinct, cells, names, not_a_number};
use crate::read::two_mode::SideFinder;
use crate::words::is_name_of_ids;

/// Where a table has its ids.
struct Margins {
    /// The first column of values.
    start: usize,
    has_row_ids: bool,
    column_ids: Option<Vec<String>>,
    /// Those are in the table's first row of data.
    skips_a_row: bool,
}

/// As people mark a tie in a spreadsheet.
fn is_tick(cell: &str) -> bool {
    ["x", "true", "yes", "✓"].iter().any(|tick| tick.eq_ignore_ascii_case(cell))
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_tick(cell) || is_nothing(cell)
}

fn is_nothing(cell: &str) -> bool {
    means_missing(cell) || ["false", "no"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn is_zero(cell: &str) -> bool {
    is_nothing(cell) || is_number(cell) && !cell.contains(|digit| matches!(digit, '1'..='9'))
}

fn are_ids<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    are_distinct(cells.chain([""]))
}

/// The first number, if these are `0, 1, 2` or `V1, V2, V3`, as programs call what has no name.
pub fn placeholders<'a>(ids: impl Iterator<Item = &'a str> + Clone) -> Option<u64> {
    let counts_up = |&(stem, first): &(&str, u64)| {
        ids.clone().zip(first..).all(|(id, number)| id == format!("{stem}{number}"))
    };
    [("", 0), ("", 1), ("V", 1), ("X", 1)].into_iter().find(counts_up).map(|(_, first)| first)
}

impl Margins {
    fn of(table: &Table) -> Self {
        let (first_column, sample) = (table.first_column(), table.sample());
        let names_columns = |row: &&Row| {
            let ids = || row.iter().take(table.width()).skip(first_column + 1);
            let row_ids =
                HashSet::<&str>::from_iter(sample[1..].iter().map(|below| below.get(first_column)));
            let repeats_rows = row_ids.len() + 1 == sample.len()
                && row_ids.iter().all(|id| ids().any(|other| other == *id));
            table.width() > first_column + 3
                && are_ids(ids())
                && (ids().any(|id| !is_value(id)) || repeats_rows && sample.len() > 3 || placeholders(ids()).is_some())
                // A row of distances along a line counts up too.
                && !(is_zero(row.get(first_column)) && is_number(row.get(first_column)) && sample.len() + first_column == table.width())
        };
        let unseen = sample.first().filter(|_| table.header().is_none()).filter(names_columns);
        let top = table.header().map(<[_]>::to_vec).or(unseen.map(cells));
        let body = &sample[usize::from(unseen.is_some())..];
        let firsts = || body.iter().map(|row| row.get(first_column));
        let corner = top.as_ref().map(|top| top[first_column].as_str());
        let are_listed_above = |top: &Vec<String>| {
            firsts().all(|id| top[first_column + 1..].iter().any(|other| other == id))
        };
        let stands_out = |name: &str| {
            let seconds = body.iter().map(|row| row.get(first_column + 1));
            !is_number(name)
                && body.len() > 3
                && body.len() + first_column != table.width()
                && !are_distinct(seconds)
        };
        let has_row_ids = firsts().any(|cell| !is_value(cell))
            || are_ids(firsts())
                && (corner.is_some_and(|name| {
                    names::is_index(name) || is_name_of_ids(name) || stands_out(name)
                }) || top.as_ref().is_some_and(are_listed_above)
                    || body.len() > 3
                        && placeholders(firsts()).is_some()
                        && body.len() + first_column != table.width());
        let start = first_column + usize::from(has_row_ids);
        let column_ids = top.map(|top| top.into_iter().take(table.width()).skip(start).collect());
        Self { start, has_row_ids, column_ids, skips_a_row: unseen.is_some() }
    }
}

/// Whether the first rows are those of a matrix, and not of edges.
pub fn fits(table: &Table) -> bool {
    let Margins { start, has_row_ids, column_ids, skips_a_row } = Margins::of(table);
    let (rows, columns) =
        (&table.sample()[usize::from(skips_a_row)..], table.width().saturating_sub(start));
    let cell = |row: usize, column: usize| rows[row].get(start + column);
    let is_numeric = |row: &Row| row.len() >= table.width() && row.iter().skip(start).all(is_value);
    if rows.len() < 2
        || columns < 3
        || !rows.iter().all(is_numeric)
        || has_row_ids && !are_ids(rows.iter().map(|row| row.get(start - 1)))
    {
        return false;
    }
    let is_square = rows.len() == columns || rows.len() < columns && !table.is_short();
    let among = 0..rows.len().min(columns);
    let is_symmetric = among.clone().all(|i| {
        (0..i).all(|j| cell(i, j) == cell(j, i) || cell(i, j).is_empty() || cell(j, i).is_empty())
    });
    let has_empty_diagonal = among.clone().all(|i| is_zero(cell(i, i)));
    let has_same_ids = has_row_ids
        && column_ids.as_ref().is_some_and(|ids| {
            rows.iter().all(|row| ids.iter().any(|id| id == row.get(start - 1)))
        });
    if has_same_ids
        || is_square
            && (is_symmetric && has_empty_diagonal
                || columns > 3 && (is_symmetric || has_empty_diagonal))
    {
        return true;
    }
    // Ids are seldom 0, and never in both of an edge's ends.
    let zeros = |column: usize| (0..rows.len()).filter(|&row| is_zero(cell(row, column))).count();
    let values =
        HashSet::<&str>::from_iter((0..rows.len()).flat_map(|row| [cell(row, 0), cell(row, 1)]))
            .len();
    let has_zeros = 4 * (0..columns).map(zeros).sum::<usize>() >= rows.len() * columns;
    let names_ends = table.named_header().is_some_and(|header| names::ends(header).is_some());
    has_zeros
        && !names_ends
        && (columns > 3 || has_row_ids)
        && (values <= 2 || 5 * zeros(0).min(zeros(1)) >= rows.len() && zeros(0).min(zeros(1)) > 1)
}

/// Reads the matrix into `builder`, and says how the file was understood.
pub fn read(
    mut table: Table,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    super::refuse_column_options(settings)?;
    let Margins { start, has_row_ids, mut column_ids, skips_a_row } = Margins::of(&table);
    let corner = table.header().filter(|_| has_row_ids).map(|header| header[start - 1].clone());
    // pandas calls its totals "All".
    let is_margin = |id: &str| names::is_total(id) || id == "All";
    let has_totals = column_ids.as_ref().and_then(|ids| ids.last()).is_some_and(|id| is_margin(id));
    let columns = table.width().saturating_sub(start + usize::from(has_totals));
    column_ids.iter_mut().for_each(|ids| ids.truncate(columns));
    let body = table.sample().iter().skip(usize::from(skips_a_row));
    let mark = Decimal::infer(body.flat_map(|row| row.iter().skip(start)), table.decimal)?;
    if skips_a_row {
        table.read(&mut Row::default())?;
    }
    let (mut row_ids, mut entries) = (Vec::new(), Vec::new());
    table.for_each(|row| {
        let id =
            if has_row_ids { row.get(start - 1).to_owned() } else { row_ids.len().to_string() };
        GraphBuilder::check_id(&id)?;
        for (column, cell) in
            row.iter().skip(start).take(columns).enumerate().filter(|&(_, cell)| cell != "0")
        {
            let value = mark
                .parse(cell)
                .filter(|_| !is_nothing(cell))
                .or(is_value(cell).then(|| f64::from(is_tick(cell))));
            let value = value.ok_or_else(|| not_a_number("entry", cell))?;
            if value != 0.0 {
                GraphBuilder::check_weight(
                    if settings.unweighted { 1.0 } else { value },
                    settings.build.negative,
                )?;
                entries.push(([row_ids.len() as u32, column as u32], value));
            }
        }
        row_ids.push(id);
        Ok(())
    })?;
    let has_total_row =
        row_ids.pop_if(|id| names::is_total(id) || has_totals && is_margin(id)).is_some();
    entries.retain(|&([row, _], _)| (row as usize) < row_ids.len());

    let mut understood = table.describe();
    understood.push(format!("a matrix of {} by {columns}", row_ids.len()).into());
    understood.extend((has_totals || has_total_row).then(|| "skipped its totals".into()));
    let is_square = row_ids.len() == columns;
    let has_column_ids = column_ids
        .as_ref()
        .is_some_and(|ids| placeholders(ids.iter().map(String::as_str)).is_none());
    let has_row_ids = has_row_ids && placeholders(row_ids.iter().map(String::as_str)).is_none();
    let mut column_ids =
        column_ids.unwrap_or_else(|| (0..columns).map(|column| column.to_string()).collect());
    let shared =
        HashSet::<&String>::from_iter(&row_ids).intersection(&column_ids.iter().collect()).count();
    let is_one_mode = match settings.two_mode {
        Some(is_two_mode) => !is_two_mode,
        None if has_row_ids && has_column_ids && shared > 0 => true,
        None => is_square && is_adjacency(&entries, has_row_ids && has_column_ids)?,
    };
    if is_one_mode && is_square && !(has_row_ids && has_column_ids && shared > 0) {
        // One margin names both. R also changes the names that head its columns.
        if has_column_ids && !has_row_ids {
            row_ids.clone_from(&column_ids)
        } else {
            column_ids.clone_from(&row_ids)
        }
    }
    let names =
        [corner.as_deref().filter(|name| !names::is_index(name)).unwrap_or("row"), "column"];
    let mut sides = SideFinder::new(Some(names), Some(!is_one_mode));
    let mut nodes = Vec::new();
    for (side, ids) in [row_ids, column_ids].iter().enumerate() {
        check_distinct(ids.iter().map(String::as_str))?;
        let found =
            ids.iter().map(|id| builder.node(&sides.prefixes().id(side, id), Source::Graph));
        nodes.push(found.collect::<Result<Vec<u32>>>()?);
        sides.put(side, &nodes[side]);
    }
    for ([row, column], value) in entries {
        let ends = [nodes[0][row as usize], nodes[1][column as usize]];
        builder.edge(
            ends,
            Some(value).filter(|_| !settings.unweighted),
            EdgeKind { layer: 0, is_mutual: !is_one_mode },
        )?;
    }
    builder.settle_matrix_weights();
    builder.graph_lists_nodes = true;
    understood.extend(sides.finish(builder)?);
    Ok(understood)
}

/// Reads a matrix that has numbers alone, as numpy's `savetxt` writes it.
pub fn read_bare(mut table: Table, mut sink: MatrixSink<'_>) -> Result<Vec<Message>> {
    let parsers = (0..table.width()).map(|column| table.numbers(column, "value"));
    let mut parsers = parsers.collect::<Result<Vec<_>>>()?;
    let (mut rows, mut entries) = (0, Vec::new());
    table.for_each(|row| {
        for (column, parser) in (0..).zip(&mut parsers) {
            let value = parser.parse(row)?;
            entries.extend((value != 0.0).then_some((rows, column, value)));
        }
        rows += 1;
        Ok(())
    })?;
    sink.start(MatrixShape { rows, columns: parsers.len() as u64, first_number: 0 })?;
    entries.into_iter().try_for_each(|(row, column, value)| sink.entry(row, column, value))?;
    Ok([table.describe(), sink.finish("no ids")].concat())
}

/// Whether a square matrix's rows and columns are the same nodes, where no ids tell.
fn is_adjacency(entries: &[([u32; 2], f64)], has_other_ids: bool) -> Result<bool> {
    let values: HashMap<[u32; 2], f64> = entries.iter().copied().collect();
    let is_symmetric =
        entries.iter().all(|&([row, column], value)| values.get(&[column, row]) == Some(&value));
    let is_triangle = [true, false].iter().any(|&is_upper| {
        entries.iter().all(|&([row, column], _)| row == column || (row < column) == is_upper)
    });
    let has_no_loop = entries.iter().all(|&([row, column], _)| row != column);
    if is_symmetric || is_triangle || has_other_ids != has_no_loop {
        return Ok(is_symmetric || is_triangle || has_no_loop);
    }
    let both = "its rows and columns are two kinds of node, or the same nodes";
    Err(Error::two_readings("this square matrix", both, Setting::TwoMode.yes_and_no()))
}
