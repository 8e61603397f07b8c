"""Files as other programs write them. Each gives the same graph, or a clear error."""

import bz2
import datetime
import io
import json
import lzma
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
import scipy.sparse
from inspecting import CSV, EDGES, GRAPH, TEAMS, file, inspect, kithmap, lines, refusal, size, used
from kithmap import Embed, Map

pytestmark = pytest.mark.usefixtures("beside_edges")

NAMED = nx.relabel_nodes(GRAPH, "gene{}".format)
MATRIX = nx.to_pandas_adjacency(NAMED, dtype=int)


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
    "a period": (
        "employee,manager,from,to\n"
        + lines(([a, b, f"2020-01-{a:02}", ""] for a, b in GRAPH.edges), ","),
        ["--source-column", "employee", "--target-column", "manager"],
        90,
    ),
    "years": (
        "employee,manager,from,to\n"
        + lines(([a, b, 1950 + a, 1990 + b] for a, b in GRAPH.edges), ","),
        ["--source-column", "employee", "--target-column", "manager"],
        90,
    ),
    "a database as the source": (
        "drug,target,source\n"
        + lines(([f"d{a}", f"p{b}", f"db{a % 3}"] for a, b in GRAPH.edges), ","),
        ["--source-column", "drug", "--target-column", "target"],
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
    assert "transposed" in refusal(file(lines(EDGES.to_numpy().T)))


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
    for spell in ["555-010-{:04}".format, "10.0.0.{}:443".format, "1/2/{:02}".format]:
        calls = ([a % 2, 60, spell(a), spell(b)] for a, b in GRAPH.edges)
        assert size(file("cell,seconds,from,to\n" + lines(calls, ","))) == (30, 90)
    scored = ([at / 100, f"x{at}", f"s{at % 3}"] for at in range(12))
    assert size(file("score,target,source\n" + lines(scored, ","))) == (15, 12)
    described = ([f"s{at % 3}", f"item{at}", f"x{at}"] for at in range(12))
    assert size(file("source,source_item,target\n" + lines(described, ","))) == (15, 12)
    backwards = ([f"road{at}", b, a] for at, (a, b) in enumerate(GRAPH.edges))
    assert size(file("name,target,source\n" + lines(backwards, ","))) == (30, 90)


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


TABLE = TEAMS.to_csv(index=False)


@pytest.mark.parametrize(
    "others",
    [
        {"edges.csv": CSV},
        {"citing_cited.csv": CSV, "CITING": "Ann and Bob"},
        {"friends.csv": CSV, "README.md": "About", "LICENSE.txt": "Free"},
        {"edge_list.csv": CSV, "link_types.csv": "1,a\n2,b\n", "node_labels.csv": "1,a\n"},
        {"edges.csv": CSV, "content.xml": "<about/>"},
        {"drug_target.csv": CSV, "LICENSE-MIT": "Free", "notes.csv": "a,b\n"},
        {"node_links.csv": CSV, "mimetype": "text"},
        {"edgelist_v2.csv": CSV, "people.csv": "a,b\n"},
    ],
    ids=" ".join,
)
def test_an_archive_gives_its_graph_and_names_what_lies_beside_it(others):
    archive = file(zipped(others | {"nodes.csv": TABLE}))
    assert (size(archive), used(archive)) == ((30, 90), ["team"])
    assert all(name in kithmap("inspect", archive).stdout for name in others)


@pytest.mark.parametrize(
    "names",
    [
        "notes.txt nodes.csv",
        "README.md nodes.csv",
        "labels.csv nodes.csv",
        "citing_cited.csv papers.csv",
        "friends.csv link_types.csv",
        "edges.csv more_edges.csv",
        "edge_weights.csv removed_links.csv",
    ],
)
def test_an_unclear_archive_is_refused_until_a_member_is_named(names):
    archive = file(zipped(dict.fromkeys(names.split(), CSV)))
    assert "cannot tell which" in refusal(archive)
    assert [size(f"{archive}/{name}") for name in names.split()] == [(30, 90)] * 2


def test_an_unclear_archive_shows_how_to_name_a_member():
    assert "file/a.csv" in refusal(file(zipped({"a.csv": CSV, "b.csv": "1,2\n"})))
    assert size("file/b.csv") == (2, 1)


@pytest.mark.parametrize("other", ["README", "labels.csv"])
def test_a_member_of_another_kind_is_not_taken_for_features(other):
    archive = file(zipped({"edges.csv": CSV, other: TABLE}))
    assert "cannot tell which" in refusal(archive, "--features", archive)


def test_a_hidden_sheet_is_read_only_by_its_name():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=GRAPH.edges, Edges=[[1, 2]])))
    book["Edges"].sheet_state = "hidden"
    book.save("book.xlsx")
    assert "cannot tell which" in refusal("book.xlsx") and size("book.xlsx/Edges") == (2, 1)
    book["Edges"].title = "Scratch"
    book.save("book.xlsx")
    assert size("book.xlsx") == (30, 90)


def test_merged_cells_that_only_make_a_row_higher_add_no_edge():
    rows = [
        ["Survey", "Spring"],
        ["source", "target", "weight"],
        [],
        [1, 2, 5],
        [],
        [2, 3, 1],
        [3, 4, 1],
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=rows)))
    for cells in ["A2:A3", "B2:B3", "C2:C3", "A4:A5", "B4:B5", "C4:C5", "C7:C9"]:
        book["Data"].merge_cells(cells)
    book.save("book.xlsx")
    assert size("book.xlsx") == (4, 3) and "repeat" not in kithmap("inspect", "book.xlsx").stdout


def test_a_merged_cell_holds_for_each_of_its_rows():
    EDGES.assign(weight=2).set_index(["source", "target"]).sort_index().to_excel("edges.xlsx")
    assert size("edges.xlsx") == (30, 90)
    TEAMS.assign(age=range(30)).set_index(["team", "id"]).sort_index().to_excel("merged.xlsx")
    assert openpyxl.load_workbook("merged.xlsx").active.merged_cells.ranges
    pd.read_excel("merged.xlsx").ffill().to_excel("plain.xlsx", index=False)
    merged, plain = (
        inspect("edges.csv", "--nodes", f"{name}.xlsx") for name in ["merged", "plain"]
    )
    assert merged["columns"] == plain["columns"]


def test_a_parquet_folder_is_read_at_every_depth_unless_it_keeps_versions():
    Path("parts/2020").mkdir(parents=True)
    Path("parts/2020/log.txt").write_text("Done")
    EDGES[:40].to_parquet("parts/a.parquet")
    assert size("parts")[1] == 40
    EDGES[40:].to_parquet("parts/2020/b.parquet")
    assert 'files in "2020" belong' in refusal("parts")
    Path("parts/2019").mkdir()
    Path("parts/a.parquet").rename("parts/2019/a.parquet")
    assert size("parts") == (30, 90)
    Path("parts/2020/log.txt").unlink()
    Path("parts/2020").rename("parts/year=2020")
    assert "columns differ" in refusal("parts")
    assert "not one of Parquet files" in refusal(".")
    Path("parts/_delta_log").mkdir()
    assert "deleted rows" in refusal("parts")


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
