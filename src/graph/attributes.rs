//! What is known about the nodes, as a list of named attributes.

use hashbrown::HashMap;

use super::encoder::{Encoder, UnitVectors, Weighting, side_by_side};
use super::schema::{EQUALS_LABELS, HOLDS_KNOWN, LINKS_ROWS};
use super::{
    Column, ColumnType, Features, MISSING, NodeId, Schema, SparseRows, Texts, Values, category_key,
};

/// The name of a block of features that was given none.
const FEATURES: &str = "features";
const BLOCK: &str = "numeric columns";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// A column of the node table: one value, or a few, for each node.
    Column,
    /// A block of features, or a text's words: many values for each node, each with an amount.
    Features,
}

/// What tells an attribute from a graph's others, and finds it again in a newer graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttributeName {
    pub kind: AttributeKind,
    pub text: String,
}

impl AttributeName {
    pub fn column(text: impl Into<String>) -> Self {
        Self { kind: AttributeKind::Column, text: text.into() }
    }

    pub fn features() -> Self {
        Self { kind: AttributeKind::Features, text: FEATURES.to_owned() }
    }

    /// That of many numeric columns together.
    pub fn block() -> Self {
        Self { kind: AttributeKind::Features, text: BLOCK.to_owned() }
    }

    /// The name, if it is a column's.
    pub fn as_column(&self) -> Option<&str> {
        match self.kind {
            AttributeKind::Column => Some(&self.text),
            AttributeKind::Features => None,
        }
    }
}

/// One thing that is known about the nodes. Its values are numbered by codes, from 0.
#[derive(Clone, Copy, Debug)]
pub enum Attribute<'a> {
    Column(Column<'a>),
    Features(&'a Features),
}

impl<'a> Attribute<'a> {
    pub fn name(self) -> AttributeName {
        match self {
            Self::Column(column) => AttributeName::column(&column.schema.name),
            Self::Features(features) if features.is_block => AttributeName::block(),
            Self::Features(_) => AttributeName::features(),
        }
    }

    /// The name under which it is trained on, if it is.
    pub fn trained_as(self) -> Option<AttributeName> {
        let is_in_block = self.column().is_some_and(|column| column.schema.is_in_block);
        if is_in_block { Some(AttributeName::block()) } else { self.is_used().then(|| self.name()) }
    }

    /// How it is trained on. A text has a column's name, but counts as features do.
    pub fn kind(self) -> AttributeKind {
        match self {
            Self::Column(column) if column.schema.is_text() => AttributeKind::Features,
            Self::Column(_) => AttributeKind::Column,
            Self::Features(_) => AttributeKind::Features,
        }
    }

    pub fn column(self) -> Option<Column<'a>> {
        match self {
            Self::Column(column) => Some(column),
            Self::Features(_) => None,
        }
    }

    /// The number of codes: of categories, list items, bins or features.
    pub fn width(self) -> usize {
        match self {
            Self::Column(column) => column.schema.code_count(),
            Self::Features(features) => features.rows.width(),
        }
    }

    /// Whether it may be trained on. A column that is among the features, or in the block, may not.
    pub fn is_used(self) -> bool {
        match self {
            Self::Column(Column { schema, .. }) => {
                schema.is_used() && schema.kind != ColumnType::Vector && !schema.is_in_block
            }
            Self::Features(_) => true,
        }
    }

    /// Whether profiles may show it.
    pub fn is_described(self) -> bool {
        match self {
            Self::Column(column) => column.schema.is_described && self.width() > 0,
            Self::Features(features) => !features.is_block,
        }
    }

    /// A node's codes, each with its amount. In a column other than text, every amount is 1.
    pub fn entries(self, node: NodeId) -> impl Iterator<Item = (u32, f32)> + Clone + 'a {
        let (single, several) = match self {
            Self::Column(column) => column.values.cell(node),
            Self::Features(features) => (None, features.rows.row(node)),
        };
        single.map(|code| (code, 1.0)).into_iter().chain(several.iter().copied())
    }

    /// The codes that a node has: those whose amount is above 0.
    pub fn codes(self, node: NodeId) -> impl Iterator<Item = u32> + Clone + 'a {
        self.entries(node).filter(|&(_, amount)| amount > 0.0).map(|(code, _)| code)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    pub(crate) schema: Schema,
    /// One for each column of the schema.
    pub(crate) values: Vec<Values>,
    pub(crate) texts: Vec<Texts>,
    pub features: Option<Features>,
    /// The columns that are trained on as one.
    pub(crate) block: Option<Features>,
    /// Features that only describe the nodes, such as the genes that are high in a cell.
    pub(crate) markers: Option<Features>,
    /// The index of the column that holds the nodes' names.
    pub(crate) name_column: Option<usize>,
}

impl Attributes {
    /// Every attribute, in use or not. All else that lists attributes follows this order.
    pub(crate) fn all(&self) -> impl Iterator<Item = Attribute<'_>> {
        let blocks = self.features.iter().chain(&self.block);
        self.columns().map(Attribute::Column).chain(blocks.map(Attribute::Features))
    }

    /// Those that may be trained on.
    pub(crate) fn used(&self) -> impl Iterator<Item = Attribute<'_>> {
        self.all().filter(|attribute| attribute.is_used())
    }

    /// The number of attributes in use.
    pub fn count(&self) -> usize {
        self.used().count()
    }

    /// The attribute of this name, in any case, whether it is in use or not.
    pub(crate) fn find(&self, name: &AttributeName) -> Option<Attribute<'_>> {
        self.all()
            .filter(|attribute| attribute.column().is_some() == name.as_column().is_some())
            .find(|attribute| match attribute {
                Attribute::Column(column) => column.schema.is_named(&name.text),
                Attribute::Features(_) => attribute.name() == *name,
            })
    }

    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        let parts = self.schema.columns.iter().zip(&self.values).zip(&self.texts);
        parts.map(|((schema, values), texts)| Column { schema, values, texts })
    }

    /// Those that are trained on as columns.
    pub(crate) fn used_columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.used().filter_map(Attribute::column).filter(|column| !column.schema.is_text())
    }

    /// An encoder for each attribute in use, fitted on these nodes.
    pub(crate) fn encoders(&self, nodes: usize) -> Vec<Encoder<'_>> {
        self.used().map(|attribute| Encoder::fit(attribute, nodes)).collect()
    }

    pub(crate) fn unit_vectors(&self, nodes: usize) -> UnitVectors {
        let encoders = self.encoders(nodes);
        let parts = Vec::from_iter(encoders.iter().map(|encoder| encoder.fitted(Weighting::Unit)));
        let (rows, parts) = side_by_side(&parts, nodes);
        UnitVectors { rows, parts }
    }

    /// All attributes in use side by side, as rows of about unit length that lie near if they are alike.
    pub(crate) fn likeness_rows(&self, nodes: usize) -> SparseRows {
        let encoders = self.encoders(nodes);
        let rows =
            |encoder: &Encoder<'_>| encoder.points().unwrap_or_else(|| encoder.likeness_rows());
        let parts = Vec::from_iter(encoders.iter().map(rows));
        let scale = (parts.len() as f32).sqrt().recip();
        let fill = |(): &mut (), node, row: &mut Vec<_>| {
            let mut first = 0;
            for part in &parts {
                row.extend(
                    part.row(node).iter().map(|&(code, amount)| (first + code, scale * amount)),
                );
                first += part.width() as u32;
            }
        };
        SparseRows::from_fn((nodes, parts.iter().map(SparseRows::width).sum()), || (), fill)
    }

    /// Gives each column the part that it has in `saved`. One that is not there is set aside.
    pub(crate) fn follow(&mut self, saved: &Self, nodes: usize) {
        let twin_of = |name: &str| saved.columns().find(|column| column.schema.is_named(name));
        let saved_names = saved.name_column.map(|column| &saved.schema.columns[column].name);
        let mut names = self.schema.columns.iter();
        self.name_column = self.name_column.or_else(|| {
            names.position(|schema| saved_names.is_some_and(|name| schema.is_named(name)))
        });
        let columns = self.schema.columns.iter_mut().zip(&mut self.values).zip(&mut self.texts);
        for (index, ((schema, values), texts)) in columns.enumerate() {
            let is_kept = |twin: &Column<'_>| {
                twin.schema.is_described || !twin.texts.cells.is_empty() || twin.schema.is_used()
            };
            let twin = twin_of(&schema.name).filter(|twin| is_kept(twin) || !schema.is_used());
            // The user has it ignored, or linking the rows.
            if texts.cells.is_empty() || schema.left_out == Some(LINKS_ROWS.into()) {
                continue;
            }
            // The user has just asked for it to be described, or to name the nodes.
            if !schema.is_used()
                && (schema.is_described || twin.is_none() && self.name_column == Some(index))
            {
                continue;
            }
            let Some(twin) = twin else {
                *texts = Texts::default();
                schema.left_out = Some("it is not in the saved run, or ignored".into());
                (schema.is_described, schema.remark) = (false, None);
                continue;
            };
            if !is_kept(&twin) {
                continue;
            }
            schema.left_out = twin.schema.left_out.clone();
            schema.is_described = twin.schema.is_described;
            if let ColumnType::Text(vocabulary) = &twin.schema.kind {
                schema.kind = twin.schema.kind.clone();
                *values = Values::Lists(vocabulary.count(&texts.all()));
            }
        }
        self.form_block(nodes, |name| twin_of(name).is_some_and(|twin| twin.schema.is_in_block));
    }

    /// Keeps the columns out of training that divide the nodes just as the `labels` do.
    pub(crate) fn leave_out_copies_of(&mut self, labels: &[u32]) {
        self.leave_out_copies(labels, EQUALS_LABELS, |_| true);
    }

    /// The same for the columns that the `known` classes came from. One that is filled for most other
    /// nodes too is evidence.
    pub(crate) fn leave_out_sources_of(&mut self, known: &[u32]) {
        self.leave_out_copies(known, HOLDS_KNOWN, |column| {
            let others = (0..).zip(known).filter(|(_, class)| **class == MISSING);
            let has_value =
                |node| column.texts.get(node).is_some_and(|it| !super::means_unknown(it));
            2 * others.clone().filter(|&(node, _)| has_value(node)).count() <= others.count()
        });
    }

    fn leave_out_copies(&mut self, labels: &[u32], why: &str, may_be: impl Fn(Column<'_>) -> bool) {
        let is_copy = |column: Column<'_>| {
            let (mut class_of, mut value_of) = (HashMap::new(), HashMap::new());
            let mut shared = 0;
            for (node, &class) in (0..).zip(labels).filter(|(_, class)| **class != MISSING) {
                let Some(cell) = column.texts.get(node).map(category_key) else { continue };
                shared += 1;
                if *class_of.entry(cell.clone()).or_insert(class) != class
                    || *value_of.entry(class).or_insert_with(|| cell.clone()) != cell
                {
                    return false;
                }
            }
            // A few cells can agree by chance.
            class_of.len() > 1 && shared >= 2 * class_of.len().max(3)
        };
        let copies = Vec::from_iter(
            self.columns()
                .map(|column| column.schema.is_used() && is_copy(column) && may_be(column)),
        );
        for (schema, _) in
            self.schema.columns.iter_mut().zip(copies).filter(|(_, is_copy)| *is_copy)
        {
            schema.left_out = Some(why.into());
        }
    }

    /// Empties the columns that the user set aside, so that no result can hold them.
    pub(crate) fn forget_ignored(&mut self, nodes: usize) {
        let columns = self.schema.columns.iter_mut().zip(&mut self.values).zip(&self.texts);
        for ((schema, values), _) in columns.filter(|(_, texts)| texts.cells.is_empty()) {
            schema.kind = ColumnType::Missing;
            schema.remark = None;
            *values = Values::Categories(vec![MISSING; nodes]);
        }
    }
}
