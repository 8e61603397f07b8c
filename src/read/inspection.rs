//! What was read, and how: the summary of `inspect` and the first lines of every run.

use std::collections::HashMap;

use serde::Serialize;

use super::{FileSummary, Reading};
use crate::graph::{Cleaning, Column, ColumnType, Graph, Ids, Join, category_key, is_rounded};
use crate::message::{Message, Setting, message};
use crate::words::{count, grouped, quoted, quoted_list, words_of_name};

/// A run's first lines name this many columns; `inspect` names all.
pub const RUN_COLUMNS: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub nodes: usize,
    pub edges: usize,
    pub weighted: bool,
    /// If it was read as directed: the nodes that edges lead to, but not from.
    pub dead_ends: Option<usize>,
    #[serde(serialize_with = "crate::json::as_map")]
    pub layers: Vec<(String, usize)>,
    /// In a two-mode graph: the nodes of each side.
    #[serde(serialize_with = "crate::json::as_map")]
    pub sides: Vec<(String, usize)>,
    /// A column that could name the nodes, if none does.
    pub likely_name_column: Option<String>,
    pub isolated_nodes: usize,
    pub components: usize,
    /// Pairs of ids that differ only in case, Unicode form, leading zeros or a final `.0`; and one such pair.
    pub lookalike_ids: usize,
    #[serde(skip)]
    lookalike_example: String,
    /// Ids such as `1.23457E+15`.
    pub rounded_ids: usize,
    #[serde(flatten)]
    pub cleaning: Cleaning,
    pub columns: Vec<ColumnSummary>,
    pub features: Option<FeatureSummary>,
    pub files: Vec<FileSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ColumnSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub used: bool,
    /// Categories, list items or bins.
    pub values: usize,
    pub missing: usize,
    pub left_out: Option<Message>,
    pub remark: Option<String>,
    #[serde(skip)]
    unit: &'static str,
    #[serde(skip)]
    links_rows: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct FeatureSummary {
    pub features: usize,
    pub entries: usize,
}

impl Inspection {
    pub fn new(Reading { graph, files }: &Reading) -> Self {
        let links = &graph.links;
        let summarise = |column @ Column { schema, values, texts }: Column<'_>| ColumnSummary {
            name: schema.name.clone(),
            kind: schema.kind.name(),
            used: schema.is_used(),
            values: schema.code_count(),
            missing: links
                .nodes()
                .filter(|&node| {
                    schema.kind != ColumnType::Vector
                        && !column.links_rows()
                        && values.codes(node).next().is_none()
                        && !(schema.is_text() && texts.get(node).is_some())
                })
                .count(),
            left_out: schema.left_out.clone(),
            remark: schema.remark.clone(),
            links_rows: column.links_rows(),
            unit: match schema.kind {
                ColumnType::Numeric { .. } | ColumnType::Date { .. } => "bin",
                ColumnType::Text(_) => "term",
                _ if column.links_rows() => "shared value",
                _ => "value",
            },
        };
        let lookalikes = lookalikes(&graph.ids);
        Self {
            lookalike_ids: lookalikes.len(),
            lookalike_example: quoted_list(lookalikes.first().into_iter().flatten(), 2),
            rounded_ids: graph.ids.iter().filter(|id| is_rounded(id)).count(),
            nodes: graph.node_count(),
            edges: graph.links_as_given().edge_count(),
            weighted: links.weights().is_some(),
            dead_ends: graph.outward.as_ref().map(|outward| {
                let is_dead_end =
                    |&node: &_| outward[links.arcs(node)].iter().all(|&weight| weight == 0.0);
                links.linked_nodes().filter(is_dead_end).count()
            }),
            layers: graph
                .layers
                .iter()
                .map(|layer| (layer.name.clone(), layer.links.edge_count()))
                .collect(),
            sides: graph
                .two_mode
                .iter()
                .flat_map(|two_mode| two_mode.names.clone().into_iter().zip(two_mode.sizes()))
                .collect(),
            likely_name_column: likely_name_column(graph),
            isolated_nodes: graph.node_count() - links.linked_nodes().count(),
            components: links.components().1,
            cleaning: graph.cleaning.clone(),
            columns: graph.attributes.columns().map(summarise).collect(),
            features: graph.attributes.features.as_ref().map(|features| FeatureSummary {
                features: features.rows.width(),
                entries: features.rows.entry_count(),
            }),
            files: files.clone(),
        }
    }

    /// For a column that a later stage does not use after all.
    pub fn leave_out(&mut self, name: &str, reason: &str) {
        for column in self.columns.iter_mut().filter(|column| column.name == name) {
            (column.used, column.left_out) = (false, Some(reason.into()));
        }
    }

    /// [`Self::notes`], as the command line words them.
    pub fn lines(&self, most_columns: usize) -> Vec<String> {
        self.notes(most_columns).iter().map(Message::to_string).collect()
    }

    /// The summary in words, with at most `most_columns` columns.
    pub fn notes(&self, most_columns: usize) -> Vec<Message> {
        let file =
            |file: &FileSummary| message![&file.path, ": ", Message::join(&file.understood, "; ")];
        let mut lines: Vec<Message> = self.files.iter().map(file).collect();
        let totals = format!(
            "{}, {}, {}, {}",
            count(self.nodes, "node"),
            count(self.edges, if self.weighted { "weighted edge" } else { "edge" }),
            count(self.components, "component"),
            count(self.isolated_nodes, "isolated node"),
        );
        lines.push(if self.cleaning.edge_rows + self.edges == 0 {
            message![count(self.nodes, "node"), ", no edges"]
        } else {
            totals.into()
        });
        lines.extend(self.dead_ends.map(|dead_ends| {
            message![
                "directed: walks follow the arrows, and stop at ",
                count(dead_ends, "dead end")
            ]
        }));
        lines.extend(
            self.layers
                .iter()
                .map(|(name, edges)| message!["type ", quoted(name), ": ", count(*edges, "edge")]),
        );
        lines.extend(
            self.sides
                .iter()
                .map(|(name, nodes)| message!["side ", quoted(name), ": ", count(*nodes, "node")]),
        );
        let cleaning = &self.cleaning;
        if cleaning.dropped_negative_weights > 0 {
            lines.push(message![
                "dropped ",
                count(cleaning.dropped_negative_weights, "edge row"),
                " of negative weight"
            ]);
        }
        if cleaning.merged_repeats + cleaning.dropped_loops + cleaning.dropped_zero_weights > 0 {
            lines.push(
                format!(
                    "of {}: merged {}, dropped {} and {} of weight 0",
                    count(cleaning.edge_rows, "edge row"),
                    count(cleaning.merged_repeats, "repeat"),
                    count(cleaning.dropped_loops, "loop"),
                    count(cleaning.dropped_zero_weights, "edge"),
                )
                .into(),
            );
        }
        // Listing each edge from both ends is common, and says nothing about its strength.
        if !self.weighted && self.layers.is_empty() && cleaning.merged_repeats > self.edges {
            lines.push(message![
                "many edges repeat: ",
                Setting::Repeats.set_to("count"),
                " weighs each by its number of rows"
            ]);
        }
        if self.lookalike_ids > 0 {
            let (pairs, example) = (count(self.lookalike_ids, "pair"), &self.lookalike_example);
            lines.push(message!["{pairs} of ids look alike but are kept apart, such as {example}"]);
        }
        if self.rounded_ids > 0 {
            let ids = count(self.rounded_ids, "id");
            lines.push(message!["a spreadsheet seems to have rounded {ids} to a form such as 1.23457E+15, which can merge nodes: export them as text"]);
        }
        lines.extend(cleaning.node_table_join.map(|join| describe_join("the node table", join)));
        lines.extend(cleaning.features_join.map(|join| describe_join("the features", join)));
        lines.extend(self.columns.iter().take(most_columns).map(ColumnSummary::line));
        if let Some(more) = self.columns.len().checked_sub(most_columns).filter(|&more| more > 0) {
            lines.push(message![count(more, "more column"), ": `kithmap inspect` lists them"]);
        }
        lines.extend(self.features.map(|FeatureSummary { features, entries }| {
            message![count(features, "feature"), " with ", count(entries, "value"), ": used"]
        }));
        lines.extend(self.likely_name_column.iter().map(|column| {
            message![Setting::NameColumn.set_to(column), " would show the nodes by their names"]
        }));
        lines
    }
}

impl ColumnSummary {
    fn line(&self) -> Message {
        let mut line = format!("column {}: {}", quoted(&self.name), self.kind);
        if self.values > 0 {
            line += &format!(", {}", count(self.values, self.unit));
        }
        if self.missing > 0 {
            line += &format!(", {} missing", grouped(self.missing as u64));
        }
        if let Some(remark) = &self.remark {
            line += &format!(" ({remark})");
        }
        match &self.left_out {
            Some(reason) if self.links_rows => message![line, ": ", reason],
            Some(reason) => message![line, ": not used, as ", reason],
            None => message![line, ": used"],
        }
    }
}

/// It must be called a name, unless the ids are numbers.
fn likely_name_column(graph: &Graph) -> Option<String> {
    if graph.attributes.name_column.is_some() {
        return None;
    }
    let is_called_so = |column: &Column<'_>| {
        let words = words_of_name(&column.schema.name);
        words
            .iter()
            .any(|word| word.ends_with("name") || ["title", "label"].contains(&word.as_str()))
    };
    let are_numbers =
        graph.ids.iter().take(1000).all(|id| id.contains(|letter: char| letter.is_ascii_digit()));
    let candidates =
        Vec::from_iter(graph.attributes.columns().filter(|column| column.could_name_nodes()));
    let plain = candidates.iter().find(|column| are_numbers && !column.schema.is_used());
    candidates
        .iter()
        .find(|column| is_called_so(column))
        .or(plain)
        .map(|column| column.schema.name.clone())
}

fn lookalikes<'a>(ids: &'a Ids) -> Vec<[&'a str; 2]> {
    let mut first_with_key = HashMap::new();
    let unusual = ids
        .iter()
        .filter(|id| id.starts_with('0') || !id.bytes().all(|byte| byte.is_ascii_digit()));
    let twin = |id: &'a str| {
        let key = category_key(id);
        let key = key
            .parse::<u128>()
            .ok()
            .filter(|_| key.starts_with('0'))
            .map_or(key, |number| number.to_string());
        let key = Some(key).filter(|key| key != id)?;
        let plain = ids.find(&key).map(|node| ids.get(node));
        plain.or_else(|| first_with_key.insert(key, id)).map(|twin| [twin, id])
    };
    unusual.filter_map(twin).collect()
}

fn describe_join(file: &str, join: Join) -> Message {
    format!(
        "join with {file}: {:.1}% of the graph's nodes found; {} not found, {} only there",
        // Rounded down, so that 100% means all.
        (1000 * join.matched / (join.matched + join.only_in_graph).max(1)) as f64 / 10.0,
        grouped(join.only_in_graph as u64),
        grouped(join.only_in_file as u64),
    )
    .into()
}
