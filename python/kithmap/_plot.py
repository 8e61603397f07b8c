"""A model's nodes as a picture."""

from typing import Any

import numpy as np

from kithmap._arrays import Array
from kithmap._results import imported

# The key names so many of the largest clusters, and so many have their numbers among the dots.
NAMED_CLUSTERS = 12
NUMBERED_CLUSTERS = 40
LONGEST_NAME = 45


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
