"""How many rows `assign` refuses: of those held out from the same source, and of another's."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from labelled import PARTS, find
from program import kithmap, print_header, print_row

STRANGERS = {"stackoverflow": "banking77", "banking77": "stackoverflow", "bbc-news": "banking77"}
TABLES = ["mushroom", "segment", "dermatology", "penguins", "soybean"]


def refused(scratch: Path, rows: Any) -> str:
    rows.to_csv(scratch / "new.csv", index=False)
    kithmap(scratch / "placed", "assign", scratch / "run", "--nodes", scratch / "new.csv")
    placed = pd.read_csv(scratch / "placed" / "clusters.csv")
    return f"{(placed.placed_by == 'none').mean():.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders that hold the labelled sets")
    tables = {
        data.folder.name: data.table("nodes").sample(frac=1, random_state=0)
        for data in find(parser.parse_args().data, list(PARTS))
        if data.folder.name in [*STRANGERS, *TABLES]
    }
    print_header("Trained on", "Held out", "Strangers", "200 of them", "20 of them")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, rows in tables.items():
            held_out = len(rows) // 5
            rows[held_out:].to_csv(scratch / "rows.csv", index=False)
            kithmap(scratch / "run", "cluster", "--nodes", scratch / "rows.csv")
            cells = [name, refused(scratch, rows[:held_out]), STRANGERS.get(name, "")]
            if name in STRANGERS:
                others = tables[STRANGERS[name]].set_axis(rows.columns, axis=1)
                others = others.assign(id="other " + others.id)
                cells += [refused(scratch, others[:count]) for count in [200, 20]]
            print_row(cells)


if __name__ == "__main__":
    main()
