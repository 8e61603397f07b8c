//! Finds the ids of a data frame's or an array's rows. Python describes what it holds, and is told
//! where the ids are. The first that fits is taken: a column that is named as the ids; for features,
//! the node table's index; a named index or a first column that holds the graph's ids, and then any
//! other; and last the rows' order or numbers.

use hashbrown::HashSet;

use super::matrix::rows::{RowMatch, match_rows, no_match, number};
use super::matrix::{FeatureRows, MatrixShape};
use super::table::{are_distinct, names};
use crate::error::Error;
use crate::graph::{GraphBuilder, Ids, LEAST_RIVAL_ROWS, two_id_columns};
use crate::message::{Message, Setting, message};
use crate::words::{count, quoted, quoted_list};

/// So many first rows rule out most columns as ids.
const HEAD_ROWS: usize = 1000;

/// A frame, or an array, which has neither column names nor an index.
pub struct Frame<'a, E> {
    pub rows: usize,
    pub names: Vec<String>,
    /// `None` for an index that merely counts the rows.
    pub index: Option<Ids>,
    pub index_name: Option<String>,
    /// Fetches so many first cells of a column, trimmed. Most columns are never needed whole.
    pub cells: &'a dyn Fn(usize, usize) -> Result<Ids, E>,
}

/// Where the rows' ids are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdSource {
    Column(usize),
    /// A column, in a frame whose rows are an id, a feature and a value.
    Entries(usize),
    Index,
    /// The node table has them, row for row.
    NodeTable,
    /// The graph lists them in this order.
    Graph,
    /// They count up from this one.
    Numbers(u64),
}

/// How a graph in memory gives its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphNodes {
    /// Only its edges name them.
    Unlisted,
    Listed,
    /// They are a matrix's rows, and have no ids but their numbers.
    Numbered,
}

/// One way to read the rows' ids.
struct Candidate {
    source: IdSource,
    ids: Ids,
}

/// Takes the inputs in turn: the node table, the features, then the square matrices.
pub struct RowMatcher {
    graph_nodes: GraphNodes,
    /// In the graph's order, if it lists them.
    graph_ids: Ids,
    graph_set: HashSet<String>,
    /// The ids of the node table's rows, and of the inputs after it.
    table_ids: Option<Ids>,
    later_ids: Vec<Ids>,
    id_column: Option<String>,
    feature_rows: Option<FeatureRows>,
    /// What was decided without the user's word.
    pub notes: Vec<String>,
}

/// The column of ids that the user, or else its name, points out.
pub fn declared_column(names: &[String], id_column: Option<&str>) -> Option<usize> {
    id_column.and_then(|wanted| find_column(names, wanted)).or_else(|| names::id(names))
}

/// Exactly, or else in any case.
fn find_column(names: &[String], wanted: &str) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase()))
}

fn numbers(first: u64, rows: usize) -> Ids {
    (first..).take(rows).map(|id| id.to_string()).collect()
}

impl<E> Frame<'_, E> {
    fn column(&self, column: usize) -> Result<Candidate, E> {
        Ok(Candidate { source: IdSource::Column(column), ids: (self.cells)(column, self.rows)? })
    }

    /// The column, if no two of its cells are equal.
    fn distinct_column(&self, column: usize) -> Result<Option<Candidate>, E> {
        if !are_distinct((self.cells)(column, HEAD_ROWS)?.iter()) {
            return Ok(None);
        }
        Ok(Some(self.column(column)?).filter(|candidate| are_distinct(candidate.ids.iter())))
    }

    fn index(&self) -> Candidate {
        match &self.index {
            Some(index) => Candidate { source: IdSource::Index, ids: index.clone() },
            None => Candidate { source: IdSource::Numbers(0), ids: numbers(0, self.rows) },
        }
    }

    fn describe(&self, source: IdSource) -> String {
        match source {
            IdSource::Column(column) | IdSource::Entries(column) => {
                format!("its column {}", quoted(&self.names[column]))
            }
            IdSource::Index | IdSource::Numbers(_) => "its index".to_owned(),
            IdSource::NodeTable | IdSource::Graph => "their order".to_owned(),
        }
    }
}

impl RowMatcher {
    pub fn new(
        graph_ids: Ids,
        graph_nodes: GraphNodes,
        id_column: Option<String>,
        feature_rows: Option<FeatureRows>,
    ) -> Self {
        Self {
            graph_nodes,
            graph_set: graph_ids.iter().map(str::to_owned).collect(),
            graph_ids,
            table_ids: None,
            later_ids: Vec::new(),
            id_column,
            feature_rows,
            notes: Vec::new(),
        }
    }

    pub fn node_table<E: From<Error>>(&mut self, frame: &Frame<'_, E>) -> Result<IdSource, E> {
        let wanted = self.id_column.as_deref();
        let found = if let Some(name) = wanted
            && find_column(&frame.names, name).is_none()
        {
            if frame.index_name.as_deref() != wanted {
                let problem = message![Setting::IdColumn, ": nodes has no ", quoted(name)];
                let remedy = format!("It has {}.", quoted_list(&frame.names, 30));
                return Err(Error::input(problem, remedy).into());
            }
            frame.index()
        } else if let Some(column) = declared_column(&frame.names, wanted) {
            let found = frame.column(column)?;
            let least = self.overlap(&found.ids).max(LEAST_RIVAL_ROWS);
            let rivals = if wanted.is_some() {
                Vec::new()
            } else {
                self.columns_of_ids(frame, frame.names.len(), least)?
            };
            if let Some(Candidate { source: IdSource::Column(rival), .. }) =
                rivals.into_iter().find(|rival| rival.ids != found.ids)
            {
                if self.overlap(&found.ids) > 0 {
                    return Err(two_id_columns(&frame.names[column], &frame.names[rival])
                        .about("nodes")
                        .into());
                }
                self.notes.push(format!(
                    "nodes: the ids are {}",
                    frame.describe(IdSource::Column(rival))
                ));
                frame.column(rival)?
            } else {
                found
            }
        } else if let Some(found) = self.by_content(frame, frame.names.len(), "nodes")? {
            found
        } else if self.takes_foreign_index(frame) {
            frame.index()
        } else {
            self.without_ids(frame.rows, true).map_err(|error| error.about("nodes"))?
        };
        self.check_base(&found)?;
        self.table_ids = Some(found.ids);
        Ok(found.source)
    }

    /// `has_table_index`: its index equals the node table's.
    pub fn features<E: From<Error>>(
        &mut self,
        frame: &Frame<'_, E>,
        has_table_index: bool,
    ) -> Result<IdSource, E> {
        if let Some(column) = declared_column(&frame.names, self.id_column.as_deref()) {
            if frame.names.len() <= 3 && find_column(&frame.names, "feature").is_some() {
                let ids = frame.column(column)?.ids;
                return Ok(self.accept(Candidate { source: IdSource::Entries(column), ids })?);
            }
            // A bag of words can have a column "node" or "id".
            if let Some(found) = frame.distinct_column(column)? {
                return Ok(self.accept(found)?);
            }
        }
        let has_columns = !frame.names.is_empty();
        // An index that merely counts the rows yields to the user's word.
        let is_overruled = frame.index.is_none() && self.feature_rows == Some(FeatureRows::Id);
        let is_aligned = has_table_index && has_columns && !is_overruled;
        if is_aligned && self.columns_of_ids(frame, 1, 1)?.is_empty() {
            return Ok(IdSource::NodeTable);
        }
        let found = if has_columns && let Some(found) = self.by_content(frame, 1, "features")? {
            found
        } else if self.takes_foreign_index(frame) {
            frame.index()
        } else {
            self.without_ids(frame.rows, false).map_err(|error| error.about("features"))?
        };
        Ok(self.accept(found)?)
    }

    /// A kernel or dissimilarities.
    pub fn square_matrix<E>(
        &mut self,
        frame: &Frame<'_, E>,
        name: &str,
    ) -> Result<IdSource, Error> {
        let found = match frame.index {
            Some(_) => frame.index(),
            None => self.without_ids(frame.rows, false).map_err(|error| error.about(name))?,
        };
        self.accept(found)
    }

    fn accept(&mut self, found: Candidate) -> Result<IdSource, Error> {
        self.check_base(&found)?;
        self.later_ids.push(found.ids);
        Ok(found.source)
    }

    /// Ids from 1 beside a matrix's rows from 0 would join well, and each to the wrong node.
    fn check_base(&self, found: &Candidate) -> Result<(), Error> {
        let rows = self.graph_ids.len();
        if self.graph_nodes != GraphNodes::Numbered || found.ids.len() != rows {
            return Ok(());
        }
        let numbers: Vec<u64> = found.ids.iter().map_while(number).collect();
        let span = (numbers.iter().min(), numbers.iter().max());
        if numbers.len() == rows && span == (Some(&1), Some(&(rows as u64))) {
            let problem = "a table's ids count from 1, but the graph's rows from 0";
            return Err(Error::input(problem, "Take 1 off its ids."));
        }
        Ok(())
    }

    /// An index of other ids than the graph's is still meant as ids. The join then shows both.
    fn takes_foreign_index<E>(&self, frame: &Frame<'_, E>) -> bool {
        frame.index.is_some() && self.graph_nodes != GraphNodes::Numbered
    }

    /// How many of the graph's ids these are; 0 if they are too few to be meant as ids.
    fn overlap(&self, ids: &Ids) -> usize {
        let shared: HashSet<&str> = ids.iter().filter(|&id| self.graph_set.contains(id)).collect();
        if 2 * shared.len() > ids.len().min(self.graph_set.len()) { shared.len() } else { 0 }
    }

    /// Those of the first `columns` that hold at least `least` of the graph's ids, each once.
    fn columns_of_ids<E>(
        &self,
        frame: &Frame<'_, E>,
        columns: usize,
        least: usize,
    ) -> Result<Vec<Candidate>, E> {
        let mut found = Vec::new();
        for column in 0..columns {
            let candidate = frame.distinct_column(column)?;
            found.extend(candidate.filter(|candidate| self.overlap(&candidate.ids) >= least));
        }
        Ok(found)
    }

    /// The index, or the one of the first `columns`, that holds the graph's ids.
    fn by_content<E: From<Error>>(
        &mut self,
        frame: &Frame<'_, E>,
        columns: usize,
        what: &str,
    ) -> Result<Option<Candidate>, E> {
        let index = frame.index();
        let index_overlap = self.overlap(&index.ids);
        let is_named_for_ids = frame.index_name.is_some() && index_overlap > 0;
        if frame.index.is_some() && (self.graph_ids.is_empty() || is_named_for_ids) {
            return Ok(Some(index));
        }
        // Beside a matrix of as many rows, only a reordering of its row numbers could be ids.
        let is_parallel =
            self.graph_nodes == GraphNodes::Numbered && self.graph_ids.len() == frame.rows;
        let least = if is_parallel { frame.rows } else { 1 };
        let mut candidates = self.columns_of_ids(frame, columns, least)?;
        let leads = candidates.first().is_some_and(|first| first.source == IdSource::Column(0));
        if leads && !is_parallel {
            // As in a file, the first column goes before the row numbers that a sort leaves.
            candidates.truncate(1);
        } else {
            let best = candidates.iter().map(|column| self.overlap(&column.ids)).max();
            if index_overlap >= best.unwrap_or(least) && (best.is_some() || frame.index.is_some()) {
                candidates.push(index);
            }
        }
        if is_parallel && !candidates.is_empty() {
            candidates.push(Candidate { source: IdSource::Graph, ids: self.graph_ids.clone() });
        }

        let mut candidates = candidates.into_iter();
        let Some(first) = candidates.next() else { return Ok(None) };
        let source = frame.describe(first.source);
        if let Some(other) = candidates.find(|other| other.ids != first.ids) {
            let other = frame.describe(other.source);
            let problem = format!("{what}: the rows could go by {source}, or by {other}");
            return Err(Error::input(problem, name_the_ids()).into());
        }
        self.notes.push(format!("{what}: the ids are {source}"));
        Ok(Some(first))
    }

    /// Rows without ids go by the rule for a matrix's file.
    fn without_ids(&self, rows: usize, is_node_table: bool) -> Result<Candidate, Error> {
        GraphBuilder::check_declared(rows as u64)?;
        let is_listed = self.graph_nodes != GraphNodes::Unlisted && !self.graph_ids.is_empty();
        let listed = is_listed.then_some(&self.graph_ids);
        let orders = [(IdSource::NodeTable, self.table_ids.as_ref()), (IdSource::Graph, listed)];
        let (sources, lists): (Vec<IdSource>, Vec<&Ids>) =
            orders.into_iter().filter_map(|(source, ids)| Some((source, ids?))).unzip();
        let known = || {
            let others = self.table_ids.iter().chain(&self.later_ids);
            self.graph_ids.iter().chain(others.flat_map(Ids::iter))
        };
        let by_numbers =
            |first| Candidate { source: IdSource::Numbers(first), ids: numbers(first, rows) };

        // A graph that lists its nodes gains none from spare rows, unless the user says so.
        let must_fit_a_list = is_listed && self.feature_rows != Some(FeatureRows::Id);
        if must_fit_a_list && lists.iter().all(|list| list.len() != rows) {
            let (rows, nodes) = (count(rows, "row"), count(self.graph_ids.len(), "node"));
            let remedy = "Give one row for each node, in the nodes' order, or a frame with ids.";
            return Err(Error::input(format!("there are {rows} for {nodes}"), remedy));
        }
        let shape = MatrixShape { rows: rows as u64, columns: 0, first_number: 0 };
        // `feature_rows` cannot ask a node table to follow itself.
        let chosen = self.feature_rows.filter(|_| !is_node_table || is_listed);
        match match_rows(shape, chosen, known(), &lists)? {
            Some(RowMatch::Numbers { first }) => Ok(by_numbers(first)),
            Some(RowMatch::Order { list }) => {
                Ok(Candidate { source: sources[list], ids: lists[list].clone() })
            }
            // A node table may leave nodes out. Its rows count from 0 if the graph's ids do.
            None if is_node_table && self.graph_set.contains("0") => Ok(by_numbers(0)),
            None if is_node_table => {
                Err(Error::input("no column or index holds the graph's ids", name_the_ids()))
            }
            None => Err(no_match(rows as u64, known().collect::<HashSet<_>>().len())),
        }
    }
}

fn name_the_ids() -> Message {
    let index = r#", or the index with rename_axis("id")."#;
    message!["Name the column of ids with ", Setting::IdColumn, index]
}
