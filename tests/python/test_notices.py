"""The wheel and the crate carry the notices of what they link."""

import re
import subprocess
from importlib.metadata import files
from pathlib import Path

NAME = "THIRD-PARTY-NOTICES.txt"


def cargo(words):
    return subprocess.check_output(
        ["cargo", *words.split()], cwd=Path(__file__).parents[2], text=True
    )


def test_the_wheel_names_every_crate_that_it_links():
    [notices] = [file.read_text() for file in files("kithmap") if file.name == NAME]
    tree = cargo("tree --locked --all-features --edges normal --prefix none")
    linked = {" ".join(crate) for crate in re.findall(r"^(\S+) v(\S+)", tree, re.M)[1:]}
    missing = [crate for crate in linked if f" {crate}" not in notices]
    assert len(linked) > 100 and not missing, "run licences/update.py"
    assert "Snowball" in notices and "Stopwords ISO" in notices


def test_the_crate_holds_the_notices():
    assert NAME in cargo("package --list --allow-dirty").split()
