"""Gathers all that `fit` was given, as paths or as arrays."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kithmap import _core
from kithmap._arrays import is_arrow
from kithmap._frames import Frame
from kithmap._gathering import Gathering
from kithmap._graphs import add_graph, unpack
from kithmap._tables import add_features, add_matrix, add_nodes

# Kernels and dissimilarities, each with whether it is a kernel.
Matrices = Sequence[tuple[Any, bool]]


def is_path(value: Any) -> bool:
    return isinstance(value, (str, os.PathLike))


def as_frame(value: Any) -> Any:
    """As an array, an Arrow table would lose the names of its columns."""
    return value.to_pandas(integer_object_nulls=True) if is_arrow(value) else value


def gather(
    options: dict[str, Any], graph: Any, nodes: Any, features: Any, matrices: Matrices
) -> Gathering:
    given = Gathering(options)
    inputs = [graph, nodes, features, *(matrix for matrix, _ in matrices)]
    inputs = [part for part in inputs if part is not None]
    if not inputs:
        raise ValueError("there is no graph, and no table.\nGive a graph, nodes= or features=.")
    if all(map(is_path, inputs)):
        # Python's own errors, such as FileNotFoundError. Opening a pipe would spend it.
        for path in inputs:
            # A path can lead on into a zip file or a workbook.
            if not any(outer.is_file() for outer in Path(path).parents):
                os.stat(path)
            if os.path.isfile(path):
                open(path, "rb").close()
        given.paths = list(map(os.path.abspath, inputs))
        given.gathered["paths"] = ([graph, nodes, features], list(matrices))
    elif any(map(is_path, inputs)):
        raise ValueError("some inputs are paths, and some are not.\nRead them all, or none.")
    else:
        graph, nodes, features = map(as_frame, (graph, nodes, features))
        add_arrays(given, graph, nodes, features, [(as_frame(m), kind) for m, kind in matrices])
    return given


def add_arrays(given: Gathering, graph: Any, nodes: Any, features: Any, matrices: Matrices) -> None:
    if given.options["format"] is not None:
        raise ValueError("format: it is for a file.\nLeave it out, or give a path.")
    graph, features = unpack(given, graph, nodes, features)
    if graph is not None:
        add_graph(given, graph, max(rows_without_ids(given, table) for table in (nodes, features)))
    needed = {"layer_column": "layers"}
    needed |= {} if given.options["unweighted"] else {"weight_column": "weights"}
    for option, part in needed.items():
        if given.options[option] is not None and part not in given.gathered:
            raise ValueError(f"{option}: these edges have no attributes.\nGive them as a frame.")
    if (
        given.options["id_column"] not in (None, *given.options.get("may_lack", ()))
        and nodes is features is None
        and not hasattr(graph, "vs")
    ):
        raise ValueError("id_column: there is no table.\nGive nodes, or leave it out.")
    if nodes is not None:
        add_nodes(given, nodes)
    if features is not None:
        add_features(given, features, nodes)
    for matrix, is_kernel in matrices:
        add_matrix(given, matrix, is_kernel)
    if nodes is not None or features is not None:
        given.notes += given.matcher.notes()
    given.ids += given.gathered.get("ends", [])


def rows_without_ids(given: Gathering, table: Any) -> int:
    """An edge_index does not say how many nodes there are, but a table in their order does."""
    if not np.shape(table):
        return 0
    frame, wanted = Frame(table), given.options["id_column"]
    id_column = _core.id_column(frame.names, None if wanted is None else str(wanted))
    return frame.rows if frame.index is None and id_column is None else 0
