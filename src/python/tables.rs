//! The run's tables, as columns for a data frame.

use numpy::{IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::job::Job;
use super::model::Fitted;
use crate::graph::MISSING;
use crate::model::Outcome;
use crate::picture::Atlas;
use crate::profile::crossings::crossings;
use crate::write::results::{self, Cells, Columns};

enum Values {
    /// -1 is an empty cell.
    Whole(Vec<i64>),
    Words(Vec<String>),
    Decimals(Vec<f64>),
}

type Table = Vec<(String, Values)>;

fn gathered(columns: Columns<'_>, rows: impl Iterator<Item = u32> + Clone) -> Table {
    let gather = |cells: Cells<'_>| match cells {
        Cells::Whole(of) => Values::Whole(
            rows.clone().map(of).map(|it| if it == MISSING { -1 } else { it.into() }).collect(),
        ),
        Cells::Word(of) => Values::Words(rows.clone().map(|row| of(row).to_owned()).collect()),
        Cells::Decimal(all) => {
            Values::Decimals(rows.clone().map(|row| all[row as usize].into()).collect())
        }
        Cells::Amount(all) => Values::Decimals(rows.clone().map(|row| all[row as usize]).collect()),
    };
    columns.into_iter().map(|(name, cells)| (name.into_owned(), gather(cells))).collect()
}

fn table_of(outcome: &Outcome, name: &str) -> Option<Table> {
    let (model, nodes) = (&outcome.model, outcome.model.graph.input_order.iter().copied());
    Some(match name {
        "clusters" => gathered(results::columns(outcome), nodes),
        "levels" => gathered(results::levels(model), nodes),
        "layout" => gathered(results::layout(model), nodes),
        "cluster_links" => {
            let all = crossings(&model.graph.links_as_given(), model.clustering()?);
            gathered(results::cluster_links(&all), 0..all.len() as u32)
        }
        "tree" => {
            let tree = outcome.tree()?;
            let rows = results::tree_rows(&tree.0);
            gathered(results::tree(&rows), 0..rows.len() as u32)
        }
        _ => return None,
    })
}

/// The columns of the CSV file of this `name`, but for the nodes' ids.
#[pyfunction]
pub fn table(
    py: Python<'_>,
    fitted: &Fitted,
    job: Job<'_>,
    name: String,
) -> PyResult<Vec<(String, Py<PyAny>)>> {
    let (outcome, problem) = (fitted.0.clone(), format!("this model has no table {name:?}."));
    let table = job.run(move |_| Ok(table_of(&outcome, &name)))?;
    let column = |(name, values): (String, Values)| {
        let values = match values {
            Values::Whole(all) => PyArray1::from_vec(py, all).into_py_any(py),
            Values::Words(all) => all.into_py_any(py),
            Values::Decimals(all) => all.into_pyarray(py).into_py_any(py),
        };
        Ok((name, values?))
    };
    table.ok_or_else(|| PyValueError::new_err(problem))?.into_iter().map(column).collect()
}

/// Each cluster's colour in the report, in the order of the profiles.
#[pyfunction]
pub fn colours(fitted: &Fitted, job: Job<'_>) -> PyResult<Vec<String>> {
    let outcome = fitted.0.clone();
    job.run(move |_| {
        let all = Atlas::of(&outcome).zip(outcome.model.clustering()).map(|(atlas, clustering)| {
            clustering.numbers.iter().map(|&number| atlas.colours.of(number).to_owned()).collect()
        });
        Ok(all.unwrap_or_default())
    })
}
