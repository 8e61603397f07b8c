//! Links the rows that share an identifier, such as a device, a card or an address.

use std::collections::BTreeMap;

use super::edge_rows::merge;
use super::schema::{LINKS_ROWS, NEARLY_UNIQUE, fold_case, items};
use super::{
    Column, ColumnType, Graph, Ids, Interner, Layer, MISSING, NodeId, SparseRows, Texts, Values,
};
use crate::error::{Error, Result};
use crate::graph::number::means_missing;
use crate::message::{Setting, message};
use crate::words::quoted_list;

/// Rows belong together if the weight between two of them is above this, on average. So a value binds
/// by itself while it has up to 66 holders.
pub const LEAST_BINDING: f64 = 0.03;
/// Under a value that does not bind, a row is linked to so many of the next holders.
const NEXT_HOLDERS: usize = 2;
/// A column looks like identifiers if its values have at most so many holders on average, and are so many
/// times as many as that. A small table's categories have few holders too.
const USUAL_HOLDERS: usize = 10;

/// The weight between two of a value's holders.
fn weight_among(holders: usize) -> f64 {
    2.0 / holders as f64
}

impl Column<'_> {
    pub fn links_rows(self) -> bool {
        self.schema.left_out == Some(LINKS_ROWS.into())
    }

    /// Whether most nodes have a short text of their own in it.
    pub fn could_name_nodes(self) -> bool {
        let texts = &self.texts.distinct;
        let is_readable = |text: &&str| {
            text.len() < 120 && text.contains(char::is_alphabetic) && !text.contains('@')
        };
        let filled = self.texts.cells.iter().filter(|&&cell| cell != MISSING).count();
        self.schema.names().is_some()
            && 5 * texts.len() > 4 * filled
            && 5 * texts.iter().take(1000).filter(is_readable).count() > 4 * texts.len().min(1000)
    }

    /// Whether it has many values, some of which a few rows share. The user has not set it aside.
    pub fn looks_like_identifiers(self, nodes: usize) -> bool {
        let is_free = self.schema.is_used()
            || self
                .schema
                .left_out
                .as_ref()
                .is_some_and(|why| why.to_string().starts_with(NEARLY_UNIQUE));
        let held =
            || (0..nodes as NodeId).map(|node| self.values.codes(node).count()).sum::<usize>();
        let values = self.schema.code_count();
        is_free
            && matches!(self.schema.kind, ColumnType::Categorical { .. } | ColumnType::List { .. })
            && (values + 1..=values * USUAL_HOLDERS.min(values / USUAL_HOLDERS)).contains(&held())
    }
}

/// The parts of one identifier, as in `auth0|7`, are always as many, and each keeps to its place.
fn are_lists(cells: &[Vec<&str>]) -> bool {
    let filled = || cells.iter().filter(|items| !items.iter().all(|item| means_missing(item)));
    let length = filled().next().map_or(1, Vec::len);
    length == 1 || filled().any(|items| items.len() != length) || {
        let firsts = hashbrown::HashSet::<&str>::from_iter(filled().map(|items| items[0]));
        filled().any(|items| items[1..].iter().any(|item| firsts.contains(item)))
    }
}

/// The values that several rows have, and each row's.
fn shared_values(cells: &Texts, nodes: usize) -> (Ids, SparseRows) {
    let mut of_cells =
        Vec::from_iter(cells.distinct.iter().map(|cell| Vec::from_iter(items(cell))));
    if !are_lists(&of_cells) {
        of_cells = cells.distinct.iter().map(|cell| vec![cell]).collect();
    }
    of_cells.iter_mut().for_each(|items| items.retain(|item| !means_missing(item)));
    let (names, codes) = fold_case(of_cells.iter().flatten().copied());
    let mut codes = codes.into_iter();
    let of_cells = Vec::from_iter(of_cells.iter().map(|items| {
        let mut codes = Vec::from_iter(codes.by_ref().take(items.len()));
        codes.sort_unstable();
        codes.dedup();
        codes
    }));
    let of_node =
        |node: usize| of_cells.get(cells.cells[node] as usize).into_iter().flatten().copied();
    let holders = crate::metrics::sizes(&Vec::from_iter((0..nodes).flat_map(of_node)), names.len());
    let (mut shared, mut codes) = (Ids::default(), vec![MISSING; names.len()]);
    for (code, name) in names.iter().enumerate().filter(|&(code, _)| holders[code] > 1) {
        codes[code] = shared.len() as u32;
        shared.push(name);
    }
    let mut rows = SparseRows::new(shared.len());
    for node in 0..nodes {
        rows.push(
            of_node(node).map(|code| (codes[code as usize], 1.0)).filter(|it| it.0 != MISSING),
        );
    }
    (shared, rows)
}

/// Each row's `values` as a cell.
fn as_texts(names: &Ids, values: &SparseRows) -> Texts {
    let mut distinct = Interner::default();
    let cell = |row: &[(u32, f32)]| match row {
        [] => MISSING,
        _ => distinct.intern(&Vec::from_iter(row.iter().map(|it| names.get(it.0))).join(";")),
    };
    let cells = values.rows().map(cell).collect();
    Texts { distinct: distinct.into_texts(), cells }
}

type Edges = Vec<([NodeId; 2], f64)>;

/// For each column of `values`, the edges among its holders. Their number is linear in the cells.
fn edges(columns: &[&SparseRows]) -> Vec<Edges> {
    let mut edges = vec![Edges::new(); columns.len()];
    // For each row, its values that are too common to bind: their column, their code, and their holders.
    let mut common = BTreeMap::<NodeId, Vec<(usize, usize, usize)>>::new();
    for (column, values) in columns.iter().enumerate() {
        for (code, holders) in values.transposed().rows().enumerate() {
            let weight = weight_among(holders.len());
            let reach = if weight > LEAST_BINDING { holders.len() } else { NEXT_HOLDERS };
            for (at, &(node, _)) in holders.iter().enumerate() {
                let next = holders[at + 1..].iter().take(reach);
                edges[column].extend(next.map(|&(other, _)| ([node, other], weight)));
                if weight <= LEAST_BINDING {
                    common.entry(node).or_default().push((column, code, holders.len()));
                }
            }
        }
    }
    // Several common values can bind together. A star holds their rows as firmly as all pairs would.
    let mut alike = BTreeMap::<_, Vec<NodeId>>::new();
    for (node, values) in common {
        if values.iter().map(|it| weight_among(it.2)).sum::<f64>() > LEAST_BINDING {
            alike.entry(values).or_default().push(node);
        }
    }
    for (values, nodes) in alike {
        for (column, _, holders) in values {
            let weight = (nodes.len() - 1) as f64 * weight_among(holders);
            edges[column].extend(nodes[1..].iter().map(|&other| ([nodes[0], other], weight)));
        }
    }
    edges
}

impl Graph {
    /// Whether all its links come from shared identifiers.
    pub(crate) fn has_only_identifier_links(&self) -> bool {
        self.cleaning.edge_rows == 0 && self.links.edge_count() > 0
    }

    /// The indices of the columns that look like identifiers.
    pub(crate) fn likely_identifiers(&self) -> Vec<usize> {
        let columns = self.attributes.columns().enumerate();
        columns
            .filter(|(_, it)| it.looks_like_identifiers(self.node_count()))
            .map(|(index, _)| index)
            .collect()
    }

    /// Makes a type of edge of each of these `columns`, which then keep only their shared values.
    pub(crate) fn link_by(&mut self, columns: &[usize]) -> Result<()> {
        let nodes = self.node_count();
        if self.two_mode.is_some() {
            let problem = message![Setting::LinkBy, " does not go with two kinds of node"];
            return Err(Error::input(
                problem,
                message!["Leave it out, or give ", Setting::TwoMode.set_to("no"), "."],
            ));
        }
        let shared = Vec::from_iter(
            columns.iter().map(|&it| shared_values(&self.attributes.texts[it], nodes)),
        );
        let all_edges = edges(&Vec::from_iter(shared.iter().map(|(_, values)| values)));
        let names = Vec::from_iter(
            columns.iter().map(|&it| self.attributes.schema.columns[it].name.clone()),
        );
        if self.links.edge_count() == 0 && all_edges.iter().all(Vec::is_empty) {
            let problem =
                message![Setting::LinkBy, ": no two rows share a value of ", quoted_list(names, 8)];
            return Err(Error::input(
                problem,
                "Check that these are the right columns, and give the whole table.",
            ));
        }
        if self.layers.is_empty() && self.links.edge_count() > 0 {
            self.layers.push(Layer {
                name: "edges".into(),
                links: self.links.clone(),
                outward: self.outward.clone(),
            });
        }
        // Two rows that alone share a value are tied as by a typical edge.
        let typical = self.links.weights().map_or(1.0, |all| {
            (all.iter().map(|it| it.ln()).sum::<f64>() / all.len() as f64).exp()
        });
        for (name, edges) in names.into_iter().zip(all_edges) {
            let (ends, weights) =
                edges.into_iter().map(|(ends, weight)| (ends, typical * weight)).unzip();
            self.layers.push(Layer {
                name,
                links: merge(&self.ids, ends, weights)?,
                outward: None,
            });
        }
        for (&column, (names, values)) in columns.iter().zip(shared) {
            self.attributes.texts[column] = as_texts(&names, &values);
            self.attributes.values[column] = Values::Lists(values);
            let schema = &mut self.attributes.schema.columns[column];
            (schema.kind, schema.left_out) =
                (ColumnType::List { values: names }, Some(LINKS_ROWS.into()));
            (schema.is_described, schema.remark) = (true, None);
        }
        self.weigh_layers(vec![1.0; self.layers.len()])
    }
}
