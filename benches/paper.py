"""Density and entropy over k, for AA-Cluster and DeepWalk, as in the AA-Cluster paper."""

import argparse
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean

from program import kithmap, print_header, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a folder with edges.csv and nodes.csv")
    parser.add_argument("-k", type=int, nargs="+", default=[3, 5, 7, 9])
    parser.add_argument("--devices", nargs="+", default=["cpu"])
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    files = [options.graph / "edges.csv", "--nodes", options.graph / "nodes.csv"]

    print_header("Density / entropy", "Device", "Method", *(f"k={k}" for k in options.k))
    objectives, methods = ["hierarchical", "negative"], ["aa-cluster", "deepwalk"]
    with tempfile.TemporaryDirectory() as scratch:
        for objective, device, method in product(objectives, options.devices, methods):
            job = ["cluster", *files, "--objective", objective, "--method", method]
            cells = []
            for k in options.k:
                runs = [
                    kithmap(Path(scratch) / "run", *job, "--device", device, "-k", k, "--seed", s)
                    for s in range(options.seeds)
                ]
                means = [mean(run["metrics"][m] for run in runs) for m in ("density", "entropy")]
                cells.append("{:.3f} / {:.3f}".format(*means))
            print_row([objective, device, method, *cells])


if __name__ == "__main__":
    main()
