//! GraphML. Nested graphs are flattened.

use std::collections::HashMap;

use super::xml::{Xml, XmlEvent};
use super::{Properties, Records, several_graphs};
use crate::error::{Error, Result};

/// The keys with which Gephi draws a node.
const GEPHI_DRAWING: [&str; 7] = ["x", "y", "size", "r", "g", "b", "z"];

/// An element that is open, and the attributes that it has so far.
enum Owner {
    Node(u32),
    Edge([String; 2]),
    /// A graph, or a port.
    Other,
}

#[derive(Default)]
struct Keys {
    /// `None` for yEd's drawing data.
    names: HashMap<String, Option<String>>,
    node_defaults: Properties,
    edge_defaults: Properties,
}

pub fn read(xml: &mut Xml, records: &mut Records<'_>) -> Result<()> {
    let mut keys = Keys::default();
    let mut key: Option<(String, String)> = None;
    let mut open: Vec<(Owner, Properties)> = Vec::new();
    // For each graph that is open, whether its edges are undirected.
    let (mut graphs, mut are_undirected) = (0, Vec::new());
    let mut labels_are_ids = true;
    while let Some(event) = xml.next()? {
        match event {
            XmlEvent::Start(element) => match element.name.as_str() {
                "key" => {
                    let id = element.require("id")?;
                    let name = element
                        .get("attr.name")
                        .or(element.get("yfiles.type").is_none().then_some(id));
                    keys.names.insert(id.to_owned(), name.map(str::to_owned));
                    key = name.map(|name| {
                        (name.to_owned(), element.get("for").unwrap_or("all").to_owned())
                    });
                }
                "default" => {
                    if let (Some(value), Some((name, domain))) = (xml.text()?, key.take()) {
                        for (owner, defaults) in
                            [("node", &mut keys.node_defaults), ("edge", &mut keys.edge_defaults)]
                        {
                            defaults.extend(
                                (domain == owner || domain == "all")
                                    .then(|| (name.clone(), value.clone())),
                            );
                        }
                    }
                }
                "data" => {
                    let id = element.require("key")?;
                    let name = keys.names.get(id).map_or(Some(id), Option::as_deref);
                    let value =
                        if name.is_some() { xml.text()? } else { xml.text_of("NodeLabel")? };
                    let name = name.or(Some("label")
                        .filter(|_| !keys.names.values().flatten().any(|name| name == "label")));
                    if let (Some(value), Some(name), Some((_, attributes))) =
                        (value, name, open.last_mut())
                    {
                        attributes.push((name.to_owned(), value));
                    }
                }
                "node" => {
                    open.push((Owner::Node(records.node(element.require("id")?)?), Vec::new()))
                }
                "edge" => {
                    let ends = [element.require("source")?, element.require("target")?];
                    records.is_mutual = element
                        .get("directed")
                        .map_or(are_undirected.last() == Some(&true), |directed| {
                            ["false", "0"].contains(&directed)
                        });
                    open.push((Owner::Edge(ends.map(str::to_owned)), Vec::new()));
                }
                "graph" | "port" => {
                    let outer = are_undirected.last() == Some(&true);
                    are_undirected.push(
                        element.get("edgedefault").map_or(outer, |default| default == "undirected"),
                    );
                    graphs += usize::from(open.is_empty());
                    if graphs > 1 {
                        return Err(several_graphs());
                    }
                    open.push((Owner::Other, Vec::new()));
                }
                "hyperedge" => {
                    return Err(Error::input(
                        "hyperedges are not read",
                        "Replace each by its pairs.",
                    ));
                }
                _ => {}
            },
            XmlEvent::End(name) if ["node", "edge", "graph", "port"].contains(&name.as_str()) => {
                match open.pop() {
                    Some((Owner::Node(node), attributes)) => {
                        let id = records.builder.ids().get(node);
                        labels_are_ids &=
                            attributes.iter().all(|(name, value)| name != "label" || value == id);
                        records.node_attributes(node, &attributes, &keys.node_defaults)?
                    }
                    Some((Owner::Edge([from, to]), mut attributes)) => {
                        attributes.extend_from_slice(&keys.edge_defaults);
                        records.edge([&from, &to], &attributes)?;
                    }
                    _ => drop(are_undirected.pop()),
                }
            }
            _ => {}
        }
    }
    if labels_are_ids {
        records.set_aside_drawing(&["label"]);
    }
    // Gephi's keys have their names for ids. Another program that saves the graph again numbers them.
    let has = |names: &[&str]| {
        names.iter().all(|&name| keys.names.values().flatten().any(|known| known == name))
    };
    if has(&GEPHI_DRAWING[..6])
        || GEPHI_DRAWING[..3].iter().all(|&name| keys.names.contains_key(name))
    {
        records.set_aside_drawing(&GEPHI_DRAWING);
    }
    Ok(())
}
