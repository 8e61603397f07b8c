//! One walk at a time; twin of `shaders/walk.wgsl`.

use super::{Walks, biased_counter};
use crate::compute::rng::below;
use crate::graph::NodeId;
use crate::weigh::second_order::{Class, SecondOrder, TRIES};

/// It stops at a dead end.
pub fn walk(walks: &Walks<'_>, walk: u32) -> Vec<NodeId> {
    let mut nodes = vec![walks.start(walk)];
    for position in 1..walks.tokens {
        nodes.push(match (&nodes[..], &walks.transitions.second_order) {
            (&[.., node], _) if walks.transitions.slots_of(node).is_empty() => break,
            (&[.., previous, node], Some(bias)) => {
                biased_step(walks, bias, walk, position, [previous, node])
            }
            _ => propose(walks, nodes[nodes.len() - 1], walk, 2 * position),
        });
    }
    nodes
}

fn propose(walks: &Walks<'_>, node: NodeId, walk: u32, counter: u32) -> NodeId {
    let slot = walks.transitions.slot(node, walks.key.draw(walk, counter));
    walks.transitions.target(slot, walks.key.draw(walk, counter + 1))
}

fn biased_step(
    walks: &Walks<'_>,
    bias: &SecondOrder,
    walk: u32,
    position: u32,
    [previous, node]: [NodeId; 2],
) -> NodeId {
    let [before, here] =
        [previous, node].map(|node| &bias.ranked[walks.transitions.slots_of(node)]);
    let class_of = |next: NodeId| match before.binary_search_by_key(&next, |step| step.target) {
        _ if next == previous => Class::Back,
        Ok(_) => Class::Near,
        Err(_) => Class::Far,
    };
    for counter in (0..TRIES).map(|tried| biased_counter(position, tried)) {
        let next = propose(walks, node, walk, counter);
        if walks.key.draw(walk, counter + 2) <= bias.factors[class_of(next) as usize].threshold {
            return next;
        }
    }
    let starts = [0].into_iter().chain(here.iter().map(|step| step.end));
    let steps = here.iter().zip(starts).map(|(step, start)| (step.target, step.end - start));
    let of_class = |class: Class| steps.clone().filter(move |step| class_of(step.0) == class);
    let masses = [Class::Back, Class::Near, Class::Far]
        .map(|class| of_class(class).map(|step| step.1).sum());
    let counter = biased_counter(position, TRIES);
    let class = bias.choose_class(masses, walks.key.draw(walk, counter));
    let (drawn, mut end) = (below(walks.key.draw(walk, counter + 1), masses[class as usize]), 0);
    let reached = of_class(class).find(|step| {
        end += step.1;
        end > drawn
    });
    reached.expect("the draw is below the class's mass").0
}

pub(super) fn frequencies(walks: &Walks<'_>, counted: u32) -> Vec<u32> {
    let mut counts = vec![0; walks.node_count()];
    for node in (0..counted).flat_map(|number| walk(walks, number)) {
        counts[node as usize] += 1;
    }
    counts
}
