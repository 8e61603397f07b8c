"""What is read from an AnnData, and what is written back to it."""

from importlib import import_module
from typing import Any

import numpy as np

from kithmap._arrays import Array, array, cells, find, is_sparse, objects
from kithmap._gathering import Gathering

# Profiles choose among so many genes at most. With many cells, fewer keep the model small.
MOST_GENES = 2000
LEAST_GENES = 200
MOST_CELLS_TIMES_GENES = 40_000_000
GENES_AT_ONCE = 100
# The options that name a node's columns.
COLUMN_LISTS = ["describe", "categorical", "numeric", "text", "link_by"]
COLUMNS = ["label_column", "name_column", "known_column"]


def is_anndata(value: Any) -> bool:
    return hasattr(value, "obsp") and hasattr(value, "obs_names")


def graph_key(keys: list[str]) -> str | None:
    """That of the graph among an AnnData's pairwise matrices. Distances are no weights."""
    graphs = [key for key in keys if key.endswith("connectivities")]
    graphs = graphs or [key for key in keys if "dist" not in key.lower()]
    if "connectivities" in keys:
        return "connectivities"
    if keys and len(graphs) != 1:
        raise ValueError(
            f"cannot tell which of obsp's {keys} is the graph.\n"
            'Copy its weights to obsp["connectivities"], or give the features alone.'
        )
    return next(iter(graphs), None)


def add_obs(given: Gathering, data: Any) -> None:
    """Only the columns that an option names: the others are mostly earlier results."""
    wanted = [name for option in COLUMN_LISTS for name in given.options[option]]
    wanted += [given.options[option] for option in COLUMNS]
    offered = list(data.obs.columns)
    for name in wanted:
        if find(offered, name) is None and name not in [None, *given.options.get("may_lack", [])]:
            raise ValueError(f"obs has no column named {name!r}.\nIts columns are {offered}.")
    found = dict.fromkeys(find(offered, name) for name in wanted)
    if columns := [(str(name), cells(data.obs[name])) for name in found if name is not None]:
        given.add_table((given.gathered["listed"], "", columns))


def add_genes(given: Gathering, data: Any) -> None:
    """Marks the cells in each variable gene's top quarter, for the profiles alone."""
    if not (isinstance(data.X, np.ndarray) or is_sparse(data.X)):
        given.notes.append("X is not in memory, so no gene describes a cluster")
        return
    matrix: Any = data.X.tocsc().astype(np.float32) if is_sparse(data.X) else np.asarray(data.X)
    squares = matrix.power(2) if is_sparse(matrix) else np.square(matrix, dtype=np.float32)
    means, mean_squares = (np.asarray(part.mean(axis=0)).ravel() for part in (matrix, squares))
    keys = [means**2 - mean_squares]
    if "highly_variable" in data.var:
        keys.append(~data.var["highly_variable"].to_numpy(bool, na_value=False))
    count = np.clip(MOST_CELLS_TIMES_GENES // max(matrix.shape[0], 1), LEAST_GENES, MOST_GENES)
    genes = np.lexsort(keys)[:count]
    # A gene's name may repeat, and each counts once for a cell.
    genes = genes[~data.var_names[genes].duplicated()]
    marks = [np.empty((0, 2), np.uint32)]
    for first in range(0, len(genes), GENES_AT_ONCE):
        block = array(matrix[:, genes[first : first + GENES_AT_ONCE]])
        amounts = np.nan_to_num(block.astype(np.float32))
        # A gene that is either on or off can be on in more than a quarter.
        is_high = (amounts >= np.quantile(amounts, 0.75, axis=0)) & (amounts > amounts.min(axis=0))
        marks.append((np.argwhere(is_high) + [0, first]).astype(np.uint32))
    names = objects(f"{name} high" for name in data.var_names[genes])
    given.gathered["markers"] = names, np.concatenate(marks)


def rows_of_cells(data: Any, ids: Array) -> Array:
    """For each of an AnnData's cells, its row among a model's `ids`."""
    if not is_anndata(data):
        raise ValueError(f"annotate takes an AnnData, not a {type(data).__name__}.")
    index = import_module("pandas").Index(list(map(str, ids)))
    if index.equals(data.obs_names):
        return np.arange(len(index))
    if not index.is_unique:
        raise ValueError("the cells' names repeat.\nCall obs_names_make_unique(), and fit again.")
    rows: Array = index.get_indexer(data.obs_names)
    if (rows < 0).any():
        raise ValueError(
            f"the cell {data.obs_names[rows < 0][0]!r} is not in this model.\n"
            "Annotate with the model that assign gives for these cells."
        )
    return rows


def categories(numbers: Array) -> Any:
    """Texts in the order of their numbers, as scanpy's clusters are."""
    distinct, codes = np.unique(numbers, return_inverse=True)
    return import_module("pandas").Categorical.from_codes(codes, distinct.astype(str))
