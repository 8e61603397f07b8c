//! The user's word on columns.

use serde::{Deserialize, Serialize};

use super::Schema;
use crate::message::{Setting, message};

/// Why a column is not trained on.
pub const HOLDS_LABELS: &str = "it holds the labels";
pub const HOLDS_KNOWN: &str = "it holds the known classes";
pub const LINKS_ROWS: &str = "it links the rows that share a value";
pub const NEARLY_UNIQUE: &str = "nearly every node has its own value";
pub const EQUALS_LABELS: &str = "it equals the labels";

/// Columns are given by name in any case, or by number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnSettings {
    pub categorical: Vec<String>,
    pub numeric: Vec<String>,
    pub text: Vec<String>,
    pub ignore: Vec<String>,
    /// Described in the profiles, never trained on.
    pub describe: Vec<String>,
    /// Rows that share a value there are linked.
    pub link_by: Vec<String>,
    /// The truth: scored, never trained on.
    pub label_column: Option<String>,
    /// The classes that are known, with empty cells for the other nodes.
    pub known_column: Option<String>,
    /// What people know the nodes by.
    pub name_column: Option<String>,
    /// Columns that an earlier run's options name. It is no error if they are gone.
    #[serde(skip_serializing)]
    pub may_lack: Vec<String>,
}

impl ColumnSettings {
    fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self {
            categorical,
            numeric,
            text,
            ignore,
            describe,
            link_by,
            label_column,
            known_column,
            name_column,
            ..
        } = self;
        let lists = [categorical, numeric, text, ignore, describe, link_by].into_iter().flatten();
        lists.chain(label_column).chain(known_column).chain(name_column)
    }

    /// Names the columns that were given by their numbers, which a later file may change.
    pub(crate) fn resolve_numbers(&mut self, schema: &Schema) {
        self.may_lack.clear();
        for name in self.names_mut() {
            let mut columns = schema.columns.iter();
            let named = columns.clone().find(|column| column.is_named(name));
            let number = name.trim().parse().ok();
            if let Some(column) = named
                .or_else(|| columns.rfind(|column| number.is_some() && column.number == number))
            {
                name.clone_from(&column.name);
            }
        }
    }

    /// Adds the columns that a run kept out of training, and that these settings do not name.
    pub(crate) fn add_parts_of(&mut self, schema: &Schema) {
        let [ignored, described] =
            [Setting::Ignore, Setting::Describe].map(|setting| message![setting, " names it"]);
        for column in &schema.columns {
            let (Some(reason), name) = (&column.left_out, column.name.clone()) else { continue };
            if self.names_mut().any(|name| column.is_named(name)) {
                continue;
            }
            if *reason == ignored || *reason == HOLDS_KNOWN.into() {
                self.ignore.push(name);
            } else if *reason == described || *reason == EQUALS_LABELS.into() {
                self.describe.push(name);
            } else if *reason == HOLDS_LABELS.into() {
                self.label_column = Some(name);
            }
        }
    }
}
