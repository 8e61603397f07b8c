//! Lets Python describe its frames and arrays to [`RowMatcher`].

use pyo3::prelude::*;

use super::input::{IdCells, parse};
use crate::graph::Ids;
use crate::read::frames::{Frame, GraphNodes, IdSource, RowMatcher};

/// `kithmap._frames.Frame`
#[derive(FromPyObject)]
struct PythonFrame<'py> {
    rows: usize,
    names: Vec<String>,
    index: Option<IdCells>,
    index_name: Option<String>,
    first_cells: Bound<'py, PyAny>,
}

/// `kithmap._frames.IdSource`: a kind, and a column or a first id.
type Answer = (&'static str, u64);

impl PythonFrame<'_> {
    fn ask(self, find: impl FnOnce(&Frame<'_, PyErr>) -> PyResult<IdSource>) -> PyResult<Answer> {
        let Self { rows, names, index, index_name, first_cells } = self;
        let cells = |column: usize, rows: usize| -> PyResult<Ids> {
            Ok(first_cells.call1((column, rows))?.extract::<IdCells>()?.trimmed())
        };
        let index = index.as_ref().map(IdCells::trimmed);
        Ok(match find(&Frame { rows, names, index, index_name, cells: &cells })? {
            IdSource::Column(column) => ("column", column as u64),
            IdSource::Entries(column) => ("entries", column as u64),
            IdSource::Index => ("index", 0),
            IdSource::NodeTable => ("nodes", 0),
            IdSource::Graph => ("graph", 0),
            IdSource::Numbers(first) => ("numbers", first),
        })
    }
}

#[pyclass(module = "kithmap._core")]
pub struct Matcher(RowMatcher);

#[pymethods]
impl Matcher {
    /// `ends` are the ids that the edges name, if the graph does not list its nodes.
    #[new]
    fn new(
        options: &str,
        listed: Option<IdCells>,
        is_numbered: bool,
        ends: Vec<IdCells>,
    ) -> PyResult<Self> {
        let (ids, nodes) = match listed {
            Some(ids) if is_numbered => (ids.trimmed(), GraphNodes::Numbered),
            Some(ids) => (ids.trimmed(), GraphNodes::Listed),
            None => {
                let ids = ends.iter().flat_map(|column| column.0.iter().map(str::trim));
                (ids.collect(), GraphNodes::Unlisted)
            }
        };
        let settings = parse::<crate::read::ReadSettings>(options)?;
        Ok(Self(RowMatcher::new(ids, nodes, settings.id_column, settings.feature_rows)))
    }

    fn node_table(&mut self, frame: PythonFrame<'_>) -> PyResult<Answer> {
        frame.ask(|frame| self.0.node_table(frame))
    }

    fn features(&mut self, frame: PythonFrame<'_>, has_table_index: bool) -> PyResult<Answer> {
        frame.ask(|frame| self.0.features(frame, has_table_index))
    }

    fn square_matrix(&mut self, frame: PythonFrame<'_>, name: &str) -> PyResult<Answer> {
        frame.ask(|frame| Ok(self.0.square_matrix(frame, name)?))
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }
}
