"""Known classes, merges and sets of nodes."""

import pickle
from pathlib import Path

import kithmap
import numpy as np
import pandas as pd
import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "assets" / "example"
EDGES = pd.read_csv(EXAMPLE / "edges.csv")
NODES = pd.read_csv(EXAMPLE / "papers.csv")
TRUTH = pd.read_csv(EXAMPLE / "labels.csv").set_index("id").label
KNOWN = TRUTH.groupby(TRUTH).head(5)


def fit(nodes=NODES, known_column=None, **inputs):
    model = kithmap.Cluster(name_column="name", known_column=known_column)
    return model.fit(EDGES, nodes=nodes, **inputs)


def test_every_form_of_known_classes_gives_the_same(tmp_path):
    model = fit(known=KNOWN)
    assert (model.classes_ == TRUTH[model.ids_]).mean() > 0.95
    assert model.run_["known"]["nodes"] == 20
    KNOWN.to_csv(tmp_path / "known.csv")
    in_order = [KNOWN.get(id_, -1) for id_ in model.ids_.tolist()]
    others = [
        fit(known=KNOWN.to_dict()),
        fit(known=KNOWN.reset_index()),
        fit(known=KNOWN.to_frame()),
        fit(known=np.array(in_order)),
        fit(known=list(np.array(in_order))),
        fit(known=KNOWN.rename_axis(None).to_frame().assign(note=range(100, 120))),
        fit(known=tmp_path / "known.csv"),
        fit(NODES.assign(topic=NODES.id.map(KNOWN)), known_column="topic"),
        fit().recluster(known=KNOWN),
        pickle.loads(pickle.dumps(model)),
        model.assign(EDGES, nodes=NODES),
    ]
    for other in others:
        assert other.labels_.tolist() == model.labels_.tolist()
        assert other.classes_.tolist() == model.classes_.tolist()
    assert fit(previous=model).run_["known"]["nodes"] == 20
    assert fit(previous=model, forget="known").classes_ is None


@pytest.mark.parametrize(
    ("known", "words"),
    [({1: "a", "x": "b"}, "no node"), ([0, 1], "2 entries"), ({1: "a"}, "together=True")],
)
def test_bad_classes_are_refused(known, words):
    with pytest.raises(ValueError, match=words):
        fit(known=known)


def test_merges_partitions_and_sets(tmp_path):
    model = fit(previous=TRUTH + 10)
    assert set(model.labels_) == {10, 11, 12, 13}
    assert model.recluster(merge=[10, 12]).n_clusters_ == 3
    assert model.recluster(merge=[[10, 12], [11, 13]]).n_clusters_ == 2

    found = model.similar([3, 5], top=7, together=True)
    assert len(found) == 7
    assert found.other_name.tolist() == NODES.set_index("id").name[found.other].tolist()
    (tmp_path / "ids.txt").write_text("3\n5\n")
    assert model.similar(tmp_path / "ids.txt", 7, together=True).tolist() == found.tolist()
