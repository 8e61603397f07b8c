"""Rows without ids reach the nodes that the command line gives them, or both refuse them."""

import subprocess

import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone

COUNT = 24
RANDOM = np.random.default_rng(0)
PAIRS = RANDOM.permutation(nx.planted_partition_graph(3, 8, 0.8, 0.1, seed=1).edges)
SHUFFLED = RANDOM.permutation(COUNT)
IDS = {"from 0": np.arange(COUNT), "from 1": np.arange(COUNT) + 1, "gaps": 2 * np.arange(COUNT) + 1}
FORMS = [np.asarray, sparse.csr_array, pd.DataFrame, pl.DataFrame]


def save_inputs(folder, ids, listing):
    """The graph and the node table as Python takes them, and as the command line does."""
    edges = pd.DataFrame(ids[PAIRS], columns=["source", "target"])
    edges.to_csv(folder / "edges.csv", index=False)
    if listing == "edges":
        return edges, None, "edges.csv"
    if listing == "table":
        nodes = pd.DataFrame({"id": ids[SHUFFLED]})
        nodes.to_csv(folder / "nodes.csv", index=False)
        return edges, nodes, "edges.csv --nodes nodes.csv"
    graph = nx.empty_graph(ids[SHUFFLED].tolist())
    graph.add_edges_from(ids[PAIRS].tolist())
    nx.write_graphml(graph, folder / "graph.graphml")
    return graph, None, "graph.graphml"


@pytest.mark.parametrize("argument", ["features", "kernels"])
@pytest.mark.parametrize("feature_rows", [None, "id", "order"])
@pytest.mark.parametrize("listing", ["edges", "table", "graph"])
@pytest.mark.parametrize("numbering", IDS)
def test_python_equals_the_command_line(
    tmp_path, command, numbering, listing, feature_rows, argument
):
    graph, nodes, files = save_inputs(tmp_path, IDS[numbering], listing)
    # With gaps, there is a row for every number, unless the rows are to go by a list.
    by_list = listing != "edges" and feature_rows != "id"
    rows = 2 * COUNT if numbering == "gaps" and not by_list else COUNT
    points = np.random.default_rng(1).random((rows, 3))
    matrix, flag = (
        (points, "--features") if argument == "features" else (points @ points.T, "--kernel")
    )
    np.save(tmp_path / "matrix.npy", matrix)
    option = f"--feature-rows {feature_rows}" if feature_rows else ""
    words = f"map {files} {flag} matrix.npy {option} --grid 3x3 -k 3 --steps 100 --threads 1 -o run"
    model = kithmap.Map(3, grid=(3, 3), steps=100, n_jobs=1, feature_rows=feature_rows)

    has_no_order = feature_rows == "order" and listing == "edges"
    is_doubtful = feature_rows is None and listing != "edges" and numbering != "gaps"
    if has_no_order or is_doubtful:
        with pytest.raises(subprocess.CalledProcessError, match="status 2"):
            command(words)
        for form in FORMS:
            if form is pd.DataFrame and (listing, argument) == ("table", "features"):
                # Unlike a file, this frame has the node table's index, which settles the doubt.
                found = model.fit(graph, nodes=nodes, features=form(matrix)).embedding_
                ordered = clone(model).set_params(feature_rows="order")
                assert (ordered.fit(graph, nodes=nodes, features=matrix).embedding_ == found).all()
                continue
            with pytest.raises(ValueError, match="could go by" if is_doubtful else "cannot match"):
                model.fit(graph, nodes=nodes, **{argument: form(matrix)})
        return
    command(words)
    expected = kithmap.load(tmp_path / "run")
    for form in FORMS:
        model.fit(graph, nodes=nodes, **{argument: form(matrix)})
        assert list(map(str, model.ids_)) == list(expected.ids_)
        assert (model.units_ == expected.units_).all() and (model.labels_ == expected.labels_).all()
        assert (model.embedding_ == expected.embedding_).all()


@pytest.mark.parametrize("feature_rows", [None, "id"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_node_table_without_ids_starts_at_the_first_id(first, feature_rows):
    edges = pd.DataFrame(PAIRS + first, columns=["source", "target"])
    nodes = pd.DataFrame({"kind": np.repeat(list("abc"), 8)})
    model = kithmap.Embed(num_walks=2, feature_rows=feature_rows)
    named = model.fit_transform(edges, nodes=nodes.assign(id=np.arange(COUNT) + first))
    assert (model.fit_transform(edges, nodes=nodes) == named).all()
    assert list(model.ids_) == list(range(first, first + COUNT))


def test_row_numbers_do_not_replace_the_users_ids():
    edges = pd.DataFrame(PAIRS + 1, columns=["source", "target"]).astype(str)
    model = kithmap.Embed(num_walks=1).fit(edges, features=np.eye(COUNT))
    assert set(model.ids_) == set(map(str, IDS["from 1"]))


def test_spare_rows_and_repeated_ids_are_refused():
    graph = nx.path_graph(3)
    with pytest.raises(ValueError, match="5 rows for 3 nodes"):
        kithmap.Embed().fit(graph, features=np.eye(5))
    with pytest.raises(ValueError, match='"2" has two rows'):
        kithmap.Map(2).fit(graph, kernels=pd.DataFrame(np.eye(4), index=[0, 1, 2, 2]))
