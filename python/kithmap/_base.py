"""What all estimators share: scikit-learn's conventions, and the call that fits."""

import dataclasses
import json
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from kithmap import _core
from kithmap._anndata import rows_of_cells
from kithmap._arrays import Array, integers_if_all_are, is_frame, objects
from kithmap._core import Fitted
from kithmap._gathering import Gathering, as_json
from kithmap._inputs import Matrices, gather, is_path
from kithmap._labelling import Labelling, labelling
from kithmap._neighbours import FittedRows, Neighbours, is_matrix
from kithmap._progress import Job
from kithmap._results import data_frame

Self = TypeVar("Self", bound="Estimator")
Names = str | Sequence[str]
# The least and the most clusters; or "auto", which leaves them to the engine or an earlier run.
K = tuple[int, int] | Literal["auto"]
Table = Literal["clusters", "cluster_links", "tree", "levels", "layout"]
LISTS = ["categorical", "numeric", "text", "ignore", "describe", "link_by", "layer_weight"]
READING = ["directed", "unweighted", "repeats", "label_column", "id_column", "layer_column"]
READING += ["source_column", "target_column", "weight_column", "feature_rows"]
READING += ["name_column", "two_mode", "negative", "format", "known_column", "distances"]


@cache
def not_fitted_error() -> type[Exception]:
    """scikit-learn's, where it is installed. It is looked for only now, as importing it is slow."""
    try:
        from sklearn.exceptions import NotFittedError
    except ImportError:
        return type("NotFittedError", (ValueError, AttributeError), {"__module__": "kithmap"})
    return cast(type[Exception], NotFittedError)


def plain(value: Any) -> Any:
    """For JSON, which knows no NumPy types."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    raise ValueError(f"no parameter takes {value!r}.")


def matrix_width(features: Any) -> int | None:
    """That of features whose columns have no names to be matched by."""
    return int(features.shape[1]) if is_matrix(features) else None


def names(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [f"{name}={weight}" for name, weight in value.items()]
    return [value] if isinstance(value, str) else [] if value is None else list(map(str, value))


def is_one_id(ids: Any) -> bool:
    """A tuple is one id, as in networkx."""
    return isinstance(ids, (str, bytes, tuple, frozenset)) or not np.iterable(ids)


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator:
    """The parameters are the command line's options; docs/python.md lists the exceptions."""

    dimensions: int = 128
    num_walks: int | None = None
    walk_length: int = 40
    window_size: int = 5
    negatives: int = 5
    epochs: int = 1
    p: float = 1.0
    q: float = 1.0
    objective: Literal["negative", "hierarchical"] | None = None
    directed: bool = False
    unweighted: bool = False
    repeats: Literal["once", "count"] = "once"
    negative: Literal["drop", "absolute"] | None = None
    two_mode: bool | None = None
    format: Literal["edges", "adjacency-list", "sif", "matrix", "metis", "baskets"] | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    layer_column: str | None = None
    layer_weight: Mapping[Any, float] | Names = ()
    distances: bool | None = None
    link_by: Names = ()
    id_column: str | None = None
    label_column: str | None = None
    name_column: str | None = None
    feature_rows: Literal["id", "order"] | None = None
    categorical: Names = ()
    numeric: Names = ()
    text: Names = ()
    ignore: Names = ()
    describe: Names = ()
    device: Literal["auto", "gpu", "software", "cpu", "reference"] = "auto"
    adapter: str | None = None
    random_state: int | np.random.RandomState | np.random.Generator | None = 0
    n_jobs: int | None = None
    verbose: bool | None = None

    _estimator_type: ClassVar[str | None] = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def set_params(self: Self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        vars(self).update(params)
        return self

    def _given(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, and so overrule an earlier run's."""
        usual = type(self)().get_params()
        return {k: v for k, v in self.get_params().items() if repr(v) != repr(usual[k])}

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in self._given().items())
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is passed on, and absolute paths tell of the machine and its user."""
        return vars(self) | ({"_paths": []} if "_paths" in vars(self) else {})

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        transforms = TransformerTags(["float32"]) if hasattr(self, "transform") else None
        # As scikit-learn's X, a matrix is the graph.
        inputs = InputTags(sparse=True, pairwise=True, positive_only=self.negative is None)
        return Tags(self._estimator_type, TargetTags(required=False), transforms, input_tags=inputs)

    def save(
        self, folder: str | os.PathLike[str], *, force: bool = False, export: Names = ()
    ) -> None:
        """Writes the folder that the command line would. `force` replaces an earlier run."""
        with self._job() as job:
            self._model().save(job, folder, force, names(export), self._paths, self._former_names)
        self._note_names()

    def to_frame(
        self, table: Table | None = None, library: Literal["pandas", "polars"] = "pandas"
    ) -> Any:
        """The CSV file of this name as a frame. By default "clusters", or of `Embed` "layout"."""
        self._model()
        known = get_args(Table) if self.run_["k"] else ["layout"]
        name = table or known[0]
        if name not in known:
            raise ValueError(f"table cannot be {name!r}.\nGive one of: {', '.join(known)}.")
        if not (columns := self._table(name)):
            raise ValueError(
                "this model has no levels.\n"
                "They come from fitting Cluster with its default method, and without n_clusters."
            )
        return data_frame(
            None if name in ("cluster_links", "tree") else self.ids_, columns, library
        )

    def _table(self, name: str) -> dict[str, Any]:
        with Job(self.n_jobs) as job:
            return dict(_core.table(self._model(), job, name))

    def _places(self) -> Array:
        return np.column_stack(list(self._table("layout").values()))

    def annotate(self, adata: Any, key: str = "kithmap") -> None:
        """Writes the results into an AnnData, under names that start or end with `key`."""
        self._model()
        self._annotate(adata, rows_of_cells(adata, self.ids_), key)

    def _annotate(self, adata: Any, rows: Array, key: str) -> None:
        adata.obsm[f"X_{key}"] = self.embedding_[rows]
        adata.obsm[f"X_{key}_layout"] = self._places()[rows]

    def similar(self, ids: Any, top: int = 10, *, together: bool = False) -> Array:
        """The `top` nodes most like each of `ids`, as records of `id`, `other` and `score`.

        `together` gives one list for all, each record with the one of `ids` that is most like it.
        """
        return self._pairs(self._find(ids), top, "together" if together else "similar")

    def suggest(self, ids: Any = None, top: int = 10) -> Array:
        """The `top` links that each of `ids`, or each node, is likeliest to lack; as `similar`."""
        self._model()
        rows = list(range(len(self.ids_))) if ids is None else self._find(ids)
        return self._pairs(rows, top, "suggest")

    def _find(self, ids: Any) -> list[int]:
        """The rows of one id, or of several. One that is not as it was given goes by its text."""
        if isinstance(ids, os.PathLike):
            with self._job() as job:
                return _core.listed_rows(self._model(), job, ids)
        fitted, asked = self._model(), [ids] if is_one_id(ids) else list(ids)
        try:
            wanted = set(asked)
        except TypeError:
            wanted = {None}
        # To Python, False is the id 0.
        if None in wanted or any(isinstance(id_, (bool, np.bool_)) for id_ in asked):
            raise ValueError("these are no ids.\nGive one id or a list; for a mask, `ids_[mask]`.")
        rows = {id_: row for row, id_ in enumerate(self.ids_.tolist()) if id_ in wanted}
        if others := [id_ for id_ in asked if id_ not in rows]:
            rows.update(zip(others, _core.find_rows(fitted, objects(others)), strict=True))
        return [rows[id_] for id_ in asked]

    def _pairs(self, rows: list[int], top: int, question: str) -> Array:
        if not isinstance(top, numbers.Integral) or not 0 < int(top) < 2**32:
            raise ValueError(f"top cannot be {top!r}.\nGive a whole number from 1 up.")
        with self._job() as job:
            fitted = self._model()
            nodes, others, scores = _core.pairs(fitted, job, rows, top, question)
        columns = {"id": self.ids_[nodes], "other": self.ids_[others], "score": scores}
        for field, of_rows in [("name", nodes), ("other_name", others)]:
            if (texts := fitted.names(of_rows.tolist())) is not None:
                columns[field] = objects(texts)
        pairs = np.empty(len(scores), [(field, cells.dtype) for field, cells in columns.items()])
        for field, cells in columns.items():
            pairs[field] = cells
        return pairs.view(np.recarray)

    def _note_names(self) -> None:
        """A name that this model once had may go from a folder: the user has replaced it here."""
        profiles = getattr(self, "profiles_", [])
        self._former_names: list[str] = [
            *{
                *getattr(self, "_former_names", []),
                *(" ".join(str(profile["name"]).split()) for profile in profiles),
            }
        ]

    def _job(self) -> Job:
        return Job(self.n_jobs, self.verbose)

    def _model(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise not_fitted_error()(f"this {type(self).__name__} is not fitted.\nCall fit first.")
        return self._fitted

    def _input(
        self,
        job: Job,
        earlier: Fitted | None,
        forget: Names,
        graph: Any,
        nodes: Any,
        features: Any,
        matrices: Matrices = (),
        *,
        known: Labelling | None = None,
    ) -> Gathering:
        options = {name: getattr(self, name, None) for name in READING}
        options |= {name: names(getattr(self, name)) for name in LISTS}
        options = json.loads(json.dumps(options, default=plain))
        if known is not None:
            forget = [*names(forget), "known"]
        if earlier is not None:
            inherited = earlier.inherit_reading(
                job, as_json(options), [*self._given()], names(forget)
            )
            # Here a frame's column can be named by a number.
            options = json.loads(inherited) | {
                name: options[name] for name in options.keys() & self._given()
            }
            if not is_path(graph) and self.format is None:
                options["format"] = None
        if known is not None:
            # The column is one of theirs.
            options["known_column"] = None
        given = gather(options, graph, nodes, features, matrices)
        if known is not None:
            given.gathered["known"] = known
        job.show("read", None, given.notes)
        return given

    def _newer_input(self, job: Job, graph: Any, nodes: Any, features: Any) -> Gathering:
        saved, width = self._model(), matrix_width(features)
        if None not in (width, self._feature_count) and width != self._feature_count:
            raise ValueError(
                f"the features have {width} columns, and the fitted ones had {self._feature_count}."
                "\nGive the same columns, in the same order."
            )
        return self._input(job, saved, (), graph, nodes, features)

    def _neighbours(self, graph: Any, nodes: Any, features: Any) -> Neighbours | None:
        """The links of `graph`, if its rows are samples and its columns the fitted nodes."""
        self._model()
        is_alone = nodes is features is None and is_matrix(graph)
        return self._rows.neighbours(graph) if self._rows and is_alone else None

    def _seed(self) -> Any:
        state = self.random_state
        if isinstance(state, numbers.Integral) and 0 <= int(state) < 2**64:
            return state
        if state is None or isinstance(state, (np.random.RandomState, np.random.Generator)):
            return int.from_bytes((np.random if state is None else state).bytes(4), "little")
        raise ValueError(f"random_state cannot be {state!r}.\nGive a whole number from 0 up.")

    def _settings(self) -> dict[str, Any]:
        settings = {name: value for name, value in self.get_params().items() if value is not None}
        for name in ["random_state", "n_clusters", *READING, *LISTS]:
            settings.pop(name, None)
        for name, value in settings.items():
            if isinstance(value, (float, np.floating)) and not np.isfinite(value):
                raise ValueError(f"{name} cannot be {value}.\nGive a finite number.")
        return settings | {"seed": self._seed()}

    def _fit(
        self,
        inputs: tuple[Any, ...],
        previous: Any,
        forget: Names,
        k: K | None = None,
        known: Labelling | None = None,
    ) -> None:
        with self._job() as job:
            partition = None
            if isinstance(previous, Estimator):
                previous = previous._model()
            elif k is not None and is_partition(previous):
                partition, previous = labelling(previous, "previous"), None
            elif previous is not None:
                previous = open_run(previous, job)
            settings = json.dumps(self._settings(), default=plain)
            given = self._input(job, previous, forget, *inputs, known=known)
            if partition is not None:
                given.gathered["partition"] = partition
            earlier = previous and (previous, [*self._given()], names(forget))
            fitted, origins = Fitted.fit(
                job, given.gathered, settings, k, earlier, given.has_integer_ids
            )
        self._take(fitted, given.node_ids(origins, fitted), job.notes)
        self._remember(given, inputs[0], inputs[2])

    def _remember(self, given: Gathering | None, graph: Any = None, features: Any = None) -> None:
        # The files that were read, which `save` must not replace.
        self._paths: list[str] = given.paths if given else []
        self._former_names = []
        self._note_names()
        self._feature_count: int | None = matrix_width(features)
        is_graph = given and given.gathered.get("is_matrix") and is_matrix(graph)
        self._rows: FittedRows | None = FittedRows(graph) if is_graph else None
        vars(self).pop("n_features_in_", None)
        if is_graph:
            self.n_features_in_: int = graph.shape[1]

    def _take(self, fitted: Fitted, ids: Array, notes: list[str]) -> None:
        self._fitted = fitted
        self.ids_: Array = integers_if_all_are(ids)
        self.embedding_: NDArray[np.float32] = fitted.embedding()
        sides = [objects(column) for column in fitted.sides() or []]
        self.sides_: NDArray[np.object_] | None = sides[0] if sides else None
        self.side_ids_: NDArray[np.object_] | None = sides[1] if sides else None
        self.run_: dict[str, Any] = json.loads(fitted.record())
        self.notes_: list[str] = notes


def refuse_table(y: Any) -> None:
    if is_path(y) or is_frame(y) and len(y.columns) > 1:
        raise ValueError(
            "the second argument is scikit-learn's y, which is ignored.\nGive a table as nodes=."
        )


def is_partition(previous: Any) -> bool:
    """Whether it is another tool's clusters, and no saved run."""
    return Fitted.is_other_file(previous) if is_path(previous) else bool(np.iterable(previous))


def open_run(folder: Any, job: Job) -> Fitted:
    if not is_path(folder):
        raise ValueError(f"a saved run is a path, not {folder!r}.")
    os.stat(folder)
    return Fitted.load(job, folder)
