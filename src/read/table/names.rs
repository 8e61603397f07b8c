//! The column names that tools and people use.

use crate::graph::number::is_number;
use crate::graph::word_count;
use crate::words::words_of_name;

const ENDS: [(&str, &str); 25] = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("source", "dest"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("startid", "endid"),
    ("start", "end"),
    ("head", "tail"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("follower", "followee"),
    ("follower", "followed"),
    ("citing", "cited"),
    ("parent", "child"),
    ("ego", "alter"),
    ("caller", "callee"),
    ("user", "friend"),
    ("vertex1", "vertex2"),
    ("node1", "node2"),
    ("subject", "object"),
];
/// Columns that often come before an edge's ends.
const ROW_MARKS: [&str; 7] = ["id", "edgeid", "index", "row", "date", "time", "timestamp"];
const IDS: [&str; 6] = ["id", "nodeid", "vertexid", "node", "vertex", "nodes"];

/// What a node is to another of its kind, so that a column of that name holds no other kind.
const ROLES: &str = "advisee advisor alter ancestor answerer asker away borrower boss callee caller child \
    cited citee citer cites citing coauthor collaborator colleague connection contact descendant dest \
    destination destino dst ego end exporter follow followed followee follower followers following follows \
    friend friends from head importer knows lender link linked loser manager mentee mentioned mentor \
    nach neighbor neighbors neighbour neighbours next node object opponent origen origin other parent \
    partner payee payer peer predator predecessor prey quelle ratee rater receiver recipient reference \
    referrer related retweeted sender similar source spouse src start successor supervisor tail target \
    tgt to trg trustee truster trustor tutor vertex von winner ziel";
/// Words in a column's name that do not say what its values are.
const ID_WORDS: [&str; 10] =
    ["id", "ids", "idx", "name", "code", "no", "nr", "num", "number", "key"];
/// What the nodes of a table often are.
const THINGS: &str = "account actor article artist author basket book buyer category client company \
    course customer director disease doc document drug employee event film game gene genre group \
    household ingredient invoice item keyword member movie order paper patient person plant player \
    pollinator product project recipe repo seller shop sku song store student tag team term topic \
    track user venue word";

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
    const TYPES: [&str; 15] = [
        "id",
        "label",
        "int",
        "long",
        "float",
        "double",
        "boolean",
        "byte",
        "short",
        "char",
        "string",
        "date",
        "datetime",
        "localdatetime",
        "ignore",
    ];
    let is_type = |kind: &str| {
        kind != "ID" && TYPES.contains(&kind.trim_end_matches("[]").to_lowercase().as_str())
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
    const WORDS: [&str; 10] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "summe",
        "gesamt",
        "gesamtergebnis",
        "totale",
        "totaal",
        "total général",
    ];
    let cell = cell.trim_end_matches(':');
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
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
    exact.or_else(|| find(header, &[&key(name)]))
}

/// The columns of an edge's ends: `source,target`, also as `FromNodeId` or `src_id`.
pub fn ends(header: &[String]) -> Option<[usize; 2]> {
    let exact = |name: &str| header.iter().position(|cell| display(cell) == name);
    if let (Some(start), Some(end)) = (exact("_start"), exact("_end")) {
        return Some([start, end]);
    }
    let keys: Vec<String> = header.iter().map(|cell| key(cell)).collect();
    let column =
        |end: &str, suffix: &str| keys.iter().position(|key| key.strip_prefix(end) == Some(suffix));
    let suffixes = ["", "id", "nodeid", "node", "vertex", "name"];
    ENDS.iter().find_map(|(from, to)| {
        suffixes.iter().find_map(|suffix| Some([column(from, suffix)?, column(to, suffix)?]))
    })
}

/// Two neighbouring columns named as a pair, such as `user1,user2` or `gene_a,gene_b`, and
/// what they have in common. Ids can look like this too.
pub fn paired(header: &[String]) -> Option<([usize; 2], String)> {
    let keys: Vec<String> = header.iter().map(|cell| key(cell)).collect();
    keys.windows(2).enumerate().find_map(|(column, pair)| {
        let endings = [("1", "2"), ("a", "b"), ("x", "y"), ("1id", "2id"), ("i", "j")];
        endings.iter().find_map(|(first, second)| {
            let stem = pair[0].strip_suffix(first).filter(|stem| stem.len() > 1)?;
            (pair[1].strip_suffix(second) == Some(stem))
                .then(|| ([column, column + 1], stem.to_owned()))
        })
    })
}

/// Whether a column numbers or dates the rows.
pub fn marks_rows(name: &str) -> bool {
    ROW_MARKS.contains(&key(name).as_str())
}

/// An edge's ends, by the names of the columns. `free` are those that have no other use.
pub fn likely_ends(header: &[String], free: &[usize]) -> Option<[usize; 2]> {
    // Beside other columns, `start` and `end` are more often times.
    let are_times = |ends: &[usize; 2]| {
        free.first().is_some_and(|&first| ends[0] > first)
            && header[ends[0]].eq_ignore_ascii_case("start")
    };
    // After two other columns a pair may be anything, such as the `year_x,year_y` of a merge.
    let leads = |([first, _], stem): &([usize; 2], String)| {
        let earlier = free.iter().filter(|&column| column < first).map(|&column| &header[column]);
        let earlier =
            Vec::from_iter(earlier.filter(|name| !marks_rows(name)).map(|name| key(name)));
        earlier.len() < 2 && !earlier.contains(&format!("{stem}0"))
    };
    let named = ends(header).filter(|ends| !are_times(ends));
    let lettered = || {
        [["i", "j"], ["u", "v"]]
            .iter()
            .find_map(|[a, b]| Some([find(header, &[a])?, find(header, &[b])?]))
    };
    named
        .or(paired(header).filter(leads).map(|pair| pair.0))
        .or_else(lettered)
        .or(free.try_into().ok())
}

/// The words of a column's name that say what its values are, in the singular.
fn telling_words(name: &str) -> Vec<String> {
    let words = words_of_name(display(name)).into_iter();
    let words = words.filter(|word| word.chars().count() > 1 && !ID_WORDS.contains(&word.as_str()));
    let stem = |word: String| {
        let word = word.strip_suffix("id").filter(|stem| stem.len() > 2).unwrap_or(&word);
        word.trim_end_matches('s').to_owned()
    };
    words.map(stem).collect()
}

fn has_word_of(list: &str, name: &str) -> bool {
    let is_listed =
        |word: &String| list.split_whitespace().any(|known| known.trim_end_matches('s') == word);
    telling_words(name).iter().any(is_listed)
}

/// Whether two columns' names are for the same thing, as `user` and `UserID` are.
pub fn are_one_thing(names: [&str; 2]) -> bool {
    let [first, second] = names.map(telling_words);
    names[0] == names[1] || !first.is_empty() && first.last() == second.last()
}

/// Whether the names of an edge's two ends are for different things, as `customer` and `product` are.
pub fn are_two_things(names: [&str; 2]) -> bool {
    let header = names.map(str::to_owned);
    let is_vague = |name: &&str| telling_words(name).is_empty() || has_word_of(ROLES, name);
    !(names.iter().any(is_vague)
        || are_one_thing(names)
        || ends(&header).is_some()
        || paired(&header).is_some())
}

/// Whether a cell is likelier the name of a column of ids than an id: `product`, `shop_id`, `mentor`.
pub fn names_a_thing(cell: &str) -> bool {
    let words = words_of_name(cell);
    let is_known = has_word_of(THINGS, cell) || has_word_of(ROLES, cell);
    !cell.contains(|letter: char| letter.is_ascii_digit())
        && (words.last().is_some_and(|last| last == "id") || is_known && words.len() <= 2)
}

pub fn id(header: &[String]) -> Option<usize> {
    find(header, &IDS)
}

/// A first column that is named for what the nodes are.
pub fn is_entity(cell: &str) -> bool {
    let words = [
        "name", "key", "user", "username", "person", "author", "gene", "account", "member",
        "customer", "item", "index",
    ];
    words.contains(&key(cell).trim_end_matches("id"))
}

/// The row numbers that pandas and R put first.
pub fn is_index(cell: &str) -> bool {
    cell.is_empty() || cell.starts_with("Unnamed: 0") || cell == "__index_level_0__"
}

/// Whether a column of this name, which starts with these cells, could name the rows of a table that
/// stands alone. Numbers do only if they are whole, and rise or are named for a thing.
pub fn looks_like_ids(name: &str, cells: &[&str]) -> bool {
    let are_distinct = hashbrown::HashSet::<&&str>::from_iter(cells).len() == cells.len();
    let whole: Option<Vec<i128>> = cells.iter().map(|cell| cell.parse().ok()).collect();
    are_distinct
        && match whole {
            Some(numbers) => numbers.is_sorted() || names_a_thing(name) || is_entity(name),
            // Sentences and vectors are all distinct too.
            None => {
                !cells.iter().all(|cell| is_number(cell) || cell.starts_with('['))
                    && cells.iter().map(|cell| word_count(cell)).sum::<f64>()
                        < 4.0 * cells.len() as f64
            }
        }
}
