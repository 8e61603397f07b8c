"""Text, plain tables and two-mode data: their quality, and their time beside a graph's."""

import argparse
import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from program import generate, kithmap, print_header, print_row, run
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

ROWS = 1_000_000


def kmeans_nmi(rows: NDArray[np.float64], folder: Path, seed: int) -> float:
    labels = pd.read_csv(folder / "labels.csv").sort_values("id")["label"]
    clusters = KMeans(labels.nunique(), n_init=10, random_state=seed).fit_predict(rows)
    return float(normalized_mutual_info_score(labels, clusters))


def latent(matrix: csr_matrix, seed: int) -> NDArray[np.float64]:
    return np.asarray(normalize(TruncatedSVD(100, random_state=seed).fit_transform(matrix)))


def quality(data: Path, scratch: Path, seeds: range) -> None:
    apps, digits, cora = (data / name for name in ["debian-apps", "digits", "cora"])
    words = pd.read_csv(cora / "features.csv.gz")
    pairs = pd.DataFrame({"paper": words["id"], "word": "w" + words["feature"].astype(str)})
    pairs.to_csv(scratch / "pairs.csv", index=False)
    texts = pd.read_csv(apps / "nodes.csv")["description"]
    of_texts = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    counts = csr_matrix((words["value"], (words["id"], words["feature"])))
    of_papers = TfidfTransformer().fit_transform(counts)
    pixels = pd.read_csv(digits / "table.csv", index_col=0).to_numpy(float)
    table = ["--nodes", digits / "table.csv", "-k", 10]
    described = [apps / "edges.csv", "--nodes", apps / "nodes.csv", "-k", 14]
    jobs = [
        ("debian-apps", apps, ["cluster", *described], latent(of_texts, 0)),
        ("digits' table", digits, ["cluster", *table], pixels),
        ("digits' table, on a map", digits, ["map", *table], pixels),
        ("cora's words", cora, ["cluster", scratch / "pairs.csv", "-k", 7], latent(of_papers, 0)),
    ]
    print_header("Data", "NMI", "Its lowest", "k-means")
    for name, folder, command, rows in jobs:
        labels = ["--labels", folder / "labels.csv"]
        runs = [kithmap(scratch / "run", *command, *labels, "--seed", seed) for seed in seeds]
        ours = [record["metrics"]["nmi"] for record in runs]
        theirs = np.mean([kmeans_nmi(rows, folder, seed) for seed in seeds])
        print_row([name, *(f"{nmi:.3f}" for nmi in (np.mean(ours), min(ours), theirs))])


def write_inputs(scratch: Path, groups: NDArray[np.int64]) -> None:
    random = np.random.default_rng(0)
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aiou"]
    words = np.array(["".join(parts) for parts in itertools.product(syllables, repeat=3)])[::4]
    topical = 200 + 300 * groups[:, None] + random.zipf(1.3, (ROWS, 8)) % 300
    drawn = np.where(random.random((ROWS, 8)) < 0.5, topical, random.zipf(1.2, (ROWS, 8)) % 20_000)
    titles = pd.DataFrame({"title": map(" ".join, words[drawn].tolist())})
    titles.to_csv(scratch / "text.csv", index_label="id")
    points = 1.2 * random.normal(size=(20, 16))[groups % 20] + random.normal(size=(ROWS, 16))
    pd.DataFrame(points.round(3)).add_prefix("x").to_csv(scratch / "table.csv", index_label="id")
    customers = random.integers(50_000, size=ROWS)
    tastes = np.where(random.random(ROWS) < 0.6, customers % 20, random.integers(20, size=ROWS))
    products = 20 * (500 * random.random(ROWS) ** 3).astype(int) + tastes
    purchases = pd.DataFrame({"customer": customers, "product": products})
    purchases.to_csv(scratch / "purchases.csv", index=False)


def speed(scratch: Path) -> None:
    large = generate(scratch / "large", ROWS, 5 * ROWS, 100)
    small = generate(scratch / "small", 60_000, ROWS, 20)
    write_inputs(scratch, pd.read_csv(large / "labels.csv")["label"].to_numpy())

    def seconds(*inputs: object) -> float:
        return run("cluster", *inputs, "-o", scratch / "run", "--force")[0]

    print_header("A million rows of", "Seconds", "The graph's", "Ratio")
    for name, graph, inputs in [
        ("text", large, [large / "edges.csv", "--nodes", scratch / "text.csv"]),
        ("a plain table", large, ["--nodes", scratch / "table.csv"]),
        ("a two-mode table", small, [scratch / "purchases.csv", "--two-mode", "yes"]),
    ]:
        ours, usual = seconds(*inputs), seconds(graph / "edges.csv", "--nodes", graph / "nodes.csv")
        print_row([name, f"{ours:.1f}", f"{usual:.1f}", f"{ours / usual:.1f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--only", choices=["quality", "speed"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "speed":
            quality(options.data, Path(scratch), range(3))
        if options.only != "quality":
            speed(Path(scratch))


if __name__ == "__main__":
    main()
