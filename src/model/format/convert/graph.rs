//! The graph and its attributes.

use super::{Packed, optional, require, v1};
use crate::graph::{
    Attributes, Cleaning, ColumnSchema, ColumnType, Csr, Features, Graph, Ids, Join, Layer,
    MISSING, NodeId, Schema, SparseRows, Texts, Values,
};
use crate::message::{Message, Setting, message};

impl<'a> From<&'a Graph> for v1::Graph<'a> {
    fn from(graph: &'a Graph) -> Self {
        let layer =
            |layer: &'a Layer| v1::Layer { name: layer.name.clone(), links: (&layer.links).into() };
        Self {
            ids: (&graph.ids).into(),
            input_order: Packed::borrowed(&graph.input_order),
            links: (&graph.links).into(),
            outward: graph.outward.as_deref().map(Packed::borrowed),
            layers: graph.layers.iter().map(layer).collect(),
            attributes: saved_attributes(&graph.attributes, graph.node_count()),
            labels: graph.labels.as_deref().map(Packed::borrowed),
            cleaning: (&graph.cleaning).into(),
        }
    }
}

impl v1::Graph<'_> {
    pub fn restore(self) -> Option<Graph> {
        let ids = self.ids.restore().filter(Ids::is_sorted)?;
        let nodes = ids.len();
        let layer = |layer: v1::Layer<'_>| {
            Some(Layer { name: layer.name, links: layer.links.restore(nodes)?, outward: None })
        };
        let graph = Graph {
            ids,
            input_order: self.input_order.into_vec(),
            links: self.links.restore(nodes)?,
            outward: self.outward.map(Packed::into_vec),
            layers: self.layers.into_iter().map(layer).collect::<Option<_>>()?,
            matrices: Vec::new(),
            two_mode: None,
            attributes: self.attributes.restore(nodes)?,
            labels: self.labels.map(Packed::into_vec),
            layer_weights: Vec::new(),
            known: None,
            cleaning: self.cleaning.into(),
        };
        let arcs = graph.links.targets().len();
        require(lists_each_once(&graph.input_order, nodes))?;
        require(graph.outward.iter().all(|weights| weights.len() == arcs))?;
        require(graph.labels.iter().all(|labels| labels.len() == nodes))?;
        Some(graph)
    }
}

fn lists_each_once(order: &[NodeId], nodes: usize) -> bool {
    let mut is_listed = vec![false; nodes];
    let is_first = |&node: &NodeId| {
        is_listed.get_mut(node as usize).is_some_and(|listed| !std::mem::replace(listed, true))
    };
    order.len() == nodes && order.iter().all(is_first)
}

impl<'a> From<&'a Ids> for v1::Ids<'a> {
    fn from(ids: &'a Ids) -> Self {
        let (text, ends) = ids.parts();
        Self { text: text.into(), ends: Packed::from_sizes(ends) }
    }
}

impl v1::Ids<'_> {
    fn restore(self) -> Option<Ids> {
        Ids::from_parts(self.text.into_owned(), self.ends.into_sizes()?)
    }
}

impl<'a> From<&'a Csr> for v1::Csr<'a> {
    fn from(links: &'a Csr) -> Self {
        Self {
            offsets: Packed::borrowed(links.offsets()),
            targets: Packed::borrowed(links.targets()),
            weights: links.weights().map(Packed::borrowed),
        }
    }
}

impl v1::Csr<'_> {
    pub fn restore(self, nodes: usize) -> Option<Csr> {
        let weights = self.weights.map(Packed::into_vec);
        Csr::from_parts(self.offsets.into_vec(), self.targets.into_vec(), weights)
            .filter(|links| links.node_count() == nodes)
    }
}

impl<'a> From<&'a SparseRows> for v1::SparseRows<'a> {
    fn from(rows: &'a SparseRows) -> Self {
        Self {
            width: rows.width(),
            offsets: Packed::from_sizes(rows.offsets()),
            // A tuple's layout in memory is not fixed, so these cannot be borrowed.
            entries: rows.entries().iter().map(|&(at, value)| [at, value.to_bits()]).collect(),
        }
    }
}

impl v1::SparseRows<'_> {
    fn restore(self, nodes: usize, width: usize) -> Option<SparseRows> {
        require(self.width == width)?;
        let entries = self.entries.into_vec().into_iter();
        let entries = entries.map(|[at, bits]| (at, f32::from_bits(bits))).collect();
        SparseRows::from_parts(width, self.offsets.into_sizes()?, entries)
            .filter(|rows| rows.row_count() == nodes)
    }
}

/// Whether a file holds a column's values: only if they were used, described, or name the nodes.
pub fn is_stored(attributes: &Attributes, index: usize) -> bool {
    let schema = &attributes.schema.columns[index];
    schema.is_used() || schema.is_described || attributes.name_column == Some(index)
}

fn saved_attributes<'a>(attributes: &'a Attributes, nodes: usize) -> v1::Attributes<'a> {
    let (mut columns, mut values, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for (index, column) in attributes.columns().enumerate() {
        let (is_stored, schema) =
            (is_stored(attributes, index), v1::ColumnSchema::from(column.schema));
        if is_stored {
            columns.push(schema);
            values.push(column.values.into());
        } else {
            columns.push(v1::ColumnSchema {
                kind: v1::ColumnType::Missing,
                remark: None,
                ..schema
            });
            values.push(v1::Values::Categories(std::iter::repeat_n(MISSING, nodes).collect()));
        }
        // Of a text, only the counted words are stored.
        let has_cells =
            is_stored && (!column.schema.is_text() || attributes.name_column == Some(index));
        texts.push(match has_cells {
            true => v1::Texts {
                distinct: (&column.texts.distinct).into(),
                cells: Packed::borrowed(&column.texts.cells),
            },
            false => v1::Texts {
                distinct: v1::Ids { text: "".into(), ends: Packed::borrowed(&[]) },
                cells: Packed::borrowed(&[]),
            },
        });
    }
    let features = attributes.features.as_ref().map(Into::into);
    v1::Attributes { schema: v1::Schema { columns }, values, texts, features }
}

impl v1::Attributes<'_> {
    fn restore(self, nodes: usize) -> Option<Attributes> {
        let schemas = self.schema.columns.into_iter().map(v1::ColumnSchema::restore);
        let columns: Vec<ColumnSchema> = schemas.collect::<Option<_>>()?;
        require(self.values.len() == columns.len() && self.texts.len() == columns.len())?;
        let values = self.values.into_iter().zip(&columns);
        let values = values.map(|(values, schema)| values.restore(schema, nodes));
        let texts = self.texts.into_iter().map(|texts| texts.restore(nodes));
        Some(Attributes {
            values: values.collect::<Option<_>>()?,
            texts: texts.collect::<Option<_>>()?,
            features: optional(self.features, |features| features.restore(nodes))?,
            markers: None,
            schema: Schema { columns },
            block: None,
            name_column: None,
        })
    }
}

impl<'a> From<&'a ColumnSchema> for v1::ColumnSchema<'a> {
    fn from(schema: &'a ColumnSchema) -> Self {
        let kind = match &schema.kind {
            ColumnType::Categorical { values } => {
                v1::ColumnType::Categorical { values: values.into() }
            }
            ColumnType::Numeric { cuts } => v1::ColumnType::Numeric { cuts: cuts.clone() },
            ColumnType::Date { cuts } => v1::ColumnType::Date { cuts: cuts.clone() },
            ColumnType::List { values } => v1::ColumnType::List { values: values.into() },
            ColumnType::Text(vocabulary) => {
                v1::ColumnType::List { values: (&vocabulary.terms).into() }
            }
            ColumnType::Vector => v1::ColumnType::Vector,
            ColumnType::Missing => v1::ColumnType::Missing,
        };
        Self {
            name: schema.name.clone(),
            kind,
            left_out: schema.left_out.as_ref().map(ToString::to_string),
            is_described: schema.is_described,
            remark: schema.remark.clone(),
        }
    }
}

impl v1::ColumnSchema<'_> {
    fn restore(self) -> Option<ColumnSchema> {
        let kind = match self.kind {
            v1::ColumnType::Categorical { values } => {
                ColumnType::Categorical { values: values.restore()? }
            }
            v1::ColumnType::Numeric { cuts } => ColumnType::Numeric { cuts },
            v1::ColumnType::Date { cuts } => ColumnType::Date { cuts },
            v1::ColumnType::List { values } => ColumnType::List { values: values.restore()? },
            v1::ColumnType::Vector => ColumnType::Vector,
            v1::ColumnType::Missing => ColumnType::Missing,
        };
        Some(ColumnSchema {
            name: self.name,
            kind,
            left_out: self.left_out.map(restore_reason),
            is_described: self.is_described,
            remark: self.remark,
            is_in_block: false,
            number: None,
        })
    }
}

/// The file words a reason as the command line does. One that names a setting gets its type back.
fn restore_reason(text: String) -> Message {
    let typed = [Setting::Ignore, Setting::Describe].map(|setting| message![setting, " names it"]);
    typed.into_iter().find(|reason| reason.to_string() == text).unwrap_or_else(|| text.into())
}

impl<'a> From<&'a Values> for v1::Values<'a> {
    fn from(values: &'a Values) -> Self {
        match values {
            Values::Categories(codes) => Self::Categories(Packed::borrowed(codes)),
            Values::Numbers { numbers, bins } => {
                Self::Numbers { numbers: Packed::borrowed(numbers), bins: Packed::borrowed(bins) }
            }
            Values::Lists(lists) => Self::Lists(lists.into()),
        }
    }
}

/// Whether there is a code for each node, and each is below `count` or missing.
fn are_codes(codes: &[u32], nodes: usize, count: usize) -> bool {
    codes.len() == nodes && codes.iter().all(|&code| code == MISSING || (code as usize) < count)
}

impl v1::Values<'_> {
    fn restore(self, schema: &ColumnSchema, nodes: usize) -> Option<Values> {
        require(schema.cuts().is_some() == matches!(self, Self::Numbers { .. }))?;
        let restore_codes = |codes: Packed<'_, u32>| {
            Some(codes.into_vec()).filter(|codes| are_codes(codes, nodes, schema.code_count()))
        };
        Some(match self {
            Self::Categories(codes) => Values::Categories(restore_codes(codes)?),
            Self::Numbers { numbers, bins } => Values::Numbers {
                numbers: Some(numbers.into_vec()).filter(|numbers| numbers.len() == nodes)?,
                bins: restore_codes(bins)?,
            },
            Self::Lists(lists) => Values::Lists(lists.restore(nodes, schema.code_count())?),
        })
    }
}

impl v1::Texts<'_> {
    fn restore(self, nodes: usize) -> Option<Texts> {
        let (distinct, cells) = (self.distinct.restore()?, self.cells.into_vec());
        require(cells.is_empty() || are_codes(&cells, nodes, distinct.len()))?;
        Some(Texts { distinct, cells })
    }
}

impl<'a> From<&'a Features> for v1::Features<'a> {
    fn from(features: &'a Features) -> Self {
        Self { names: (&features.names).into(), rows: (&features.rows).into() }
    }
}

impl v1::Features<'_> {
    pub(super) fn restore(self, nodes: usize) -> Option<Features> {
        let names = self.names.restore()?;
        let rows = self.rows.restore(nodes, names.len())?;
        require(rows.entries().iter().all(|&(_, amount)| amount != 0.0))?;
        Some(Features { names, rows, is_block: false })
    }
}

impl From<&Cleaning> for v1::Cleaning {
    fn from(cleaning: &Cleaning) -> Self {
        let join = |Join { matched, only_in_graph, only_in_file }| v1::Join {
            matched,
            only_in_graph,
            only_in_file,
        };
        Self {
            edge_rows: cleaning.edge_rows,
            merged_repeats: cleaning.merged_repeats,
            dropped_loops: cleaning.dropped_loops,
            dropped_zero_weights: cleaning.dropped_zero_weights,
            node_table_join: cleaning.node_table_join.map(join),
            features_join: cleaning.features_join.map(join),
        }
    }
}

impl From<v1::Cleaning> for Cleaning {
    fn from(saved: v1::Cleaning) -> Self {
        let join = |v1::Join { matched, only_in_graph, only_in_file }| Join {
            matched,
            only_in_graph,
            only_in_file,
        };
        Self {
            edge_rows: saved.edge_rows,
            merged_repeats: saved.merged_repeats,
            dropped_loops: saved.dropped_loops,
            dropped_zero_weights: saved.dropped_zero_weights,
            dropped_negative_weights: 0,
            node_table_join: saved.node_table_join.map(join),
            features_join: saved.features_join.map(join),
        }
    }
}
