"""A model's results as a data frame."""

from importlib import import_module
from typing import Any

import numpy as np

from kithmap._arrays import Array


def imported(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}.\nRun: pip install {package}") from error


def data_frame(ids: Array | None, columns: dict[str, Any], library: str) -> Any:
    """In a column of whole numbers, -1 is an empty cell."""
    if library not in ("pandas", "polars"):
        raise ValueError(f"library cannot be {library!r}.\nGive pandas or polars.")
    frames = imported(library, "to_frame")

    def series(cells: Any) -> Any:
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "i" and (cells < 0).any():
            filled = [None if number < 0 else number for number in cells.tolist()]
            return frames.Series(filled, dtype="Int64" if library == "pandas" else frames.Int64)
        return cells if library == "pandas" else frames.Series(cells, nan_to_null=True)

    first: dict[str, Any] = {}
    if ids is not None:
        # A column of polars holds one type.
        is_mixed = library == "polars" and ids.dtype == object
        first["id"] = list(map(str, ids)) if is_mixed else ids
    return frames.DataFrame(first | {name: series(cells) for name, cells in columns.items()})
