//! A self-organising map.

use serde::{Deserialize, Serialize};

use super::{Form, Packed, PackedMatrix, Topology};

#[derive(Serialize, Deserialize)]
pub(crate) struct Map<'a> {
    pub grid: Grid,
    pub form: Form,
    /// For each node.
    pub units: Packed<'a, u32>,
    /// The dissimilarities between the units.
    pub between: PackedMatrix<'a>,
    pub merges: Vec<Merge>,
    pub views: Vec<String>,
    /// The columns in the views that have any weight; `None` stands for the features.
    pub attributes: Vec<Option<String>>,
    pub trace: Vec<Vec<f64>>,
    pub quantisation_error: f64,
    pub topographic_error: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Grid {
    /// Columns and rows.
    pub sides: [u32; 2],
    pub topology: Topology,
}

/// Units are numbered from 0, and each merge takes the next number.
#[derive(Serialize, Deserialize)]
pub(crate) struct Merge {
    pub parts: [usize; 2],
    pub cost: f64,
}
