"""Progress for a Python call that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE, INTERVAL = 3, 0.5  # seconds


class ProgressLine:
    """One line on stderr, rewritten in place, which works in a terminal and in a notebook alike."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._due, self._width = wanted, float("inf"), 0

    def _write(self, text: str) -> None:
        print(f"\r{text:{self._width}}\r{text}", end="", file=sys.stderr, flush=True)
        self._width = len(text)

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + INTERVAL
            self._write(f"{stage} {done / max(1, total):.0%}")

    @contextmanager
    def shown(self) -> Iterator[None]:
        self._due = time.monotonic() + PATIENCE if self._wanted else float("inf")
        try:
            yield
        finally:
            self._due = float("inf")
            if self._width:
                self._write("")
