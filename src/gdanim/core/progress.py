"""How work reports its progress: a stage, the units done and the units in all."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, int, int], None]
TICK = 0.25  # seconds


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@contextmanager
def ticking(show: Progress) -> Iterator[Progress]:
    """Show each new stage, and the latest report at a steady pace: a clock moves even in one long call."""
    latest, ended = ("Starting", 0, 1), threading.Event()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal latest
        is_new, latest = stage != latest[0], (stage, done, total)
        if is_new:
            show(*latest)

    def repeat() -> None:
        while not ended.wait(TICK):
            show(*latest)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        ended.set()
        thread.join()
