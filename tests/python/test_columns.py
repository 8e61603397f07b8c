"""Node tables and features join on the right column, and their values keep their types."""

import decimal
import json
import uuid

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
from inspecting import EDGES, GRAPH, TEAMS, file, inspect, kithmap, lines, refusal, size, used
from kithmap import Embed

pytestmark = pytest.mark.usefixtures("beside_edges")


def test_the_join_is_on_the_right_column():
    shuffled = TEAMS.assign(rank=np.random.default_rng(0).permutation(TEAMS["id"]))
    assert "--id-column id or --id-column rank" in refusal(
        "edges.csv", "--nodes", file(shuffled.to_csv(index=False))
    )
    assert used("edges.csv", "--nodes", "file", "--id-column", 1) == ["team"]
    accounts = TEAMS.assign(id=TEAMS["id"] * 977, new_id=TEAMS["id"])
    found = inspect("edges.csv", "--nodes", file(accounts.to_csv(index=False)))
    assert 'ids in "new_id"' in found["files"][1]["understood"] and found["nodes"] == 30
    assert len(Embed(num_walks=1).fit(EDGES, nodes=accounts).ids_) == 30
    partly = accounts.assign(id=TEAMS["id"] * 7)
    assert "--id-column new_id" in refusal("edges.csv", "--nodes", file(partly.to_csv(index=False)))
    assert used(
        "edges.csv", "--nodes", file(TEAMS.assign(copy=TEAMS["id"]).to_csv(index=False))
    ) == ["team"]
    for index in [pd.RangeIndex(1, 31, name="who"), pd.Index(TEAMS["id"].to_numpy(), name="who")]:
        shuffled[["rank", "team"]].set_index(index).to_parquet("nodes.parquet")
        assert (
            'ids in "who"'
            in inspect("edges.csv", "--nodes", "nodes.parquet")["files"][1]["understood"]
        )
    padded = TEAMS.assign(id=TEAMS["id"].map("{:02}".format))
    assert "leading zeros" in refusal("edges.csv", "--nodes", file(padded.to_csv(index=False)))
    assert inspect(file("a,1.23457E+15\nb,a\n"))["rounded_ids"] == 1


@pytest.mark.parametrize(
    ("spell", "kind"),
    [
        (lambda node: decimal.Decimal(10**19 + node), pa.decimal128(38, 18)),
        (lambda node: uuid.UUID(int=node << 100), pa.uuid()),
    ],
)
def test_decimal_and_uuid_ids_stay_exact(spell, kind):
    def stored(nodes):
        return pa.array([getattr(spell(node), "bytes", spell(node)) for node in nodes], kind)

    pq.write_table(
        pa.table({end: stored(EDGES[end]) for end in EDGES}), "e.parquet", compression="brotli"
    )
    nodes = file(TEAMS.assign(id=TEAMS["id"].map(spell)).to_csv(index=False))
    assert size("e.parquet", "--nodes", nodes) == (30, 90)


def test_a_parquet_folder_has_its_partitions_as_columns():
    TEAMS.assign(half=np.linspace(0, 1, 30, dtype="f2")).to_parquet(
        "parts", partition_cols=["team"]
    )
    assert used("edges.csv", "--nodes", "parts") == ["half", "team"]
    assert size("edges.csv", "--nodes", "parts") == (30, 90)


def test_a_vector_is_a_vector_in_every_format():
    vectors = {node: [node / 7, 1.5, node % 3 + 0.5] for node in GRAPH}
    graph = GRAPH.copy()
    nx.set_node_attributes(graph, vectors, "v")
    nx.write_gml(graph, "v.gml")
    file(json.dumps(nx.node_link_data(graph, edges="links")), "v.json")
    nx.set_node_attributes(graph, {node: str(vector) for node, vector in vectors.items()}, "v")
    nx.write_gexf(graph, "v.gexf")
    nx.write_graphml(graph, "v.graphml")
    apoc = [[node, f'"{vector}"', "", ""] for node, vector in vectors.items()] + [
        ["", "", *edge] for edge in GRAPH.edges
    ]
    file("_id:id,v,_start:id,_end:id\n" + lines(apoc, ","), "apoc.csv")
    spark = [
        {"type": 0, "size": 3, "indices": [0, 1, 2], "values": vector}
        for vector in vectors.values()
    ]
    pq.write_table(pa.table({"id": list(vectors), "v": spark}), "spark.parquet")
    inputs = [[path] for path in ["v.gml", "v.json", "v.gexf", "v.graphml", "apoc.csv"]]
    inputs += [
        ["edges.csv", "--nodes", "spark.parquet"],
        ["edges.csv", "--features", file(json.dumps(vectors), "f.json")],
    ]
    inputs += [
        [
            "edges.csv",
            "--features",
            file(pd.DataFrame(vectors, index=list("abc")).T.to_csv(index_label="id"), "wide.csv"),
        ]
    ]
    for at, spell in enumerate([np.array, lambda vector: ",".join(map(str, vector))]):
        table = file(
            "id\tv\n" + lines(([node, spell(vector)] for node, vector in vectors.items()), "\t"),
            f"{at}.tsv",
        )
        inputs.append(["edges.csv", "--nodes", table])
    for words in inputs:
        assert inspect(*words)["features"] == {"features": 3, "entries": 90}, words
    words = file(json.dumps({node: list(range(1 + node % 3)) for node in GRAPH}))
    assert inspect("edges.csv", "--features", words)["features"] == {"features": 3, "entries": 60}


@pytest.mark.parametrize(
    "values", [np.eye(30, 5, dtype=int), np.linspace(1.5, 9, 150).reshape(30, 5)]
)
def test_features_without_a_header_reach_their_nodes(values):
    def stored(path):
        return Embed(dimensions=4, num_walks=1).fit("edges.csv", features=path)

    np.save("plain.npy", values)
    np.savetxt("spaced.txt", values)
    file(lines(values, ","), "commas.csv")
    file("30 5\n" + lines([at + 1, *values[at]] for at in range(30)), "word2vec.txt")
    expected = stored("plain.npy")
    for path in ["spaced.txt", "commas.csv", "word2vec.txt"]:
        assert stored(path).run_["input"]["features"]["entries"] == np.count_nonzero(values)
        assert (
            stored(path).run_["input"]["features_join"] == expected.run_["input"]["features_join"]
        )


def test_features_that_pandas_saved_by_columns_are_not_read_transposed():
    frame = pd.DataFrame(np.eye(30, 5), index=range(1, 31))
    assert 'orient="index"' in refusal("edges.csv", "--features", file(frame.to_json()))
    found = inspect("edges.csv", "--features", file(frame.to_json(orient="index")))
    assert found["features_join"]["matched"] == 30


def test_what_a_format_says_is_obeyed():
    ignored = TEAMS.set_axis(["person:ID", "secret:IGNORE"], axis=1)
    assert inspect("edges.csv", "--nodes", file(ignored.to_csv(index=False)))["columns"] == []
    assert size(file(":START_ID,:END_ID(Film)\n1,1\n2,1\n")) == (3, 2)
    graph = GRAPH.copy()
    for name in ["r", "g", "b", "x", "y", "size", "age"]:
        nx.set_node_attributes(graph, {node: node / 4 for node in graph}, name)
    nx.write_graphml(graph, "file")
    assert used("file") == ["age"]
    for text in [
        "Source,Target,Type\n1,2,Undirected\n",
        "% sym unweighted\n1 2\n",
        "# Undirected graph: a\n1\t2\n",
    ]:
        assert inspect(file(text), "--directed")["dead_ends"] == 0
    assert inspect(file("Source,Target,Type\n1,2,Directed\n"), "--directed")["dead_ends"] == 1
    scipy.sparse.save_npz(
        "coo.npz", scipy.sparse.coo_matrix(([1, 1, 1], ([0, 1, 0], [1, 2, 1])), (3, 3))
    )
    assert inspect("coo.npz")["weighted"]
    pajek = (
        '*Vertices 3\n1 "a" ic Red 0.1 0.5 box\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "fears"\n1 3\n2 3\n'
    )
    found = inspect(file(pajek))
    assert (found["layers"], [column["name"] for column in found["columns"]]) == (
        {"fears": 2, "likes": 1},
        ["label"],
    )
    file(
        'graph [ node [ id 1 label "M&uuml;ller" ] node [ id 2 label "R&D" ] '
        "edge [ source 1 target 2 ] ]"
    )
    assert set(kithmap("walk", "file").stdout.split()) == {"Müller", "R&D"}
    weighted = "1 2 {'km': 7, 'weight': np.float64(2.5)}\n2 3 {}\n"
    assert inspect(file(weighted))["weighted"] and "no edge has" in refusal(
        "file", "--weight-column", "cost"
    )


def test_columns_go_by_number_too_and_months_are_dates():
    table = TEAMS.assign(month=[f"{1 + node % 12}/1/2020" for node in range(30)], note="a")[
        ["team", "id", "month", "note"]
    ]
    nodes = ["edges.csv", "--nodes", file(table.to_csv(index=False))]
    assert used(*nodes) == ["team", "month"]
    assert used(*nodes, "--ignore", 1, "--describe", 3, "--categorical", 4) == ["note"]


def test_a_row_of_totals_is_no_node_but_a_company_of_that_name_is():
    table = "id,staff\n" + lines(([node, 10] for node in GRAPH), ",")
    assert size("edges.csv", "--nodes", file(table + "Total,300\n")) == (30, 90)
    assert size("edges.csv", "--nodes", file(table + "Total,12\n")) == (31, 90)
