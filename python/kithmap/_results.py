"""A model's results as a data frame, and as a picture."""

from importlib import import_module
from typing import Any

import numpy as np

from kithmap._arrays import Array

# The key names so many of the largest clusters, and so many have their numbers among the dots.
NAMED_CLUSTERS = 12
NUMBERED_CLUSTERS = 40
LONGEST_NAME = 45


def imported(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}.\nRun: pip install {package}") from error


def data_frame(ids: Array | None, columns: dict[str, Any], library: str) -> Any:
    """In a column of whole numbers, -1 is an empty cell."""
    if library not in ("pandas", "polars"):
        raise ValueError(f"library cannot be {library!r}.\nGive pandas or polars.")
    frames = imported(library, "to_frame")

    def series(cells: Any) -> Any:
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "i" and (cells < 0).any():
            filled = [None if number < 0 else number for number in cells.tolist()]
            return frames.Series(filled, dtype="Int64" if library == "pandas" else frames.Int64)
        return cells if library == "pandas" else frames.Series(cells, nan_to_null=True)

    first: dict[str, Any] = {}
    if ids is not None:
        # A column of polars holds one type.
        is_mixed = library == "polars" and ids.dtype == object
        first["id"] = list(map(str, ids)) if is_mixed else ids
    return frames.DataFrame(first | {name: series(cells) for name, cells in columns.items()})


def plot_nodes(
    axes: Any, places: Array, labels: Array, profiles: list[dict[str, Any]], colours: list[str]
) -> Any:
    if axes is None:
        pyplot = imported("matplotlib.pyplot", "plot")
        _, axes = pyplot.subplots(figsize=(10, 6), layout="constrained")
    matplotlib = imported("matplotlib", "plot")
    numbers = [profile["cluster"] for profile in profiles]
    palette = np.zeros((max(numbers) + 1, 4))
    palette[numbers] = imported("matplotlib.colors", "plot").to_rgba_array(colours)
    area = np.clip(30_000 / len(labels), 0.5, 40)
    axes.scatter(*places.T, area, palette[labels], linewidths=0, rasterized=len(labels) > 10_000)
    edge = imported("matplotlib.patheffects", "plot").withStroke(linewidth=3, foreground="white")
    for number in numbers[:NUMBERED_CLUSTERS]:
        members = places[labels == number]
        # The median itself can lie between two parts of a cluster.
        middle = members[np.abs(members - np.median(members, axis=0)).sum(axis=1).argmin()]
        axes.text(*middle, str(number), weight="bold", ha="center", path_effects=[edge])
    keys = []
    for profile, colour in zip(profiles[:NAMED_CLUSTERS], colours, strict=False):
        name = str(profile["name"])
        label = f"{profile['cluster']}  {name[:LONGEST_NAME]}{'…' * (len(name) > LONGEST_NAME)}"
        keys.append(matplotlib.lines.Line2D([], [], color=colour, marker="o", ls="", label=label))
    key = axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for text in key.get_texts():
        # Between two dollar signs, a name would be read as a formula.
        text.set_parse_math(False)
    axes.set_axis_off()
    return axes
