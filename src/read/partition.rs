//! A class for each node, or for some: labels, known classes, or any tool's clusters.

use std::path::{Path, PathBuf};

use super::source::{self, Wanted};
use super::table::{Table, names};
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{ClassRows, Classes, Graph, Ids, Join, MISSING, NodeId, means_unknown};
use crate::message::{Message, Setting, message};
use crate::progress::Observer;
use crate::words::{count, quoted, quoted_list};

const CLUSTER_NAMES: [&str; 7] =
    ["cluster", "label", "community", "class", "modularityclass", "group", "partition"];
const CLASS_NAMES: [&str; 2] = ["class", "label"];

/// Where some nodes' classes come from.
#[derive(Clone, Debug)]
pub enum Labelling {
    /// Rows of id and class. The column of classes has this name, or else is the only one that can hold them.
    File(PathBuf, Option<String>),
    /// Ids, and the class of each.
    Pairs(Ids, Ids),
    /// A class for each node, in the input's order. An empty one is none.
    InOrder(Ids),
}

pub struct Partition {
    pub classes: Classes,
    /// The ids that the graph lacks, and their classes.
    pub absent: [Ids; 2],
}

impl Labelling {
    /// The classes that a user knows. Every id must be the graph's.
    pub(crate) fn known(&self, graph: &Graph, settings: &ReadSettings) -> Result<Classes> {
        let mut rows = ClassRows::new(graph);
        let remedy = message!["name that of the classes with ", Setting::KnownColumn];
        self.for_each(graph, settings, (&CLASS_NAMES, remedy), |id, class| {
            match means_unknown(class) || rows.add(id, class)? {
                true => Ok(()),
                false => Err(graph.lacks(id, "the graph")),
            }
        })?;
        rows.classes().unless_empty().ok_or_else(|| self.locate(no_classes()))
    }

    /// Labels or clusters, of which some may be of other nodes. `options` can name their column.
    pub(crate) fn partition(
        &self,
        graph: &Graph,
        settings: &ReadSettings,
        options: Option<Setting>,
    ) -> Result<Partition> {
        let mut rows = ClassRows::new(graph);
        let remedy = options.map_or("call that of the classes `cluster`".into(), |option| {
            message!["name that of the classes with ", option]
        });
        self.for_each(graph, settings, (&CLUSTER_NAMES, remedy), |id, class| {
            rows.add(id, class).map(drop)
        })?;
        let partition = Partition { classes: rows.classes(), absent: rows.absent };
        let matched = partition.classes.nodes().count();
        let join = Join {
            matched,
            only_in_graph: graph.node_count() - matched,
            only_in_file: partition.absent[0].len(),
        };
        let checked = join.check(partition.lacking(graph), partition.absent[0].iter());
        checked.map_err(|error| self.locate(error))?;
        if matched == 0 { Err(self.locate(no_classes())) } else { Ok(partition) }
    }

    fn locate(&self, error: Error) -> Error {
        if let Self::File(path, _) = self { error.in_file(path) } else { error }
    }

    /// In a wide table, the column of classes has one of the `usual` names; or else the `remedy` finds it.
    fn for_each(
        &self,
        graph: &Graph,
        settings: &ReadSettings,
        (usual, remedy): (&[&str], Message),
        mut add: impl FnMut(&str, &str) -> Result<()> + Send,
    ) -> Result<()> {
        let (path, column) = match self {
            Self::Pairs(ids, classes) => {
                let mut pairs = ids.iter().zip(classes.iter());
                return pairs.try_for_each(|(id, class)| add(id.trim(), class.trim()));
            }
            Self::InOrder(classes) if classes.len() == graph.node_count() => {
                let mut pairs = graph.input_order.iter().zip(classes.iter());
                return pairs.try_for_each(|(&node, class)| add(graph.ids.get(node), class.trim()));
            }
            Self::InOrder(classes) => {
                let (given, nodes) = (classes.len(), count(graph.node_count(), "node"));
                let problem = format!("the list of classes has {given} entries for {nodes}");
                return Err(Error::input(problem, "Give one for each node, or give them by id."));
            }
            Self::File(path, column) => (path, column),
        };
        let read = || {
            let (mut table, ids) = open(path, 2, graph, settings)?;
            let others = keyed::other_columns(&table, &ids);
            let named = table.header().and_then(|header| names::find(header, usual));
            let column = match (column, &others[..], named) {
                (Some(name), ..) => table.given_column("the column option", name)?,
                (None, &[column], _) | (None, _, Some(column)) => column,
                _ => {
                    return Err(Error::input(
                        "cannot tell which column holds the classes",
                        message!["Give two columns, id and class, or ", remedy, "."],
                    ));
                }
            };
            table.for_each(|row| add(&ids.id(row), row.get(column)))
        };
        read().map_err(|error| error.in_file(path))
    }
}

fn no_classes() -> Error {
    Error::input("no row gives a node a class", "Give rows of id and class.")
}

fn open(
    path: &Path,
    least_width: usize,
    graph: &Graph,
    settings: &ReadSettings,
) -> Result<(Table, keyed::IdColumn)> {
    let known =
        KnownIds { has: &|id| graph.ids.find(id).is_some(), two_mode: graph.two_mode.as_ref() };
    let bytes = source::open(path, Wanted::Other, settings.encoding)?;
    keyed::open(bytes, settings, least_width, None, None, known)
}

/// The nodes whose ids a file lists, alone or as a table's column of ids.
pub fn listed_nodes(path: &Path, graph: &Graph, observer: &dyn Observer) -> Result<Vec<NodeId>> {
    let read = || {
        let (mut table, ids) = open(path, 1, graph, &ReadSettings::default())?;
        // A mistyped first id looks just like a header.
        if let Some(header @ [name]) = table.header()
            && names::id(header).is_none()
        {
            observer.note(format!("{}: took {} for a header", path.display(), quoted(name)));
        }
        let mut nodes = Vec::new();
        table.for_each(|row| graph.node(&ids.id(row)).map(|node| nodes.push(node)))?;
        match nodes.is_empty() {
            true => Err(Error::input("the file lists no id", "Give one id on each line.")),
            false => Ok(nodes),
        }
    };
    read().map_err(|error| error.in_file(path))
}

impl Partition {
    fn lacking<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a str> + Clone {
        let nodes = graph.ids.iter().zip(&self.classes.of_nodes);
        nodes.filter(|(_, class)| **class == MISSING).map(|(id, _)| id)
    }

    /// The classes, if every node has one.
    pub fn complete(self, graph: &Graph) -> Result<Vec<u32>> {
        match self.lacking(graph).count() {
            0 => Ok(self.classes.of_nodes),
            count => Err(Error::input(
                format!(
                    "{count} of the graph's nodes have no cluster, such as {}",
                    quoted_list(self.lacking(graph), 3)
                ),
                "Give every node a row.",
            )),
        }
    }
}
