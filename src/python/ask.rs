//! Questions to a fitted model.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;

use super::input::IdCells;
use super::job::Job;
use super::model::Fitted;
use crate::error::Result;
use crate::graph::{Graph, NodeId};
use crate::model::Model;
use crate::read::listed_nodes;

/// The rows of the nodes, those of the others, and the scores.
type Pairs<'py> =
    (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<f32>>);

fn nodes(graph: &Graph, rows: &[usize]) -> Vec<NodeId> {
    rows.iter().map(|&row| graph.input_order[row]).collect()
}

/// The row of each of these ids, as the engine compares them.
#[pyfunction]
pub fn find_rows(fitted: &Fitted, ids: IdCells) -> PyResult<Vec<usize>> {
    let graph = &fitted.0.model.graph;
    let (rows, ids) = (graph.input_rows(), ids.trimmed());
    Ok(ids.iter().map(|id| Ok(rows[graph.node(id)? as usize])).collect::<Result<_>>()?)
}

/// The row of each id that a file lists.
#[pyfunction]
pub fn listed_rows(fitted: &Fitted, job: Job<'_>, path: PathBuf) -> PyResult<Vec<usize>> {
    let outcome = Arc::clone(&fitted.0);
    job.run(move |observer| {
        let (graph, rows) = (&outcome.model.graph, outcome.model.graph.input_rows());
        Ok(listed_nodes(&path, graph, observer)?
            .into_iter()
            .map(|node| rows[node as usize])
            .collect())
    })
}

/// A list of explanations, as JSON.
#[pyfunction]
pub fn explain(fitted: &Fitted, job: Job<'_>, rows: Vec<usize>) -> PyResult<String> {
    let outcome = Arc::clone(&fitted.0);
    job.run(move |_| {
        Ok(serde_json::json!(outcome.explain(&nodes(&outcome.model.graph, &rows))?).to_string())
    })
}

#[pyfunction]
pub fn pairs<'py>(
    py: Python<'py>,
    fitted: &Fitted,
    job: Job<'py>,
    rows: Vec<usize>,
    top: usize,
    question: &str,
) -> PyResult<Pairs<'py>> {
    let (outcome, rows_of_nodes) = (Arc::clone(&fitted.0), fitted.0.model.graph.input_rows());
    let ask = match question {
        "suggest" => Model::suggest,
        "together" => Model::similar_together,
        _ => Model::similar,
    };
    let pairs = job.run(move |observer| {
        ask(&outcome.model, &nodes(&outcome.model.graph, &rows), top, observer)
    })?;
    Ok((
        PyArray1::from_iter(py, pairs.iter().map(|pair| rows_of_nodes[pair.node as usize])),
        PyArray1::from_iter(py, pairs.iter().map(|pair| rows_of_nodes[pair.other as usize])),
        PyArray1::from_iter(py, pairs.iter().map(|pair| pair.score)),
    ))
}
