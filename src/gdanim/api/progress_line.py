"""Progress for a Python call that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gdanim.core.progress import Progress, no_progress, ticking

PATIENCE = 3  # seconds


class ProgressLine:
    """One line on stderr, rewritten in place, which works in a terminal and in a notebook alike."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._began, self._width = wanted, 0.0, 0
        self._report: Progress = no_progress

    def _write(self, text: str) -> None:
        print(f"\r{text:{self._width}}\r{text}", end="", file=sys.stderr, flush=True)
        self._width = len(text)

    def _show(self, stage: str, done: int, total: int) -> None:
        if (seconds := time.monotonic() - self._began) >= PATIENCE:
            self._write(f"{stage} {done / max(1, total):.0%}, {seconds:.0f} s")

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._report(stage, done, total)

    @contextmanager
    def shown(self) -> Iterator[None]:
        if not self._wanted or self._report is not no_progress:  # or it is showing already
            yield
            return
        self._began = time.monotonic()
        try:
            with ticking(self._show) as self._report:
                yield
        finally:
            self._report = no_progress
            if self._width:
                self._write("")
