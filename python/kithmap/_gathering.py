"""The arrays that the engine reads, and the user's own ids that they stand for."""

import json
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypedDict

import numpy as np

from kithmap import _core
from kithmap._arrays import Array, objects

# The ids, what they are called, and the columns with their names.
Table = tuple[Array, str, list[tuple[str, Array]]]


class Features(NamedTuple):
    ids: Array
    # False if the ids are the rows' numbers.
    has_given_ids: bool
    names: Array
    # The entries that are not zero.
    rows: Array
    columns: Array
    values: Array


class Square(NamedTuple):
    """A kernel, or dissimilarities."""

    name: str
    is_kernel: bool
    ids: Array
    has_given_ids: bool
    column_ids: Array | None
    values: Array


class Gathered(TypedDict, total=False):
    options: str
    # The graph, the node table and the features; and the matrices, with whether each is a kernel.
    paths: tuple[list[Any], list[tuple[Any, bool]]]
    listed: Array
    # The edges: as pairs of indices among the listed nodes, or as sources and targets.
    pairs: Array
    ends: list[Array]
    end_names: list[str]
    weights: Array
    layers: Array
    distance_column: tuple[str, bool]
    is_matrix: bool
    is_mutual: bool
    tables: list[Table]
    features: Features
    matrices: list[Square]
    # What only describes the listed nodes: names, and pairs of a node and a name by their indices.
    markers: tuple[Array, Array]
    # Each as `kithmap._labelling` makes it: the known classes, and another tool's clusters.
    known: Any
    partition: Any


def as_json(options: dict[str, Any]) -> str:
    # A frame's columns can be named by numbers.
    columns = {
        option: str(column)
        for option, column in options.items()
        if option.endswith("_column") and column is not None
    }
    return json.dumps(options | columns)


class Gathering:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.gathered: Gathered = {"options": as_json(options), "tables": [], "matrices": []}
        # The ids as the user has them, in the order in which the engine counts them.
        self.ids: list[Array] = []
        # The nodes are merely a matrix's rows.
        self.is_numbered = False
        self.paths: list[str] = []
        self.notes: list[str] = []

    def list_nodes(self, ids: Array) -> None:
        self.ids.append(ids)
        self.gathered["listed"] = told_apart(ids) if ids.dtype == object else ids

    def number_nodes(self, count: int) -> None:
        self.list_nodes(np.arange(count))
        self.is_numbered = True

    def add_table(self, table: Table) -> None:
        self.gathered["tables"].append(table)
        self.add_ids(table[0])

    def add_ids(self, ids: Array) -> None:
        self.ids.append(self.ids[0] if ids is self.gathered.get("listed") else ids)

    @cached_property
    def matcher(self) -> _core.Matcher:
        """Finds the ids of the tables' rows. The graph must have been added."""
        ends = [
            objects(set(column)) if column.dtype == object else np.unique(column)
            for column in self.gathered.get("ends", [])
        ]
        listed = self.gathered.get("listed")
        return _core.Matcher(self.gathered["options"], listed, self.is_numbered, ends)

    @property
    def has_integer_ids(self) -> bool:
        kinds = (
            set(map(type, ids)) if ids.dtype == object else {ids.dtype.type} for ids in self.ids
        )
        return "paths" not in self.gathered and all(
            kind is int or issubclass(kind, np.integer) for kind in chain.from_iterable(kinds)
        )

    def node_ids(self, origins: Array, fitted: _core.Fitted) -> Array:
        """Each node's id as it was given. Those that no input names are row numbers."""
        if not len(origins):
            return objects(fitted.ids())
        found, first = np.empty(len(origins), object), 0
        for given in self.ids:
            is_here = (origins >= first) & (origins < first + len(given))
            found[is_here] = given[origins[is_here] - first]
            first += len(given)
        if (origins < 0).any():
            found[origins < 0] = objects(map(int, objects(fitted.ids())[origins < 0]))
        return found


def told_apart(ids: Array) -> Array:
    """The engine compares trimmed texts, in which 1 and "1" are one, and None is missing. Only the
    ids that collide get another, so that the rest still match those of an earlier graph."""
    texts = objects(_core.id_texts(ids))
    if len(set(texts) - {""}) < len(ids):
        taken = {""}
        plainest = sorted(
            range(len(ids)),
            key=lambda at: (not isinstance(ids[at], int), str(ids[at]) != texts[at]),
        )
        for at in plainest:
            texts[at] = repr(ids[at]) if texts[at] in taken else texts[at]
            taken.add(texts[at])
    return texts
