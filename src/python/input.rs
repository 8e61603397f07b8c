//! Copies what `kithmap._inputs` has gathered out of Python, so that the work needs no GIL.

use std::fmt::Write;
use std::path::PathBuf;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::graph::{Graph, Ids, MatrixKind};
use crate::model::Model;
use crate::pipeline::Run;
use crate::read::memory::{Ends, FeatureEntries, NodeTable, Rows, SquareMatrix, Tables};
use crate::read::{Inputs, Labelling, ReadSettings, in_order_of_rows};

/// Reads settings from JSON, and names the one at fault.
pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let all: Map<String, Value> =
        serde_json::from_str(json).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    let parse = |fields: Map<String, Value>| serde_json::from_value::<T>(fields.into());
    parse(all.clone()).map_err(|cause| {
        let is_bad = |(name, value): &(String, Value)| {
            parse(Map::from_iter([(name.clone(), value.clone())])).is_err()
        };
        PyValueError::new_err(
            all.into_iter()
                .find(is_bad)
                .map_or(cause.to_string(), |(name, _)| format!("{name}: {cause}")),
        )
    })
}

/// A column as the texts that a CSV file would hold.
pub struct CellTexts<const HAS_LISTS: bool = true>(pub Ids);
/// As an id, a tuple is one value.
pub type IdCells = CellTexts<false>;

impl IdCells {
    /// As ids are compared.
    pub fn trimmed(&self) -> Ids {
        self.0.iter().map(str::trim).collect()
    }
}

impl<'py, const HAS_LISTS: bool> FromPyObject<'_, 'py> for CellTexts<HAS_LISTS> {
    type Error = PyErr;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (mut cells, mut text) = (Ids::default(), String::new());
        macro_rules! numbers {
            ($($kind:ty),*) => {$(
                if let Ok(numbers) = column.extract::<PyReadonlyArray1<'py, $kind>>() {
                    for &number in numbers.as_array() {
                        text.clear();
                        let _ = write!(text, "{number}");
                        cells.push(if text == "NaN" { "" } else { &text });
                    }
                    return Ok(Self(cells));
                }
            )*};
        }
        numbers!(i64, u64, f64, f32);
        for cell in column.try_iter()? {
            text.clear();
            spell(&cell?, HAS_LISTS, &mut text)?;
            cells.push(&text);
        }
        Ok(Self(cells))
    }
}

fn spell(cell: &Bound<'_, PyAny>, may_be_list: bool, text: &mut String) -> PyResult<()> {
    if let Ok(string) = cell.cast::<PyString>() {
        *text += &string.to_cow()?;
    } else if let Ok(number) = cell.cast::<PyFloat>() {
        if !number.value().is_nan() {
            *text += &number.value().to_string();
        }
    } else {
        match &*cell.get_type().name()?.to_cow()? {
            "NoneType" | "NAType" | "NaTType" => {}
            "list" | "tuple" | "set" | "frozenset" | "ndarray" | "Tensor" if may_be_list => {
                let items = cell.call_method0("tolist").unwrap_or_else(|_| cell.clone());
                let Ok(all) = items.try_iter() else { return spell(&items, false, text) };
                for (at, item) in all.enumerate() {
                    text.extend((at > 0).then_some(';'));
                    spell(&item?, false, text)?;
                }
            }
            _ => *text += &cell.str()?.to_cow()?,
        }
    }
    Ok(())
}

/// `kithmap._labelling.Labelling`
#[derive(FromPyObject)]
pub enum GivenLabelling {
    File(PathBuf, Option<String>),
    // A tuple of two arrays would pass for one list too, so this comes first.
    Pairs(IdCells, IdCells),
    InOrder(IdCells),
}

impl From<GivenLabelling> for Labelling {
    fn from(given: GivenLabelling) -> Self {
        match given {
            GivenLabelling::File(path, column) => Self::File(path, column),
            GivenLabelling::Pairs(ids, classes) => Self::Pairs(ids.0, classes.0),
            GivenLabelling::InOrder(classes) => Self::InOrder(classes.0),
        }
    }
}

enum GraphInput {
    Files(Inputs),
    Memory {
        tables: Box<Tables>,
        /// For the features and then each matrix: whether the user gave its rows' ids.
        has_given_ids: Vec<bool>,
    },
}

/// A graph, and how to read it.
pub struct Input {
    graph: GraphInput,
    settings: ReadSettings,
    pub known: Option<Labelling>,
    /// Another tool's clusters, as the previous run.
    pub partition: Option<Labelling>,
}

/// `kithmap._gathering.Table`
type TableArrays = (IdCells, String, Vec<(String, CellTexts)>);

/// `kithmap._gathering.Features`
#[derive(FromPyObject)]
struct FeatureArrays<'py> {
    ids: IdCells,
    has_given_ids: bool,
    names: CellTexts,
    rows: PyReadonlyArray1<'py, u32>,
    columns: PyReadonlyArray1<'py, u32>,
    values: PyReadonlyArray1<'py, f64>,
}

impl From<FeatureArrays<'_>> for FeatureEntries {
    fn from(arrays: FeatureArrays<'_>) -> Self {
        let coordinates = arrays.rows.as_array().into_iter().zip(arrays.columns.as_array());
        let entries = coordinates.zip(arrays.values.as_array());
        Self {
            rows: Rows::Named(arrays.ids.0),
            names: arrays.names.0,
            entries: entries.map(|((&row, &column), &value)| (row, column, value)).collect(),
        }
    }
}

/// `kithmap._gathering.Square`
#[derive(FromPyObject)]
struct SquareArray<'py> {
    name: String,
    is_kernel: bool,
    ids: IdCells,
    has_given_ids: bool,
    column_ids: Option<IdCells>,
    values: PyReadonlyArray2<'py, f64>,
}

impl From<SquareArray<'_>> for SquareMatrix {
    fn from(array: SquareArray<'_>) -> Self {
        let mut values = array.values.as_array().to_owned();
        if let Some(columns) = array.column_ids.filter(|_| values.is_square()) {
            values = in_order_of_rows(values, columns.0.iter(), array.ids.0.iter());
        }
        let kind = matrix_kind(array.is_kernel);
        Self { name: array.name, kind, rows: Rows::Named(array.ids.0), values }
    }
}

fn pairs_of(rows: &PyReadonlyArray2<'_, u32>) -> Vec<[u32; 2]> {
    rows.as_array().outer_iter().map(|pair| [pair[0], pair[1]]).collect()
}

fn matrix_kind(is_kernel: bool) -> MatrixKind {
    if is_kernel { MatrixKind::Kernel } else { MatrixKind::Dissimilarity }
}

impl<'py> FromPyObject<'_, 'py> for Input {
    type Error = PyErr;

    /// From a dictionary; `kithmap._gathering.Gathered` lists its keys.
    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let given = given.cast::<PyDict>()?;
        macro_rules! get {
            ($key:literal: $kind:ty) => {
                given.get_item($key)?.map(|entry| entry.extract::<$kind>()).transpose()?
            };
        }
        let settings = parse(&get!("options": String).unwrap_or_default())?;
        let known = get!("known": GivenLabelling).map(Into::into);
        let partition = get!("partition": GivenLabelling).map(Into::into);
        if let Some(([graph, nodes, features], matrices)) =
            get!("paths": ([Option<PathBuf>; 3], Vec<(PathBuf, bool)>))
        {
            let with_kind = |(path, is_kernel)| (path, matrix_kind(is_kernel));
            let matrices = matrices.into_iter().map(with_kind).collect();
            let inputs = Inputs { graph, nodes, features, labels: None, matrices };
            return Ok(Self { graph: GraphInput::Files(inputs), settings, known, partition });
        }

        let ends = match (get!("ends": [IdCells; 2]), get!("pairs": PyReadonlyArray2<'py, u32>)) {
            (Some([sources, targets]), _) => Ends::Ids([sources.0, targets.0]),
            (None, Some(pairs)) => Ends::Places(pairs_of(&pairs)),
            (None, None) => Ends::default(),
        };
        let table = |(ids, id_name, columns): TableArrays| NodeTable {
            ids: ids.0,
            id_name,
            columns: columns.into_iter().map(|(name, cells)| (name, cells.0)).collect(),
        };
        let node_tables = get!("tables": Vec<TableArrays>).unwrap_or_default();
        let features = get!("features": FeatureArrays<'py>);
        let matrices = get!("matrices": Vec<SquareArray<'py>>).unwrap_or_default();
        let mut has_given_ids =
            Vec::from_iter(features.as_ref().map(|arrays| arrays.has_given_ids));
        has_given_ids.extend(matrices.iter().map(|matrix| matrix.has_given_ids));
        let weights = get!("weights": PyReadonlyArray1<'py, f64>);
        let tables = Box::new(Tables {
            listed: get!("listed": IdCells).map(|cells| cells.0).unwrap_or_default(),
            ends,
            end_names: get!("end_names": [String; 2]),
            weights: weights.map(|weights| weights.as_array().to_vec()),
            layers: get!("layers": CellTexts).map(|cells| cells.0),
            distance_column: get!("distance_column": (String, bool)),
            is_matrix: get!("is_matrix": bool) == Some(true),
            is_mutual: get!("is_mutual": bool) == Some(true),
            node_tables: node_tables.into_iter().map(table).collect(),
            features: features.map(Into::into),
            matrices: matrices.into_iter().map(Into::into).collect(),
            markers: get!("markers": (IdCells, PyReadonlyArray2<'py, u32>))
                .map(|(names, marks)| (names.0, pairs_of(&marks))),
        });
        Ok(Self { graph: GraphInput::Memory { tables, has_given_ids }, settings, known, partition })
    }
}

impl Input {
    /// The graph; and for each node in the input's order, the index of its id among all that were
    /// given: listed, in the tables, in the features and matrices, as sources, and as targets. There
    /// are no indices if the ids were read from files, or got a prefix.
    pub fn read(self, run: &mut Run<'_>, saved: Option<&Model>) -> Result<(Graph, Vec<i64>)> {
        let (tables, has_given_ids) = match self.graph {
            GraphInput::Files(inputs) => {
                return Ok((run.read(&inputs, &self.settings, saved)?, Vec::new()));
            }
            GraphInput::Memory { tables, has_given_ids } => (tables, has_given_ids),
        };
        let has_ids = !tables.listed.iter().zip(0_usize..).all(|(id, row)| id.parse() == Ok(row));
        let graph = run.adopt(|| tables.read(&self.settings), &self.settings, saved)?;
        if graph.node_count() == 0 {
            return Err(Error::input("the graph has no nodes", "Check that it is the right one."));
        }
        if tables.is_matrix
            && !has_ids
            && saved.is_some_and(|saved| graph.share_of_links_in(&saved.graph) < 0.5)
        {
            return Err(Error::input(
                "this matrix has few of the fitted graph's links, so its rows seem to be other nodes",
                "Keep each node in its row, or give the edges with ids.",
            ));
        }
        if graph.two_mode.as_ref().is_some_and(|two_mode| two_mode.is_prefixed) {
            return Ok((graph, Vec::new()));
        }
        let mut given = vec![&tables.listed];
        given.extend(tables.node_tables.iter().map(|table| &table.ids));
        let rows = tables.features.iter().map(|features| &features.rows);
        let rows = rows.chain(tables.matrices.iter().map(|matrix| &matrix.rows));
        for (rows, is_given) in rows.zip(has_given_ids) {
            if is_given && let Rows::Named(ids) = rows {
                given.push(ids);
            }
        }
        if let Ends::Ids(ends) = &tables.ends {
            given.extend(ends);
        }
        let mut wanted: hashbrown::HashMap<&str, usize> =
            graph.input_order.iter().map(|&node| graph.ids.get(node)).zip(0..).collect();
        let mut origins = vec![-1; graph.node_count()];
        for (index, id) in (0..).zip(given.into_iter().flat_map(Ids::iter)) {
            match wanted.remove(id.trim()) {
                Some(row) => origins[row] = index,
                None if wanted.is_empty() => break,
                None => {}
            }
        }
        drop(wanted);
        Ok((graph, origins))
    }
}
