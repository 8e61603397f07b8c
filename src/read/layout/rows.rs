//! What the shapes of a table's rows say: a line of counts, or lists of neighbours.

use hashbrown::{HashMap, HashSet};

use super::Fit;
use super::columns::LEAST_ROWS;
use crate::error::{Error, Result};
use crate::graph::Ids;
use crate::message::Setting;
use crate::read::table::{Row, Table};
use crate::words::words_of_name;

/// What a column of a node's neighbours is called.
const LISTS: [&str; 6] =
    ["neighbors", "neighbours", "friends", "targets", "adjacent", "connections"];

/// A first row that may give the numbers of nodes and edges: `n`, `n m` or `n n m`.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    nodes: u64,
    edges: Option<u64>,
    /// It has as many cells as the rows below.
    could_be_edge: bool,
}

impl Counts {
    pub fn of(table: &Table) -> Option<Self> {
        let (first, below) = table.sample().split_first().filter(|_| table.header().is_none())?;
        let numbers: Vec<u64> = first
            .iter()
            .take(first.filled_len())
            .map(|cell| cell.parse().ok())
            .collect::<Option<_>>()?;
        let (nodes, edges) = match numbers[..] {
            [nodes] => (nodes, None),
            [nodes, edges] => (nodes, Some(edges)),
            [rows, columns, edges] => (rows.max(columns), Some(edges)),
            _ => return None,
        };
        let ids = HashSet::<&str>::from_iter(below.iter().flat_map(|row| row.iter().take(2)));
        let is_within = |id: &&str| id.parse::<u64>().is_ok_and(|id| id <= nodes);
        let could_be_edge = below.iter().any(|row| row.filled_len() == numbers.len());
        let fits = !below.is_empty()
            && (ids.iter().all(is_within)
                || table.is_short() && ids.len() as u64 == nodes
                || !could_be_edge)
            && edges.is_none_or(|edges| edges.saturating_mul(2) >= below.len() as u64);
        let is_exact =
            below.len() >= 3 && ids.len() as u64 == nodes && edges == Some(below.len() as u64);
        let is_likely = is_exact || below.len() >= LEAST_ROWS && edges.is_some();
        (fits && (!could_be_edge || is_likely)).then_some(Self { nodes, edges, could_be_edge })
    }

    /// Whether `row` did count the `rows` after it, which name these `ids`. If not, it is an edge.
    pub fn are_right(self, row: &Row, rows: u64, ids: &Ids) -> Result<bool> {
        // Some files list each edge from both ends.
        let counts_edges =
            self.edges.is_none_or(|edges| rows == edges || rows == edges.saturating_mul(2));
        let counts_nodes =
            ids.len() as u64 <= self.nodes.saturating_mul(if row.len() == 3 { 2 } else { 1 });
        let is_known = |cell: &str| ids.iter().any(|id| id == cell);
        let error = match (counts_edges && counts_nodes, self.could_be_edge) {
            (true, true)
                if row.get(0) != row.get(1)
                    && (rows < LEAST_ROWS as u64 || row.iter().take(2).all(is_known)) =>
            {
                let both = "it counts the nodes and edges, or it joins two of the nodes";
                Error::two_readings("this row", both, Setting::Header.yes_and_no())
            }
            (false, false) => Error::input(
                format!(
                    "this row seems to count the graph, but {rows} edges of {} nodes follow",
                    ids.len()
                ),
                "Check that the file is whole. If it is, delete this row.",
            ),
            (are_right, _) => return Ok(are_right),
        };
        Err(error.at_line(row.line))
    }
}

/// Whether the rows differ in length, and by more than a slip or a missing weight.
pub fn are_ragged(rows: &[Row]) -> bool {
    let mut counts = HashMap::<usize, usize>::new();
    rows.iter().for_each(|row| *counts.entry(row.filled_len()).or_default() += 1);
    counts.len() >= 3 && 5 * counts.values().max().unwrap_or(&0) <= 4 * rows.len()
}

fn owners(rows: &[Row]) -> Option<HashSet<&str>> {
    let owners = HashSet::<&str>::from_iter(rows.iter().map(owner));
    (owners.len() == rows.len() && rows.len() >= 3).then_some(owners)
}

fn is_whole(cell: &str) -> bool {
    cell.parse::<u64>().is_ok()
}

/// As in `ann,"bob;cid"`.
pub fn hold_lists_in_a_cell(table: &Table, rows: &[Row]) -> bool {
    let Some(owners) =
        owners(rows).filter(|_| table.width() == 2 && rows.iter().all(|row| row.filled_len() <= 2))
    else {
        return false;
    };
    let lists = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(items(row.get(1)))));
    let several = lists.iter().filter(|list| list.len() > 1).count();
    let all = lists.concat();
    let is_called_so = table.header().is_some_and(|header| {
        words_of_name(&header[1]).iter().any(|word| LISTS.contains(&word.as_str()))
    });
    // `Smith, Ann` is one id, and so are `1,234` and `sp|P12345`.
    let are_ids = 2 * all.iter().filter(|item| owners.contains(*item)).count() >= all.len()
        || is_called_so
        || rows.iter().all(|row| row.get(1).starts_with('[') || !row.get(1).contains([',', '|']))
        || owners.iter().chain(&all).all(|id| is_whole(id))
            && all.iter().any(|id| id.len() != all[0].len());
    4 * several >= rows.len()
        && are_ids
        && !owners.iter().any(|owner| items(owner).nth(1).is_some())
}

/// Whether each row is a node and then its neighbours.
pub(super) fn list_neighbours(table: &Table, rows: &[Row]) -> Fit {
    let Some(owners) = owners(rows) else { return Fit::No };
    if rows.iter().all(|row| row.get(0).ends_with(':')) {
        return Fit::Clearly;
    }
    let later = |skipped: usize| {
        rows.iter().flat_map(move |row| row.iter().skip(skipped)).filter(|cell| !cell.is_empty())
    };
    let are_numbers = owners.iter().all(|id| is_whole(id));
    let (count, known) = (later(2).count(), later(2).filter(|cell| owners.contains(cell)).count());
    if count == 0 || are_numbers && !later(1).all(is_whole) {
        return Fit::No;
    }
    if let Some(header) = table.named_header() {
        // `user,friend1,friend2,friend3`
        let stems =
            HashSet::<Vec<String>>::from_iter(header[1..].iter().map(|name| words_of_name(name)));
        let is_numbered = stems.len() == 1
            && header[1..].iter().all(|name| name.ends_with(|last: char| last.is_ascii_digit()));
        let has_gaps = rows.iter().any(|row| row.filled_len() < header.len());
        let is_clear =
            is_numbered && (header.len() > 3 || has_gaps || !are_numbers && 2 * known > count);
        return if is_clear && (2 * known > count || !table.is_short()) {
            Fit::Clearly
        } else {
            Fit::No
        };
    }
    if are_ragged(rows) {
        // Names with spaces in them make rows of many lengths too.
        return if are_numbers || 2 * known >= count { Fit::Clearly } else { Fit::Also };
    }
    let lists: HashMap<&str, &Row> = rows.iter().map(|row| (row.get(0), row)).collect();
    let listed_back = |row: &Row| {
        let others = row.iter().skip(2).filter_map(|other| lists.get(other));
        others.filter(|other| other.iter().skip(1).any(|id| id == row.get(0))).count()
    };
    let [seconds, thirds] = [1, 2]
        .map(|column| HashSet::<&str>::from_iter(rows.iter().map(|row| row.get(column))).len());
    let is_varied = 2 * thirds >= seconds && thirds >= LEAST_ROWS;
    let are_known = 10 * known >= 9 * count;
    let mean = |column: usize| {
        rows.iter().filter_map(|row| row.get(column).parse::<f64>().ok()).sum::<f64>()
    };
    let are_alike = are_numbers && !table.is_short() && (0.8..1.25).contains(&(mean(1) / mean(2)));
    match () {
        () if !is_varied => Fit::No,
        () if are_known
            && (!are_numbers || rows.iter().map(listed_back).sum::<usize>() == count) =>
        {
            Fit::Clearly
        }
        () if are_known || are_alike => Fit::Also,
        () => Fit::No,
    }
}

/// The node that a row is about. Some files put a colon after it.
pub fn owner(row: &Row) -> &str {
    row.get(0).strip_suffix(':').unwrap_or(row.get(0))
}

/// The ids in `a;b`, `a, b`, `['a', 'b']` or `1 2`.
pub fn items(cell: &str) -> impl Iterator<Item = &str> {
    let inside = cell
        .strip_prefix(['[', '{'])
        .and_then(|cell| cell.strip_suffix([']', '}']))
        .unwrap_or(cell);
    let separator = [';', '|', ','].into_iter().find(|&mark| inside.contains(mark));
    let is_spaced = inside.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
    let items = inside.split(separator.unwrap_or(if is_spaced { ' ' } else { '\n' }));
    items.map(|item| item.trim().trim_matches(['\'', '"'])).filter(|item| !item.is_empty())
}
