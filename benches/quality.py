"""The default method on planted graphs: what columns add, the chosen k, and confidence."""

import argparse
import csv
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from program import generate, kithmap, print_header, print_row
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

CONFIDENCES = [0, 0.5, 0.7, 0.9, 1.001]
NOISES = [
    (0.3, 0.4),
    (0.5, 0.2),
    (0.5, 0.6),
    (0.5, 0.9),
    (0.65, 0.7),
    (0.7, 0.4),
    (0.9, 0.4),
    (1.0, 0.4),
]


def column(path: Path, name: str) -> dict[str, str]:
    with path.open() as file:
        return {row["id"]: row[name] for row in csv.DictReader(file)}


@dataclass(frozen=True)
class Bench:
    scratch: Path
    seeds: int

    def run(self, graph: Path, *options: object, seed: int = 0) -> dict[str, Any]:
        """Clusters a folder's graph into as many clusters as it has labels."""
        files: list[object] = [graph / "edges.csv", "--labels", graph / "labels.csv"]
        files += ["--nodes", graph / "nodes.csv"]
        k = len(set(column(graph / "labels.csv", "label").values()))
        return kithmap(self.scratch / "run", "cluster", *files, "-k", k, "--seed", seed, *options)

    def nmi(self, graph: Path, *options: object) -> float:
        runs = [self.run(graph, *options, seed=seed) for seed in range(self.seeds)]
        return mean(run["metrics"]["nmi"] for run in runs)

    def planted(self, link_noise: float, column_noise: float, columns: int) -> Path:
        noises = ["--link-noise", link_noise, "--column-noise", column_noise]
        return generate(self.scratch / "graph", 4000, 20_000, 8, *noises, "--columns", columns)


def rewrite_nodes(graph: Path, change: Callable[[Any], Any]) -> None:
    """Replaces the cells of the node table, apart from its ids."""
    table = np.loadtxt(graph / "nodes.csv", str, delimiter=",")[1:]
    cells = change(table[:, 1:])
    header = ",".join(["id", *(f"c{number}" for number in range(cells.shape[1]))])
    np.savetxt(
        graph / "nodes.csv", np.c_[table[:, 0], cells], "%s", ",", header=header, comments=""
    )


def planted(bench: Bench) -> None:
    names = ["Links alone", "Columns alone", "Both", "With 5 random columns", "Rows shuffled"]
    print_header("Columns", "Link noise", "Column noise", *names)
    random = np.random.default_rng(0)
    for columns in [1, 4]:
        for noises in NOISES:
            graph = bench.planted(*noises, columns)
            figures = [bench.nmi(graph, "--attribute-weight", weight) for weight in (0, 1)]
            figures.append(bench.nmi(graph))
            rewrite_nodes(graph, lambda old: np.c_[old, random.choice(list("abcdef"), (4000, 5))])
            figures.append(bench.nmi(graph))
            rewrite_nodes(graph, lambda old: random.permutation(old[:, :-5]))
            figures.append(bench.nmi(graph))
            print_row([columns, *noises, *(f"{value:.3f}" for value in figures)])


def choice(bench: Bench) -> None:
    print_header("Planted groups", "Chosen k", "Chosen from the links alone")
    for groups in [2, 3, 4, 6, 9, 13, 20, 28, 50, 100, 200]:
        graph = generate(bench.scratch / "graph", 4000, 20_000, groups, "--seed", groups)
        job = [bench.scratch / "run", "cluster", graph / "edges.csv"]
        with_columns = kithmap(*job, "--nodes", graph / "nodes.csv")["k"]
        print_row([groups, with_columns, kithmap(*job)["k"]])


def confidence(bench: Bench) -> None:
    bands = list(pairwise(CONFIDENCES))
    print_header("Link noise", "Columns", *(f"{low} to {high:.1f}" for low, high in bands))
    for link_noise, columns in [(0.5, 0), (0.6, 0), (0.6, 1), (0.7, 4)]:
        graph = bench.planted(link_noise, 0.6, max(columns, 1))
        bench.run(graph, *([] if columns else ["--attribute-weight", 0]))
        label_of, path = column(graph / "labels.csv", "label"), bench.scratch / "run/clusters.csv"
        cluster_of = column(path, "cluster")
        labels = np.unique([label_of[node] for node in cluster_of], return_inverse=True)[1]
        clusters = np.array(list(cluster_of.values()), int)
        _, matched = linear_sum_assignment(contingency_matrix(clusters, labels), maximize=True)
        is_right = matched[clusters] == labels
        stated = np.array(list(column(path, "confidence").values()), float)
        members = [(low <= stated) & (stated < high) for low, high in bands]
        cells = [f"{stated[band].mean():.2f} / {is_right[band].mean():.2f}" for band in members]
        print_row([link_noise, columns, *cells])


TABLES = {table.__name__: table for table in [planted, choice, confidence]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tables:
            TABLES[name](Bench(Path(scratch), options.seeds))


if __name__ == "__main__":
    main()
