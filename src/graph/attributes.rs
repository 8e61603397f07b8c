//! What is known about the nodes: typed columns and sparse features.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ColumnSchema, ColumnType, Features, Ids, NodeId, Schema, SparseRows};

/// The code of an empty cell. It matches nothing, not even itself.
pub const MISSING: u32 = u32::MAX;

/// A column's value for each node, as codes of its [`ColumnSchema`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    Categories(#[serde(with = "crate::packed")] Vec<u32>),
    /// Quantities or dates (NaN where missing), and the quantile bin of each.
    Numbers {
        #[serde(with = "crate::packed")]
        numbers: Vec<f64>,
        #[serde(with = "crate::packed")]
        bins: Vec<u32>,
    },
    /// Every entry is 1.
    Lists(SparseRows),
}

impl Values {
    /// For numbers: each node's place, from 0 to 1, between the 1st and the 99th percentile.
    pub fn scaled(&self) -> Option<Vec<f32>> {
        let Self::Numbers { numbers, .. } = self else { return None };
        let mut sorted: Vec<f64> =
            numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (low, high) =
            (*sorted.get(sorted.len() / 100)?, sorted[sorted.len() - 1 - sorted.len() / 100]);
        // Halves cannot overflow.
        let place = |number: &f64| {
            ((number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).clamp(0.0, 1.0) as f32
        };
        (high > low).then(|| numbers.iter().map(place).collect())
    }

    /// The codes that a node has: none if its cell is empty.
    pub fn codes(&self, node: NodeId) -> impl Iterator<Item = u32> + Clone {
        let (single, list) = match self {
            Self::Categories(codes) | Self::Numbers { bins: codes, .. } => {
                (codes[node as usize], &[][..])
            }
            Self::Lists(lists) => (MISSING, lists.row(node)),
        };
        let single = (single != MISSING).then_some(single);
        single.into_iter().chain(list.iter().map(|entry| entry.0))
    }
}

/// A column's cells as they were written, for exports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    pub distinct: Ids,
    /// For each node, its place in `distinct`. Empty if the user set the column aside.
    #[serde(with = "crate::packed")]
    pub cells: Vec<u32>,
}

impl Texts {
    pub fn get(&self, node: NodeId) -> Option<&str> {
        self.cells
            .get(node as usize)
            .filter(|&&cell| cell != MISSING)
            .map(|&cell| self.distinct.get(cell))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub schema: &'a ColumnSchema,
    pub values: &'a Values,
    pub texts: &'a Texts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attributes {
    pub schema: Schema,
    /// One for each column of the schema.
    pub values: Vec<Values>,
    pub texts: Vec<Texts>,
    pub features: Option<Features>,
}

impl Attributes {
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        let pairs = self.schema.columns.iter().zip(&self.values).zip(&self.texts);
        pairs.map(|((schema, values), texts)| Column { schema, values, texts })
    }

    /// Columns of vectors are not among them: they are in the features.
    pub fn used_columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns()
            .filter(|column| column.schema.is_used() && column.schema.kind != ColumnType::Vector)
    }

    /// Gives each column the part that it has in `saved`. One that is not there is set aside.
    pub fn follow(&mut self, saved: &Self) {
        for (schema, texts) in self.schema.columns.iter_mut().zip(&mut self.texts) {
            // The user has just asked for it to be described.
            if schema.is_described && !schema.is_used() {
                continue;
            }
            let twin = saved.columns().find(|own| own.schema.is_named(&schema.name));
            if twin.is_none_or(|twin| twin.texts.cells.is_empty()) {
                (*texts, schema.remark) = (Texts::default(), None);
            }
            if !texts.cells.is_empty()
                && let Some(twin) = twin
            {
                (schema.left_out, schema.is_described) =
                    (twin.schema.left_out.clone(), twin.schema.is_described);
            } else {
                (schema.left_out, schema.is_described) =
                    (Some("it is not in the saved run, or ignored".into()), false);
            }
        }
    }

    /// Empties the columns that the user set aside, so that no result can hold them.
    pub fn forget_ignored(&mut self, nodes: usize) {
        let columns = self.schema.columns.iter_mut().zip(&mut self.values).zip(&self.texts);
        for ((schema, values), _) in columns.filter(|(_, texts)| texts.cells.is_empty()) {
            (schema.kind, schema.remark) = (ColumnType::Missing, None);
            *values = Values::Categories(vec![MISSING; nodes]);
        }
    }

    /// The number of attributes in use. A feature matrix counts as one.
    pub fn count(&self) -> usize {
        self.used_columns().count() + usize::from(self.features.is_some())
    }

    pub fn unit_vectors(&self, nodes: usize) -> UnitVectors {
        let columns: Vec<_> = self.used_columns().collect();
        let widths = columns.iter().map(|column| column.schema.code_count());
        let widths = widths.chain(self.features.iter().map(|features| features.rows.width()));
        let mut end = 0;
        let claim = |width| {
            end += width as u32;
            end - width as u32..end
        };
        let parts: Vec<_> = widths.map(claim).collect();

        let mut vectors = SparseRows::new(end as usize);
        let mut row = Vec::new();
        for node in 0..nodes as NodeId {
            for (column, part) in columns.iter().zip(&parts) {
                let codes = column.values.codes(node);
                let value = (codes.clone().count() as f32).sqrt().recip();
                row.extend(codes.map(|code| (part.start + code, value)));
            }
            if let (Some(features), Some(part)) = (&self.features, parts.last()) {
                let entries = features.rows.row(node).iter();
                let squares = entries.clone().map(|entry| f64::from(entry.1).powi(2));
                let length = squares.sum::<f64>().sqrt();
                let scaled = |value: f32| (f64::from(value) / length) as f32;
                row.extend(entries.map(|&(name, value)| (part.start + name, scaled(value))));
            }
            vectors.push(row.drain(..));
        }
        UnitVectors { rows: vectors, parts }
    }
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
