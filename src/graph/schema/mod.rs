//! The fitted types, vocabularies and bins of the node columns.

mod dates;
mod integers;
mod settings;
mod typing;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::raw_table::RawColumn;
use super::{Classes, Csr, Ids, RawTable, SetAside, Texts, Values, Vocabulary};
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::words::{quoted, quoted_list};

pub(crate) use dates::are_dates;
pub use settings::{ColumnSettings, EQUALS_LABELS, HOLDS_KNOWN, LINKS_ROWS, NEARLY_UNIQUE};
pub(super) use typing::{fold_case, items};

/// The names of the columns that kithmap writes.
pub const CLASS: &str = "class";
pub const CLUSTER: &str = "cluster";
pub const CONFIDENCE: &str = "confidence";
pub const PLACED_BY: &str = "placed_by";
pub const UNIT: &str = "unit";
pub const IS_NEW: &str = "new";
pub const RUNNER_UP: &str = "runner_up";
pub const OUTLIER: &str = "outlier";
pub const DEGREE: &str = "degree";
pub const INSIDE_SHARE: &str = "inside_share";
pub const PARTICIPATION: &str = "participation";
pub const CLUSTER_NAME: &str = "cluster_name";
pub const CLUSTER_COLOUR: &str = "cluster_color";
/// A level's number follows it.
pub const LEVEL: &str = "level_";
pub const SIDE: &str = "side";
pub const SIDE_ID: &str = "side_id";
const RESULTS: [&str; 15] = [
    CLUSTER,
    CONFIDENCE,
    PLACED_BY,
    UNIT,
    IS_NEW,
    RUNNER_UP,
    OUTLIER,
    SIDE,
    SIDE_ID,
    CLASS,
    DEGREE,
    INSIDE_SHARE,
    PARTICIPATION,
    CLUSTER_NAME,
    CLUSTER_COLOUR,
];

/// So many columns of numbers are measurements of one kind, such as pixels or a survey's answers.
pub const MANY_NUMERIC: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnType {
    Categorical {
        values: Ids,
    },
    /// A bin ends before each of `cuts`.
    Numeric {
        cuts: Vec<f64>,
    },
    /// As `Numeric`, in days since 1970.
    Date {
        cuts: Vec<f64>,
    },
    List {
        values: Ids,
    },
    Text(Vocabulary),
    /// Lists of numbers, which are read as features.
    Vector,
    /// No node has a value.
    Missing,
}

impl ColumnType {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Categorical { .. } => "categorical",
            Self::Numeric { .. } => "numeric",
            Self::Date { .. } => "date",
            Self::List { .. } | Self::Vector => "list",
            Self::Text(_) => "text",
            Self::Missing => "missing",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSchema {
    pub name: String,
    pub kind: ColumnType,
    /// Why the column is not trained on, if it is not.
    pub left_out: Option<Message>,
    /// Whether profiles may show it.
    pub is_described: bool,
    /// How its type was chosen, where that is not plain.
    pub remark: Option<String>,
    /// It is trained on with many other numeric columns, as one.
    pub is_in_block: bool,
    /// Its place in its file, from 1. A saved run does not keep it.
    pub number: Option<usize>,
}

impl ColumnSchema {
    pub fn is_used(&self) -> bool {
        self.left_out.is_none()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, ColumnType::Numeric { .. })
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, ColumnType::Text(_))
    }

    /// The categories, list items or terms.
    pub fn names(&self) -> Option<&Ids> {
        match &self.kind {
            ColumnType::Categorical { values } | ColumnType::List { values } => Some(values),
            ColumnType::Text(vocabulary) => Some(&vocabulary.terms),
            _ => None,
        }
    }

    /// Where the bins of numbers or dates end.
    pub fn cuts(&self) -> Option<&[f64]> {
        match &self.kind {
            ColumnType::Numeric { cuts } | ColumnType::Date { cuts } => Some(cuts),
            _ => None,
        }
    }

    /// The number of categories, list items or bins.
    pub fn code_count(&self) -> usize {
        self.names().map(Ids::len).or(self.cuts().map(|cuts| cuts.len() + 1)).unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub columns: Vec<ColumnSchema>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    Categorical,
    Numeric,
    Text,
    Ignore,
    Describe,
    Label,
    Known,
    Link,
}

/// They differ only for a column that is given a type, and described.
#[derive(Clone, Copy, Debug, Default)]
struct Requests {
    of_type: Option<Request>,
    of_use: Option<Request>,
    names_nodes: bool,
}

pub(super) struct Fitted {
    pub schema: Schema,
    pub values: Vec<Values>,
    pub texts: Vec<Texts>,
    pub labels: Option<Vec<u32>>,
    pub known: Option<Classes>,
    /// The indices of the columns to link the rows by.
    pub identifiers: Vec<usize>,
    pub name_column: Option<usize>,
}

pub(super) fn fit(mut table: RawTable, links: &Csr, settings: &ColumnSettings) -> Result<Fitted> {
    mark_results(&mut table);
    let requests = requests(&table, settings)?;
    let name_column = requests.iter().position(|request| request.names_nodes);
    let columns = table.columns.par_iter().zip(&requests);
    let numeric = columns
        .clone()
        .filter(|(raw, request)| request.of_use.is_none() && typing::starts_with_numbers(raw));
    let surroundings =
        typing::Surroundings { links, has_many_numeric: numeric.count() >= MANY_NUMERIC };
    // Collected whole, so that the error is the first column's on every run.
    let typed: Vec<_> =
        columns.map(|(raw, &request)| typing::fit(raw, request, surroundings)).collect();
    let (columns, values): (Vec<_>, Vec<_>) = typed.into_iter().collect::<Result<_>>()?;
    let label_column = requests.iter().position(|request| request.of_use == Some(Request::Label));
    let labels = label_column.and_then(|column| match &values[column] {
        Values::Categories(codes) => Some(codes.clone()),
        _ => None,
    });
    let keep = |(raw, request): (RawColumn, Requests)| match request.of_use {
        Some(Request::Ignore) => Texts::default(),
        _ => Texts { distinct: raw.texts.into_texts(), cells: raw.cells },
    };
    let known_column = requests.iter().position(|request| request.of_use == Some(Request::Known));
    let identifiers =
        (0..requests.len()).filter(|&it| requests[it].of_use == Some(Request::Link)).collect();
    let texts = Vec::from_iter(table.columns.into_iter().zip(requests).map(keep));
    let known = known_column.and_then(|it| Classes::of_column(&texts[it], links.node_count()));
    let is_asked_now = |name: &&String| !settings.may_lack.contains(name);
    if let (None, Some(name)) = (&known, settings.known_column.as_ref().filter(is_asked_now)) {
        let problem = message![Setting::KnownColumn, ": the column ", quoted(name), " is empty"];
        return Err(Error::input(problem, "Fill in the class of a few nodes."));
    }
    Ok(Fitted {
        schema: Schema { columns },
        values,
        texts,
        labels,
        known,
        identifiers,
        name_column,
    })
}

/// Finds the columns that Gephi and kithmap add.
fn mark_results(table: &mut RawTable) {
    let has_placements = table.find_column(PLACED_BY).is_some();
    for column in &mut table.columns {
        let letters = column.name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let name = column.name.as_str();
        let is_level = name.strip_prefix(LEVEL).is_some_and(|level| level.parse::<u8>().is_ok());
        let is_ours = has_placements && (is_level || RESULTS.contains(&name));
        if is_ours || letters == "modularityclass" {
            column.set_aside = Some(SetAside::Result);
        }
    }
}

pub fn bin_of(cuts: &[f64], number: f64) -> u32 {
    cuts.partition_point(|&cut| cut <= number) as u32
}

/// What two spellings of one category have in common: case, Unicode form and `.0` do not count.
pub fn category_key(text: &str) -> String {
    let key = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    match key.strip_suffix(".0") {
        Some(whole) if whole.parse::<i128>().is_ok() => whole.to_owned(),
        _ => key,
    }
}

fn requests(table: &RawTable, settings: &ColumnSettings) -> Result<Vec<Requests>> {
    let find = |setting: Setting, name: &str| {
        table.find_given(name).ok_or_else(|| {
            let names = table.columns.iter().map(|column| column.name.as_str());
            let remedy = match table.columns.len() {
                0 => message!["No columns were read: give a node table with ", Setting::Nodes, "."],
                _ => message!["The columns are ", quoted_list(names, 30), "."],
            };
            Error::input(message![setting, ": no column is named ", quoted(name.trim())], remedy)
        })
    };
    let is_there =
        |name: &&String| !settings.may_lack.contains(name) || table.find_given(name).is_some();
    let named_twice = |name: &str| {
        Error::input(
            format!("two options name the column {}", quoted(name.trim())),
            "Name each column once.",
        )
    };
    let mut requests = vec![Requests::default(); table.columns.len()];
    for (setting, request, wanted) in [
        (Setting::Categorical, Request::Categorical, &settings.categorical[..]),
        (Setting::Numeric, Request::Numeric, &settings.numeric[..]),
        (Setting::Text, Request::Text, &settings.text[..]),
        (Setting::Ignore, Request::Ignore, &settings.ignore[..]),
        (Setting::Describe, Request::Describe, &settings.describe[..]),
        (Setting::LinkBy, Request::Link, &settings.link_by[..]),
        (Setting::LabelColumn, Request::Label, settings.label_column.as_slice()),
        (Setting::KnownColumn, Request::Known, settings.known_column.as_slice()),
    ] {
        for name in wanted.iter().filter(is_there) {
            let Requests { of_type, of_use, .. } = &mut requests[find(setting, name)?];
            let is_typed = matches!(
                of_type.get_or_insert(request),
                Request::Categorical | Request::Numeric | Request::Text
            );
            let goes_with_others = is_typed && request == Request::Describe;
            if of_use.replace(request).is_some_and(|other| other != request && !goes_with_others) {
                return Err(named_twice(name));
            }
        }
    }
    if let Some(name) = settings.name_column.as_ref().filter(is_there) {
        let request = &mut requests[find(Setting::NameColumn, name)?];
        request.names_nodes = true;
        if request.of_use == Some(Request::Ignore) {
            return Err(named_twice(name));
        }
    }
    Ok(requests)
}
