//! Format 3: a resolution, and the method `leiden`. These types are frozen, as those of format 2 are,
//! which they build on.

use serde::{Deserialize, Serialize};

use super::v2;

#[derive(Serialize, Deserialize)]
pub(crate) struct Model<'a> {
    /// Its views have no `proposers`.
    pub base: v2::Model<'a>,
    pub resolution: Option<f64>,
    /// The settings of format 1 cannot name this method. They then name `bagc`, whose runs have the same parts.
    pub is_leiden: bool,
}
