"""`cluster --known` against a regression on `embed`'s vectors and against label spreading."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from labelled import PARTS, LabelledSet, find
from program import kithmap, print_header, print_row, run
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from suite import labelled_rows

DEVELOPMENT = "cora acm facebook-pages wiki rice lastfm stackoverflow mnist-5k"
# No constant may be chosen by these.
HELD_OUT = (
    "citeseer amazon-photo blogcatalog eurosis amazon-clothing citeseer-m10 fly-larva bbc-news"
)
SCORES = ["kithmap", "Regression", "Spreading", "Cross-validated", "Mean confidence", "Time"]


def spread(data: LabelledSet, known: Any) -> Any:
    """Label spreading (Zhou and others), on the links or else on each row's nearest."""
    links = sparse.csr_array(data.graph.get_adjacency_sparse("weight"))
    scale = sparse.diags_array(np.maximum(links.sum(axis=1), 1e-9) ** -0.5)
    steps = scale @ links @ scale
    seeds = pd.get_dummies(known).reindex(data.graph.vs["name"], fill_value=False)
    scores = start = seeds.to_numpy(float)
    for _ in range(50):
        scores = 0.9 * (steps @ scores) + 0.1 * start
    return pd.Series(seeds.columns[scores.argmax(axis=1)], seeds.index)


def measure(data: LabelledSet, scratch: Path, each: int, seed: int) -> list[float]:
    shuffled = data.labels.sample(frac=1, random_state=seed)
    by_class = shuffled.groupby(shuffled)
    known = shuffled[by_class.cumcount() < (by_class.transform("size") // 2).clip(1, each)]
    others = data.labels.drop(known.index)
    known.to_csv(scratch / "known.csv")
    job = ["cluster", *data.arguments, "--seed", seed]
    plain = kithmap(scratch / "plain", *job)
    record = kithmap(scratch / "run", *job, "--known", scratch / "known.csv")
    nodes = labelled_rows(scratch / "run" / "clusters.csv", others)
    ids = pd.read_csv(scratch / "embed" / "ids.csv", dtype=str, keep_default_na=False).id
    vectors = pd.DataFrame(np.load(scratch / "embed" / "embedding.npy"), ids)
    regression = LogisticRegression(C=10, max_iter=500).fit(vectors.loc[known.index], known)
    return [
        (nodes["class"].astype(str).str.lower() == others.str.lower()).mean(),
        regression.score(vectors.loc[others.index], others),
        (spread(data, known)[others.index] == others).mean(),
        record["known"]["accuracy"],
        nodes.confidence.mean(),
        record["seconds"]["total"] / plain["seconds"]["total"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders that hold the labelled sets")
    parser.add_argument("--sets", nargs="+", default=f"{DEVELOPMENT} {HELD_OUT}".split())
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()
    print_header("Set", "Known in a class", *SCORES)
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        for data in find(options.data, list(PARTS)):
            if (name := data.folder.name) not in options.sets:
                continue
            run("embed", *data.arguments, "-o", Path(scratch) / "embed", "--force")
            for each in [5, 20]:
                draws = [measure(data, Path(scratch), each, seed) for seed in range(options.draws)]
                rows[name, each] = np.mean(draws, axis=0)
                print_row([name, each, *(f"{score:.3f}" for score in rows[name, each])])
    table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows))
    print_header("Mean of", "Known in a class", *SCORES)
    for title, names in [("held out", HELD_OUT.split()), ("all", options.sets)]:
        means = table[table.index.isin(names, level=0)].groupby(level=1).mean()
        for each, scores in means.iterrows():
            print_row([title, each, *(f"{score:.3f}" for score in scores)])


if __name__ == "__main__":
    main()
