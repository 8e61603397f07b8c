//! The options that say what to read, and how.

use std::path::PathBuf;

use clap::Args;
use encoding_rs::Encoding;

use super::arguments::{one_of, yes_or_no};
use crate::graph::number::Decimal;
use crate::graph::{BuildSettings, ColumnSettings, Negative, Repeats};
use crate::read::{Delimiter, FeatureRows, Inputs, Layout, ReadSettings};

const INPUT: &str = "Input";
const DIALECT: &str =
    "Reading (found from the files unless given; a column can be a name, or a number from 1)";

#[derive(Debug, Args)]
pub struct InputArguments {
    /// The graph: an edge list, a workbook, a matrix, GraphML, JSON and more; - is standard input. Leave it out for a plain table
    #[arg(required_unless_present_any = ["nodes", "features"])]
    graph: Option<PathBuf>,
    /// A node table: id, then attribute columns
    #[arg(long, value_name = "FILE", help_heading = INPUT)]
    nodes: Option<PathBuf>,
    #[command(flatten)]
    pub reading: ReadArguments,
}

#[derive(Debug, Args)]
pub struct ReadArguments {
    /// Features: rows of id, feature and value, or a matrix (.npz, .npy, .mtx)
    #[arg(long, value_name = "FILE", help_heading = INPUT)]
    features: Option<PathBuf>,
    /// True classes, which are scored and never trained on: rows of id and label
    #[arg(long, value_name = "FILE", help_heading = INPUT)]
    labels: Option<PathBuf>,
    /// The column of true classes: in --labels, or else in the node table
    #[arg(long, value_name = "NAME", help_heading = INPUT)]
    label_column: Option<String>,
    /// The column of the nodes' names, which the profiles and the report show
    #[arg(long, value_name = "NAME", help_heading = INPUT)]
    name_column: Option<String>,
    /// Show these columns in the profiles, but do not train on them
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = INPUT)]
    describe: Vec<String>,
    /// Leave these columns out of everything
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = INPUT)]
    ignore: Vec<String>,
    /// Whether a repeated edge without a weight counts once, or once for each row
    #[arg(long, default_value = "once", help_heading = INPUT, value_parser = one_of(&[("once", Repeats::Once), ("count", Repeats::Count)]))]
    repeats: Repeats,
    /// Whether the two ends are different kinds of node, such as customers and products
    #[arg(long, help_heading = INPUT, value_parser = yes_or_no())]
    two_mode: Option<bool>,
    /// Whether to drop the edges of negative weight, or to take the sign off
    #[arg(long, conflicts_with = "unweighted", help_heading = INPUT, value_parser = one_of(&[("drop", Negative::Drop), ("absolute", Negative::Absolute)]))]
    negative: Option<Negative>,
    /// The column of an edge's type; each type counts by what it says, and on a map it is a view
    #[arg(long, value_name = "NAME", help_heading = INPUT)]
    layer_column: Option<String>,
    /// The weight of an edge of this type, in place of the fitted one, which is at most 1
    #[arg(long, value_name = "TYPE=W", value_delimiter = ',', help_heading = INPUT)]
    layer_weight: Vec<String>,
    /// Link the nodes that share a value in these columns, such as a device or a card
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = INPUT)]
    link_by: Vec<String>,
    /// The weights are distances, so link each node to its nearest; =no says that they are not
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "yes", conflicts_with = "unweighted", help_heading = INPUT, value_parser = yes_or_no())]
    distances: Option<bool>,
    /// Let walks follow each edge only from its source to its target
    #[arg(long, help_heading = INPUT)]
    directed: bool,
    /// Read no weights
    #[arg(long, conflicts_with = "weight_column", help_heading = INPUT)]
    unweighted: bool,

    /// How the graph's table holds its edges
    #[arg(long, help_heading = DIALECT, value_parser = one_of(&Layout::NAMED))]
    format: Option<Layout>,
    /// Use these columns, as categories
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = DIALECT)]
    categorical: Vec<String>,
    /// Use these columns, as quantities
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = DIALECT)]
    numeric: Vec<String>,
    /// Use these columns, as free text
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = DIALECT)]
    text: Vec<String>,
    /// The column of an edge's first end
    #[arg(long, value_name = "NAME", requires = "target_column", help_heading = DIALECT)]
    source_column: Option<String>,
    /// The column of its second end
    #[arg(long, value_name = "NAME", requires = "source_column", help_heading = DIALECT)]
    target_column: Option<String>,
    /// The column of its weight
    #[arg(long, value_name = "NAME", help_heading = DIALECT)]
    weight_column: Option<String>,
    /// The node table's column of ids, or the graph file's attribute that names its nodes
    #[arg(long, value_name = "NAME", help_heading = DIALECT)]
    id_column: Option<String>,
    /// Whether the edge list has a header
    #[arg(long, help_heading = DIALECT, value_parser = yes_or_no())]
    header: Option<bool>,
    /// Whether the node table has one
    #[arg(long, help_heading = DIALECT, value_parser = yes_or_no())]
    node_header: Option<bool>,
    /// Whether a feature matrix's rows go by the nodes' ids, or by the order that lists the nodes
    #[arg(long, help_heading = DIALECT, value_parser = one_of(&[("id", FeatureRows::Id), ("order", FeatureRows::Order)]))]
    feature_rows: Option<FeatureRows>,
    /// Whether a row such as #3,4 is a comment
    #[arg(long, help_heading = DIALECT, value_parser = yes_or_no())]
    comments: Option<bool>,
    /// What separates the cells: tab, semicolon, comma, pipe or space, or that character
    #[arg(long, help_heading = DIALECT, value_parser = delimiter)]
    delimiter: Option<Delimiter>,
    /// The mark before a number's fraction
    #[arg(long, help_heading = DIALECT, value_parser = one_of(&[("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding, help_heading = DIALECT)]
    encoding: Option<&'static Encoding>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("try utf-8, utf-16le, windows-1252, latin1 or shift_jis")
}

impl InputArguments {
    pub fn inputs(&self) -> Inputs {
        self.reading.inputs(self.graph.clone(), self.nodes.clone())
    }
}

impl ReadArguments {
    pub fn inputs(&self, graph: Option<PathBuf>, nodes: Option<PathBuf>) -> Inputs {
        Inputs {
            graph,
            nodes,
            features: self.features.clone(),
            labels: self.labels.clone(),
            matrices: Vec::new(),
        }
    }

    pub fn settings(&self) -> ReadSettings {
        // An empty list overrules an earlier run's.
        let columns =
            |names: &[String]| names.iter().filter(|name| !name.is_empty()).cloned().collect();
        ReadSettings {
            encoding: self.encoding,
            delimiter: self.delimiter,
            decimal: self.decimal,
            known_columns: Vec::new(),
            header: self.header,
            format: self.format,
            comments: self.comments,
            node_header: self.node_header,
            feature_rows: self.feature_rows,
            source_column: self.source_column.clone(),
            target_column: self.target_column.clone(),
            weight_column: self.weight_column.clone(),
            layer_column: self.layer_column.clone(),
            unweighted: self.unweighted,
            two_mode: self.two_mode,
            id_column: self.id_column.clone(),
            build: BuildSettings {
                directed: self.directed,
                repeats: self.repeats,
                negative: self.negative,
                distances: self.distances,
                layer_weight: columns(&self.layer_weight),
                columns: ColumnSettings {
                    categorical: columns(&self.categorical),
                    numeric: columns(&self.numeric),
                    text: columns(&self.text),
                    name_column: self.name_column.clone(),
                    ignore: columns(&self.ignore),
                    describe: columns(&self.describe),
                    label_column: self.label_column.clone(),
                    link_by: columns(&self.link_by),
                    known_column: None,
                    may_lack: Vec::new(),
                },
            },
        }
    }
}

fn delimiter(given: &str) -> Result<Delimiter, String> {
    let is_meant = |&(name, delimiter): &(&str, Delimiter)| {
        name == given || given.replace("\\t", "\t").as_bytes() == [delimiter.byte()]
    };
    let (_, found) = Delimiter::NAMED
        .into_iter()
        .find(is_meant)
        .ok_or("give tab, semicolon, comma, pipe or space")?;
    Ok(found)
}
