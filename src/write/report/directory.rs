//! The little that the page knows of every node, where there is no room for all their rows. It is a few
//! compressed columns, which `assets/report/directory.js` reads.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::Report;
use super::nodes::LONGEST_ID;
use crate::graph::{MISSING, NodeId};
use crate::words::shortened;

/// More would make a browser slow.
const MOST_NODES: usize = 1_500_000;
/// A control character tells how much of the text before a text repeats.
const MOST_SHARED: usize = 31;
/// For the JSON around the columns.
const FRAME_BYTES: usize = 300;

enum Column<'a> {
    Texts(&'a (dyn Fn(NodeId) -> &'a str + Sync)),
    /// [`MISSING`] is -1 to the script.
    Numbers(&'a (dyn Fn(NodeId) -> u32 + Sync)),
}

impl Column<'_> {
    fn packed(&self, nodes: &[NodeId]) -> String {
        let mut bytes = Vec::new();
        match self {
            Self::Texts(text_of) => {
                let mut before = String::new();
                for text in nodes.iter().map(|&node| shortened(text_of(node), LONGEST_ID)) {
                    // The script counts in other units than bytes, except in ASCII.
                    let pairs = text.bytes().zip(before.bytes()).take(MOST_SHARED);
                    let shared = pairs.take_while(|(a, b)| a == b && a.is_ascii()).count();
                    bytes.push(shared as u8);
                    bytes.extend_from_slice(&text.as_bytes()[shared..]);
                    before = text;
                }
            }
            Self::Numbers(number_of) => {
                let numbers =
                    Vec::from_iter(nodes.iter().map(|&node| number_of(node).wrapping_add(1)));
                let bits = numbers.iter().max().map_or(0, |most| u32::BITS - most.leading_zeros());
                // All lowest bytes come first, since the higher ones are mostly 0.
                for shift in (0..bits).step_by(8) {
                    bytes.extend(numbers.iter().map(|number| (number >> shift) as u8));
                }
            }
        }
        // Level 1 fits no code to the data.
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::new(2));
        let packed = packer.write_all(&bytes).and_then(|()| packer.finish());
        BASE64_STANDARD.encode(packed.expect("memory takes any write"))
    }
}

impl Report<'_> {
    /// As JSON of at most `room` bytes: the ids and clusters of as many nodes as fit, the best linked
    /// first, and then each further column that does.
    pub(super) fn directory(&self, finest_groups: Option<&[u32]>, room: usize) -> String {
        let (graph, clustering) = (&*self.model.graph, &self.grouping.clustering);
        let room = room.saturating_sub(FRAME_BYTES);
        let (id, cluster) = (|node| graph.ids.get(node), |node| clustering.number(node));
        let mut nodes = Vec::from_iter(graph.links.nodes());
        let mut count = nodes.len().min(MOST_NODES);
        let (ids, clusters) = loop {
            if count < nodes.len() {
                nodes.select_nth_unstable_by_key(count, |&node| {
                    (std::cmp::Reverse(graph.links.degree(node)), node)
                });
                nodes.truncate(count);
                nodes.par_sort_unstable();
            }
            let (ids, clusters) = rayon::join(
                || Column::Texts(&id).packed(&nodes),
                || Column::Numbers(&cluster).packed(&nodes),
            );
            match ids.len() + clusters.len() {
                bytes if bytes > room && count > 0 => {
                    count = (0.95 * count as f64 * room as f64 / bytes as f64) as usize
                }
                _ => break (ids, clusters),
            }
        };

        let side = |node| graph.side_of(node) as u32;
        let moved_from = |node| self.moved.get(&node).copied().unwrap_or(MISSING);
        let name = |node| graph.name(node).unwrap_or("");
        let degree = |node| graph.links.degree(node) as u32;
        let confidence =
            |node: NodeId| (100.0 * clustering.confidences[node as usize]).round() as u32;
        let runner_up = |node| self.runner_up(node).unwrap_or(MISSING);
        let group = |node: NodeId| finest_groups.map_or(MISSING, |groups| groups[node as usize]);
        let mut further = vec![
            (graph.two_mode.is_some(), "side", Column::Numbers(&side)),
            (!self.moved.is_empty(), "movedFrom", Column::Numbers(&moved_from)),
            (graph.attributes.name_column.is_some(), "name", Column::Texts(&name)),
            (true, "confidence", Column::Numbers(&confidence)),
            (true, "runnerUp", Column::Numbers(&runner_up)),
            (graph.links.edge_count() > 0, "degree", Column::Numbers(&degree)),
            (finest_groups.is_some(), "group", Column::Numbers(&group)),
        ];
        further.retain(|&(is_known, ..)| is_known);
        let further: Vec<_> = further
            .par_iter()
            .with_max_len(1)
            .map(|(_, name, column)| (*name, column.packed(&nodes)))
            .collect();
        let mut room = room.saturating_sub(ids.len() + clusters.len());
        let fits = |(_, packed): &(_, String)| {
            room.checked_sub(packed.len()).map(|rest| room = rest).is_some()
        };
        let columns = [("id", ids), ("cluster", clusters)]
            .into_iter()
            .chain(further.into_iter().filter(fits));
        serde_json::Value::from_iter(columns).to_string()
    }
}
