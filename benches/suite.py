"""The plain command against Leiden, on labelled sets: without k, by level, and at the true k."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from labelled import BEST_PEERS, PARTS, LabelledSet, find
from program import kithmap, print_header, print_row
from sklearn.metrics import adjusted_rand_score, roc_auc_score

FAR_BEHIND = 0.08
SCORES = ["ARI", "Leiden's ARI", "Best level's ARI", "NMI at the true k", "Confidence AUC"]


def labelled_rows(table: Path, labels: Any) -> Any:
    rows = pd.read_csv(table, dtype={"id": str, "side_id": str}, keep_default_na=False)
    return rows.set_index("id").loc[labels.index]


def confidence_auc(run: Path, labels: Any) -> float:
    """How well the confidence ranks first the nodes that have their cluster's commonest label."""
    nodes = labelled_rows(run / "clusters.csv", labels)
    commonest = labels.groupby(nodes.cluster).transform(lambda found: found.mode()[0])
    return float(roc_auc_score(labels == commonest, nodes.confidence))


def measure(data: LabelledSet, scratch: Path, seed: int) -> dict[str, float]:
    labels, free, given = data.labels, scratch / "free", scratch / "given"
    chosen = kithmap(free, "cluster", *data.arguments, "--seed", seed)
    # This gives what a fresh run with -k would, without training again.
    at_true_k = kithmap(given, "recluster", free, "-k", labels.nunique())
    levels = labelled_rows(free / "levels.csv", labels)
    scores = [
        chosen["metrics"]["ari"],
        adjusted_rand_score(labels, data.leiden(seed)[labels.index]),
        max(adjusted_rand_score(labels, levels[level]) for level in levels),
        at_true_k["metrics"]["nmi"],
        confidence_auc(given, labels),
    ]
    counts = {"Classes": labels.nunique(), "Chosen k": chosen["k"]}
    return counts | dict(zip(SCORES, scores, strict=True))


def print_means(groups: dict[str, Any]) -> None:
    print_header("Mean of", "Sets", *SCORES, f"Over {FAR_BEHIND} behind Leiden")
    for title, sets in groups.items():
        behind = sets.index[sets["Leiden's ARI"] - sets["ARI"] > FAR_BEHIND]
        means = [f"{mean:.3f}" for mean in sets[SCORES].mean()]
        if len(sets):
            print_row([title, len(sets), *means, ", ".join(behind)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders that hold the labelled sets")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sets", nargs="+", help="only these")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_header("Set", "Part", "Classes", "Chosen k", *SCORES)
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        for data in find(options.data, options.parts):
            if (name := data.folder.name) in (options.sets or [name]):
                runs = [measure(data, Path(scratch), seed) for seed in range(options.seeds)]
                means = pd.DataFrame(runs).mean()
                rows[name] = {**means, "part": data.part, "family": data.family}
                counts = [f"{means[count]:.0f}" for count in ["Classes", "Chosen k"]]
                print_row([name, data.part, *counts, *(f"{score:.3f}" for score in means[SCORES])])
    sets = pd.DataFrame.from_dict(rows, orient="index")
    corpus = sets[sets.part != "suite"]
    eight = sets[sets.index.isin(BEST_PEERS)]
    parts = dict(list(sets.groupby("part", sort=False)))
    print_means(parts | {"the corpus": corpus, "the suite's first eight": eight})
    print_means(dict(list(corpus.groupby("family", sort=False))))


if __name__ == "__main__":
    main()
