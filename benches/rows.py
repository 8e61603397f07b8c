"""The plain command on a table of numbers, against scanpy's neighbours and Leiden."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from peers import python_for
from program import print_header, print_row, run
from sklearn.metrics import adjusted_rand_score

# It is timed from the file to the clusters, after a small run in which Numba compiles.
SCANPY = """
import sys, time, pandas, scanpy

def cluster(rows):
    cells = scanpy.AnnData(pandas.read_csv(sys.argv[1], index_col=0, nrows=rows).to_numpy("f"))
    scanpy.pp.neighbors(cells, use_rep="X")
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs.leiden

cluster(10_000)
started = time.perf_counter()
clusters = cluster(None)
print(time.perf_counter() - started, *clusters)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=50)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    groups = random.integers(20, size=options.rows)
    centres = random.normal(size=(20, options.columns))
    values = centres[groups] + 1.5 * random.normal(size=(options.rows, options.columns))
    with tempfile.TemporaryDirectory() as scratch:
        table, result = Path(scratch) / "rows.csv", Path(scratch) / "run"
        pd.DataFrame(values).add_prefix("x").round(4).rename_axis("id").to_csv(table)
        seconds, _ = run("cluster", "--nodes", table, "-o", result)
        ours = pd.read_csv(result / "clusters.csv").cluster
        # scanpy 1.11 fails on the sparse arrays that later versions of pynndescent return.
        command = [python_for("scanpy", "igraph", "pynndescent<0.6"), "-c", SCANPY, table]
        peers_seconds, *theirs = subprocess.check_output(list(map(str, command))).split()
    times = [seconds, float(peers_seconds), seconds / float(peers_seconds)]
    scores = [adjusted_rand_score(groups, found) for found in (ours, list(map(int, theirs)))]
    print_header("kithmap, s", "scanpy, s", "Ratio", "ARI", "scanpy's ARI")
    print_row(f"{figure:.2f}" for figure in [*times, *scores])


if __name__ == "__main__":
    main()
