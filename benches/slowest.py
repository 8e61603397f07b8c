"""Times the plain command on every labelled graph without features, beside igraph's Leiden."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from job import time_igraph
from labelled import PARTS, find
from program import print_header, print_row, run

FAMILIES = ["links alone", "links and columns", "two-mode", "heterophilous"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders that hold the labelled sets")
    parser.add_argument("--repeats", type=int, default=3, help="the median of so many runs counts")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for data in find(options.data, list(PARTS)):
            edges = data.file("edges")
            if edges and data.family in FAMILIES and not data.file("features"):
                job = ["cluster", edges, "--nodes", data.file("nodes"), "-o", scratch, "--force"]
                runs = [(run(*job)[0], time_igraph(edges)[0]) for _ in range(options.repeats)]
                rows.append((*np.median(runs, axis=0), data.folder.name))
    print_header("Set", "kithmap, s", "igraph, s", "Ratio")
    for ours, peers, name in sorted(rows, reverse=True):
        print_row([name, f"{ours:.2f}", f"{peers:.2f}", f"{ours / peers:.1f}"])


if __name__ == "__main__":
    main()
