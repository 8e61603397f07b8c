//! Both sides of a two-mode graph in one space, by correspondence analysis. Each edge is weighed
//! down by the popularity of its ends, so what everyone buys says little about anyone.

use ndarray::{Array1, Array2, Axis};

use super::attributes::singular_vectors;
use crate::compute::compact::Compact;
use crate::compute::product::multiply;
use crate::compute::{Backend, dense};
use crate::error::Result;
use crate::graph::{Graph, NodeId, SparseRows};

const RANK: usize = 32;
/// Every node counts as if it had this share of its side's mean weight more. Otherwise the rarest
/// items would lead.
const REGULARISATION: f64 = 0.3;

pub fn two_mode_view(graph: &Graph, seed: u64, backend: Backend<'_>) -> Result<Option<Compact>> {
    let Some(two_mode) = graph.two_mode.as_ref().filter(|_| graph.is_dense_two_mode()) else {
        return Ok(None);
    };
    let (links, sizes) = (graph.links.tempered(), two_mode.sizes());
    let strength = |node| links.arcs(node).map(|arc| links.weight(arc)).sum::<f64>();
    let strengths = Vec::from_iter(links.nodes().map(strength));
    let total = strengths.iter().sum::<f64>() / 2.0;
    let scale = |node: NodeId| {
        let mean = total / sizes[two_mode.side(node)] as f64;
        (strengths[node as usize] + REGULARISATION * mean).sqrt().recip()
    };
    // The smaller side makes the columns.
    let of_columns = usize::from(sizes[1] <= sizes[0]);
    let (columns, rows): (Vec<NodeId>, Vec<NodeId>) =
        links.nodes().partition(|&node| two_mode.side(node) == of_columns);
    let mut indices = vec![0; graph.node_count()];
    for side in [&columns, &rows] {
        (0..).zip(side).for_each(|(index, &node)| indices[node as usize] = index);
    }
    let scales = Vec::from_iter(links.nodes().map(scale));
    let matrix = SparseRows::from_fn(
        (rows.len(), columns.len()),
        || (),
        |(), row, entries| {
            let node = rows[row as usize];
            entries.extend(links.arcs(node).zip(links.neighbours(node)).map(|(arc, &other)| {
                let weight = links.weight(arc) * scales[node as usize] * scales[other as usize];
                (indices[other as usize], weight as f32)
            }));
        },
    );

    let found = singular_vectors(&matrix, RANK, seed, backend)?;
    // The first axis of any such matrix tells only how popular a node is.
    let popularity = |&node: &NodeId| (strengths[node as usize] * scales[node as usize]) as f32;
    let mut trivial = Array1::from_iter(columns.iter().map(popularity));
    trivial /= trivial.dot(&trivial).sqrt();
    let along = trivial.dot(&found.vectors).insert_axis(Axis(0));
    let axes: Array2<f32> = found.vectors - trivial.insert_axis(Axis(1)).dot(&along);
    let of_rows = multiply(&[&matrix], &axes, backend)?;
    let lengths = Array1::from_iter(found.values.iter().map(|&value| value.max(0.0).sqrt() as f32));
    let coordinates = [of_rows, axes * lengths];
    let mut view =
        Compact::from_blocks(graph.node_count(), coordinates[0].ncols(), |nodes, mut block| {
            for (node, mut row) in nodes.zip(block.outer_iter_mut()) {
                let side = usize::from(two_mode.side(node as NodeId) == of_columns);
                row.assign(&coordinates[side].row(indices[node] as usize));
                row *= f32::from(strengths[node] > 0.0);
                dense::normalise_row(row);
            }
        });
    view.normalise();
    Ok(Some(view))
}
