//! What the fused method trained.

use serde::{Deserialize, Serialize};

use super::{Csr, PackedMatrix};

#[derive(Serialize, Deserialize)]
pub(crate) struct Views<'a> {
    pub balance: Balance,
    pub walks: PackedMatrix<'a>,
    pub features: Option<PackedMatrix<'a>>,
    pub columns: Option<PackedMatrix<'a>>,
    pub smoothed: Vec<PackedMatrix<'a>>,
    pub similar: Option<Csr<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Balance {
    /// For each column in use, and then for the features if there are any.
    pub weights: Vec<f32>,
    pub assortativities: Vec<f64>,
    pub attribute_weight: f64,
    /// Whether there is a view of the features.
    pub has_features: bool,
    pub links_have_structure: bool,
}
