"""Inputs that invite a silent misreading, a leak or an abort."""

import gzip
import json
import pickle
import resource
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import anndata
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inspecting import CSV, EDGES, GRAPH, TEAMS, file, inspect, kithmap, lines, refusal, size, used
from kithmap import Cluster, Embed, Map
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.neighbors import KNeighborsTransformer

pytestmark = pytest.mark.usefixtures("beside_edges")

POINTS, BLOBS = make_blobs(300, 8, centers=4, center_box=(90, 110), random_state=0)


def read(graph=None, **inputs):
    return Embed(dimensions=4, num_walks=1).fit(graph, **inputs).run_["input"]


def test_gaps_units_and_totals_do_not_spoil_a_wide_table():
    frame = pd.DataFrame(POINTS).mask(np.random.default_rng(0).random(POINTS.shape) < 0.03)
    header, rows = frame.add_prefix("x").to_csv(index_label="id").split("\n", 1)
    file(f"{header}\nunit{',cm' * 8}\n{rows}Total," + lines([frame.sum()], ","))
    for role in ["features", "nodes"]:
        model = Cluster().fit(**{role: "file"})
        assert len(model.ids_) == 300 and ari(BLOBS[model.ids_.astype(int)], model.labels_) > 0.97
    file(f"{header}\n{rows}300,1,about 3,1,1,1,1,1,1\n")
    assert 'line 302: the value "about 3"' in refusal("--features", "file")


def test_a_second_header_row_and_a_sheet_of_notes_are_no_data():
    survey = "who,owns,,age\n,Bike,Car,Response\n" + lines(
        ([node, "Bike", "Car" * (node % 2), "old"] for node in GRAPH), ","
    )
    assert size("--nodes", file(survey)) == (30, 0)
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About this file": ["who is in which team"]}).to_excel(book, index=False)
        TEAMS.to_excel(book, sheet_name="Sheet2", index=False)
    assert used("edges.csv", "--nodes", "book.xlsx") == ["team"]


def test_names_only_name_unless_their_words_are_asked_for():
    names = TEAMS.assign(name=[f"the {a} club of {b}" for a in "abcde" for b in "uvwxyz"])
    names["name"] = names["name"].str.replace(" (.)( |$)", r" \1ville\2", regex=True)
    nodes = ["edges.csv", "--nodes", file(names.to_csv(index=False))]
    assert used(*nodes) == used(*nodes, "--name-column", "name", "--text", "name")
    assert (used(*nodes), used(*nodes, "--name-column", "name")) == (["team", "name"], ["team"])


def test_repeated_sentences_are_text_and_foreign_keys_are_codes():
    rows = np.arange(600)
    things = ["card", "bill", "parcel", "order", "refund"]
    notes = [
        f"my {thing} has not come {when}" for thing in things for when in ["up", "in", "by", "at"]
    ]
    table = pd.DataFrame({"note": np.where(rows % 3, "ok", np.array(notes)[rows % 20])})
    table["supplierID"] = rows * 7 % 40
    assert [column["type"] for column in read(nodes=table)["columns"]] == ["text", "categorical"]


def test_a_formula_without_a_saved_value_is_refused():
    book = openpyxl.Workbook()
    for row in [["source", "target"], [1, 2], ["=A2+1", "=B2+1"]]:
        book.active.append(row)
    book.save("book.xlsx")
    assert "line 3: the formula in column 1 has no saved value" in refusal("book.xlsx")


def test_folders_of_iceberg_and_polars():
    pl.from_pandas(TEAMS).write_parquet("teams", partition_by="team")
    assert used("edges.csv", "--nodes", "teams") == ["team"]
    for folder in ["data", "metadata"]:
        Path("table", folder).mkdir(parents=True)
    EDGES.to_parquet("table/data/a.parquet")
    file("{}", "table/metadata/00001-a.metadata.json")
    assert "deleted rows" in refusal("table") and "deleted rows" in refusal("table/data")


def test_only_cytoscapes_data_is_taken_for_an_elements_fields():
    graph = nx.relabel_nodes(GRAPH, "n{}".format)
    nx.set_node_attributes(graph, {node: {"team": node[-1]} for node in graph}, "data")
    file(json.dumps(nx.node_link_data(graph, edges="links")))
    assert (size("file"), used("file")) == ((30, 90), ["data.team"])
    found = inspect(file(json.dumps(nx.cytoscape_data(nx.grid_2d_graph(6, 6)))))
    assert (found["nodes"], found["edges"], found["columns"]) == (36, 60, [])


@pytest.mark.parametrize("has_weights", [True, False])
def test_apocs_edges_do_not_take_the_weight_of_its_nodes(has_weights):
    rows = [["_id", "weight:long", "_start", "_end", "weight:long"], ["a", 60, "", "", ""]]
    rows += [["b", 70, "", "", ""], ["", "", "a", "b", 4]]
    found = inspect(file(lines((row[: 4 + has_weights] for row in rows), ",")))
    assert found["weighted"] == has_weights != ("no weights" in found["files"][0]["understood"])


def test_comments_and_marks_in_other_layouts():
    ring = "1500 1500\n% a ring\n" + lines([at or 1500, (at + 1) % 1500 + 1] for at in range(1500))
    assert size(file(ring)) == (1500, 1500)
    assert "LGL" in refusal(file("# oak\nelm\nash 5\n# fir\nyew\n"))
    vectors = "5 3\n" + lines([word, at + 0.5, 1.5, 2.5] for at, word in enumerate('a"#%b'))
    assert size("--features", file(vectors)) == (5, 0)


def test_valid_archives_are_read():
    assert size(file(gzip.compress(CSV.encode()) + bytes(512))) == (30, 90)
    with zipfile.ZipFile("file", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("edges.csv", CSV)
    assert size("file") == (30, 90)
    # A frame that asks for a window of 256 MiB, and has one block, which is not compressed.
    block = (len(CSV) << 3 | 1).to_bytes(3, "little") + CSV.encode()
    assert size(file(b"\x28\xb5\x2f\xfd\x00\x90" + block)) == (30, 90)


def refusal_within(megabytes, *words):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)

    command = [Path(sys.executable).with_name("kithmap"), "inspect", *words]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize("text", ["a" * 1000, ""])
def test_small_files_that_unpack_to_too_much_are_refused(text):
    repeats = 100 if text else 1
    cells = '<table:table-cell table:number-columns-repeated="900"/>' * (not text)
    cells += f'<table:table-cell table:number-columns-repeated="{repeats}" '
    cells += f'office:value-type="string"><text:p>a{text}</text:p></table:table-cell>'
    rows = f'<table:table-row table:number-rows-repeated="90000">{cells}</table:table-row>'
    with zipfile.ZipFile("book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert "more than fits in memory" in refusal_within(2000, "book.ods")


def test_limits_are_named():
    rows = gzip.compress(b"source,target\n") + gzip.compress(b"a,b\n" * 10**6) * 100
    assert "of memory" in refusal_within(700, file(rows))
    assert "more than 100,000 cells" in refusal("--nodes", file(lines([range(100_002)] * 3, ",")))


def test_no_absolute_path_is_passed_on():
    here = Path.cwd()
    model = Cluster().fit(here / "edges.csv")
    assert str(here).encode() not in pickle.dumps(model)
    assert kithmap("cluster", here / "edges.csv", "-o", here / "run").returncode == 0
    assert all(str(here).encode() not in path.read_bytes() for path in Path("run").iterdir())


def test_notes_are_true():
    assert not any("without a link" in note for note in Cluster().fit(nx.complete_graph(60)).notes_)
    for command in ["cluster", "map"]:
        done = kithmap(command, "--nodes", file("id,x\na,1\n"), "-o", "run")
        assert "only one row" in done.stderr and "-k" not in done.stderr
    groups = nx.planted_partition_graph(3, 40, 0.3, 0.01, seed=0)
    coins = pd.DataFrame({"id": range(120), "coin": ["heads", "tails"] * 60})
    model = Map().fit(list(groups.edges), nodes=coins)
    assert "not used, as the map leaves it out" in model.report()


@pytest.mark.parametrize("options", [{"metric": "cosine"}, {"n_jobs": 2}])
def test_distances_with_a_rounded_diagonal_are_no_weights(options):
    distances = KNeighborsTransformer(**options).fit_transform(POINTS.astype("f4"))
    distances.data[distances.indptr[:-1]] = distances.data.mean() / 100
    assert not read(distances)["weighted"]


def test_an_arrow_table_is_a_frame():
    table = pa.table({"id": TEAMS["id"][::-1], "x": POINTS[:30, 0], "y": POINTS[:30, 1]})
    edges, model = pa.Table.from_pandas(EDGES), Embed(dimensions=4, num_walks=1)
    for role in ["features", "nodes"]:
        expected = model.fit_transform(EDGES, **{role: table.to_pandas()})
        assert (model.fit_transform(edges, **{role: table}) == expected).all()
    assert read(edges, features=table)["features"]["features"] == 2


def test_no_graph_of_pyg_or_anndata_is_dropped():
    matrix, index = nx.to_numpy_array(GRAPH), EDGES.to_numpy().T - 1
    assert read(SimpleNamespace(edge_index=None, adj=matrix, x=matrix, num_nodes=30))["edges"] == 90
    for width in [1, 2]:
        amounts = np.arange(1, 1 + 90 * width).reshape(90, width)
        data = SimpleNamespace(edge_index=index, edge_attr=amounts, num_nodes=30)
        model = Embed(num_walks=1).fit(data)
        assert model.run_["input"]["weighted"] == (width == 1) and "edge_attr" in model.notes_[0]
    cells = anndata.AnnData(matrix, obsp={"spatial_connectivities": matrix, "distances": matrix})
    assert read(cells)["edges"] == 90
    cells.obsp["other_connectivities"] = matrix
    with pytest.raises(ValueError, match="which of obsp"):
        read(cells)
