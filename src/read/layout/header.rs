//! Whether an edge list's first row names its columns, where the names are not standard.

use hashbrown::HashSet;

use super::columns::LEAST_ROWS;
use crate::error::{Error, Result};
use crate::graph::GraphBuilder;
use crate::graph::number::is_number;
use crate::message::Setting;
use crate::read::ReadSettings;
use crate::read::table::{Row, cells, names};
use crate::words::{is_name_of_ids, quoted_list};

/// Whether a header has the names of the two ends: standard ones, or those that were given.
pub fn knows_names(header: &[String], settings: &ReadSettings) -> bool {
    let given = [&settings.source_column, &settings.target_column];
    let is_named = |name: &String| !is_number(name) && names::find_given(header, name).is_some();
    names::ends(header).is_some() || given.iter().all(|name| name.as_ref().is_some_and(is_named))
}

/// A row of words that recur nowhere is taken for one. Where it [could be an edge](could_be_edge),
/// the whole graph has the last word.
pub fn is_header(first: &Row, below: &[Row]) -> Option<bool> {
    if first.len() > 2
        && names::is_index(first.get(0))
        && below.iter().all(|row| !row.get(0).is_empty())
    {
        return Some(true);
    }
    // pandas numbers the columns that have no names.
    let counts_up =
        first.len() > 1 && first.iter().zip(0_usize..).all(|(cell, at)| cell.parse() == Ok(at));
    if counts_up && !below.is_empty() && !below.iter().any(|row| row.iter().take(2).any(is_number))
    {
        return Some(true);
    }
    let mut ids = first.iter().filter(|cell| !cell.is_empty()).take(2);
    if first.is_all_tags() || ids.any(|id| below.iter().flat_map(Row::iter).any(|cell| cell == id))
    {
        return Some(false);
    }
    let is_like_data = |column: usize| {
        let cell = first.get(column);
        let is_alike = |row: &Row| {
            row.get(column) == cell || has_digit(cell) && stem(row.get(column)) == stem(cell)
        };
        let is_address =
            |mark| cell.contains(mark) && below.iter().all(|row| row.get(column).contains(mark));
        !cell.is_empty()
            && (is_number(cell) || cell.starts_with(['{', '(', '[']) || below.iter().any(is_alike))
            || ['@', '/'].into_iter().any(is_address)
    };
    let are_twins = cells(first).array_windows().any(|[a, b]| names::are_twins(a, b));
    // Hashes and symbols are all unlike each other.
    let is_code = |column| {
        let stems = HashSet::<&str>::from_iter(
            below.iter().map(|row| row.get(column)).filter(|cell| has_digit(cell)).map(stem),
        );
        has_digit(first.get(column)) && stems.len() > 1
    };
    let are_codes = !are_twins && (0..2).any(is_code);
    (!below.is_empty() && !are_codes && !(0..first.len()).any(is_like_data)).then_some(true)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|letter: char| letter.is_ascii_digit())
}

fn stem(cell: &str) -> &str {
    cell.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

/// Whether a header looks like the `rows` below it in every column.
pub fn could_be_edge(header: &[String], rows: &[Row]) -> bool {
    let form = |cell: &str| {
        (has_digit(cell).then(|| stem(cell).to_owned()), cell.starts_with(char::is_uppercase))
    };
    let is_alike = |(column, name): (usize, &String)| {
        let mut cells = rows.iter().map(|row| row.get(column));
        !cells.clone().all(is_number)
            && (rows.len() + 2 < LEAST_ROWS || cells.any(|cell| form(cell) == form(name)))
    };
    names::ends(header).is_none()
        && !header.array_windows().any(|[a, b]| names::are_twins(a, b))
        && !header.iter().any(|name| is_number(name) || is_name_of_ids(name))
        && header.iter().enumerate().all(is_alike)
}

/// Whether such a header was an edge after all, now that the others have been read. If neither of its
/// `ends` has turned up, it would be an edge on its own, which is only as likely as such edges are common.
pub fn was_edge(ends: [&str; 2], builder: &GraphBuilder) -> Result<bool> {
    let (edges, mut degrees) = (builder.edges(), vec![0_u32; builder.ids().len()]);
    edges.as_flattened().iter().for_each(|&node| degrees[node as usize] += 1);
    let lone = edges.iter().filter(|edge| edge.iter().all(|&node| degrees[node as usize] == 1));
    let lone = lone.count();
    let are_letters =
        ends.iter().all(|id| id.len() == 1) && builder.ids().iter().any(|id| id.len() == 1);
    if ends.iter().any(|id| builder.find(id).is_some()) || edges.len() < 3 || are_letters {
        return Ok(true);
    } else if 20 * (lone + 1) <= edges.len() {
        return Ok(false);
    }
    let both = format!("{} name the columns, or they are an edge", quoted_list(ends, 2));
    Err(Error::two_readings("the first row", &both, Setting::Header.yes_and_no()))
}
