"""The quality of the default clusters, on labelled graphs and on planted ones."""

import argparse
import csv
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from graphs import kmeans_nmi
from program import generate, kithmap, print_header, print_row

# The best NMI of ANCKA, S2CAG, M-S2CAG and SAGSC, from their authors' code; and Leiden's.
PEERS = {
    "cora": (0.526, 0.46),
    "citeseer": (0.441, 0.33),
    "acm": (0.750, 0.27),
    "dblp-sdcn": (0.505, 0.26),
    "wiki": (0.536, 0.38),
    "amazon-photo": (0.695, 0.67),
    "blogcatalog": (0.785, 0.23),
    "flickr": (0.622, 0.15),
}
MISLEADING = {"webkb-wisconsin": (0.186, None)}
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
    data: Path
    scratch: Path
    seeds: int

    def run(self, graph: Path, *options: object, seed: int = 0) -> dict[str, Any]:
        """Clusters a folder's graph into as many clusters as it has labels."""
        files: list[object] = [graph / "edges.csv", "--labels", graph / "labels.csv"]
        files += ["--nodes", graph / "nodes.csv"]
        if (graph / "features.csv.gz").exists():
            files += ["--features", graph / "features.csv.gz"]
        k = len(set(column(graph / "labels.csv", "label").values()))
        return kithmap(self.scratch / "run", "cluster", *files, "-k", k, "--seed", seed, *options)

    def nmi(self, graph: Path, *options: object) -> float:
        runs = [self.run(graph, *options, seed=seed) for seed in range(self.seeds)]
        return mean(run["metrics"]["nmi"] for run in runs)

    def last_run(self, graph: Path, seed: int) -> list[float]:
        """NMI of k-means on the embedding, and the purity of the surer and the other half."""
        label_of, path = column(graph / "labels.csv", "label"), self.scratch / "run/clusters.csv"
        clusters = column(path, "cluster")
        codes = {name: code for code, name in enumerate(sorted(set(label_of.values())))}
        labels = np.array([codes.get(label_of.get(node, ""), -1) for node in clusters])
        found = np.array(list(clusters.values()), int)
        commonest = [np.bincount(labels[found == c] + 1).argmax() - 1 for c in np.unique(found)]
        confidences = np.array(list(column(path, "confidence").values()), float)
        is_right = (np.array(commonest)[found] == labels)[np.argsort(-confidences, kind="stable")]
        vectors = np.load(self.scratch / "run/embedding.npy")
        halves = [half.mean() for half in np.array_split(is_right, 2)]
        return [kmeans_nmi(vectors, labels, seed), *halves]

    def planted(self, link_noise: float, column_noise: float, columns: int) -> Path:
        noises = ["--link-noise", link_noise, "--column-noise", column_noise]
        return generate(self.scratch / "graph", 4000, 20_000, 8, *noises, "--columns", columns)


def labelled(bench: Bench) -> None:
    names = ["NMI", "k-means", "Surer half", "Other half", "DeepWalk, k-means", "Best peer"]
    print_header("Set", *names)
    rows = []
    for name, (peer, _) in (PEERS | MISLEADING).items():
        graph, runs = bench.data / name, []
        for seed in range(bench.seeds):
            runs.append(
                [bench.run(graph, seed=seed)["metrics"]["nmi"], *bench.last_run(graph, seed)]
            )
        bench.run(graph, "--method", "deepwalk")
        rows.append([*np.mean(runs, axis=0), bench.last_run(graph, 0)[0], peer])
        print_row([name, *(f"{value:.3f}" for value in rows[-1])])
        if len(rows) == len(PEERS):
            print_row(["mean of the eight", *(f"{value:.3f}" for value in np.mean(rows, axis=0))])


def links(bench: Bench) -> None:
    print_header("Set", "NMI from the links alone", "Leiden")
    for name in ["cora", "amazon-photo"]:
        nmi = bench.nmi(bench.data / name, "--attribute-weight", 0)
        print_row([name, f"{nmi:.3f}", PEERS[name][1]])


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
    for groups in [2, 3, 4, 6, 9, 13, 20, 28, 38, 50]:
        graph = generate(bench.scratch / "graph", 4000, 20_000, groups, "--seed", groups)
        job = [bench.scratch / "run", "cluster", graph / "edges.csv"]
        with_columns = kithmap(*job, "--nodes", graph / "nodes.csv")["k"]
        print_row([groups, with_columns, kithmap(*job)["k"]])


TABLES = {table.__name__: table for table in [labelled, links, planted, choice]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.tables:
            TABLES[name](Bench(options.data, Path(scratch), options.seeds))


if __name__ == "__main__":
    main()
