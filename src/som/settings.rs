//! What a user can set about a map.

use serde::{Deserialize, Serialize};

use super::grid::MAX_SIDE;
use super::{Schedule, Sides, Topology, WeightRule};
use crate::error::{Error, Result, check_range};
use crate::message::{Setting, message};
use crate::views::map::ViewSettings;

/// Up to this many nodes, the exact form is the default. Its time grows with their square.
pub const EXACT_NODES: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Online, on all pairs.
    Exact,
    /// In epochs, on features.
    Batch,
}

/// Whatever is `None` follows the number of nodes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MapSettings {
    pub grid: Option<Sides>,
    pub topology: Topology,
    pub schedule: Schedule,
    pub view_weights: WeightRule,
    pub form: Option<Form>,
    /// Of the exact form.
    pub steps: Option<u32>,
    #[serde(flatten)]
    pub views: ViewSettings,
}

impl MapSettings {
    pub fn check(&self) -> Result<()> {
        check_range(Setting::Rank, self.views.rank, 1..=256)?;
        check_range(Setting::Steps, self.steps.unwrap_or(1), 1..=100_000_000)?;
        let (problem, remedy) = if self.steps.is_some() && self.form == Some(Form::Batch) {
            (
                message![Setting::Steps, " is for the exact form"],
                message!["Leave out ", Setting::Steps, " or ", Setting::Form, "."],
            )
        } else if self.grid.is_some_and(|sides| !sides.is_allowed()) {
            (
                message![Setting::Grid, " is too small or too large"],
                message!["Give 2 units at least, and sides of up to {MAX_SIDE}."],
            )
        } else if !self.view_weights.is_allowed() {
            (
                message![Setting::ViewWeights, " are negative, or all 0"],
                message!["Give a number from 0 up for each view."],
            )
        } else {
            return Ok(());
        };
        Err(Error::input(problem, remedy))
    }
}
