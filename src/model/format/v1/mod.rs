//! Format 1. The names and shapes of these types, all the way down, are what saved files hold, so
//! they never change, and they use no type from the rest of the crate.

mod clusters;
mod graph;
mod map;
mod settings;
mod views;

use serde::{Deserialize, Serialize};

pub(crate) use clusters::*;
pub(crate) use graph::*;
pub(crate) use map::*;
pub(crate) use settings::*;
pub(crate) use views::*;

use super::packed::{Packed, PackedMatrix};

#[derive(Serialize, Deserialize)]
pub(crate) struct Model<'a> {
    pub graph: Graph<'a>,
    pub settings: Settings,
    /// A row for each node, as results show them.
    pub embedding: PackedMatrix<'a>,
    /// Those of the fused method, unless nodes were assigned.
    pub views: Option<Views<'a>>,
    /// That of the method `som`, unless nodes were assigned.
    pub map: Option<Map<'a>>,
    /// `None` if only the embedding was asked for.
    pub grouping: Option<Grouping<'a>>,
    /// There is one if there is a grouping.
    pub layout: Option<Layout<'a>>,
    /// If nodes were placed after training: those that came last, sorted.
    pub new_nodes: Option<Packed<'a, u32>>,
    pub origin: Origin,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Origin {
    pub commands: Vec<String>,
    pub reading: Vec<String>,
    pub has_integer_ids: bool,
}
