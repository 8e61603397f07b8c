"""How well `assign` places held-out nodes, how steady `--previous` is, and `recluster`'s time."""

import argparse
import csv
import gzip
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from program import generate, kithmap, print_header, print_row, run


def rows(path: Path) -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return list(csv.reader(file))


def files(folder: Path) -> list[object]:
    features = [part for path in folder.glob("features.csv*") for part in ("--features", path)]
    return [folder / "edges.csv", "--nodes", folder / "nodes.csv", *features]


def copy_without(folder: Path, held: set[str], target: Path) -> Path:
    target.mkdir(exist_ok=True)
    for path in [folder / "edges.csv", folder / "nodes.csv", *folder.glob("features.csv*")]:
        ids = 2 if path.name == "edges.csv" else 1
        with open(target / path.name.removesuffix(".gz"), "w", newline="") as file:
            csv.writer(file).writerows(row for row in rows(path) if held.isdisjoint(row[:ids]))
    return target


def purities(folder: Path, seed: int, scratch: Path) -> tuple[float, float]:
    """The shares of trained and of new nodes that have their cluster's commonest trained label."""
    labels = {node: label for node, label in rows(folder / "labels.csv")[1:]}
    held = set(random.Random(seed).sample(sorted(labels), len(labels) // 10))
    earlier = copy_without(folder, held, scratch / folder.name)
    k = len(set(labels.values()))
    kithmap(scratch / "run", "cluster", *files(earlier), "-k", k, "--seed", seed)
    kithmap(scratch / "newer", "assign", scratch / "run", *files(folder))
    clusters = {row[0]: row[1] for row in rows(scratch / "newer/clusters.csv")}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for node in labels.keys() - held:
        counts[clusters[node]][labels[node]] += 1
    commonest = {cluster: tally.most_common(1)[0][0] for cluster, tally in counts.items()}
    trained, new = (
        mean(labels[node] == commonest.get(clusters[node]) for node in nodes)
        for nodes in (labels.keys() - held, held)
    )
    return trained, new


def time_recluster(name: str, folder: Path, job: str, scratch: Path) -> None:
    training, _ = run(*job.split(), *files(folder), "-k", 10, "-o", scratch / "run", "--force")
    again, _ = run("recluster", scratch / "run", "-k", 8, "-o", scratch / "again", "--force")
    print_row([name, f"`{job}`", f"{training:.2f}", f"{again:.2f}", f"{again / training:.0%}"])


def moved_share(folder: Path, scratch: Path, options: list[str]) -> float:
    kithmap(scratch / "run", "cluster", *files(folder), *options)
    job = ["cluster", *files(folder), "--seed", 1, "--previous", scratch / "run"]
    record = kithmap(scratch / "next", *job)
    return float(record["changes"]["moved_nodes"] / record["nodes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of graphs")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        print_header("Set", "Purity of the trained nodes", "Of the new ones")
        for name in ["cora", "citeseer", "amazon-photo"]:
            runs = [purities(options.data / name, seed, scratch) for seed in range(options.seeds)]
            print_row([name, *(f"{mean(figures):.3f}" for figures in zip(*runs, strict=True))])
        print_header("Set", "Moved without `-k`", "With `-k 10`")
        for name in ["cora", "air-routes", "amazon-photo", "dblp10k"]:
            shares = [moved_share(options.data / name, scratch, k) for k in ([], ["-k", "10"])]
            print_row([name, *(f"{share:.1%}" for share in shares)])
        print_header("Graph", "First run", "Its seconds", "`recluster`", "Share")
        for name in ["cora", "air-routes", "amazon-photo", "dblp10k"]:
            time_recluster(name, options.data / name, "cluster", scratch)
        large = generate(scratch / "graph", 100_000, 500_000, 10)
        for job in ["cluster", "cluster --method aa-cluster", "map"]:
            time_recluster("100,000 nodes", large, job, scratch)


if __name__ == "__main__":
    main()
