//! GEXF 1.1 to 1.3. Nested nodes are flattened, and time is ignored.

use std::collections::HashMap;

use super::xml::{Xml, XmlElement, XmlEvent};
use super::{Properties, Records};
use crate::error::Result;

/// The attributes that are declared for nodes, or for edges.
#[derive(Default)]
struct Declared {
    titles: HashMap<String, String>,
    defaults: Properties,
}

enum Owner {
    Node(u32),
    Edge([String; 2]),
}

pub fn read(xml: &mut Xml, records: &mut Records<'_>) -> Result<()> {
    let (mut for_nodes, mut for_edges) = (Declared::default(), Declared::default());
    let (mut is_directed, mut declares_edges, mut title) = (false, false, String::new());
    let mut open: Vec<(Owner, Properties)> = Vec::new();
    let copied = |element: &XmlElement, names: &[&str]| -> Properties {
        names
            .iter()
            .filter_map(|&name| Some((name.to_owned(), element.get(name)?.to_owned())))
            .collect()
    };
    while let Some(event) = xml.next()? {
        let declaring = if declares_edges { &mut for_edges } else { &mut for_nodes };
        match event {
            XmlEvent::Start(element) => match element.name.as_str() {
                "graph" => is_directed = element.get("defaultedgetype") == Some("directed"),
                "attributes" => declares_edges = element.get("class") == Some("edge"),
                "attribute" => {
                    title = element.get("title").unwrap_or(element.require("id")?).to_owned();
                    declaring.titles.insert(element.require("id")?.to_owned(), title.clone());
                }
                "default" => {
                    declaring.defaults.extend(xml.text()?.map(|value| (title.clone(), value)))
                }
                "node" => {
                    let id = element.require("id")?;
                    let mut attributes = copied(&element, &["label"]);
                    attributes.retain(|(_, label)| label != id);
                    open.push((Owner::Node(records.node(id)?), attributes));
                }
                "edge" => {
                    let ends = [element.require("source")?, element.require("target")?];
                    records.is_mutual =
                        !element.get("type").map_or(is_directed, |kind| kind == "directed");
                    open.push((
                        Owner::Edge(ends.map(str::to_owned)),
                        copied(&element, &["weight", "label", "kind"]),
                    ));
                }
                "attvalue" => {
                    let Some((owner, attributes)) = open.last_mut() else { continue };
                    let declared = if let Owner::Node(_) = owner { &for_nodes } else { &for_edges };
                    let id = element.get("id").map_or_else(|| element.require("for"), Ok)?;
                    let name = declared.titles.get(id).map_or(id, String::as_str);
                    if copied(&element, &["start", "end", "startopen", "endopen", "timestamp"])
                        .is_empty()
                    {
                        attributes.push((name.to_owned(), element.require("value")?.to_owned()));
                    } else {
                        records.leave_out(&format!("{name} over time"));
                    }
                }
                _ => {}
            },
            XmlEvent::End(name) if name == "node" || name == "edge" => match open.pop() {
                Some((Owner::Node(node), mut attributes)) => {
                    // A declared attribute `label` overrules the node's own.
                    let is_label = |(name, _): &(String, String)| name == "label";
                    if attributes.iter().skip(1).any(is_label) && is_label(&attributes[0]) {
                        attributes.remove(0);
                    }
                    records.node_attributes(node, &attributes, &for_nodes.defaults)?;
                }
                Some((Owner::Edge([from, to]), mut attributes)) => {
                    attributes.extend_from_slice(&for_edges.defaults);
                    records.edge([&from, &to], &attributes)?;
                }
                None => {}
            },
            _ => {}
        }
    }
    Ok(())
}
