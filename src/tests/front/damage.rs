//! Files damaged at random.

use proptest::prelude::*;

use super::formats::{GEXF, GML, GRAPHML, PAJEK, sample};
use super::matrices::MARKET;
use crate::read::ReadSettings;
use crate::tests::support::{Files, seeded};

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_gives_a_sound_graph_or_an_error(
        which in 0..10_usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let texts = [GRAPHML, GEXF, GML, PAJEK, MARKET];
        let binaries = ["csr.npz", "benchmark.npz", "adjacency.npy", "edges.parquet", "nodes.parquet"];
        let mut contents = texts.get(which).map_or_else(|| sample(binaries[which - 5]), |text| text.as_bytes().to_vec());
        for (index, byte) in changes {
            *index.get_mut(&mut contents) = byte;
        }
        let files = if which == 9 { Files { nodes: &contents, ..Files::new("a,b\n", "") } } else { Files::of(&contents) };
        if let Ok(graph) = files.read_with(&ReadSettings::default()) {
            prop_assert!(graph.links.edges().all(|(a, b, weight)| a < b && weight > 0.0 && weight.is_finite()));
        }
    }
}
