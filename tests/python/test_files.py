"""Files as other programs write them. Each gives the same graph, or a clear error."""

import bz2
import datetime
import decimal
import io
import json
import lzma
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
from kithmap import Embed, Map

GRAPH = nx.relabel_nodes(nx.Graph(nx.gnm_random_graph(30, 90, seed=1).edges), lambda node: node + 1)
EDGES = nx.to_pandas_edgelist(GRAPH)
CSV = EDGES.to_csv(index=False)
NAMED = nx.relabel_nodes(GRAPH, "gene{}".format)
MATRIX = nx.to_pandas_adjacency(NAMED, dtype=int)
TEAMS = pd.DataFrame({"id": range(1, 31), "team": list("abc") * 10})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text(CSV)


def kithmap(*words):
    program = Path(sys.executable).with_name("kithmap")
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True)


def inspect(*words):
    done = kithmap("inspect", "--json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def size(*words):
    found = inspect(*words)
    return found["nodes"], found["edges"]


def refusal(*words):
    done = kithmap("inspect", *words)
    assert done.returncode == 2, done.stdout
    return done.stderr


def used(*words):
    return [column["name"] for column in inspect(*words)["columns"] if column["used"]]


def file(contents, name="file"):
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def lines(rows, joint=" "):
    return "".join(joint.join(map(str, row)) + "\n" for row in rows)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(buffer)
    return buffer.getvalue()


def neighbours(graph):
    return [[node, *sorted(graph[node])] for node in sorted(graph)]


def market(banner, size_line):
    return f"{banner}MatrixMarket matrix coordinate pattern symmetric\n{size_line}\n" + lines(
        sorted(edge)[::-1] for edge in GRAPH.edges
    )


PLACES = {name: place for place, name in enumerate(NAMED)}
SAME_GRAPH = {
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zstd": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "zip": zipped({"README.txt": "About", "net/g.txt": CSV, "__MACOSX/net/._g.txt": "x"}),
    "workbook": workbook(
        Data=[
            ["Who knows whom"],
            [],
            [None, "From", "To"],
            *([None, *edge] for edge in GRAPH.edges),
        ]
    ),
    "workbook with notes": workbook(**{"Read me": [["Who knows whom"]], "Sheet1": GRAPH.edges}),
    "totals": CSV.replace("\n", ",1\n").replace("target,1", "target,weight") + "Total,,90\n",
    "counts": "30 90\n" + lines(GRAPH.edges),
    "three counts": "30 30 90\n" + lines(GRAPH.edges),
    "one count": "30\n" + lines(GRAPH.edges),
    "time first": lines(
        ([1400000000 + 20 * at, *edge] for at, edge in enumerate(GRAPH.edges)), "\t"
    ),
    "date first": lines(
        ([f"2024-03-{at % 28 + 1:02}", *edge] for at, edge in enumerate(NAMED.edges)), ","
    ),
    "sif": lines([a, ["pp", "pd"][at % 2], b] for at, (a, b) in enumerate(NAMED.edges)),
    "sif with many targets": lines(
        ([node, "pp", *others] for node, *others in neighbours(NAMED)), "\t"
    ),
    "triples": "s,p,o\n" + lines(([a, "knows", b] for a, b in NAMED.edges), ","),
    "adjacency list": "\n".join(nx.generate_adjlist(GRAPH)),
    "adjacency list of names": lines(neighbours(NAMED), ","),
    "adjacency list with colons": lines(
        [f"{node}:", *others] for node, *others in neighbours(GRAPH)
    ),
    "adjacency table": pd.DataFrame(neighbours(NAMED))
    .add_prefix("friend")
    .rename(columns={"friend0": "pupil"})
    .to_csv(index=False),
    "lists in a cell": "node,neighbours\n"
    + lines(([node, ";".join(others)] for node, *others in neighbours(NAMED)), ","),
    "metis": "% comment\n30 90\n" + lines(row[1:] for row in neighbours(GRAPH)),
    "weighted metis": "30 90 011\n"
    + lines([7, *(f"{other} 2" for other in row[1:])] for row in neighbours(GRAPH)),
    "networkx": "\n".join(nx.generate_edgelist(GRAPH)),
    "tuples": "\n".join(
        nx.generate_edgelist(nx.relabel_nodes(GRAPH, lambda node: divmod(node, 6)))
    ),
    "matrix": MATRIX.to_csv(),
    "matrix with a corner": MATRIX.replace(0, "").to_csv(index_label="gene", sep=";"),
    "matrix with totals": MATRIX.assign(Total=MATRIX.sum()).T.assign(Total=9).to_csv(),
    "matrix without row ids": MATRIX.to_csv(index=False),
    "matrix with numbers for ids": nx.to_pandas_adjacency(GRAPH).to_csv(index_label="id"),
    "bare matrix": lines(MATRIX.to_numpy()),
    "triangle": lines(np.triu(MATRIX), ","),
    "node-link": json.dumps(nx.node_link_data(GRAPH, edges="edges"), indent=1),
    "d3": json.dumps(
        {
            "nodes": [{"name": name} for name in NAMED],
            "links": [
                {"source": PLACES[a], "target": PLACES[b], "value": 2} for a, b in NAMED.edges
            ],
        }
    ),
    "cytoscape": json.dumps(nx.cytoscape_data(NAMED)),
    "json adjacency": json.dumps(nx.adjacency_data(GRAPH)),
    "json lists": json.dumps(nx.to_dict_of_lists(GRAPH)),
    "json pairs": json.dumps(list(GRAPH.edges)),
    "market with one mark": market("%", "30 30 90"),
    "market with its size in a comment": market("%%", "% 30 30 90"),
    "pajek project": "A title\n*Vertices 30\n*Edges\n"
    + lines(GRAPH.edges)
    + "*Partition team\n*Vertices 30\n"
    + "1\n2\n" * 15,
}


@pytest.mark.parametrize("form", SAME_GRAPH)
def test_every_form_gives_the_same_graph(form):
    assert size(file(SAME_GRAPH[form])) == (30, 90)


DOUBTFUL = {
    "a layer first": (
        lines([layer, *edge] for layer in (1, 2) for edge in GRAPH.edges),
        ["--source-column", 2, "--target-column", 3],
        90,
    ),
    "a number first": (
        lines([at, *edge] for at, edge in enumerate(GRAPH.edges)),
        ["--source-column", 2, "--target-column", 3],
        90,
    ),
    "nearest neighbours": (
        lines([node, (node + 1) % 30, (node + 7) % 30] for node in range(30)),
        ["--format", "adjacency-list"],
        60,
    ),
    "codes": (lines([*edge, at % 3] for at, edge in enumerate(GRAPH.edges)), ["--unweighted"], 90),
    "counts or an edge": (
        "8 7\n" + lines([node, node + 1] for node in range(1, 8)),
        ["--header", "yes"],
        7,
    ),
    "counts above a few edges": ("4 3\n0 1\n1 2\n2 3\n", ["--header", "no"], 4),
    "marks": (
        lines(([f"#{a}" if a % 3 == 0 else a, b + 100] for a, b in GRAPH.edges), ","),
        ["--comments", "no"],
        90,
    ),
    "a square of two kinds": ("1,0,1,0\n1,1,0,0\n0,0,1,1\n0,1,1,0\n", ["--two-mode", "yes"], 8),
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_two_readings_are_shown_and_an_option_settles_them(form):
    text, option, edges = DOUBTFUL[form]
    message = refusal(file(text))
    assert "two readings" in message and " ".join(map(str, option)) in message
    assert size("file", *option)[1] == edges


def test_a_table_that_is_no_graph_is_not_taken_for_one():
    random = np.random.default_rng(0)
    assert "would make only 5 nodes" in refusal(file(lines(random.integers(1, 6, (200, 6)))))
    assert size("file", "--format", "edges") == (5, 10)
    assert "--nodes" in refusal(file(lines(random.random((200, 4)).round(3))))


def test_edge_lists_that_resemble_other_layouts_stay_edge_lists():
    ratings = [
        [user, 100 + (user * item) % 37, 1 + (user + item) % 5]
        for user in range(1, 40)
        for item in range(1, 6)
    ]
    assert inspect(file(lines(ratings)))["weighted"]
    tree = [[child, child // 2, 1 + child % 3] for child in range(2, 60)]
    assert size(file(lines(tree))) == (59, 58)
    assert size(file(lines([0, leaf, 1, 0] for leaf in range(1, 40)))) == (40, 39)
    assert size(file(lines([a, b, "friend"] for a, b in NAMED.edges))) == (30, 90)


def test_a_rectangular_matrix_has_two_kinds_of_node():
    table = MATRIX.iloc[:8].rename(index="club {}".format)
    scipy.io.mmwrite("m.mtx", scipy.sparse.coo_matrix(table))
    for path in [file(table.to_csv()), file(lines(table.to_numpy()), "bare"), "m.mtx"]:
        found = inspect(path)
        assert (list(found["sides"].values()), found["edges"]) == ([8, 30], table.sum().sum())


def test_a_workbook_or_an_archive_brings_its_node_table():
    drawn = [
        [node, "red", node / 3, 500 + node, "x", team, datetime.date(2020, 1 + node % 2, 13)]
        for node, team in TEAMS.to_numpy()
    ]
    book = workbook(
        Edges=[
            [None, None, "Visual Properties"],
            ["Vertex 1", "Vertex 2", "Color", "ID"],
            *([*edge, None, 9] for edge in GRAPH.edges),
        ],
        Vertices=[
            [None, "Visual Properties"],
            ["Vertex", "Color", "X", "ID", "Dynamic Filter", "team", "since"],
            *drawn,
        ],
        Groups=[["Group"], ["G1"]],
    )
    assert used(file(book)) == ["team", "since"]
    assert inspect("file")["columns"][-1]["type"] == "date"
    assert used(file(zipped({"edges.csv": CSV, "nodes.csv": TEAMS.to_csv(index=False)}))) == [
        "team"
    ]
    with_notes = zipped({"notes.txt": "About", "nodes.csv": TEAMS.to_csv(index=False)})
    assert "cannot tell which" in refusal(file(with_notes))
    no_features = file(zipped({"edges.csv": CSV, "labels.csv": TEAMS.to_csv(index=False)}))
    assert "cannot tell which" in refusal(no_features, "--features", no_features)
    assert "file/a.csv" in refusal(file(zipped({"a.csv": CSV, "b.csv": "1,2\n"})))
    assert size("file/b.csv") == (2, 1)


def test_the_limits_hold_inside_archives_and_workbooks():
    long = "x" * (17 << 20)
    for packed in [
        zipped({"a.csv": long}),
        lzma.compress(long.encode(), preset=0),
        zipped({"xl/workbook.xml": long}),
    ]:
        assert "longer than 16 MiB" in refusal(file(packed))
    assert "cut short" in refusal(file(SAME_GRAPH["xz"][:-20]))


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        ("// by hand\nstrict digraph G {\na -> b\n}", "DOT"),
        ("nodedef>name VARCHAR\na\n", "GDF"),
        ("DL N=2\nFORMAT = EDGELIST1\nDATA:\n1 2\n", "UCINET DL"),
        ("c a graph\np edge 2 1\ne 1 2\n", "DIMACS"),
        (b"MATLAB 5.0 MAT-file\0", "MATLAB"),
    ],
)
def test_what_stays_unread_is_refused_by_its_name(contents, name):
    assert f"this is a {name}" in refusal(file(contents))


def test_the_join_is_on_the_right_column():
    shuffled = TEAMS.assign(rank=np.random.default_rng(0).permutation(TEAMS["id"]))
    assert "--id-column id or --id-column rank" in refusal(
        "edges.csv", "--nodes", file(shuffled.to_csv(index=False))
    )
    assert used("edges.csv", "--nodes", "file", "--id-column", 1) == ["team"]
    accounts = TEAMS.assign(id=TEAMS["id"] * 977, new_id=TEAMS["id"])
    assert "--id-column new_id" in refusal(
        "edges.csv", "--nodes", file(accounts.to_csv(index=False))
    )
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


EDGE_FRAME = nx.to_pandas_edgelist(nx.karate_club_graph())


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("source,target\n" + "".join(f"q{at},sp|P{at % 3}|HUMAN\n" for at in range(4)), (7, 4)),
        ("".join(f"00:1a:2b:3c:4d:{at:02},ap{at % 3},wifi\n" for at in range(20)), (23, 20)),
        ('{"vertices": ["a", "b", "c"], "edges": [["a", "b"]]}', (3, 1)),
        ("#make.py\n# GMT Fri Jan 1\n# \nann bob\nbob cid\n", (3, 2)),
        (
            pd.crosstab(
                EDGE_FRAME.source.map("u{}".format),
                EDGE_FRAME.target.map("v{}".format),
                margins=True,
            ).to_csv(),
            (EDGE_FRAME.source.nunique() + EDGE_FRAME.target.nunique(), 78),
        ),
        *((EDGE_FRAME.to_json(orient=orient), None) for orient in ["columns", "index", "split"]),
        ('{"a": [["b", 2]], "b": []}', None),
        ("a pp b\nb pd c\nc pp d\n", (4, 3)),
        ("n1 typeA n2\nn2 typeB n3 n4 n5\nn0\n", (6, 4)),
        ("4 4\n0 1\n1 2\n2 3\n3 0\n", (4, 4)),
        ("[[0, 1, 1], [1, 0, 1], [1, 1, 0]]", None),
        ("[[0, 1, 2], [1, 2, 3]]", None),
        (EDGE_FRAME.to_json(orient="records", lines=True), None),
        ("\n".join(nx.generate_multiline_adjlist(nx.karate_club_graph())), None),
        ("".join(f"{a},0.{a}{b}1,{b}\n" for a, b in nx.karate_club_graph().edges), None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_resembles_another_layout_is_read_rightly_or_refused(tmp_path, text, counts):
    (tmp_path / "file").write_text(text)
    model = Embed(dimensions=4, num_walks=1)
    if counts is None:
        with pytest.raises(ValueError, match=r"no graph|not read|two readings"):
            model.fit(tmp_path / "file")
    else:
        run = model.fit(tmp_path / "file").run_
        assert (run["nodes"], run["edges"]) == counts


@pytest.mark.parametrize(
    ("content", "role"), [(b"\x0b", "kernels"), (b"%\x1eMat%R\0\0\x04\xffx \0\0", "nodes")]
)
def test_a_table_without_cells_is_refused(tmp_path, content, role):
    (tmp_path / "edges").write_text("0,1\n1,2\n2,3\n")
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match="file"):
        Map().fit(tmp_path / "edges", **{role: tmp_path / "file"})
