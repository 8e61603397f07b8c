//! Sparse matrices in .npz archives, as scipy and gnn-benchmark save them.

use std::fs::File;
use std::io::Read;

use zip::ZipArchive;

use super::npy::Array;
use super::{MatrixShape, MatrixSink, Role, damaged};
use crate::error::{Error, Result};
use crate::graph::number::DecimalHint;
use crate::graph::{GraphBuilder, Ids, SetAside};
use crate::message::{Message, message};
use crate::read::ReadSettings;
use crate::read::markup::naming;
use crate::read::source::open_zip;
use crate::read::text::Bytes;
use crate::words::quoted_list;

const ADJACENCY: [&str; 3] = ["adj_", "adj_matrix.", ""];
const ATTRIBUTES: [&str; 2] = ["attr_", "attr_matrix."];
/// Indices are held as 8 bytes, and names as strings, whatever they take in the file.
const GROWTH: u64 = 4;

struct Archive {
    zip: ZipArchive<File>,
    /// The arrays, without `.npy`.
    names: Vec<String>,
}

/// Reads an adjacency matrix into `builder`, with the attributes, names and labels beside it.
pub fn read_graph(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut archive = Archive::open(bytes)?;
    let mut sink = MatrixSink::new(Role::Adjacency, settings, builder);
    if !archive.matrix_into(&ADJACENCY, &mut sink)? {
        return Err(archive.no_matrix());
    }
    let mut understood = sink.finish("NumPy archive");
    let mut sink = MatrixSink::new(Role::BundledFeatures, settings, builder);
    if archive.matrix_into(&ATTRIBUTES, &mut sink)? {
        understood.push(Message::join(&sink.finish("features"), " in "));
    }

    let nodes = builder.ids().len();
    let mut texts = |name: &str| {
        let found = archive.has(name).then(|| archive.array(name).and_then(Array::texts))?;
        found
            .inspect_err(|error| understood.push(message!["{name} not used: ", error.problem()]))
            .ok()
    };
    let (labels, classes, names) = (texts("labels"), texts("class_names"), texts("node_names"));
    if let Some(labels) = labels.filter(|labels| labels.len() == nodes) {
        let column = builder.table.add_column("labels", DecimalHint::Unknown);
        builder.table.set_aside(column, SetAside::Result);
        for (node, label) in (0..).zip(&labels) {
            let class =
                label.parse::<usize>().ok().and_then(|number| classes.as_ref()?.get(number));
            builder.set_cell(column, node, class.unwrap_or(label))?;
        }
    }
    if let Some(names) =
        names.filter(|_| settings.id_column.is_none() && builder.two_mode.is_none())
    {
        understood.push(naming("node_names", builder.rename_nodes(&Ids::from_iter(names))));
    }
    Ok(understood)
}

pub fn read_features(bytes: Bytes, mut sink: MatrixSink<'_>) -> Result<Vec<Message>> {
    let mut archive = Archive::open(bytes)?;
    if archive.matrix_into(&ATTRIBUTES, &mut sink)? || archive.matrix_into(&[""], &mut sink)? {
        return Ok(sink.finish("NumPy archive"));
    }
    Err(archive.no_matrix())
}

impl Archive {
    fn open(bytes: Bytes) -> Result<Self> {
        let zip = open_zip(bytes.into_file()?)?;
        let names = zip
            .file_names()
            .flatten()
            .filter_map(|name| name.strip_suffix(".npy").map(str::to_owned));
        let names: Vec<_> = names.collect();
        if names.is_empty() {
            return Err(Error::input(
                "this is a zip file or a workbook inside another archive",
                "Unpack the outer one.",
            ));
        }
        Ok(Self { zip, names })
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|array| array == name)
    }

    fn no_matrix(&self) -> Error {
        Error::input(
            format!(
                "cannot tell which of the arrays {} make the matrix",
                quoted_list(&self.names, 12)
            ),
            "Save it with scipy.sparse.save_npz, or as adj_data, adj_indices, adj_indptr and adj_shape.",
        )
    }

    fn array(&mut self, name: &str) -> Result<Array<impl Read>> {
        let entry = self
            .zip
            .by_name(&format!("{name}.npy"))
            .map_err(|cause| damaged(format!("the array {name}: {cause}")))?;
        let size = entry.size();
        crate::machine::check_memory(size.saturating_mul(GROWTH), "Use a smaller matrix.")
            .map_err(Error::of_input)?;
        Array::open(entry.take(size))
    }

    /// Sends the first matrix whose arrays start with one of `prefixes`. False if there is none.
    fn matrix_into(&mut self, prefixes: &[&str], sink: &mut MatrixSink<'_>) -> Result<bool> {
        for prefix in prefixes {
            let is_sole = prefix.is_empty() && self.names.len() == 1;
            let dense = if is_sole { self.names[0].clone() } else { format!("{prefix}matrix") };
            if self.has(&format!("{prefix}shape")) {
                return self.sparse_into(prefix, sink).map(|()| true);
            } else if self.has(&dense) {
                return self.array(&dense)?.dense_into(sink).map(|()| true);
            }
        }
        Ok(false)
    }

    fn sparse_into(&mut self, prefix: &str, sink: &mut MatrixSink<'_>) -> Result<()> {
        let name = |part: &str| format!("{prefix}{part}");
        let [rows, columns] = self.array(&name("shape"))?.indices()?[..] else {
            return Err(damaged("the matrix's shape is not two numbers"));
        };
        let format = match self.has(&name("format")) {
            true => self.array(&name("format"))?.texts()?.concat(),
            false => "csr".to_owned(),
        };
        let mut indices = |part| self.array(&name(part))?.indices();
        let (row_of, column_of) = match format.as_str() {
            "coo" => (indices("row")?, indices("col")?),
            "csr" | "csc" => {
                let (inner, lines) =
                    (indices("indices")?, if format == "csr" { rows } else { columns });
                let outer = expand(&indices("indptr")?, lines, inner.len())?;
                if format == "csr" { (outer, inner) } else { (inner, outer) }
            }
            _ => {
                let problem = format!(
                    "sparse matrices in the format {} are not read",
                    quoted_list([format], 1)
                );
                return Err(Error::input(problem, "Save matrix.tocsr() instead."));
            }
        };
        sink.is_sparse = true;
        sink.start(MatrixShape { rows, columns, first_number: 0 })?;
        let uneven = || damaged("the matrix's arrays differ in length");
        let is_even = row_of.len() == column_of.len();
        let mut coordinates = row_of.into_iter().zip(column_of);
        self.array(&name("data"))?.for_each(|value| {
            let (row, column) = coordinates.next().ok_or_else(uneven)?;
            sink.entry(row, column, value)
        })?;
        if is_even && coordinates.next().is_none() { Ok(()) } else { Err(uneven()) }
    }
}

/// The row (or column) of each entry of a compressed matrix.
fn expand(starts: &[u64], lines: u64, entries: usize) -> Result<Vec<u64>> {
    let is_whole = starts.first() == Some(&0) && starts.last() == Some(&(entries as u64));
    if !is_whole || starts.len() as u64 - 1 != lines || !starts.is_sorted() {
        return Err(damaged(format!(
            "the matrix's index pointers do not fit its {lines} rows or columns"
        )));
    }
    let runs = (0..).zip(starts.windows(2));
    Ok(runs
        .flat_map(|(line, ends)| std::iter::repeat_n(line, (ends[1] - ends[0]) as usize))
        .collect())
}
