"""What describes the nodes: a frame of columns, features, and square matrices."""

from typing import Any

import numpy as np

from kithmap._arrays import Array, cells, entries, find, floats, is_frame, objects
from kithmap._frames import Frame, IdSource
from kithmap._gathering import Features, Gathering, Square


def fetch_ids(given: Gathering, frame: Frame, source: IdSource) -> Array:
    """The rows' ids, from where the engine found them."""
    kind, number = source
    match kind:
        case "column" | "entries":
            return frame.first_cells(number, frame.rows)
        case "index":
            return cells(frame.table.index)
        case "nodes":
            node_ids, _, _ = given.gathered["tables"][-1]
            return node_ids
        case "graph":
            return given.gathered["listed"]
        case "numbers":
            return np.arange(number, number + frame.rows)


def take_ids(given: Gathering, frame: Frame, source: IdSource) -> tuple[Array, bool]:
    """A matrix's ids, and whether they are the user's. Row numbers must not replace those."""
    ids, is_given = fetch_ids(given, frame, source), source[0] != "numbers"
    if is_given:
        given.add_ids(ids)
    return ids, is_given


def matrix_frame(matrix: Any, what: str) -> Frame:
    if len(np.shape(matrix)) != 2:
        raise ValueError(f"{what} must have 2 dimensions, not the shape {np.shape(matrix)}.")
    return Frame(matrix)


def add_nodes(given: Gathering, nodes: Any) -> None:
    if not is_frame(nodes):
        raise ValueError("nodes must be a pandas or polars frame.\nA matrix goes to features.")
    frame = Frame(nodes)
    source = given.matcher.node_table(frame)
    columns = [(str(label), cells(nodes[label])) for label in frame.other_labels(source)]
    id_name = frame.names[source[1]] if source[0] == "column" else frame.index_name or ""
    given.add_table((fetch_ids(given, frame, source), id_name, columns))


def add_features(given: Gathering, features: Any, nodes: Any) -> None:
    frame = matrix_frame(features, "features")
    source = given.matcher.features(frame, frame.has_index_of(nodes))
    labels = frame.other_labels(source)
    if source[0] == "entries":
        feature = find(frame.labels, "feature")
        others = [label for label in labels if label != feature]
        names = cells(features[feature])
        rows: Array = np.arange(frame.rows, dtype=np.uint32)
        columns = rows
        values: Array = floats(features[others[0]], "features") if others else np.ones(frame.rows)
    else:
        names = objects(labels) if labels else np.arange(np.shape(features)[1])
        matrix = features[labels].to_numpy() if labels else features
        rows, columns, values = entries(matrix, "features")
    ids, is_given = take_ids(given, frame, source)
    given.gathered["features"] = Features(ids, is_given, names, rows, columns, values)


def add_matrix(given: Gathering, matrix: Any, is_kernel: bool) -> None:
    matrices = given.gathered["matrices"]
    name = f"{'kernel' if is_kernel else 'dissimilarity'} {len(matrices) + 1}"
    frame = matrix_frame(matrix, name)
    ids, is_given = take_ids(given, frame, given.matcher.square_matrix(frame, name))
    column_ids = None if frame.index is None else cells(matrix.columns)
    matrices.append(Square(name, is_kernel, ids, is_given, column_ids, floats(matrix, name)))
