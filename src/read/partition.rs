//! A class for each node: labels, or any tool's clusters.

use std::path::Path;

use super::source::{self, Wanted};
use super::table::names;
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{Graph, Ids, Interner, Join, MISSING, category_key};
use crate::message::{Setting, message};
use crate::words::{quoted, quoted_list};

const CLASS_NAMES: [&str; 7] =
    ["cluster", "label", "community", "class", "modularityclass", "group", "partition"];

pub struct Partition {
    /// Each node's class, numbered from 0, or [`MISSING`].
    pub classes: Vec<u32>,
    pub join: Join,
}

impl Partition {
    /// Reads the classes in the column named `column`, or in the only one that can hold them.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        graph: &Graph,
        settings: &ReadSettings,
    ) -> Result<Self> {
        read(path, column, graph, settings).map_err(|error| error.in_file(path))
    }

    /// The classes, if every node has one.
    pub fn complete(self, graph: &Graph) -> Result<Vec<u32>> {
        let lacking = graph.ids.iter().zip(&self.classes).filter(|(_, class)| **class == MISSING);
        match lacking.clone().count() {
            0 => Ok(self.classes),
            count => Err(Error::input(
                format!(
                    "{count} of the graph's nodes have no cluster, such as {}",
                    quoted_list(lacking.map(|(id, _)| id), 3)
                ),
                "Give every node a row.",
            )),
        }
    }
}

fn read(
    path: &Path,
    column: Option<&str>,
    graph: &Graph,
    settings: &ReadSettings,
) -> Result<Partition> {
    let known =
        KnownIds { has: &|id| graph.ids.find(id).is_some(), two_mode: graph.two_mode.as_ref() };
    let (mut table, ids) = keyed::open(
        source::open(path, Wanted::Other, settings.encoding)?,
        settings,
        2,
        None,
        None,
        known,
    )?;
    let others = keyed::other_columns(&table, &ids);
    let named = table.header().and_then(|header| names::find(header, &CLASS_NAMES));
    let column = match (column, &others[..], named) {
        (Some(name), ..) => table.given_column("the column option", name)?,
        (None, &[column], _) | (None, _, Some(column)) => column,
        _ => {
            return Err(Error::input(
                "cannot tell which column holds the classes",
                message![
                    "Give two columns, id and class, or name one with ",
                    Setting::LabelColumn,
                    " or ",
                    Setting::ClusterColumn,
                    "."
                ],
            ));
        }
    };

    let mut names = Interner::default();
    let mut classes = vec![MISSING; graph.node_count()];
    let mut unmatched = Ids::default();
    table.for_each(|row| {
        let id = ids.id(row);
        let Some(node) = graph.ids.find(&id) else {
            unmatched.push(&id);
            return Ok(());
        };
        if !row.get(column).is_empty() {
            let class = names.intern(&category_key(row.get(column)));
            let earlier = std::mem::replace(&mut classes[node as usize], class);
            if ![MISSING, class].contains(&earlier) {
                let problem = format!("the id {} has another class in an earlier row", quoted(&id));
                return Err(Error::input(problem, "Keep one row for each id."));
            }
        }
        Ok(())
    })?;
    let (_, ranks) = names.into_sorted();
    for class in classes.iter_mut().filter(|class| **class != MISSING) {
        *class = ranks[*class as usize];
    }

    let lacking = || graph.ids.iter().zip(&classes).filter(|(_, class)| **class == MISSING);
    let join = Join {
        matched: classes.len() - lacking().count(),
        only_in_graph: lacking().count(),
        only_in_file: unmatched.len(),
    };
    join.check(lacking().map(|(id, _)| id), unmatched.iter())?;
    if join.matched == 0 {
        return Err(Error::input("no row gives a node a class", "Give rows of id and class."));
    }
    Ok(Partition { classes, join })
}
