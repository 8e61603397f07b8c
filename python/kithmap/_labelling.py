"""The classes of some nodes, in any form that Python users have them."""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from kithmap import _core
from kithmap._arrays import Array, cells, column_names, find, is_frame, objects
from kithmap._frames import Frame
from kithmap._inputs import as_frame, is_path

# A file and its column; ids and their classes; or a class for each node, in their order.
Labelling = tuple[Any, str | None] | tuple[Array, Array] | Array


def labelling(given: Any, what: str, column: Any = None) -> Labelling:
    """`column` names that of the classes, in a file or a frame."""
    given = as_frame(given)
    if is_path(given):
        return os.fspath(given), None if column is None else str(column)
    if is_frame(given):
        return of_frame(given, what, column)
    if isinstance(given, Mapping):
        return objects(given.keys()), objects(given.values())
    if hasattr(given, "loc"):
        return cells(given.index), cells(given)
    classes = objects(given) if isinstance(given, (list, tuple)) else cells(given)
    if classes.ndim != 1 or any(np.ndim(cell) for cell in classes[:1]):
        raise ValueError(
            f"{what} cannot be read.\nGive a dictionary of id and class, a series, or a frame."
        )
    return classes


def of_frame(frame: Any, what: str, column: Any) -> tuple[Array, Array]:
    labels = column_names(frame)
    wanted = ["class", "label"] if what == "known" else ["cluster", "community", "label"]
    named = (find(labels, name) for name in (wanted if column is None else [column]))
    last = labels[-1] if 0 < len(labels) <= 2 and column is None else None
    of_classes = next((label for label in named if label is not None), last)
    others = [label for label in labels if label != of_classes]
    of_ids = _core.id_column(list(map(str, others)), None)
    if of_ids is None and len(others) == 1 and Frame(frame).index is None:
        of_ids = 0
    if of_classes is None or of_ids is None and not hasattr(frame, "loc"):
        raise ValueError(f"{what} has the columns {labels}.\nGive two: id and class.")
    return cells(frame.index if of_ids is None else frame[others[of_ids]]), cells(frame[of_classes])


def as_values(texts: list[str | None], given: dict[Any, Any]) -> Array:
    """Each node's class as the user gave it; or else as a whole number, if all are."""
    distinct = {text for text in texts if text is not None}
    if not given and all(re.fullmatch(r"0|-?[1-9]\d*", text) for text in distinct):
        given = {text: int(text) for text in distinct}
    return objects(given.get(text, text) for text in texts)


def class_values(given: Labelling | None) -> dict[str, Any]:
    """Each class as the user gave it, by its text."""
    classes = given[1] if isinstance(given, tuple) else given
    if not isinstance(classes, np.ndarray):
        return {}
    return dict(zip(_core.id_texts(classes), classes.tolist(), strict=True))
