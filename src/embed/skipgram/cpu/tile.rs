//! Merges the repeats in a tile. Walks often return to a node, so a third of the work goes.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u32x16};

use crate::embed::MAX_WINDOW;
use crate::embed::skipgram::{MAX_CENTRES, Step};
use crate::embed::walk::visited;
use crate::graph::NodeId;

/// Room for a tile's centres, and a window on either side.
pub const SPAN: usize = 64;
const _: () = assert!(MAX_CENTRES + 2 * MAX_WINDOW as usize <= SPAN);
// A walk never stays where it is, so a node holds at most every other position.
const _: () = assert!(MAX_CENTRES.div_ceil(2) * MAX_WINDOW as usize <= u8::MAX as usize);

/// A distinct centre of a tile.
#[derive(Clone, Copy, Debug)]
pub struct Centre {
    pub node: NodeId,
    /// Its pairs, repeats included.
    pub pairs: u16,
    /// Its distinct contexts are the next so many of [`Tiles::contexts`].
    pub contexts: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// Its number among the tile's distinct contexts.
    pub number: u8,
    /// How often it meets the centre.
    pub count: u8,
}

#[derive(Debug, Default)]
pub struct Tiles {
    /// For each tile, the number of its distinct contexts.
    pub distinct_contexts: Vec<u8>,
    pub centres: Vec<Centre>,
    pub contexts: Vec<Context>,
}

impl Tiles {
    pub fn clear(&mut self) {
        self.distinct_contexts.clear();
        self.centres.clear();
        self.contexts.clear();
    }

    /// Adds the tile that `step` takes from a walk, and appends its distinct contexts' rows.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        step: &Step,
        walk: u32,
        nodes: &[NodeId],
        first_row: u32,
        rows: &mut Vec<u32>,
    ) {
        let nodes = visited(nodes);
        let centres = step.centres_within(nodes.len());
        if centres.is_empty() {
            return self.distinct_contexts.push(0);
        }
        let (mut starts, mut ends) = ([0; MAX_CENTRES], [0; MAX_CENTRES]);
        let (mut low, mut high) = (u32::MAX, 0);
        for ((start, end), position) in starts.iter_mut().zip(&mut ends).zip(centres.clone()) {
            let window = step.window(walk, nodes.len(), position);
            (*start, *end) = (window.start, window.end);
            (low, high) = (low.min(window.start), high.max(window.end));
        }
        let span = &nodes[low as usize..high as usize];
        let mut padded = [NodeId::MAX; SPAN];
        padded[..span.len()].copy_from_slice(span);

        // For each position: those that hold the same node, as bits; and how often each
        // distinct node has occurred before it.
        let mut twins = [0_u64; SPAN];
        let mut before = [u8x64::splat(simd, 0); SPAN];
        let lanes = u8x64::from_fn(simd, |lane| lane as u8);
        let (mut numbers, mut distinct, mut count) = ([0_u8; SPAN], [0; SPAN], 0);
        for (at, &node) in span.iter().enumerate().take(SPAN - 1) {
            twins[at] = positions_of(simd, node, &padded, span.len());
            let first = twins[at].trailing_zeros() as usize % SPAN;
            numbers[at] = count as u8;
            let is_nodes_lane = lanes.simd_eq(numbers[first]);
            before[at + 1] = is_nodes_lane.select(before[at] + 1, before[at]);
            distinct[count % SPAN] = first_row + node;
            count += usize::from(first == at);
        }
        rows.extend_from_slice(&distinct[..count]);

        let first_centre = (step.centres.start - low) as usize;
        let mut unvisited = ((1_u64 << centres.len()) - 1) << first_centre;
        while unvisited != 0 {
            let first = unvisited.trailing_zeros() as usize;
            let mut visits = twins[first] & unvisited;
            unvisited &= !visits;
            let (mut counts, mut pairs) = (u8x64::splat(simd, 0), 0);
            while visits != 0 {
                let at = visits.trailing_zeros() as usize;
                visits &= visits - 1;
                let (start, end) = (starts[at - first_centre] - low, ends[at - first_centre] - low);
                counts +=
                    before[end as usize] - before[at + 1] + before[at] - before[start as usize];
                pairs += end - start - 1;
            }
            let mut met = (!counts.simd_eq(0)).to_bitmask();
            let (contexts, counts) = (met.count_ones() as u16, counts.to_array());
            self.centres.push(Centre { node: padded[first], pairs: pairs as u16, contexts });
            self.contexts.extend((0..contexts).map(|_| {
                let number = met.trailing_zeros() as usize % SPAN;
                met &= met - 1;
                Context { number: number as u8, count: counts[number] }
            }));
        }
        self.distinct_contexts.push(count as u8);
    }
}

#[inline(always)]
fn positions_of<S: Simd>(simd: S, node: NodeId, span: &[NodeId; SPAN], length: usize) -> u64 {
    let mut bits = 0;
    for (part, nodes) in span.as_chunks::<16>().0.iter().enumerate() {
        if part < 2 || length > 32 {
            bits |= u32x16::load_array_ref(simd, nodes).simd_eq(node).to_bitmask() << (16 * part);
        }
    }
    bits
}
