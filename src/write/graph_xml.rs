//! The graph with its columns, clusters and drawing, as GraphML or GEXF.

use std::borrow::Cow;
use std::io::{self, Write};

use super::drawn_graph::{DrawnGraph, Edge};
use super::results::{self, Cells};
use crate::graph::{CLUSTER_COLOUR, CLUSTER_NAME, Column, ColumnType, NodeId, Values};
use crate::words::shortened;

/// The attribute of an edge that holds its type.
const EDGE_TYPE: &str = "type";
const LABEL: &str = "label";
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
    /// It says how to draw the node. In GraphML, Gephi wants such a key to have its name for an id.
    is_drawing: bool,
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
        Self { name: schema.name.clone(), is_drawing: false, kind, value }
    }

    fn of_result(name: &str, cells: Cells<'a>) -> Self {
        let kind = match cells {
            Cells::Whole(_) => "long",
            Cells::Word(_) => "string",
            Cells::Decimal(_) | Cells::Amount(_) => "double",
        };
        let value = move |node| {
            let text = Some(cells.text(node)).filter(|text| !text.is_empty())?;
            // A name that the user wrote can hold anything.
            let text = if can_hold(&text) { text } else { shortened(&text, text.len()) };
            Some(escape(&text).into_owned().into())
        };
        Self { name: name.to_owned(), is_drawing: false, kind, value: Box::new(value) }
    }

    fn of_drawing(
        name: &str,
        kind: &'static str,
        value: impl Fn(NodeId) -> Option<String> + 'a,
    ) -> Self {
        let value = Box::new(move |node| value(node).map(Cow::Owned));
        Self { name: name.to_owned(), is_drawing: true, kind, value }
    }
}

/// The columns that have a value and that the user did not set aside, the results, the `drawing`, and last the label.
fn attributes<'a>(
    drawn: &'a DrawnGraph<'a>,
    drawing: Vec<XmlAttribute<'a>>,
) -> Vec<XmlAttribute<'a>> {
    let DrawnGraph { outcome, graph, .. } = *drawn;
    let columns = graph.attributes.columns().filter(|column| !column.texts.distinct.is_empty());
    let columns = Vec::from_iter(columns);
    // Under this name, one user has the nodes' names, and another their classes.
    let given_labels = columns
        .iter()
        .position(|column| column.schema.is_named(LABEL) && column.could_name_nodes());
    let mut all: Vec<_> = columns.into_iter().map(XmlAttribute::of).collect();
    let labels = match given_labels.filter(|_| graph.attributes.name_column.is_none()) {
        Some(index) => XmlAttribute { name: LABEL.into(), ..all.remove(index) },
        None => XmlAttribute::of_drawing(LABEL, "string", |node| {
            Some(escape(graph.label(node)).into_owned())
        }),
    };
    let inputs = all.len();
    let mut columns = results::columns(outcome);
    if let Some((clustering, findings)) = outcome.model.clustering().zip(outcome.findings.as_ref())
    {
        let name =
            |node: NodeId| &*findings.profiles[clustering.clusters[node as usize] as usize].name;
        columns.push((CLUSTER_NAME.into(), Cells::Word(Box::new(name))));
        columns.push((
            CLUSTER_COLOUR.into(),
            Cells::Word(Box::new(|node| drawn.colour(node).unwrap_or(""))),
        ));
    }
    columns.extend(results::levels(&outcome.model));
    all.extend(columns.into_iter().map(|(name, cells)| XmlAttribute::of_result(&name, cells)));
    all.extend(drawing.into_iter().chain([labels]));
    for index in 0..inputs {
        // Gephi does not tell names apart by case.
        while all.iter().enumerate().any(|(at, other)| {
            at != index
                && (other.name == all[index].name
                    || at >= inputs && other.name.eq_ignore_ascii_case(&all[index].name))
        }) {
            all[index].name += " (input)";
        }
    }
    all
}

fn direction(drawn: &DrawnGraph<'_>) -> &'static str {
    if drawn.is_directed() { "directed" } else { "undirected" }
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

pub fn graphml(file: &mut dyn Write, drawn: &DrawnGraph<'_>) -> io::Result<()> {
    let coordinate = |(axis, name): (usize, &str)| {
        XmlAttribute::of_drawing(name, "float", move |node| {
            Some(format!("{:.2}", drawn.position(node)[axis]))
        })
    };
    let channel = |(channel, name): (usize, &str)| {
        XmlAttribute::of_drawing(name, "int", move |node| {
            Some(drawn.red_green_blue(node)?[channel].to_string())
        })
    };
    let mut drawing = Vec::from_iter(["x", "y"].into_iter().enumerate().map(coordinate));
    drawing.push(XmlAttribute::of_drawing("size", "float", |node| {
        Some(format!("{:.1}", drawn.size(node)))
    }));
    if drawn.outcome.findings.is_some() {
        drawing.extend(["r", "g", "b"].into_iter().enumerate().map(channel));
    }
    let (graph, attributes, is_weighted) =
        (drawn.graph, attributes(drawn, drawing), drawn.is_weighted());
    let key = |(number, attribute): (usize, &XmlAttribute<'_>)| match attribute.is_drawing {
        true => attribute.name.clone(),
        false => format!("d{number}"),
    };
    let keys = Vec::from_iter(attributes.iter().enumerate().map(key));
    let id = |node| escape(graph.ids.get(node));
    writeln!(file, "{DECLARATION}\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">")?;
    for (key, XmlAttribute { name, kind, .. }) in keys.iter().zip(&attributes) {
        writeln!(
            file,
            r#"<key id="{key}" for="node" attr.name="{}" attr.type="{kind}"/>"#,
            escape(name)
        )?;
    }
    for (is_wanted, name, kind) in
        [(is_weighted, "weight", "double"), (drawn.has_types(), EDGE_TYPE, "string")]
    {
        if is_wanted {
            writeln!(
                file,
                r#"<key id="{name}" for="edge" attr.name="{name}" attr.type="{kind}"/>"#
            )?;
        }
    }
    writeln!(file, r#"<graph edgedefault="{}">"#, direction(drawn))?;
    for &node in &graph.input_order {
        write!(file, r#"<node id="{}">"#, id(node))?;
        values(&attributes, node).try_for_each(|(number, value)| {
            write!(file, r#"<data key="{}">{value}</data>"#, keys[number])
        })?;
        writeln!(file, "</node>")?;
    }
    for Edge { ends: [from, to], weight, layer } in drawn.edges() {
        write!(file, r#"<edge source="{}" target="{}">"#, id(from), id(to))?;
        if is_weighted {
            write!(file, r#"<data key="weight">{weight:?}</data>"#)?;
        }
        if let Some(layer) = layer {
            write!(file, r#"<data key="{EDGE_TYPE}">{}</data>"#, escape(layer))?;
        }
        writeln!(file, "</edge>")?;
    }
    writeln!(file, "</graph>\n</graphml>")
}

pub fn gexf(file: &mut dyn Write, drawn: &DrawnGraph<'_>) -> io::Result<()> {
    let (graph, mut attributes, is_weighted) =
        (drawn.graph, attributes(drawn, Vec::new()), drawn.is_weighted());
    let labels = attributes.pop().expect("the label is last");
    let id = |node| escape(graph.ids.get(node));
    let namespace = "http://www.gexf.net/1.2draft";
    writeln!(
        file,
        "{DECLARATION}\n<gexf xmlns=\"{namespace}\" xmlns:viz=\"{namespace}/viz\" version=\"1.2\">"
    )?;
    writeln!(file, r#"<graph defaultedgetype="{}" mode="static">"#, direction(drawn))?;
    writeln!(file, r#"<attributes class="node" mode="static">"#)?;
    for (number, XmlAttribute { name, kind, .. }) in attributes.iter().enumerate() {
        writeln!(file, r#"<attribute id="{number}" title="{}" type="{kind}"/>"#, escape(name))?;
    }
    if drawn.has_types() {
        writeln!(file, "</attributes>\n<attributes class=\"edge\" mode=\"static\">")?;
        writeln!(file, r#"<attribute id="{EDGE_TYPE}" title="{EDGE_TYPE}" type="string"/>"#)?;
    }
    writeln!(file, "</attributes>\n<nodes>")?;
    for &node in &graph.input_order {
        let label = (labels.value)(node).unwrap_or_else(|| id(node));
        write!(file, r#"<node id="{}" label="{label}"><attvalues>"#, id(node))?;
        values(&attributes, node).try_for_each(|(number, value)| {
            write!(file, r#"<attvalue for="{number}" value="{value}"/>"#)
        })?;
        write!(file, "</attvalues>")?;
        if let Some([red, green, blue]) = drawn.red_green_blue(node) {
            write!(file, r#"<viz:color r="{red}" g="{green}" b="{blue}"/>"#)?;
        }
        let ([x, y], size) = (drawn.position(node), drawn.size(node));
        writeln!(
            file,
            r#"<viz:position x="{x:.2}" y="{y:.2}" z="0"/><viz:size value="{size:.1}"/></node>"#
        )?;
    }
    writeln!(file, "</nodes>\n<edges>")?;
    for (number, Edge { ends: [from, to], weight, layer }) in drawn.edges().enumerate() {
        write!(file, r#"<edge id="{number}" source="{}" target="{}""#, id(from), id(to))?;
        if is_weighted {
            write!(file, r#" weight="{weight:?}""#)?;
        }
        match layer.map(escape) {
            // Gephi merges the edges between two nodes, unless they differ in their kind.
            Some(layer) => writeln!(
                file,
                r#" kind="{layer}"><attvalues><attvalue for="{EDGE_TYPE}" value="{layer}"/></attvalues></edge>"#
            )?,
            None => writeln!(file, "/>")?,
        }
    }
    writeln!(file, "</edges>\n</graph>\n</gexf>")
}
