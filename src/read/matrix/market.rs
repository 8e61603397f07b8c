//! MatrixMarket files.

use super::{MatrixShape, MatrixSink, Role, damaged};
use crate::error::{Error, Result};
use crate::message::Message;
use crate::read::table::{Delimiter, Row, RowReader};
use crate::read::text::{Bytes, Lines};
use crate::words::quoted;

struct Banner {
    is_dense: bool,
    has_values: bool,
    /// Only the lower triangle is listed.
    is_symmetric: bool,
}

impl Banner {
    fn parse(line: &str) -> Result<Self> {
        let line = line.to_ascii_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [
                _,
                "matrix",
                layout @ ("coordinate" | "array"),
                field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric"),
            ] => Ok(Self {
                is_dense: layout == "array",
                has_values: field != "pattern",
                is_symmetric: symmetry == "symmetric",
            }),
            _ => Err(Error::input(
                format!(
                    "this kind of matrix is not read: {}",
                    quoted(line.trim_start_matches('%').trim_start_matches("matrixmarket").trim())
                ),
                "Save it as a real, integer or pattern matrix that is general or symmetric.",
            )),
        }
    }
}

fn whole(row: &Row, column: usize) -> Result<u64> {
    row.get(column).parse().map_err(|_| {
        damaged(format!("{} is not a whole number from 0 up", quoted(row.get(column))))
    })
}

pub fn read(bytes: Bytes, mut sink: MatrixSink<'_>) -> Result<Vec<Message>> {
    let head = bytes.head_text();
    let banner = Banner::parse(head.trim_start().split(['\n', '\r']).next().unwrap_or(""))
        .map_err(|error| error.at_line(1))?;
    let mut rows = RowReader::new(Lines::new(bytes), Delimiter::Spaces);
    rows.marks_are_comments = true;
    let mut row = Row::default();
    read_entries(&banner, size_in_comment(&head), &mut rows, &mut row, &mut sink)
        .map_err(|error| error.at_line(row.line.max(1)))?;
    Ok(sink.finish("MatrixMarket"))
}

/// Network Repository has files whose size is only in the last comment.
fn size_in_comment(head: &str) -> Option<[u64; 3]> {
    let comment = head.trim_start().lines().take_while(|line| line.starts_with('%')).last()?;
    let numbers = comment.trim_start_matches('%').split_whitespace().map(|word| word.parse().ok());
    numbers.collect::<Option<Vec<u64>>>()?.try_into().ok()
}

fn read_entries(
    banner: &Banner,
    commented_size: Option<[u64; 3]>,
    rows: &mut RowReader,
    row: &mut Row,
    sink: &mut MatrixSink<'_>,
) -> Result<()> {
    if !rows.read(row)? {
        return Err(damaged("the matrix has no size"));
    }
    let is_entry = |&[rows, columns, _]: &[u64; 3]| {
        !banner.is_dense
            && (row.len() != 3
                || whole(row, 0).ok().zip(whole(row, 1).ok()) != Some((rows, columns))
                    && row.get(0) != row.get(1))
    };
    let commented_size = commented_size.filter(is_entry);
    let size = |at: usize| commented_size.map_or_else(|| whole(row, at), |size| Ok(size[at]));
    let shape = MatrixShape { rows: size(0)?, columns: size(1)?, first_number: 1 };
    let declared = match (banner.is_dense, banner.is_symmetric) {
        (false, _) => size(2)?,
        (true, false) => shape.rows.saturating_mul(shape.columns),
        (true, true) => shape.rows.saturating_mul(shape.rows.saturating_add(1)) / 2,
    };
    (sink.is_mutual, sink.is_sparse) = (banner.is_symmetric, !banner.is_dense);
    sink.start(shape)?;
    let mut has_row = commented_size.is_some() || rows.read(row)?;
    // The banner of many published files is wrong about this.
    let has_values = banner.is_dense
        || if matches!(row.len(), 2 | 3) { row.len() == 3 } else { banner.has_values };
    let width = if banner.is_dense { 1 } else { 2 + usize::from(has_values) };
    // A dense matrix is listed column by column.
    let (mut found, mut next) = (0, (0, 0));
    while has_row {
        if row.len() != width {
            return Err(damaged(format!("expected {width} numbers but found {}", row.len())));
        }
        let (i, j) = if banner.is_dense {
            next
        } else {
            (whole(row, 0)?.wrapping_sub(1), whole(row, 1)?.wrapping_sub(1))
        };
        let text = if has_values { row.get(width - 1) } else { "1" };
        let value: f64 =
            text.parse().map_err(|_| damaged(format!("{} is not a number", quoted(text))))?;
        sink.entry(i, j, value)?;
        if banner.is_symmetric && i != j && sink.role != Role::Adjacency {
            sink.entry(j, i, value)?;
        }
        next = if i + 1 < shape.rows {
            (i + 1, j)
        } else {
            (if banner.is_symmetric { j + 1 } else { 0 }, j + 1)
        };
        found += 1;
        has_row = rows.read(row)?;
    }
    if found == declared {
        Ok(())
    } else {
        Err(damaged(format!("the file declares {declared} entries but has {found}")))
    }
}
