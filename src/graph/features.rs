//! Sparse features, and how repeats merge. No result depends on the order of the rows.

use rayon::prelude::*;

use super::{Graph, Ids, Interner, NodeId, SparseRows};

#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub names: Ids,
    pub rows: SparseRows,
    /// They are the numeric columns of the node table.
    pub(crate) is_block: bool,
}

impl Graph {
    /// `marks` are each a node and the index of a name that it has.
    pub(crate) fn set_markers(&mut self, names: &Ids, marks: impl Iterator<Item = (NodeId, u32)>) {
        let mut distinct = Interner::default();
        let codes = Vec::from_iter(names.iter().map(|name| distinct.intern(name)));
        let entries = marks.map(|(node, name)| (node, codes[name as usize], 1.0)).collect();
        self.attributes.markers = merge(distinct, entries, &Vec::from_iter(self.links.nodes()));
    }
}

/// `entries` are (node, name, value), and `ranks` the nodes' final numbers.
pub fn merge(
    names: Interner,
    mut entries: Vec<(u32, u32, f32)>,
    ranks: &[NodeId],
) -> Option<Features> {
    if entries.is_empty() {
        return None;
    }
    let (names, name_ranks) = names.into_sorted();
    for (node, name, _) in &mut entries {
        (*node, *name) = (ranks[*node as usize], name_ranks[*name as usize]);
    }
    entries.par_sort_unstable_by_key(|&(node, name, value)| (node, name, value.to_bits()));
    let mut rows = SparseRows::new(names.len());
    let mut rest = &entries[..];
    for node in 0..ranks.len() as NodeId {
        let (of_node, later) =
            rest.split_at(rest.iter().take_while(|entry| entry.0 == node).count());
        rest = later;
        let sums = of_node.chunk_by(|a, b| a.1 == b.1).map(|repeats| {
            let sum: f32 = repeats.iter().map(|&(_, _, value)| value).sum();
            let (_, name, _) = repeats[0];
            (name, sum.clamp(f32::MIN, f32::MAX))
        });
        rows.push(sums.filter(|&(_, sum)| sum != 0.0));
    }
    Some(Features { names, rows, is_block: false })
}
