//! Connected components, by union and find. That reads the edges in order, which a search would not.

use super::NodeId;

/// Each node's component, numbered by their first nodes, and how many there are.
pub fn components(nodes: usize, edges: impl Iterator<Item = [NodeId; 2]>) -> (Vec<u32>, usize) {
    // A node's parent is never after it.
    let mut parents = Vec::from_iter(0..nodes as NodeId);
    edges.for_each(|[mut a, mut b]| {
        // Rem's algorithm: both ends climb, and splice their paths as they go.
        while parents[a as usize] != parents[b as usize] {
            if parents[a as usize] < parents[b as usize] {
                (a, b) = (b, a);
            }
            let lower = parents[b as usize];
            a = std::mem::replace(&mut parents[a as usize], lower);
        }
    });
    let mut count = 0;
    for node in 0..nodes {
        parents[node] = match parents[node] as usize {
            parent if parent < node => parents[parent],
            _ => {
                count += 1;
                count - 1
            }
        };
    }
    (parents, count as usize)
}
