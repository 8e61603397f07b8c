"""Time and memory of reading ten million edges of CSV, with short ids, long ids and weights."""

import tempfile
from pathlib import Path

from program import generate, print_header, print_row, run

FORMS = {
    "numbers": ("source,target", "{},{}"),
    "numbers and weights": ("source,target,weight", "{},{},1.5"),
    "quoted 20-character ids": ("source,target", '"customer-{:0>11}","customer-{:0>11}"'),
}


def main() -> None:
    print_header("2M nodes, 10M edges", "Seconds", "Peak, MB")
    with tempfile.TemporaryDirectory() as scratch:
        graph = generate(Path(scratch) / "graph", 2_000_000, 10_000_000, 100, "--columns", 0)
        path = Path(scratch) / "edges.csv"
        for name, (header, form) in FORMS.items():
            with (graph / "edges.csv").open() as rows, path.open("w") as file:
                next(rows)
                file.write(header + "\n")
                file.writelines(form.format(*row.strip().split(",")) + "\n" for row in rows)
            seconds, peak = run("inspect", path, "--threads", 2)
            print_row([name, f"{seconds:.1f}", round(peak / 1e6)])


if __name__ == "__main__":
    main()
