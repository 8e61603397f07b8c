"""scikit-learn's contract."""

import kithmap
import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

KARATE = nx.karate_club_graph()
POINTS, BLOBS = make_blobs(400, n_features=5, centers=3, random_state=0)
WORDING = "it is refused by a ValueError that speaks of a graph, not in scikit-learn's words"
CANNOT_APPLY = {
    "check_n_features_in_after_fitting": "a newer graph may have another number of nodes",
    "check_dtype_object": "bad input is a ValueError here, never a TypeError",
    "check_positive_only_tag_during_fit": WORDING,
    "check_complex_data": WORDING,
    "check_estimators_empty_data_messages": WORDING,
    "check_estimators_nan_inf": WORDING,
    "check_fit2d_1sample": WORDING,
    "check_fit2d_predict1d": WORDING,
}


@pytest.mark.filterwarnings("ignore:.*does not inherit")
@pytest.mark.parametrize(
    "estimator",
    [kithmap.Embed(dimensions=8), kithmap.Cluster(dimensions=8), kithmap.Map()],
    ids=repr,
)
def test_check_estimator(estimator):
    results = check_estimator(
        estimator, expected_failed_checks=CANNOT_APPLY, on_fail=None, on_skip=None
    )
    failed = {
        r["check_name"]: str(r["exception"])[:200] for r in results if r["status"] == "failed"
    }
    assert not failed, "\n".join(f"{name}: {cause!r}" for name, cause in failed.items())
    assert sum(result["status"] == "passed" for result in results) >= 20


@pytest.mark.parametrize("value", [np.nan, np.inf, -1, 1j])
def test_a_matrix_with_a_value_that_is_no_weight_is_refused(value):
    with pytest.raises(ValueError, match=r"weight|real numbers"):
        kithmap.Embed().fit(np.array([[0, 1, value], [1, 0, 1], [value, 1, 0]]))


def test_results_are_copies_and_integer_ids_stay_integers():
    model = kithmap.Embed()
    model.fit_transform(KARATE)[:] = 0
    assert model.embedding_.any() and model.ids_.dtype == np.int64
    assert kithmap.Embed().fit([("a", 1), (1, 2)]).ids_.dtype == object


def test_the_error_before_fit_is_scikit_learns():
    assert kithmap.NotFittedError is NotFittedError
    with pytest.raises(NotFittedError):
        kithmap.Cluster().predict(KARATE)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output(library):
    model = clone(kithmap.Embed(dimensions=3).set_output(transform=library))
    for frame in [model.fit_transform(KARATE), model.transform(KARATE)]:
        assert type(frame).__module__.startswith(library)
        assert list(frame.columns) == list(model.get_feature_names_out()) and frame.shape == (34, 3)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
@pytest.mark.parametrize("rows", [slice(200, 400), slice(200, 250), slice(199, None, -1)])
def test_a_pipeline_answers_for_the_rows_that_it_is_given(mode, rows):
    neighbours = KNeighborsTransformer(n_neighbors=15, mode=mode)
    clusters = make_pipeline(neighbours, kithmap.Cluster(3)).fit(POINTS[:200])
    assert adjusted_rand_score(clusters.predict(POINTS[rows]), BLOBS[rows]) > 0.9
    classes = make_pipeline(neighbours, kithmap.Embed(), LogisticRegression())
    assert classes.fit(POINTS[:200], BLOBS[:200]).score(POINTS[rows], BLOBS[rows]) > 0.95


def test_fitted_samples_keep_their_vectors_in_any_batch():
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=4), kithmap.Embed()).fit(POINTS)
    assert (pipeline.transform(POINTS[:100]) == pipeline[-1].embedding_[:100]).all()


def test_another_graphs_matrix_and_other_features_are_refused():
    model = kithmap.Cluster().fit(nx.to_scipy_sparse_array(KARATE))
    with pytest.raises(ValueError, match="seem to be other nodes"):
        model.predict(nx.to_scipy_sparse_array(nx.gnm_random_graph(34, 80, seed=0)))
    with pytest.raises(ValueError, match="two samples"):
        model.predict(nx.to_numpy_array(KARATE, dtype=int)[:2])
    with pytest.raises(ValueError, match="have 4 columns"):
        kithmap.Cluster().fit(features=POINTS).predict(features=POINTS[:, 1:])
