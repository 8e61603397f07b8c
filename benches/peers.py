"""Times DeepWalk in kithmap and its peers, in one run, with the quality of each embedding.

A tenth of the edges is held out for the link AUC. Each peer is installed from PyPI into an
environment of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from graphs import Graph, Vectors, hold_out, kmeans_nmi, link_auc, load
from program import BINARY, ROOT, generate, kithmap, print_header, print_row, vectors_by_id

PEERS = ["gensim", "ensmallen", "pecanpy"]
TASKS = ["negative", "hierarchical", "walks"]


@dataclass(frozen=True)
class Trial:
    """One graph and seed."""

    options: argparse.Namespace
    scratch: Path
    edges: Path
    seed: int

    def kithmap(self, task: str) -> tuple[float, Vectors | None]:
        """Tokens a second of the whole stage: counting, walks and training."""
        common = ["--threads", self.options.threads, "--num-walks", self.options.walks]
        common += ["--seed", self.seed, "--device", "cpu", *self.options.kithmap.split()]
        if task == "walks":
            command = [BINARY, "bench", self.edges, "--only", "walks", "--json", "-q", *common]
            report = json.loads(subprocess.check_output(list(map(str, command))))
            return report["devices"][0]["timings"][0]["tokens_per_second"], None
        folder = self.scratch / "run"
        job = ["embed", self.edges, "--method", "deepwalk", "--objective", task]
        record = kithmap(folder, *job, *common)
        return record["tokens"] / record["seconds"]["embed"], vectors_by_id(folder)

    def peer(self, name: str, task: str) -> tuple[float, Vectors | None]:
        settings = {"objective": task, "seed": self.seed}
        settings |= {key: getattr(self.options, key) for key in ("walks", "threads", "share")}
        output = self.scratch / "vectors.npy"
        output.unlink(missing_ok=True)
        command = [
            python_for(name.split()[0]),
            ROOT / "benches/peer_runner.py",
            name,
            self.edges,
            output,
        ]
        threads = dict.fromkeys(["RAYON_NUM_THREADS", "NUMBA_NUM_THREADS"], self.options.threads)
        environment = os.environ | {key: str(value) for key, value in threads.items()}
        printed = subprocess.check_output([*command, json.dumps(settings)], env=environment)
        tokens, seconds = json.loads(printed.splitlines()[-1])
        is_whole = output.exists() and (name != "gensim" or self.options.share == 1)
        return tokens / seconds, np.load(output) if is_whole else None


def python_for(peer: str, *extras: str) -> Path:
    environment = ROOT / "benches/.venvs" / peer
    if not (environment / "installed").exists():
        subprocess.check_call([sys.executable, "-m", "venv", environment])
        subprocess.check_call([environment / "bin/pip", "install", "--quiet", peer, *extras])
        (environment / "installed").touch()
    return environment / "bin/python"


def peers_for(task: str, wanted: list[str]) -> list[str]:
    able = {
        "negative": ["gensim", "ensmallen"],
        "hierarchical": ["gensim"],
        "walks": ["pecanpy", "pecanpy kernel"],
    }
    return [peer for peer in able[task] if peer.split()[0] in wanted]


def compare(name: str, graph: Graph, options: argparse.Namespace, scratch: Path) -> None:
    results: dict[tuple[str, str], list[list[float]]] = {}
    for seed in range(options.seeds):
        kept, held = hold_out(graph, seed)
        trial = Trial(options, scratch, kept.save(scratch / "edges.edg"), seed)
        for task in options.tasks:
            for tool in ["kithmap", *peers_for(task, options.peers)]:
                rate, vectors = trial.kithmap(task) if tool == "kithmap" else trial.peer(tool, task)
                auc = nmi = np.nan
                if vectors is not None:
                    auc = link_auc(vectors, kept, held, seed)
                if vectors is not None and graph.labels is not None:
                    nmi = kmeans_nmi(vectors, graph.labels, seed)
                results.setdefault((task, tool), []).append([rate, auc, nmi])

    for (task, tool), runs in results.items():
        rate, auc, nmi = np.mean(runs, axis=0).tolist()
        lead = np.mean(results[task, "kithmap"], axis=0)[0] / rate
        quality = ["" if np.isnan(value) else f"{value:.3f}" for value in (auc, nmi)]
        lead_cell = "" if tool == "kithmap" else f"{lead:.1f}×"
        print_row([name, task, tool, f"{rate / 1e6:.2f}", lead_cell, *quality])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graphs",
        nargs="*",
        default=["27199,66832,20"],
        help="folders with edges.csv and labels.csv, or NODES,EDGES,GROUPS to generate",
    )
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--walks", type=int, default=10)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--share", type=float, default=1, help="time gensim on this share of the walks"
    )
    parser.add_argument("--kithmap", default="", help="more options for kithmap")
    options = parser.parse_args()

    print_header("Graph", "Task", "Tool", "M tokens/s", "kithmap's lead", "Link AUC", "NMI")
    with tempfile.TemporaryDirectory() as scratch:
        for given in options.graphs:
            folder, name = Path(given), Path(given).name
            if not folder.is_dir():
                nodes, edges, groups = map(int, given.split(","))
                folder = generate(Path(scratch) / "graph", nodes, edges, groups)
                name = f"{nodes:,} nodes"
            compare(name, load(folder), options, Path(scratch))


if __name__ == "__main__":
    main()
