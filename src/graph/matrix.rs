//! A user's own kernel or dissimilarities between all nodes.

use ndarray::Array2;

use super::{Ids, NodeId};
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::words::{count, quoted, quoted_list};

/// Mirror entries may differ by this share of the largest entry, as single precision leaves them.
const ROUNDING: f64 = 1e-5;
/// A value as it is read, and as it is kept.
const CELL_BYTES: u64 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixKind {
    Kernel,
    Dissimilarity,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub name: String,
    /// The node of each row.
    nodes: Vec<NodeId>,
    /// They play the part of squared distances, in units of `unit`.
    pub dissimilarities: Array2<f32>,
    pub unit: f64,
}

impl Matrix {
    /// Room for a matrix of this shape, if it is square and fits in memory.
    pub fn zeros(rows: u64, columns: u64) -> Result<Array2<f64>> {
        if rows != columns || rows < 2 {
            return Err(Self::not_square(rows, columns));
        }
        let bytes = rows.saturating_mul(rows).saturating_mul(CELL_BYTES);
        crate::machine::check_memory(bytes, "Give the nodes' features in place of all pairs.")
            .map_err(|error| error.of_input().about(format!("a matrix of {rows} by {rows}")))?;
        Ok(Array2::zeros((rows as usize, rows as usize)))
    }

    pub fn not_square(rows: u64, columns: u64) -> Error {
        let fault = if rows == columns { "too small" } else { "not square" };
        Error::input(
            format!("a matrix of {rows} by {columns} is {fault}"),
            "Give one row and one column for each node, in the same order.",
        )
    }

    /// Row `i` of `values` belongs to `nodes[i]` of `ids`.
    pub fn new(
        name: &str,
        kind: MatrixKind,
        values: &Array2<f64>,
        nodes: Vec<NodeId>,
        ids: &Ids,
    ) -> Result<Self> {
        let refuse = |(i, j): (usize, usize), fault: String, remedy: Message| {
            let [row, column] = [i, j].map(|at| quoted(ids.get(nodes[at])));
            let entry = format!("row {} ({row}), column {} ({column})", i + 1, j + 1);
            Err(Error::input(format!("{entry} holds {}, {fault}", values[(i, j)]), remedy))
        };
        if let Some((at, _)) = values.indexed_iter().find(|(_, value)| !value.is_finite()) {
            let remedy = "Give every pair a number: for no path, one above the largest.";
            return refuse(at, "which is not finite".into(), remedy.into());
        }
        let unit = values.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let at = |i: usize, j: usize| values[(i, j)] / unit;
        let mut dissimilarities = Array2::zeros(values.dim());
        for (i, j) in (0..nodes.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            if (at(i, j) - at(j, i)).abs() > ROUNDING {
                let fault = format!("but its mirror image {}: it is not symmetric", values[(j, i)]);
                return refuse((i, j), fault, "Average the matrix and its transpose.".into());
            }
            let mean = at(i, j).midpoint(at(j, i));
            let dissimilarity = match kind {
                MatrixKind::Kernel => at(i, i) + at(j, j) - 2.0 * mean,
                MatrixKind::Dissimilarity if mean < -ROUNDING || i == j && mean > ROUNDING => {
                    let fault = "but dissimilarities are 0 on the diagonal and never negative";
                    return refuse(
                        (i, j),
                        fault.into(),
                        message!["Similarities go to ", Setting::Kernel, "."],
                    );
                }
                MatrixKind::Dissimilarity => mean * f64::from(i != j),
            };
            dissimilarities[(i, j)] = dissimilarity as f32;
            dissimilarities[(j, i)] = dissimilarity as f32;
        }
        if dissimilarities.fold(0.0, |sum, &value| sum + f64::from(value)) < 0.0 {
            return Err(Error::input(
                "this is no kernel: nodes are less like themselves than like the others",
                message![
                    "Distances go to ",
                    Setting::Dissimilarity,
                    ", and an adjacency matrix is given as the graph."
                ],
            ));
        }
        Ok(Self { name: name.to_owned(), nodes, dissimilarities, unit })
    }

    /// Moves each row to its node's new number. Every node must have one.
    pub(super) fn renumbered(mut self, ranks: &[NodeId], ids: &Ids) -> Result<Self> {
        let mut rows = vec![None; ranks.len()];
        for (row, &node) in self.nodes.iter().enumerate() {
            rows[ranks[node as usize] as usize] = Some(row);
        }
        let lacking = ids.iter().zip(&rows).filter(|(_, row)| row.is_none()).map(|(id, _)| id);
        if let lacks @ 1.. = lacking.clone().count() {
            let (lacks, shown) = (count(lacks, "node"), quoted_list(lacking, 3));
            let problem = format!("the matrix has no row for {lacks}, such as {shown}");
            let remedy =
                "Give every node of the other files a row and a column, under the same id.";
            return Err(Error::input(problem, remedy).in_file(self.name.as_ref()));
        }
        let (rows, old) = (Vec::from_iter(rows.into_iter().flatten()), &self.dissimilarities);
        self.dissimilarities = Array2::from_shape_fn(old.dim(), |(i, j)| old[(rows[i], rows[j])]);
        self.nodes = (0..rows.len() as NodeId).collect();
        Ok(self)
    }
}
