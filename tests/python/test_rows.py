"""A table's rows reach their own nodes, or the fit says that it cannot tell."""

import igraph
import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

GRAPH = nx.Graph(list(nx.planted_partition_graph(3, 30, 0.4, 0.01, seed=1).edges))
EDGES = nx.to_pandas_edgelist(GRAPH).sample(frac=1, random_state=0)
MIXED = nx.from_pandas_edgelist(EDGES)
MATRIX = nx.to_scipy_sparse_array(GRAPH, range(90))
USERS = np.random.default_rng(0).permutation(90)
TABLE = pd.DataFrame({"user": USERS, "kind": np.array(list("abc"))[USERS // 30]})
SORTED = TABLE.sort_values("user")
BY_ID = np.eye(3)[np.arange(90) // 30]
WIDE = pd.DataFrame(BY_ID[USERS], columns=list("abc"))


def assert_joined(graph, nodes=None, features=None, count=90, **params):
    model = kithmap.Cluster(3, dimensions=8, num_walks=2, **params)
    model.fit(graph, nodes=nodes, features=features)
    attributes = model.run_["contributions"][1:]
    assert len(model.ids_) == count and len(attributes) == 1
    assert attributes[0]["assortativity"] > 0.8


@pytest.mark.parametrize(
    ("graph", "nodes"),
    [
        (EDGES, TABLE),
        (EDGES, SORTED),
        (EDGES + 1, SORTED.assign(user=SORTED.user + 1)),
        (EDGES + 1, TABLE.assign(user=USERS + 1)[["kind", "user"]]),
        (EDGES.astype(float), TABLE),
        (EDGES, pl.DataFrame(TABLE.to_dict("list"))),
        (MIXED, TABLE),
        (MIXED, TABLE.set_index("user").rename_axis(None)),
        (nx.relabel_nodes(MIXED, float), TABLE),
        (
            nx.relabel_nodes(MIXED, lambda node: (node, 0)),
            TABLE.assign(user=[(int(user), 0) for user in USERS]),
        ),
        (
            nx.relabel_nodes(MIXED, "u{}".format),
            TABLE.assign(user=[f"u{user}" for user in USERS])[["kind", "user"]],
        ),
        (igraph.Graph.from_networkx(MIXED), TABLE),
        (MATRIX, TABLE.set_index("user")),
        (MATRIX, SORTED[["kind"]].set_axis([f"u{user}" for user in USERS])),
    ],
)
def test_nodes_find_their_ids(graph, nodes):
    assert_joined(graph, nodes)


def test_a_filtered_frame_goes_with_its_filtered_matrix():
    keep = np.flatnonzero(np.arange(90) % 6)
    nodes = SORTED[["kind"]].reset_index(drop=True).iloc[keep]
    assert_joined(MATRIX[keep][:, keep], nodes, count=75)


def test_features_find_their_ids():
    ids = TABLE[["user"]]
    assert_joined(EDGES, ids.loc[SORTED.index], WIDE.loc[SORTED.index])
    assert_joined(MIXED, None, WIDE.assign(user=USERS), id_column="user")
    assert_joined(MIXED, None, ids.join(WIDE))
    assert_joined(EDGES, ids[::-1].reset_index(drop=True), ids.join(WIDE))
    assert_joined(MATRIX, None, pd.DataFrame(BY_ID, columns=["node", "b", "c"]))
    assert_joined(MIXED, None, BY_ID, feature_rows="id")
    assert_joined(MIXED, None, BY_ID[list(MIXED)], feature_rows="order")
    assert_joined(MIXED, ids, WIDE.to_numpy(), feature_rows="order")


@pytest.mark.parametrize(
    ("graph", "inputs"),
    [
        (EDGES, {"nodes": TABLE[["kind", "user"]]}),
        (MIXED, {"nodes": SORTED[["kind"]].reset_index(drop=True)}),
        (MIXED, {"features": BY_ID}),
        (MIXED, {"kernels": BY_ID @ BY_ID.T}),
        (
            nx.relabel_nodes(MIXED, lambda node: node + 500),
            {"nodes": TABLE.assign(user=USERS + 500), "features": BY_ID},
        ),
        (MATRIX, {"nodes": TABLE}),
        (MATRIX, {"nodes": SORTED[["kind"]]}),
    ],
)
def test_two_readings_that_differ_are_refused(graph, inputs):
    with pytest.raises(ValueError, match="the rows could go by"):
        kithmap.Map(3).fit(graph, **inputs)


def test_a_new_id_that_looks_like_another_leaves_the_known_ones_alone():
    graph = nx.relabel_nodes(GRAPH, lambda node: f"u{node}" if node % 2 else node)
    model = kithmap.Cluster(3).fit(graph)
    graph.add_edge("2", 88)
    newer = model.assign(graph)
    assert newer.run_["new_nodes"] == 1 and (newer.labels_[:-1] == model.labels_).all()


def test_columns_can_be_named_by_numbers():
    edges = pd.DataFrame({0: 1.5, 1: EDGES.source, 2: EDGES.target})
    model = kithmap.Embed(source_column=1, target_column=2, weight_column=0, num_walks=1)
    assert model.fit(edges).run_["edges"] == len(EDGES)


def test_layers_need_edge_attributes_even_without_weights():
    with pytest.raises(ValueError, match="layer_column: these edges have no attributes"):
        kithmap.Map(3, layer_column="kind", unweighted=True).fit(MATRIX)
