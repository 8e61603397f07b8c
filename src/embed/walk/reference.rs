//! One walk at a time; twin of `shaders/walk.wgsl`.

use super::Walks;
use crate::graph::NodeId;

pub fn walk(walks: &Walks<'_>, walk: u32) -> Vec<NodeId> {
    let mut node = walks.start(walk);
    let mut nodes = vec![node];
    for position in 1..walks.tokens {
        let slot = walks.transitions.slot(node, walks.key.draw(walk, 2 * position));
        node = walks.transitions.target(slot, walks.key.draw(walk, 2 * position + 1));
        nodes.push(node);
    }
    nodes
}

pub(super) fn frequencies(walks: &Walks<'_>, counted: u32) -> Vec<u32> {
    let mut counts = vec![0; walks.node_count()];
    for node in (0..counted).flat_map(|number| walk(walks, number)) {
        counts[node as usize] += 1;
    }
    counts
}
