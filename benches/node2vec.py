"""node2vec at p = 0.5 and q = 2, against PecanPy: time from file to embedding, and link AUC."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
from graphs import Vectors, hold_out, link_auc, load
from peers import python_for
from program import ROOT, kithmap, print_header, print_row, vectors_by_id

BIAS = {"p": 0.5, "q": 2}


def ours(edges: Path, seed: int) -> tuple[float, Vectors]:
    job = ["embed", edges, "--method", "deepwalk", "--device", "cpu", "--threads", 2]
    folder = edges.with_name("run")
    record = kithmap(folder, *job, "--seed", seed, "--p", BIAS["p"], "--q", BIAS["q"])
    return record["seconds"]["total"], vectors_by_id(folder)


def theirs(edges: Path, seed: int, walks: int) -> tuple[float, Vectors]:
    settings = json.dumps(BIAS | {"seed": seed, "walks": walks, "threads": 2})
    vectors = edges.with_name("vectors.npy")
    runner = [python_for("pecanpy"), ROOT / "benches/peer_runner.py", "pecanpy node2vec"]
    printed = subprocess.check_output([*runner, edges, vectors, settings])
    return json.loads(printed.splitlines()[-1])[1], np.load(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="a folder with edges.csv, or one SNAP file")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--walks", type=int, default=10, help="time PecanPy on so many of the 10")
    options = parser.parse_args()
    graph, rows = load(options.graph), []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.seeds):
            kept, held = hold_out(graph, seed)
            edges = kept.save(Path(scratch) / "edges.edg")
            results = [ours(edges, seed), theirs(edges, seed, options.walks)]
            rows.append(
                [
                    figure
                    for time, vectors in results
                    for figure in (time, link_auc(vectors, kept, held, seed))
                ]
            )
    seconds, auc, their_seconds, their_auc = map(mean, zip(*rows, strict=True))
    print_header("Graph", "kithmap, s", "PecanPy, s", "Lead", "Link AUC", "PecanPy's")
    times = [f"{seconds:.1f}", f"{their_seconds:.0f}", f"{their_seconds / seconds:.1f}×"]
    print_row(
        [options.graph.name, *times, f"{auc:.3f}", f"{their_auc:.3f}" * (options.walks == 10)]
    )


if __name__ == "__main__":
    main()
