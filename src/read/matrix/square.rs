//! Kernels and dissimilarities: square matrices, with or without ids along their edges.

use ndarray::Array2;

use super::{MatrixShape, MatrixSink, Role, market, read_npy, rows};
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, is_number, means_missing};
use crate::graph::{GraphBuilder, Matrix, MatrixKind, Source};
use crate::message::Message;
use crate::read::ReadSettings;
use crate::read::format::Format;
use crate::read::table::{Expected, Row, Table, are_distinct, names, not_a_number};
use crate::read::text::Bytes;
use crate::words::quoted;

/// A matrix as its file has it.
#[derive(Default)]
pub struct Square {
    pub values: Array2<f64>,
    /// Its rows' ids, or else the number of its first row.
    pub ids: Option<Vec<String>>,
    pub first_number: u64,
}

/// Reads a matrix into `builder`, and says how the file was understood.
pub fn read(
    (name, kind): (&str, MatrixKind),
    format: Format,
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut square = Square::default();
    let sink = MatrixSink::new(Role::Square, settings, builder).filling(&mut square);
    let mut understood = match format {
        Format::Table => {
            let (table, understood) = read_table(bytes, settings)?;
            square = table;
            understood
        }
        Format::MatrixMarket => market::read(bytes, sink)?,
        Format::Npy => read_npy(bytes, sink)?,
        _ => {
            let remedy = "Give CSV, .npy or MatrixMarket.";
            return Err(Error::input("a dense matrix cannot be read from this format", remedy));
        }
    };
    let size = square.values.nrows() as u64;
    if let Some(first) = square.ids.as_ref().and_then(|ids| first_placeholder(ids, builder)) {
        square.ids = None;
        square.first_number = first;
    }
    let nodes = match &square.ids {
        Some(ids) => {
            understood.push("rows by their ids".into());
            let nodes = ids.iter().map(|id| builder.node(id, Source::Matrix));
            nodes.collect::<Result<_>>()?
        }
        None if builder.ids().is_empty() => {
            understood.push(format!("the first row is id {}", square.first_number).into());
            (0..builder.numbered_nodes(square.first_number, size)? as u32).collect()
        }
        None => {
            let shape =
                MatrixShape { rows: size, columns: size, first_number: square.first_number };
            let (nodes, how) = rows::match_to_nodes(shape, settings.feature_rows, builder)?;
            understood.push(how);
            nodes
        }
    };
    let matrix = Matrix::new(name, kind, &square.values, nodes, builder.ids())?;
    builder.matrices.push(matrix);
    Ok(understood)
}

/// pandas and R number the rows that have no names, or call them V1, V2 and so on. Returns the first number.
fn first_placeholder(ids: &[String], builder: &GraphBuilder) -> Option<u64> {
    let names_nodes =
        !is_number(ids.first()?) && (builder.ids().is_empty() || builder.find(&ids[0]).is_some());
    super::table::placeholders(ids.iter().map(String::as_str)).filter(|_| !names_nodes)
}

/// Whether these cells can be ids. A row of distances or similarities seldom can.
fn are_ids<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let is_fraction = |cell: &str| is_number(cell) && cell.contains(['.', ',']);
    are_distinct(cells.clone()) && !cells.into_iter().any(is_fraction)
}

fn is_word(cell: &str) -> bool {
    !is_number(cell) && cell.parse::<f64>().is_err()
}

fn read_table(bytes: Bytes, settings: &ReadSettings) -> Result<(Square, Vec<Message>)> {
    let expected = Expected {
        least_width: 2,
        header: None,
        knows_names: &|header| {
            header.len() > 1
                && (names::is_index(&header[0])
                    || header.iter().all(|cell| is_word(cell) && !cell.is_empty()))
        },
        // Numbers that head the columns are found below, by counting the rows.
        is_header: &|first, _| {
            Some(first.iter().skip(1).any(|cell| is_word(cell) && !means_missing(cell)))
        },
    };
    let mut table = Table::open(bytes, settings, &expected)?;
    let (start, width) = (table.first_column(), table.width());
    Matrix::zeros((width - start).max(3) as u64 - 1, (width - start).max(3) as u64 - 1)?;
    let cells = table.sample().iter().flat_map(|row| row.iter().skip(start + 1));
    let mark = Decimal::infer(cells, table.decimal)?;
    let parse = |cell: &str, line| {
        mark.parse(cell).ok_or_else(|| not_a_number("entry", cell).at_line(line))
    };
    let (mut firsts, mut rests) = (Vec::new(), Vec::new());
    let mut top = table.header().map(|header| header[start..].to_vec());
    let has_header = top.is_some();
    table.for_each(|row: &Row| {
        top.get_or_insert_with(|| (start..width).map(|at| row.get(at).to_owned()).collect());
        firsts.push((row.get(start).to_owned(), row.line));
        // Rows past these make it not square, whatever they hold.
        if rests.len() <= width {
            let rest = (start + 1..width).map(|at| parse(row.get(at), row.line));
            rests.push(rest.collect::<Result<Vec<f64>>>()?);
        }
        Ok(())
    })?;

    let (top, width) = (top.unwrap_or_default(), width - start);
    let heads_columns = has_header
        || firsts.len() == width + usize::from(!top.first().is_some_and(|id| is_word(id)))
            && are_ids(top.iter().map(|id| &**id));
    let skipped = usize::from(heads_columns && !has_header);
    let (firsts, rests) = (&firsts[skipped..], &rests[skipped..]);
    let first_cells = || firsts.iter().map(|first| first.0.as_str());
    let has_words = first_cells().any(is_word) && first_cells().all(|cell| !cell.is_empty());
    let heads_rows = has_words && are_ids(first_cells())
        || width == firsts.len() + 1 && (has_header || are_ids(first_cells()));
    let heads_rows = heads_rows || has_header && names::is_index(&top[0]);
    let mut values = Matrix::zeros(firsts.len() as u64, (width - usize::from(heads_rows)) as u64)?;
    for ((mut row, (first, line)), rest) in values.outer_iter_mut().zip(firsts).zip(rests) {
        let first = (!heads_rows).then(|| parse(first, *line)).transpose()?;
        row.iter_mut().zip(first.iter().chain(rest)).for_each(|(cell, value)| *cell = *value);
    }

    let column_ids = heads_columns.then(|| top[usize::from(heads_rows)..].to_vec());
    let row_ids = heads_rows.then(|| first_cells().map(str::to_owned).collect::<Vec<_>>());
    if let (Some(columns), Some(rows)) = (&column_ids, &row_ids) {
        values = in_order_of_rows(
            values,
            columns.iter().map(String::as_str),
            rows.iter().map(String::as_str),
        );
    }
    let ids = row_ids.or(column_ids);
    check_distinct(ids.iter().flatten().map(String::as_str))?;
    Ok((Square { values, ids, first_number: 0 }, table.describe()))
}

pub fn check_distinct<'a>(mut ids: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match ids.find(|id| !seen.insert(*id)) {
        None => Ok(()),
        Some(id) => Err(Error::input(
            format!("the id {} has two rows or columns", quoted(id)),
            "Keep one row and one column for each node.",
        )),
    }
}

/// Sorting a sheet's rows leaves its columns behind. Columns under other names, such as R's `V1`,
/// are taken to be in the rows' order.
pub fn in_order_of_rows<'a>(
    values: Array2<f64>,
    columns: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = &'a str>,
) -> Array2<f64> {
    let column_of: std::collections::HashMap<_, _> = columns.zip(0..).collect();
    match rows.map(|id| column_of.get(id).copied()).collect::<Option<Vec<usize>>>() {
        Some(order) if !order.is_sorted() => values.select(ndarray::Axis(1), &order),
        _ => values,
    }
}
