//! What a run says about each node, as the columns that every format writes.

use crate::graph::{CLUSTER, CONFIDENCE, IS_NEW, NodeId, PLACED_BY, UNIT};
use crate::model::Model;

pub enum Cells<'a> {
    Whole(Box<dyn Fn(NodeId) -> u32 + 'a>),
    Word(Box<dyn Fn(NodeId) -> &'static str + 'a>),
    Share(&'a [f32]),
}

impl Cells<'_> {
    pub fn text(&self, node: NodeId) -> String {
        match self {
            Self::Whole(number) => number(node).to_string(),
            Self::Word(word) => word(node).to_owned(),
            Self::Share(shares) => format!("{:.6}", shares[node as usize]),
        }
    }
}

/// None if there are no clusters.
pub fn columns(model: &Model) -> Vec<(&'static str, Cells<'_>)> {
    let Some(clustering) = model.clustering() else { return Vec::new() };
    let mut all = vec![
        (CLUSTER, Cells::Whole(Box::new(|node| clustering.number(node)))),
        (PLACED_BY, Cells::Word(Box::new(|node| clustering.placements[node as usize].name()))),
        (CONFIDENCE, Cells::Share(&clustering.confidences)),
    ];
    all.extend(
        model.units().map(|units| (UNIT, Cells::Whole(Box::new(|node| units[node as usize])))),
    );
    all.extend(model.new_nodes().map(|new| {
        (
            IS_NEW,
            Cells::Word(Box::new(
                |node| if new.binary_search(&node).is_ok() { "yes" } else { "no" },
            )),
        )
    }));
    all
}
