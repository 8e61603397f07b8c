//! `kithmap._core`: the thin layer under the Python package in `python/`.

mod ask;
mod input;
mod job;
mod model;
mod rows;
mod tables;
mod wording;

use std::ffi::OsString;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::compute::huge_pages::HugePages;
use crate::error::{Error, ErrorKind};
use crate::read::{frames, names};

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

pyo3::create_exception!(kithmap, KithmapError, PyRuntimeError, "A device or a computation failed.");

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = wording::error(&error);
        match error.kind() {
            ErrorKind::Input => PyValueError::new_err(message),
            ErrorKind::Io => PyOSError::new_err(message),
            _ => KithmapError::new_err(message),
        }
    }
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::run(arguments))
}

/// Whether some of these names are those of an edge's two ends.
#[pyfunction]
fn names_ends(header: Vec<String>) -> bool {
    names::ends(&header).is_some() || header.array_windows().any(|[a, b]| names::are_twins(a, b))
}

/// The columns of an edge's two ends, by the first `rows`. `free` are those with no other use.
#[pyfunction]
fn end_columns(
    header: Option<Vec<String>>,
    free: Vec<usize>,
    rows: Vec<Vec<String>>,
) -> PyResult<[usize; 2]> {
    let rows = Vec::from_iter(rows.iter().map(|cells| crate::read::Row::of(cells)));
    Ok(crate::read::find_ends(header.as_deref(), &free, &rows)?.columns)
}

#[pyfunction]
fn weight_column(header: Vec<String>) -> Option<usize> {
    names::weight(&header)
}

#[pyfunction]
fn distance_column(names: Vec<String>) -> Option<usize> {
    crate::read::unused::distance_column(&names)
}

#[pyfunction]
fn is_name_of_distances(name: &str) -> bool {
    crate::graph::is_name_of_distances(name)
}

/// A note on what an edge attribute with these first `cells` could be used for.
#[pyfunction]
fn use_of(name: &str, cells: input::IdCells) -> Option<String> {
    crate::read::unused::use_of(name, &Vec::from_iter(cells.0.iter())).map(|it| wording::note(&it))
}

/// Ids as the engine compares them.
#[pyfunction]
fn id_texts(ids: input::IdCells) -> Vec<String> {
    ids.trimmed().iter().map(str::to_owned).collect()
}

/// The column of a node's id, if the user or its name tells.
#[pyfunction]
fn id_column(header: Vec<String>, wanted: Option<&str>) -> Option<usize> {
    frames::declared_column(&header, wanted)
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // SAFETY: an import holds the interpreter's lock, so this is as safe as Python's own `os.putenv`.
    unsafe { crate::compute::gpu::expect_no_display() };
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("KithmapError", module.py().get_type::<KithmapError>())?;
    module.add_class::<model::Fitted>()?;
    module.add_class::<rows::Matcher>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(ask::explain, module)?)?;
    module.add_function(wrap_pyfunction!(ask::find_rows, module)?)?;
    module.add_function(wrap_pyfunction!(ask::listed_rows, module)?)?;
    module.add_function(wrap_pyfunction!(ask::pairs, module)?)?;
    module.add_function(wrap_pyfunction!(tables::table, module)?)?;
    module.add_function(wrap_pyfunction!(tables::colours, module)?)?;
    module.add_function(wrap_pyfunction!(end_columns, module)?)?;
    module.add_function(wrap_pyfunction!(names_ends, module)?)?;
    module.add_function(wrap_pyfunction!(weight_column, module)?)?;
    module.add_function(wrap_pyfunction!(distance_column, module)?)?;
    module.add_function(wrap_pyfunction!(is_name_of_distances, module)?)?;
    module.add_function(wrap_pyfunction!(use_of, module)?)?;
    module.add_function(wrap_pyfunction!(id_texts, module)?)?;
    module.add_function(wrap_pyfunction!(id_column, module)?)
}
