//! What a run says about each node, as the columns that every format writes.

use crate::graph::{
    CLASS, CLUSTER, CONFIDENCE, IS_NEW, MISSING, NodeId, OUTLIER, PLACED_BY, RUNNER_UP, SIDE,
    SIDE_ID, UNIT,
};
use crate::model::Outcome;

pub enum Cells<'a> {
    /// [`MISSING`] is an empty cell.
    Whole(Box<dyn Fn(NodeId) -> u32 + Sync + 'a>),
    Word(Box<dyn Fn(NodeId) -> &'a str + Sync + 'a>),
    Decimal(&'a [f32]),
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Whole(u32),
    Word(&'a str),
    Decimal(f32),
}

impl<'a> Cells<'a> {
    pub fn get(&self, node: NodeId) -> Cell<'a> {
        match self {
            Self::Whole(number) => Cell::Whole(number(node)),
            Self::Word(word) => Cell::Word(word(node)),
            Self::Decimal(numbers) => Cell::Decimal(numbers[node as usize]),
        }
    }

    pub fn text(&self, node: NodeId) -> String {
        let mut text = String::new();
        self.get(node).write(&mut text);
        text
    }
}

impl Cell<'_> {
    /// Puts it in place of `text`.
    pub fn write(self, text: &mut String) {
        text.clear();
        match self {
            Self::Whole(MISSING) => {}
            Self::Whole(number) => text.push_str(itoa::Buffer::new().format(number)),
            Self::Word(word) => text.push_str(word),
            Self::Decimal(number) => write_decimal(number, text),
        }
    }
}

/// As `{:.6}`, which takes several times as long.
pub fn write_decimal(number: f32, text: &mut String) {
    let millionths = (f64::from(number.abs()) * 1e6).round_ties_even() as u64;
    let sign = if number < 0.0 && millionths > 0 { "-" } else { "" };
    let [mut whole, mut fraction] = [itoa::Buffer::new(); 2];
    // The leading 1 keeps the fraction's zeros.
    let fraction = &fraction.format(1_000_000 + millionths % 1_000_000)[1..];
    text.extend([sign, whole.format(millionths / 1_000_000), ".", fraction]);
}

/// None if there are no clusters.
pub fn columns(Outcome { model, findings, .. }: &Outcome) -> Vec<(&'static str, Cells<'_>)> {
    let Some((clustering, findings)) = model.clustering().zip(findings.as_ref()) else {
        return Vec::new();
    };
    let mut all = vec![
        (CLUSTER, Cells::Whole(Box::new(|node| clustering.number(node)))),
        (PLACED_BY, Cells::Word(Box::new(|node| clustering.placements[node as usize].name()))),
        (CONFIDENCE, Cells::Decimal(&clustering.confidences)),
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
    let runner_up = |node: NodeId| {
        let cluster = findings.runners_up[node as usize] as usize;
        clustering.numbers.get(cluster).copied().unwrap_or(MISSING)
    };
    all.push((RUNNER_UP, Cells::Whole(Box::new(runner_up))));
    all.push((OUTLIER, Cells::Decimal(&findings.outliers)));
    if model.classification().is_some() {
        all.push((CLASS, Cells::Word(Box::new(|node| model.class_of(node).unwrap_or("")))));
    }
    let graph = &model.graph;
    if graph.two_mode.is_some() {
        let side = |node| graph.side(node).unwrap_or_default();
        all.push((SIDE, Cells::Word(Box::new(move |node| side(node).0))));
        all.push((SIDE_ID, Cells::Word(Box::new(move |node| side(node).1))));
    }
    all
}
