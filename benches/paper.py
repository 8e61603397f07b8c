"""The AA-Cluster paper's two figures: density and entropy over k, on its two kinds of graph."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from program import kithmap, print_header, print_row

CLUSTERS = {"polblogs": [3, 5, 7, 9], "dblp10k": [10, 20, 40, 80]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with polblogs and dblp10k")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plots", type=Path, help="also save the plots in this folder")
    options = parser.parse_args()
    for name, ks in CLUSTERS.items():
        job = ["compare", options.data / name / "edges.csv", "--seeds", options.seeds]
        job += ["--nodes", options.data / name / "nodes.csv", "-k", ",".join(map(str, ks))]
        with tempfile.TemporaryDirectory() as scratch:
            trials = kithmap(Path(scratch) / "all", *job)["trials"]
            tree = ["--methods", "deepwalk", "--objective", "hierarchical"]
            for trial in kithmap(Path(scratch) / "tree", *job, *tree)["trials"]:
                trials.append(trial | {"method": "deepwalk, hierarchical"})
            for plot in ["density.svg", "entropy.svg"] * bool(options.plots):
                shutil.copy(Path(scratch) / "all" / plot, options.plots / f"{name}-{plot}")
        runs = defaultdict(list)
        for trial in trials:
            seconds = trial["training_seconds"] + trial["clustering_seconds"]
            runs[trial["method"], trial["k"]].append(trial["metrics"] | {"seconds": seconds})
        print_header(name, *(f"k = {k}" for k in ks), f"Seconds at {ks[-1]}")
        for method in dict.fromkeys(trial["method"] for trial in trials):
            cells = [
                " / ".join(
                    f"{mean(run[measure] for run in runs[method, k]):.3f}"
                    for measure in ("density", "entropy")
                )
                for k in ks
            ]
            print_row(
                [method, *cells, f"{mean(run['seconds'] for run in runs[method, ks[-1]]):.1f}"]
            )


if __name__ == "__main__":
    main()
