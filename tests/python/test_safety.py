"""Under default options, nothing is lost, leaked or forgotten."""

import fcntl
import json
import os
import pickle
import resource
import signal
import subprocess
import sys
from pathlib import Path

import kithmap
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

PROGRAM = Path(sys.executable).with_name("kithmap")
EXAMPLE = Path(__file__).parents[2] / "assets/example"
EDGES = pd.read_csv(EXAMPLE / "edges.csv")
NODES = pd.read_csv(EXAMPLE / "nodes.csv")
CLUSTER = "cluster edges.csv --nodes nodes.csv"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EDGES.assign(calls=1 + EDGES.index % 3).to_csv("edges.csv", index=False)
    private = {"email": "user" + NODES.id.astype(str) + "@example.org", "ward": NODES.id % 7}
    NODES.assign(**private).to_csv("nodes.csv", index=False)


def run(words, status=0, **options):
    done = subprocess.run([PROGRAM, *words.split()], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done.stderr


def record(folder):
    return json.loads(Path(folder, "run.json").read_text())


def used(folder):
    return {column["name"] for column in record(folder)["input"]["columns"] if column["used"]}


def rename_first(folder, name):
    profiles = pd.read_csv(f"{folder}/profiles.csv")
    profiles.loc[0, "name"] = name
    profiles.to_csv(f"{folder}/profiles.csv", index=False)


def members(folder, name):
    profiles, nodes = (pd.read_csv(f"{folder}/{file}.csv") for file in ["profiles", "clusters"])
    return set(nodes.id[nodes.cluster.isin(profiles.cluster[profiles.name == name])])


def test_force_keeps_edited_names_or_refuses():
    run(f"{CLUSTER} -o run")
    rename_first("run", "Old friends")
    named = members("run", "Old friends")
    for seed in [1, 2]:
        run(f"{CLUSTER} -o run --force --seed {seed}")
        assert len(named ^ members("run", "Old friends")) < len(named) / 10
    EDGES.assign(target=EDGES.target.sample(frac=1, random_state=0).to_numpy()).to_csv(
        "other.csv", index=False
    )
    run(f"{CLUSTER} -o other")
    rename_first("other", "Strangers")
    assert "Old friends" in run("assign other edges.csv -o run --force", status=2)
    for words in ["embed edges.csv", "cluster other.csv", "generate --nodes 9 --edges 9 -k 2"]:
        assert "Old friends" in run(f"{words} -o run --force", status=2)
    with pytest.raises(ValueError, match="Old friends"):
        kithmap.Cluster().fit(EDGES).save("run", force=True)
    os.remove("run/profiles.csv")
    run("embed edges.csv -o run --force")


def test_names_that_were_edited_in_python_are_kept():
    model = kithmap.Cluster().fit(EDGES)
    for name in ["First try", "Old friends"]:
        model.profiles_[0]["name"] = name
        model.save("run", force=True)
    for later in [kithmap.load("run"), model.assign(EDGES), pickle.loads(pickle.dumps(model))]:
        assert later.profiles_[0]["name"] == "Old friends" and "Old friends" in later.report()


def held_while_reading(**options):
    """A run that has checked its folder, and the pipe on which it waits for its edges."""
    os.mkfifo("pipe")
    words = [PROGRAM, "cluster", "pipe", "-o", "run"]
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **options), open("pipe", "w")


def test_an_ignored_hang_up_stays_ignored():
    job, pipe = held_while_reading(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    with pipe:
        job.send_signal(signal.SIGHUP)
        EDGES.to_csv(pipe, index=False)
    assert "stopped" not in job.communicate()[1] and job.returncode == 0


def test_a_finished_result_that_cannot_move_in_is_kept():
    job, pipe = held_while_reading()
    with pipe:
        os.mkdir("run")
        Path("run/notes.txt").write_text("mine")
        EDGES.to_csv(pipe, index=False)
    message = job.communicate()[1]
    (kept,) = Path().glob("run.finished-*")
    assert job.returncode != 0 and kept.name in message
    assert len(kithmap.load(kept).ids_) == 600 and os.listdir("run") == ["notes.txt"]


def test_a_file_system_without_fsync_gets_its_result():
    source = "#include <errno.h>\nint fsync(int file) { errno = EINVAL; return -1; }"
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "no.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    without = os.environ | {"LD_PRELOAD": os.path.abspath("no.so")}
    run(f"{CLUSTER} -o run", env=without)
    run("walk edges.csv -o walks.txt", env=without)
    assert record("run")["nodes"] == 600 and os.path.getsize("walks.txt")


def test_only_stale_drafts_are_swept():
    for name in ["stale1", "locked", "recent", "my-notes"]:
        os.mkdir(f".kithmap-{name}")
        os.utime(f".kithmap-{name}", None if name == "recent" else (0, 0))
    lock = os.open(".kithmap-locked", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    run(f"{CLUSTER} -o run")
    os.close(lock)
    assert {path.name[9:] for path in Path().glob(".kithmap-*")} == {"locked", "recent", "my-notes"}


def test_saved_runs_are_refused_where_memory_is_short():
    run("generate --nodes 40000 --edges 80000 -k 4 -o g")
    run("cluster g/edges.csv --dimensions 512 --num-walks 1 --walk-length 2 -k 4 -o run")

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (140 << 20,) * 2)

    for words in ["recluster run -k 3", "assign run g/edges.csv"]:
        single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        message = run(f"{words} --threads 1 -o next", status=1, preexec_fn=limit, env=single)
        assert "needs about" in message


def test_what_is_passed_on_holds_no_unused_value_or_absolute_path(tmp_path):
    nodes = pd.read_csv("nodes.csv")
    colours = ["red", "blue"]
    nodes["remark"] = [f"likes {colours[at % 2]} boats, code zq{at}x" for at in nodes.id]
    nodes.to_csv("nodes.csv", index=False)
    inputs = f"{tmp_path}/edges.csv --nodes={tmp_path}/nodes.csv"
    run(f"cluster {inputs} --export graphml -o {tmp_path}/run")
    run(f"assign {tmp_path}/run {inputs} -o newer")
    run("recluster run -k 3 -o again")
    assert "remark" in used("run") and "user17@" in Path("run/graph.graphml").read_text()
    for folder in ["run", "newer", "again"]:
        for file in ["model.kithmap", "report.html"]:
            content = Path(folder, file).read_bytes()
            assert not any(text.encode() in content for text in ["@exam", "zq17x", str(tmp_path)])


def test_ignored_values_enter_no_message():
    Path("nodes.csv").write_text("id,kind,pin\n0,a,s3cret\n1,b,x\n0,a,hunter2\n")
    assert "s3cret" not in run(f"{CLUSTER} --ignore pin -o run")


def test_options_are_kept_unless_others_are_given():
    options = "--weight-column calls --ignore ward --label-column kind_1 --dimensions 16 --seed 3"
    run(f"{CLUSTER} {options} -o first")
    assert "--weight-column calls" in run(f"{CLUSTER} --previous first -o second")
    run("assign second edges.csv --nodes nodes.csv -o third")
    kithmap.Cluster().fit(pd.read_csv("edges.csv"), nodes=NODES, previous="third").save("fourth")
    for folder in ["second", "third", "fourth"]:
        assert used(folder) == used("first") and record(folder)["input"]["weighted"]
        assert record(folder)["settings"] == record("first")["settings"]
    # The fourth run's table had no ward.
    notes = run(f"{CLUSTER} --previous fourth --seed 0 --unweighted --describe kind_1 -o fifth")
    assert "--seed 0 (was --seed 3)" in notes and used("fifth") == used("first")
    assert not record("fifth")["input"]["weighted"]
    run(f"{CLUSTER} --previous first --forget ignore -o sixth")
    assert used("sixth") == used("first") | {"ward"}
    run(f"{CLUSTER} --previous first --forget all -k 7 -o seven")
    run(f"{CLUSTER} --previous seven --forget k -o any")
    assert record("seven")["settings"]["seed"] == 0 and record("any")["k"] != 7
    assert "no option" in run(f"{CLUSTER} --previous first --forget colour -o no", status=2)


def test_a_column_that_equals_the_labels_is_not_trained_on():
    NODES.assign(label="class " + NODES.kind_1.astype(str))[["id", "label"]].to_csv(
        "labels.csv", index=False
    )
    assert "it equals the labels" in run(f"{CLUSTER} --labels labels.csv -o first")
    run(f"{CLUSTER} --previous first -o second")
    assert "kind_2" in used("second") and "kind_1" not in used("first") | used("second")


@pytest.mark.parametrize("method", ["fused", "deepwalk"])
@pytest.mark.parametrize("estimator", [kithmap.Cluster, kithmap.Embed])
def test_vectors_stay_in_the_earlier_space(estimator, method):
    groups = kithmap.Cluster(4).fit(EDGES).labels_
    first = estimator(method=method).fit(EDGES)
    second = estimator(random_state=1).fit(EDGES, previous=first)
    before, now = first.embedding_, second.embedding_
    cosines = (before * now).sum(1) / np.linalg.norm(before, axis=1) / np.linalg.norm(now, axis=1)
    assert 0.9 < cosines.mean() < 0.9999
    classifier = LogisticRegression(max_iter=999).fit(before, groups)
    assert classifier.score(now, groups) > classifier.score(before, groups) - 0.02


def test_assign_places_nodes_on_a_map():
    known, known_nodes = EDGES[(EDGES % 10 > 0).all(axis=1)], NODES[NODES.id % 10 > 0]
    first = kithmap.Map(4).fit(known, nodes=known_nodes)
    first.assign(EDGES, nodes=NODES).save("run")
    newer = kithmap.load("run")
    units = pd.Series(newer.units_, newer.ids_)
    assert (units[first.ids_] == first.units_).all() and units[units.index % 10 == 0].nunique() > 8
    assert pd.Series(newer.labels_).groupby(newer.units_).nunique().max() == 1
    assert "unit" in pd.read_csv("run/clusters.csv") and list(Path("run").glob("map-*.svg"))


def test_deepwalk_says_which_vectors_mean_nothing():
    nodes = pd.concat([NODES, NODES[:1].assign(id=777)])
    model = kithmap.Embed(method="deepwalk").fit(EDGES, nodes=nodes)
    assert model.run_["untrained_ids"] == ["777"]
    assert any("mean nothing" in note and "777" in note for note in model.notes_)


def test_no_driver_writes_to_standard_error():
    script = "import kithmap; kithmap.Embed(device='software', dimensions=4).fit([(0, 1), (1, 2)])"
    bare = {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"}
    done = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
