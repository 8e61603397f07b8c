//! Pajek's .net files, and its projects of one network.

use super::{Properties, Records, malformed, several_graphs};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, TwoMode};
use crate::message::Message;
use crate::read::ReadSettings;
use crate::read::table::{Delimiter, Row, RowReader};
use crate::read::text::{Bytes, Lines};
use crate::words::quoted;

const SHAPES: [&str; 9] =
    ["ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"];
/// A vertex's parameters that only say how to draw it.
const DRAWING: [&str; 16] = [
    "s_size", "x_fact", "y_fact", "phi", "r", "q", "ic", "bc", "bw", "lc", "la", "lr", "lphi",
    "fos", "font", "url",
];

#[derive(Clone, Copy)]
enum Section {
    Start,
    Vertices,
    Pairs,
    Lists,
    /// The number of rows read.
    Matrix(usize),
    /// A partition or a vector, and the number of its values read.
    Values(usize),
}

struct Network<'a> {
    records: Records<'a>,
    section: Section,
    vertices: usize,
    /// In a two-mode network, the vertices of the first mode; otherwise 0.
    first_mode: usize,
    /// That of the partition or vector that is being read.
    column: String,
}

/// Reads the network into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut rows = RowReader::new(Lines::new(bytes), Delimiter::Spaces);
    rows.marks_are_comments = true;
    let mut network = Network {
        records: Records::new(builder, settings),
        section: Section::Start,
        vertices: 0,
        first_mode: 0,
        column: String::new(),
    };
    let mut row = Row::default();
    while rows.read(&mut row)? {
        network.add(&row).map_err(|error| error.at_line(row.line))?;
    }
    network.end_section()?;
    network.records.builder.merge_mirror_images();
    network.declare_sides();
    if !network.records.builder.is_weighted() && settings.weight_column.is_none() {
        network.records.weighed_by = None;
        network.records.unused.remove("weight");
    }
    let naming = network.records.name_nodes_by_label();
    Ok(network.records.finish("Pajek")?.into_iter().chain(naming).collect())
}

/// `key value key value`, after the time intervals in brackets.
fn parameters<'a>(cells: impl Iterator<Item = &'a str>) -> Properties {
    let cells: Vec<_> =
        cells.filter(|cell| !(cell.starts_with('[') && cell.ends_with(']'))).collect();
    cells.as_chunks().0.iter().map(|&[key, value]| (key.to_owned(), value.to_owned())).collect()
}

impl Network<'_> {
    fn add(&mut self, row: &Row) -> Result<()> {
        if row.get(0).starts_with('*') {
            return self.start_section(row);
        }
        match self.section {
            // People put a title first.
            Section::Start => Ok(()),
            Section::Values(earlier) => {
                self.section = Section::Values(earlier + 1);
                let node = self.records.node(&self.vertex(&(earlier + 1).to_string())?)?;
                self.records.set(node, &self.column, row.get(0))
            }
            Section::Vertices => {
                let node = self.records.node(&self.vertex(row.get(0))?)?;
                self.records.set(node, "label", row.get(1))?;
                // Coordinates and a shape have no key, and can stand between those that do.
                let mut is_value = false;
                let keyed = row.iter().skip(2).filter(|cell| {
                    let is_kept = is_value
                        || cell.parse::<f64>().is_err()
                            && !SHAPES.contains(cell)
                            && !cell.starts_with('[');
                    is_value ^= is_kept;
                    is_kept
                });
                let mut attributes = parameters(keyed);
                attributes.retain(|(key, _)| !DRAWING.contains(&key.as_str()));
                self.records.node_attributes(node, &attributes, &[])
            }
            Section::Pairs if let Some(relation) = row.get(0).strip_suffix(':') => {
                let (mut edge, section) =
                    (Row::default(), self.records.relation.replace(relation.to_owned()));
                edge.fill(row.iter().skip(1));
                if edge.get(0).ends_with(':') {
                    return Err(malformed("an edge has two relations"));
                }
                let added = self.add(&edge);
                self.records.relation = section;
                added
            }
            Section::Pairs => {
                let has_weight = !row.get(2).starts_with(|c: char| c == '[' || c.is_alphabetic())
                    || row.len() % 2 == 1 && !row.get(2).starts_with('[');
                let mut attributes = parameters(row.iter().skip(2 + usize::from(has_weight)));
                attributes.extend(
                    (has_weight && row.len() > 2)
                        .then(|| ("weight".to_owned(), row.get(2).to_owned())),
                );
                self.records
                    .edge([&self.vertex(row.get(0))?, &self.vertex(row.get(1))?], &attributes)
            }
            Section::Lists => {
                let from = self.vertex(row.get(0))?;
                row.iter()
                    .skip(1)
                    .try_for_each(|to| self.records.edge([&from, &self.vertex(to)?], &[]))
            }
            Section::Matrix(earlier) => {
                let width = self.vertices - self.first_mode;
                if row.len() != width {
                    return Err(malformed(format!(
                        "a row of the matrix has {} values, not {width}",
                        row.len()
                    )));
                }
                self.section = Section::Matrix(earlier + 1);
                let from = self.vertex(&(earlier + 1).to_string())?;
                let entries = (self.first_mode + 1..)
                    .zip(row.iter())
                    .filter(|(_, value)| value.parse() != Ok(0.0));
                entries.into_iter().try_for_each(|(to, value)| {
                    self.records
                        .edge([&from, &to.to_string()], &[("weight".to_owned(), value.to_owned())])
                })
            }
        }
    }

    fn start_section(&mut self, row: &Row) -> Result<()> {
        self.records.is_mutual = row.get(0).to_ascii_lowercase().starts_with("*edges");
        self.end_section()?;
        let is_first = matches!(self.section, Section::Start);
        let title = Vec::from_iter(row.iter().skip(1)).join(" ");
        // As in `*Arcs :1 "likes"`.
        let relation = title
            .strip_prefix(':')
            .map(|rest| rest.trim().split_once(' ').map_or(rest, |(_, name)| name));
        if relation.is_some()
            && !self.records.builder.rows.has_layers()
            && self.records.builder.edge_rows() > 0
        {
            self.records.builder.rows.layer("")?;
        }
        self.records.relation =
            relation.or(self.records.builder.rows.has_layers().then_some("")).map(str::to_owned);
        self.section = match (row.get(0).to_ascii_lowercase().as_str(), is_first) {
            ("*network", true) => Section::Start,
            ("*vertices", true) => {
                let count = row
                    .get(1)
                    .parse()
                    .map_err(|_| malformed("*Vertices has no count, or one that is too large"))?;
                self.vertices = self.records.builder.numbered_nodes(1, count)?;
                self.first_mode = row.get(2).parse().unwrap_or(0).min(self.vertices);
                self.records.is_declared = vec![true; self.vertices];
                Section::Vertices
            }
            ("*arcs" | "*edges", false) => Section::Pairs,
            ("*arcslist" | "*edgeslist", false) => Section::Lists,
            ("*matrix", false) => Section::Matrix(0),
            ("*partition" | "*vector", false) => {
                self.column = if title.is_empty() { row.get(0)[1..].to_lowercase() } else { title };
                Section::Values(0)
            }
            ("*vertices", false) if matches!(self.section, Section::Values(0)) => self.section,
            ("*network", false) => return Err(several_graphs()),
            _ => {
                let problem = format!("the section {} is not expected here", quoted(row.get(0)));
                return Err(Error::input(problem, "Save one network alone, as a .net file."));
            }
        };
        Ok(())
    }

    /// In a two-mode network, the first vertices are of one kind.
    fn declare_sides(&mut self) {
        let (builder, first_mode) = (&mut *self.records.builder, self.first_mode as u32);
        let crosses = |&[a, b]: &[u32; 2]| (a < first_mode) != (b < first_mode);
        if first_mode > 0
            && self.records.settings.two_mode != Some(false)
            && builder.edges().iter().all(crosses)
        {
            let sides =
                (0..self.vertices as u32).map(|node| u8::from(node >= first_mode)).collect();
            builder.two_mode = Some(TwoMode {
                names: ["left", "right"].map(str::to_owned),
                sides,
                is_prefixed: false,
            });
        }
    }

    fn end_section(&self) -> Result<()> {
        let rows = if self.first_mode > 0 { self.first_mode } else { self.vertices };
        match self.section {
            Section::Matrix(found) if found != rows => {
                Err(malformed(format!("the matrix has {found} rows, not {rows}")))
            }
            _ => Ok(()),
        }
    }

    fn vertex(&self, cell: &str) -> Result<String> {
        let number = cell.parse().ok().filter(|number| (1..=self.vertices).contains(number));
        let problem = || {
            malformed(format!(
                "{} is not a vertex number from 1 to {}",
                quoted(cell),
                self.vertices
            ))
        };
        number.map(|number| number.to_string()).ok_or_else(problem)
    }
}
