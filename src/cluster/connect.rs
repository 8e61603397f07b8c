//! Makes every cluster connected.

use super::network::Network;
use super::partition::Partition;
use super::tally::Tally;
use crate::graph::MISSING;

/// A piece with this share of its cluster's largest is a cluster of its own.
const LEAST_SHARE: f64 = 0.5;

/// Each cluster keeps its large pieces, as separate clusters. Every other piece joins the cluster
/// that it has most links to, or stands alone if it has none.
pub fn connected(network: &Network, partition: &Partition) -> Partition {
    let pieces = network.pieces(partition);
    if pieces.k == partition.k {
        return pieces;
    }
    let (sizes, members) = (pieces.sizes(), pieces.members());
    let cluster_of = |piece: usize| partition.cluster_of(members.of(piece as u32)[0]) as usize;
    let mut largest = vec![0; partition.k];
    for (piece, &size) in sizes.iter().enumerate() {
        largest[cluster_of(piece)] = size.max(largest[cluster_of(piece)]);
    }
    let is_large = |piece: usize| {
        sizes[piece] > 1 && sizes[piece] as f64 >= LEAST_SHARE * largest[cluster_of(piece)] as f64
    };
    let mut homes = Vec::from_iter(
        (0..pieces.k).map(|piece| if is_large(piece) { piece as u32 } else { MISSING }),
    );
    let (links, mut tally) = (network.aggregated(&pieces), Tally::new(pieces.k));
    let mut strays =
        Vec::from_iter(links.nodes().filter(|&piece| homes[piece as usize] == MISSING));
    loop {
        let before = strays.len();
        strays.retain(|&piece| {
            for &(other, weight) in
                links.arcs(piece).iter().filter(|arc| homes[arc.0 as usize] != MISSING)
            {
                tally.add(homes[other as usize], weight.into());
            }
            let home = crate::best::best(tally.drain(), |&(_, weight)| weight);
            homes[piece as usize] = home.map_or(MISSING, |(home, _)| home);
            home.is_none()
        });
        if strays.len() == before {
            break;
        }
    }
    // What is left are whole components.
    let components = links.components();
    for piece in strays {
        homes[piece as usize] = pieces.k as u32 + components.cluster_of(piece);
    }
    pieces.grouped(&Partition::from_labels(homes))
}
