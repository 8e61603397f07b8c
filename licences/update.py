"""Writes THIRD-PARTY-NOTICES.txt. It needs `cargo install --locked --features cli cargo-about`."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ABOUT = ["cargo", "about", "generate", "--all-features", "--locked", "--fail", "--format", "json"]
# cargo-about leaves out Apache's notices, and the licences of the C libraries that crates bundle.
FURTHER_FILES = ["NOTICE*", "zstd/LICENSE", "xz/COPYING.0BSD"]


def sections() -> Iterator[tuple[str, str]]:
    output = subprocess.check_output([*ABOUT, "--config", HERE / "about.toml"], cwd=HERE.parent)
    found = json.loads(output)
    for licence in found["licenses"]:
        crates = [user["crate"] for user in licence["used_by"]]
        names = [f"{crate['name']} {crate['version']}" for crate in crates if crate["source"]]
        if names:
            yield f"{licence['name']}, for {', '.join(names)}", licence["text"]
    for crate in (entry["package"] for entry in found["crates"]):
        folder = Path(crate["manifest_path"]).parent
        for path in sorted(path for pattern in FURTHER_FILES for path in folder.glob(pattern)):
            title = f"{path.relative_to(folder)} of {crate['name']} {crate['version']}"
            yield title, path.read_text()
    for path in sorted(HERE.glob("*.txt")):
        title, _, text = path.read_text().partition("\n")
        yield title, text


if __name__ == "__main__":
    parts = [f"{'=' * 80}\n{title}\n\n{text.strip()}\n" for title, text in sections()]
    start = "kithmap includes the work below. licences/update.py writes this file.\n"
    (HERE.parent / "THIRD-PARTY-NOTICES.txt").write_text("\n".join([start, *parts]))
