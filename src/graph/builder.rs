//! Collects rows from any reader, and cleans them into a [`Graph`].

use serde::{Deserialize, Serialize};

use super::distances;
use super::edge_rows::{EdgeRows, outward_weights};
use super::{
    Attributes, ColumnSettings, EdgeKind, Graph, Ids, Interner, Join, MAX_EDGES, MAX_NODES, Matrix,
    RawTable, TwoMode, features, schema,
};
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::quoted;

/// The most memory that reading takes for a node with a short id.
const NODE_BYTES: u64 = 128;

/// The same for an edge's row or a feature's value, as lists grow and are sorted.
const ENTRY_BYTES: usize = 40;

/// In fewer rows, any small numbers can happen to be the ids in another order.
pub const LEAST_RIVAL_ROWS: usize = 8;

/// What a repeated edge without a weight means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    #[default]
    Once,
    /// The edge weighs as much as it has rows.
    Count,
}

/// What to do with an edge whose weight is below 0, such as a correlation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Negative {
    Drop,
    /// It links as strongly as its opposite would.
    Absolute,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildSettings {
    pub directed: bool,
    pub repeats: Repeats,
    /// Without it, a negative weight is an error.
    pub negative: Option<Negative>,
    /// Whether the weights are distances. Without it, weights that plainly are stop the run.
    pub distances: Option<bool>,
    /// Each as `friend=2`.
    pub layer_weight: Vec<String>,
    #[serde(flatten)]
    pub columns: ColumnSettings,
}

/// Where a node was named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The graph file.
    Graph = 1,
    NodeTable = 2,
    Features = 4,
    Matrix = 8,
}

/// What cleaning changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cleaning {
    pub edge_rows: usize,
    pub merged_repeats: usize,
    pub dropped_loops: usize,
    pub dropped_zero_weights: usize,
    pub dropped_negative_weights: usize,
    pub node_table_join: Option<Join>,
    pub features_join: Option<Join>,
}

/// Until [`Self::finish`], nodes are numbered in order of first appearance.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    ids: Interner,
    /// For each node, the sum of the sources that name it.
    pub(super) sources: Vec<u8>,
    table_order: Vec<u32>,
    pub rows: EdgeRows,
    pub matrices: Vec<Matrix>,
    pub table: RawTable,
    /// The graph file lists its nodes, in an order that a feature matrix may follow.
    pub graph_lists_nodes: bool,
    /// With a side for each node that the graph file names.
    pub two_mode: Option<TwoMode>,
    /// The name of the edges' column that is called a distance, and whether it gave their weights.
    pub distance_column: Option<(String, bool)>,
    negative: Option<Negative>,
    has_distances: bool,
    has_weighted_loop: bool,
    pub(super) column_settings: ColumnSettings,
    feature_names: Interner,
    features: Vec<(u32, u32, f32)>,
    cleaning: Cleaning,
    held_bytes: u64,
}

impl GraphBuilder {
    /// Stops before what has been read outgrows the memory. A small archive can hold any number of rows.
    #[inline]
    pub(super) fn hold(&mut self, bytes: usize) -> Result<()> {
        const STEP: u64 = 1 << 25;
        let steps = self.held_bytes / STEP;
        self.held_bytes += bytes as u64;
        if self.held_bytes / STEP == steps {
            return Ok(());
        }
        let remedy = "Take a sample of the rows, or a machine with more memory.";
        crate::machine::check_memory(self.held_bytes + STEP, remedy)
            .map_err(|error| error.of_input().about("up to this row"))
    }

    pub fn new(settings: &BuildSettings) -> Self {
        Self {
            negative: settings.negative,
            has_distances: settings.distances == Some(true),
            column_settings: settings.columns.clone(),
            ..Self::default()
        }
    }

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
    pub fn check_weight(weight: f64, negative: Option<Negative>) -> Result<()> {
        if !weight.is_finite() {
            return Err(Error::input(
                format!("the weight {weight} is not finite"),
                message!["Correct the row, or pass ", Setting::Unweighted, "."],
            ));
        }
        if weight >= 0.0 || negative.is_some() {
            return Ok(());
        }
        Err(Error::input(
            format!("the weight {weight} is negative"),
            message![
                "Pass ",
                Setting::Negative.set_to("drop"),
                " to keep only the positive edges, or ",
                Setting::Negative.set_to("absolute"),
                " if opposites belong together."
            ],
        ))
    }

    /// The number of the node with this id, which is trimmed.
    #[inline]
    pub fn node(&mut self, id: &str, source: Source) -> Result<u32> {
        let id = id.trim();
        let node = match self.ids.find(id) {
            Some(node) => node,
            None => {
                Self::check_id(id)?;
                check_count("nodes", self.sources.len() + 1, MAX_NODES)?;
                self.hold(NODE_BYTES as usize + 2 * id.len())?;
                self.sources.push(0);
                self.ids.intern(id)
            }
        };
        self.name_in(node, source);
        Ok(node)
    }

    /// As [`Self::node`], for many trimmed ids of the graph file, which is read first.
    pub fn graph_nodes(&mut self, ids: &Ids) -> Result<Vec<u32>> {
        let found = self.ids.find_all(ids).into_iter().zip(0..);
        found
            .map(|(node, at)| node.map_or_else(|| self.node(ids.get(at), Source::Graph), Ok))
            .collect()
    }

    /// Records that `source` names a node.
    #[inline]
    pub fn name_in(&mut self, node: u32, source: Source) {
        let sources = &mut self.sources[node as usize];
        if source == Source::NodeTable && *sources & source as u8 == 0 {
            self.table_order.push(node);
        }
        *sources |= source as u8;
    }

    /// Refuses a number of nodes that a header declares, before anything is allocated for them.
    pub fn check_declared(nodes: u64) -> Result<()> {
        let about =
            |error: Error| error.of_input().about(format!("the file declares {nodes} nodes"));
        check_count("nodes", nodes.try_into().unwrap_or(usize::MAX), MAX_NODES).map_err(about)?;
        crate::machine::check_memory(nodes * NODE_BYTES, "Check that this is the right file.")
            .map_err(about)
    }

    /// Makes the graph's first nodes, whose ids count up from `first`. Returns how many.
    pub fn numbered_nodes(&mut self, first: u64, count: u64) -> Result<usize> {
        Self::check_declared(count)?;
        (first..first + count)
            .try_for_each(|id| self.node(&id.to_string(), Source::Graph).map(drop))?;
        Ok(count as usize)
    }

    /// Gives the nodes new ids, in their order. False, with no change, unless each gets its own.
    pub fn rename_nodes(&mut self, names: &Ids) -> bool {
        let mut ids = Interner::default();
        for name in names.iter().map(str::trim).filter(|name| Self::check_id(name).is_ok()) {
            ids.intern(name);
        }
        let fits = names.len() == self.sources.len() && ids.texts().len() == names.len();
        if fits {
            self.ids = ids;
        }
        fits
    }

    /// Names the nodes by a column, which then holds nothing new. See [`Self::rename_nodes`].
    pub fn use_column_as_ids(&mut self, column: usize) -> bool {
        let is_renamed = self.rename_nodes(&self.table.cell_texts(column));
        if is_renamed {
            self.table.remove_column(column);
        }
        is_renamed
    }

    /// The nodes that the node table has named so far.
    pub fn listed_count(&self) -> usize {
        self.table_order.len()
    }

    /// The nodes in the order of the node table, or else of a graph file that lists them.
    pub fn listed_nodes(&self) -> Option<Vec<u32>> {
        match self.table_order.is_empty() {
            true => self.graph_lists_nodes.then(|| (0..self.sources.len() as u32).collect()),
            false => Some(self.table_order.clone()),
        }
    }

    /// A matrix's repeated entries add up, as in scipy. See also [`Self::merge_mirror_images`].
    pub fn settle_matrix_weights(&mut self) {
        self.cleaning.edge_rows -= self.rows.add_up_repeats();
        self.merge_mirror_images();
    }

    /// Weights that are all 1 are none, and where each edge is given from both ends, it counts once.
    pub fn merge_mirror_images(&mut self) {
        self.cleaning.edge_rows -= self.rows.settle_matrix_weights();
    }

    /// Those that were dropped count too.
    pub fn edge_rows(&self) -> usize {
        self.cleaning.edge_rows
    }

    /// Refuses a node table in which one of the other `columns` fits the graph's ids as well as
    /// the one that was `chosen`, and gives the rows to other nodes.
    pub fn check_rival_ids(
        &self,
        chosen: &str,
        columns: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let is_in_graph = |node: u32| self.sources[node as usize] & Source::Graph as u8 != 0;
        let matched = self.table_order.iter().filter(|&&node| is_in_graph(node)).count();
        for raw in columns.map(|column| &self.table.columns[column]) {
            let texts = raw.texts.texts();
            if texts.len() != self.table_order.len() || matched < LEAST_RIVAL_ROWS {
                continue;
            }
            let mut misses = texts.iter().filter(|text| !self.find(text).is_some_and(is_in_graph));
            let differs = |&node: &u32| texts.get(raw.cells[node as usize]) != self.ids().get(node);
            if misses.nth(texts.len() - matched).is_none() && self.table_order.iter().any(differs) {
                return Err(two_id_columns(chosen, &raw.name));
            }
        }
        Ok(())
    }

    pub fn is_weighted(&self) -> bool {
        !self.rows.weights.is_empty()
    }

    pub fn has_features(&self) -> bool {
        !self.features.is_empty()
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.ids.find(id.trim())
    }

    pub fn ids(&self) -> &Ids {
        self.ids.texts()
    }

    /// The edges so far, loops and zero weights apart.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.rows.ends
    }

    /// Adds an edge. Among edges with weights, one without weighs 1.
    #[inline]
    pub fn edge(&mut self, ends: [u32; 2], weight: Option<f64>, kind: EdgeKind) -> Result<()> {
        weight.map_or(Ok(()), |weight| Self::check_weight(weight, self.negative))?;
        self.cleaning.edge_rows += 1;
        if ends[0] == ends[1] {
            self.cleaning.dropped_loops += 1;
            self.has_weighted_loop |= weight != Some(0.0);
        } else if weight == Some(0.0) && !self.has_distances {
            self.cleaning.dropped_zero_weights += 1;
        } else if self.negative == Some(Negative::Drop) && weight.is_some_and(|weight| weight < 0.0)
        {
            self.cleaning.dropped_negative_weights += 1;
        } else {
            check_count("edges", self.rows.ends.len() + 1, MAX_EDGES)?;
            self.hold(ENTRY_BYTES)?;
            self.rows.push(ends, weight.map(f64::abs), kind);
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
            self.hold(ENTRY_BYTES)?;
            self.features.push((node, feature, narrow));
        }
        Ok(())
    }

    /// Counts how the ids of a second file met the graph's, and stops if hardly any did.
    pub fn join(&mut self, source: Source) -> Result<()> {
        let (graph, file) = (Source::Graph as u8, source as u8);
        if self.sources.iter().all(|by| by & graph == 0) {
            return Ok(());
        }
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
        self.settle_columns()?;
        self.table.check_size(self.sources.len())?;
        let (ids, ranks) = self.ids.into_sorted();
        let unlisted = |node: &u32| self.sources[*node as usize] & Source::NodeTable as u8 == 0;
        let order = self.table_order.into_iter();
        let order = order.chain((0..ids.len() as u32).filter(unlisted));
        let input_order = order.map(|node| ranks[node as usize]).collect();

        self.rows.renumber(&ranks);
        if self.has_distances {
            if self.rows.weights.is_empty() {
                let problem =
                    message![Setting::Distances, ": no weights were read that could be distances"];
                return Err(Error::input(
                    problem,
                    message!["Name their column with ", Setting::WeightColumn, "."],
                ));
            }
            self.rows.keep_nearest(ids.len());
        }
        let rows = self.rows.ends.len();
        if settings.repeats == Repeats::Count {
            self.rows.weights.resize(rows, 1.0);
        }
        let layers = self.rows.layers(&ids, settings.directed)?;
        let directions =
            settings.directed.then(|| self.rows.by_direction(&ids, |_| true)).transpose()?;
        let links = self.rows.into_links(&ids)?;
        self.cleaning.merged_repeats = rows - links.edge_count();
        let is_full = 4 * links.edge_count() >= ids.len() * ids.len().saturating_sub(1);
        match self.distance_column {
            _ if settings.distances.is_some() => {}
            // Without its distances, a list of all pairs says nothing.
            Some((name, is_used))
                if is_used || is_full && links.weights().is_none() && ids.len() > 3 =>
            {
                return Err(distances::question(&format!(
                    "their column is called {}",
                    quoted(&name)
                )));
            }
            _ if !self.has_weighted_loop && links.is_metric() => {
                return Err(distances::question(
                    "all pairs have one, and they obey the triangle inequality",
                ));
            }
            _ => {}
        }
        let matrices = self.matrices.into_iter().map(|matrix| matrix.renumbered(&ranks, &ids));
        let matrices = matrices.collect::<Result<_>>()?;

        self.table.renumber(&ranks);
        let fitted = schema::fit(self.table, &links, &settings.columns)?;
        let features = features::merge(self.feature_names, self.features, &ranks);
        let is_described = |node: usize| self.sources[node] != Source::Graph as u8;
        let mut graph = Graph {
            two_mode: self.two_mode.map(|two_mode| two_mode.completed(&ids, &ranks, is_described)),
            ids,
            input_order,
            outward: directions.map(|directions| outward_weights(&links, &directions)),
            links,
            layers,
            layer_weights: Vec::new(),
            matrices,
            attributes: Attributes {
                schema: fitted.schema,
                values: fitted.values,
                texts: fitted.texts,
                features,
                block: None,
                markers: None,
                name_column: fitted.name_column,
            },
            labels: fitted.labels,
            known: fitted.known,
            cleaning: self.cleaning,
        };
        if !fitted.identifiers.is_empty() {
            graph.link_by(&fitted.identifiers)?;
        }
        if let given @ [_, ..] = &graph.applicable_layer_weights(settings)[..] {
            let given = graph.given_layer_weights(given)?;
            graph.weigh_layers(given.into_iter().map(|weight| weight.unwrap_or(1.0)).collect())?;
        }
        Ok(graph)
    }
}

pub fn two_id_columns(chosen: &str, rival: &str) -> Error {
    let (first, second) = (Setting::IdColumn.set_to(chosen), Setting::IdColumn.set_to(rival));
    Error::input(
        format!(
            "the column {} fits the graph's ids at least as well as {}, and gives the rows to other nodes",
            quoted(rival),
            quoted(chosen)
        ),
        message!["Say which holds the ids: ", first, " or ", second, "."],
    )
}

#[inline]
fn check_count(what: &str, count: usize, limit: usize) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let problem = format!("the graph has more than {limit} {what}");
    Err(Error::input(problem, "Split it, or take a sample."))
}
