//! What a run says about each node and cluster, as the columns that every format writes.

use std::borrow::Cow;

use crate::graph::{
    CLASS, CLUSTER, CONFIDENCE, DEGREE, INSIDE_SHARE, IS_NEW, LEVEL, MISSING, NodeId, OUTLIER,
    PARTICIPATION, PLACED_BY, RUNNER_UP, SIDE, SIDE_ID, UNIT,
};
use crate::model::{Model, Outcome};
use crate::picture::dots::Dots;
use crate::profile::crossings::{Crossing, inside_shares_and_participations};
use crate::profile::tree::Branch;

pub type Columns<'a> = Vec<(Cow<'static, str>, Cells<'a>)>;

/// A column, which gives the cell of a node, or of a row of some other table.
pub enum Cells<'a> {
    /// [`MISSING`] is an empty cell.
    Whole(Box<dyn Fn(NodeId) -> u32 + Sync + 'a>),
    Word(Box<dyn Fn(NodeId) -> &'a str + Sync + 'a>),
    /// Of about 1 at most, and shown to six places. NaN is an empty cell, in the next too.
    Decimal(Cow<'a, [f32]>),
    /// Of any size, and shown in full.
    Amount(Vec<f64>),
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Whole(u32),
    Word(&'a str),
    Decimal(f32),
    Amount(f64),
}

impl<'a> Cells<'a> {
    pub fn get(&self, node: NodeId) -> Cell<'a> {
        match self {
            Self::Whole(number) => Cell::Whole(number(node)),
            Self::Word(word) => Cell::Word(word(node)),
            Self::Decimal(numbers) => Cell::Decimal(numbers[node as usize]),
            Self::Amount(numbers) => Cell::Amount(numbers[node as usize]),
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
            Self::Decimal(number) if !number.is_nan() => write_decimal(number, text),
            Self::Amount(number) if !number.is_nan() => {
                text.push_str(format!("{number:?}").trim_end_matches(".0"))
            }
            Self::Decimal(_) | Self::Amount(_) => {}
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

fn named<'a>(columns: impl IntoIterator<Item = (&'static str, Cells<'a>)>) -> Columns<'a> {
    columns.into_iter().map(|(name, cells)| (name.into(), cells)).collect()
}

/// Those of `clusters.csv`; none if there are no clusters.
pub fn columns(Outcome { model, findings, .. }: &Outcome) -> Columns<'_> {
    let Some((clustering, findings)) = model.clustering().zip(findings.as_ref()) else {
        return Vec::new();
    };
    let mut all = vec![
        (CLUSTER, Cells::Whole(Box::new(|node| clustering.number(node)))),
        (PLACED_BY, Cells::Word(Box::new(|node| clustering.placements[node as usize].name()))),
        (CONFIDENCE, Cells::Decimal(Cow::Borrowed(&clustering.confidences))),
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
    all.push((OUTLIER, Cells::Decimal(Cow::Borrowed(&findings.outliers))));
    if model.classification().is_some() {
        all.push((CLASS, Cells::Word(Box::new(|node| model.class_of(node).unwrap_or("")))));
    }
    let graph = &model.graph;
    if graph.two_mode.is_some() {
        let side = |node| graph.side(node).unwrap_or_default();
        all.push((SIDE, Cells::Word(Box::new(move |node| side(node).0))));
        all.push((SIDE_ID, Cells::Word(Box::new(move |node| side(node).1))));
    }
    let links = graph.links_as_given();
    let (inside_shares, participations) = inside_shares_and_participations(&links, clustering);
    all.push((DEGREE, Cells::Whole(Box::new(move |node| links.degree(node) as u32))));
    all.push((INSIDE_SHARE, Cells::Decimal(inside_shares.into())));
    all.push((PARTICIPATION, Cells::Decimal(participations.into())));
    named(all)
}

/// Each node's cluster at every level; none if there are no levels.
pub fn levels<'a>(model: &Model) -> Columns<'a> {
    let column = |(level, clusters): (usize, Vec<u32>)| {
        (
            format!("{LEVEL}{level}").into(),
            Cells::Whole(Box::new(move |node| clusters[node as usize])),
        )
    };
    model.levels().into_iter().flatten().enumerate().map(column).collect()
}

/// Every node's place in the report's picture, from 0 to 1, with y upwards.
pub fn places(model: &Model) -> [Vec<f32>; 2] {
    let [mut xs, mut ys] = [(); 2].map(|()| vec![0.0; model.graph.node_count()]);
    for (node, [x, y]) in Dots::new(model, model.graph.links.nodes().collect()).0 {
        (xs[node as usize], ys[node as usize]) = (x, 1.0 - y);
    }
    [xs, ys]
}

pub fn layout<'a>(model: &Model) -> Columns<'a> {
    named(["x", "y"].into_iter().zip(places(model).map(|along| Cells::Decimal(along.into()))))
}

/// A row for each of `all`.
pub fn cluster_links(all: &[Crossing]) -> Columns<'_> {
    let whole =
        |of: fn(&Crossing) -> u32| Cells::Whole(Box::new(move |row| of(&all[row as usize])));
    // A lift's last digits are only rounding.
    let lift = |crossing: &Crossing| format!("{:.5e}", crossing.lift).parse().unwrap_or(f64::NAN);
    named([
        (CLUSTER, whole(|crossing| crossing.clusters[0])),
        ("other", whole(|crossing| crossing.clusters[1])),
        ("links", whole(|crossing| crossing.links)),
        ("weight", Cells::Amount(all.iter().map(|crossing| crossing.weight).collect())),
        ("lift", Cells::Amount(all.iter().map(lift).collect())),
    ])
}

/// A cluster's level, the cluster, and its traits as one text.
pub type TreeRow<'a> = (u32, &'a Branch, String);

/// By level, and then by number.
pub fn tree_rows(levels: &[Vec<Branch>]) -> Vec<TreeRow<'_>> {
    let mut rows = Vec::new();
    for (level, branches) in (0..).zip(levels) {
        let phrases = |branch: &Branch| {
            Vec::from_iter(branch.traits.iter().map(|(phrase, _)| &**phrase)).join(" / ")
        };
        rows.extend(branches.iter().map(|branch| (level, branch, phrases(branch))));
    }
    rows.sort_by_key(|&(level, branch, _)| (level, branch.number));
    rows
}

pub fn tree<'a>(rows: &'a [TreeRow<'a>]) -> Columns<'a> {
    let whole =
        |of: fn(&TreeRow<'_>) -> u32| Cells::Whole(Box::new(move |row| of(&rows[row as usize])));
    named([
        ("level", whole(|&(level, ..)| level)),
        (CLUSTER, whole(|(_, branch, _)| branch.number)),
        ("parent", whole(|(_, branch, _)| branch.parent.unwrap_or(MISSING))),
        ("size", whole(|(_, branch, _)| branch.size as u32)),
        ("name", Cells::Word(Box::new(|row| &rows[row as usize].1.name))),
        ("traits", Cells::Word(Box::new(|row| &rows[row as usize].2))),
    ])
}
