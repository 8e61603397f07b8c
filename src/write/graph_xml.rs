//! The graph with its columns and clusters, as GraphML or GEXF.

use std::borrow::Cow;
use std::io::{self, Write};

use super::results::{self, Cells};
use crate::graph::{Column, ColumnType, NodeId, Values};
use crate::model::Outcome;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// Whether XML 1.0 has all the characters of `text`.
pub fn can_hold(text: &str) -> bool {
    !text.contains(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'))
}

/// A parser would turn literal tabs and line ends in an attribute into spaces.
fn escape(text: &str) -> Cow<'_, str> {
    let escaped = quick_xml::escape::escape(text);
    match escaped.contains(['\t', '\n', '\r']) {
        true => escaped.replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;").into(),
        false => escaped,
    }
}

struct XmlAttribute<'a> {
    name: String,
    /// Both formats spell these types alike.
    kind: &'static str,
    value: Box<dyn Fn(NodeId) -> Option<Cow<'a, str>> + 'a>,
}

impl<'a> XmlAttribute<'a> {
    fn of(Column { schema, values, texts }: Column<'a>) -> Self {
        let all = |test: fn(&str) -> bool| texts.distinct.iter().all(test);
        let is_whole =
            |text: &str| text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
        let as_written = Box::new(move |node| texts.get(node).map(escape));
        let (kind, value): (_, Box<dyn Fn(NodeId) -> _>) = match (&schema.kind, values) {
            _ if all(is_whole) => ("long", as_written),
            _ if all(|text| {
                ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text))
            }) =>
            {
                (
                    "boolean",
                    Box::new(move |node| {
                        texts.get(node).map(|text| text.to_ascii_lowercase().into())
                    }),
                )
            }
            (ColumnType::Numeric { .. }, Values::Numbers { numbers, .. }) => {
                let number = move |node: NodeId| {
                    Some(numbers[node as usize]).filter(|number| number.is_finite())
                };
                (
                    "double",
                    Box::new(move |node| number(node).map(|number| format!("{number:?}").into())),
                )
            }
            _ if all(|text| {
                text.parse::<f64>()
                    .is_ok_and(|number| number.is_finite() && format!("{number:?}") == text)
            }) =>
            {
                ("double", as_written)
            }
            _ => ("string", as_written),
        };
        Self { name: schema.name.clone(), kind, value }
    }
}

/// The columns that have a value and that the user did not set aside, and then the results.
fn attributes(outcome: &Outcome) -> Vec<XmlAttribute<'_>> {
    let columns =
        outcome.model.graph.attributes.columns().filter(|column| !column.texts.distinct.is_empty());
    let mut all: Vec<_> = columns.map(XmlAttribute::of).collect();
    let inputs = all.len();
    all.extend(results::columns(outcome).into_iter().map(|(name, cells)| XmlAttribute {
        name: name.into(),
        kind: match cells {
            Cells::Whole(_) => "long",
            Cells::Word(_) => "string",
            Cells::Decimal(_) => "double",
        },
        value: Box::new(move |node| {
            Some(cells.text(node))
                .filter(|text| !text.is_empty())
                .map(|text| escape(&text).into_owned().into())
        }),
    }));
    for index in 0..inputs {
        while all.iter().filter(|other| other.name == all[index].name).count() > 1 {
            all[index].name += " (input)";
        }
    }
    all
}

fn values<'a>(
    attributes: &[XmlAttribute<'a>],
    node: NodeId,
) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    attributes
        .iter()
        .enumerate()
        .filter_map(move |(number, attribute)| Some((number, (attribute.value)(node)?)))
}

pub fn graphml(file: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let (graph, links) = (&outcome.model.graph, outcome.model.graph.links_as_given());
    let (attributes, is_weighted) = (attributes(outcome), links.weights().is_some());
    let id = |node| escape(graph.ids.get(node));
    writeln!(file, "{DECLARATION}\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">")?;
    for (number, XmlAttribute { name, kind, .. }) in attributes.iter().enumerate() {
        writeln!(
            file,
            r#"<key id="d{number}" for="node" attr.name="{}" attr.type="{kind}"/>"#,
            escape(name)
        )?;
    }
    if is_weighted {
        writeln!(file, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    }
    writeln!(file, r#"<graph edgedefault="undirected">"#)?;
    for &node in &graph.input_order {
        write!(file, r#"<node id="{}">"#, id(node))?;
        values(&attributes, node).try_for_each(|(number, value)| {
            write!(file, r#"<data key="d{number}">{value}</data>"#)
        })?;
        writeln!(file, "</node>")?;
    }
    for (from, to, weight) in links.edges() {
        write!(file, r#"<edge source="{}" target="{}""#, id(from), id(to))?;
        match is_weighted {
            true => writeln!(file, r#"><data key="weight">{weight:?}</data></edge>"#)?,
            false => writeln!(file, "/>")?,
        }
    }
    writeln!(file, "</graph>\n</graphml>")
}

pub fn gexf(file: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let (graph, links) = (&outcome.model.graph, outcome.model.graph.links_as_given());
    let mut attributes = attributes(outcome);
    let labels = attributes
        .iter()
        .position(|attribute| attribute.name == "label" && attribute.kind == "string")
        .map(|index| attributes.remove(index));
    let id = |node| escape(graph.ids.get(node));
    writeln!(file, "{DECLARATION}\n<gexf xmlns=\"http://www.gexf.net/1.2draft\" version=\"1.2\">")?;
    writeln!(
        file,
        "<graph defaultedgetype=\"undirected\" mode=\"static\">\n<attributes class=\"node\" mode=\"static\">"
    )?;
    for (number, XmlAttribute { name, kind, .. }) in attributes.iter().enumerate() {
        writeln!(file, r#"<attribute id="{number}" title="{}" type="{kind}"/>"#, escape(name))?;
    }
    writeln!(file, "</attributes>\n<nodes>")?;
    for &node in &graph.input_order {
        let label =
            labels.as_ref().and_then(|labels| (labels.value)(node)).unwrap_or_else(|| id(node));
        write!(file, r#"<node id="{}" label="{label}"><attvalues>"#, id(node))?;
        values(&attributes, node).try_for_each(|(number, value)| {
            write!(file, r#"<attvalue for="{number}" value="{value}"/>"#)
        })?;
        writeln!(file, "</attvalues></node>")?;
    }
    writeln!(file, "</nodes>\n<edges>")?;
    for (number, (from, to, weight)) in links.edges().enumerate() {
        let weight = links.weights().map_or(String::new(), |_| format!(r#" weight="{weight:?}""#));
        writeln!(
            file,
            r#"<edge id="{number}" source="{}" target="{}"{weight}/>"#,
            id(from),
            id(to)
        )?;
    }
    writeln!(file, "</edges>\n</graph>\n</gexf>")
}
