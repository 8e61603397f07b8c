"""Shared identifiers, types of edge, and distances."""

import kithmap
import numpy as np
import pandas as pd
import pytest


def test_shared_identifiers_link_a_frame():
    table = pd.DataFrame({"id": range(200), "devices": [[f"d{at // 4}"] for at in range(200)]})
    model = kithmap.Cluster(link_by="devices").fit(nodes=table)
    assert model.n_clusters_ == 50
    assert model.profiles_[0]["ties"][0]["members"] == 4
    newer = pd.concat([table, pd.DataFrame({"id": [200], "devices": [["d0", "other"]]})])
    assert model.predict(nodes=newer)[200] == model.labels_[0]


def test_types_are_weighed_or_pointed_out():
    random = np.random.default_rng(0)
    source = random.integers(0, 300, 12_000)
    is_friend = np.arange(12_000) < 2000
    target = np.where(is_friend, source // 100 * 100, random.integers(0, 3, 12_000) * 100)
    edges = pd.DataFrame({"source": source, "target": target + random.integers(0, 100, 12_000)})
    edges["kind"] = np.where(is_friend, "friend", "spam")
    for model in [
        kithmap.Cluster(layer_column="kind"),
        kithmap.Cluster(layer_column="kind", layer_weight={"friend": 1, "spam": 0}),
    ]:
        assert pd.crosstab(model.fit(edges).labels_, model.ids_ // 100).max().sum() == 300
    assert any('layer_column="kind"' in note for note in kithmap.Cluster().fit(edges).notes_)


def test_distances_are_asked_about():
    points = np.repeat([0, 20, 40], 10) + np.random.default_rng(0).random(30)
    matrix = abs(points[:, None] - points)
    source, target = np.triu_indices(30, 1)
    pairs = pd.DataFrame({"source": source, "target": target, "distance": matrix[source, target]})
    for graph in [matrix, pairs]:
        with pytest.raises(ValueError, match="distances=True"):
            kithmap.Cluster().fit(graph)
        model = kithmap.Cluster(distances=True).fit(graph)
        assert model.n_clusters_ == 3
        assert pd.crosstab(model.labels_, model.ids_ // 10).max().sum() == 30
