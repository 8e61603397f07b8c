"""How many hidden links `suggest` finds and how fast, and how many planted nodes `outlier` does."""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import Graph, Nodes, hold_out
from program import kithmap, output, print_header, print_row, run
from scipy import sparse

TOP = 10
PLANTED = 200


def numbered_graph(folder: Path) -> Graph:
    """For a set whose ids count from 0."""
    ends = np.loadtxt(folder / "edges.csv", np.int64, delimiter=",", skiprows=1)
    return Graph(np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1), axis=0), None)


def cluster(graph: Graph, folder: Path, scratch: Path, seed: int) -> Path:
    features = [part for path in folder.glob("features.csv*") for part in ("--features", path)]
    kithmap(scratch / "run", "cluster", graph.save(scratch / "edges"), *features, "--seed", seed)
    return scratch / "run"


def adjacency(edges: Nodes, count: int) -> sparse.csr_array:
    upper = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(count, count))
    return upper + upper.T


def adamic_adar(graph: Graph, nodes: Nodes) -> Nodes:
    """The best new pairs of each of `nodes`."""
    links = adjacency(graph.edges, graph.node_count)
    weighted = sparse.diags_array(1 / np.log(np.maximum(links.sum(axis=1), 2))) @ links
    pairs = []
    for block in np.array_split(nodes, 1 + len(nodes) // 500):
        scores = (links[block] @ weighted).toarray() * (links[block].toarray() == 0)
        scores[np.arange(len(block)), block] = 0
        best = np.argpartition(-scores, TOP, axis=1)[:, :TOP]
        rows, ranks = np.nonzero(np.take_along_axis(scores, best, axis=1))
        pairs.append(np.column_stack([block[rows], best[rows, ranks]]))
    return np.vstack(pairs)


def recall(pairs: Nodes, hidden: sparse.csr_array) -> float:
    """The share of a node's hidden links that are among its pairs, averaged over those with any."""
    lost = hidden.sum(axis=1)
    found = np.bincount(pairs[:, 0], hidden[pairs[:, 0], pairs[:, 1]], len(lost))
    return float(np.mean(found[lost > 0] / lost[lost > 0]))


def recalls(folder: Path, scratch: Path, seed: int) -> list[float]:
    graph, held = hold_out(numbered_graph(folder), seed)
    answer = output("suggest", cluster(graph, folder, scratch, seed), "--top", TOP)
    suggested = pd.read_csv(io.BytesIO(answer))
    pairs, hidden = suggested[["id", "other"]].to_numpy(), adjacency(held, graph.node_count)
    found = hidden[pairs[:, 0], pairs[:, 1]].mean()
    by_peer = recall(adamic_adar(graph, np.unique(held)), hidden)
    return [by_peer, recall(pairs, hidden), suggested.score.mean(), found]


def planted_found(folder: Path, links: int, scratch: Path, seed: int) -> int:
    graph = numbered_graph(folder)
    planted = np.repeat(np.arange(PLANTED) + graph.node_count, links)
    targets = np.random.default_rng(seed).integers(graph.node_count, size=len(planted))
    larger = Graph(np.vstack([graph.edges, np.column_stack([planted, targets])]), None)
    rows = pd.read_csv(cluster(larger, folder, scratch, seed) / "clusters.csv")
    return int((rows.nlargest(PLANTED, "outlier").id >= graph.node_count).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of graphs")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    seeds = range(options.seeds)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        print_header("Set", "Adamic–Adar", "`suggest`", "Gain", "Mean score", "Share right")
        for name in ["cora", "lastfm", "facebook-pages", "amazon-photo", "citeseer", "email-eu"]:
            runs = [recalls(options.data / name, scratch, seed) for seed in seeds]
            peer, ours, *calibration = np.mean(runs, axis=0)
            figures = [f"{peer:.3f}", f"{ours:.3f}", f"{ours / peer - 1:+.0%}"]
            print_row([name, *figures, *(f"{share:.3f}" for share in calibration)])
        print_header("Links of a planted node", f"Planted among the {PLANTED} highest")
        for links in [3, 5, 10, 15]:
            folder = options.data / "facebook-pages"
            found = [planted_found(folder, links, scratch, seed) for seed in seeds]
            print_row([links, ", ".join(map(str, found))])
        print_header("com-dblp: `cluster`, seconds", "`suggest` for all nodes", "`explain` for one")
        edges, saved = next((options.data / "com-dblp").glob("*.txt.gz")), scratch / "run"
        jobs = [
            ("cluster", edges, "-o", saved, "--force"),
            ("suggest", saved),
            ("explain", saved, 0),
        ]
        for _ in seeds:
            print_row([f"{run(*job)[0]:.1f}" for job in jobs])


if __name__ == "__main__":
    main()
