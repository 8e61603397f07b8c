//! A graph that a program holds in memory. It is cleaned and typed just as its files would be.

use std::borrow::Cow;

use ndarray::Array2;

use super::matrix::rows::match_to_nodes;
use super::matrix::square::check_distinct;
use super::matrix::{FeatureRows, MatrixShape};
use super::nodes::add_row;
use super::two_mode::{KnownIds, SideFinder};
use super::{FileSummary, ReadSettings, Reading};
use crate::error::{Error, Result};
use crate::graph::number::{Decimal, DecimalHint};
use crate::graph::{EdgeKind, GraphBuilder, Ids, Matrix, MatrixKind, NodeId, Source, TwoMode};
use crate::message::{Message, Setting, message};
use crate::words::{count, quoted};

/// What the summary calls them, in place of a file's name.
pub(crate) const EDGES_IN_MEMORY: &str = "the edges";

/// The nodes come in this order: those that the graph lists, the tables', then by first appearance.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// The graph's own nodes, if it lists them.
    pub listed: Ids,
    pub ends: Ends,
    /// What the columns of the two ends are called.
    pub end_names: Option<[String; 2]>,
    /// For each edge.
    pub weights: Option<Vec<f64>>,
    pub layers: Option<Ids>,
    /// The name of the edges' column that is called a distance, and whether it gave their weights.
    pub distance_column: Option<(String, bool)>,
    /// The edges are a matrix's entries, so a mirror image is the same edge.
    pub is_matrix: bool,
    /// The edges lead both ways, even in a directed graph.
    pub is_mutual: bool,
    pub node_tables: Vec<NodeTable>,
    pub features: Option<FeatureEntries>,
    pub matrices: Vec<SquareMatrix>,
    /// What only describes the listed nodes: some names, and pairs of a node and a name by their indices.
    pub markers: Option<(Ids, Vec<[u32; 2]>)>,
}

/// A kernel, or dissimilarities.
#[derive(Clone, Debug)]
pub struct SquareMatrix {
    pub name: String,
    pub kind: MatrixKind,
    pub rows: Rows,
    pub values: Array2<f64>,
}

#[derive(Clone, Debug)]
pub enum Ends {
    /// Indices among the listed nodes.
    Places(Vec<[u32; 2]>),
    /// Sources and targets.
    Ids([Ids; 2]),
}

impl Default for Ends {
    fn default() -> Self {
        Self::Places(Vec::new())
    }
}

#[derive(Clone, Debug)]
pub struct NodeTable {
    pub ids: Ids,
    /// What their column is called. In a two-mode graph, that can tell their side.
    pub id_name: String,
    /// Names, and cells as they would be written. An empty one is missing.
    pub columns: Vec<(String, Ids)>,
}

#[derive(Clone, Debug)]
pub struct FeatureEntries {
    pub rows: Rows,
    pub names: Ids,
    /// A row, an index among `names`, and a value.
    pub entries: Vec<(u32, u32, f64)>,
}

#[derive(Clone, Debug)]
pub enum Rows {
    /// So many: one for each listed node, or else for each row of the first table; or else the ids are row numbers.
    Counted(usize),
    Named(Ids),
}

fn check_length(what: &str, found: usize, expected: usize, noun: &str) -> Result<()> {
    let problem = || format!("{what} has {} for {}", count(found, "value"), count(expected, noun));
    if found == expected {
        Ok(())
    } else {
        Err(Error::input(problem(), format!("Give one for each {noun}.")))
    }
}

fn outside(what: &str) -> Error {
    Error::input(format!("{what} that is not there"), "Check the indices against the sizes.")
}

impl Tables {
    pub fn read(&self, settings: &ReadSettings) -> Result<Reading> {
        let mut builder = GraphBuilder::new(&settings.build);
        for (index, id) in (0..).zip(self.listed.iter()) {
            if builder.node(id, Source::Graph)? != index {
                let problem = format!("two nodes have the id {}", quoted(id.trim()));
                return Err(Error::input(
                    problem,
                    "Ids are compared as trimmed text. Give each node its own.",
                ));
            }
        }
        builder.distance_column.clone_from(&self.distance_column);
        let sides = self.add_edges(settings, &mut builder)?;
        let mut order: Vec<NodeId> = (0..self.listed.len() as NodeId).collect();
        for table in &self.node_tables {
            let side = KnownIds { has: &|_| false, two_mode: builder.two_mode.as_ref() }
                .side_named(&table.id_name);
            let has_borrowed_prefixes = side.and_then(|side| builder.add_prefixes(side)).is_some();
            let ids = on_their_side(&table.ids, &table.id_name, &builder)
                .map_err(|error| error.about("the node table"))?;
            let nodes = table.add(&ids, &mut builder)?;
            if has_borrowed_prefixes {
                builder.drop_prefixes();
            }
            order = if order.is_empty() { nodes } else { order };
        }
        if !self.node_tables.is_empty() {
            builder.join(Source::NodeTable).map_err(|error| error.about("the node table"))?;
        }
        if let Some(features) = &self.features {
            let table = self
                .node_tables
                .iter()
                .find(|table| matches!(&features.rows, Rows::Named(ids) if *ids == table.ids));
            features
                .add(&order, table.map_or("", |table| &table.id_name), &mut builder)
                .map_err(|error| error.about("the features"))?;
        }
        for SquareMatrix { name, kind, rows, values } in &self.matrices {
            let add = |builder: &mut GraphBuilder| {
                if !values.is_square() || values.len() < 4 {
                    return Err(Matrix::not_square(values.nrows() as u64, values.ncols() as u64));
                }
                let nodes = rows.nodes(&order, Source::Matrix, builder)?;
                check_length("the index", nodes.len(), values.nrows(), "row")?;
                check_distinct(nodes.iter().map(|&node| builder.ids().get(node)))?;
                Matrix::new(name, *kind, values, nodes, builder.ids())
            };
            let matrix = add(&mut builder).map_err(|error| error.about(name))?;
            builder.matrices.push(matrix);
        }
        let mut graph = builder.finish(&settings.build)?;
        let listed: Vec<NodeId> =
            self.listed.iter().filter_map(|id| graph.ids.find(id.trim())).collect();
        if let Some((names, marks)) = &self.markers {
            if marks
                .iter()
                .any(|&[row, name]| row as usize >= listed.len() || name as usize >= names.len())
            {
                return Err(outside("a marker has a node or a name"));
            }
            graph.set_markers(names, marks.iter().map(|&[row, name]| (listed[row as usize], name)));
        }
        let mut is_listed = vec![false; graph.node_count()];
        listed.iter().for_each(|&node| is_listed[node as usize] = true);
        graph.input_order.retain(|&node| !is_listed[node as usize]);
        graph.input_order.splice(..0, listed);
        let summary =
            |phrase| FileSummary { path: EDGES_IN_MEMORY.into(), understood: vec![phrase] };
        Ok(Reading { graph, files: Vec::from_iter(sides.map(summary)) })
    }

    /// Says so if they join two kinds of node.
    fn add_edges(
        &self,
        settings: &ReadSettings,
        builder: &mut GraphBuilder,
    ) -> Result<Option<Message>> {
        let has_columns = matches!(self.ends, Ends::Ids(_));
        if settings.two_mode == Some(true) && !has_columns {
            return Err(Error::input(
                message![Setting::TwoMode, ": this graph's edges are not in two columns"],
                "Give them as a frame, or as a list of pairs.",
            ));
        }
        let names = self.end_names.as_ref().map(|names| names.each_ref().map(String::as_str));
        let mut sides =
            SideFinder::new(names, if has_columns { settings.two_mode } else { Some(false) });
        let prefixes = sides.prefixes();
        let edges = match &self.ends {
            Ends::Places(pairs) => pairs.len(),
            Ends::Ids([from, to]) => {
                check_length("target", to.len(), from.len(), "edge").map(|()| to.len())?
            }
        };
        let weights = self.weights.as_ref().filter(|_| !settings.unweighted);
        check_length("weight", weights.map_or(edges, Vec::len), edges, "edge")?;
        check_length("layer", self.layers.as_ref().map_or(edges, Ids::len), edges, "edge")?;
        for edge in 0..edges {
            let mut add = || {
                let ends = match &self.ends {
                    Ends::Places(all)
                        if all[edge].iter().all(|&node| (node as usize) < self.listed.len()) =>
                    {
                        all[edge]
                    }
                    Ends::Places(_) => return Err(outside("it names a node")),
                    Ends::Ids(columns) => {
                        let [from, to] = [0, 1].map(|side| {
                            let id = columns[side].get(edge as u32);
                            GraphBuilder::check_id(id.trim())?;
                            builder.node(&prefixes.id(side, id), Source::Graph)
                        });
                        [from?, to?]
                    }
                };
                let layer = self
                    .layers
                    .as_ref()
                    .map_or(Ok(0), |layers| builder.rows.layer(layers.get(edge as u32)))?;
                builder.edge(
                    ends,
                    weights.map(|weights| weights[edge]),
                    EdgeKind { layer, is_mutual: self.is_mutual },
                )?;
                Ok(ends)
            };
            let ends = add().map_err(|error| error.about(format!("edge {edge}")))?;
            sides.see(&[ends]);
        }
        if self.is_matrix {
            builder.settle_matrix_weights();
        }
        sides.finish(builder)
    }
}

/// A table's ids, with the prefix of their side if the graph's have one.
fn on_their_side<'a>(ids: &'a Ids, name: &str, builder: &GraphBuilder) -> Result<Cow<'a, Ids>> {
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    let prefixed = |side: String| {
        Cow::Owned(ids.iter().map(|id| TwoMode::prefixed(&side, id.trim())).collect())
    };
    Ok(known.prefix_for(name, ids.iter(), true)?.map_or(Cow::Borrowed(ids), prefixed))
}

impl NodeTable {
    /// Returns the node of each row.
    fn add(&self, ids: &Ids, builder: &mut GraphBuilder) -> Result<Vec<NodeId>> {
        let mut columns = Vec::new();
        for (name, cells) in &self.columns {
            check_length(&quoted(name), cells.len(), ids.len(), "node")?;
            columns
                .push((builder.table.add_column(name, DecimalHint::Given(Decimal::Point)), cells));
        }
        let add = |row: u32| {
            let added = add_row(
                ids.get(row),
                columns.iter().map(|&(column, cells)| (column, cells.get(row))),
                builder,
            );
            added.map_err(|error| error.about(format!("row {row} of the node table")))
        };
        let nodes = (0..ids.len() as u32).map(add).collect::<Result<_>>()?;
        builder.settle_columns().map(|()| nodes)
    }
}

impl Rows {
    fn nodes(
        &self,
        order: &[NodeId],
        source: Source,
        builder: &mut GraphBuilder,
    ) -> Result<Vec<NodeId>> {
        match self {
            Self::Counted(rows) => nodes_of_rows(*rows, order, builder),
            Self::Named(ids) => ids.iter().map(|id| builder.node(id, source)).collect(),
        }
    }
}

fn nodes_of_rows(rows: usize, order: &[NodeId], builder: &mut GraphBuilder) -> Result<Vec<NodeId>> {
    if builder.ids().is_empty() {
        return Ok((0..builder.numbered_nodes(0, rows as u64)? as NodeId).collect());
    }
    if order.is_empty() {
        let shape = MatrixShape { rows: rows as u64, columns: 0, first_number: 0 };
        return Ok(match_to_nodes(shape, Some(FeatureRows::Id), builder)?.0);
    }
    if rows != order.len() {
        let problem =
            format!("there are {} for {}", count(rows, "row"), count(order.len(), "node"));
        return Err(Error::input(problem, "Give one row for each node, in the nodes' order."));
    }
    Ok(order.to_vec())
}

impl FeatureEntries {
    fn add(&self, order: &[NodeId], id_name: &str, builder: &mut GraphBuilder) -> Result<()> {
        let rows = match &self.rows {
            Rows::Named(ids) => &Rows::Named(on_their_side(ids, id_name, builder)?.into_owned()),
            counted => counted,
        };
        let nodes = rows.nodes(order, Source::Features, builder)?;
        nodes.iter().for_each(|&node| builder.name_in(node, Source::Features));
        for &(row, name, value) in self.entries.iter().filter(|entry| entry.2 != 0.0) {
            let node = nodes.get(row as usize).filter(|_| (name as usize) < self.names.len());
            let node = *node.ok_or_else(|| outside("an entry names a row or a column"))?;
            let name = builder.feature_name(self.names.get(name).trim());
            builder
                .feature(node, name, value)
                .map_err(|error| error.about(format!("row {row}")))?;
        }
        builder.join(Source::Features)
    }
}
