"""Graphs as arrays, held-out edges, and the two measures of an embedding."""

import csv
import gzip
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score
from sklearn.preprocessing import normalize

Nodes = NDArray[np.int64]
Vectors = NDArray[np.float32]

MOST_JUDGED_NODES = 50_000


@dataclass(frozen=True)
class Graph:
    """A simple graph whose nodes are numbered from 0, and all have an edge."""

    edges: Nodes
    labels: Nodes | None  # -1 where a node has none

    @property
    def node_count(self) -> int:
        return int(self.edges.max()) + 1

    def save(self, path: Path) -> Path:
        """Writes tab-separated pairs without a header, which every peer reads."""
        path.write_text("".join(f"{a}\t{b}\n" for a, b in self.edges.tolist()))
        return path


def load(folder: Path) -> Graph:
    """Reads edges.csv and labels.csv, or else the folder's one SNAP file."""
    if (folder / "edges.csv").exists():
        ends = np.loadtxt(folder / "edges.csv", str, delimiter=",", skiprows=1, usecols=(0, 1))
    else:
        with gzip.open(next(folder.glob("*.txt.gz")), "rt") as file:
            ends = np.loadtxt(file, np.int64).astype(str)
    ids, numbers = np.unique(ends[ends[:, 0] != ends[:, 1]], return_inverse=True)
    edges = np.unique(np.sort(numbers.reshape(-1, 2), axis=1), axis=0)
    if not (folder / "labels.csv").exists():
        return Graph(edges, None)
    with (folder / "labels.csv").open() as file:
        label_of = {row[0]: row[1] for row in csv.reader(file)}
    codes = {name: code for code, name in enumerate(sorted(set(label_of.values())))}
    labels = [codes[label_of[node]] if node in label_of else -1 for node in ids.tolist()]
    return Graph(edges, np.array(labels))


def hold_out(graph: Graph, seed: int) -> tuple[Graph, Nodes]:
    """Sets a tenth of the edges aside, but no node's last."""
    edges = np.random.default_rng(seed).permutation(graph.edges)
    spare = np.ones(len(edges), bool)
    spare[np.unique(edges.ravel(), return_index=True)[1] // 2] = False
    held = np.flatnonzero(spare)[-(len(edges) // 10) :]
    return replace(graph, edges=np.delete(edges, held, axis=0)), edges[held]


def link_auc(vectors: Vectors, graph: Graph, held: Nodes, seed: int) -> float:
    """How well cosines tell held-out edges from as many random pairs without an edge."""
    count = graph.node_count
    pairs = np.sort(np.random.default_rng(seed + 1).integers(count, size=held.shape), axis=1)
    is_edge = np.isin(pairs @ [count, 1], np.vstack([graph.edges, held]) @ [count, 1])
    pairs = np.vstack([held, pairs[~is_edge & (pairs[:, 0] != pairs[:, 1])]])
    cosines = (normalize(vectors[pairs[:, 0]]) * normalize(vectors[pairs[:, 1]])).sum(axis=1)
    return float(roc_auc_score(np.arange(len(pairs)) < len(held), cosines))


def kmeans_nmi(vectors: Vectors, labels: Nodes, seed: int) -> float:
    """The NMI of k-means on unit rows, with the true k."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))[:MOST_JUDGED_NODES]
    search = KMeans(len(np.unique(labels[rows])), n_init=10, random_state=seed)
    clusters = search.fit_predict(normalize(vectors[rows]))
    return float(normalized_mutual_info_score(labels[rows], clusters))
