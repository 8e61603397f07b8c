"""One call into the engine: its threads, its progress, and its errors."""

import numbers
import os
import sys
from types import TracebackType

BAR = 24


def thread_count(n_jobs: int | None) -> int | None:
    if n_jobs is None or n_jobs == -1:
        return None
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0 or n_jobs > 1024:
        raise ValueError(f"n_jobs cannot be {n_jobs!r}.\nGive 1 to 1024, or -1 for all cores.")
    return int(n_jobs) if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)


class Job:
    """Progress is one line that is written over, which terminals and notebooks both can show."""

    def __init__(self, n_jobs: int | None = None, verbose: bool | None = False) -> None:
        self.threads = thread_count(n_jobs)
        self.notes: list[str] = []
        in_notebook = "ipykernel" in sys.modules
        # A notebook paints standard error red.
        self._stream = sys.stdout if in_notebook else sys.stderr
        is_watched = in_notebook or (self._stream is not None and self._stream.isatty())
        self._is_shown = is_watched if verbose is None else bool(verbose)
        self._line = ""

    def show(self, stage: str, share: float | None, notes: list[str]) -> None:
        for note in notes:
            self.notes.append(note)
            self._draw(note, end="\n")
        bar = "" if share is None else f"[{'=' * int(BAR * share):{BAR}}] {share:.0%}"
        self._draw(f"{stage:8}{bar}".rstrip())

    def _draw(self, line: str, end: str = "") -> None:
        if self._is_shown and line != self._line:
            print(f"\r{line:{len(self._line)}}", end=end, file=self._stream, flush=True)
            self._line = "" if end else line

    def __enter__(self) -> "Job":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._draw("", end="\r")
        if isinstance(error, (TypeError, OverflowError)):
            raise ValueError(f"an argument has the wrong type or size: {error}") from error
