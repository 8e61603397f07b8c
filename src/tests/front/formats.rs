//! Formats that hold a whole graph, and Parquet.

use crate::graph::Graph;
use crate::read::ReadSettings;

use super::reading::gzip;
use crate::tests::support::{Files, cells, edge_texts, feature_texts, graph};

pub const PATH: [&str; 2] = ["a-b:1.5", "b-c:1"];

pub const GRAPHML: &str = r#"<?xml version="1.0"?>
<!DOCTYPE graphml SYSTEM "graphml.dtd">
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">
  <key id="k" for="node" attr.name="team" attr.type="string"><default>R&amp;D</default></key>
  <key id="w" for="edge" attr.name="Weight" attr.type="double"/>
  <key id="km" for="edge" attr.name="distance"><default>9</default></key>
  <key id="g" for="node" yfiles.type="nodegraphics"/>
  <graph edgedefault="directed">
    <data key="title">ignored</data>
    <node id="a"><data key="g"><y:ShapeNode><y:NodeLabel>A</y:NodeLabel></y:ShapeNode></data></node>
    <edge source="a" target="b"><data key="w"> 1.5 </data><data key="km">7</data></edge>
    <node id="b"><graph><node id="c"><data key="k">caf&#233;</data></node></graph>
      <data key="k"><![CDATA[café]]></data></node>
    <node id="d"/>
    <edge source="c" target="b"/>
  </graph>
</graphml>"#;

pub const GEXF: &str = r#"<gexf xmlns:viz="viz" version="1.3"><graph>
  <attributes class="node">
    <attribute id="0" title="team" type="string"><default>R&amp;D</default></attribute>
    <attribute id="1" title="Modularity Class" type="integer"/>
  </attributes>
  <attributes class="edge"><attribute id="0" title="distance"><default>9</default></attribute></attributes>
  <nodes count="1000000000000">
    <node id="a"><viz:size value="3"/><attvalues><attvalue for="1" value="0"/></attvalues></node>
    <node id="b"><attvalues><attvalue for="0" value="caf&#xe9;"/><attvalue for="1" value="0"/></attvalues></node>
    <node id="c"><attvalues><attvalue for="0" value="café"/><attvalue for="0" value="x" start="1"/></attvalues></node>
    <node id="d"/>
  </nodes>
  <edges>
    <edge source="a" target="b" weight="1.5"><attvalues><attvalue for="0" value="7"/></attvalues></edge>
    <edge source="c" target="b"/>
  </edges>
</graph></gexf>"#;

pub const GML: &str = r#"# A comment
Creator "someone"
graph
[
  directed 1
  edge [ source 10 target 11 value 1.5 distance 7 ]
  node [ id 10 label "a" team "R&amp;D" graphics [ x 1.0 label "no" ] ]
  node [ id 11 label "b" team "caf&#233;" ]
  node [ id 12 label "c" team "café" ]
  node [ id 13 label "d" team "R&D" ]
  edge [ source 12 target 11 distance 9 ]
]"#;

pub const PAJEK: &str = r#"%comment
*Network example
*Vertices 4
1 "a" 0.1 0.2 0.5 ellipse team R&D ic Red
2 b 0.0 0.0 box team "café"
3 "c" team café
4 "d" team R&D [1-3]
*Arcs
1 2 1.5 distance 7
*Edges :1 "knows"
3 2 distance 9
"#;

const APOC: &str = r#""_id","_labels","team","_start","_end","_type","weight","distance"
"a",":P","R&D",,,,,
"b",":P","café",,,,,
"c",":P","café",,,,,
"d",":P","R&D",,,,,
,,,"a","b","KNOWS","1.5","7"
,,,"c","b","KNOWS","","9"
"#;

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn used(graph: &Graph) -> Vec<&str> {
    graph.attributes.used_columns().map(|column| column.schema.name.as_str()).collect()
}

#[test]
fn every_format_gives_the_same_graph_however_it_is_saved() {
    for text in [GRAPHML, GEXF, GML, PAJEK, APOC] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for contents in [
            text.into(),
            gzip(text.as_bytes()),
            utf16,
            windows.into(),
            text.replace('\n', "\r").into(),
        ] {
            let graph = Files::of(&contents).graph();
            assert_eq!(edge_texts(&graph), PATH, "{text}");
            assert_eq!(
                (cells(&graph, "team"), used(&graph)),
                (vec!["R&D", "café", "café", "R&D"], vec!["team"])
            );
        }
    }
}

#[test]
fn any_edge_attribute_can_be_the_weight() {
    for text in [GRAPHML, GEXF, GML, PAJEK, APOC] {
        let read = |name: &str| {
            Files::new(text, "")
                .read_with(&ReadSettings { weight_column: Some(name.into()), ..Default::default() })
        };
        assert_eq!(edge_texts(&read("distance").unwrap()), ["a-b:7", "b-c:9"]);
        assert!(read("length").unwrap_err().to_string().contains("\"distance\""));
    }
}

#[test]
fn a_bad_byte_is_an_error_that_names_the_option() {
    for text in [GRAPHML, GEXF, GML, PAJEK] {
        let latin = encoding_rs::WINDOWS_1252.encode(text).0;
        Files::of(&latin).is_refused("--encoding");
        let settings =
            ReadSettings { encoding: Some(encoding_rs::WINDOWS_1252), ..Default::default() };
        assert_eq!(cells(&Files::of(&latin).read_with(&settings).unwrap(), "team")[2], "café");
    }
}

#[test]
fn numbers_name_the_nodes_if_labels_repeat_or_the_user_says_so() {
    assert_eq!(edge_texts(&graph(&GML.replace("\"d\"", "\"a\""), "")), ["10-11:1.5", "11-12:1"]);
    let with_ids = |text, name: &str| {
        Files::new(text, "")
            .read_with(&ReadSettings { id_column: Some(name.into()), ..Default::default() })
    };
    assert_eq!(edge_texts(&with_ids(PAJEK, "id").unwrap()), ["1-2:1.5", "2-3:1"]);
    assert!(
        with_ids(GRAPHML, "team").unwrap_err().to_string().contains("do not each have their own")
    );
    assert_eq!(cells(&graph(GML, "id,age\na,30\nc,40\n"), "age"), ["30", "", "40", ""]);
}

#[test]
fn a_repeated_gml_key_is_a_list_and_ids_are_numbers() {
    let graph = graph(
        "name \"x\"\ngraph [\nnode [ id 1 t \"x\" u 1 t \"y\" ] node [ id 2 ] edge [ source 01 target 2 ] ]",
        "",
    );
    assert_eq!(
        (edge_texts(&graph), cells(&graph, "t")),
        (vec!["1-2:1".to_owned()], vec!["x;y", ""])
    );
}

#[test]
fn pajek_lists_and_matrices_are_read() {
    for body in ["*Arcslist\n2 1 3\n1 2\n", "*Matrix\n0 1 0\n1 0 1\n0 1 0\n"] {
        assert_eq!(edge_texts(&graph(&format!("*vertices 3\n{body}"), "")), ["1-2:1", "2-3:1"]);
    }
    assert_eq!(edge_texts(&graph("*Vertices 3 1\n*Matrix\n2 0\n", "")), ["1-2:2"]);
}

#[test]
fn neo4j_id_spaces_keep_their_nodes_apart() {
    let graph = graph(
        ":START_ID(Person),:END_ID(Film)\n1,1\n2,1\n",
        "id:ID(Person),born:int\n1,1960\n2,1970\n",
    );
    assert_eq!(edge_texts(&graph), ["Film:1-Person:1:1", "Film:1-Person:2:1"]);
    assert_eq!(cells(&graph, "born"), ["", "1960", "1970"]);
}

#[test]
fn parquet_gives_typed_columns_lists_and_vectors() {
    let (edges, nodes) = (sample("edges.parquet"), sample("nodes.parquet"));
    let graph = Files { edges: &edges, nodes: &nodes, features: b"" }.graph();
    assert_eq!(edge_texts(&graph), ["a-b:1.5", "b-c:2"]);
    assert_eq!(feature_texts(&graph), ["a:vector[0]=1", "b:vector[2]=2", "c:vector[1]=3"]);
    assert_eq!(cells(&graph, "tags"), ["x;y, z", "", "", "x"]);
    assert_eq!(cells(&graph, "day"), ["1970-01-02", "", "", "1971-01-31"]);
    assert_eq!(cells(&graph, "moment")[0], "1970-01-02T12:00:00Z");
    assert_eq!(cells(&graph, "big")[..2], ["18446744073709551615", "18446744073709551614"]);
    assert_eq!(cells(&graph, "price"), ["-1.25", "", "3.5", ""]);
    let kinds = graph.attributes.schema.columns.iter().map(|column| column.kind.name());
    assert!(kinds.eq(["list", "list", "date", "date", "categorical", "numeric", "categorical"]));
}

#[test]
fn damaged_and_unknown_files_are_refused() {
    let cut = |text: &str| text[..text.len() - 12].to_owned();
    for (text, words) in [
        (cut(GRAPHML).as_str(), "cut short"),
        (&cut(GEXF), "cut short"),
        (&cut(GML), "line 11"),
        (&GRAPHML.replace(" 1.5 ", "-1"), "line 11: the weight -1 is negative"),
        (&GRAPHML.replace("<node id=\"d\"/>", "<node/>"), "line 14: a <node> has no id"),
        (&GRAPHML.replace("</graphml>", "<graph/></graphml>"), "more than one graph"),
        (&APOC.replace("\"a\",\"b\"", "\"x\0\",\"y\""), "line 6: the id"),
        (&GEXF.replace("1.5", "NaN"), "not finite"),
        (&PAJEK.replace("3 2 d", "5 2 d"), "line 11: \"5\" is not a vertex number from 1 to 4"),
        ("*Vertices 2\n*Matrix\n0 1\n", "has 1 rows, not 2"),
        ("<!DOCTYPE html><html></html>", "neither GraphML nor GEXF"),
        ("{\"nodes\": [], \"links\": []}", "no edges"),
        ("digraph G {\na -> b\n}", "DOT"),
        ("a\0,\0b\0\n\0", "--encoding utf-16le"),
    ] {
        Files::new(text, "").is_refused(words);
    }
    let parquet = sample("edges.parquet");
    Files::of(&parquet[..parquet.len() - 9]).is_refused("cannot read this Parquet file");
}
