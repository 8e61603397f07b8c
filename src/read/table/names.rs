//! The column names that tools and people use.

const ENDS: [(&str, &str); 22] = [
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
];
/// Columns that often come before an edge's ends.
const ROW_MARKS: [&str; 7] = ["id", "edgeid", "index", "row", "date", "time", "timestamp"];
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
    const TYPES: [&str; 13] = [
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
    let is_type = |kind: &str| TYPES.contains(&kind.trim_end_matches("[]").to_lowercase().as_str());
    match cell.rsplit_once(':') {
        Some((name, kind)) if !name.is_empty() && is_type(kind) => name,
        _ => cell,
    }
}

/// The `Person` of Neo4j's `:ID(Person)`.
pub fn id_space(cell: &str) -> Option<&str> {
    cell.split_once("ID(")?.1.split(')').next()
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
    let exact = |name: &str| header.iter().position(|cell| cell == name);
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

/// An edge's ends, by the names of the columns. `free` are those that have no other use.
pub fn likely_ends(header: &[String], free: &[usize]) -> Option<[usize; 2]> {
    // Beside other columns, `start` and `end` are more often times.
    let are_times = |ends: &[usize; 2]| {
        free.first().is_some_and(|&first| ends[0] > first)
            && header[ends[0]].eq_ignore_ascii_case("start")
    };
    // After two other columns a pair may be anything, such as the `year_x,year_y` of a merge.
    let leads = |([first, _], stem): &([usize; 2], String)| {
        let earlier =
            free.iter().filter(|&column| column < first).map(|&column| key(&header[column]));
        let earlier = Vec::from_iter(earlier.filter(|name| !ROW_MARKS.contains(&name.as_str())));
        earlier.len() < 2 && !earlier.contains(&format!("{stem}0"))
    };
    let named = ends(header).filter(|ends| !are_times(ends));
    named.or(paired(header).filter(leads).map(|pair| pair.0)).or(free.try_into().ok())
}

pub fn id(header: &[String]) -> Option<usize> {
    find(header, &IDS)
}

/// A first column that is named for what the nodes are.
pub fn is_entity(cell: &str) -> bool {
    let words = [
        "name", "key", "user", "username", "person", "author", "gene", "account", "member",
        "customer", "item",
    ];
    words.contains(&key(cell).trim_end_matches("id"))
}

/// The row numbers that pandas and R put first.
pub fn is_index(cell: &str) -> bool {
    cell.is_empty() || cell.starts_with("Unnamed: 0") || cell == "__index_level_0__"
}
