//! JSON: the node-link forms of networkx, D3, Cytoscape and their kin, and features by id.

use std::borrow::Cow;
use std::io::Read;

use hashbrown::HashSet;
use serde_json::{Map, Value};

use super::{Properties, Records, malformed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Source, vector_length};
use crate::message::Message;
use crate::read::ReadSettings;
use crate::read::text::{Bytes, unreadable};
use crate::read::two_mode::KnownIds;
use crate::words::quoted;

/// A document takes up to so many times its text in memory.
const GROWTH: u64 = 40;
/// So few keys are likelier columns than the nodes of one side of a two-mode graph.
const FEW_KEYS: usize = 10;
const END_KEYS: [[&str; 2]; 3] = [["source", "target"], ["from", "to"], ["src", "dst"]];
/// What D3's simulation and Cytoscape add to a node or an edge.
const D3_DRAWING: [&str; 7] = ["x", "y", "vx", "vy", "fx", "fy", "index"];
const CYTOSCAPE_STATE: [&str; 4] = ["SUID", "selected", "shared_name", "shared_interaction"];

fn parse(bytes: Bytes) -> Result<Value> {
    let ((source, decoding), most) = (bytes.decode(), crate::machine::memory() / GROWTH);
    let mut text = Vec::new();
    source.take(most).read_to_end(&mut text).map_err(unreadable)?;
    if text.len() as u64 == most {
        return Err(Error::input(
            "the JSON is too large for this machine's memory",
            "Save it as a table.",
        ));
    }
    let text = decoding.text(&text)?;
    serde_json::from_str(text).map_err(|cause| {
        if text.lines().take(2).all(|line| serde_json::from_str::<Map<_, _>>(line).is_ok()) {
            return Error::input(
                "this is JSON Lines, which is not read",
                "Gather its lines in a list, as `jq --slurp .` does.",
            );
        }
        let remedy =
            "Check that the file is whole, and that it is one document, with null in place of NaN.";
        Error::input(format!("the JSON is not well formed: {cause}"), remedy)
            .at_line(cause.line() as u64)
    })
}

/// A value as a table's cell would hold it.
fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(string) => string.into(),
        Value::Null => "".into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(";").into(),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        other => other.to_string().into(),
    }
}

fn id(value: &Value) -> Result<Cow<'_, str>> {
    match value {
        // Once D3 has run, an edge holds its nodes themselves.
        Value::Object(node) => id(node_id(node).unwrap_or(&Value::Null)),
        Value::Number(number)
            if number.is_f64()
                && number.as_f64().is_some_and(|number| number.abs() > 2_f64.powi(53)) =>
        {
            Err(Error::input(
                format!("the id {number} is too long to be exact as a number"),
                "Save the ids as strings.",
            ))
        }
        other => Ok(text(other)),
    }
}

fn node_id(node: &Map<String, Value>) -> Option<&Value> {
    ["id", "key", "name"].iter().find_map(|&key| node.get(key))
}

/// Cytoscape has an element's fields in `data`. Beside an id or ends, that is just an attribute.
fn cytoscape_fields(element: &Value) -> Option<&Map<String, Value>> {
    let outer = element
        .as_object()
        .filter(|outer| node_id(outer).is_none() && end_keys(outer).is_none())?;
    outer.get("data")?.as_object()
}

fn fields(element: &Value) -> Option<&Map<String, Value>> {
    cytoscape_fields(element).or(element.as_object())
}

fn end_keys(element: &Map<String, Value>) -> Option<[&'static str; 2]> {
    END_KEYS.into_iter().find(|keys| keys.iter().all(|&key| element.contains_key(key)))
}

/// All fields but those that are `taken`, and those of the objects among them.
fn properties(fields: &Map<String, Value>, taken: &[&str]) -> Properties {
    let mut all = Properties::new();
    for (name, value) in fields.iter().filter(|(name, _)| !taken.contains(&name.as_str())) {
        match value {
            Value::Object(inner)
                if ["attributes", "metadata", "properties"].contains(&name.as_str()) =>
            {
                all.extend(properties(inner, &[]))
            }
            Value::Object(inner) => all.extend(
                properties(inner, &[])
                    .into_iter()
                    .map(|(key, value)| (format!("{name}.{key}"), value)),
            ),
            value => all.push((name.clone(), text(value).into_owned())),
        }
    }
    all
}

fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn unknown_form() -> Error {
    Error::input(
        "this JSON holds no graph in a form that is read",
        "Give an object with \"nodes\" and \"links\" or \"edges\", Cytoscape's \"elements\", a list of edges, or each id's list of neighbours. Save a table as CSV or Parquet.",
    )
}

/// Reads the graph into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let document = parse(bytes)?;
    let mut records = Records::new(builder, settings);
    // As in D3's examples.
    records.also_weigh_by("value");
    let inner = document.get("graph").filter(|inner| inner.get("nodes").is_some());
    let graph = document.get("elements").or(inner).unwrap_or(&document);
    let says = |key: &str, value: Value| {
        [graph, &document].iter().any(|holder| holder.pointer(key) == Some(&value))
    };
    records.is_mutual =
        says("/directed", false.into()) || says("/options/type", "undirected".into());
    let edges =
        ["links", "edges"].iter().find_map(|&key| graph.get(key).filter(|edges| edges.is_array()));
    match (graph, graph.get("nodes").or(graph.get("vertices"))) {
        (Value::Array(rows), _) if may_be_matrix(rows) => {
            return Err(Error::input(
                "two readings fit these lists: weighted edges, and the rows of a matrix or an edge_index",
                "Give each edge as an object with \"source\" and \"target\", or save a matrix as CSV.",
            ));
        }
        (Value::Array(elements), _) => {
            let is_node = |element: &&Value| {
                cytoscape_fields(element).is_some_and(|fields| end_keys(fields).is_none())
            };
            let (nodes, edges): (Vec<_>, Vec<_>) = elements.iter().partition(is_node);
            let ids = add_nodes(nodes.into_iter().map(|node| (None, node)), &edges, &mut records)?;
            add_edges(&edges, &ids, &mut records)?;
        }
        (_, nodes) if edges.is_some() || nodes.is_some() && graph.get("adjacency").is_some() => {
            let by_id = nodes
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
                .map(|(id, node)| (Some(id), node));
            let edges = Vec::from_iter(list(edges));
            let ids = add_nodes(
                list(nodes).iter().map(|node| (None, node)).chain(by_id),
                &edges,
                &mut records,
            )?;
            add_edges(&edges, &ids, &mut records)?;
            for (from, neighbours) in ids.iter().zip(list(graph.get("adjacency"))) {
                for neighbour in list(Some(neighbours)) {
                    let attributes =
                        neighbour.as_object().map(|fields| properties(fields, &["id"]));
                    add_arc(
                        [from, &id(neighbour)?],
                        &attributes.unwrap_or_default(),
                        &mut records,
                    )?;
                }
            }
        }
        (Value::Object(lists), None) => add_lists(lists, &mut records)?,
        _ => return Err(unknown_form()),
    }
    if records.builder.table.find_column("vx").is_some() {
        records.set_aside_drawing(&D3_DRAWING);
    }
    records.finish("JSON")
}

/// Two or three triples of numbers. Any other matrix has rows that no edge could be.
fn may_be_matrix(rows: &[Value]) -> bool {
    let is_triple =
        |row| matches!(list(Some(row)), cells @ [_, _, _] if cells.iter().all(Value::is_number));
    (2..=3).contains(&rows.len()) && rows.iter().all(is_triple)
}

/// Returns their ids. Each node comes with its id, unless that is among its fields.
fn add_nodes<'a>(
    nodes: impl Iterator<Item = (Option<&'a String>, &'a Value)>,
    edges: &[&Value],
    records: &mut Records<'_>,
) -> Result<Vec<String>> {
    let nodes = Vec::from_iter(nodes);
    let is_key = |key: &&str| {
        let mut seen = HashSet::new();
        let values = nodes.iter().map(|(_, node)| fields(node)?.get(*key).map(text));
        values
            .into_iter()
            .all(|value| value.is_some_and(|value| *key == "id" || seen.insert(value)))
    };
    // For Cytoscape, networkx gives each node a text as its id, and names it in the edges by its `value`.
    let holds_ends = |key: &str| {
        let values =
            nodes.iter().filter_map(|(_, node)| cytoscape_fields(node)?.get(key).map(text));
        let values = HashSet::<_>::from_iter(values);
        let mut ends = edges
            .iter()
            .flat_map(|edge| ["/data/source", "/data/target"].map(|end| edge.pointer(end)));
        ends.all(|end| end.is_some_and(|end| values.contains(&text(end))))
    };
    let by_value = Some("value").filter(|key| !holds_ends("id") && holds_ends(key) && is_key(key));
    let key = by_value.or(["id", "key", "name"].into_iter().find(is_key));
    let mut ids = Vec::new();
    for (given, node) in nodes.iter().copied() {
        let id = match (given, fields(node)) {
            (Some(given), _) => given.into(),
            (None, None) => id(node)?,
            (None, Some(fields)) => {
                key.map_or(Ok(ids.len().to_string().into()), |key| id(&fields[key]))?
            }
        };
        let number = records.node(&id)?;
        let taken =
            Vec::from_iter(CYTOSCAPE_STATE.into_iter().chain(key.filter(|_| given.is_none())));
        let mut attributes = fields(node).map_or(Vec::new(), |fields| properties(fields, &taken));
        // networkx repeats the id for Cytoscape.
        let spelled = by_value.and_then(|_| node.pointer("/data/id")).map(text);
        attributes.retain(|(_, value)| Some(&**value) != spelled.as_deref());
        attributes.retain(|(name, value)| {
            !(cytoscape_fields(node).is_some() && name == "value" && *value == id)
        });
        records.node_attributes(number, &attributes, &[])?;
        ids.push(id.into_owned());
    }
    Ok(ids)
}

fn add_edges(edges: &[&Value], ids: &[String], records: &mut Records<'_>) -> Result<()> {
    let parts = |edge: &'_ Value| -> Result<([Value; 2], Properties)> {
        match (edge, fields(edge).and_then(|fields| Some((fields, end_keys(fields)?)))) {
            (_, Some((fields, keys))) => Ok((
                keys.map(|key| fields[key].clone()),
                properties(fields, &[&keys[..], &CYTOSCAPE_STATE].concat()),
            )),
            (Value::Array(items), _) => match &items[..] {
                [from, to] => Ok(([from.clone(), to.clone()], Vec::new())),
                [from, to, Value::Object(fields)] => {
                    Ok(([from.clone(), to.clone()], properties(fields, &[])))
                }
                [from, to, weight] => Ok((
                    [from.clone(), to.clone()],
                    vec![("weight".into(), text(weight).into_owned())],
                )),
                _ => Err(unknown_form()),
            },
            _ => Err(malformed("an edge has no source and target")),
        }
    };
    // D3 also lets an edge give its nodes by their places in the list.
    let (mut are_places, mut are_ids) = (!ids.is_empty(), true);
    for edge in edges {
        for end in parts(edge)?.0 {
            are_places &= end.as_u64().is_some_and(|place| place < ids.len() as u64);
            are_ids &= records.builder.find(&id(&end)?).is_some();
        }
        if !are_places {
            break;
        }
    }
    edges.iter().enumerate().try_for_each(|(number, edge)| {
        let (ends, attributes) = parts(edge)?;
        let [from, to] =
            ends.each_ref().map(|end| match end.as_u64().filter(|_| are_places && !are_ids) {
                Some(place) => Ok(ids[place as usize].as_str().into()),
                None => id(end),
            });
        records
            .edge([&from?, &to?], &attributes)
            .map_err(|error| error.about(format!("edge {}", number + 1)))
    })
}

/// An undirected graph's lists have each edge from both ends.
fn add_arc(ends: [&str; 2], attributes: &Properties, records: &mut Records<'_>) -> Result<()> {
    if records.is_mutual && ends[0] > ends[1] { Ok(()) } else { records.edge(ends, attributes) }
}

/// `{"a": ["b"]}`, `{"a": {"b": 2}}` or `{"a": {"b": {"weight": 2}}}`.
fn add_lists(lists: &Map<String, Value>, records: &mut Records<'_>) -> Result<()> {
    // pandas saves a table by its columns or by its rows, and neither are nodes.
    let names_a_key = |value: &Value| match value {
        Value::Array(all) => all.iter().any(|other| lists.contains_key(&*text(other))),
        Value::Object(all) => all.keys().any(|other| lists.contains_key(other)),
        _ => false,
    };
    let mut rows = lists.values().filter_map(Value::as_object).chain([lists]);
    if rows.any(|row| end_keys(row).is_some())
        || lists.len() < FEW_KEYS && !lists.values().any(names_a_key)
    {
        return Err(unknown_form());
    }
    lists.keys().try_for_each(|id| records.node(id).map(drop))?;
    for (from, neighbours) in lists {
        match neighbours {
            Value::Array(all) if !all.iter().any(|other| other.is_object() || other.is_array()) => {
                all.iter().try_for_each(|to| records.edge([from, &id(to)?], &[]))?
            }
            Value::Object(all) => all.iter().try_for_each(|(to, edge)| match edge {
                Value::Object(fields) => records.edge([from, to], &properties(fields, &[])),
                Value::Number(weight) => {
                    records.edge([from, to], &[("weight".into(), weight.to_string())])
                }
                _ => Err(unknown_form()),
            })?,
            _ => return Err(unknown_form()),
        }
    }
    records.builder.merge_mirror_images();
    Ok(())
}

/// Whether all objects have the same keys, which name more nodes than the objects' own keys do.
fn is_by_columns(rows: &Map<String, Value>, is_node: impl Fn(&str) -> bool) -> bool {
    let Some(first) = rows.values().next().and_then(Value::as_object) else { return false };
    let nodes_among =
        |object: &Map<String, Value>| object.keys().filter(|key| is_node(key)).count();
    nodes_among(first) > nodes_among(rows)
        && rows.values().all(|row| row.as_object().is_some_and(|row| row.keys().eq(first.keys())))
}

/// Reads an object that gives each id a list of features, a vector, or an object of amounts.
pub fn read_features(bytes: Bytes, builder: &mut GraphBuilder) -> Result<Vec<Message>> {
    let wrong = |problem: String| {
        Error::input(problem, "Give an object with a list of features, or of numbers, for each id.")
    };
    let Value::Object(rows) = parse(bytes)? else {
        return Err(wrong("this JSON is not an object".into()));
    };
    let cells = Vec::from_iter(rows.values().map(text));
    let are_vectors = rows.values().all(Value::is_array)
        && vector_length(cells.iter().map(|cell| &**cell)).is_some();
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    if is_by_columns(&rows, |id| known.knows(id)) {
        return Err(Error::input(
            "the graph's ids are the inner keys of this JSON, as when pandas saves a table by its columns",
            "Save it with to_json(orient=\"index\"), or as CSV.",
        ));
    }
    let side = known.prefix_for("", rows.keys().map(String::as_str), true)?;
    for (id, row) in &rows {
        let node = builder.node(
            &side.as_ref().map_or(id.clone(), |side| format!("{side}:{id}")),
            Source::Features,
        )?;
        let entries: Option<Vec<(Cow<'_, str>, f64)>> = match row {
            Value::Array(all) if are_vectors => all
                .iter()
                .enumerate()
                .map(|(at, amount)| Some((at.to_string().into(), amount.as_f64()?)))
                .collect(),
            Value::Array(all) => all
                .iter()
                .map(|name| (name.is_string() || name.is_u64()).then(|| (text(name), 1.0)))
                .collect(),
            Value::Object(all) => {
                all.iter().map(|(name, amount)| Some((name.into(), amount.as_f64()?))).collect()
            }
            _ => None,
        };
        for (name, amount) in entries.ok_or_else(|| {
            wrong(format!(
                "the id {} has neither features nor a vector as long as the others",
                quoted(id)
            ))
        })? {
            let name = builder.feature_name(&name);
            builder.feature(node, name, amount)?;
        }
    }
    Ok(vec![
        if are_vectors { "JSON; a vector for each id" } else { "JSON; the features of each id" }
            .into(),
    ])
}
