//! A node's candidates for a link, and what the paths of two and three steps say for each.

use rayon::prelude::*;

use super::likeness::{Likeness, PLACES};
use crate::best::{keep_highest, keep_highest_unordered};
use crate::compute::pool::Pool;
use crate::graph::{Csr, Graph, NodeId};

/// So many candidates of a node get a score, unless more are wanted.
pub const CANDIDATES: usize = 64;
/// Paths of three steps go through so many of the nodes that share most neighbours with the start.
const RELAYS: usize = 32;
/// A path leaves a hub by at most so many of its links. Each would say next to nothing.
const MOST_EXITS: usize = 1024;
/// In the first ranking, what it is worth to be among a node's similar ones.
const SIMILAR_WORTH: f32 = 0.05;

const OF_LINKS: usize = 10;
pub const CLUES: usize = OF_LINKS + PLACES;
/// What is known about a candidate, each on a scale near 1.
pub type Clues = [f32; CLUES];
/// The clue that ranks fairly well by itself, and the one that is the same for all of a node's candidates.
pub const ALLOCATION: usize = 0;
pub const DEGREE: usize = 1;

pub struct Candidates {
    pub nodes: Vec<NodeId>,
    pub clues: Vec<Clues>,
}

/// Sums over the paths to one node.
#[derive(Clone, Copy, Default)]
struct Paths {
    end: NodeId,
    /// Of two steps: their number, resource allocation, and the products of their edges' tightness.
    common: f32,
    allocation: f32,
    tightness: f32,
    /// Of three: by the relay's allocation, by its overlap with the start, and by that times the last edge's tightness.
    relayed_allocation: f32,
    relayed_overlap: f32,
    relayed_tightness: f32,
    is_similar: bool,
}

/// One thread's memory, which is empty between two nodes.
pub struct Scratch {
    /// For each node, its place in `reached`, from 1.
    places: Vec<u32>,
    reached: Vec<Paths>,
    ranked: Vec<(f32, u32)>,
    amounts: Vec<f32>,
}

impl Scratch {
    pub fn new(finder: &Finder<'_>) -> Self {
        Self {
            places: vec![0; finder.links.node_count()],
            reached: Vec::new(),
            ranked: Vec::new(),
            amounts: vec![0.0; finder.likeness.value_count()],
        }
    }

    #[inline]
    fn paths_to(&mut self, end: NodeId) -> &mut Paths {
        let place = &mut self.places[end as usize];
        if *place == 0 {
            self.reached.push(Paths { end, ..Paths::default() });
            *place = self.reached.len() as u32;
        }
        &mut self.reached[*place as usize - 1]
    }

    /// Leaves in `ranked` the places of the `count` reached nodes with the highest scores above 0.
    fn rank(&mut self, skipped: usize, count: usize, score: impl Fn(&Paths) -> f32) {
        self.ranked.clear();
        let scored = self.reached.iter().map(score).zip(0..).skip(skipped);
        self.ranked.extend(scored.filter(|&(score, _)| score > 0.0));
        keep_highest_unordered(&mut self.ranked, count);
    }
}

pub struct Finder<'a> {
    graph: &'a Graph,
    /// The graph's, or most of them.
    links: &'a Csr,
    likeness: &'a Likeness<'a>,
    /// For each arc, the cosine of its ends' neighbourhoods.
    tightness: Vec<f32>,
    /// For each node: 1 over the root of its degree, and the logarithms of its degree and its clustering coefficient.
    dampings: Vec<f32>,
    logarithms: Vec<[f32; 2]>,
}

impl<'a> Finder<'a> {
    pub fn new(graph: &'a Graph, links: &'a Csr, likeness: &'a Likeness<'a>) -> Self {
        let (triangles, degree) = (triangles(links), |node| links.degree(node).max(1) as f32);
        let dampings = Vec::from_iter(links.nodes().map(|node| degree(node).sqrt().recip()));
        let logarithms = links.nodes().map(|node| {
            let closed: f32 = triangles[links.arcs(node)].iter().sum();
            [degree(node), (closed + 0.5) / (degree(node) * (degree(node) - 1.0) + 4.0)]
                .map(f32::ln)
        });
        let (logarithms, mut tightness) = (logarithms.collect(), triangles);
        for node in links.nodes() {
            for (arc, &other) in tightness[links.arcs(node)].iter_mut().zip(links.neighbours(node))
            {
                *arc = (*arc + 1.0) * dampings[node as usize] * dampings[other as usize];
            }
        }
        Self { graph, links, likeness, tightness, dampings, logarithms }
    }

    /// A node's neighbours, each with its edge's tightness.
    #[inline]
    fn exits(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f32)> {
        self.links
            .spaced_arcs(node, MOST_EXITS)
            .map(|arc| (self.links.targets()[arc], self.tightness[arc]))
    }

    /// The `count` nodes, among those that `node` has no link to, that a first ranking puts highest.
    /// The usual [`CANDIDATES`] come first.
    pub fn candidates(&self, node: NodeId, count: usize, scratch: &mut Scratch) -> Candidates {
        let (links, damping) = (self.links, |node: NodeId| self.dampings[node as usize]);
        // The node and its neighbours take the first places, so that they are easy to skip.
        for &known in [node].iter().chain(links.neighbours(node)) {
            scratch.paths_to(known);
        }
        for (neighbour, first) in self.exits(node) {
            let allocation = damping(neighbour).powi(2);
            for (end, second) in self.exits(neighbour) {
                let paths = scratch.paths_to(end);
                paths.common += 1.0;
                paths.allocation += allocation;
                paths.tightness += first * second;
            }
        }
        scratch.rank(1, RELAYS, |paths| paths.allocation * damping(paths.end));
        for rank in 0..scratch.ranked.len() {
            let (allocation, place) = scratch.ranked[rank];
            let Paths { end: relay, common, .. } = scratch.reached[place as usize];
            let overlap = (common * damping(node) * damping(relay)).powi(2);
            for (end, third) in self.exits(relay) {
                let paths = scratch.paths_to(end);
                paths.relayed_allocation += allocation;
                paths.relayed_overlap += overlap;
                paths.relayed_tightness += overlap * third;
            }
        }
        for &similar in self.likeness.similar_nodes(node) {
            scratch.paths_to(similar).is_similar = true;
        }
        let is_two_mode = self.graph.two_mode.is_some();
        scratch.rank(1 + links.degree(node), count, |paths| {
            match is_two_mode && self.graph.side_of(paths.end) == self.graph.side_of(node) {
                true => 0.0,
                false => {
                    paths.allocation
                        + 0.2 * paths.relayed_allocation
                        + SIMILAR_WORTH * f32::from(paths.is_similar)
                }
            }
        });
        if count > CANDIDATES {
            keep_highest(&mut scratch.ranked, count);
        }
        let chosen = || scratch.ranked.iter().map(|&(_, place)| &scratch.reached[place as usize]);
        let nodes = Vec::from_iter(chosen().map(|paths| paths.end));
        let likenesses = self.likeness.to_each(node, &nodes, &mut scratch.amounts);
        let clues =
            chosen().zip(likenesses).map(|(paths, likeness)| self.clues(node, paths, likeness));
        let clues = clues.collect();
        scratch.reached.drain(..).for_each(|paths| scratch.places[paths.end as usize] = 0);
        Candidates { nodes, clues }
    }

    fn clues(&self, node: NodeId, paths: &Paths, likeness: [f32; PLACES]) -> Clues {
        let [degree, clustering] = self.logarithms[paths.end as usize];
        let of_links: [f32; OF_LINKS] = [
            (paths.allocation + 0.01).ln(),
            self.logarithms[node as usize][0],
            degree,
            clustering,
            (paths.common + 1.0).ln(),
            (paths.tightness + 0.003).ln(),
            (paths.relayed_allocation + 0.003).ln(),
            (paths.relayed_overlap + 0.003).ln(),
            (paths.relayed_tightness + 0.001).ln(),
            f32::from(paths.is_similar),
        ];
        std::array::from_fn(|clue| {
            of_links.get(clue).copied().unwrap_or_else(|| likeness[clue - OF_LINKS])
        })
    }
}

/// For each arc, the neighbours that its ends share.
fn triangles(links: &Csr) -> Vec<f32> {
    // Counted from the end with more links, whose neighbours are marked once for all its arcs.
    let rank = |node: NodeId| (links.degree(node), node);
    let marks = Pool::new(|| vec![false; links.node_count()]);
    let mut counts = vec![0.0; links.targets().len()];
    links.split_by_node(&mut counts).into_par_iter().zip(links.nodes()).for_each(
        |(counts, node)| {
            marks.with(|is_neighbour| {
                let neighbours = links.neighbours(node);
                neighbours.iter().for_each(|&other| is_neighbour[other as usize] = true);
                for (count, &other) in counts.iter_mut().zip(neighbours) {
                    let far = if rank(other) < rank(node) { links.neighbours(other) } else { &[] };
                    *count = far.iter().filter(|&&far| is_neighbour[far as usize]).count() as f32;
                }
                neighbours.iter().for_each(|&other| is_neighbour[other as usize] = false);
            });
        },
    );
    // Nodes are visited in order, so each meets its arcs to smaller nodes in order too.
    let mut next = links.offsets().to_vec();
    for node in links.nodes() {
        for arc in links.arcs(node).filter(|&arc| links.targets()[arc] > node) {
            let reverse = &mut next[links.targets()[arc] as usize];
            counts[arc] += counts[*reverse as usize];
            counts[*reverse as usize] = counts[arc];
            *reverse += 1;
        }
    }
    counts
}
