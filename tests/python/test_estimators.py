"""scikit-learn's conventions, saved models, and life inside a Python process."""

import pickle
import signal
import subprocess
import sys
import threading
import time

import kithmap
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

GRAPH = nx.karate_club_graph()


@pytest.mark.parametrize(
    "model", [kithmap.Cluster(3, q=2), kithmap.Embed(ignore=["club"]), kithmap.Map(3, grid="3x4")]
)
def test_clone_pickle_and_params(model, tmp_path):
    with pytest.raises(kithmap.NotFittedError):
        model.save(tmp_path / "none")
    twin = clone(model.fit(GRAPH))
    assert twin.get_params() == model.get_params() and not hasattr(twin, "embedding_")
    assert (twin.fit(GRAPH).embedding_ == model.embedding_).all()
    # One coordinate alone often repeats under another seed, since a row is held in eight bits.
    assert (twin.set_params(random_state=None).fit(GRAPH).embedding_ != model.embedding_).any()
    assert is_clusterer(model) == hasattr(model, "labels_")
    check_is_fitted(model)

    pickle.loads(pickle.dumps(model)).save(tmp_path / "run")
    loaded = kithmap.load(tmp_path / "run")
    assert type(loaded) is type(model) and list(loaded.ids_) == list(GRAPH)
    assert (loaded.embedding_ == model.embedding_).all() and loaded.q == model.q
    assert getattr(loaded, "profiles_", None) == getattr(model, "profiles_", None)
    assert (
        clone(loaded).set_params(ignore=model.ignore).fit(GRAPH).embedding_ == model.embedding_
    ).all()


def test_an_embedding_feeds_scikit_learn():
    pipeline = make_pipeline(kithmap.Embed(), KMeans(2, random_state=0))
    labels = pipeline.fit_predict(GRAPH)
    assert labels[0] != labels[33] and list(pipeline.predict([(33, 0)])) == list(labels[[33, 0]])
    with pytest.raises(ValueError, match='"99" was not in the fitted graph'):
        pipeline.predict([(0, 99)])
    assert repr(kithmap.Cluster(2, q=0.5)) == "Cluster(q=0.5, n_clusters=2)"


def test_models_cross_to_the_command_line_and_back(tmp_path, command):
    model = kithmap.Cluster(2).fit(GRAPH)
    model.save(tmp_path / "run", export="word2vec")
    command("recluster run -k 4 -o four")
    (tmp_path / "four/profiles.csv").write_text("cluster,name\n3,mine\n")
    four = kithmap.load(tmp_path / "four")
    assert (four.labels_ == model.recluster(4).labels_).all() and four.profiles_[3][
        "name"
    ] == "mine"

    newer = nx.Graph([("guest", 33), *GRAPH.edges])
    nx.write_edgelist(newer, tmp_path / "newer.txt", data=False)
    command("assign run newer.txt -o assigned")
    expected = pd.read_csv(tmp_path / "assigned/clusters.csv", index_col="id").cluster
    assert list(model.predict(newer)) == [expected[str(node)] for node in newer]
    assert expected["guest"] == model.labels_[33]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"n_clusters": 0}, "n_clusters cannot be 0"),
        ({"n_clusters": 99}, "Give n_clusters from 1 to 34"),
        ({"dimensions": 1}, "^dimensions cannot be 1"),
        ({"num_walks": "ten"}, "^num_walks: invalid type"),
        ({"num_walks": -1}, "^num_walks: invalid value"),
        ({"method": "node2vec"}, "^method: unknown variant"),
        ({"p": 0}, "^p cannot be 0"),
        ({"attribute_weight": np.nan}, "attribute_weight cannot be nan"),
        ({"ignore": ["--rank"]}, 'no column is named "--rank"'),
        ({"ignore": 5}, "wrong type"),
        ({"random_state": -1}, "random_state"),
        ({"directed": "no"}, "^directed: invalid type"),
        ({"id_column": "who"}, "there is no table"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"clusters": 2}, "no parameter"),
    ],
)
def test_a_bad_parameter_is_a_value_error(params, words):
    with pytest.raises(ValueError, match=words):
        kithmap.Cluster().set_params(**params).fit(GRAPH)


def test_a_baseline_makes_no_embedding():
    with pytest.raises(ValueError, match="makes no embedding"):
        kithmap.Embed(method="sa-cluster").fit(GRAPH)


def test_saving_spares_the_files_that_were_read(tmp_path):
    kithmap.Cluster(2).fit(GRAPH).save(tmp_path / "run", export="graphml")
    model = kithmap.Cluster(2).fit(tmp_path / "run/graph.graphml")
    with pytest.raises(ValueError, match="holds this run's input"):
        model.save(tmp_path / "run", force=True)


def test_files_raise_os_errors(tmp_path):
    for fail in [kithmap.load, kithmap.Embed().fit]:
        with pytest.raises(FileNotFoundError):
            fail(tmp_path / "absent")
    with pytest.raises(OSError, match="cannot write"):
        kithmap.Embed().fit(GRAPH).save("/proc/run")


def test_other_threads_run_during_a_fit():
    model = kithmap.Embed(num_walks=2000, n_jobs=1)
    worker, turns = threading.Thread(target=model.fit, args=[GRAPH]), 0
    worker.start()
    while worker.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 50 and hasattr(model, "embedding_")


def test_ctrl_c_stops_a_fit_and_numpy_is_all_that_is_needed():
    script = """
import sys, kithmap
model = kithmap.Embed(num_walks=100_000, epochs=1000, device="cpu", verbose=True)
try:
    model.fit([(1, 2), (2, 3)])
except KeyboardInterrupt:
    print(hasattr(model, "ids_"), model.set_params(num_walks=1, epochs=1).fit([(1, 2)]).ids_)
print({"pandas", "scipy", "sklearn", "networkx"} & set(sys.modules))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        assert any("%" in line for line in child.stderr)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "False [1 2]\nset()\n"


def test_a_notebook_shows_progress_and_the_report(monkeypatch, capsys):
    model = kithmap.Cluster(2)
    assert model._repr_html_() is None
    model.fit(GRAPH)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    page = model.fit(GRAPH)._repr_html_()
    assert "34 nodes, 78 weighted edges" in capsys.readouterr().out
    assert page.startswith("<iframe sandbox") and "2 clusters among 34 nodes" in page
    assert page.count("<") == 2


def test_no_number_of_clusters_is_saved_as_none_or_follows_an_earlier_run(tmp_path):
    kithmap.Cluster().fit(GRAPH).save(tmp_path / "run")
    assert kithmap.load(tmp_path / "run").n_clusters is None
    assert kithmap.Cluster().fit(GRAPH, previous=kithmap.Cluster(7).fit(GRAPH)).n_clusters_ == 7


def test_levels_within_and_sizes():
    # Three groups of three cliques of eight.
    graph = nx.disjoint_union_all([nx.complete_graph(8)] * 9)
    graph.add_edges_from((n, n // 24 * 24 + (n + 8) % 24) for n in range(72))
    graph.add_edges_from([(0, 24), (25, 48), (49, 1)])
    model = kithmap.Cluster().fit(graph)
    assert model.structure_ == "clear"
    assert [len(set(level)) for level in model.levels_.T] == model.run_["levels"] == [3, 6, 9]
    coarse = model.recluster(level=0)
    assert (coarse.labels_ == model.levels_[:, 0]).all()
    assert coarse.recluster(within=1).n_clusters_ == 5
    assert coarse.recluster(2, within=1).n_clusters_ == 4
    assert model.recluster(3).levels_ is None

    coarser = model.recluster(resolution=0.1)
    assert coarser.n_clusters_ < model.n_clusters_ and coarser.resolution == 0.1
    assert (kithmap.Cluster(resolution=0.1).fit(graph).labels_ == coarser.labels_).all()
    assert coarser.recluster().resolution is None
    assert kithmap.Cluster(method="leiden", resolution=8).fit(graph).n_clusters_ > 6
    bounded = kithmap.Cluster(min_size=30, max_size=40).fit(graph)
    assert all(30 <= size <= 40 for size in np.bincount(bounded.labels_))
    again = model.recluster(min_size=30, max_size=40)
    assert (again.labels_ == bounded.labels_).all()
    assert again.get_params() == bounded.get_params()
    for call, words in [
        (lambda: kithmap.Cluster(min_size=9, max_size=8).fit(graph), "min_size=9 is above"),
        (lambda: model.recluster(level=7), "Give level one of"),
        (lambda: model.recluster(level=-1), "level cannot be -1"),
        (lambda: model.recluster(3, level=0), "does not go with n_clusters"),
        (lambda: model.recluster(max_size="big"), "max_size"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
