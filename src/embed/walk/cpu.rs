//! Many walks in step, so that their cache misses overlap.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Walks;
use crate::error::Result;
use crate::graph::NodeId;
use crate::progress::Observer;
use crate::simd::{prefetch, zeroed_on_huge_pages};

const WALKERS: usize = 64;

/// Fills `nodes` with the walks from `first` on.
pub fn fill(walks: &Walks<'_>, first: u32, nodes: &mut [NodeId]) {
    let groups = nodes.par_chunks_mut(WALKERS * walks.tokens()).enumerate();
    groups.for_each(|(group, nodes)| fill_group(walks, first + (group * WALKERS) as u32, nodes));
}

/// Makes all the walks over and over, until the observer cancels.
pub fn repeat(walks: &Walks<'_>, observer: &dyn Observer) -> Result<()> {
    let size = walks.count.min((32 * WALKERS * rayon::current_num_threads()) as u32);
    let mut nodes = vec![0; size as usize * walks.tokens()];
    let firsts = (0..=walks.count - size).step_by(size as usize).cycle();
    (1..).zip(firsts).try_for_each(|(batches, first)| {
        fill(walks, first, &mut nodes);
        observer.advance(batches * std::hint::black_box(&nodes).len() as u64, u64::MAX, "tokens")
    })
}

fn fill_group(walks: &Walks<'_>, first: u32, nodes: &mut [NodeId]) {
    // The hashes vectorise with the wider instructions.
    dispatch!(Level::new(), _ => advance_together(walks, first, nodes));
}

#[inline(always)]
fn advance_together(walks: &Walks<'_>, first: u32, nodes: &mut [NodeId]) {
    let (transitions, tokens) = (walks.transitions, walks.tokens());
    let (slot_words, slot_width) = transitions.slot_words();
    let count = nodes.len() / tokens;
    let mut here = [0; WALKERS];
    let mut slots = [0; WALKERS];
    let mut random = [[0; WALKERS]; 2];
    for walker in 0..count {
        here[walker] = walks.start(first + walker as u32);
        nodes[walker * tokens] = here[walker];
    }
    for position in 1..tokens {
        for (draw, random) in (2 * position as u32..).zip(&mut random) {
            for (walker, random) in random.iter_mut().enumerate() {
                *random = walks.key.draw(first + walker as u32, draw);
            }
        }
        for walker in 0..count {
            slots[walker] = transitions.slot(here[walker], random[0][walker]);
            prefetch(slot_words.as_ptr().wrapping_add(slots[walker] * slot_width));
        }
        for walker in 0..count {
            here[walker] = transitions.target(slots[walker], random[1][walker]);
            prefetch(transitions.offsets.as_ptr().wrapping_add(here[walker] as usize));
            nodes[walker * tokens + position] = here[walker];
        }
    }
}

pub(super) fn frequencies(walks: &Walks<'_>, counted: u32) -> Vec<u32> {
    let threads = rayon::current_num_threads();
    let count_share = |thread: usize| {
        let mut counts = zeroed_on_huge_pages::<u32>(walks.node_count());
        let mut nodes = vec![0; WALKERS * walks.tokens()];
        for first in (0..counted).step_by(WALKERS).skip(thread).step_by(threads) {
            nodes.truncate((counted - first) as usize * walks.tokens());
            fill_group(walks, first, &mut nodes);
            nodes.iter().for_each(|&node| counts[node as usize] += 1);
        }
        counts
    };
    let add = |mut total: Vec<u32>, counts: Vec<u32>| {
        total.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        total
    };
    (0..threads).into_par_iter().map(count_share).reduce_with(add).unwrap_or_default()
}
