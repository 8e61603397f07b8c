"""Columns and matrices of any library as NumPy arrays. None of those libraries is imported."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def is_arrow(value: Any) -> bool:
    return hasattr(value, "column_names") and hasattr(value, "to_pandas")


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocoo") or "sparse" in str(getattr(value, "layout", ""))


def objects(values: Iterable[Any]) -> Array:
    """Unlike np.array, this keeps a tuple as one value."""
    return np.fromiter(values, object)


def integers_if_all_are(ids: Array) -> Array:
    kinds = set(map(type, ids)) if ids.dtype == object else set()
    if kinds and all(kind is int or issubclass(kind, np.integer) for kind in kinds):
        with suppress(OverflowError):
            return np.array(list(map(int, ids)), np.int64)
    return ids


def array(value: Any) -> Array:
    if hasattr(value, "detach"):
        return np.asarray((value.to_dense() if is_sparse(value) else value).detach().cpu())
    return np.asarray(value.toarray() if is_sparse(value) else value)


def cells(column: Any) -> Array:
    """A column in one of the types that the engine takes: 64-bit integers, floats or objects."""
    is_whole = str(getattr(column, "dtype", "")).lower().startswith(("int", "uint"))
    values = array(column.to_numpy() if hasattr(column, "to_numpy") else column)
    if values.ndim > 1:
        return objects(values)
    if values.dtype.kind == "f" and is_whole:
        # Missing cells made floats of them, which cannot hold every integer.
        return objects(column.to_list())
    if values.dtype.kind in "iu":
        return values.astype(f"{values.dtype.kind}8", copy=False)
    if values.dtype.kind == "f":
        return values.astype("f4" if values.itemsize <= 4 else "f8", copy=False)
    if values.dtype.kind == "m":
        return np.asarray(values / np.timedelta64(1, "s"))
    if values.dtype.kind == "M":
        return np.where(np.isnat(values), "", np.datetime_as_string(values)).astype(object)
    return values.astype(object, copy=False)


def floats(value: Any, what: str) -> NDArray[np.float64]:
    values = array(value.to_numpy() if hasattr(value, "to_numpy") else value)
    if values.dtype.kind in "cmM":
        raise ValueError(f"{what} must be real numbers, not {values.dtype}.")
    try:
        return values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be numbers: {error}") from error


def indices(values: Array, what: str) -> NDArray[np.uint32]:
    if values.size and (values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= 2**30):
        raise ValueError(f"{what} must be whole numbers from 0 to 2^30.")
    return values.astype(np.uint32)


def entries(matrix: Any, what: str) -> tuple[Array, Array, Array]:
    """The rows, columns and values that are not zero, of a sparse or a dense matrix."""
    if len(np.shape(matrix)) != 2:
        raise ValueError(f"{what} must have 2 dimensions, not the shape {np.shape(matrix)}.")
    if is_sparse(matrix) and hasattr(matrix, "detach"):
        tensor = matrix.detach().cpu().to_sparse_coo().coalesce()
        (rows, columns), values = array(tensor.indices()), floats(tensor.values(), what)
    elif is_sparse(matrix):
        sparse = matrix.tocsr(copy=True)
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
        sparse = sparse.tocoo()
        rows, columns, values = sparse.row, sparse.col, floats(sparse.data, what)
    else:
        dense = floats(matrix, what)
        rows, columns = np.nonzero(dense)
        values = dense[rows, columns]
    return indices(rows, what), indices(columns, what), values


def column_names(frame: Any) -> list[Any]:
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise ValueError(f"some columns have the same name: {names}.\nRename them.")
    return names


def find(names: list[Any], wanted: Any) -> Any:
    """The name that is wanted: exactly, or else in any case."""
    loosely = (name for name in names if str(name).lower() == str(wanted).lower())
    return None if wanted is None else wanted if wanted in names else next(loosely, None)
