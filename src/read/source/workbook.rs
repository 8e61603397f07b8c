//! A workbook's sheet as delimited text, so that titles, headers and types are found as in any table.

use std::fmt::{Display, Write};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};
use hashbrown::{HashMap, HashSet};
use quick_xml::events::Event;
use zip::ZipArchive;

use super::parts::{Part, PartChoice};
use crate::error::{Error, Result};
use crate::graph::Ids;
use crate::guard::guarded;
use crate::machine::memory;
use crate::read::text::{Bytes, MAX_LINE_BYTES, too_long, unreadable};

/// A workbook may unpack to this share of the memory: it is held several times over.
const MEMORY_SHARE: u64 = 8;
/// A sheet is judged by so many first cells.
const SAMPLE_CELLS: usize = 2000;

#[derive(Clone, Copy)]
pub enum Kind {
    Xls,
    Xlsx,
    Xlsb,
    Ods,
}

fn damaged(cause: impl Display) -> Error {
    Error::input(format!("cannot read this workbook: {cause}"), "Save the sheet as CSV.")
}

fn too_large() -> Error {
    Error::input("the workbook unpacks to more than fits in memory", "Save the sheet as CSV.")
}

/// The library would hold a text of any length.
pub fn check_limits(zip: &mut ZipArchive<File>) -> Result<()> {
    let mut room = memory() / MEMORY_SHARE;
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(damaged)?;
        let is_xml =
            member.name().is_ok_and(|name| name.ends_with(".xml") || name.ends_with(".rels"));
        let (mut member, mut since_tag) = (BufReader::with_capacity(1 << 16, member), 0);
        while let chunk @ [_, ..] = member.fill_buf().map_err(unreadable)? {
            let length = chunk.len();
            since_tag = if is_xml && !chunk.contains(&b'<') { since_tag + length } else { 0 };
            if since_tag > MAX_LINE_BYTES {
                return Err(too_long("a cell"));
            }
            room = room.checked_sub(length as u64).ok_or_else(too_large)?;
            member.consume(length);
        }
    }
    zip.by_name("content.xml")
        .map_or(Ok(()), |content| check_repeats(BufReader::new(content), room))
}

/// OpenDocument lets a cell stand for many. The library would copy it to each, and fill the gaps between.
fn check_repeats(content: impl BufRead, mut room: u64) -> Result<()> {
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    // For the rows and the columns: how many the current one stands for, its end, and the last filled.
    let (mut repeats, mut ends, mut extent) = ([1_u64; 2], [0_u64; 2], [0_u64; 2]);
    loop {
        buffer.clear();
        let bytes = match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Text(text) => text.trim_ascii().len() as u64,
            Event::Start(tag) | Event::Empty(tag) => {
                let number = |name| tag.try_get_attribute(name).ok()??.value.parse().ok();
                let axis = match tag.local_name().into_inner() {
                    "table-row" => Some((0, "table:number-rows-repeated")),
                    "table-cell" | "covered-table-cell" => {
                        Some((1, "table:number-columns-repeated"))
                    }
                    "table" => {
                        (ends, extent) = Default::default();
                        None
                    }
                    _ => None,
                };
                if let Some((axis, name)) = axis {
                    (repeats[axis], ends[1]) = (number(name).unwrap_or(1), ends[1] * axis as u64);
                    ends[axis] = ends[axis].saturating_add(repeats[axis]);
                }
                let has_value = tag.contains("value") || tag.contains("formula");
                number("text:c").unwrap_or(if has_value && axis.is_some() {
                    tag.len() as u64
                } else {
                    0
                })
            }
            _ => 0,
        };
        if bytes > 0 {
            let area = |[rows, columns]: [u64; 2]| rows.saturating_mul(columns);
            let earlier = area(extent);
            extent = [ends[0], extent[1].max(ends[1])];
            let cells =
                area(extent).saturating_sub(earlier).saturating_mul(size_of::<Data>() as u64);
            room = room
                .checked_sub(cells.saturating_add(bytes.saturating_mul(area(repeats))))
                .ok_or_else(too_large)?;
        }
    }
}

pub fn open(mut file: File, kind: Kind, choice: &PartChoice<'_>) -> Result<Bytes> {
    file.rewind().map_err(unreadable)?;
    let file = BufReader::new(file);
    let open = || match kind {
        Kind::Xls => Xls::new(file).map(Sheets::Xls).map_err(damaged),
        Kind::Xlsx => Xlsx::new(file).map(Sheets::Xlsx).map_err(damaged),
        Kind::Xlsb => Xlsb::new(file).map(Sheets::Xlsb).map_err(damaged),
        Kind::Ods => Ods::new(file).map(Sheets::Ods).map_err(damaged),
    };
    let read = || {
        let mut book = open()?;
        let sheets =
            book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let mut parts = Vec::from_iter(sheets.map(|sheet| Part {
            name: sheet.name.clone(),
            is_hidden: sheet.visible != SheetVisible::Visible,
            is_prose: false,
        }));
        let mut sizes = Vec::new();
        // A new workbook comes with empty sheets.
        parts.retain_mut(|part| {
            let (mut cells, mut phrases) = (0, 0);
            let stopped = for_each_cell(&mut book, &part.name, |_, value| {
                phrases += usize::from(matches!(value, Data::String(text) if text.contains(' ')));
                cells += 1;
                Ok(cells < SAMPLE_CELLS)
            });
            part.is_prose = 3 * phrases > cells;
            sizes.extend((cells > 0 || stopped.is_err()).then_some(cells));
            cells > 0 || stopped.is_err()
        });
        let largest = sizes.iter().copied().max().unwrap_or(0);
        parts.iter_mut().zip(sizes).for_each(|(part, size)| part.is_prose &= 10 * size <= largest);
        choice.open(&parts, "sheet", |name| {
            let mut bytes = Bytes::new(Box::new(Cursor::new(as_text(&mut book, name)?)), None)?;
            bytes.is_sheet = true;
            Ok(bytes)
        })
    };
    guarded(read).unwrap_or_else(|| Err(damaged("its data is malformed")))
}

/// Gives `take` each filled cell with its row and column, until it returns false.
fn for_each_cell(
    book: &mut Sheets<BufReader<File>>,
    sheet: &str,
    mut take: impl FnMut((u32, u32), Data) -> Result<bool>,
) -> Result<()> {
    let unsaved = |(row, column): (u32, u32)| {
        let problem = format!("the formula in column {} has no saved value", column + 1);
        let remedy = "Open the workbook in a spreadsheet program, and save it again.";
        Error::input(problem, remedy).at_line(u64::from(row) + 1)
    };
    // A range would take memory for every empty cell between two far corners.
    match book {
        Sheets::Xlsx(book) => {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
                match Data::from(cell.value) {
                    Data::Empty if cell.formula.is_some() => return Err(unsaved(cell.pos)),
                    Data::Empty => {}
                    value if !take(cell.pos, value.clone())? => break,
                    _ => {}
                }
            }
        }
        Sheets::Xlsb(book) => {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let value = Data::from(cell.get_value().clone());
                if value != Data::Empty && !take(cell.get_position(), value)? {
                    break;
                }
            }
        }
        _ => {
            let range = book.worksheet_range(sheet).map_err(damaged)?;
            let formulas = book.worksheet_formula(sheet).unwrap_or_default();
            let (top, left) = formulas.start().unwrap_or_default();
            let mut places =
                formulas.used_cells().map(|(row, at, _)| (top + row as u32, left + at as u32));
            if let Some(place) = places
                .find(|&at| range.get_value(at).is_none_or(|value| *value == Data::Empty))
                .filter(|_| matches!(book, Sheets::Ods(_)))
            {
                return Err(unsaved(place));
            }
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if !take((top + row as u32, left + column as u32), value.clone())? {
                    break;
                }
            }
        }
    }
    Ok(())
}

/// A filled cell's row and column, and the index of its text.
type Cell = ((u32, u32), u32);

fn is_same_row(((first, _), _): &Cell, ((second, _), _): &Cell) -> bool {
    first == second
}

/// The cells that are merged with those below, as pandas saves an index that repeats: each one's text, its column,
/// and the cells of the further rows that show it. `cells` are sorted.
fn merged_downwards<'a>(
    book: &mut Sheets<BufReader<File>>,
    sheet: &str,
    cells: &'a [Cell],
) -> Result<Vec<(u32, u32, &'a [Cell])>> {
    let merged = match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).map_err(damaged)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).map_err(damaged)?,
        _ => Vec::new(),
    };
    if merged.is_empty() {
        return Ok(Vec::new());
    }
    // A header that is two rows high is no value of the second. It starts its column, or lies beside a wide one.
    let top_rows =
        HashMap::<u32, u32>::from_iter(cells.iter().rev().map(|&((row, column), _)| (column, row)));
    let wide = merged.iter().filter(|range| range.start.1 != range.end.1);
    let rows_of_wide = HashSet::<u32>::from_iter(wide.map(|range| range.start.0));
    let spread = |Dimensions { start: (top, column), end: (bottom, _) }| {
        let at = cells.binary_search_by_key(&(top, column), |&(position, _)| position).ok()?;
        let [start, end] =
            [top, bottom].map(|last| cells.partition_point(|&((row, _), _)| row <= last));
        let is_value = top > top_rows[&column] && !rows_of_wide.contains(&top);
        is_value.then_some((cells[at].1, column, cells.get(start..end)?))
    };
    Ok(merged.into_iter().filter_map(spread).collect())
}

/// A line for each row, with tabs between the cells.
fn as_text(book: &mut Sheets<BufReader<File>>, sheet: &str) -> Result<Vec<u8>> {
    let (mut positions, mut texts, mut text) = (Vec::new(), Ids::default(), String::new());
    let mut room = memory() / MEMORY_SHARE;
    for_each_cell(book, sheet, |position, value| {
        spell(value, &mut text);
        room = room.checked_sub(text.len() as u64 + 24).ok_or_else(too_large)?;
        positions.push((position, texts.len() as u32));
        texts.push(&text);
        Ok(true)
    })?;
    positions.sort_unstable();
    let mut shown = Vec::new();
    for (index, column, below) in merged_downwards(book, sheet, &positions)? {
        // A row without a cell of its own only makes the one above higher.
        for cells in below.chunk_by(is_same_row) {
            room = room.checked_sub(texts.get(index).len() as u64 + 24).ok_or_else(too_large)?;
            let ((row, _), _) = cells[0];
            shown.push(((row, column), index));
        }
    }
    positions.extend(shown);
    positions.sort_unstable();
    positions.dedup_by_key(|&mut (position, _)| position);
    let last_column = positions.iter().map(|&((_, column), _)| column as usize).max().unwrap_or(0);
    let rows = Vec::from_iter(positions.chunk_by(is_same_row));
    let last_row = positions.last().map_or(0, |&((row, _), _)| u64::from(row));
    room.checked_sub((rows.len() as u64).saturating_mul(last_column as u64) + last_row)
        .ok_or_else(too_large)?;
    let (mut lines, mut line) = (Vec::new(), 0);
    for cells in rows {
        let (((row, _), _), mut at) = (cells[0], 0);
        lines.resize(lines.len() + (row - line) as usize, b'\n');
        for &((_, column), index) in cells {
            lines.resize(lines.len() + column as usize - at, b'\t');
            lines.extend_from_slice(texts.get(index).as_bytes());
            at = column as usize;
        }
        lines.resize(lines.len() + last_column - at, b'\t');
        line = row;
    }
    Ok(lines)
}

/// Puts a cell's text in place of `text`.
fn spell(value: Data, text: &mut String) {
    text.clear();
    let written = match value {
        Data::String(string) => {
            write!(text, "\"{}\"", string.replace('"', "\"\"").replace(['\n', '\r'], " "))
        }
        Data::DateTime(moment) if moment.is_datetime() && moment.as_f64() >= 1.0 => {
            match moment.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => write!(text, "{year:04}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    write!(text, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
                }
            }
        }
        Data::DateTime(span) => write!(text, "{}", span.as_f64()),
        Data::Error(_) | Data::Empty => Ok(()),
        other => write!(text, "{other}"),
    };
    written.expect("a string takes any text");
}
