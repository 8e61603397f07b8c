//! Matrices: a graph's adjacency, its nodes' features, or their kernel or dissimilarities.

pub mod market;
mod npy;
pub mod npz;
pub mod rows;
pub mod square;
pub mod table;

pub use rows::FeatureRows;

use super::ReadSettings;
use super::text::Bytes;
use super::two_mode::SideFinder;
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, GraphBuilder, Matrix, Source};
use crate::message::{Message, Setting, message};
use square::Square;

/// A matrix's size, and the number that its format gives to the first row.
#[derive(Clone, Copy, Debug)]
pub struct MatrixShape {
    pub rows: u64,
    pub columns: u64,
    pub first_number: u64,
}

/// Takes a matrix's entries to the builder. `start` comes first; rows and columns count from 0.
pub struct MatrixSink<'a> {
    builder: &'a mut GraphBuilder,
    settings: &'a ReadSettings,
    role: Role,
    shape: MatrixShape,
    /// For features: the node of each row.
    nodes: Vec<u32>,
    /// Only one triangle of an adjacency matrix is listed.
    is_mutual: bool,
    /// The format lists only the entries that are not 0.
    is_sparse: bool,
    /// If the rows and the columns are two kinds of node.
    sides: Option<SideFinder>,
    square: Option<&'a mut Square>,
    understood: Vec<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Adjacency,
    /// The features of a separate file, whose rows have to be matched to the nodes.
    Features,
    /// Features beside their adjacency matrix, in the same order.
    BundledFeatures,
    /// A kernel or dissimilarities.
    Square,
}

impl<'a> MatrixSink<'a> {
    pub fn new(role: Role, settings: &'a ReadSettings, builder: &'a mut GraphBuilder) -> Self {
        let shape = MatrixShape { rows: 0, columns: 0, first_number: 0 };
        Self {
            builder,
            settings,
            role,
            shape,
            nodes: Vec::new(),
            is_mutual: false,
            is_sparse: false,
            sides: None,
            square: None,
            understood: Vec::new(),
        }
    }

    fn filling(self, square: &'a mut Square) -> Self {
        Self { square: Some(square), ..self }
    }

    fn start(&mut self, shape: MatrixShape) -> Result<()> {
        let MatrixShape { rows, columns, first_number } = shape;
        self.shape = shape;
        self.understood.push(message!["a matrix of {rows} by {columns}"]);
        if let Some(square) = &mut self.square {
            square.values = Matrix::zeros(rows, columns)?;
            square.first_number = first_number;
        }
        match self.role {
            Role::Square => {}
            Role::Adjacency => self.start_adjacency()?,
            Role::Features => {
                let (nodes, how) =
                    rows::match_to_nodes(shape, self.settings.feature_rows, self.builder)?;
                self.nodes = nodes;
                self.understood.push(how);
            }
            Role::BundledFeatures if rows != self.builder.ids().len() as u64 => {
                return Err(damaged(format!(
                    "the attributes have {rows} rows for {} nodes",
                    self.builder.ids().len()
                )));
            }
            Role::BundledFeatures => self.nodes = (0..rows as u32).collect(),
        }
        Ok(())
    }

    fn start_adjacency(&mut self) -> Result<()> {
        let MatrixShape { rows, columns, first_number } = self.shape;
        refuse_column_options(self.settings)?;
        // A dense one is likelier to be features, or a list of edges.
        if self.settings.two_mode.unwrap_or(rows != columns && self.is_sparse) && !self.is_mutual {
            GraphBuilder::check_declared(rows.saturating_add(columns))?;
            let sides = self.sides.insert(SideFinder::declared(Some(["row", "column"])));
            let prefixes = sides.prefixes();
            for (side, count) in [rows, columns].into_iter().enumerate() {
                for number in first_number..first_number + count {
                    sides.put(
                        side,
                        &[self
                            .builder
                            .node(&prefixes.id(side, &number.to_string()), Source::Graph)?],
                    );
                }
            }
            return Ok(());
        } else if rows != columns {
            return Err(Error::input(
                format!(
                    "a matrix of {rows} by {columns} is not square, so it is no adjacency matrix"
                ),
                message![
                    "Pass ",
                    Setting::TwoMode.set_to("yes"),
                    " if its rows and columns are two kinds of node. Features go to ",
                    Setting::Features,
                    ", and a list of edges is read from CSV."
                ],
            ));
        }
        self.builder.numbered_nodes(first_number, rows).map(drop)
    }

    fn entry(&mut self, row: u64, column: u64, value: f64) -> Result<()> {
        let MatrixShape { rows, columns, first_number } = self.shape;
        let at_entry = |error: Error| {
            error.about(format!(
                "row {}, column {}",
                row.wrapping_add(first_number),
                column.wrapping_add(first_number)
            ))
        };
        let result = match self.role {
            _ if row >= rows || column >= columns => {
                Err(damaged(format!("outside a matrix of {rows} by {columns}")))
            }
            _ if value == 0.0 => Ok(()),
            Role::Adjacency => self.builder.edge(
                [row as u32, (column + if self.sides.is_some() { rows } else { 0 }) as u32],
                Some(value).filter(|_| !self.settings.unweighted),
                EdgeKind { layer: 0, is_mutual: self.is_mutual || self.sides.is_some() },
            ),
            Role::Square => {
                if let Some(square) = &mut self.square {
                    square.values[(row as usize, column as usize)] += value;
                }
                Ok(())
            }
            Role::Features | Role::BundledFeatures => {
                let name = self.builder.feature_name(&(column + first_number).to_string());
                self.builder.feature(self.nodes[row as usize], name, value)
            }
        };
        result.map_err(at_entry)
    }

    /// Says how the matrix was understood.
    fn finish(mut self, format: &str) -> Vec<Message> {
        if self.role == Role::Adjacency {
            self.builder.settle_matrix_weights();
        }
        self.understood.extend(self.sides.and_then(|sides| sides.finish(self.builder).ok()?));
        self.understood.insert(0, format.into());
        self.understood
    }
}

/// Reads a dense matrix from a .npy file.
pub fn read_npy(bytes: Bytes, mut sink: MatrixSink<'_>) -> Result<Vec<Message>> {
    npy::Array::open(bytes.stream)?.dense_into(&mut sink)?;
    Ok(sink.finish("NumPy"))
}

fn refuse_column_options(settings: &ReadSettings) -> Result<()> {
    if [&settings.weight_column, &settings.layer_column, &settings.source_column]
        .iter()
        .all(|name| name.is_none())
    {
        return Ok(());
    }
    Err(Error::input(
        "a matrix has no columns of ends, weights or types",
        "Leave out the options that name them.",
    ))
}

fn damaged(problem: impl Into<Message>) -> Error {
    Error::input(problem, "The file is damaged or cut short. Save it again.")
}
