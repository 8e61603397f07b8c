"""The edges of each library's kind of graph."""

from collections import defaultdict
from collections.abc import Iterator, Set, Sized
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from numbers import Number
from operator import is_not, itemgetter, methodcaller
from typing import Any

import numpy as np

from kithmap import _core
from kithmap._anndata import add_genes, add_obs, graph_key, is_anndata
from kithmap._arrays import (
    Array,
    array,
    cells,
    column_names,
    find,
    floats,
    indices,
    is_frame,
    is_sparse,
    objects,
)
from kithmap._gathering import Gathering
from kithmap._neighbours import holds_distances, links

# The most nodes that an edge_index may imply beyond those that its edges name.
MOST_UNNAMED_NODES = 10**8
# So many first rows are evidence of what the columns hold.
MOST_HINTS = 12
SAMPLE_ROWS = 1000
# A dictionary with so many keys is of nodes, and no table.
MOST_COLUMNS = 10


def unpack(given: Gathering, graph: Any, nodes: Any, features: Any) -> tuple[Any, Any]:
    """The graph and the features, from an object that may hold both."""
    if is_anndata(nodes) or is_anndata(features):
        raise ValueError("an AnnData is more than a table.\nGive it first, as in fit(adata).")
    if is_anndata(graph):
        given.list_nodes(objects(graph.obs_names))
        add_genes(given, graph)
        if nodes is None:
            add_obs(given, graph)
        has_components = "X_pca" in graph.obsm
        if features is None:
            features = graph.obsm["X_pca"] if has_components else graph.X
            given.notes.append(f"the features are {'X_pca' if has_components else 'X'}")
        if (key := graph_key(list(graph.obsp))) is not None:
            given.notes.append(f"the edges are obsp[{key!r}]")
            from_matrix(given, graph.obsp[key])
        return None, features
    if hasattr(graph, "edge_types"):
        raise ValueError("this graph has several types of node.\nGive to_homogeneous() of it.")
    return graph, getattr(graph, "x", None) if features is None and is_pyg(graph) else features


def is_pyg(graph: Any) -> bool:
    return not is_frame(graph) and (hasattr(graph, "edge_index") or hasattr(graph, "adj_t"))


def add_graph(given: Gathering, graph: Any, described_nodes: int) -> None:
    """`described_nodes` is the number of rows in the tables that have no ids."""
    if is_frame(graph):
        from_frame(given, graph)
    elif is_pyg(graph):
        from_pyg(given, graph)
    elif hasattr(graph, "adjacency") and hasattr(graph, "is_multigraph"):
        from_networkx(given, graph)
    elif hasattr(graph, "get_edgelist"):
        from_igraph(given, graph)
    elif is_sparse(graph) or hasattr(graph, "__array__"):
        from_array(given, graph, described_nodes)
    elif type(graph) in (dict, defaultdict):
        from_neighbours(given, graph)
    elif isinstance(graph, (list, tuple, Set, Iterator)) or "Edge" in type(graph).__name__:
        from_rows(
            given, list(graph), described_nodes, is_ordered=not isinstance(graph, (set, frozenset))
        )
    else:
        raise no_graph(f"its type is {type(graph).__name__}")


def no_graph(reason: str) -> ValueError:
    return ValueError(
        f"this is no graph: {reason}.\nGive a networkx or igraph graph, a square matrix, a frame "
        "or list of edges, an edge_index, or a path. Rows of measurements go to features=."
    )


def from_pyg(given: Gathering, data: Any) -> None:
    def find_among(names: list[str]) -> str | None:
        return next((name for name in names if getattr(data, name, None) is not None), None)

    match find_among(["edge_index", "adj_t", "adj"]):
        case None:
            given.notes.append("there is no edge_index, adj_t or adj, so the features alone count")
        case "edge_index":
            from_index(given, array(data.edge_index), data.num_nodes)
            wanted, edges = given.options["weight_column"], len(given.gathered["pairs"])
            for name in ["edge_weight", "weight", "edge_attr"] if wanted is None else [wanted]:
                if find_among([name]) is None or "weights" in given.gathered:
                    continue
                shape = tuple(np.shape(getattr(data, name)))
                # A graph from networkx can have a weight on its nodes instead.
                if shape in [(edges,), (edges, 1)] or name not in ["weight", "edge_attr"]:
                    given.gathered["weights"] = floats(getattr(data, name), name).reshape(-1)
                    given.notes.append(f"the weights are {name}")
                else:
                    given.notes.append(f"{name} is not used, as it is not one number for each edge")
        case name:
            matrix = getattr(data, name)
            # ToDense keeps the column of a one-column edge_attr.
            matrix = matrix[..., 0] if tuple(getattr(matrix, "shape", ()))[2:] == (1,) else matrix
            given.number_nodes(data.num_nodes or np.shape(matrix)[0])
            from_matrix(
                given, matrix.to_scipy(layout="coo") if hasattr(matrix, "to_scipy") else matrix
            )
            if name == "adj_t":
                given.gathered["pairs"] = given.gathered["pairs"][:, ::-1].copy()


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
    named_by = next(known, None)
    is_ours = named_by is not None and named_by != given.options["id_column"]
    if (
        is_ours
        and len(set(map(str, filter(partial(is_not, None), graph.vs[named_by])))) < graph.vcount()
    ):
        given.notes.append(f"the nodes go by their numbers, as {named_by!r} repeats or is missing")
        named_by = None
    if named_by is None:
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
    index = getattr(frame, "index", [])
    is_square = given.options["source_column"] is None and len(index) == len(names) > 2
    # A frame that was read from a file has numbers for its index, and texts for its columns.
    column_of = {str(name): name for name in names}
    if is_square and set(map(str, index)) == column_of.keys():
        given.list_nodes(cells(index))
        return from_matrix(
            given, frame[[column_of[str(node)] for node in index]].fillna(0).to_numpy()
        )
    if len(names) > 3 and _core.names_ends(list(map(str, names))) and is_numbered(names):
        raise no_graph("its columns look like a matrix's, but its index does not have their names")
    from_columns(given, {name: lambda name=name: frame[name] for name in names})


def is_numbered(names: list[Any]) -> bool:
    """As in gene1, gene2, gene3."""
    return len({str(name).rstrip("0123456789") for name in names[1:]}) == 1


def as_evidence(cell: Any) -> str:
    """A column that may go unused can hold anything, and a vector is slow to spell."""
    is_collection = isinstance(cell, Sized) and not isinstance(cell, str)
    return "" if is_collection else str(cell).encode(errors="replace").decode()


def usual_weight(names: list[Any]) -> Any:
    """The one that a file's header would be weighed by."""
    found = _core.weight_column(list(map(str, names)))
    return None if found is None else names[found]


def from_columns(given: Gathering, columns: dict[Any, Any]) -> None:
    """`columns` gives each column's values when called."""
    names = list(columns)
    wanted = [given.options.get(option) for option in ("source_column", "target_column")]
    others = [find(names, given.options["weight_column"] or usual_weight(names))]
    others.append(find(names, given.options["layer_column"]))
    ends = [find(names, name) for name in wanted]
    if wanted == [None, None]:
        free = [at for at, name in enumerate(names) if name not in others]
        heads = [islice(columns[name](), SAMPLE_ROWS) for name in names]
        rows = [list(map(as_evidence, row)) for row in zip(*heads, strict=False)]
        ends = [names[at] for at in _core.end_columns(list(map(str, names)), free, rows)]
    if None in ends:
        raise ValueError(
            f"the ends {wanted} are not both among {names[:12]}.\n"
            "Name them with source_column and target_column."
        )
    if unused := [name for name in names if name not in ends + others]:
        given.notes.append(f"the edges' ends are {ends}; not used: {unused[:12]}")
    given.gathered["ends"] = [cells(columns[name]()) for name in ends]
    given.gathered["end_names"] = list(map(str, ends))
    getters = {name: columns[name] for name in names if name not in ends}
    add_edge_attributes(given, getters, missing_is_one=False)


def from_array(given: Gathering, graph: Any, described_nodes: int) -> None:
    graph = graph if is_sparse(graph) else array(graph)
    rows, columns = graph.shape if graph.ndim == 2 else (0, -1)
    is_dense = not is_sparse(graph)
    if rows == 2 and is_dense and graph.dtype.kind in "iu":
        from_index(given, graph, described_nodes)
    elif rows == columns:
        given.number_nodes(rows)
        from_matrix(given, graph)
    elif columns == 2 and is_dense and not (graph.dtype.kind == "f" and (graph % 1 > 0).any()):
        given.gathered["ends"] = [cells(graph[:, 0]), cells(graph[:, 1])]
    else:
        raise no_graph(f"its shape is {tuple(graph.shape)}, and its type {graph.dtype}")


def from_rows(given: Gathering, rows: list[Any], described_nodes: int, is_ordered: bool) -> None:
    """Edges as tuples or lists; or else the rows of a matrix, or of an edge_index."""
    if rows and hasattr(rows[0], "_fields"):
        # itertuples() puts the frame's index first.
        fields = {name: at for at, name in enumerate(rows[0]._fields) if name != "Index"}
        return from_columns(
            given,
            {name: lambda at=at: objects(map(itemgetter(at), rows)) for name, at in fields.items()},
        )
    if not all(isinstance(row, (tuple, list, frozenset, np.ndarray)) for row in rows):
        raise no_graph("its items are not edges")
    if not is_ordered:
        rows = sorted(
            (tuple(sorted(row, key=repr)) if isinstance(row, frozenset) else row for row in rows),
            key=repr,
        )
    lengths = set(map(len, rows))
    are_lists = bool(rows) and not isinstance(rows[0], tuple) and len(lengths) == 1
    are_numbers = are_lists and all(isinstance(cell, Number) for cell in rows[0])
    if are_numbers and (lengths != {3} or len(rows) <= 3):
        return from_array(given, rows, described_nodes)
    from_tuples(given, rows)


def from_neighbours(given: Gathering, neighbours: dict[Any, Any]) -> None:
    if not all(isinstance(others, (list, tuple, Set)) for others in neighbours.values()):
        raise no_graph("its values are not lists of neighbours")
    lengths, few = set(map(len, neighbours.values())), len(neighbours) < MOST_COLUMNS
    # A table has a few keys, which are no nodes, over equally long lists.
    is_table = few and len(lengths) == 1 and all(isinstance(key, str) for key in neighbours)
    is_table = is_table and not any(
        cell in neighbours for cell in map(str, chain(*neighbours.values()))
    )
    # A node's neighbours do not repeat, and a column's cells do.
    is_long = is_table and max(lengths) > len(neighbours) > 1
    has_repeats = is_long and any(len(set(cells)) < len(cells) for cells in neighbours.values())
    if has_repeats or (is_table and _core.names_ends(list(neighbours))):
        return from_columns(
            given, {name: lambda name=name: objects(neighbours[name]) for name in neighbours}
        )
    ids = dict.fromkeys(chain(neighbours, *neighbours.values()))
    index_of = dict(zip(ids, range(len(ids)), strict=True))
    given.list_nodes(objects(ids))
    pairs = [(index_of[node], index_of[other]) for node in neighbours for other in neighbours[node]]
    given.gathered["pairs"] = np.array(pairs, np.uint32).reshape(-1, 2)


def from_matrix(given: Gathering, matrix: Any) -> None:
    are_nearest = given.options["distances"] is None and holds_distances(matrix)
    if are_nearest:
        given.notes.append("the entries are distances to nearest neighbours, so each weighs 1")
    rows, columns, weights = links(matrix, are_nearest)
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
    elif thirds and not starts_with_ends(edges):
        raise ValueError(
            "the first two items may not be the ends: one looks like an index or a time.\n"
            "Give the pairs alone, or a frame with the columns source, target and weight."
        )
    elif are_keys(thirds, edges):
        raise ValueError(
            "the third items are a multigraph's keys, not weights.\nGive the graph itself."
        )
    elif any(third is not None for third in thirds):
        weights = objects(1.0 if third is None else third for third in thirds)
        given.gathered["weights"] = floats(weights, "the weights")


def starts_with_ends(triples: Any) -> bool:
    rows = [list(map(as_evidence, triple)) for triple in triples[:SAMPLE_ROWS]]
    try:
        return _core.end_columns(None, [0, 1, 2], rows) == [0, 1]
    except ValueError:
        return False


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


def choose_weight(given: Gathering, columns: dict[Any, Any]) -> Any:
    """The attribute to weigh by, as in a file. Notes what the others could be used for."""
    names, has_distances = list(columns), given.options["distances"]
    weight, at = usual_weight(names), _core.distance_column(list(map(str, names)))
    if at is not None and has_distances is not None:
        is_named = _core.is_name_of_distances(str(names[at]))
        weight = names[at] if has_distances or weight is None and is_named else weight
    weight = find(names, given.options["weight_column"] or weight)
    for name in [] if given.options["unweighted"] else names[:MOST_HINTS]:
        if _core.is_name_of_distances(str(name)):
            given.gathered["distance_column"] = str(name), name == weight
        # An unused attribute may hold anything.
        with suppress(TypeError, ValueError):
            first = objects(islice(columns[name](), SAMPLE_ROWS))
            if name != weight and (use := _core.use_of(str(name), first)):
                given.notes.append(use)
    return weight


def add_edge_attributes(given: Gathering, columns: dict[Any, Any], missing_is_one: bool) -> None:
    """`columns` gives each edge attribute's values when called."""
    layer = find(list(columns), given.options["layer_column"])
    others = {name: values for name, values in columns.items() if name != layer}
    weight = choose_weight(given, others)
    for option, usual in [("weight_column", weight), ("layer_column", None)]:
        wanted = given.options.get(option)
        name = find(list(columns), usual if wanted is None else wanted)
        if name is None and wanted is not None:
            raise ValueError(f"{option}: the edges have no {wanted!r}.\nThey have {list(columns)}.")
        if name is not None and option == "layer_column":
            given.gathered["layers"] = cells(columns[name]())
        elif name is not None and not given.options["unweighted"]:
            values = cells(columns[name]())
            weights = floats(values, f"the weights in {name!r}")
            given.gathered["weights"] = np.where(np.isnan(weights) & missing_is_one, 1.0, weights)
