"""The labelled sets by family, their files, and Leiden as its users would run it on each."""

import gzip
import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize, scale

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
SUITE = {
    "links and features": " ".join(BEST_PEERS) + " facebook-pages digits",
    "links and columns": "rice reed smith haverford air-routes",
    "links alone": "football email-eu eurosis news-5 lastfm",
    "heterophilous": "webkb-wisconsin",
}
DEVELOPMENT = {
    "links alone": "github lfr-5k-0.3 uk-mps yeast-complexes",
    "links and columns": "faux-dixon malaria-genes openflights",
    "links and features": "congress-twitter facebook-ego-1684",
    "links and text": "cora-abstracts",
    "two-mode": "classic3 walmart-trips",
    "text": "banking77 stackoverflow",
    "vectors": "mnist-5k",
    "tables": "mushroom segment",
    "heterophilous": "actor webkb-texas",
}
# Every second set of each family. No rule or constant may be chosen by these.
HELD_OUT = {
    "links alone": "fly-larva hhar-knn mouse-brain us-flights",
    "links and columns": "eu-airlines faux-magnolia mit",
    "links and features": "amazon-clothing cora-algorithms",
    "links and text": "citeseer-m10",
    "two-mode": "aminer senate-bills",
    "text": "bbc-news",
    "vectors": "pbmc",
    "tables": "dermatology penguins soybean",
    "heterophilous": "chameleon",
}
PARTS = {"held-out": HELD_OUT, "development": DEVELOPMENT, "suite": SUITE}
NEIGHBOURS = 15


@dataclass(frozen=True)
class LabelledSet:
    folder: Path
    family: str
    part: str

    def file(self, kind: str) -> Path | None:
        return next(self.folder.glob(f"{kind}.*"), None)

    def table(self, kind: str, **options: Any) -> Any:
        ids = dict.fromkeys(["id", "source", "target", "label"], str)
        return pd.read_csv(self.file(kind), dtype=ids, **options)

    @property
    def arguments(self) -> list[object]:
        """Those that give kithmap its files."""
        words: list[object] = [edges] if (edges := self.file("edges")) else []
        for kind in ["nodes", "features", "labels"]:
            words += [f"--{kind}", path] if (path := self.file(kind)) else []
        return words

    @cached_property
    def labels(self) -> Any:
        labels = self.table("labels", keep_default_na=False).set_index("id").label
        return labels[labels != ""]

    @cached_property
    def graph(self) -> Any:
        """The weighted links; or without any, each row joined to its nearest."""
        ids = pd.Index(self.table("nodes", keep_default_na=False).id)
        if self.file("edges"):
            edges = self.table("edges", keep_default_na=False)
            ids = ids.append(pd.Index(pd.concat([edges.source, edges.target]))).unique()
            ends = np.column_stack([ids.get_indexer(edges.source), ids.get_indexer(edges.target)])
            weights = edges.get("weight")
        else:
            ends = np.column_stack(kneighbors_graph(self.vectors(ids), NEIGHBOURS).nonzero())
            weights = None
        graph = igraph.Graph(len(ids), ends, vertex_attrs={"name": list(ids)})
        graph.es["weight"] = 1.0 if weights is None else weights.tolist()
        return graph.simplify(combine_edges="max" if weights is None else "sum")

    def vectors(self, ids: Any) -> Any:
        features = self.file("features")
        if features and ".npy" in features.suffixes:
            with gzip.open(features) as file:
                return PCA(50, random_state=0).fit_transform(np.load(file)[ids.astype(int)])
        columns = self.table("nodes").drop(columns="id")
        if features:
            cells = self.table("features")
            places = (ids.get_indexer(cells.id), pd.factorize(cells.feature)[0])
            words = TfidfTransformer().fit_transform(sparse.csr_array((cells.value, places)))
        elif self.family == "text":
            vectoriser = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True)
            words = vectoriser.fit_transform(columns.iloc[:, 0].fillna(""))
        else:
            numbers = columns.select_dtypes("number")
            parts = [scale(numbers.fillna(numbers.median()))] if numbers.shape[1] else []
            others = columns.drop(columns=numbers.columns)
            return np.hstack(parts + [pd.get_dummies(others[name]) for name in others]).astype(
                float
            )
        return normalize(TruncatedSVD(100, random_state=0).fit_transform(words))

    def leiden(self, seed: int) -> Any:
        """Each node's cluster under igraph's Leiden, by modularity."""
        random.seed(seed)
        found = self.graph.community_leiden("modularity", weights="weight")
        return pd.Series(found.membership, index=self.graph.vs["name"])


def find(folders: list[Path], parts: list[str]) -> list[LabelledSet]:
    """The sets of these parts that are in any of the folders."""
    return [
        LabelledSet(folder / name, family, part)
        for part in parts
        for family, names in PARTS[part].items()
        for name in names.split()
        for folder in folders
        if (folder / name).is_dir()
    ]
