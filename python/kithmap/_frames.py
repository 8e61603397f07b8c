"""Describes a frame or an array to the engine, which decides where its rows' ids are."""

from typing import Any, Literal

import numpy as np

from kithmap._arrays import Array, cells, column_names, is_frame

# The number is a column's, or the first of the ids that count up.
IdSource = tuple[Literal["column", "entries", "index", "nodes", "graph", "numbers"], int]


class Frame:
    """An array is a frame without column names or an index."""

    def __init__(self, table: Any) -> None:
        self.table = table
        self.rows: int = np.shape(table)[0]
        self.labels = column_names(table) if is_frame(table) else []
        self.names = list(map(str, self.labels))
        self.index: Array | None = None
        self.index_name: str | None = None
        # Only pandas has an index, and its default one merely counts the rows.
        if hasattr(table, "loc"):
            name = table.index.name
            if name is not None or not np.array_equal(table.index, np.arange(self.rows)):
                self.index = cells(table.index)
                self.index_name = None if name is None else str(name)

    def first_cells(self, column: int, rows: int) -> Array:
        return cells(self.table[self.labels[column]].head(rows))

    def has_index_of(self, other: Any) -> bool:
        are_pandas = hasattr(self.table, "loc") and hasattr(other, "loc")
        return are_pandas and bool(self.table.index.equals(other.index))

    def other_labels(self, source: IdSource) -> list[Any]:
        """Those of the columns that do not hold the ids."""
        kind, number = source
        taken = number if kind in ("column", "entries") else None
        return [label for column, label in enumerate(self.labels) if column != taken]
