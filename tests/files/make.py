"""Writes the binary samples in this folder with the libraries that users save theirs with.

Needs numpy, scipy, pandas and pyarrow. All hold the path a - b - c, and a node d without links.
"""

import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

HERE = Path(__file__).parent

adjacency = np.zeros((4, 4))
adjacency[0, 1], adjacency[2, 1] = 1.5, 2
features = np.array([[1, 0, 0], [0, 0, 2], [0, 3, 0], [0, 0, 0]])

for layout in ["csr", "csc", "coo"]:
    sp.save_npz(HERE / f"{layout}.npz", sp.coo_matrix(adjacency).asformat(layout))
sp.save_npz(HERE / "features.npz", sp.csc_matrix(features))
np.save(HERE / "adjacency.npy", adjacency.astype(">f4"))
np.save(HERE / "features.npy", np.asfortranarray(features, np.uint8))
np.save(HERE / "objects.npy", np.array([[{}, {}], [{}, {}]]))

arrays = {}
for prefix, matrix in [("adj", (adjacency + adjacency.T) > 0), ("attr", features)]:
    for part in ["data", "indices", "indptr", "shape"]:
        arrays[f"{prefix}_{part}"] = getattr(sp.csr_matrix(matrix, dtype=np.float32), part)
np.savez(
    HERE / "benchmark.npz",
    labels=[1, 0, 1, 0],
    node_names=list("abcd"),
    class_names=["no", "yes"],
    metadata={"pickled": True},
    **arrays,
)

edges = pd.DataFrame({"dst": ["b", "b"], "src": ["a", "c"], "weight": [1.5, 2]})
edges.to_parquet(HERE / "edges.parquet", compression="zstd", row_group_size=1)
nodes = {
    "tags": [["x", "y, z"], [], None, ["x"]],
    "vector": features.tolist(),
    "day": [datetime.date(1970, 1, 2), None, None, datetime.date(1971, 1, 31)],
    "moment": pd.to_datetime(["1970-01-02 12:00", None, None, None]).as_unit("ns"),
    "big": np.array([2**64 - 1, 2**64 - 2, 2**64 - 1, 2**64 - 1], np.uint64),
    "price": [decimal.Decimal("-1.25"), None, decimal.Decimal("3.50"), None],
    "flag": [True, False, True, False],
}
pd.DataFrame(nodes, index=list("abcd")).to_parquet(HERE / "nodes.parquet")
