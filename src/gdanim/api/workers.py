"""Worker processes that keep what they have made from one task to the next.

They are started as programs of their own. multiprocessing would either fork the caller, which is unsafe
beside a notebook's threads, or run the caller's script again.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from gdanim.api.interrupts import ignore_signals, stop_on_signals
from gdanim.api.process import prepare_process, skip_matplotlib_help
from gdanim.core.errors import GdanimError, as_explained

Kept = dict[str, Any]  # by the name of the task
KILLED = "Its process was killed, perhaps for lack of memory. Lower --jobs."


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def run[Value](self, task: Callable[[Kept], Value]) -> Value:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(task, self._process.stdin)
            self._process.stdin.flush()
            outcome: Value = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise GdanimError(KILLED) from None
        if isinstance(outcome, GdanimError):
            raise outcome
        return outcome

    def stop(self) -> None:
        """It unwinds, and so stops its encoders. On Windows they stop when their input ends."""
        assert self._process.stdin
        self._process.terminate()
        with suppress(OSError), self._process:
            self._process.stdin.close()  # ends it even if a library has swallowed the signal
            self._process.wait()


def _answer_tasks() -> None:
    outbox, sys.stdout = sys.stdout.buffer, sys.stderr
    kept: Kept = {}
    with suppress(EOFError, BrokenPipeError):
        while True:
            task = pickle.load(sys.stdin.buffer)
            if not gc.get_freeze_count():
                gc.freeze()  # what the first task has imported need never be collected
            try:
                outcome = task(kept)
            except Exception as error:
                outcome = as_explained(error)
            pickle.dump(outcome, outbox)
            outbox.flush()
            gc.collect()


def serve() -> None:
    # The signal and the end of input come together, so either may find the other being handled.
    with suppress(KeyboardInterrupt):
        stop_on_signals()
        prepare_process()
        skip_matplotlib_help()
        _answer_tasks()
        ignore_signals()
    os._exit(0)  # there is nothing left to write, and taking the figures apart is slow


class Crew:
    def __init__(self, workers: Collection[Worker]) -> None:
        self._workers, self._lock = workers, threading.Lock()
        self._kept: Kept = {}
        self._last_had: dict[str, Worker] = {}

    def _take(self, waiting: list[str], worker: Worker) -> str | None:
        """Its own first, as it may have kept something of those."""
        with self._lock:
            own = (name for name in waiting if self._last_had.get(name, worker) is worker)
            name = next(own, waiting[-1] if waiting else None)
            if name:
                waiting.remove(name)
                self._last_had[name] = worker
            return name

    def each[Value](
        self, tasks: Mapping[str, Callable[[Kept], Value]], here: Collection[str], done: Callable[[int], None]
    ) -> dict[str, Value]:
        """Those named in `here` run in this process. The first to fail is raised, under its name."""
        waiting = [name for name in tasks if name not in here]
        values: dict[str, Value] = {}
        errors: dict[str, GdanimError] = {}

        def attempt(name: str, run: Callable[[Callable[[Kept], Value]], Value]) -> None:
            try:
                values[name] = run(tasks[name])
            except GdanimError as error:
                errors[name] = error
            with self._lock:
                done(len(values))

        def drive(worker: Worker) -> None:
            while not errors and (name := self._take(waiting, worker)):
                attempt(name, worker.run)

        threads = ThreadPoolExecutor(max(1, len(self._workers)))
        try:
            driving = [threads.submit(drive, worker) for worker in self._workers]
            for name in here:
                if not errors:
                    attempt(name, lambda task: task(self._kept))
            for each in driving:
                each.result()
        finally:
            threads.shutdown(wait=False)  # after Ctrl-C, they end when their workers are stopped
        for name in tasks:
            if name in errors:
                raise type(errors[name])(f"{name}: {errors[name]}")
        return values


@contextmanager
def crew_of(count: int) -> Iterator[Crew]:
    workers: list[Worker] = []
    try:
        workers.extend(Worker() for _ in range(count))
        yield Crew(workers)
    finally:
        for worker in workers:
            worker.stop()
