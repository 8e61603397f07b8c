"""The docs' examples run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert found
    return "\n".join(found)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def test_the_python_page():
    names = {}
    exec(blocks("python.md", "python"), names)
    assert names["six"].n_clusters_ == 6
    assert names["refreshed"].run_["changes"]["kept_clusters"] == 4


def test_the_recipes_in_python():
    names = {}
    exec(blocks("recipes.md", "python"), names)
    assert [names[model].n_clusters_ for model in ["topics", "kinds", "segments"]] == [4, 3, 3]
    assert names["adata"].obs.groupby("kithmap_name").cell_type.nunique().tolist() == [1, 1, 1]


def test_the_recipe_for_known_classes():
    names = {}
    exec(blocks("known.md", "python"), names)
    assert (names["model"].classes_ == names["labels"][names["model"].ids_]).mean() > 0.95


def test_the_recipe_for_rings():
    names = {}
    exec(blocks("links.md", "python"), names)
    assert min(profile["size"] for profile in names["ranked"][:3]) >= 7


@pytest.mark.parametrize(
    ("page", "result"),
    [
        ("walkthrough.md", "out-may/moved.csv"),
        ("questions.md", "out-links.csv"),
        ("known.md", "out-moved/changes.csv"),
        ("links.md", "out-suspects.csv"),
        ("maps.md", "map/map-graph.svg"),
        ("recipes.md", "out-segments/report.html"),
    ],
)
def test_the_commands(page, result):
    subprocess.run(["sh", "-ec", blocks(page, "sh")], check=True)
    assert Path(result).exists()
