//! The answers of `explain`, `similar` and `suggest`, as CSV.

use std::io::{self, Write};

use super::results::write_decimal;
use super::tables::dialect_for_ids;
use crate::ask::{Explanation, ScoredPair};
use crate::graph::{CLASS, CLUSTER, CONFIDENCE, Graph, OUTLIER, PLACED_BY, RUNNER_UP, UNIT};
use crate::spreadsheet::escape;

pub fn pairs_csv(file: &mut dyn Write, graph: &Graph, pairs: &[ScoredPair]) -> io::Result<()> {
    let (mut writer, mut score) = (dialect_for_ids(graph).from_writer(file), String::new());
    let width = if graph.attributes.name_column.is_some() { 5 } else { 3 };
    writer.write_record(&["id", "other", "score", "name", "other_name"][..width])?;
    for pair in pairs {
        let [id, other] = [pair.node, pair.other].map(|node| escape(graph.ids.get(node)));
        score.clear();
        write_decimal(pair.score, &mut score);
        let [name, other_name] =
            [pair.node, pair.other].map(|node| escape(graph.name(node).unwrap_or("")));
        writer.write_record(&[&*id, &*other, &score, &*name, &*other_name][..width])?;
    }
    writer.flush()
}

/// A row for each fact about a node.
pub fn explanations_csv(
    file: &mut dyn Write,
    graph: &Graph,
    all: &[Explanation],
) -> io::Result<()> {
    let mut writer = dialect_for_ids(graph).from_writer(file);
    writer.write_record(["id", "fact", "cluster", "about", "value", "share", "base_rate"])?;
    for node in all {
        let mut row =
            |fact: &str, cluster: Option<u32>, about: &str, value: &str, shares: &[f64]| {
                let cluster = cluster.map_or(String::new(), |number| number.to_string());
                let [share, base_rate] = [0, 1]
                    .map(|at| shares.get(at).map_or(String::new(), |share| format!("{share:.3}")));
                let cells = [&node.id, fact, &cluster, about, value, &share, &base_rate];
                writer.write_record(cells.map(|cell| escape(cell).into_owned()))
            };
        let cluster = Some(node.cluster);
        if let Some(name) = &node.name {
            row("name", None, "", name, &[])?;
        }
        row(CLUSTER, cluster, &node.cluster_name, "", &[])?;
        if let Some(class) = &node.class {
            row(CLASS, cluster, "", class, &[])?;
        }
        row(PLACED_BY, cluster, "", node.placed_by, &[])?;
        row(CONFIDENCE, cluster, "", &format!("{:.3}", node.confidence), &[])?;
        if let Some(unit) = node.unit {
            row(UNIT, cluster, "", &unit.to_string(), &[])?;
        }
        if let Some(name) = &node.runner_up_name {
            row(RUNNER_UP, node.runner_up, name, "", &[])?;
        }
        row(OUTLIER, None, "", &format!("{:.3}", node.outlier), &[])?;
        for shared in &node.traits {
            let fact = shared
                .has
                .map_or("unknown_trait", |has| if has { "has_trait" } else { "lacks_trait" });
            let value = shared.value.as_deref().unwrap_or("");
            row(fact, cluster, &shared.phrase, value, &[shared.share, shared.base_rate])?;
        }
        for to in &node.links {
            row("links", Some(to.cluster), &to.cluster_name, &to.links.to_string(), &[to.share])?;
        }
    }
    writer.flush()
}
