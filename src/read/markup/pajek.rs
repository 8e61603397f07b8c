//! Pajek's .net files.

use super::{Properties, Records, malformed};
use crate::error::{Error, Result};
use crate::graph::GraphBuilder;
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
}

struct Network<'a> {
    records: Records<'a>,
    section: Section,
    vertices: usize,
    /// In a two-mode network, the vertices of the first mode; otherwise 0.
    first_mode: usize,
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
    };
    let mut row = Row::default();
    while rows.read(&mut row)? {
        network.add(&row).map_err(|error| error.at_line(row.line))?;
    }
    network.end_section()?;
    network.records.builder.settle_matrix_weights();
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
            Section::Start => Err(malformed("data comes before *Vertices")),
            Section::Vertices => {
                let node = self.records.node(&self.vertex(row.get(0))?)?;
                self.records.set(node, "label", row.get(1))?;
                let is_layout = |cell: &&str| cell.parse::<f64>().is_ok() || SHAPES.contains(cell);
                let mut attributes = parameters(row.iter().skip(2).skip_while(is_layout));
                attributes.retain(|(key, _)| !DRAWING.contains(&key.as_str()));
                self.records.node_attributes(node, &attributes, &[])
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
            _ => {
                let problem = format!("the section {} is not expected here", quoted(row.get(0)));
                return Err(Error::input(problem, "Save one network alone, as a .net file."));
            }
        };
        Ok(())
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
