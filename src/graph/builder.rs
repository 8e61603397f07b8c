//! Collects rows from any reader, and cleans them into a [`Graph`].

use rayon::prelude::*;
use serde::Serialize;

use super::{
    Attributes, ColumnSettings, Csr, Features, Graph, Ids, Interner, MAX_EDGES, MAX_NODES, NodeId,
    RawTable, SparseRows, schema,
};
use crate::error::{Error, Result};
use crate::words::{quoted, quoted_list};

/// What a repeated edge without a weight means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    #[default]
    Once,
    /// The edge weighs as much as it has rows.
    Count,
}

#[derive(Clone, Debug, Default)]
pub struct BuildSettings {
    pub repeats: Repeats,
    pub columns: ColumnSettings,
}

/// Where a node was named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The graph file.
    Graph = 1,
    NodeTable = 2,
    Features = 4,
}

/// How a second file's ids met the graph file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Join {
    pub matched: usize,
    pub only_in_graph: usize,
    pub only_in_file: usize,
}

/// What cleaning changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cleaning {
    pub edge_rows: usize,
    pub merged_repeats: usize,
    pub dropped_loops: usize,
    pub dropped_zero_weights: usize,
    pub node_table_join: Option<Join>,
    pub features_join: Option<Join>,
}

/// Until [`Self::finish`], nodes are numbered in order of first appearance.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    ids: Interner,
    /// For each node, the sum of the sources that name it.
    sources: Vec<u8>,
    table_order: Vec<u32>,
    edges: Vec<[u32; 2]>,
    /// Empty until an edge has a weight.
    weights: Vec<f64>,
    pub table: RawTable,
    feature_names: Interner,
    features: Vec<(u32, u32, f32)>,
    cleaning: Cleaning,
}

impl GraphBuilder {
    /// Refuses text that cannot be an id.
    #[inline]
    pub fn check_id(id: &str) -> Result<()> {
        if id.is_empty() {
            let remedy = "Fill in the id, or delete the row.";
            return Err(Error::input("an id is empty", remedy));
        }
        if id.bytes().any(|byte| matches!(byte, b'\n' | b'\r' | 0)) {
            return Err(Error::input(
                format!("the id {} holds a line break or a NUL", quoted(id)),
                "Look for a quotation mark that is not closed.",
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn check_weight(weight: f64) -> Result<()> {
        if weight >= 0.0 && weight.is_finite() {
            return Ok(());
        }
        let fault = if weight < 0.0 { "negative" } else { "not finite" };
        Err(Error::input(
            format!("the weight {weight} is {fault}"),
            "Weights are finite numbers from 0 up. Correct the row, or pass --unweighted.",
        ))
    }

    /// The number of the node with this id, which is trimmed.
    #[inline]
    pub fn node(&mut self, id: &str, source: Source) -> Result<u32> {
        let id = id.trim();
        let node = self.ids.intern(id);
        if node as usize == self.sources.len() {
            Self::check_id(id)?;
            check_count("nodes", self.sources.len() + 1, MAX_NODES)?;
            self.sources.push(0);
        }
        let sources = &mut self.sources[node as usize];
        if source == Source::NodeTable && *sources & source as u8 == 0 {
            self.table_order.push(node);
        }
        *sources |= source as u8;
        Ok(node)
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.ids.find(id.trim())
    }

    pub fn ids(&self) -> &Ids {
        self.ids.texts()
    }

    /// The edges so far, loops and zero weights apart.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Adds an edge. Among edges with weights, one without weighs 1.
    #[inline]
    pub fn edge(&mut self, from: u32, to: u32, weight: Option<f64>) -> Result<()> {
        weight.map_or(Ok(()), Self::check_weight)?;
        self.cleaning.edge_rows += 1;
        if from == to {
            self.cleaning.dropped_loops += 1;
        } else if weight == Some(0.0) {
            self.cleaning.dropped_zero_weights += 1;
        } else {
            check_count("edges", self.edges.len() + 1, MAX_EDGES)?;
            if weight.is_some() || !self.weights.is_empty() {
                self.weights.resize(self.edges.len(), 1.0);
                self.weights.push(weight.unwrap_or(1.0));
            }
            self.edges.push([from, to]);
        }
        Ok(())
    }

    pub fn feature_name(&mut self, name: &str) -> u32 {
        self.feature_names.intern(name)
    }

    /// Adds to a node's feature.
    pub fn feature(&mut self, node: u32, feature: u32, value: f64) -> Result<()> {
        let narrow = value as f32;
        if !narrow.is_finite() {
            return Err(Error::input(
                format!("the feature value {value:e} is not a finite 32-bit number"),
                "Correct or rescale it; leave out values that are missing.",
            ));
        }
        if narrow != 0.0 {
            self.features.push((node, feature, narrow));
        }
        Ok(())
    }

    /// Counts how the ids of a second file met the graph's, and stops if hardly any did.
    pub fn join(&mut self, source: Source) -> Result<()> {
        let (graph, file) = (Source::Graph as u8, source as u8);
        let named_by = |wanted: u8| {
            let nodes = self.ids().iter().zip(&self.sources);
            nodes.filter_map(move |(id, &by)| (by & (graph | file) == wanted).then_some(id))
        };
        let join = Join {
            matched: named_by(graph | file).count(),
            only_in_graph: named_by(graph).count(),
            only_in_file: named_by(file).count(),
        };
        join.check(named_by(graph), named_by(file))?;
        match source {
            Source::Features => self.cleaning.features_join = Some(join),
            _ => self.cleaning.node_table_join = Some(join),
        }
        Ok(())
    }

    pub fn finish(mut self, settings: &BuildSettings) -> Result<Graph> {
        let (ids, ranks) = self.ids.into_sorted();
        let unlisted = |node: &u32| self.sources[*node as usize] & Source::NodeTable as u8 == 0;
        let order = self.table_order.into_iter();
        let order = order.chain((0..ids.len() as u32).filter(unlisted));
        let input_order = order.map(|node| ranks[node as usize]).collect();

        let rows = self.edges.len();
        self.edges.par_iter_mut().for_each(|edge| {
            let [a, b] = edge.map(|node| ranks[node as usize]);
            *edge = [a.min(b), a.max(b)];
        });
        if settings.repeats == Repeats::Count {
            self.weights.resize(rows, 1.0);
        }
        let links = merge_repeats(&ids, self.edges, self.weights)?;
        self.cleaning.merged_repeats = rows - links.edge_count();

        self.table.renumber(&ranks);
        let fitted = schema::fit(self.table, &links, &settings.columns)?;
        let features = merge_features(self.feature_names, self.features, &ranks);
        Ok(Graph {
            ids,
            input_order,
            links,
            attributes: Attributes { schema: fitted.schema, values: fitted.values, features },
            labels: fitted.labels,
            cleaning: self.cleaning,
        })
    }
}

impl Join {
    /// Refuses a join in which under a tenth of the smaller file's ids match, showing strays.
    pub fn check<'a>(
        self,
        only_in_graph: impl Iterator<Item = &'a str>,
        only_in_file: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let smaller = self.matched + self.only_in_graph.min(self.only_in_file);
        if self.matched * 10 >= smaller {
            return Ok(());
        }
        Err(Error::input(
            format!(
                "only {} of its {} ids match the graph's: it has {}, and the graph has {}",
                self.matched,
                self.matched + self.only_in_file,
                quoted_list(only_in_file, 3),
                quoted_list(only_in_graph, 3),
            ),
            "Ids are compared as text. Save them the same way in both files, \
             or name the right column with --id-column.",
        ))
    }
}

#[inline]
fn check_count(what: &str, count: usize, limit: usize) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let problem = format!("the graph has more than {limit} {what}");
    Err(Error::input(problem, "Split it, or take a sample."))
}

fn merge_repeats(ids: &Ids, mut edges: Vec<[NodeId; 2]>, mut weights: Vec<f64>) -> Result<Csr> {
    let key = |[a, b]: [NodeId; 2]| u64::from(a) << 32 | u64::from(b);
    if weights.is_empty() {
        edges.par_sort_unstable_by_key(|&edge| key(edge));
        edges.dedup();
        return Ok(Csr::new(ids.len(), &edges, None));
    }
    let mut rows: Vec<_> = edges.drain(..).zip(weights.drain(..)).collect();
    // Sorting by weight too makes each sum independent of the order of the rows.
    rows.par_sort_unstable_by_key(|&(edge, weight)| (key(edge), weight.to_bits()));
    for repeats in rows.chunk_by(|a, b| a.0 == b.0) {
        let (edge, sum) = (repeats[0].0, repeats.iter().map(|row| row.1).sum::<f64>());
        if !sum.is_finite() {
            let ends = quoted_list(edge.map(|node| ids.get(node)), 2);
            let problem = format!("the weights between {ends} add up to more than 1e308");
            return Err(Error::input(problem, "Divide all weights by a constant."));
        }
        edges.push(edge);
        weights.push(sum);
    }
    drop(rows);
    Ok(Csr::new(ids.len(), &edges, Some(&weights)))
}

fn merge_features(
    names: Interner,
    mut entries: Vec<(u32, u32, f32)>,
    ranks: &[NodeId],
) -> Option<Features> {
    if entries.is_empty() {
        return None;
    }
    let (names, name_ranks) = names.into_sorted();
    for (node, name, _) in &mut entries {
        (*node, *name) = (ranks[*node as usize], name_ranks[*name as usize]);
    }
    entries.par_sort_unstable_by_key(|&(node, name, value)| (node, name, value.to_bits()));
    let mut rows = SparseRows::new(names.len());
    let mut rest = &entries[..];
    for node in 0..ranks.len() as NodeId {
        let own;
        (own, rest) = rest.split_at(rest.iter().take_while(|entry| entry.0 == node).count());
        let sums = own.chunk_by(|a, b| a.1 == b.1).map(|repeats| {
            let sum: f32 = repeats.iter().map(|entry| entry.2).sum();
            (repeats[0].1, sum.clamp(f32::MIN, f32::MAX))
        });
        rows.push(sums.filter(|entry| entry.1 != 0.0));
    }
    Some(Features { names, rows })
}
