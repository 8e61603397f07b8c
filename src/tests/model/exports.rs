//! GraphML and GEXF read back equal.

use proptest::prelude::*;

use crate::pipeline::Run;
use crate::progress::Silent;
use crate::settings::{EmbedSettings, K, Method, Settings};
use crate::tests::support::{Files, Scratch, cells, edge_texts, seeded};
use crate::write::{Destination, Export};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn graphml_and_gexf_read_back_equal(
        nodes in prop::collection::btree_map("[a7é東][<>&\"' \t=;]{0,3}[b0]", ("(x[<&\"\n\t']{0,2}y)?", -99..99_i32), 2..12),
        edges in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), -30.0..30.0_f64), 0..20),
    ) {
        let ids: Vec<_> = nodes.keys().collect();
        let table = |rows: Vec<[String; 3]>, header: [&str; 3]| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(header).unwrap();
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            writer.into_inner().unwrap()
        };
        let ends = edges.iter().map(|(a, b, power)| (*a.get(&ids), *b.get(&ids), 10_f64.powf(*power)));
        let ends = ends.chain([(ids[0], ids[1], 1.0)]).map(|(a, b, weight)| [a.clone(), b.clone(), weight.to_string()]);
        let edges = table(ends.collect(), ["source", "target", "weight"]);
        let rows = nodes.iter().map(|(id, (text, number))| [id.clone(), text.clone(), format!("{number}.25")]);
        let nodes = table(rows.collect(), ["id", "a <text>", "number"]);
        let graph = Files { edges: &edges, nodes: &nodes, features: b"" }.graph();

        let mut settings = Settings::new(Method::Deepwalk);
        settings.embed = EmbedSettings { dimensions: 2, num_walks: Some(1), ..settings.embed };
        let mut run = Run::new(&settings, &Silent).unwrap();
        let mut outcome = run.compute(graph.clone(), K::Fixed(2)).unwrap();
        let scratch = Scratch::new();
        let destination = Destination::new(&scratch.path("out"), false, []).unwrap();
        run.write(&mut outcome, &destination, &[Export::Graphml, Export::Gexf]).unwrap();
        let clustering = outcome.model.clustering().unwrap();

        for name in ["out/graph.graphml", "out/graph.gexf"] {
            let back = Files::new(&scratch.text(name), "").graph();
            prop_assert_eq!((&back.ids, &back.input_order, edge_texts(&back)), (&graph.ids, &graph.input_order, edge_texts(&graph)));
            for column in graph.attributes.columns().filter(|column| !column.texts.distinct.is_empty()) {
                prop_assert_eq!(cells(&back, &column.schema.name), cells(&graph, &column.schema.name));
            }
            prop_assert!(cells(&back, "cluster").into_iter().eq(clustering.clusters.iter().map(u32::to_string)));
            prop_assert_eq!(back.attributes.count(), graph.attributes.count());
        }
    }
}
