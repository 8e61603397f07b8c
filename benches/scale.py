"""Time and memory of whole runs on large generated graphs, stage by stage."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from program import generate, kithmap, print_header, print_row

STAGES = ["read", "weigh", "embed", "cluster", "write"]
SHORT = "--method deepwalk --num-walks 1 --walk-length 2"
# Nodes, edges, options of the graph, options of the run. A graph without columns gets words.
# A run that names a method is given the number of groups.
CASES = {
    "1m-plain": (1_000_000, 5_000_000, "", ""),
    "10m-plain": (10_000_000, 50_000_000, "", ""),
    "100k": (100_000, 500_000, "", "--method deepwalk"),
    "1m-short": (1_000_000, 5_000_000, "", "--method deepwalk --num-walks 2"),
    "1m-aa": (1_000_000, 5_000_000, "", "--method aa-cluster --num-walks 1"),
    "1m-hub": (1_000_000, 5_000_000, "--hub-degree 900000", "--method aa-cluster --num-walks 1"),
    "200k-words-fused": (200_000, 1_000_000, "--columns 0", "--method fused"),
    "400k-software": (400_000, 2_000_000, "", f"{SHORT} --device software"),
}


def write_words(graph: Path, path: Path) -> Path:
    """Gives each node 30 of 10,000 words, a third of them from its own group's hundred."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("id,feature\n")
        for node, group in np.loadtxt(graph / "labels.csv", int, delimiter=",", skiprows=1):
            words = [
                *(100 * group + random.integers(100, size=10)),
                *random.integers(10_000, size=20),
            ]
            file.writelines(f"{node},{word}\n" for word in words)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    print_header("Case", "M tokens", *STAGES, "Host stages", "Total, s", "Peak, GB", "NMI")
    for name in options.cases:
        nodes, edges, shape, job = CASES[name]
        with tempfile.TemporaryDirectory() as scratch:
            groups = max(100, nodes // 10_000)
            graph = generate(Path(scratch) / "graph", nodes, edges, groups, *shape.split())
            arguments = [graph / "edges.csv", "--nodes", graph / "nodes.csv", *job.split()]
            arguments += ["--labels", graph / "labels.csv", "--threads", options.threads]
            if "--columns 0" in shape:
                arguments += ["--features", write_words(graph, Path(scratch) / "words.csv")]
            arguments += [] if "--device" in job else ["--device", "cpu"]
            arguments += ["-k", groups] if job else []
            run = kithmap(Path(scratch) / "run", "cluster", *arguments)
        seconds = run["seconds"]
        times = [*map(seconds.get, STAGES), seconds["total"] - seconds["embed"], seconds["total"]]
        figures = [f"{value:.2f}" for value in (run["peak_bytes"] / 1e9, run["metrics"]["nmi"])]
        print_row([name, f"{run['tokens'] / 1e6:.1f}", *(f"{t:.1f}" for t in times), *figures])


if __name__ == "__main__":
    main()
