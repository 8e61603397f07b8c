"""The three estimators."""

import copy
import html
import json
import numbers
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from kithmap import _core
from kithmap._anndata import categories
from kithmap._arrays import Array, objects
from kithmap._base import Estimator, K, Names, is_one_id, names, open_run, plain, refuse_table
from kithmap._core import Fitted
from kithmap._labelling import Labelling, as_values, class_values, labelling
from kithmap._plot import plot_nodes
from kithmap._progress import Job

Self = TypeVar("Self", bound="Clusterer")
ClusterCount = int | tuple[int, int] | range | None


def k_range(n_clusters: Any) -> K:
    if n_clusters is None:
        return "auto"
    ends = n_clusters
    if isinstance(ends, range) and ends.step == 1:
        ends = (ends.start, ends.stop - 1)
    ends = ends if isinstance(ends, (tuple, list)) else (ends, ends)
    if len(ends) != 2 or not all(
        isinstance(end, numbers.Integral) and 0 < int(end) < 2**32 for end in ends
    ):
        raise ValueError(
            f"n_clusters cannot be {n_clusters!r}.\n"
            "Give a whole number from 1 up, the least and the most, or None."
        )
    return int(ends[0]), int(ends[1])


def whole_number(name: str, number: Any) -> int | None:
    if number is None:
        return None
    if not isinstance(number, numbers.Integral) or not 0 <= int(number) < 2**32:
        raise ValueError(f"{name} cannot be {number!r}.\nGive a whole number from 0 up.")
    return int(number)


def merge_lists(merge: Any) -> list[list[Any]]:
    """From one list of cluster numbers, or a list of such."""
    lists = [] if merge is None else list(merge) if np.iterable(merge) else [merge]
    if lists and not all(map(np.iterable, lists)):
        lists = [lists]
    return [[whole_number("merge", number) for number in group] for group in lists]


def cut_parameters(run: dict[str, Any]) -> dict[str, Any]:
    """What a run's clusters were asked to be, as an estimator's parameters."""
    least, most = run["k_range"] or (None, None)
    sizes = {name: run["settings"][name] for name in ["min_size", "max_size"]}
    scale = {"resolution": run["settings"].get("resolution")}
    return sizes | scale | {"n_clusters": least if least == most else (least, most)}


@dataclass(kw_only=True, eq=False, repr=False)
class Embed(Estimator):
    """Gives each node a vector. `method="deepwalk"` with `p` and `q` is node2vec.

    After `fit`: `embedding_` has a row for each of `ids_`.
    """

    method: Literal["fused", "aa-cluster", "deepwalk"] = "fused"
    attribute_weight: float | None = None
    hops: int = 1

    def fit(
        self,
        graph: Any = None,
        y: Any = None,
        *,
        nodes: Any = None,
        features: Any = None,
        previous: Any = None,
        forget: Names = (),
    ) -> "Embed":
        """`y` is ignored. `previous`, a model or a run's folder, lends its options and space."""
        refuse_table(y)
        self._fit((graph, nodes, features), previous, forget)
        return self

    def fit_transform(self, graph: Any = None, y: Any = None, **inputs: Any) -> Any:
        self.fit(graph, y, **inputs)
        return self._as_output(self.embedding_.copy(), self.ids_)

    def transform(self, graph: Any = None, *, nodes: Any = None, features: Any = None) -> Any:
        """The vectors of a graph's nodes, in its order. All must have been in the fitted graph."""
        if neighbours := self._neighbours(graph, nodes, features):
            return self._as_output(neighbours.mean(self.embedding_), None)
        with self._job() as job:
            rows = self._model().rows_of(
                job, self._newer_input(job, graph, nodes, features).gathered
            )
        return self._as_output(self.embedding_[rows], self.ids_[rows])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        self._model()
        return objects(f"embed{number}" for number in range(self.embedding_.shape[1]))

    def set_output(self, *, transform: str | None = None) -> "Embed":
        """`transform` is "pandas", "polars", or "default" for an array."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(f"transform cannot be {transform!r}.\nGive pandas, polars or default.")
        if transform is not None:
            # scikit-learn's `clone` copies it under this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def _as_output(self, vectors: NDArray[np.float32], ids: Array | None) -> Any:
        sklearn = sys.modules.get("sklearn")
        usual = sklearn.get_config().get("transform_output") if sklearn else None
        library = getattr(self, "_sklearn_output_config", {}).get("transform", usual)
        if library == "pandas":
            return import_module(library).DataFrame(vectors, ids, self.get_feature_names_out())
        if library == "polars":
            columns = self.get_feature_names_out().tolist()
            return import_module(library).DataFrame(vectors, columns, orient="row")
        return vectors


@dataclass(eq=False, repr=False)
class Clusterer(Estimator):
    n_clusters: ClusterCount = None

    _estimator_type: ClassVar[str | None] = "clusterer"

    def _model(self) -> Fitted:
        """With the names in `profiles_`, which the user may have edited."""
        fitted = super()._model()
        names = [(row["cluster"], str(row["name"])) for row in self.profiles_ if row["name"]]
        return fitted if names == self._names else fitted.renamed(names)

    def _take(self, fitted: Fitted, ids: Array, notes: list[str]) -> None:
        super()._take(fitted, ids, notes)
        self.labels_: NDArray[np.int64] = fitted.labels()
        self.confidences_: NDArray[np.float32] = fitted.confidences()
        self.runners_up_: NDArray[np.int64] = fitted.runners_up()
        self.outlier_scores_: NDArray[np.float32] = fitted.outliers()
        values: dict[Any, Any] = getattr(self, "_class_values", {})
        classes = fitted.classes()
        self.classes_: NDArray[np.object_] | None = (
            None if classes is None else as_values(classes, values)
        )
        self.n_clusters_: int = self.run_["k"]
        self.levels_: NDArray[np.int64] | None = fitted.levels()
        self.structure_: str | None = self.run_["structure"]
        self.metrics_: dict[str, Any] = self.run_["metrics"]
        self.profiles_: list[dict[str, Any]] = self.run_.pop("profiles")
        self._names: list[tuple[int, str]] = [
            (profile["cluster"], profile["name"]) for profile in self.profiles_
        ]
        given = dict(zip(fitted.ids(), ids.tolist(), strict=True))
        for profile in self.profiles_:
            profile["medoid"] = given[profile["medoid"]]
            profile["typical"] = [given[text] for text in profile["typical"]]

    def assign(self: Self, graph: Any = None, *, nodes: Any = None, features: Any = None) -> Self:
        """The model of a newer graph, without training: known nodes keep their clusters."""
        with self._job() as job:
            saved, given = self._model(), self._newer_input(job, graph, nodes, features)
            fitted, origins = saved.assign(job, given.gathered)
        newer = copy.copy(self)
        newer._take(fitted, given.node_ids(origins, fitted), job.notes)
        newer._remember(given, graph, features)
        newer._paths += self._paths
        return newer

    def predict(
        self, graph: Any = None, *, nodes: Any = None, features: Any = None
    ) -> NDArray[np.int64]:
        """The clusters of a newer graph's nodes, in its order: the `labels_` of `assign`."""
        if neighbours := self._neighbours(graph, nodes, features):
            return neighbours.vote(self.labels_)
        return self.assign(graph, nodes=nodes, features=features).labels_

    def recluster(
        self: Self,
        n_clusters: ClusterCount = None,
        *,
        resolution: float | None = None,
        level: int | None = None,
        within: int | None = None,
        merge: Sequence[int] | Sequence[Sequence[int]] | None = None,
        known: Any = None,
        min_size: int | None = None,
        max_size: int | None = None,
    ) -> Self:
        """This model, cut again. Nothing is trained.

        A `resolution` above 1 gives finer clusters. `level` takes a column of `levels_`.
        `within` divides one cluster, and `merge` joins some; both keep the others.
        `known` is as in `fit`.
        """
        sizes = json.dumps({"min_size": min_size, "max_size": max_size}, default=plain)
        picks = whole_number("level", level), whole_number("within", within), merge_lists(merge)
        other = copy.copy(self)
        classes = None if known is None else other._learn(known)
        with self._job() as job:
            fitted = self._model().recluster(
                job, k_range(n_clusters), sizes, picks, resolution, classes
            )
            other._take(fitted, self.ids_, job.notes)
        asked = cut_parameters(other.run_)
        return other.set_params(**{name: asked[name] for name in asked.keys() & self.get_params()})

    def _learn(self, known: Any, column: Any = None) -> Labelling:
        classes = labelling(known, "known", column)
        self._class_values: dict[str, Any] = class_values(classes)
        return classes

    def explain(self, ids: Any) -> Any:
        """Why a node is in its cluster, as a dictionary. A list of ids gives a list."""
        rows = self._find(ids)
        with self._job() as job:
            found = json.loads(_core.explain(self._model(), job, rows))
        for explanation, given in zip(found, self.ids_[rows].tolist(), strict=True):
            explanation["id"] = given
        return found[0] if is_one_id(ids) else found

    def plot(self, ax: Any = None) -> Any:
        """Draws the nodes with matplotlib, as the report does. Returns the axes."""
        return plot_nodes(ax, self._places(), self.labels_, self.profiles_, self._colours())

    def _colours(self) -> list[str]:
        with Job(self.n_jobs) as job:
            return _core.colours(self._model(), job)

    def _annotate(self, adata: Any, rows: Array, key: str) -> None:
        super()._annotate(adata, rows, key)
        # An earlier model may have had more levels.
        for column in adata.obs.columns:
            if re.fullmatch(rf"{re.escape(key)}_level_\d+", str(column)):
                del adata.obs[column]
        adata.obs[key] = categories(self.labels_[rows])
        numbers = [str(profile["cluster"]) for profile in self.profiles_]
        name_of = dict(zip(numbers, (str(row["name"]) for row in self.profiles_), strict=True))
        adata.obs[f"{key}_name"] = adata.obs[key].map(name_of).astype("category")
        adata.obs[f"{key}_confidence"] = self.confidences_[rows]
        for level, clusters in enumerate([] if self.levels_ is None else self.levels_.T):
            adata.obs[f"{key}_level_{level}"] = categories(clusters[rows])
        colour_of = dict(zip(numbers, self._colours(), strict=True))
        adata.uns[f"{key}_colors"] = [colour_of[number] for number in adata.obs[key].cat.categories]

    def report(self) -> str:
        """The text of `report.html`."""
        with Job(self.n_jobs) as job:
            return self._model().report(job) or ""

    def _repr_html_(self) -> str | None:
        if not self.__sklearn_is_fitted__():
            return None
        # Without a base, the page's own links would lead to the notebook's address.
        page = html.escape(self.report().replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = "width:100%;height:720px;border:0;background:#fff"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


@dataclass(kw_only=True, eq=False, repr=False)
class Cluster(Clusterer):
    """Finds clusters that are well linked and alike inside.

    `n_clusters` is a number, the least and the most to choose from, or None to have it found.
    A `resolution` above 1 then gives finer clusters, and one below 1 coarser ones.
    After `fit`: `labels_`, `confidences_`, `levels_` and `embedding_` have an entry for each of
    `ids_`, and `profiles_` one for each cluster.
    """

    method: Literal["fused", "aa-cluster", "deepwalk", "sa-cluster", "bagc", "leiden"] = "fused"
    resolution: float | None = None
    attribute_weight: float | None = None
    clusterer: Literal["kmeans", "kmedoids"] | None = None
    min_size: int | None = None
    max_size: int | None = None
    hops: int = 1
    known_column: str | None = None

    def fit(
        self,
        graph: Any = None,
        y: Any = None,
        *,
        nodes: Any = None,
        features: Any = None,
        known: Any = None,
        previous: Any = None,
        forget: Names = (),
    ) -> "Cluster":
        """`y` is ignored. `previous`, a model or a run's folder, lends its options and names.

        `known` has the classes of a few nodes, by id, and `classes_` then has every node's.
        `previous` can be another tool's clusters, in the same form.
        """
        refuse_table(y)
        self._class_values = getattr(previous, "_class_values", {})
        classes = None if known is None else self._learn(known, self.known_column)
        self._fit((graph, nodes, features), previous, forget, k_range(self.n_clusters), classes)
        return self

    def fit_predict(self, graph: Any = None, y: Any = None, **inputs: Any) -> NDArray[np.int64]:
        return self.fit(graph, y, **inputs).labels_.copy()


@dataclass(kw_only=True, eq=False, repr=False)
class Map(Clusterer):
    """A multiple-kernel self-organising map. It has the results of `Cluster`, and `units_`."""

    grid: tuple[int, int] | str | None = None
    topology: Literal["square", "hexagonal"] = "square"
    schedule: Literal["narrowing", "sombrero"] = "narrowing"
    form: Literal["exact", "batch"] | None = None
    steps: int | None = None
    graph_view: Literal["spectral", "commute", "hops", "walks", "none"] = "spectral"
    rank: int = 16
    views: Names = ()
    view_weights: Literal["softmax", "equal", "reduced-gradient"] | Sequence[float] = "softmax"

    def fit(
        self,
        graph: Any = None,
        y: Any = None,
        *,
        nodes: Any = None,
        features: Any = None,
        kernels: Any = (),
        dissimilarities: Any = (),
        previous: Any = None,
        forget: Names = (),
    ) -> "Map":
        """As `Cluster.fit`. `kernels` and `dissimilarities` are each a square matrix, or a list."""
        refuse_table(y)
        matrices = [
            (matrix, is_kernel)
            for given, is_kernel in [(kernels, True), (dissimilarities, False)]
            for matrix in (given if isinstance(given, (list, tuple)) else [given])
        ]
        self._fit((graph, nodes, features, matrices), previous, forget, k_range(self.n_clusters))
        return self

    def fit_predict(self, graph: Any = None, y: Any = None, **inputs: Any) -> NDArray[np.int64]:
        return self.fit(graph, y, **inputs).labels_.copy()

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings() | {"method": "som", "views": names(self.views)}
        if isinstance(self.grid, str) and (sides := re.fullmatch(r"(\d+)x(\d+)", self.grid)):
            settings["grid"] = [int(side) for side in sides.groups()]
        if not isinstance(self.view_weights, str):
            settings["view_weights"] = {"fixed": self.view_weights}
        return settings

    def _take(self, fitted: Fitted, ids: Array, notes: list[str]) -> None:
        super()._take(fitted, ids, notes)
        self.units_: NDArray[np.int64] = fitted.units()


def load(folder: str | os.PathLike[str]) -> Cluster | Embed | Map:
    """Opens a run that `save` or the command line wrote, with the names in its `profiles.csv`."""
    with Job() as job:
        fitted = open_run(folder, job)
    run = json.loads(fitted.record())
    settings = run["settings"] | (run["settings"].get("map") or {})
    settings |= {name: () if value == [] else value for name, value in run["reading"].items()}
    model = Embed() if run["k"] is None else Map() if settings["method"] == "som" else Cluster()
    if isinstance(settings.get("view_weights"), dict):
        settings["view_weights"] = settings["view_weights"]["fixed"]
    settings["random_state"] = settings["seed"]
    if run["budgeted"]:
        settings["num_walks"] = None
    settings |= cut_parameters(run)
    model.set_params(
        **{name: settings[name] for name in model.get_params().keys() & settings.keys()}
    )
    model._take(
        fitted, objects(map(int if run["has_integer_ids"] else str, fitted.ids())), job.notes
    )
    model._remember(None)
    return model
