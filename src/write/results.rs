//! What a run says about each node, as the columns that every format writes.

use std::fmt::Write;

use crate::graph::{CLUSTER, CONFIDENCE, IS_NEW, NodeId, PLACED_BY, SIDE, SIDE_ID, UNIT};
use crate::model::Model;

pub enum Cells<'a> {
    Whole(Box<dyn Fn(NodeId) -> u32 + 'a>),
    Word(Box<dyn Fn(NodeId) -> &'a str + 'a>),
    Share(&'a [f32]),
}

impl Cells<'_> {
    pub fn text(&self, node: NodeId) -> String {
        let mut text = String::new();
        self.write(node, &mut text);
        text
    }

    /// Puts the same in place of `text`.
    pub fn write(&self, node: NodeId, text: &mut String) {
        text.clear();
        let written = match self {
            Self::Whole(number) => write!(text, "{}", number(node)),
            Self::Word(word) => text.write_str(word(node)),
            Self::Share(shares) => {
                // As `{:.6}`, which takes several times as long.
                let millionths = (f64::from(shares[node as usize]) * 1e6).round_ties_even() as u32;
                write!(text, "{}.{:06}", millionths / 1_000_000, millionths % 1_000_000)
            }
        };
        written.expect("a string takes any text");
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
    let graph = &model.graph;
    if graph.two_mode.is_some() {
        let side = |node| graph.side(node).unwrap_or_default();
        all.push((SIDE, Cells::Word(Box::new(move |node| side(node).0))));
        all.push((SIDE_ID, Cells::Word(Box::new(move |node| side(node).1))));
    }
    all
}
