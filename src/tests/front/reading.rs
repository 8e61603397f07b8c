//! Delimited text: its dialects, the cleaning rules, and bad input.

use std::io::Write;

use crate::graph::{BuildSettings, Join, Repeats};
use crate::read::ReadSettings;
use flate2::write::GzEncoder;
use proptest::prelude::*;

use crate::tests::support::{Files, edge_texts, graph, seeded};

const WEIGHTED: [&str; 3] = ["a-b:1.5", "a-c:3", "b-c:2"];
const CLEAN: &str = "source,target,weight\na,b,1.5\nb,c,2\nc,a,3\n";

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn dialects_give_the_same_graph() {
    for text in [
        CLEAN,
        "a,b,1.5\nb,c,2\nc,a,3",
        "\u{feff}Source,Target,Weight\r\na,b,1.5\r\n\r\nb,c,2\r\nc,a,3\r\n,,\r\n",
        "Source,Target,Type,id,weight\ra,b,Undirected,0,1.5\rb,c,Undirected,1,2\rc,a,Undirected,2,3\r",
        "weight,target,source\n1.5,a,b\n2,b,c\n3,c,a\n",
        "sep=;\nfrom;to;weight\na;b;1,5\nb;c;2\nc;a;3\n",
        "a;b;1,5\nb;c;2,0\nc;a;3,0\n",
        "Links from A to B,,\nExported in March,,\n,,\nsrc,dst,weight\na,b,1.5\nb,c,2\nc,a,3\n",
        "# SNAP\n# FromNodeId\tToNodeId\tWeight\na\tb\t1.5\n# note\nb\tc\t2\nc\ta\t3\n",
        "# weight source target\n1.5 a b\n2 b c\n3 c a\n",
        "% sym posweighted\n% 3 3 3\n  a  b \t1.5 99 \nb c 2 99\n#a remark\nc a 3 99\n",
        ",source,target,weight\n,a,b,1.5\n,b,c,2\n,c,a,3\n",
        ",a,b,1.5\n,b,c,2\n,c,a,3\n",
        "#FromNode ToNode and their weight\na b 1.5\nb c 2\nc a 3\n",
        "0,1,2\na,b,1.5\nb,c,2\nc,a,3\n",
        "a|b|1.5\nb|c|2\nc|a|3\n",
        "source, target, weight,,\n\"a\", \"b\" , 1.5,,\n b ,c,\"2\",,\nc,a,3,,\n",
        ",source,target,weight\n0,a,b,1.5\n1,b,c,2\n2,c,a,3\n",
        "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 1.5\n\"2\" \"b\" \"c\" 2\n\"3\" \"c\" \"a\" 3\n",
        ":START_ID,:TYPE,:END_ID,weight:float\na,KNOWS,b,1.5\nb,KNOWS,c,2\nc,KNOWS,a,3\n",
        "author,coauthor,weight\na,b,1.5\nb,c,2\nc,a,3\n",
        "year,gene_a,gene_b,weight\n1999,a,b,1.5\n1999,b,c,2\n2001,c,a,3\n",
        "source,target,weight,note\na,b,1.5,\"two\nlines, \"\"quoted\"\"\"\nb,c,2,é\nc,a,3,\n",
        "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,2\nc,a,3\n\u{1a}",
    ] {
        assert_eq!(edge_texts(&graph(text, "")), WEIGHTED, "{text}");
    }
}

#[test]
fn gzip_and_encodings_give_the_same_graph() {
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (start, end) = CLEAN.as_bytes().split_at(25);
    let bad_comment = [b"% Mrv\xe1r\n", CLEAN.as_bytes()].concat();
    for contents in [gzip(&utf16), utf16, [gzip(start), gzip(end)].concat(), bad_comment] {
        assert_eq!(edge_texts(&Files::of(&contents).graph()), WEIGHTED);
    }
    let latin = Files::of(b"a,b\nJos\xe9,Jos\xe8\n");
    latin.is_refused("line 2: a byte is not UTF-8");
    let settings = ReadSettings { encoding: Some(encoding_rs::WINDOWS_1252), ..Default::default() };
    assert_eq!(edge_texts(&latin.read_with(&settings).unwrap()), ["a-b:1", "Josè-José:1"]);
}

#[test]
fn ids_are_opaque_text() {
    let graph = graph(
        "007,7\n7.0,NA\n#rust,#python\n\"Doe, Jane\",New York\n18446744073709551617,東京\n",
        "",
    );
    let ids: Vec<_> = graph.input_order.iter().map(|&node| graph.ids.get(node)).collect();
    let expected = [
        "007",
        "7",
        "7.0",
        "NA",
        "#rust",
        "#python",
        "Doe, Jane",
        "New York",
        "18446744073709551617",
        "東京",
    ];
    assert_eq!(ids, expected);
}

#[test]
fn unknown_headers_are_told_from_data() {
    assert_eq!(edge_texts(&graph("pupil,tutor\n1,2\n2,3\n", "")), ["1-2:1", "2-3:1"]);
    assert_eq!(edge_texts(&graph("person1,person2\nx,y\ny,z\n", "")), ["x-y:1", "y-z:1"]);
    assert_eq!(graph("user1,user2\nuser3,user4\n", "").node_count(), 4);
    assert_eq!(edge_texts(&graph("1 2\n#old edges\n#3 4\n2 3\n", "")), ["1-2:1", "2-3:1"]);
    assert_eq!(graph("a,b\nparent,child\nb,child\n", "").links.edge_count(), 3);
    for rows in ["#a,#b\n1,2\n2,3\n".to_owned(), "1,2\n2,3\n".repeat(900) + "#a,#b\n"] {
        assert_eq!(graph(&rows, "").links.edge_count(), 3);
    }
    assert_eq!(graph("hub,1\n2,3\n", "").node_count(), 4);
    assert_eq!(edge_texts(&graph("1 2 1247658439\n2 3 1247660019\n", "")), ["1-2:1", "2-3:1"]);
    assert_eq!(
        edge_texts(&graph("% bip unweighted\n1 1\n1 2\n", "")),
        ["left:1-right:1:1", "left:1-right:2:1"]
    );
}

#[test]
fn repeats_merge_and_loops_and_zeros_leave_their_nodes() {
    let weighted = graph("a,b,1\nb,a,2\nc,c,5\nd,a,0\n", "");
    assert_eq!((edge_texts(&weighted), weighted.node_count()), (vec!["a-b:3".to_owned()], 4));
    let cleaning = weighted.cleaning;
    assert_eq!(
        (cleaning.merged_repeats, cleaning.dropped_loops, cleaning.dropped_zero_weights),
        (1, 1, 1)
    );

    let files = Files::new("a,b\nb,a\na,b\nb,c\n", "");
    assert_eq!(edge_texts(&files.graph()), ["a-b:1", "b-c:1"]);
    let build = BuildSettings { repeats: Repeats::Count, ..Default::default() };
    assert_eq!(
        edge_texts(&files.read_with(&ReadSettings { build, ..Default::default() }).unwrap()),
        ["a-b:3", "b-c:1"]
    );
}

#[test]
fn nodes_in_one_file_only_are_kept_and_the_table_sets_the_order() {
    let graph = graph("d,b\nb,New York\n", "id\nSan Jose\nNew York\nb\nb\n");
    let ids: Vec<_> = graph.input_order.iter().map(|&node| graph.ids.get(node)).collect();
    assert_eq!(ids, ["San Jose", "New York", "b", "d"]);
    assert_eq!(
        graph.cleaning.node_table_join,
        Some(Join { matched: 2, only_in_graph: 1, only_in_file: 1 })
    );
}

#[test]
fn node_tables_in_their_dialects_give_the_same_columns() {
    let values = |nodes| graph("1,2\n2,3\n", nodes).attributes.values;
    for nodes in [
        "1 red\n2 blue\n3 red\n",
        "colour;ID\nred;1\nblue;2\nRED ;3\n",
        ",person,colour\n0,1,red\n1,2,blue\n2,3,red\n",
        ",id,colour\n,1,red\n,2,blue\n,3,red\n",
        "who,2023\n1,red\n2,blue\n3,red\n",
        ",colour\n1,red\n2,blue\n3,red\n",
        "Members\n\nperson,colour\n1,red\n2,blue\n3,red\n",
        "personId:ID(Person),colour:string\n1,red\n2,blue\n3,red\n",
    ] {
        assert_eq!(values(nodes), values("id,colour\n1,red\n2,blue\n3,red\n"), "{nodes}");
    }
}

#[test]
fn bad_input_is_refused_with_its_line() {
    for (edges, nodes, words) in [
        ("", "", "the file is empty"),
        ("source,target\n", "", "a header but no edges"),
        ("a,b\rb,c\rc\rc,d\r", "", "line 3: expected 2 comma-separated cells but found 1"),
        ("source,target\na,b\nDoe, Jane,c\n", "", "line 3: expected 2"),
        ("a b 1\r\n\r\nb c -2\r\n", "", "line 3: the weight -2 is negative"),
        ("a,b,1\nb,c,NaN\n", "", "line 2: the weight NaN is not finite"),
        ("a,b,heavy\nb,c,1\n", "", "line 1: the weight \"heavy\" is not a number"),
        ("a,b,1e308\nb,a,1e308\n", "", "add up to more than"),
        ("a\tb\t1,234\n", "", "--decimal"),
        ("source;target;weight\na;b;1.200\nb;c;950\n", "", "--decimal"),
        ("#rust,#go\n#go,#c\n#python\n", "", "line 3: expected 2"),
        ("from,to\n1,2.0\n2,3.0\n3,1.0\n", "", "ids end in .0 in one column only"),
        (
            "a,b\n",
            "id,x\na,\"Big Al\nb,6\" tall\n",
            "line 2: a quotation mark is not closed until line 3",
        ),
        ("a,b\n,c\n", "", "line 2: an id is empty"),
        ("a,b\n\"b,c\nc,d\n", "", "line 2: a quotation mark is never closed"),
        ("a,b\n\"b,c\nc\",d\n", "", "line 2: the id \"b,c\\nc\" holds a line break"),
        ("buyer,seller,broker\nx,y,z\n", "", "--source-column"),
        ("0\nx\ny\n", "", "line 1: expected 2"),
        (
            "123,124\n",
            "id,x\n123.0,a\n124.0,b\n",
            "it has \"123.0\", \"124.0\", and the graph has \"123\"",
        ),
        (
            "a,b\n",
            "id,x\na,1\nb,2\na,3\n",
            "line 4: id \"a\": this node's \"x\" is \"3\" here, but \"1\"",
        ),
        ("a,b\n", "id,x\n", "a header but no rows"),
    ] {
        Files::new(edges, nodes).is_refused(words);
    }
    let packed = gzip(CLEAN.repeat(50).as_bytes());
    Files::of(&packed[..packed.len() - 6]).is_refused("cut short");
    Files::of(&vec![b'x'; 17 << 20]).is_refused("line 1: the line is longer than 16 MiB");
    Files { features: b"id,feature,value\na,x,1e39\n", ..Files::new("a,b", "") }
        .is_refused("line 2: the feature value");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_ids_survive_any_delimiter(
        rows in prop::collection::vec(("[a-cé7,;|\"' ]{1,6}", "[x-z東0,;|\" ]{1,6}", 1..1000_u32), 1..30),
        delimiter in prop::sample::select(&b",;\t|"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["source", "target", "weight"]).unwrap();
        let mut expected = std::collections::BTreeMap::new();
        for (a, b, weight) in &rows {
            let (a, b) = (format!("{a}p").trim().to_owned(), format!("q{b}").trim().to_owned());
            writer.write_record([&a, &b, &weight.to_string()]).unwrap();
            *expected.entry((a, b)).or_insert(0.0) += f64::from(*weight);
        }
        let graph = Files::of(&writer.into_inner().unwrap()).graph();
        let by_text = graph.links.edges().map(|(a, b, weight)| {
            let (a, b) = (graph.ids.get(a).to_owned(), graph.ids.get(b).to_owned());
            (if a.starts_with('q') { (b, a) } else { (a, b) }, weight)
        });
        prop_assert_eq!(by_text.collect::<std::collections::BTreeMap<_, _>>(), expected);
    }

    #[test]
    fn noise_gives_a_graph_or_an_error(edges in "[ab1,; \t\"#\r\né]{0,40}", nodes in "[ab1id,; \"\né]{0,30}") {
        if let Ok(graph) = Files::new(&edges, &nodes).read_with(&ReadSettings::default()) {
            prop_assert!(graph.ids.iter().all(|id| !id.is_empty() && id == id.trim()));
        }
    }
}
