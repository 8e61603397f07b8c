"""The plain command against Leiden, on labelled graphs: without k, and at the true k."""

import argparse
import csv
import random
import tempfile
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from program import kithmap, print_header, print_row
from sklearn.metrics import adjusted_rand_score, roc_auc_score

# The best NMI of ANCKA, S2CAG, M-S2CAG and SAGSC, from their authors' code.
BEST_PEERS = {
    "cora": 0.526,
    "citeseer": 0.441,
    "acm": 0.750,
    "dblp-sdcn": 0.505,
    "wiki": 0.536,
    "amazon-photo": 0.695,
    "blogcatalog": 0.785,
    "flickr": 0.622,
}
SETS = [
    *BEST_PEERS,
    *["facebook-pages", "digits", "webkb-wisconsin"],
    *["rice", "reed", "smith", "haverford", "air-routes"],
    *["football", "email-eu", "eurosis", "news-5", "lastfm"],
]
FAR_BEHIND = 0.08


def rows(path: Path) -> list[list[str]]:
    with path.open() as file:
        return list(csv.reader(file))[1:]


def leiden_ari(folder: Path, labels: dict[str, str], seed: int) -> float:
    """igraph's Leiden at its defaults, by modularity, on the links alone."""
    graph = igraph.Graph()
    graph.add_vertices([row[0] for row in rows(folder / "nodes.csv")])
    graph.add_edges([row[:2] for row in rows(folder / "edges.csv")])
    random.seed(seed)
    found = graph.simplify().community_leiden("modularity").membership
    clusters = dict(zip(graph.vs["name"], found, strict=True))
    return float(adjusted_rand_score(list(labels.values()), [clusters[node] for node in labels]))


def confidence_auc(run: Path, labels: dict[str, str]) -> float:
    """How well the confidence ranks first the nodes that have their cluster's commonest label."""
    nodes = pd.read_csv(run / "clusters.csv", dtype={"id": str}, keep_default_na=False)
    nodes = nodes.assign(label=nodes.id.map(labels)).dropna(subset="label")
    commonest = nodes.groupby("cluster").label.transform(lambda found: found.mode()[0])
    return float(roc_auc_score(nodes.label == commonest, nodes.confidence))


def measure(folder: Path, scratch: Path, seed: int) -> list[float]:
    """The true k, the chosen k, its ARI, Leiden's ARI, and the NMI and AUC at the true k."""
    labels = {node: label for node, label in rows(folder / "labels.csv") if label}
    files: list[object] = [folder / "edges.csv", "--nodes", folder / "nodes.csv"]
    if (folder / "features.csv.gz").exists():
        files += ["--features", folder / "features.csv.gz"]
    files += ["--labels", folder / "labels.csv"]
    free = kithmap(scratch / "free", "cluster", *files, "--seed", seed)
    true_k = len(set(labels.values()))
    # This gives what a fresh run with -k would, without training again.
    given = kithmap(scratch / "given", "recluster", scratch / "free", "-k", true_k)
    ari, nmi = free["metrics"]["ari"], given["metrics"]["nmi"]
    auc = confidence_auc(scratch / "given", labels)
    return [true_k, free["k"], ari, leiden_ari(folder, labels, seed), nmi, auc]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    names = ["Classes", "Chosen k", "Its ARI", "Leiden's ARI", "NMI at the true k"]
    print_header("Set", *names, "Confidence AUC", "Best peer")
    means = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            folder = options.data / name
            runs = [measure(folder, Path(scratch), seed) for seed in range(options.seeds)]
            true_k, k, *scores = np.mean(runs, axis=0)
            means[name] = scores
            peer = f"{BEST_PEERS[name]:.3f}" if name in BEST_PEERS else ""
            print_row([name, f"{true_k:.0f}", f"{k:.0f}", *(f"{s:.3f}" for s in scores), peer])
    for title, sets in [("Mean", list(means)), ("Mean of the first eight", list(BEST_PEERS))]:
        if means.keys() >= set(sets):
            scores = np.mean([means[name] for name in sets], axis=0)
            peers = f"{np.mean(list(BEST_PEERS.values())):.3f}" if sets == list(BEST_PEERS) else ""
            print_row([title, "", "", *(f"{score:.3f}" for score in scores), peers])
    behind = [name for name, (ari, leiden, *_) in means.items() if leiden - ari > FAR_BEHIND]
    print(f"\nMore than {FAR_BEHIND} behind Leiden: {', '.join(behind) or 'none'}")


if __name__ == "__main__":
    main()
