"""Every kind of input gives what the command line gives for its files."""

from pathlib import Path
from types import SimpleNamespace

import igraph
import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

EXAMPLE = Path(__file__).resolve().parents[2] / "assets/example"
EDGES, NODES = (pd.read_csv(EXAMPLE / name) for name in ("edges.csv", "nodes.csv"))
EDGES["weight"] = 1 + np.arange(len(EDGES)) % 3 / 2
INDEX = EDGES[["source", "target"]].to_numpy().T
MATRIX = sparse.coo_array((EDGES.weight, INDEX), (600, 600))
SHORT = {"n_clusters": 5, "dimensions": 16, "num_walks": 2, "random_state": 3}
OPTIONS = "-k 5 --dimensions 16 --num-walks 2 --seed 3"


def as_networkx():
    graph = nx.Graph()
    graph.add_nodes_from(NODES.set_index("id").to_dict("index").items())
    graph.add_weighted_edges_from(EDGES.itertuples(index=False))
    return graph


def as_igraph():
    attributes = NODES.drop(columns="id").to_dict("list")
    weights = {"weight": list(EDGES.weight)}
    return igraph.Graph(600, INDEX.T, vertex_attrs=attributes, edge_attrs=weights)


def as_polars(frame):
    return pl.DataFrame(frame.to_dict("list"))


def results(folder):
    return pd.read_csv(folder / "clusters.csv").cluster.to_numpy(), np.load(
        folder / "embedding.npy"
    )


def test_every_input_gives_the_command_lines_clusters(tmp_path, command):
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    command(f"cluster edges.csv --nodes {EXAMPLE}/nodes.csv {OPTIONS} -o run")
    labels, embedding = results(tmp_path / "run")
    data = SimpleNamespace(edge_index=INDEX, edge_weight=EDGES.weight, x=None, num_nodes=600)
    for graph, nodes in [
        (tmp_path / "edges.csv", str(EXAMPLE / "nodes.csv")),
        (EDGES, NODES),
        (EDGES.rename(columns={"source": "To", "target": "From"}), NODES.set_index("id")),
        (EDGES.astype({"source": float, "target": str}), NODES.rename(columns={"id": "who"})),
        (as_polars(EDGES), as_polars(NODES)),
        (list(EDGES.itertuples(index=False)), NODES.astype({"kind_1": "category"})),
        (as_networkx(), None),
        (as_igraph(), None),
        (MATRIX, NODES.drop(columns="id")),
        (sparse.csr_matrix(MATRIX + MATRIX.T), NODES[::-1]),
        (MATRIX.toarray(), NODES),
        (nx.to_pandas_adjacency(as_networkx()), NODES),
        (list(as_networkx().edges(data=True)), NODES),
        (EDGES.set_axis(["node1", "node2", "weight"], axis=1).assign(start=1, end=2), NODES),
        (data, NODES),
    ]:
        model = kithmap.Cluster(**SHORT).fit(graph, nodes=nodes)
        assert list(map(int, model.ids_)) == list(range(600))
        assert (model.labels_ == labels).all() and (model.embedding_ == embedding).all()


def test_every_form_of_features_gives_the_same(tmp_path, command):
    features = pd.get_dummies(NODES.filter(like="kind")).to_numpy(float)
    rows, columns = np.nonzero(features)
    long = pd.DataFrame({"id": rows, "feature": columns, "value": 1.0})
    long.to_csv(tmp_path / "features.csv", index=False)
    files = f"{EXAMPLE}/edges.csv --nodes {EXAMPLE}/nodes.csv --features features.csv"
    command(f"cluster {files} --ignore {','.join(NODES.columns[1:])} {OPTIONS} -o run")
    labels, _ = results(tmp_path / "run")
    shuffled = pd.DataFrame(features).sample(frac=1, random_state=0).rename_axis("id")
    for given in [features, sparse.csr_array(features), long, as_polars(long), shuffled]:
        assert (kithmap.Cluster(**SHORT).fit_predict(INDEX, features=given) == labels).all()

    graph = nx.Graph(INDEX.T.tolist())
    nx.set_node_attributes(graph, dict(enumerate(features)), "x")
    assert kithmap.Cluster(**SHORT).fit(graph).run_["input"]["features"]["entries"] == len(rows)


def test_ids_keep_their_type_and_order():
    ids = [(1, 2), "1", 1, 2.5, frozenset("a"), " 1", "", 10**30]
    graph = nx.path_graph(ids[::-1])
    model = kithmap.Cluster(2).fit(graph)
    assert [(type(node), node) for node in model.ids_] == [(type(node), node) for node in graph]
    assert all(profile["medoid"] in graph for profile in model.profiles_)

    edges = pd.DataFrame({"from": [2**60 + 1, 7], "to": [7, 2**60]})
    ids = kithmap.Embed().fit(edges, nodes=pd.DataFrame({"id": [5, 7]})).ids_
    assert list(ids) == [5, 7, 2**60 + 1, 2**60] and ids.dtype == np.int64


def test_columns_keep_their_types_and_their_gaps():
    count = 30
    nodes = pd.DataFrame(
        {
            "when": pd.date_range("2020-01-01", periods=count).where(np.arange(count) > 0),
            "whole": pd.array([None, *[2**60, 2**60 + 1] * 14, 2**60], "Int64"),
            "flag": pd.array([None, *[True, False] * 14, True], "boolean"),
            "tags": [None, *[["a", "b"], ["b", "c"]] * 14, ["a"]],
            "size": np.float32([np.nan, *np.linspace(0.1, 3, count - 1)]),
        }
    )
    columns = kithmap.Embed().fit(nx.path_graph(count), nodes=nodes).run_["input"]["columns"]
    assert [(column["type"], column["values"], column["missing"]) for column in columns] == [
        ("date", 10, 1),
        ("categorical", 2, 1),
        ("categorical", 2, 1),
        ("list", 3, 1),
        ("numeric", 10, 1),
    ]


def test_a_directed_graph_is_walked_one_way():
    def tokens(graph, **params):
        return kithmap.Embed(method="deepwalk", num_walks=1, **params).fit(graph).run_["tokens"]

    path = nx.path_graph(3, nx.DiGraph)
    assert tokens(path, directed=True) == tokens(list(path.edges), directed=True) == 3 + 2
    assert tokens(path) == tokens(nx.path_graph(3), directed=True) == 3 * 41


def test_a_map_takes_layers_and_matrices(tmp_path, command):
    edges = EDGES.assign(kind=np.where(EDGES.index % 2, "odd", "even"))
    edges.to_csv(tmp_path / "edges.csv", index=False)
    kernel = np.outer(NODES.level_4, NODES.level_4)
    np.save(tmp_path / "kernel.npy", kernel)
    files = f"edges.csv --nodes {EXAMPLE}/nodes.csv --kernel kernel.npy --layer-column kind"
    command(f"map {files} --grid 4x3 -k 4 -o map")
    expected = pd.read_csv(tmp_path / "map/clusters.csv")
    shuffled = pd.DataFrame(kernel).sample(frac=1, random_state=0)
    for given in [kernel, [shuffled]]:
        model = kithmap.Map(4, grid=(4, 3), layer_column="kind").fit(
            edges, nodes=NODES, kernels=given
        )
        assert (model.units_ == expected.unit).all() and (model.labels_ == expected.cluster).all()
    assert list(kithmap.Map(2, view_weights=[1]).fit(kernels=kernel).ids_) == list(range(600))


@pytest.mark.parametrize(
    ("graph", "inputs", "words"),
    [
        (None, {}, "no graph"),
        (5, {}, "no graph"),
        (nx.Graph(), {}, "no nodes"),
        (nx.empty_graph(3), {}, "no edge"),
        (np.ones((3, 4)), {}, "shape is"),
        (np.array([[0, -1], [1, 2]]), {}, "whole numbers from 0"),
        (np.array([[0], [10**9]]), {}, "implies"),
        (-MATRIX, {}, "negative"),
        (EDGES.assign(weight=np.nan), {}, "edge 0: the weight NaN"),
        (EDGES.assign(weight="heavy"), {}, "must be numbers"),
        (EDGES.assign(source=None), {}, "an id is empty"),
        (NODES, {}, "two ends"),
        (list(nx.MultiGraph([(1, 2), (1, 2), (2, 3)]).edges), {}, "multigraph's keys"),
        (MATRIX, {"nodes": NODES.assign(id=NODES.id + 1)}, "count from 1"),
        (EDGES, {"y": NODES}, "as nodes="),
        (EDGES, {"nodes": NODES.assign(id=NODES.id + 9999)}, "ids match"),
        (EDGES, {"nodes": "nodes.csv"}, "some are not"),
        (EDGES, {"nodes": {"id": [1]}}, "frame"),
        (MATRIX, {"nodes": NODES.drop(columns="id")[:9]}, "9 rows for 600"),
        (MATRIX, {"features": np.ones((9, 2))}, "9 rows for 600"),
        (MATRIX, {"features": np.full((600, 2), np.inf)}, "not a finite"),
        (MATRIX, {"features": np.ones(600)}, "2 dimensions"),
    ],
)
def test_bad_input_is_a_value_error(graph, inputs, words):
    with pytest.raises(ValueError, match=words):
        kithmap.Cluster(2).fit(graph, **inputs)
