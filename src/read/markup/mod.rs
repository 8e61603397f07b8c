//! Formats that hold nodes, edges and their attributes in one file.

mod gexf;
pub mod gml;
mod graphml;
pub mod json;
pub mod pajek;
mod xml;

use std::collections::{BTreeSet, HashMap};

use super::ReadSettings;
use super::text::Bytes;
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, DecimalHint};
use crate::graph::{EdgeKind, GraphBuilder, SetAside, Source};
use crate::message::{Message, Setting, message};
use crate::words::{count, quoted, quoted_list};
use xml::{Xml, XmlEvent};

/// The deepest nesting of elements or lists.
pub const MAX_DEPTH: usize = 100;
/// Each column has a cell for every node, however few have a value.
const MAX_COLUMNS: usize = 10_000;
const SHOWN_NAMES: usize = 5;

/// Names and values.
type Properties = Vec<(String, String)>;

/// Reads GraphML or GEXF into `builder`, and says how the file was understood.
pub fn read_xml(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut xml = Xml::new(bytes);
    let mut records = Records::new(builder, settings);
    let mut read = || loop {
        return match xml.next()? {
            Some(XmlEvent::Text(_)) => continue,
            Some(XmlEvent::Start(root)) if root.name == "graphml" => {
                graphml::read(&mut xml, &mut records).map(|()| "GraphML")
            }
            Some(XmlEvent::Start(root)) if root.name == "gexf" => {
                gexf::read(&mut xml, &mut records).map(|()| "GEXF")
            }
            _ => Err(Error::input(
                "this XML is neither GraphML nor GEXF",
                "Check that it is the right file, and not a web page.",
            )),
        };
    };
    let format = read().map_err(|error| error.at_line(xml.line()))?;
    records.finish(format)
}

/// Says whether the nodes go by these `names`, in a format that numbers them.
pub fn naming(names: &str, are_used: bool) -> Message {
    let option = Setting::IdColumn.set_to("id");
    match are_used {
        true => message!["nodes named by {names} (", option, " keeps their numbers)"],
        false => message!["nodes named by their numbers, as {names} repeat or are missing"],
    }
}

fn malformed(problem: impl Into<Message>) -> Error {
    Error::input(problem, "The file is damaged or cut short. Correct it, or export it again.")
}

fn several_graphs() -> Error {
    Error::input("the file holds more than one graph", "Save each in a file of its own.")
}

fn too_deep() -> Error {
    malformed(format!("the file nests deeper than {MAX_DEPTH} levels"))
}

/// Takes nodes and edges with named attributes to the builder.
struct Records<'a> {
    builder: &'a mut GraphBuilder,
    settings: &'a ReadSettings,
    columns: HashMap<String, usize>,
    /// The names of the attribute that weighs an edge, the preferred first.
    weight_names: Vec<&'a str>,
    weighed_by: Option<String>,
    layered_by: Option<String>,
    /// The file declares the next edge undirected.
    is_mutual: bool,
    /// The type that the format gives the next edge, unless the user names an attribute for that.
    relation: Option<String>,
    /// The edges' attributes, in the order in which they first occur.
    edge_attributes: Vec<String>,
    unused: BTreeSet<String>,
    is_declared: Vec<bool>,
}

impl<'a> Records<'a> {
    fn new(builder: &'a mut GraphBuilder, settings: &'a ReadSettings) -> Self {
        let weight_names = match (&settings.weight_column, settings.unweighted) {
            (_, true) => vec![],
            (Some(name), _) => vec![name.as_str()],
            (None, _) => vec!["weight"],
        };
        Self {
            builder,
            settings,
            columns: HashMap::new(),
            weight_names,
            weighed_by: None,
            layered_by: None,
            is_mutual: false,
            relation: None,
            edge_attributes: Vec::new(),
            unused: BTreeSet::new(),
            is_declared: Vec::new(),
        }
    }

    /// Weighs by the attribute `name` too, unless the user chose.
    fn also_weigh_by(&mut self, name: &'a str) {
        if self.settings.weight_column.is_none() && !self.settings.unweighted {
            self.weight_names.push(name);
        }
    }

    fn node(&mut self, id: &str) -> Result<u32> {
        let node = self.builder.node(id, Source::Graph)?;
        self.is_declared.resize(self.builder.ids().len(), false);
        self.is_declared[node as usize] = true;
        Ok(node)
    }

    fn set(&mut self, node: u32, name: &str, value: &str) -> Result<()> {
        let column = match self.columns.get(name) {
            Some(&column) => column,
            None if self.columns.len() == MAX_COLUMNS => {
                let problem = format!("the nodes have more than {MAX_COLUMNS} attributes");
                return Err(Error::input(
                    problem,
                    message!["Give them as sparse ", Setting::Features, " instead."],
                ));
            }
            None => {
                let column =
                    self.builder.table.add_column(name, DecimalHint::Given(Decimal::Point));
                *self.columns.entry(name.to_owned()).or_insert(column)
            }
        };
        let result = self.builder.set_cell(column, node, value);
        result.map_err(|error| error.about(format!("id {}", quoted(self.builder.ids().get(node)))))
    }

    fn node_attributes(
        &mut self,
        node: u32,
        given: &[(String, String)],
        defaults: &[(String, String)],
    ) -> Result<()> {
        let unset =
            defaults.iter().filter(|(name, _)| given.iter().all(|(other, _)| other != name));
        given.iter().chain(unset).try_for_each(|(name, value)| self.set(node, name, value))
    }

    /// Of attributes with the same name, the first counts.
    fn edge(&mut self, ends: [&str; 2], attributes: &[(String, String)]) -> Result<()> {
        for (name, _) in attributes {
            if self.leave_out(name) {
                self.edge_attributes.push(name.clone());
            }
        }
        let named = |wanted: &&str| {
            let numbered =
                || self.edge_attributes.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let wanted = numbered().map_or(*wanted, String::as_str);
            attributes
                .iter()
                .find(|(name, value)| name.eq_ignore_ascii_case(wanted) && !value.trim().is_empty())
        };
        let layer = self.settings.layer_column.as_deref().map(|name| named(&name));
        let weighing = self.weight_names.iter().find_map(named);
        let parse = |(name, value): &(String, String)| {
            self.weighed_by.get_or_insert_with(|| name.clone());
            value.trim().parse().map_err(|_| {
                Error::input(
                    format!("the weight {} is not a number", quoted(value)),
                    message!["Correct it, or pass ", Setting::Unweighted, "."],
                )
            })
        };
        let weight = weighing.map(parse).transpose()?;
        let from = self.builder.node(ends[0], Source::Graph)?;
        let to = self.builder.node(ends[1], Source::Graph)?;
        let mut kind = EdgeKind { layer: 0, is_mutual: self.is_mutual };
        if let Some(layer) = layer {
            self.layered_by = self.layered_by.take().or(layer.map(|layer| layer.0.clone()));
            kind.layer = self.builder.rows.layer(layer.map_or("", |layer| &layer.1))?;
        } else if let Some(relation) = &self.relation {
            kind.layer = self.builder.rows.layer(relation)?;
        }
        self.builder.edge([from, to], weight, kind)
    }

    /// Remembers, for the summary, something that the file holds and that may go unused. True the first time.
    fn leave_out(&mut self, name: &str) -> bool {
        self.unused.len() < MAX_COLUMNS
            && !self.unused.contains(name)
            && self.unused.insert(name.to_owned())
    }

    /// Marks those of these attributes that the nodes have as no data.
    fn set_aside_drawing(&mut self, names: &[&str]) {
        for &column in names.iter().filter_map(|&name| self.columns.get(name)) {
            self.builder.table.set_aside(column, SetAside::Drawing);
        }
    }

    /// In GML and Pajek, ids merely number the nodes, and their labels are their names.
    fn name_nodes_by_label(&mut self) -> Option<Message> {
        let column = self
            .builder
            .table
            .find_column("label")
            .filter(|_| self.settings.id_column.is_none())?;
        Some(naming("their labels", self.builder.use_column_as_ids(column)))
    }

    fn finish(mut self, format: &str) -> Result<Vec<Message>> {
        let mut understood = vec![format.to_owned()];
        for (what, setting, found, wanted) in [
            ("weights", Setting::WeightColumn, &self.weighed_by, &self.settings.weight_column),
            ("types", Setting::LayerColumn, &self.layered_by, &self.settings.layer_column),
        ] {
            if let Some(name) = found {
                understood.push(format!("{what} in {}", quoted(name)));
                self.unused.remove(name);
            } else if let Some(name) = wanted {
                let problem = message![setting, ": no edge has an attribute ", quoted(name)];
                let remedy = format!("They have: {}.", quoted_list(&self.unused, 30));
                return Err(Error::input(problem, remedy));
            }
        }
        understood.extend(self.weighed_by.is_none().then(|| "no weights".to_owned()));
        if !self.unused.is_empty() {
            understood.push(format!("not used: {}", quoted_list(&self.unused, SHOWN_NAMES)));
        }
        let undeclared =
            self.builder.ids().len() - self.is_declared.iter().filter(|&&is| is).count();
        understood.extend(
            (undeclared > 0).then(|| format!("{} named only by edges", count(undeclared, "node"))),
        );
        Ok(understood.into_iter().map(Message::from).collect())
    }
}
