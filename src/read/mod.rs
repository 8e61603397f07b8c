//! Files in, a [`Graph`] out. Each format streams its rows into one builder, which cleans them.

mod apoc;
mod edge_columns;
mod edges;
mod features;
mod format;
#[cfg(feature = "python")]
pub(crate) mod frames;
mod inspection;
mod keyed;
mod layout;
mod lists;
mod markup;
mod matrix;
pub mod memory;
mod metis;
mod nodes;
mod partition;
mod profile_names;
mod source;
mod table;
mod text;
mod two_mode;
pub(crate) mod unused;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

pub use crate::graph::number::Decimal;
pub use crate::graph::{BuildSettings, ColumnSettings, Ids, MatrixKind, Negative, Repeats};
pub(crate) use inspection::{Inspection, RUN_COLUMNS};
pub use layout::Layout;
pub use matrix::FeatureRows;
pub use partition::Labelling;
pub(crate) use partition::listed_nodes;
pub(crate) use profile_names::profile_names;
pub use table::Delimiter;
#[cfg(feature = "python")]
pub(crate) use {
    layout::find_ends,
    matrix::square::in_order_of_rows,
    table::{Row, names},
};

use crate::error::{Error, Result};
use crate::graph::{Graph, GraphBuilder, Source};
use crate::message::{Message, Setting, message};
use crate::progress::Observer;
use crate::words::{quoted, without_folders};
use format::Format;
use matrix::{MatrixSink, Role};
use source::Wanted;
use text::Bytes;

/// The files of one graph. `-` is standard input, and a path can lead on into a zip file or a workbook.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Without one, the other files are a plain table.
    pub graph: Option<PathBuf>,
    pub nodes: Option<PathBuf>,
    pub features: Option<PathBuf>,
    pub labels: Option<PathBuf>,
    pub matrices: Vec<(PathBuf, MatrixKind)>,
}

impl Inputs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let single = [&self.graph, &self.nodes, &self.features, &self.labels].into_iter().flatten();
        single.chain(self.matrices.iter().map(|matrix| &matrix.0)).map(|path| source::split(path).0)
    }
}

/// Whatever is `None` here is found from the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadSettings {
    pub encoding: Option<&'static Encoding>,
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    /// That of a graph that is given as a table.
    pub format: Option<Layout>,
    /// Whether a row such as `#3,4` is a comment.
    pub comments: Option<bool>,
    /// Whether the edge list has a header.
    pub header: Option<bool>,
    pub source_column: Option<String>,
    pub target_column: Option<String>,
    pub weight_column: Option<String>,
    /// The column of an edge's type.
    pub layer_column: Option<String>,
    pub unweighted: bool,
    /// Whether an edge's two ends are different kinds of node.
    pub two_mode: Option<bool>,
    /// Whether the node table has a header.
    pub node_header: Option<bool>,
    /// The node table's column of ids; without a table, the graph file's attribute.
    pub id_column: Option<String>,
    pub feature_rows: Option<FeatureRows>,
    /// Those of a saved run, which so hold no ids. A few new rows would not show that.
    #[serde(skip)]
    pub known_columns: Vec<String>,
    #[serde(flatten)]
    pub build: BuildSettings,
}

/// How one file was understood.
#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub path: String,
    pub understood: Vec<Message>,
}

impl FileSummary {
    /// Results are passed on, and an absolute path would tell of the machine and its user.
    fn new(path: &Path, understood: Vec<Message>) -> Self {
        Self { path: without_folders(&path.to_string_lossy()).to_owned(), understood }
    }
}

#[derive(Debug)]
pub struct Reading {
    pub graph: Graph,
    pub files: Vec<FileSummary>,
}

pub(crate) fn read(
    inputs: &Inputs,
    settings: &ReadSettings,
    observer: &dyn Observer,
) -> Result<Reading> {
    let mut builder = GraphBuilder::new(&settings.build);
    let mut files = Vec::new();
    let mut node_table = inputs.nodes.clone();
    if let Some(path) = &inputs.graph {
        files.push(read_file(path, Wanted::Graph, settings, |format, mut bytes| {
            node_table = node_table.take().or(bytes.node_table.take());
            read_graph(format, bytes, settings, node_table.is_some(), &mut builder, observer)
        })?);
    }
    if let Some(path) = &node_table {
        files.push(read_file(path, Wanted::Nodes, settings, |format, bytes| {
            if format != Format::Table {
                return Err(Error::input(
                    "this is not a table",
                    message![
                        "Give CSV, a workbook or Parquet. A matrix goes to ",
                        Setting::Features,
                        "."
                    ],
                ));
            }
            let understood = nodes::read(bytes, settings, &mut builder)?;
            builder.join(Source::NodeTable).map(|()| understood)
        })?);
    }
    if let Some(path) = &inputs.features {
        files.push(read_file(path, Wanted::Features, settings, |format, bytes| {
            let understood = read_features(format, bytes, settings, &mut builder)?;
            builder.join(Source::Features).map(|()| understood)
        })?);
    }
    for (path, kind) in &inputs.matrices {
        let matrix = (&*without_folders(&path.to_string_lossy()).to_owned(), *kind);
        files.push(read_file(path, Wanted::Other, settings, |format, bytes| {
            matrix::square::read(matrix, format, bytes, settings, &mut builder)
        })?);
    }
    observer.proceed()?;

    let mut build = settings.build.clone();
    // With a file of labels, the label column is that file's; the node table may have it too.
    let label_column = inputs.labels.as_ref().and_then(|_| build.columns.label_column.take());
    build
        .columns
        .ignore
        .extend(label_column.clone().filter(|name| builder.table.find_column(name).is_some()));
    let columns_files = node_table.iter().chain(&inputs.graph);
    let in_file = |error: Error| columns_files.fold(error, |error, path| error.in_file(path));
    let mut graph = builder.finish(&build).map_err(in_file)?;
    if let Some(path) = &inputs.labels {
        let read = |column| {
            Labelling::File(path.clone(), column).partition(
                &graph,
                settings,
                Some(Setting::LabelColumn),
            )
        };
        let is_inherited =
            label_column.as_ref().is_some_and(|name| build.columns.may_lack.contains(name));
        let labels = read(label_column.clone())
            .or_else(|error| if is_inherited { read(None) } else { Err(error) })?;
        graph.attributes.leave_out_copies_of(&labels.classes.of_nodes);
        let mut understood =
            vec![format!("labels for {} nodes", labels.classes.nodes().count()).into()];
        let unmatched = labels.absent[0].len();
        understood
            .extend((unmatched > 0).then(|| message!["{unmatched} ids are not in the graph"]));
        files.push(FileSummary::new(path, understood));
        graph.labels = Some(labels.classes.of_nodes);
    }
    Ok(Reading { graph, files })
}

fn read_file(
    path: &Path,
    wanted: Wanted,
    settings: &ReadSettings,
    read: impl FnOnce(Format, Bytes) -> Result<Vec<Message>>,
) -> Result<FileSummary> {
    let understood = source::open(path, wanted, settings.encoding).and_then(|bytes| {
        let wrappers = Vec::from_iter(bytes.wrappers.iter().map(Message::from));
        Ok(wrappers.into_iter().chain(read(Format::of(&bytes)?, bytes)?).collect())
    });
    Ok(FileSummary::new(path, understood.map_err(|error| error.in_file(path))?))
}

fn read_graph(
    format: Format,
    bytes: Bytes,
    settings: &ReadSettings,
    has_node_table: bool,
    builder: &mut GraphBuilder,
    observer: &dyn Observer,
) -> Result<Vec<Message>> {
    // With a node table, the id column is that table's, though `id` still keeps a file's numbers.
    let id_column = settings.id_column.clone().filter(|name| !has_node_table || name == "id");
    let settings = &ReadSettings { id_column, ..settings.clone() };
    let mut understood = match format {
        Format::Table => read_table(bytes, settings, builder, observer),
        _ if settings.format.is_some() => Err(Error::input(
            message![Setting::Format, " is for a table, and this file has a format of its own"],
            "Leave it out.",
        )),
        Format::Json => markup::json::read(bytes, settings, builder),
        Format::Xml => markup::read_xml(bytes, settings, builder),
        Format::Gml => markup::gml::read(bytes, settings, builder),
        Format::Pajek => markup::pajek::read(bytes, settings, builder),
        Format::MatrixMarket => {
            matrix::market::read(bytes, MatrixSink::new(Role::Adjacency, settings, builder))
        }
        Format::Npy => matrix::read_npy(bytes, MatrixSink::new(Role::Adjacency, settings, builder)),
        Format::Npz => matrix::npz::read_graph(bytes, settings, builder),
    }?;
    if builder.ids().is_empty() {
        let remedy = "Check that the export finished, and that this is the right file.";
        return Err(Error::input("the file has a header but no edges", remedy));
    }
    if settings.two_mode == Some(true) && builder.two_mode.is_none() {
        let problem = message![Setting::TwoMode, ": this file's edges are not in two columns"];
        return Err(Error::input(problem, "Leave it out, or give the edges as a table."));
    }
    builder.graph_lists_nodes |= format != Format::Table;
    builder.settle_columns()?;
    // An earlier run's id column may have been that of a node table.
    let is_gone = |name: &String| {
        settings.build.columns.may_lack.contains(name) && builder.table.find_given(name).is_none()
    };
    if let Some(name) = settings.id_column.as_ref().filter(|&name| name != "id" && !is_gone(name)) {
        if !builder.table.find_given(name).is_some_and(|column| builder.use_column_as_ids(column)) {
            let problem = message![
                Setting::IdColumn,
                ": the nodes do not each have their own ",
                quoted(name)
            ];
            return Err(Error::input(
                problem,
                "`kithmap inspect` without that option lists their attributes.",
            ));
        }
        understood.push(message!["nodes named by ", quoted(name)]);
    } else if !has_node_table && builder.table.find_column("name").is_some() {
        understood.push(message![
            Setting::IdColumn.set_to("name"),
            " would name the nodes by that attribute"
        ]);
    }
    Ok(understood)
}

fn read_table(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
    observer: &dyn Observer,
) -> Result<Vec<Message>> {
    format::refuse_lgl(&bytes)?;
    let table = edge_columns::open(bytes, settings)?;
    let (layout, counts) = layout::decide(&table, settings)?;
    match layout {
        Layout::Edges => edges::read(table, counts, settings, builder, observer),
        Layout::AdjacencyList | Layout::Sif | Layout::Baskets => {
            lists::read(table, layout, settings, builder)
        }
        Layout::Matrix => matrix::table::read(table, settings, builder),
        Layout::Metis => metis::read(table, settings, builder),
    }
}

fn read_features(
    format: Format,
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    if builder.has_features() {
        let remedy = message![
            "Leave out ",
            Setting::Features,
            "; or, for a column of vectors, name it in ",
            Setting::Ignore,
            "."
        ];
        return Err(Error::input("the other files hold features already", remedy));
    }
    match format {
        Format::Table => features::read(bytes, settings, builder),
        Format::Json => markup::json::read_features(bytes, builder),
        Format::MatrixMarket => {
            matrix::market::read(bytes, MatrixSink::new(Role::Features, settings, builder))
        }
        Format::Npy => matrix::read_npy(bytes, MatrixSink::new(Role::Features, settings, builder)),
        Format::Npz => {
            matrix::npz::read_features(bytes, MatrixSink::new(Role::Features, settings, builder))
        }
        Format::Xml | Format::Gml | Format::Pajek => Err(Error::input(
            "this is a graph, not features",
            "Give rows of id, feature and value, or a matrix.",
        )),
    }
}
