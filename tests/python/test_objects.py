"""The objects in which Python users hold their graphs."""

from types import SimpleNamespace

import anndata
import igraph
import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

GRAPH = nx.karate_club_graph()
FRAME = nx.to_pandas_edgelist(GRAPH)
MATRIX = nx.to_scipy_sparse_array(GRAPH)
INDEX = FRAME[["source", "target"]].to_numpy().T


def read(graph, **inputs):
    return kithmap.Embed(dimensions=4, num_walks=1).fit(graph, **inputs).run_["input"]


def with_gaps():
    graph = igraph.Graph(list(GRAPH.edges))
    graph.vs["name"] = ["twin", "twin", None, *range(3, 34)]
    graph.es["weight"] = [None, float("nan"), *[2] * 76]
    return graph


@pytest.mark.parametrize(
    ("graph", "is_weighted"),
    [
        (GRAPH.edges, False),
        (GRAPH.edges(data=True), True),
        (GRAPH.edges(data="weight"), True),
        (set(GRAPH.edges), False),
        (set(map(frozenset, GRAPH.edges)), False),
        (list(map(list, GRAPH.edges)), False),
        (FRAME.to_numpy().tolist(), True),
        (zip(*INDEX, strict=True), False),
        (FRAME.itertuples(), True),
        (list(FRAME[["weight", "target", "source"]].itertuples(index=False)), True),
        (FRAME.to_dict("list"), True),
        (nx.to_dict_of_lists(GRAPH), False),
        (nx.to_pandas_adjacency(GRAPH).rename(columns=str).iloc[:, ::-1], True),
        (with_gaps(), True),
        (SimpleNamespace(edge_index=INDEX, num_nodes=34, weight=FRAME["weight"].to_numpy()), True),
        (SimpleNamespace(edge_index=None, adj_t=MATRIX, num_nodes=34, x=MATRIX), True),
    ],
)
def test_each_gives_the_same_graph(graph, is_weighted):
    found = read(graph)
    assert (found["nodes"], found["edges"], found["weighted"]) == (34, 78, is_weighted)


def test_anndata_gives_its_neighbours_and_its_components():
    cells = anndata.AnnData(scipy.sparse.csr_matrix(MATRIX, dtype="f4"))
    cells.obs_names = [f"cell-{row}" for row in range(34)]
    assert (read(cells)["edges"], read(cells)["features"]["features"]) == (0, 34)
    cells.obsp["connectivities"] = scipy.sparse.csr_matrix(MATRIX)
    cells.obsm["X_pca"] = np.random.default_rng(0).normal(size=(34, 5))
    assert (read(cells)["edges"], read(cells)["features"]["features"]) == (78, 5)
    assert list(kithmap.Cluster().fit(cells).ids_) == list(cells.obs_names)


class Endless:
    def __len__(self):
        return 10**9

    def __getitem__(self, index):
        return self


@pytest.mark.parametrize(
    "graph", [Endless(), 7, [1, 2, 3], {"a": 1}, np.random.default_rng(0).random((50, 2))]
)
def test_anything_else_fails_at_once(graph):
    with pytest.raises(ValueError, match="this is no graph"):
        read(graph)


def test_another_column_that_fits_the_ids_is_named():
    table = pd.DataFrame({"id": range(34), "rank": range(33, -1, -1)})
    with pytest.raises(ValueError, match='id_column="rank"'):
        read(FRAME, nodes=table)


@pytest.mark.parametrize("mark", [lambda at: at, lambda at: 1_600_000_000 + at // 3])
def test_an_index_or_a_time_before_the_ends_is_not_taken_for_nodes(mark):
    with pytest.raises(ValueError, match="an index or a time"):
        kithmap.Embed().fit(
            [(mark(at), *edge) for at, edge in enumerate(nx.karate_club_graph().edges)]
        )


def test_dates_under_from_and_to_are_not_taken_for_ends():
    terms = pd.DataFrame({"who": FRAME.source, "whom": FRAME.target})
    terms["from"] = terms["to"] = pd.date_range("2020-01-01", periods=len(terms))
    with pytest.raises(ValueError, match=r'(?s)two readings.*source_column="who"'):
        read(terms)


def test_an_unused_column_may_hold_anything():
    notes = pd.Series(["a\udc80"] * len(FRAME), dtype=object)
    assert read(FRAME.assign(vector=list(np.eye(len(FRAME))), note=notes))["edges"] == 78
