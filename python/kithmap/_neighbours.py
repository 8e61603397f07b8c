"""scikit-learn's pairwise matrices, in which a row is a sample and a column is a fitted node."""

from typing import Any, NamedTuple

import numpy as np

from kithmap._arrays import Array, entries, indices, is_arrow, is_frame, is_sparse


def is_matrix(value: Any) -> bool:
    is_table = is_frame(value) or is_arrow(value) or hasattr(value, "obsp")
    return not is_table and len(getattr(value, "shape", ())) == 2


def holds_distances(matrix: Any) -> bool:
    """As from scikit-learn's transformers, whose rows rise from a stored 0 on the diagonal."""
    if not hasattr(matrix, "tocoo") or matrix.shape[0] != matrix.shape[1] or not matrix.nnz:
        return False
    stored = matrix.tocoo()
    diagonal, values = stored.data[stored.row == stored.col], stored.data
    rises = (values[1:] >= values[:-1]) | (stored.row[1:] != stored.row[:-1])
    # Rounding leaves a little on the diagonal, most of all in single precision.
    is_zero = 2 * len(diagonal) > matrix.shape[0] and abs(diagonal).mean() < abs(values).mean() / 2
    return bool(is_zero and rises.all())


def links(matrix: Any, are_distances: bool) -> tuple[Array, Array, Array]:
    """Rows, columns and weights."""
    if not are_distances:
        return entries(matrix, "the adjacency matrix")
    stored = matrix.tocoo()
    return indices(stored.row, "rows"), indices(stored.col, "columns"), np.ones(stored.nnz)


def fingerprints(rows: Array, columns: Array, weights: Array, shape: tuple[int, int]) -> Array:
    keys = np.random.default_rng(0).integers(0, 2**64, shape[1], np.uint64)
    sums = np.zeros(shape[0], np.uint64)
    np.add.at(sums, rows, keys[columns] * (weights.astype("f4").view("u4").astype("u8") * 2 + 1))
    return sums


class Neighbours(NamedTuple):
    # For each sample, the fitted node that has the very same links, or -1.
    twins: Array
    rows: Array
    columns: Array
    weights: Array

    def mean(self, vectors: Array) -> Array:
        """Each sample's twin's vector, or else its neighbours' mean, at their mean length."""
        sums, count = np.zeros((len(self.twins), vectors.shape[1])), len(self.twins)
        for dimension, values in enumerate(vectors.T):
            sums[:, dimension] = np.bincount(self.rows, self.weights * values[self.columns], count)
        length = np.linalg.norm(vectors, axis=1).mean()
        sums *= length / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
        return np.where(self.twins[:, None] < 0, sums, vectors[self.twins]).astype(vectors.dtype)

    def vote(self, labels: Array) -> Array:
        """Each sample's twin's label, or else the one that most of its links' weight leads to."""
        votes, found = np.c_[self.rows, labels[self.columns]], labels[self.twins]
        pairs, pair_of_link = np.unique(votes, axis=0, return_inverse=True)
        rising = np.argsort(np.bincount(pair_of_link.ravel(), self.weights), kind="stable")
        for row, label in pairs[rising].tolist():
            found[row] = label
        return found


class FittedRows:
    """What tells whether a later matrix's rows are those that were fitted."""

    def __init__(self, matrix: Any) -> None:
        self.are_distances = holds_distances(matrix)
        rows, columns, weights = links(matrix, self.are_distances)
        self.fingerprints = fingerprints(rows, columns, weights, matrix.shape)
        lengths = np.bincount(rows, minlength=matrix.shape[0])
        # Equally many links from every row: nearest neighbours, or a kernel.
        self.is_pairwise = self.are_distances or len(set(lengths.tolist())) == 1

    def neighbours(self, matrix: Any) -> Neighbours | None:
        """None if the matrix is a graph of its own, whose rows are its columns."""
        (count, width), nodes = matrix.shape, len(self.fingerprints)
        if width != nodes:
            return None
        if not is_sparse(matrix) and count == 2 and "int" in str(matrix.dtype):
            raise ValueError(
                "this could be two samples or an edge_index.\n"
                "Give samples as floats, or edges as a frame."
            )
        rows, columns, weights = links(matrix, self.are_distances and is_sparse(matrix))
        if not np.all((weights > 0) & (weights < np.inf)):
            return None
        prints = fingerprints(rows, columns, weights, matrix.shape)
        node_of = dict(zip(self.fingerprints.tolist(), range(nodes), strict=True))
        twins = np.array([node_of.get(mark, -1) for mark in prints.tolist()], np.int64)
        if self.are_distances:
            # Two fitted samples can have the same neighbours, but each is its own nearest.
            samples, firsts = np.unique(rows, return_index=True)
            is_itself = self.fingerprints[columns[firsts]] == prints[samples]
            twins[samples[is_itself]] = columns[firsts][is_itself]
        if count == nodes:
            twins = np.where(prints == self.fingerprints, np.arange(nodes), twins)
            is_moved = (twins >= 0) & (twins != np.arange(nodes))
            if not self.is_pairwise and 2 * is_moved.sum() < nodes:
                return None
        is_new = twins[rows] < 0
        if len(unlinked := np.setdiff1d(np.flatnonzero(twins < 0), rows)):
            raise ValueError(f"row {unlinked[0]} has no link to a fitted node.\nLeave it out.")
        return Neighbours(twins, rows[is_new], columns[is_new], weights[is_new])
