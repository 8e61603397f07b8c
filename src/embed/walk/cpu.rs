//! Many walks in step, so that their cache misses overlap.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{WALKERS, Walks, general, visited};
use crate::compute::huge_pages::zeroed_on_huge_pages;
use crate::compute::rng::below;
use crate::compute::simd::prefetch;
use crate::error::Result;
use crate::graph::NodeId;
use crate::progress::Observer;
use crate::weigh::{AliasSlot, Slots};

/// A smaller table stays in the cache, and prefetching it only costs time.
const CACHED_BYTES: usize = 1 << 20;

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
    if walks.transitions.has_dead_ends || walks.transitions.second_order.is_some() {
        return general::fill_group(walks, first, nodes);
    }
    // The hashes vectorise with the wider instructions.
    dispatch!(Level::new(), _ => match &walks.transitions.slots {
        Slots::Uniform(targets) => advance_together(walks, first, nodes, targets, |target, _| target),
        Slots::Weighted(slots) => advance_together(walks, first, nodes, slots, AliasSlot::choose),
    });
}

#[inline(always)]
fn advance_together<T: Copy>(
    walks: &Walks<'_>,
    first: u32,
    nodes: &mut [NodeId],
    slots: &[T],
    choose: impl Fn(T, u32) -> NodeId,
) {
    let (offsets, tokens) = (&walks.transitions.offsets[..], walks.tokens());
    // Spare walkers in the last group walk too, which keeps every loop's length fixed.
    let mut here: [NodeId; WALKERS] =
        std::array::from_fn(|walker| walks.start(first + walker as u32));
    let (mut random, mut chosen) = ([[0; WALKERS]; 2], [0; WALKERS]);
    for position in 0..tokens {
        if position > 0 {
            for (draw, random) in (2 * position as u32..)
                .zip(&mut random)
                .take(if size_of::<T>() > 4 { 2 } else { 1 })
            {
                for (walker, random) in random.iter_mut().enumerate() {
                    *random = walks.key.draw(first + walker as u32, draw);
                }
            }
            let slot = |node: NodeId, random: u32| {
                let end = offsets[node as usize + 1];
                let start = offsets[node as usize];
                (start + below(random, end - start)) as usize
            };
            if size_of_val(slots) <= CACHED_BYTES {
                for walker in 0..WALKERS {
                    here[walker] =
                        choose(slots[slot(here[walker], random[0][walker])], random[1][walker]);
                }
            } else {
                for walker in 0..WALKERS {
                    chosen[walker] = slot(here[walker], random[0][walker]);
                    prefetch(slots.as_ptr().wrapping_add(chosen[walker]));
                }
                for walker in 0..WALKERS {
                    here[walker] = choose(slots[chosen[walker]], random[1][walker]);
                    prefetch(offsets.as_ptr().wrapping_add(here[walker] as usize));
                }
            }
        }
        nodes.chunks_exact_mut(tokens).zip(&here).for_each(|(walk, &node)| walk[position] = node);
    }
}

pub(super) fn frequencies(
    walks: &Walks<'_>,
    counted: u32,
    observer: &dyn Observer,
) -> Result<Vec<u32>> {
    let threads = rayon::current_num_threads();
    let count_share = |thread: usize| {
        let mut counts = zeroed_on_huge_pages::<u32>(walks.node_count());
        let mut nodes = vec![0; WALKERS * walks.tokens()];
        for first in (0..counted).step_by(WALKERS).skip(thread).step_by(threads) {
            observer.proceed()?;
            nodes.truncate((counted - first) as usize * walks.tokens());
            fill_group(walks, first, &mut nodes);
            nodes
                .chunks(walks.tokens())
                .flat_map(visited)
                .for_each(|&node| counts[node as usize] += 1);
        }
        Ok(counts)
    };
    let add = |mut total: Vec<u32>, counts: Vec<u32>| {
        total.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        Ok(total)
    };
    (0..threads).into_par_iter().map(count_share).try_reduce_with(add).expect("there is a thread")
}
