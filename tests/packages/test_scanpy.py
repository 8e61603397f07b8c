"""scanpy itself, and the blood cells that come with it. See docs/architecture.md."""

import kithmap
import matplotlib
import scanpy


def test_genes_name_the_b_cells_and_scanpy_draws_the_result():
    adata = scanpy.datasets.pbmc68k_reduced()
    model = kithmap.Cluster(describe="bulk_labels").fit(adata)
    model.annotate(adata)
    name = adata.obs.kithmap_name[adata.obs.bulk_labels == "CD19+ B"].mode()[0]
    assert "CD79A high" in name or "MS4A1 high" in name
    matplotlib.use("agg")
    scanpy.pl.embedding(adata, "kithmap_layout", color="kithmap", show=False)
