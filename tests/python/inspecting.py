"""One small graph, and `kithmap inspect` on files that hold it."""

import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

GRAPH = nx.relabel_nodes(nx.Graph(nx.gnm_random_graph(30, 90, seed=1).edges), lambda node: node + 1)
EDGES = nx.to_pandas_edgelist(GRAPH)
CSV = EDGES.to_csv(index=False)
TEAMS = pd.DataFrame({"id": range(1, 31), "team": list("abc") * 10})


def kithmap(*words):
    program = Path(sys.executable).with_name("kithmap")
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True)


def inspect(*words):
    done = kithmap("inspect", "--json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def size(*words):
    found = inspect(*words)
    return found["nodes"], found["edges"]


def refusal(*words):
    done = kithmap("inspect", *words)
    assert done.returncode == 2, done.stdout
    return done.stderr


def used(*words):
    return [column["name"] for column in inspect(*words)["columns"] if column["used"]]


def file(contents, name="file"):
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def lines(rows, joint=" "):
    return "".join(joint.join(map(str, row)) + "\n" for row in rows)
