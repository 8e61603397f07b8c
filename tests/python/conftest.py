import subprocess
import sys
from pathlib import Path

import pytest
from inspecting import CSV


@pytest.fixture
def command(tmp_path):
    """Runs the `kithmap` that the package installed, in a folder of its own."""

    def run(words):
        program = Path(sys.executable).with_name("kithmap")
        subprocess.run([program, *words.split(), "-q"], cwd=tmp_path, check=True)

    return run


@pytest.fixture
def beside_edges(tmp_path, monkeypatch):
    """Works in a folder that holds `edges.csv`."""
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text(CSV)
