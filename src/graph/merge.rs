//! Merges repeated edges and features, in a way that does not depend on the order of the rows.

use rayon::prelude::*;

use super::{Csr, Features, Ids, Interner, NodeId, SparseRows};
use crate::error::{Error, Result};
use crate::words::quoted_list;

pub fn edges(ids: &Ids, mut edges: Vec<[NodeId; 2]>, mut weights: Vec<f64>) -> Result<Csr> {
    let key = |[a, b]: [NodeId; 2]| u64::from(a) << 32 | u64::from(b);
    if weights.is_empty() {
        return Ok(Csr::from_pairs(ids.len(), edges));
    }
    let mut rows: Vec<_> = edges.drain(..).zip(weights.drain(..)).collect();
    // Sorting by weight too makes each sum independent of the order of the rows.
    rows.par_sort_unstable_by_key(|&(edge, weight)| (key(edge), weight.to_bits()));
    for repeats in rows.chunk_by(|a, b| a.0 == b.0) {
        let (edge, sum) = (repeats[0].0, repeats.iter().map(|row| row.1).sum::<f64>());
        if !sum.is_finite() {
            let ends = quoted_list(edge.map(|node| ids.get(node)), 2);
            let problem = format!("the weights between {ends} add up to more than 1e308");
            return Err(Error::input(problem, "Divide all weights by a constant."));
        }
        edges.push(edge);
        weights.push(sum);
    }
    drop(rows);
    Ok(Csr::new(ids.len(), &edges, Some(&weights)))
}

pub fn features(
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
        let own;
        (own, rest) = rest.split_at(rest.iter().take_while(|entry| entry.0 == node).count());
        let sums = own.chunk_by(|a, b| a.1 == b.1).map(|repeats| {
            let sum: f32 = repeats.iter().map(|entry| entry.2).sum();
            (repeats[0].1, sum.clamp(f32::MIN, f32::MAX))
        });
        rows.push(sums.filter(|entry| entry.1 != 0.0));
    }
    Some(Features { names, rows })
}
