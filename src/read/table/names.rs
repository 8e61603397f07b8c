//! The few column names that are standard, and how two names relate.

use crate::graph::number::is_number;
use crate::graph::word_count;
use crate::words::{is_name_of_ids, words_of_name};

const SOURCES: [&str; 4] = ["source", "from", "src", "origin"];
const TARGETS: [&str; 7] = ["target", "to", "dst", "dest", "destination", "tgt", "trg"];
/// Those of Neo4j, NodeXL and STRING.
const TOOLS_ENDS: [[&str; 2]; 3] =
    [["startid", "endid"], ["vertex1", "vertex2"], ["node1", "node2"]];
const IDS: [&str; 6] = ["id", "nodeid", "vertexid", "node", "vertex", "nodes"];

/// A header cell in lower-case letters and digits, without Neo4j's type or id space:
/// `:START_ID(Person)` is `startid`, `weight:float` is `weight`, `personId:ID` is `id`.
pub fn key(cell: &str) -> String {
    let name = match cell.rsplit_once(':') {
        Some((name, kind)) => {
            let kind = kind.split(['(', '{']).next().unwrap_or(kind);
            if name.is_empty() || kind.ends_with("ID") { kind } else { name }
        }
        None => cell,
    };
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A column's name as it is shown: without Neo4j's type.
pub fn display(cell: &str) -> &str {
    const TYPES: &str = "id label int long float double boolean byte short char string date datetime \
        localdatetime ignore";
    let is_type = |kind: &str| {
        kind != "ID"
            && TYPES.split(' ').any(|known| known.eq_ignore_ascii_case(kind.trim_end_matches("[]")))
    };
    match cell.rsplit_once(':') {
        Some((name, kind)) if !name.is_empty() && is_type(kind) => name,
        _ => cell,
    }
}

/// The `Person` of Neo4j's `:ID(Person)`. Ids that name no space are in the global one.
pub fn id_space(cell: &str) -> Option<&str> {
    let kind = cell.rsplit_once(':')?.1;
    let rest = ["ID", "START_ID", "END_ID"].iter().find_map(|role| kind.strip_prefix(role))?;
    rest.strip_prefix('(').map_or(Some("global"), |space| space.split(')').next())
}

/// Neo4j is to skip this column.
pub fn is_ignored(cell: &str) -> bool {
    cell.rsplit_once(':').is_some_and(|(_, kind)| kind.eq_ignore_ascii_case("ignore"))
}

/// What a spreadsheet calls a row or a column of sums.
pub fn is_total(cell: &str) -> bool {
    const WORDS: &str =
        "total,totals,grand total,sum,summe,gesamt,gesamtergebnis,totale,totaal,total général";
    WORDS.split(',').any(|word| word.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}

/// The first column with the first of `keys` that any has.
pub fn find(header: &[String], keys: &[&str]) -> Option<usize> {
    let header_keys: Vec<String> = header.iter().map(|cell| key(cell)).collect();
    keys.iter().find_map(|wanted| header_keys.iter().position(|key| key == wanted))
}

/// The column that a user means by `name`, which is matched exactly if it can be.
pub fn find_given(header: &[String], name: &str) -> Option<usize> {
    // APOC lists a property twice if nodes and edges both have it; the edges' is the later.
    let exact = header.iter().rposition(|cell| cell == name.trim());
    exact.or_else(|| header.iter().rposition(|cell| key(cell) == key(name)))
}

/// The columns of an edge's ends: `source,target`, also as `FromNodeId` or `src_id`.
pub fn ends(header: &[String]) -> Option<[usize; 2]> {
    let exact = |name: &str| header.iter().position(|cell| display(cell) == name);
    if let (Some(start), Some(end)) = (exact("_start"), exact("_end")) {
        return Some([start, end]);
    }
    let keys: Vec<String> = header.iter().map(|cell| key(cell)).collect();
    let column = |ends: &[&str], suffix: &str| {
        ends.iter()
            .find_map(|end| keys.iter().position(|key| key.strip_prefix(end) == Some(suffix)))
    };
    let usual = |suffix| Some([column(&SOURCES, suffix)?, column(&TARGETS, suffix)?]);
    let of_tools = |[from, to]: [&str; 2]| Some([column(&[from], "")?, column(&[to], "")?]);
    let mut suffixes = ["", "id", "nodeid", "node", "vertex", "name"].into_iter();
    suffixes.find_map(usual).or_else(|| TOOLS_ENDS.into_iter().find_map(of_tools))
}

pub fn weight(header: &[String]) -> Option<usize> {
    ["weight", "weights", "edge weight"].iter().find_map(|name| find_given(header, name))
}

/// The one word in which two names differ, if they have others in common.
fn difference(names: [&str; 2]) -> Option<[String; 2]> {
    let [first, second] = names.map(|name| words_of_name(display(name)));
    let is_comparable = first.len() == second.len() && first.len() > 1;
    let mut differing = first.into_iter().zip(second).filter(|(a, b)| a != b);
    differing.next().filter(|_| is_comparable && differing.next().is_none()).map(Into::into)
}

/// As `to_account` is of `from_account`.
pub fn is_target_of(name: &str, other: &str) -> bool {
    difference([name, other]).is_some_and(|[a, b]| TARGETS.contains(&&*a) && SOURCES.contains(&&*b))
}

/// As `user1,user2`, `gene_a,gene_b`, `u,v` and `from_account,to_account` are.
pub fn are_twins(first: &str, second: &str) -> bool {
    let keys = [first, second].map(key);
    let are_numbered = keys[0].len() > 2
        && keys[0].contains('1')
        && keys[0].replacen('1', "2", 1) == keys[1]
        && !is_number(first);
    are_numbered
        || matches!([&*keys[0], &*keys[1]], ["i", "j"] | ["u", "v"])
        || difference([first, second]).is_some_and(|words| words.iter().all(|word| word.len() == 1))
        || is_target_of(first, second)
        || is_target_of(second, first)
}

/// Whether two columns' names are for the same thing, as `user` and `UserID` are.
pub fn are_one_thing(names: [&str; 2]) -> bool {
    let [first, second] = names.map(thing);
    names[0] == names[1] || first.is_some() && first == second
}

/// The last word of a name that says what its values are, in the singular.
fn thing(name: &str) -> Option<String> {
    let tells = |word: &String| word.chars().count() > 1 && word != "name" && !is_name_of_ids(word);
    let word = words_of_name(display(name)).into_iter().rfind(tells)?;
    Some(
        word.strip_suffix("id")
            .filter(|stem| stem.len() > 2)
            .unwrap_or(&word)
            .trim_end_matches('s')
            .into(),
    )
}

/// Whether the names of an edge's two ends may be for different things, as `customer` and `product` are.
pub fn are_two_things(names @ [first, second]: [&str; 2]) -> bool {
    let is_an_end = |word: String| SOURCES.contains(&&*word) || TARGETS.contains(&&*word);
    !(names.iter().any(|name| thing(name).is_none_or(is_an_end))
        || are_one_thing(names)
        || ends(&names.map(str::to_owned)).is_some()
        || are_twins(first, second))
}

pub fn id(header: &[String]) -> Option<usize> {
    find(header, &IDS)
}

/// The row numbers that pandas and R put first.
pub fn is_index(cell: &str) -> bool {
    cell.is_empty() || cell.starts_with("Unnamed: 0") || cell == "__index_level_0__"
}

/// Whether a column of this name, which starts with these cells, could name the rows of a table that
/// stands alone. Numbers do only if they are whole, and rise or are named as ids.
pub fn looks_like_ids(name: &str, cells: &[&str]) -> bool {
    let whole: Option<Vec<i128>> = cells.iter().map(|cell| cell.parse().ok()).collect();
    super::are_distinct(cells.iter().copied())
        && match whole {
            Some(numbers) => numbers.is_sorted() || is_name_of_ids(name),
            // Sentences and vectors are all distinct too.
            None => {
                !cells.iter().all(|cell| is_number(cell) || cell.starts_with('['))
                    && cells.iter().map(|cell| word_count(cell)).sum::<f64>()
                        < 4.0 * cells.len() as f64
            }
        }
}
