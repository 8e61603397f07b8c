//! Files in, a [`Graph`] out. Each format streams its rows into the [`GraphBuilder`].

mod edge_columns;
mod edges;
mod features;
mod inspection;
mod keyed;
mod nodes;
mod partition;
mod table;
mod text;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use serde::Serialize;

pub use inspection::{Inspection, RUN_COLUMNS};
pub use partition::Partition;
pub use table::Delimiter;

use crate::error::{Error, Result};
use crate::graph::number::Decimal;
use crate::graph::{BuildSettings, Graph, GraphBuilder, Source};
use crate::progress::Observer;
use text::Bytes;

/// The files of one graph. `-` is standard input.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub graph: PathBuf,
    pub nodes: Option<PathBuf>,
    pub features: Option<PathBuf>,
    pub labels: Option<PathBuf>,
}

impl Inputs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let others = [&self.nodes, &self.features, &self.labels].into_iter().flatten();
        [&self.graph].into_iter().chain(others).map(PathBuf::as_path)
    }
}

/// Whatever is `None` here is found from the files.
#[derive(Clone, Debug, Default)]
pub struct ReadSettings {
    pub encoding: Option<&'static Encoding>,
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    /// Whether the edge list has a header.
    pub header: Option<bool>,
    pub source_column: Option<String>,
    pub target_column: Option<String>,
    pub weight_column: Option<String>,
    pub unweighted: bool,
    /// The node table's column of ids.
    pub id_column: Option<String>,
    pub build: BuildSettings,
}

/// How one file was understood.
#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub path: String,
    pub understood: Vec<String>,
}

#[derive(Debug)]
pub struct Reading {
    pub graph: Graph,
    pub files: Vec<FileSummary>,
}

pub fn read(inputs: &Inputs, settings: &ReadSettings, observer: &dyn Observer) -> Result<Reading> {
    let mut builder = GraphBuilder::default();
    let mut files = vec![read_file(&inputs.graph, |bytes| {
        let understood = edges::read(bytes, settings, &mut builder, observer)?;
        if builder.ids().is_empty() {
            let remedy = "Check that the export finished, and that this is the right file.";
            return Err(Error::input("the file has a header but no edges", remedy));
        }
        Ok(understood)
    })?];
    if let Some(path) = &inputs.nodes {
        files.push(read_file(path, |bytes| {
            let understood = nodes::read(bytes, settings, &mut builder)?;
            builder.join(Source::NodeTable).map(|()| understood)
        })?);
    }
    if let Some(path) = &inputs.features {
        files.push(read_file(path, |bytes| {
            let understood = features::read(bytes, settings, &mut builder)?;
            builder.join(Source::Features).map(|()| understood)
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
    let columns_file = inputs.nodes.as_ref().unwrap_or(&inputs.graph);
    let mut graph = builder.finish(&build).map_err(|error| error.in_file(columns_file))?;
    if let Some(path) = &inputs.labels {
        let labels = Partition::read(path, label_column.as_deref(), &graph, settings)?;
        let mut understood = vec![format!("labels for {} nodes", labels.join.matched)];
        let strays = labels.join.only_in_file;
        understood.extend((strays > 0).then(|| format!("{strays} ids are not in the graph")));
        files.push(FileSummary { path: path.display().to_string(), understood });
        graph.labels = Some(labels.classes);
    }
    Ok(Reading { graph, files })
}

fn read_file(path: &Path, read: impl FnOnce(Bytes) -> Result<Vec<String>>) -> Result<FileSummary> {
    let bytes = Bytes::open(path).map_err(|error| error.in_file(path))?;
    let mut understood = Vec::from_iter(bytes.is_gzip.then(|| "gzip".to_owned()));
    understood.extend(read(bytes).map_err(|error| error.in_file(path))?);
    Ok(FileSummary { path: path.display().to_string(), understood })
}
