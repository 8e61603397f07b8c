"""The default embedding of the links alone, judged on held-out edges and on labels."""

import argparse
import tempfile
from pathlib import Path

import graphs
import numpy as np
from graphs import Graph, Nodes, Vectors
from program import kithmap, print_header, print_row, vectors_by_id
from scipy.sparse import coo_array
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

SETS = ["cora", "lastfm", "facebook-pages", "amazon-photo", "com-dblp"]
MOST_ASKED = 1500
SUGGESTIONS = 10


def recall(vectors: Vectors, graph: Graph, held: Nodes, seed: int) -> float:
    """The share of a node's held-out edges that lead to one of its ten nearest strangers."""
    shape = (graph.node_count,) * 2
    known, wanted = (
        coo_array((np.ones(2 * len(edges)), np.vstack([edges, edges[:, ::-1]]).T), shape).tocsr()
        for edges in (graph.edges, held)
    )
    asked = np.random.default_rng(seed).permutation(np.unique(held))[:MOST_ASKED]
    rows, shares = normalize(vectors), []
    for nodes in np.array_split(asked, 10):
        for node, cosines in zip(nodes, rows[nodes] @ rows.T, strict=True):
            cosines[[node, *known.indices[known.indptr[node] : known.indptr[node + 1]]]] = -2
            nearest = np.argpartition(cosines, -SUGGESTIONS)[-SUGGESTIONS:]
            targets = wanted.indices[wanted.indptr[node] : wanted.indptr[node + 1]]
            shares.append(np.isin(targets, nearest).mean())
    return float(np.mean(shares))


def accuracy(vectors: Vectors, labels: Nodes, seed: int) -> float:
    """That of a logistic regression which has seen a tenth of the labels."""
    nodes = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    seen, rest = np.split(nodes, [len(nodes) // 10])
    rows = normalize(vectors)
    classifier = LogisticRegression(C=10, max_iter=300).fit(rows[seen], labels[seen])
    return float(classifier.score(rows[rest], labels[rest]))


def measure(whole: Graph, options: list[str], seed: int) -> list[float]:
    graph, held = graphs.hold_out(whole, seed)
    with tempfile.TemporaryDirectory() as scratch:
        edges, folder = graph.save(Path(scratch) / "edges.tsv"), Path(scratch) / "run"
        run = kithmap(folder, "embed", edges, "--seed", seed, *options)
        vectors = vectors_by_id(folder)
    return [
        run["seconds"]["total"],
        graphs.link_auc(vectors, graph, held, seed),
        recall(vectors, graph, held, seed),
        np.nan if graph.labels is None else accuracy(vectors, graph.labels, seed),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--options", default="", help="further options of `kithmap embed`")
    options = parser.parse_args()
    print_header("Set", "Seconds", "Link AUC", "Recall@10", "Accuracy")
    means = []
    for name in options.sets:
        graph = graphs.load(options.data / name)
        runs = [measure(graph, options.options.split(), seed) for seed in range(options.seeds)]
        means.append(np.mean(runs, axis=0))
        print_row([name, *(f"{figure:.3f}".replace("nan", "") for figure in means[-1])])
    print_row(["Mean", "", *(f"{figure:.3f}" for figure in np.nanmean(means, axis=0)[1:])])


if __name__ == "__main__":
    main()
