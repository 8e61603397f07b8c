//! Chooses among an archive's members, or a workbook's sheets, by their names.

use std::path::Path;

use crate::error::{Error, Result};
use crate::read::table::names;
use crate::read::text::Bytes;
use crate::words::{quoted_list, words_of_name};

const NOTES: &str = "notes about info instructions cover legend license licence citing gprops";
const DOCUMENT_ENDINGS: [&str; 6] = [".md", ".html", ".pdf", ".png", ".jpg", ".bib"];
const TABLE_ENDINGS: [&str; 3] = [".csv", ".tsv", ".parquet"];
/// Words that leave the meaning of the one before them as it is.
const CONTAINERS: [&str; 4] = ["list", "table", "data", "index"];

/// What is sought in a file that has several parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Graph,
    Nodes,
    Features,
    /// Labels, or a matrix.
    Other,
}

/// How plainly a part's name says what is wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention {
    /// As in `link_types.csv`.
    Qualifies,
    /// As in `road_links.csv`.
    Names,
    /// As in `links.csv`.
    Alone,
}

impl Wanted {
    /// Words in the name of such a part.
    fn words(self) -> &'static str {
        match self {
            Self::Graph => {
                "edge edges edgelist links link arcs ties rels relationships graphml gexf gml mtx net sif"
            }
            Self::Nodes => "nodes node nodelist vertices vertex attributes",
            Self::Features => "features feature",
            Self::Other => "labels label clusters target",
        }
    }

    fn mention(self, part: &Part) -> Option<Mention> {
        let in_segment = |segment: &str| {
            let mut words = words_of_name(segment);
            words.retain(|word| !CONTAINERS.contains(&word.as_str()));
            let is_known = |word: &String| self.words().split(' ').any(|known| known == word);
            let at = words.iter().rposition(is_known)?;
            Some(match words.len() {
                1 => Mention::Alone,
                count if at + 1 == count || words[at].ends_with('s') => Mention::Names,
                _ => Mention::Qualifies,
            })
        };
        part.file_name().split('.').filter_map(in_segment).max()
    }

    /// The one of `parts` that is named so.
    fn among<'a>(self, parts: &[&'a Part]) -> Option<&'a Part> {
        let mention = |part: &Part| match self {
            // Two parts that both name edges may be halves of one graph, so neither wins.
            Self::Graph => self
                .mention(part)
                .filter(|&mention| {
                    mention > Mention::Qualifies && Self::Nodes.mention(part).is_none()
                })
                .map(|_| Mention::Names),
            _ => self.mention(part),
        };
        let plainest = parts.iter().filter_map(|part| mention(part)).max()?;
        sole(parts.iter().copied().filter(|part| mention(part) == Some(plainest)))
    }

    /// Whether a part's name says that it holds something else.
    fn is_denied_by(self, part: &Part) -> bool {
        let others: &[Self] = match self {
            Self::Graph => &[Self::Nodes, Self::Features, Self::Other],
            _ => &[Self::Graph],
        };
        self.mention(part).is_none_or(|mention| mention == Mention::Qualifies)
            && others.iter().any(|other| other.mention(part).is_some())
    }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub struct Part {
    pub name: String,
    pub is_hidden: bool,
}

impl Part {
    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// It describes the data.
    fn is_note(&self) -> bool {
        let name = self.file_name().to_lowercase();
        let stem = names::key(name.split('.').next().unwrap_or(&name));
        let has_ending = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        has_ending(&DOCUMENT_ENDINGS)
            || stem.starts_with("readme")
            || NOTES.split(' ').any(|note| note == stem) && !has_ending(&TABLE_ENDINGS)
    }
}

pub struct PartChoice<'a> {
    pub file: &'a Path,
    pub named: Option<String>,
    pub wanted: Wanted,
}

impl PartChoice<'_> {
    /// Opens the right one of `parts` with `open`, and remembers a node table beside a graph.
    pub fn open(
        &self,
        parts: &[Part],
        noun: &str,
        open: impl FnOnce(&str) -> Result<Bytes>,
    ) -> Result<Bytes> {
        let data = Vec::from_iter(parts.iter().filter(|part| !part.is_hidden && !part.is_note()));
        let nodes = Wanted::Nodes.among(&data).filter(|_| self.wanted == Wanted::Graph);
        let nodes = nodes.map(|part| &part.name);
        let by_elimination = || {
            sole(data.iter().copied().filter(|part| Some(&part.name) != nodes))
                .filter(|part| !self.wanted.is_denied_by(part))
        };
        let found = match &self.named {
            Some(name) => parts.iter().find(|part| part.name.to_lowercase() == name.to_lowercase()),
            None => sole(parts.iter()).or_else(|| self.wanted.among(&data)).or_else(by_elimination),
        };
        let all = || parts.iter().map(|part| &part.name);
        let part = &found
            .ok_or_else(|| match data.first().copied().or(parts.first()) {
                None => Error::input(
                    format!("there is no {noun} with data in it"),
                    "Check that this is the right file.",
                ),
                Some(first) => Error::input(
                    format!("cannot tell which {noun} to read, of {}", quoted_list(all(), 12)),
                    format!(
                        "Add its name to the path, as in {}.",
                        self.file.join(&first.name).display()
                    ),
                ),
            })?
            .name;
        let mut bytes = open(part)?;
        let mut wrapper = format!("the {noun} {}", quoted_list([part], 1));
        if self.named.is_none() {
            let others = quoted_list(all().filter(|&other| other != part), 5);
            wrapper.extend((!others.is_empty()).then(|| format!(", beside {others}")));
            bytes.node_table =
                nodes.filter(|&nodes| nodes != part).map(|nodes| self.file.join(nodes));
        }
        bytes.wrappers.insert(0, wrapper);
        Ok(bytes)
    }
}
