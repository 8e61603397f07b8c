//! Turns an attribute's cells into sparse rows, in the terms of the graph that was trained on.

use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashMap;

use super::quantities::{DenseScales, on_half_circle};
use super::{Attribute, AttributeKind, Column, NodeId, SparseRows, Values, bin_of, category_key};

/// A sparse feature counts as if its amounts were at most this many times those of the median one.
const MOST_SCALE: f64 = 10.0;

/// An attribute's vocabulary or bins, and how common each code is, in the training graph.
pub struct Encoder<'a> {
    attribute: Attribute<'a>,
    nodes: usize,
    frequencies: Vec<u32>,
    /// Fitted when they are first needed.
    scales: OnceLock<FeatureScales>,
}

enum FeatureScales {
    Dense(DenseScales),
    /// For each code, what its amounts are multiplied by.
    Sparse(Vec<f64>),
}

/// What the amounts in a node's row are.
#[derive(Clone, Copy, Debug)]
pub enum Weighting {
    /// As given, at unit length.
    Unit,
    /// Equal, and adding up to 1.
    Shares,
    /// Such that the dot product of two rows tells how alike they are. Dense features are points on
    /// half circles; all else is times its inverse document frequency, at unit length.
    Likeness,
}

/// Appends a node's fitted codes and their amounts to a row.
type Cells<'a> = Box<dyn Fn(NodeId, &mut Vec<(u32, f32)>) + 'a>;

/// One graph's cells of an attribute, as an [`Encoder`] reads them.
pub struct Encoded<'a> {
    encoder: &'a Encoder<'a>,
    cells: Cells<'a>,
    weighting: Weighting,
}

impl<'a> Encoder<'a> {
    pub fn fit(attribute: Attribute<'a>, nodes: usize) -> Self {
        let mut frequencies = vec![0; attribute.width()];
        for node in 0..nodes as NodeId {
            attribute.entries(node).for_each(|(code, _)| frequencies[code as usize] += 1);
        }
        Self { attribute, nodes, frequencies, scales: OnceLock::new() }
    }

    /// The attribute that it was fitted on.
    pub fn attribute(&self) -> Attribute<'a> {
        self.attribute
    }

    /// For each code, the number of nodes that have an amount of it.
    pub fn frequencies(&self) -> &[u32] {
        &self.frequencies
    }

    /// A code's inverse document frequency.
    fn idf(&self, code: u32) -> f32 {
        ((1 + self.nodes) as f32 / (1 + self.frequencies()[code as usize]) as f32).ln() + 1.0
    }

    /// That of a code that no node has.
    pub fn highest_idf(&self) -> f32 {
        ((1 + self.nodes) as f32).ln() + 1.0
    }

    /// What the amounts of a code are multiplied by, unless the attribute is dense.
    pub fn weight(&self, code: u32) -> f64 {
        match self.scales() {
            FeatureScales::Sparse(weights) => weights[code as usize],
            FeatureScales::Dense(_) => self.idf(code).into(),
        }
    }

    fn scales(&self) -> &FeatureScales {
        self.scales.get_or_init(|| {
            let with_idf = |dampings: Vec<f64>| {
                let weights =
                    (0..).zip(dampings).map(|(code, damping)| damping * f64::from(self.idf(code)));
                FeatureScales::Sparse(weights.collect())
            };
            let Attribute::Features(features) = self.attribute else {
                return with_idf(vec![1.0; self.frequencies.len()]);
            };
            DenseScales::fit(features)
                .map_or_else(|| with_idf(self.dampings(&features.rows)), FeatureScales::Dense)
        })
    }

    /// So that an income among words does not drown them.
    fn dampings(&self, rows: &SparseRows) -> Vec<f64> {
        let mut means = vec![0.0; rows.width()];
        for &(code, amount) in rows.entries() {
            means[code as usize] +=
                f64::from(amount.abs()) / f64::from(self.frequencies[code as usize]);
        }
        let mut sorted = Vec::from_iter(means.iter().copied().filter(|&mean| mean > 0.0));
        sorted.sort_unstable_by(f64::total_cmp);
        let median = sorted.get(sorted.len() / 2).copied().unwrap_or(1.0);
        means
            .into_iter()
            .map(|mean| if mean > MOST_SCALE * median { median / mean } else { 1.0 })
            .collect()
    }

    /// If the attribute holds magnitudes: each fitted node's, as points on half circles.
    fn half_circles(&self) -> Option<SparseRows> {
        if let FeatureScales::Dense(_) = self.scales() {
            return Some(side_by_side(&[self.fitted(Weighting::Likeness)], self.nodes).0);
        }
        let mut rows = SparseRows::new(2);
        for position in self.attribute.column()?.values.scaled()? {
            rows.push((0..).zip(on_half_circle(position)).filter(|_| !position.is_nan()));
        }
        Some(rows)
    }

    /// If the attribute holds magnitudes: each fitted node's, as a point whose distance from another
    /// tells how unlike they are.
    pub fn points(&self) -> Option<SparseRows> {
        let straight = match (self.scales(), self.attribute) {
            (FeatureScales::Dense(scales), Attribute::Features(features)) => {
                scales.straight_rows(&features.rows)
            }
            _ => None,
        };
        straight.or_else(|| self.half_circles())
    }

    /// The fitted nodes as rows whose dot products tell how alike they are.
    pub fn likeness_rows(&self) -> SparseRows {
        self.half_circles()
            .unwrap_or_else(|| side_by_side(&[self.fitted(Weighting::Likeness)], self.nodes).0)
    }

    /// The cells that it was fitted on.
    pub fn fitted(&self, weighting: Weighting) -> Encoded<'_> {
        let cells: Cells<'_> = Box::new(|node, row| row.extend(self.attribute.entries(node)));
        Encoded { encoder: self, cells, weighting }
    }

    /// The cells of the same attribute in another graph. Values that were never seen are left out.
    pub fn translated<'b>(&'b self, other: Attribute<'b>, weighting: Weighting) -> Encoded<'b> {
        let cells: Cells<'b> = match (self.attribute, other) {
            // `Attributes::follow` has counted it in this vocabulary.
            (Attribute::Column(fitted), Attribute::Column(column)) if fitted.schema.is_text() => {
                let is_counted = fitted.schema.kind == column.schema.kind;
                Box::new(move |node, row| row.extend(other.entries(node).filter(|_| is_counted)))
            }
            (Attribute::Column(fitted), Attribute::Column(other)) => match fitted.schema.cuts() {
                Some(cuts) => in_bins(cuts, other),
                None => in_vocabulary(fitted, other),
            },
            (Attribute::Features(fitted), Attribute::Features(other)) => {
                let codes = Vec::from_iter(other.names.iter().map(|name| fitted.names.find(name)));
                Box::new(move |node, row| {
                    let known =
                        |&(code, amount): &(u32, f32)| Some((codes[code as usize]?, amount));
                    row.extend(other.rows.row(node).iter().filter_map(known));
                })
            }
            // Attributes of different kinds have no value in common.
            (Attribute::Column(_), Attribute::Features(_))
            | (Attribute::Features(_), Attribute::Column(_)) => Box::new(|_, _| {}),
        };
        Encoded { encoder: self, cells, weighting }
    }
}

/// A node's cell as text: each of its items, if the column has names, or else all of it.
fn items(column: Column<'_>, node: NodeId) -> Vec<&str> {
    match column.schema.names() {
        Some(names) => column.values.codes(node).map(|code| names.get(code)).collect(),
        None => column.texts.get(node).into_iter().collect(),
    }
}

/// The bin of each cell of `column`, whichever type it was read as.
fn in_bins<'a>(cuts: &'a [f64], column: Column<'a>) -> Cells<'a> {
    Box::new(move |node, row| {
        let number = match column.values {
            Values::Numbers { numbers, .. } => Some(numbers[node as usize]),
            Values::Categories(_) | Values::Lists(_) => {
                items(column, node).first().and_then(|text| text.parse().ok())
            }
        };
        let number = number.filter(|number| !number.is_nan());
        row.extend(number.map(|number| (bin_of(cuts, number), 1.0)));
    })
}

/// The categories or list items of `fitted` in each cell of `column`, whichever type it was read as.
fn in_vocabulary<'a>(fitted: Column<'a>, column: Column<'a>) -> Cells<'a> {
    let names = fitted.schema.names().into_iter().flat_map(|names| names.iter());
    let codes: HashMap<String, u32> = names.map(category_key).zip(0..).collect();
    Box::new(move |node, row| {
        let texts = match fitted.values {
            Values::Lists(_) => items(column, node),
            Values::Categories(_) | Values::Numbers { .. } => {
                Vec::from_iter(column.texts.get(node))
            }
        };
        let known = texts.iter().filter_map(|text| codes.get(&category_key(text)));
        row.extend(known.map(|&code| (code, 1.0)));
    })
}

impl Encoded<'_> {
    fn dense_scales(&self) -> Option<&DenseScales> {
        match self.weighting {
            Weighting::Unit | Weighting::Shares => None,
            Weighting::Likeness => match self.encoder.scales() {
                FeatureScales::Dense(scales) => Some(scales),
                FeatureScales::Sparse(_) => None,
            },
        }
    }

    fn width(&self) -> usize {
        self.dense_scales().map_or(self.encoder.attribute.width(), DenseScales::width)
    }

    /// Appends a node's entries to `row`, with `first_code` added to their codes.
    fn append(&self, node: NodeId, first_code: u32, row: &mut Vec<(u32, f32)>) {
        let start = row.len();
        (self.cells)(node, row);
        if let Some(scales) = self.dense_scales() {
            row[start..].sort_unstable_by_key(|&(code, _)| code);
            let points = scales.encode(&row[start..]);
            row.splice(start.., points);
        }
        let entries = &mut row[start..];
        let count = entries.len() as f32;
        let set_all = |entries: &mut [(u32, f32)], to: f32| {
            entries.iter_mut().for_each(|(_, amount)| *amount = to);
        };
        match (self.weighting, self.encoder.attribute.kind()) {
            (Weighting::Shares, _) => set_all(entries, count.recip()),
            (Weighting::Unit, AttributeKind::Column) => set_all(entries, count.sqrt().recip()),
            (Weighting::Unit, AttributeKind::Features) => to_unit_length(entries, |_| 1.0),
            (Weighting::Likeness, _) if self.dense_scales().is_some() => {}
            (Weighting::Likeness, _) => to_unit_length(entries, |code| self.encoder.weight(code)),
        }
        entries.iter_mut().for_each(|(code, _)| *code += first_code);
    }
}

/// In double precision, where the squares of the largest amounts cannot overflow.
fn to_unit_length(entries: &mut [(u32, f32)], weight: impl Fn(u32) -> f64) {
    let weighted = |&(code, amount): &(u32, f32)| f64::from(amount) * weight(code);
    let length = entries.iter().map(|entry| weighted(entry).powi(2)).sum::<f64>().sqrt();
    for entry in entries {
        entry.1 = (weighted(entry) / length.max(f64::MIN_POSITIVE)) as f32;
    }
}

/// A row for each node that holds all of `parts`, and the range of codes that each part has in it.
pub fn side_by_side(parts: &[Encoded<'_>], nodes: usize) -> (SparseRows, Vec<Range<u32>>) {
    let mut ranges = Vec::new();
    let mut end = 0;
    for part in parts {
        let start = end;
        end += part.width() as u32;
        ranges.push(start..end);
    }
    let mut rows = SparseRows::new(end as usize);
    let mut row = Vec::new();
    for node in 0..nodes as NodeId {
        for (part, range) in parts.iter().zip(&ranges) {
            part.append(node, range.start, &mut row);
        }
        rows.push(row.drain(..));
    }
    (rows, ranges)
}

/// All attributes in use side by side. A node's part for one attribute is empty or of unit length,
/// so dot products are cosines.
pub struct UnitVectors {
    pub rows: SparseRows,
    /// The values of each attribute.
    pub parts: Vec<Range<u32>>,
}

impl UnitVectors {
    pub fn attribute_of(&self, value: u32) -> usize {
        self.parts.partition_point(|part| part.end <= value)
    }
}
