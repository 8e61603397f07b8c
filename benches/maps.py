"""The self-organising map's figures: the eight-group simulation, Les Misérables, and size."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from program import generate, kithmap, output, print_header, print_row
from sklearn.metrics import normalized_mutual_info_score

NODES = 200
GROUPS = np.arange(NODES) % 8

COMMUTE = "--graph-view commute --view-weights equal"
SIMULATIONS = {
    "All views, every default": "",
    "All views, rank 8": "--rank 8",
    "The same, equal weights": "--rank 8 --view-weights equal",
    "The same, batch form": "--rank 8 --form batch",
    "All views, commute time, equal weights": COMMUTE,
    "The same, SOMbrero's schedule": f"{COMMUTE} --schedule sombrero",
    "The same, reduced gradient": "--graph-view commute --view-weights reduced-gradient",
    "The graph alone": "--ignore x,y,factor",
    "The numbers alone": "--graph-view none --ignore factor",
    "The factor alone": "--graph-view none --ignore x,y",
}

LES_MISERABLES = {
    "Hop counts, SOMbrero's schedule": "--unweighted --graph-view hops --schedule sombrero",
    "Hop counts": "--unweighted --graph-view hops",
    "Every default, without weights": "--unweighted",
    "Every default": "",
}


def simulate(folder: Path, seed: int) -> None:
    """A group's three bits each show in one view: the links, two numbers, and a factor."""
    random = np.random.default_rng(seed)
    a, b, c = GROUPS >> 2, GROUPS >> 1 & 1, GROUPS & 1
    probabilities = np.where(a[:, None] == a, 0.3, 0.01)
    edges = np.argwhere(np.triu(random.random(probabilities.shape) < probabilities, 1))
    np.savetxt(folder / "edges.csv", edges, "%d", ",", header="source,target", comments="")
    points = random.normal(b[:, None], 0.3, (NODES, 2))
    rows = [f"{node},{x},{y},{'pq'[c[node]]}" for node, (x, y) in enumerate(points)]
    (folder / "nodes.csv").write_text("\n".join(["id,x,y,factor", *rows]))


def spread(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}"


def simulation(scratch: Path, sets: int) -> None:
    scores: dict[str, list[list[float]]] = {name: [] for name in SIMULATIONS}
    files = [scratch / "edges.csv", "--nodes", scratch / "nodes.csv"]
    for seed in range(sets):
        simulate(scratch, seed)
        for name, options in SIMULATIONS.items():
            kithmap(scratch / "run", "map", *files, "-k", 8, *options.split())
            found = np.loadtxt(scratch / "run/clusters.csv", int, "#", ",", None, 1, (4, 1))
            scores[name].append(
                [normalized_mutual_info_score(GROUPS, clusters) for clusters in found.T]
            )
    print_header("Views", "NMI of units", "NMI of super-clusters")
    for name, runs in scores.items():
        print_row([name, *map(spread, zip(*runs, strict=True))])


def les_miserables(scratch: Path, edges: Path) -> None:
    print_header("Run", "Topographic error", "Quantisation error", "Modularity of 6")
    for name, options in LES_MISERABLES.items():
        figures = []
        for seed in range(1, 21):
            job = ["map", edges, "--grid", "5x5", "-k", 6, "--seed", seed, *options.split()]
            errors = kithmap(scratch / "run", *job)["map"]
            clusters = scratch / "run/clusters.csv"
            score = output("score", edges, "--unweighted", "--clusters", clusters, "--json")
            modularity = json.loads(score)["modularity"]
            figures.append([errors["topographic_error"], errors["quantisation_error"], modularity])
        print_row([name, *map(spread, zip(*figures, strict=True))])


def size(scratch: Path) -> None:
    print_header("Nodes", "Run", "Form", "Views", "Training", "Total", "Peak, GB", "NMI")
    for nodes, edges, groups, runs in [
        (2000, 12_000, 10, ["", "--graph-view hops", "--graph-view commute"]),
        (100_000, 500_000, 20, [""]),
        (1_000_000, 5_000_000, 20, [""]),
    ]:
        graph = generate(scratch / "graph", nodes, edges, groups)
        files = [graph / "edges.csv", "--nodes", graph / "nodes.csv"]
        for options in runs:
            job = ["map", *files, "--labels", graph / "labels.csv", "-k", groups, *options.split()]
            record = kithmap(scratch / "run", *job)
            seconds = [f"{record['seconds'][stage]:.2f}" for stage in ("weigh", "embed", "total")]
            figures = [f"{record['peak_bytes'] / 1e9:.2f}", f"{record['metrics']['nmi']:.3f}"]
            print_row([f"{nodes:,}", options, record["map"]["form"], *seconds, *figures])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["simulation", "lesmis", "size"])
    parser.add_argument("edges", type=Path, nargs="?", help="for lesmis: its edges.csv")
    parser.add_argument("--sets", type=int, default=100, help="simulated data sets")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.table == "simulation":
            simulation(Path(scratch), options.sets)
        elif options.table == "size":
            size(Path(scratch))
        else:
            les_miserables(Path(scratch), options.edges or parser.error("name the edges"))


if __name__ == "__main__":
    main()
