"""The edges of each library's kind of graph."""

from itertools import chain
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from kithmap import _core
from kithmap._arrays import (
    Array,
    array,
    cells,
    column_names,
    entries,
    find,
    floats,
    indices,
    is_frame,
    is_sparse,
    objects,
)
from kithmap._gathering import Gathering

# The most nodes that an edge_index may imply beyond those that its edges name.
MOST_UNNAMED_NODES = 10**8


def add_graph(given: Gathering, graph: Any, described_nodes: int) -> None:
    """`described_nodes` is the number of rows in the tables that have no ids."""
    if hasattr(graph, "edge_index"):
        from_index(given, array(graph.edge_index), graph.num_nodes)
        if getattr(graph, "edge_weight", None) is not None:
            given.gathered["weights"] = floats(graph.edge_weight, "edge_weight")
    elif hasattr(graph, "adjacency") and hasattr(graph, "is_multigraph"):
        from_networkx(given, graph)
    elif hasattr(graph, "get_edgelist"):
        from_igraph(given, graph)
    elif is_frame(graph):
        from_frame(given, graph)
    else:
        from_array(given, graph, described_nodes)


def by_name(dictionaries: list[dict[Any, Any]]) -> dict[Any, Any]:
    """For each key, what gives all its values when called."""

    def getter(name: Any) -> Any:
        return lambda: objects(map(methodcaller("get", name), dictionaries))

    return {name: getter(name) for name in dict.fromkeys(chain.from_iterable(dictionaries))}


def from_networkx(given: Gathering, graph: Any) -> None:
    given.list_nodes(objects(graph))
    declare(given, graph.is_directed())
    index_of = dict(zip(graph, range(len(graph)), strict=True))
    edges = list(graph.edges(data=True))
    ends = map(index_of.__getitem__, chain.from_iterable(map(itemgetter(0, 1), edges)))
    given.gathered["pairs"] = np.fromiter(ends, np.uint32).reshape(-1, 2)
    add_edge_attributes(given, by_name(list(map(itemgetter(2), edges))), missing_is_one=True)
    if columns := by_name(list(graph.nodes.values())):
        given.add_table(
            (given.gathered["listed"], "", [(str(name), get()) for name, get in columns.items()])
        )


def from_igraph(given: Gathering, graph: Any) -> None:
    names = graph.vs.attributes()
    # The last is what igraph calls the ids of a networkx graph.
    known = (name for name in (given.options["id_column"], "name", "_nx_name") if name in names)
    if (named_by := next(known, None)) is None:
        given.number_nodes(graph.vcount())
    else:
        given.list_nodes(objects(graph.vs[named_by]))
    declare(given, graph.is_directed())
    given.gathered["pairs"] = np.array(graph.get_edgelist(), np.uint32).reshape(-1, 2)
    getters = {name: lambda name=name: objects(graph.es[name]) for name in graph.es.attributes()}
    add_edge_attributes(given, getters, missing_is_one=True)
    if columns := [(name, objects(graph.vs[name])) for name in names if name != named_by]:
        given.add_table((given.gathered["listed"], "", columns))


def from_frame(given: Gathering, frame: Any) -> None:
    names = column_names(frame)
    wanted = [given.options.get(option) for option in ("source_column", "target_column")]
    if (
        wanted == [None, None]
        and len(names) > 2
        and list(getattr(frame, "index", [])[: len(names) + 1]) == names
    ):
        given.list_nodes(cells(frame.index))
        return from_matrix(given, frame.to_numpy())
    others = [
        find(names, given.options["weight_column"] or "weight"),
        find(names, given.options["layer_column"]),
    ]
    ends = [find(names, name) for name in wanted]
    if wanted == [None, None]:
        free = [at for at, name in enumerate(names) if name not in others]
        ends = [names[at] for at in _core.end_columns(list(map(str, names)), free) or []]
    if len(ends) != 2 or None in ends:
        raise ValueError(
            f"cannot tell which of {names[:12]} are an edge's two ends.\n"
            "Name them with source_column and target_column."
        )
    if unused := [name for name in names if name not in ends + others]:
        given.notes.append(f"the edges' ends are {ends}; not used: {unused[:12]}")
    given.gathered["ends"] = [cells(frame[name]) for name in ends]
    given.gathered["end_names"] = list(map(str, ends))
    getters = {name: lambda name=name: frame[name] for name in names if name not in ends}
    add_edge_attributes(given, getters, missing_is_one=False)


def from_array(given: Gathering, graph: Any, described_nodes: int) -> None:
    if isinstance(graph, (list, tuple)) and all(isinstance(edge, tuple) for edge in graph):
        return from_tuples(given, graph)
    graph = graph if is_sparse(graph) else array(graph)
    rows, columns = graph.shape if graph.ndim == 2 else (0, -1)
    if rows == 2 and not is_sparse(graph) and graph.dtype.kind in "iu":
        from_index(given, graph, described_nodes)
    elif rows == columns:
        given.number_nodes(rows)
        from_matrix(given, graph)
    elif columns == 2 and not is_sparse(graph):
        given.gathered["ends"] = [cells(graph[:, 0]), cells(graph[:, 1])]
    else:
        raise ValueError(
            f"this is no graph: its shape is {graph.shape}.\nGive a networkx or igraph "
            "graph, a square matrix, a frame or list of edges, an edge_index, or a path."
        )


def from_matrix(given: Gathering, matrix: Any) -> None:
    rows, columns, weights = entries(matrix, "the adjacency matrix")
    given.gathered["pairs"] = np.column_stack([rows, columns])
    given.gathered["weights"] = weights
    given.gathered["is_matrix"] = True


def from_tuples(given: Gathering, edges: Any) -> None:
    if set(map(len, edges)) not in ({2}, {3}):
        raise ValueError("the edges must all be pairs, or all be pairs with a weight.")
    given.gathered["ends"] = [objects(map(itemgetter(at), edges)) for at in (0, 1)]
    thirds = list(map(itemgetter(2), edges)) if len(edges[0]) == 3 else []
    if thirds and isinstance(thirds[0], dict):
        add_edge_attributes(given, by_name(thirds), missing_is_one=True)
    elif are_keys(thirds, edges):
        raise ValueError(
            "the third items are a multigraph's keys, not weights.\nGive the graph itself."
        )
    elif thirds:
        given.gathered["weights"] = floats(objects(thirds), "the weights")


def are_keys(thirds: list[Any], edges: Any) -> bool:
    """Whether these number a multigraph's edges, from 0 for each pair of nodes."""
    zeros = thirds.count(0)
    return zeros > 0 and type(thirds[0]) is int and zeros >= len(set(map(itemgetter(0, 1), edges)))


def from_index(given: Gathering, edge_index: Array, least_nodes: int) -> None:
    pairs = indices(edge_index.T, "edge_index")
    count = max(int(pairs.max(initial=0)) + 1, least_nodes)
    if count > least_nodes + pairs.size + MOST_UNNAMED_NODES:
        raise ValueError(f"edge_index implies {count} nodes.\nGive ids as a frame of edges.")
    given.number_nodes(count)
    given.gathered["pairs"] = pairs


def declare(given: Gathering, is_directed: bool) -> None:
    given.gathered["is_mutual"] = not is_directed
    if is_directed and not given.options["directed"]:
        given.notes.append(
            "the edges' directions are not used; directed=True lets walks follow them"
        )


def add_edge_attributes(given: Gathering, columns: dict[Any, Any], missing_is_one: bool) -> None:
    """`columns` gives each edge attribute's values when called."""
    for option, usual in [("weight_column", "weight"), ("layer_column", None)]:
        wanted = given.options.get(option)
        name = find(list(columns), usual if wanted is None else wanted)
        if name is None and wanted is not None:
            raise ValueError(f"{option}: the edges have no {wanted!r}.\nThey have {list(columns)}.")
        if name is not None and option == "layer_column":
            given.gathered["layers"] = cells(columns[name]())
        elif name is not None and not given.options["unweighted"]:
            values = cells(columns[name]())
            if missing_is_one:
                values = np.where(values == np.array(None), 1.0, values)
            given.gathered["weights"] = floats(values, f"the weights in {name!r}")
