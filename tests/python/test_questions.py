"""`explain`, `similar` and `suggest`, with the user's own ids."""

import io
import subprocess
import sys
from pathlib import Path

import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import pytest

KARATE = nx.karate_club_graph()


@pytest.fixture(scope="module")
def model():
    return kithmap.Cluster(n_clusters=2).fit(KARATE)


@pytest.mark.parametrize("question", ["similar", "suggest"])
def test_python_and_the_command_line_agree(model, tmp_path, question):
    model.save(tmp_path / "run")
    words = [Path(sys.executable).with_name("kithmap"), question, "run", "33", "0", "--top", "4"]
    printed = pd.read_csv(io.BytesIO(subprocess.check_output(words, cwd=tmp_path)))
    for fitted in [model, kithmap.load(tmp_path / "run")]:
        answer = pd.DataFrame(getattr(fitted, question)(np.array([33, 0]), top=4))
        pd.testing.assert_frame_equal(answer, printed, check_dtype=False, atol=1e-5)
    assert list(printed.id) == [33] * 4 + [0] * 4


def test_an_explanation_agrees_with_the_model(model):
    why = model.explain(8)
    assert (why["id"], why["cluster"], why["runner_up"]) == (
        8,
        model.labels_[8],
        1 - model.labels_[8],
    )
    assert why["runner_up"] == model.runners_up_[8]
    assert why["outlier"] == pytest.approx(model.outlier_scores_[8])
    assert sum(to["links"] for to in why["links"]) == KARATE.degree[8]
    assert why["traits"][0]["value"] == KARATE.nodes[8]["club"]
    assert model.explain([8, "9"]) == [why, model.explain(9)]


def test_ids_come_back_as_they_were_given():
    grid = nx.grid_2d_graph(6, 6)
    model = kithmap.Embed(dimensions=8).fit(grid)
    assert {id_ for id_, _, _ in model.similar((2, 3))} == {(2, 3)}
    suggested = model.suggest(top=2)
    assert len(suggested) == 72
    assert all(other in grid and not grid.has_edge(id_, other) for id_, other, _ in suggested)
    assert len(model.similar([])) == 0


def test_bad_questions_are_refused(model):
    with pytest.raises(ValueError, match='no node "333".\nDid you mean "33"'):
        model.similar(333)
    for no_ids in [model.ids_ > 31, None, [[1]]]:
        with pytest.raises(ValueError, match="these are no ids"):
            model.similar(no_ids)
    with pytest.raises(ValueError, match="top cannot be 0"):
        model.suggest(top=0)
    with pytest.raises(kithmap.NotFittedError):
        kithmap.Cluster().suggest()
