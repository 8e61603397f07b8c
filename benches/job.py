"""The plain command, from file to folder, against Leiden as igraph and NetworKit run it."""

import argparse
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import Nodes
from program import generate, output, print_header, print_row, run

# Nodes, edges, groups, and the share of the edges that ignore the groups. Each has four columns.
GENERATED = {
    "1m": (1_000_000, 5_000_000, 100, 0.2),
    "100k": (100_000, 1_000_000, 20, 0.3),
    "300k-noisy": (300_000, 1_500_000, 30, 0.5),
}
SETS = ["com-dblp", "1m", "100k", "300k-noisy", "facebook-pages", "amazon-photo", "rice", "cora"]


def read_edges(path: Path) -> Nodes:
    """Numbered from 0. A SNAP file has comments, tabs and no header."""
    is_snap = path.name.endswith(".txt.gz")
    table = pd.read_csv(path, sep="\t", comment="#", header=None) if is_snap else pd.read_csv(path)
    numbers, _ = pd.factorize(table.iloc[:, :2].to_numpy().ravel())
    return numbers.reshape(-1, 2)


def time_igraph(path: Path) -> tuple[float, float]:
    """From the file to clusters in memory, without starting Python: seconds and modularity."""
    import igraph

    started = time.perf_counter()
    edges = read_edges(path)
    found = igraph.Graph(int(edges.max()) + 1, edges).community_leiden("modularity")
    return time.perf_counter() - started, found.modularity


def time_networkit(path: Path) -> tuple[float, float]:
    """The optimiser alone."""
    import networkit

    edges = read_edges(path)
    graph = networkit.GraphFromCoo(tuple(np.ascontiguousarray(edges.T)), n=int(edges.max()) + 1)
    leiden = networkit.community.ParallelLeiden(graph)
    started = time.perf_counter()
    leiden.run()
    seconds = time.perf_counter() - started
    return seconds, networkit.community.Modularity().getQuality(leiden.getPartition(), graph)


def apart(peer: Callable[[Path], tuple[float, float]], path: Path) -> tuple[float, float]:
    """Runs in another process, since this one's memory counts in its children's peak."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(peer, [path])


def measure(folder: Path, scratch: Path) -> list[float]:
    edges = next(path for path in folder.iterdir() if path.name.endswith(("edges.csv", ".txt.gz")))
    files: list[object] = [edges]
    for option, name in [("--nodes", "nodes.csv"), ("--features", "features.csv.gz")]:
        files += [option, folder / name] if (folder / name).exists() else []
    with tempfile.TemporaryDirectory(dir=scratch) as parent:
        result = Path(parent) / "run"
        seconds, peak = run("cluster", *files, "-o", result)
        modularity = json.loads((result / "run.json").read_text())["metrics"]["modularity"]
        model = (result / "model.kithmap").stat().st_size
        alone, _ = run("cluster", edges, "--method", "leiden", "-o", Path(parent) / "alone")
    report = json.loads(output("bench", edges, "--device", "cpu", "--only", "optimiser", "--json"))
    (optimiser,) = report["devices"][0]["timings"]
    ours = [seconds, modularity, peak / 1e9, model / 1e9, alone]
    ours += [optimiser["seconds"], optimiser["modularity"]]
    return [*ours, *apart(time_igraph, edges), *apart(time_networkit, edges)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--repeats", type=int, default=3, help="the median of so many runs counts")
    options = parser.parse_args()
    whole = ["kithmap, s", "igraph, s", "Ratio", "Modularity", "Peak, GB", "Model, GB"]
    whole += ["--method leiden, s", "Ratio"]
    print_header("Graph", *whole, "Optimiser, s", "NetworKit, s", "Ratio", "Modularity")
    for name in options.sets:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.data / name
            if name in GENERATED:
                nodes, edges, groups, noise = GENERATED[name]
                folder = generate(Path(scratch) / name, nodes, edges, groups, "--link-noise", noise)
            runs = [measure(folder, Path(scratch)) for _ in range(options.repeats)]
        job, found, peak, model, alone, optimiser, optimum, *peers = np.median(runs, axis=0)
        cells = [name, *compare(job, found, *peers[:2]), f"{peak:.2f}", f"{model:.3f}"]
        cells += [f"{alone:.2f}", f"{alone / peers[0]:.2f}"]
        print_row([*cells, *compare(optimiser, optimum, *peers[2:])])


def compare(seconds: float, modularity: float, peers_seconds: float, peers: float) -> list[str]:
    times = (f"{figure:.2f}" for figure in (seconds, peers_seconds, seconds / peers_seconds))
    return [*times, f"{modularity:.4f} / {peers:.4f}"]


if __name__ == "__main__":
    main()
