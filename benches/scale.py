"""Time and memory of whole runs on large generated graphs, stage by stage."""

import argparse
import tempfile
from pathlib import Path

from program import generate, kithmap, print_header, print_row

STAGES = ["read", "weigh", "embed", "cluster", "write"]
SHORT = "--method deepwalk --num-walks 1 --walk-length"
# Nodes, edges, options of the graph, options of the run.
CASES = {
    "100k": (100_000, 500_000, "", "--method deepwalk --num-walks 2"),
    "1m": (1_000_000, 5_000_000, "", "--method deepwalk --num-walks 2"),
    "1m-aa": (1_000_000, 5_000_000, "", "--method aa-cluster --num-walks 1"),
    "1m-hub": (1_000_000, 5_000_000, "--hub-degree 900000", "--method aa-cluster --num-walks 1"),
    "10m": (10_000_000, 50_000_000, "", f"{SHORT} 10"),
    "400k-software": (400_000, 2_000_000, "", f"{SHORT} 2 --device software"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    print_header("Case", "M tokens", *STAGES, "Host stages", "Total, s", "Peak, GB", "NMI")
    for name in options.cases:
        nodes, edges, shape, job = CASES[name]
        with tempfile.TemporaryDirectory() as scratch:
            graph = generate(Path(scratch) / "graph", nodes, edges, 100, *shape.split())
            arguments = [graph / "edges.csv", "--nodes", graph / "nodes.csv", *job.split()]
            arguments += ["--labels", graph / "labels.csv", "--threads", options.threads]
            arguments += [] if "--device" in job else ["--device", "cpu"]
            run = kithmap(Path(scratch) / "run", "cluster", "-k", 100, *arguments)
        seconds = run["seconds"]
        times = [*map(seconds.get, STAGES), seconds["total"] - seconds["embed"], seconds["total"]]
        figures = [f"{value:.2f}" for value in (run["peak_bytes"] / 1e9, run["metrics"]["nmi"])]
        print_row([name, f"{run['tokens'] / 1e6:.1f}", *(f"{t:.1f}" for t in times), *figures])


if __name__ == "__main__":
    main()
