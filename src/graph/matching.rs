//! Finds a newer graph's nodes again in an earlier one.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashMap};

use super::{Attribute, ColumnType, Graph, Join, NodeId, TwoMode, category_key};
use crate::error::{Error, Result};

impl Graph {
    /// Each node among those of an `earlier` graph. Refuses a graph that has hardly any of them.
    pub(crate) fn find_in(&self, earlier: &Self) -> Result<Vec<Option<NodeId>>> {
        if let Some(found) = self.find_rows_in(earlier).ok().filter(|_| earlier.has_row_numbers())
            && 2 * found.iter().flatten().count() > found.len().min(earlier.node_count())
        {
            return Ok(found);
        }
        let found = self.find_ids_in(earlier);
        let mut is_found = vec![false; earlier.node_count()];
        found.iter().flatten().for_each(|&node| is_found[node as usize] = true);
        let matched = found.iter().flatten().count();
        let join = Join {
            matched,
            only_in_graph: found.len() - matched,
            only_in_file: is_found.len() - matched,
        };
        let new =
            self.ids.iter().zip(&found).filter(|(_, earlier)| earlier.is_none()).map(|(id, _)| id);
        let gone =
            earlier.ids.iter().zip(&is_found).filter(|(_, is_found)| !**is_found).map(|(id, _)| id);
        join.check(new, gone).map_err(|error| error.about("the saved run"))?;
        Ok(found)
    }

    /// The same, but a row's number alone is no proof that it is an earlier row.
    pub(crate) fn find_surely_in(&self, earlier: &Self) -> Result<Vec<Option<NodeId>>> {
        if earlier.has_row_numbers() { self.find_rows_in(earlier) } else { self.find_in(earlier) }
    }

    /// Of the links between the nodes that an `earlier` graph has too, the share that it had. Two
    /// unrelated graphs share their ids if both count from 0, but not their links.
    pub(crate) fn share_of_links_in(&self, earlier: &Self) -> f64 {
        let found = self.find_ids_in(earlier);
        let known =
            self.links.edges().filter_map(|(a, b, _)| found[a as usize].zip(found[b as usize]));
        let (all, kept) = known.fold((0, 0), |(all, kept), (a, b)| {
            (all + 1, kept + usize::from(earlier.links.weight_between(a, b) > 0.0))
        });
        kept as f64 / all.min(earlier.links.edge_count()).max(1) as f64
    }

    /// Whether it is plainly a newer state of an `earlier` graph or table.
    pub(crate) fn succeeds(&self, earlier: &Self) -> bool {
        self.find_in(earlier).is_ok()
            && match earlier.is_plain_table() {
                true => self.is_plain_table() && self.find_rows_in(earlier).is_ok(),
                false => self.share_of_links_in(earlier) >= 0.25,
            }
    }

    /// Whether ids need a prefix, and which, can change from one month's file to the next.
    fn find_ids_in(&self, earlier: &Self) -> Vec<Option<NodeId>> {
        let Some((now, before)) = self.two_mode.as_ref().zip(earlier.two_mode.as_ref()) else {
            return self.ids.iter().map(|id| earlier.ids.find(id)).collect();
        };
        let is_swapped = now.names[0] == before.names[1] || now.names[1] == before.names[0];
        let find = |node: NodeId| {
            let (side, id) =
                (now.side(node) ^ usize::from(is_swapped), now.side_id(&self.ids, node));
            match before.is_prefixed {
                true => earlier.ids.find(&TwoMode::prefixed(&before.names[side], id)),
                false => earlier
                    .ids
                    .find(id)
                    .filter(|&found| !now.is_prefixed || before.side(found) == side),
            }
        };
        self.links.nodes().map(find).collect()
    }

    /// Whether it is a plain table whose ids may merely count its rows.
    fn has_row_numbers(&self) -> bool {
        let last = self.node_count().saturating_sub(1);
        self.is_plain_table()
            && self.ids.find("0").is_some()
            && self.ids.get(last as NodeId) == last.to_string()
    }

    /// Each row among those of an `earlier` plain table that have the same values, and the same id
    /// unless the ids of both are row numbers.
    pub(crate) fn find_rows_in(&self, earlier: &Self) -> Result<Vec<Option<NodeId>>> {
        let hasher = DefaultHashBuilder::default();
        let (mut now, mut before) =
            (vec![0_u64; self.node_count()], vec![0_u64; earlier.node_count()]);
        let (mut shares_any, mut has_text) = (false, false);
        let attributes = earlier.attributes.all().filter(|_| earlier.is_plain_table());
        for fitted in attributes
            .filter(|attribute| attribute.trained_as().is_some() && attribute.is_described())
        {
            let Some(newer) = self.attributes.find(&fitted.name()) else { continue };
            shares_any = true;
            has_text |= fitted.column().is_some_and(|column| column.schema.is_text());
            add_fingerprints(fitted, fitted, &hasher, &mut before);
            add_fingerprints(fitted, newer, &hasher, &mut now);
        }
        if !shares_any {
            let problem = "the rows have no column or feature that the saved run was trained on";
            return Err(Error::input(
                problem,
                "Give them as the saved run's table had them, under the same names.",
            ));
        }
        let is_same = |node: NodeId, found: &NodeId| before[*found as usize] == now[node as usize];
        let same_ids = (0..)
            .zip(self.ids.iter())
            .map(|(node, id)| earlier.ids.find(id).filter(|found| is_same(node, found)));
        let mut found = Vec::from_iter(same_ids);
        if earlier.has_row_numbers() && self.has_row_numbers() {
            let by_ids = found.clone();
            let taken = hashbrown::HashSet::<NodeId>::from_iter(found.iter().flatten().copied());
            let mut free = HashMap::<u64, Vec<NodeId>>::new();
            for node in earlier.links.nodes().rev().filter(|node| !taken.contains(node)) {
                free.entry(before[node as usize]).or_default().push(node);
            }
            for (found, fingerprint) in
                found.iter_mut().zip(&now).filter(|(found, _)| found.is_none())
            {
                *found = free.get_mut(fingerprint).and_then(Vec::pop);
            }
            // Different texts can have the same counted words, so a few matches prove nothing.
            if has_text && 2 * found.iter().flatten().count() <= found.len().min(before.len()) {
                return Ok(by_ids);
            }
        }
        Ok(found)
    }
}

/// Mixes each node's values of an attribute into its fingerprint, as the `fitted` one would hold them.
fn add_fingerprints(
    fitted: Attribute<'_>,
    attribute: Attribute<'_>,
    hasher: &DefaultHashBuilder,
    fingerprints: &mut [u64],
) {
    let (name, nodes) = (fitted.name().text, fingerprints.len());
    let mut add = |node: usize, value: u64| {
        fingerprints[node] = fingerprints[node].wrapping_add(hasher.hash_one((&name, value)))
    };
    fn hash(hasher: &DefaultHashBuilder, value: impl Hash) -> u64 {
        hasher.hash_one(value)
    }
    match (fitted.column().map(|column| &column.schema.kind), attribute) {
        (_, Attribute::Features(features)) => {
            for (node, row) in features.rows.rows().enumerate() {
                row.iter().for_each(|&(code, amount)| {
                    add(node, hash(hasher, (features.names.get(code), amount.to_bits())))
                });
            }
        }
        (Some(kind @ ColumnType::Text(vocabulary)), Attribute::Column(column)) => {
            let counted =
                (column.schema.kind != *kind).then(|| vocabulary.count(&column.texts.all()));
            for node in 0..nodes as NodeId {
                match counted.as_ref().filter(|counted| counted.row_count() == nodes) {
                    Some(counted) => counted
                        .row(node)
                        .iter()
                        .for_each(|&(term, _)| add(node as usize, term.into())),
                    None => {
                        column.values.codes(node).for_each(|term| add(node as usize, term.into()))
                    }
                }
            }
        }
        (Some(ColumnType::Numeric { .. }), Attribute::Column(column)) => {
            column
                .numbers(nodes)
                .into_iter()
                .enumerate()
                .for_each(|(node, number)| add(node, number.to_bits()));
        }
        (_, Attribute::Column(column)) => {
            column
                .texts
                .all()
                .into_iter()
                .enumerate()
                .for_each(|(node, cell)| add(node, hash(hasher, category_key(cell))));
        }
    }
}
