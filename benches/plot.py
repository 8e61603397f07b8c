"""Draws the training rates that `peers --json` saved."""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

TASKS = {"negative": "Negative sampling", "hierarchical": "Hierarchical softmax"}
OURS, THEIRS = "#0072b2", "#b0b0b0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rates", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    rows = [row for path in options.rates for row in json.loads(path.read_text())]
    graphs = list(dict.fromkeys(row["graph"] for row in rows))

    figure, panels = plt.subplots(
        len(TASKS), len(graphs), figsize=(8, 3.4), sharex=True, squeeze=False, layout="constrained"
    )
    for task, row_of_panels in zip(TASKS, panels, strict=True):
        for graph, panel in zip(graphs, row_of_panels, strict=True):
            # A later file overrules an earlier one.
            found = [row for row in rows if (row["task"], row["graph"]) == (task, graph)]
            per_tool = {row["tool"]: row for row in found}.values()
            bars = panel.barh(
                [row["tool"] for row in per_tool],
                [row["tokens_per_second"] / 1e6 for row in per_tool],
                color=[OURS if row["tool"] == "kithmap" else THEIRS for row in per_tool],
            )
            panel.bar_label(bars, fmt="%.2f", padding=3)
            panel.set_title(f"{TASKS[task]}, {graph}", loc="left", fontsize=10)
            panel.set_ylim(2.6, -0.6)
            panel.margins(x=0.12)
            panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Million tokens a second, on two CPU cores", fontsize=10)
    figure.savefig(options.output, dpi=110)


if __name__ == "__main__":
    main()
