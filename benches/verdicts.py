"""The verdict on generated inputs of every kind and size: with obvious groups, and with none."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from program import kithmap, print_header, print_row

Random = np.random.Generator
# Each takes every node's group, and gives the tables `edges` or `nodes`. One group is no groups.
Maker = Callable[[Random, Any], dict[str, Any]]
SIZES = [30, 40, 60, 100, 150, 300, 600, 1000, 2000, 5000, 10_000, 20_000]
LARGEST = [50_000, 200_000]


def partners(random: Random, groups: Any, starts: Any, noise: float) -> Any:
    """For each start, a node of its group, or with the chance `noise` any node."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    firsts = np.cumsum(sizes) - sizes
    inside = order[firsts[groups[starts]] + random.integers(sizes[groups[starts]])]
    anywhere = random.integers(len(groups), size=len(starts))
    return np.where(random.random(len(starts)) < noise, anywhere, inside)


def graph(random: Random, groups: Any) -> dict[str, Any]:
    starts = np.repeat(np.arange(len(groups)), random.integers(4 if groups.any() else 2, 9))
    ends = partners(random, groups, starts, random.uniform(0.02, 0.15))
    return {"edges": pd.DataFrame({"source": starts, "target": ends})}


def graph_with_hubs(random: Random, groups: Any) -> dict[str, Any]:
    count = len(groups)
    hubs, others = np.nonzero(random.random((1 + min(count // 100, 6), count)) < random.random())
    spokes = pd.DataFrame({"source": count + hubs, "target": others})
    return {"edges": pd.concat([graph(random, groups)["edges"], spokes])}


def skewed_graph(random: Random, groups: Any) -> dict[str, Any]:
    """Its degrees follow a power law, and its weights are log-normal."""
    degrees = np.minimum(4 * (1 + random.pareto(2, len(groups))), len(groups) / 4).astype(int)
    starts = np.repeat(np.arange(len(groups)), degrees)
    ends = starts[partners(random, groups[starts], np.arange(len(starts)), 0.08)]
    weights = random.lognormal(size=len(starts))
    return {"edges": pd.DataFrame({"source": starts, "target": ends, "weight": weights})}


def two_mode(random: Random, groups: Any) -> dict[str, Any]:
    items = groups[: max(len(groups) // 3, 24)]
    starts = np.repeat(np.arange(len(groups)), random.integers(5, 12))
    both = np.concatenate([items, groups])
    bought = np.empty_like(starts)
    for group in np.unique(both):
        buyers = groups[starts] == group
        bought[buyers] = random.choice(np.flatnonzero(items == group), buyers.sum())
    bought = np.where(random.random(len(starts)) < 0.1, random.permutation(bought), bought)
    ends = {"customer": np.char.add("c", starts.astype(str))}
    return {"edges": pd.DataFrame(ends | {"product": np.char.add("p", bought.astype(str))})}


def measurements(random: Random, groups: Any, noise: Callable[[Any], Any]) -> dict[str, Any]:
    """Clouds whose centres are 10 to 20 standard deviations apart, in columns of any unit."""
    width = random.choice([1, 2, 3, 5, 10, 20, 50])
    centres = random.normal(size=(groups.max() + 1, width))
    centres[:, 0] = random.permutation(len(centres))
    rows = random.uniform(10, 20) * centres[groups] + noise((len(groups), width))
    units = 10.0 ** random.integers(-2, 4, width)
    return {"nodes": pd.DataFrame(rows * units).add_prefix("x")}


def gaussians(random: Random, groups: Any) -> dict[str, Any]:
    def correlated(shape: tuple[int, int]) -> Any:
        mixing = random.normal(size=(shape[1], shape[1])) * random.random((shape[1], 1)) ** 2
        return random.normal(size=shape) @ (mixing / np.linalg.norm(mixing, axis=0))

    return measurements(random, groups, correlated)


def uniform_clouds(random: Random, groups: Any) -> dict[str, Any]:
    return measurements(random, groups, lambda shape: random.uniform(-1.7, 1.7, shape))


def categories(random: Random, groups: Any) -> dict[str, Any]:
    shape, values = (len(groups), random.integers(5, 12)), max(groups.max() + 1, 3)
    is_noise = random.random(shape) < (0.12 if groups.any() else 1)
    codes = np.where(is_noise, random.integers(values, size=shape), groups[:, None])
    return {"nodes": pd.DataFrame(np.char.add("v", codes.astype(str))).add_prefix("c")}


def texts(random: Random, groups: Any) -> dict[str, Any]:
    """Each topic has its own words, beside those of all. A word's frequency falls with its rank."""
    size = int(np.clip(len(groups) / 10, 12, 400))
    shape, shares = (len(groups), random.integers(8, 25)), 1 / np.arange(3, size + 3)
    topics = np.where(random.random(shape) < 0.3, groups.max() + 1, groups[:, None])
    numbers = topics * size + random.choice(size, shape, p=shares / shares.sum())
    letters = random.choice(list("bcdfgklmnprtvz"), (numbers.max() + 1, 3))
    words = np.array([f"{a}a{b}o{c}ux" for a, b, c in letters])
    return {"nodes": pd.DataFrame({"text": [" ".join(row) for row in words[numbers]]})}


def graph_with_columns(random: Random, groups: Any) -> dict[str, Any]:
    return graph(random, groups) | random.choice([categories, gaussians])(random, groups)


def graph_with_texts(random: Random, groups: Any) -> dict[str, Any]:
    return graph(random, groups) | texts(random, groups)


MAKERS: list[Maker] = [
    *[graph, graph_with_hubs, skewed_graph, two_mode],
    *[gaussians, uniform_clouds, categories, texts, graph_with_columns, graph_with_texts],
]


def write(folder: Path, maker: Maker, size: int, has_groups: bool, seed: int) -> list[object]:
    """Returns the arguments that name the files."""
    random = np.random.default_rng([seed, size, MAKERS.index(maker), has_groups])
    count = random.integers(2, min(size // 15, 12) + 1) if has_groups else 1
    shares = random.uniform(1, 3, count)
    groups = random.choice(count, size, p=shares / shares.sum())
    groups[: 8 * count] = np.arange(8 * count) % count
    tables = maker(random, groups)
    arguments: list[object] = []
    if "edges" in tables:
        tables["edges"].to_csv(folder / "edges.csv", index=False)
        arguments.append(folder / "edges.csv")
    if "nodes" in tables:
        tables["nodes"].to_csv(folder / "nodes.csv", index_label="id", float_format="%.6g")
        arguments += ["--nodes", folder / "nodes.csv"]
    labels = pd.DataFrame({"label": groups})
    labels.index = ("c" if maker is two_mode else "") + labels.index.astype(str)
    labels.to_csv(folder / "labels.csv", index_label="id")
    return [*arguments, "--labels", folder / "labels.csv"] if has_groups else arguments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="another gives other inputs")
    seed = parser.parse_args().seed
    cases = [(size, 2 * seed + again) for size in SIZES for again in range(2)]
    cases += [(size, 2 * seed) for size in LARGEST]
    verdicts, rows = ["clear", "weak", "none"], []
    with tempfile.TemporaryDirectory() as scratch:
        for has_groups in [True, False]:
            print_header("With groups" if has_groups else "Without", *verdicts, "Mean ARI")
            for maker in MAKERS:
                for size, case_seed in cases:
                    files = write(Path(scratch), maker, size, has_groups, case_seed)
                    run = kithmap(Path(scratch) / "run", "cluster", *files)
                    rows.append((has_groups, maker, run["structure"], run["metrics"].get("ari")))
                summarise(maker.__name__.replace("_", " "), rows[-len(cases) :], verdicts)
            summarise("All", [row for row in rows if row[0] == has_groups], verdicts)


def summarise(title: str, rows: list[Any], verdicts: list[str]) -> None:
    has_groups, _, found, aris = zip(*rows, strict=True)
    print_row([title, *map(found.count, verdicts), f"{np.mean(aris):.3f}" if has_groups[0] else ""])


if __name__ == "__main__":
    main()
