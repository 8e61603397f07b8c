//! Chooses among an archive's members, or a workbook's sheets, by their names.

use std::path::Path;

use crate::error::{Error, Result};
use crate::read::table::names;
use crate::read::text::Bytes;
use crate::words::{quoted_list, words_of_name};

const NOTES: &str = "notes about info instructions cover legend license licence gprops";
/// Only in capitals do these start a note's name: `citing_cited.csv` holds edges.
const CAPITAL_NOTES: [&str; 4] = ["LICENSE", "LICENCE", "COPYING", "CITING"];
const DOCUMENT_ENDINGS: [&str; 6] = [".md", ".html", ".pdf", ".png", ".jpg", ".bib"];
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
            let is_plural = |word: &String| word.ends_with('s');
            let is_head = |word: &String| is_plural(word) || word == "type";
            Some(match words.get(at + 1) {
                None if at == 0 => Mention::Alone,
                Some(next) if is_head(next) && !is_plural(&words[at]) => Mention::Qualifies,
                _ => Mention::Names,
            })
        };
        part.file_name().split('.').filter_map(in_segment).max()
    }

    /// The one of `parts` that is named so.
    fn among<'a>(self, parts: &[&'a Part]) -> Option<&'a Part> {
        let mention = |part: &Part| {
            let names_edges = Self::Graph.mention(part) > Self::Nodes.mention(part);
            self.mention(part).filter(|_| match self {
                Self::Graph => names_edges,
                Self::Nodes => !names_edges,
                Self::Features | Self::Other => true,
            })
        };
        let plainest = parts.iter().filter_map(|part| mention(part)).max()?;
        // Parts that name edges may be halves of one graph, so only a lookup table gives way.
        let least = match (self, plainest) {
            (Self::Graph, Mention::Qualifies) => return None,
            (Self::Graph, Mention::Names) => Mention::Qualifies,
            (Self::Graph, Mention::Alone) => Mention::Names,
            _ => plainest,
        };
        sole(parts.iter().copied().filter(|part| mention(part) >= Some(least)))
    }

    /// Whether a part's name says that it holds something else.
    fn is_denied_by(self, part: &Part) -> bool {
        match self {
            // `drug_target.csv` holds edges, though `target.csv` holds labels.
            Self::Graph => {
                Self::Nodes.mention(part).or(Self::Features.mention(part)).is_some()
                    || Self::Other.mention(part) == Some(Mention::Alone)
            }
            _ => Self::Graph.mention(part).is_some(),
        }
    }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub struct Part {
    pub name: String,
    pub is_hidden: bool,
    /// It has a few cells of prose, beside a far larger sheet.
    pub is_prose: bool,
}

impl Part {
    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// It describes the data.
    fn is_note(&self) -> bool {
        let name = self.file_name().to_lowercase();
        let stem = names::key(name.split('.').next().unwrap_or(&name));
        DOCUMENT_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || stem.starts_with("readme")
            || NOTES.split(' ').any(|note| note == stem)
            || CAPITAL_NOTES.iter().any(|note| self.file_name().starts_with(note))
                && !name.ends_with(".csv")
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
        let has_hidden_rival =
            parts.iter().any(|part| part.is_hidden && self.wanted.mention(part).is_some());
        let by_elimination = || {
            sole(data.iter().copied().filter(|part| Some(&part.name) != nodes && !part.is_prose))
                .filter(|part| !has_hidden_rival && !self.wanted.is_denied_by(part))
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
