//! Finds the two columns that hold an edge's ends, in a file, a sheet or a frame alike.
//!
//! Standard names stand unless the cells contradict them. Otherwise the ends are two columns that draw
//! on the same ids, or else the two that name different things. Where that is unclear, the user is asked.

use super::HANDFUL;
use super::columns::{Column, Kind, is_timestamp, summarise};
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::read::table::{Row, names};
use crate::words::quoted_list;

/// The ends are sought among so many first columns.
const MOST_COLUMNS: usize = 64;
const YEARS: std::ops::Range<u32> = 1900..2100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ends {
    pub columns: [usize; 2],
    /// Little but their place speaks for them.
    pub is_guess: bool,
}

type Pair<'a> = [&'a Column<'a>; 2];

enum Finding<'a> {
    Clear(Pair<'a>),
    Guess(Pair<'a>),
    Either(Pair<'a>, Pair<'a>),
    Nothing,
}

/// `free` are the columns that have no other use, and `rows` the table's first.
pub fn find_ends(header: Option<&[String]>, free: &[usize], rows: &[Row]) -> Result<Ends> {
    let named = header.and_then(names::ends);
    let mut indices = Vec::from_iter(free.iter().copied().take(MOST_COLUMNS));
    indices.retain(|index| named.is_none_or(|named| !named.contains(index)));
    indices.splice(..0, named.into_iter().flatten());
    let all = summarise(header, &indices, rows);
    let finding = match &all[..] {
        [source, target, others @ ..] if named.is_some() => by_names([source, target], others),
        [first, second, ..] if are_measures([first, second]) && ids_among(&all).len() < 2 => {
            Finding::Nothing
        }
        [first, second] => Finding::Guess([first, second]),
        [first, second, ..] if header.is_none() => without_header([first, second], &all),
        _ => by_cells(&all),
    };
    let ([a, b], is_guess) = match finding {
        Finding::Clear(pair) => (pair, false),
        Finding::Guess(pair) => (pair, true),
        Finding::Either(first, second) => {
            let [one, other] = [first, second].map(|pair| quoted_list(pair.map(title), 2));
            let both = format!("a row joins {one}; or it joins {other}");
            let question = Error::two_readings("this table", &both, [first, second].map(option));
            return Err(question.and(showing(header, rows)));
        }
        Finding::Nothing => {
            return Err(no_ends("cannot tell which columns are an edge's two ends", header, rows));
        }
    };
    let mut columns = [a.index, b.index];
    columns.rotate_left(usize::from(names::is_target_of(a.name, b.name)));
    Ok(Ends { columns, is_guess })
}

fn title(column: &Column<'_>) -> String {
    if column.name.is_empty() { format!("column {}", column.index + 1) } else { column.name.into() }
}

fn option(pair: Pair<'_>) -> Message {
    let [source, target] = pair
        .map(|end| if end.name.is_empty() { (end.index + 1).to_string() } else { end.name.into() });
    message![Setting::SourceColumn.set_to(source), " ", Setting::TargetColumn.set_to(target)]
}

pub fn no_ends(problem: &str, header: Option<&[String]>, rows: &[Row]) -> Error {
    let (source, target) = (Setting::SourceColumn, Setting::TargetColumn);
    let remedy =
        message!["Name the ends with ", source, " and ", target, ".", showing(header, rows)];
    Error::input(problem, remedy)
}

/// What else the table could be, and how it starts.
fn showing(header: Option<&[String]>, rows: &[Row]) -> Message {
    let first_rows = rows.iter().take(3).map(|row| quoted_list(row.iter(), 12));
    let lines = header.map(|names| quoted_list(names, 30)).into_iter().chain(first_rows);
    let shown = String::from_iter(lines.map(|line| format!("\n  {line}")));
    let [lists, matrix] = ["adjacency-list", "matrix"].map(|name| Setting::Format.set_to(name));
    let layouts = message![" ", lists, " and ", matrix, " read other layouts,"];
    message![layouts, " and a table without edges goes to ", Setting::Nodes, ". It starts:{shown}"]
}

fn are_measures([first, second]: Pair<'_>) -> bool {
    let are_fractions = first.kind == Kind::Measure && second.kind == Kind::Measure;
    are_fractions && first.count() > 6 && !first.shares_ids_with(second)
}

/// The columns that could name nodes. Telephone numbers look like timestamps, but stand in two columns.
fn ids_among<'a>(columns: &'a [Column<'a>]) -> Vec<&'a Column<'a>> {
    let has_twin = |column: &Column<'_>| columns.iter().any(|other| other.shares_ids_with(column));
    let could_name = |column: &&Column<'_>| match column.kind {
        Kind::Whole => !column.all(is_timestamp) || column.has_name_of_ids() || has_twin(column),
        kind => kind == Kind::Text,
    };
    columns.iter().filter(could_name).collect()
}

/// As in `employee,manager,from,to` and `drug,target,source`, standard names can mean something else.
fn by_names<'a>(named @ [source, target]: Pair<'a>, others: &'a [Column<'a>]) -> Finding<'a> {
    let has_year = |cell: &str| {
        let mut numbers = cell.split(|letter: char| !letter.is_ascii_digit());
        numbers.any(|digits| digits.parse().is_ok_and(|year| YEARS.contains(&year)))
    };
    let runs_forward =
        || source.cells.iter().zip(&target.cells).all(|(from, to)| to.is_empty() || from <= to);
    let is_period = source.kind == Kind::Time && source.all(has_year)
        || source.kind == Kind::Whole
            && source.all(|cell| has_year(cell) || is_timestamp(cell))
            && runs_forward();
    let stands_before = |column: &&Column<'_>| column.index + 1 == target.index;
    let is_likelier = |column: &&Column<'_>| {
        column.kind == Kind::Text && !column.has_few_values && !column.is_key()
    };
    let credits_a_source = source.has_few_values
        && source.shared_with(target) == 0
        && names::key(source.name) == "source";
    match (&ids_among(others)[..], others.iter().find(stands_before).filter(is_likelier)) {
        (&[first, second, ..], _) if is_period => Finding::Either(named, [first, second]),
        (_, Some(first)) if credits_a_source => Finding::Either(named, [first, target]),
        _ => Finding::Clear(named),
    }
}

/// The `usual` two, unless the cells speak against them.
fn without_header<'a>(usual: Pair<'a>, all: &'a [Column<'a>]) -> Finding<'a> {
    let ids = ids_among(all);
    let is_transposed = usual[0].cells.len() < 3 && all.len() > 3;
    let (&[first, second, ..], false) = (&ids[..], is_transposed) else {
        return Finding::Guess(usual);
    };
    let skipped = |[a, b]: Pair<'_>| {
        let others = all.iter().filter(|other| other.index < b.index && other.index != a.index);
        Vec::from_iter(others.map(|other| other.kind))
    };
    let one_kind = of_one_kind(&ids);
    let other = match one_kind {
        Finding::Clear(pair) | Finding::Guess(pair) if !skipped(pair).contains(&Kind::Measure) => {
            return one_kind;
        }
        Finding::Either(pair, _) if skipped(pair).is_empty() => return Finding::Guess(pair),
        Finding::Either(..) => return one_kind,
        Finding::Clear(pair) | Finding::Guess(pair) => Some(pair),
        Finding::Nothing => overlapping_numbers(&ids).or_else(|| of_two_kinds(&ids)),
    };
    let could_be_ends = !second.has_few_values || usual[0].kind == Kind::Time;
    // Sorted edges start with a few nodes, and weights overlap with any ids. Unlike a time's or a
    // layer's number, a node meets each other only once.
    let rows = usual[0].cells.len();
    let are_sorted_edges = usual[0].kind == usual[1].kind
        && 2 * usual[0].count() <= rows
        && usual[0].pairs_with(usual[1]) == rows;
    match other.or(could_be_ends.then_some([first, second])) {
        Some([a, b]) if are_sorted_edges && b.kind == Kind::Whole && !a.avoids(b) => {
            Finding::Guess(usual)
        }
        Some(pair) if skipped(pair).iter().all(|&kind| kind == Kind::Time) => Finding::Guess(pair),
        Some(pair) => Finding::Either(usual, pair),
        None => Finding::Guess(usual),
    }
}

/// Under names that are not standard.
fn by_cells<'a>(all: &'a [Column<'a>]) -> Finding<'a> {
    let ids = ids_among(all);
    let (finding, &[first, second, ..]) = (of_one_kind(&ids), &ids[..]) else {
        return Finding::Nothing;
    };
    // A table of the nodes themselves has a key, or many columns.
    let could_be_end = |end: &Column<'_>| end.surely_names() || !end.has_few_values;
    let is_rival = |column: &&Column<'_>| {
        is_thing(column) && !first.determines(column) && !second.determines(column)
    };
    let is_narrow =
        all.len() <= 5 && !first.is_key() && (!second.is_key() || second.count() >= 500);
    match (finding, of_two_kinds(&ids), overlapping_numbers(&ids)) {
        (Finding::Nothing, Some(pair), _) if could_link(pair) && all.len() <= 8 => {
            Finding::Guess(pair)
        }
        (Finding::Nothing, _, Some(pair)) if pair[1].index != second.index => {
            Finding::Either([first, second], pair)
        }
        (Finding::Nothing, ..)
            if is_narrow
                && could_link([first, second])
                && could_be_end(first)
                && could_be_end(second)
                && !ids[2..].iter().any(is_rival) =>
        {
            Finding::Guess([first, second])
        }
        (finding, ..) => finding,
    }
}

/// Whether as ends they would neither merge nearly all rows, nor join a code to its number.
fn could_link([a, b]: Pair<'_>) -> bool {
    5 * a.pairs_with(b) >= a.cells.len() && !a.renames(b)
}

/// Two columns that draw on the same ids, or are named as twins. Other such pairs must describe them.
fn of_one_kind<'a>(ids: &[&'a Column<'a>]) -> Finding<'a> {
    let is_sure = |&[a, b]: &Pair<'_>| {
        let are_twins = a.kind == b.kind && names::are_twins(a.name, b.name);
        (are_twins || a.surely_names() && b.surely_names()) && a.shares_ids_with(b)
            || are_twins && could_link([a, b]) && 4 * a.loops_with(b) <= a.cells.len()
    };
    let all =
        (0..ids.len()).flat_map(|at| ids[..at].iter().map(move |&earlier| [earlier, ids[at]]));
    let mut pairs = Vec::from_iter(all.filter(is_sure));
    // Bare numbers count only at the front, or behind what marks the rows.
    let marks_rows = |column: &Column<'_>, [a, b]: Pair<'_>| {
        let is_layer = column.has_few_values && 10 * column.pairs_with(a) < 9 * a.cells.len();
        let is_mark = column.has_few_values && column.kind == Kind::Text
            || !column.name.is_empty() && (column.counts_rows() || is_layer);
        is_mark && 50 * a.loops_with(b) <= a.cells.len()
    };
    let leads = |pair @ &[a, b]: &Pair<'_>| {
        ids.iter().all(|column| {
            column.index >= b.index || column.index == a.index || marks_rows(column, *pair)
        })
    };
    pairs.extend(overlapping_numbers(ids).filter(leads));
    // Two teams' scores can outnumber the teams, but do not tell who played.
    let measures = |[a, b]: Pair<'_>, [c, d]: Pair<'_>| {
        !a.surely_names() && c.surely_names() && !(a.could_determine(c) && b.could_determine(d))
    };
    pairs = without(&pairs, |pair, other| {
        measures(pair, other) && other[1].index < pair[0].index && could_link(other)
    });
    let nodes = |[a, b]: Pair<'_>| a.count() + b.count() - a.shared_with(b);
    pairs =
        without(&pairs, |pair, other| 2 * nodes(pair) <= nodes(other) && !measures(other, pair));
    let most = pairs.iter().map(|&pair| nodes(pair)).max().unwrap_or(0);
    pairs.sort_by_key(|[a, b]| (b.index, a.index));
    let Some(&best @ [source, target]) = pairs.first() else { return Finding::Nothing };
    let is_rival = |&[a, b]: &Pair<'_>| {
        let are_others =
            [a, b].iter().all(|end| ![source.index, target.index].contains(&end.index));
        are_others && !(source.determines(a) && target.determines(b))
    };
    // In the first rows of a large graph, the ends hardly overlap, and their attributes do.
    let is_richer = |column: &Column<'_>| {
        column.index < source.index && column.count() > most && !column.counts_rows()
    };
    let richer = ids
        .array_windows()
        .copied()
        .filter(|&[a, b]| is_richer(a) && is_richer(b) && !a.renames(b));
    let richer = richer.min_by_key(|[a, b]| !a.shares_ids_with(b));
    match richer.or(pairs.iter().copied().find(is_rival)) {
        Some(rival) if rival[0].index < source.index => Finding::Either(rival, best),
        Some(rival) => Finding::Either(best, rival),
        None if most <= HANDFUL && !could_link(best) && !source.name.is_empty() => Finding::Nothing,
        None if is_sure(&best) && could_link(best) => Finding::Clear(best),
        None => Finding::Guess(best),
    }
}

/// Those of the `pairs` that yield to none.
fn without<'a>(pairs: &[Pair<'a>], yields: impl Fn(Pair<'_>, Pair<'_>) -> bool) -> Vec<Pair<'a>> {
    pairs.iter().copied().filter(|&pair| !pairs.iter().any(|&other| yields(pair, other))).collect()
}

/// The first neighbouring columns of whole numbers that overlap. A row's or a layer's number overlaps
/// too, but yields to the next two.
fn overlapping_numbers<'a>(ids: &[&'a Column<'a>]) -> Option<Pair<'a>> {
    let numbers = Vec::from_iter(ids.iter().copied().filter(|column| column.kind == Kind::Whole));
    let overlaps =
        |[a, b]: &Pair<'_>| a.shares_ids_with(b) && !(a.has_few_values && b.has_few_values);
    let mut pairs = numbers.array_windows().copied().filter(overlaps);
    let first @ [a, b] = pairs.next()?;
    let yields_to = |[c, d]: &Pair<'_>| {
        let links_better = 2 * c.pairs_with(d) >= 3 * a.pairs_with(b)
            || a.loops_with(b) > 1 && c.loops_with(d) == 0;
        c.index == b.index && 2 * d.count() >= c.count() && (a.counts_rows() || links_better)
    };
    Some(pairs.next().filter(yields_to).unwrap_or(first))
}

/// Whether it surely names many things, each in several rows.
fn is_thing(column: &Column<'_>) -> bool {
    column.surely_names() && !column.has_few_values && !column.is_key()
}

/// The only two columns that are named for ids; or else the only two things that are no attribute of another.
fn of_two_kinds<'a>(ids: &[&'a Column<'a>]) -> Option<Pair<'a>> {
    let only_two = |accepts: &dyn Fn(&Column<'_>) -> bool| {
        let pair: Pair<'a> =
            Vec::from_iter(ids.iter().copied().filter(|column| accepts(column))).try_into().ok()?;
        Some(pair).filter(|[a, b]| !a.renames(b))
    };
    let is_attribute = |column: &Column<'_>| {
        ids.iter()
            .any(|other| is_thing(other) && other.determines(column) && !column.determines(other))
    };
    only_two(&|column| {
        column.has_name_of_ids() && !column.counts_rows() && names::key(column.name) != "id"
    })
    .or_else(|| only_two(&|column| is_thing(column) && !is_attribute(column)))
}
