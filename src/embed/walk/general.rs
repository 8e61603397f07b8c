//! Walks that can end early, or that depend on the node before, many in step.
//! Twin of `shaders/second_order.wgsl`.

use super::{ENDED, WALKERS, Walks, biased_counter};
use crate::compute::rng::below;
use crate::compute::simd::prefetch;
use crate::graph::NodeId;
use crate::weigh::second_order::{Class, Ranked, SecondOrder, TRIES};

/// Fills `nodes` with at most [`WALKERS`] walks, from `first` on.
pub fn fill_group(walks: &Walks<'_>, first: u32, nodes: &mut [NodeId]) {
    let (transitions, tokens) = (walks.transitions, walks.tokens());
    let (words, width) = transitions.slot_words();
    let (mut waiting, mut slots) = (Vec::with_capacity(WALKERS), [0; WALKERS]);
    for (walk, nodes) in (first..).zip(nodes.chunks_mut(tokens)) {
        nodes[0] = walks.start(walk);
    }
    for position in 1..tokens {
        for (walker, nodes) in nodes.chunks_mut(tokens).enumerate() {
            match nodes[position - 1] {
                ended @ ENDED.. => nodes[position] = ended,
                node if transitions.slots_of(node).is_empty() => {
                    nodes[position] = ENDED | position as u32
                }
                _ => waiting.push(walker),
            }
        }
        let bias = transitions.second_order.as_ref().filter(|_| position > 1);
        let draw = |walker: usize, counter| walks.key.draw(first + walker as u32, counter);
        for tried in 0..TRIES {
            let counter = if bias.is_some() {
                biased_counter(position as u32, tried)
            } else {
                2 * position as u32
            };
            for &walker in &waiting {
                slots[walker] =
                    transitions.slot(nodes[walker * tokens + position - 1], draw(walker, counter));
                prefetch(&words[slots[walker] * width]);
            }
            waiting.retain(|&walker| {
                let (at, next) = (
                    walker * tokens + position,
                    transitions.target(slots[walker], draw(walker, counter + 1)),
                );
                nodes[at] = next;
                prefetch(&transitions.offsets[next as usize]);
                let Some(bias) = bias else { return false };
                // The next step looks this row up.
                prefetch(&bias.ranked[slots[walker]]);
                let (previous, random) = (nodes[at - 2], draw(walker, counter + 2));
                let [back, near, far] = bias.factors.map(|factor| random <= factor.threshold);
                let is_near = || find(&bias.ranked[transitions.slots_of(previous)], next).is_some();
                !if next == previous {
                    back
                } else if near == far || is_near() {
                    near
                } else {
                    far
                }
            });
        }
        if let Some(bias) = bias {
            for walker in waiting.drain(..) {
                let (at, counter) =
                    (walker * tokens + position, biased_counter(position as u32, TRIES));
                let rows = [1, 2].map(|back| &bias.ranked[transitions.slots_of(nodes[at - back])]);
                nodes[at] = exact_step(
                    bias,
                    nodes[at - 2],
                    rows,
                    [draw(walker, counter), draw(walker, counter + 1)],
                );
            }
        }
    }
}

#[inline]
fn find(row: &[Ranked], node: NodeId) -> Option<usize> {
    row.binary_search_by_key(&node, |step| step.target).ok()
}

/// Its work follows the shorter row, so a hub costs no more than its neighbour.
fn exact_step(
    bias: &SecondOrder,
    previous: NodeId,
    [here, before]: [&[Ranked]; 2],
    random: [u32; 2],
) -> NodeId {
    // The mass before a slot, and its own.
    let span = |slot: usize| {
        let start = slot.checked_sub(1).map_or(0, |earlier| here[earlier].end);
        (start, here[slot].end - start)
    };
    let shared =
        (0..here.len().min(before.len())).filter_map(|index| match before.len() < here.len() {
            true => find(here, before[index].target),
            false => find(before, here[index].target).map(|_| index),
        });
    let (back_start, back) = find(here, previous).map_or((0, 0), span);
    let near: u32 = shared.clone().map(|slot| span(slot).1).sum();
    let masses = [back, near, here[here.len() - 1].end - back - near];
    let class = bias.choose_class(masses, random[0]);
    if class == Class::Back {
        return previous;
    }
    // A far draw skips the near steps, as if there were no step back; and then that one.
    let mut drawn = below(random[1], masses[class as usize]);
    for (slot, (start, mass)) in shared.map(|slot| (slot, span(slot))) {
        match class {
            Class::Near if drawn < mass => return here[slot].target,
            Class::Near => drawn -= mass,
            _ if start - if start > back_start { back } else { 0 } <= drawn => drawn += mass,
            _ => break,
        }
    }
    drawn += if drawn >= back_start { back } else { 0 };
    here[here.partition_point(|step| step.end <= drawn)].target
}
