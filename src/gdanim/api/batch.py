"""Run a batch file's jobs, several at a time, each in a process of its own."""

import multiprocessing
import sys
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from gdanim.api import pipeline
from gdanim.api.interrupts import ignore_signals, stop_on_signals
from gdanim.api.process import skip_matplotlib_help
from gdanim.api.workers import KILLED
from gdanim.core.errors import GdanimError, UsageError, as_explained
from gdanim.core.progress import TICK
from gdanim.data.builtin import BUILT_IN
from gdanim.output.targets import check_not_nested, check_targets, identity
from gdanim.spec.batch_file import blaming, read_batch
from gdanim.spec.job import Job
from gdanim.training.preparation import surface_of

Outcome = pipeline.Report | GdanimError


def checked_jobs(path: Path) -> dict[str, Job]:
    jobs = read_batch(path, BUILT_IN)
    sources = {identity(path), *(source for job in jobs.values() for source in pipeline.sources(job))}
    writers: dict[object, str] = {}
    for name, job in jobs.items():
        with blaming(name):
            check_targets(job.spec.out, sources, job.own_columns)
            if job.spec.surface is not None:
                surface_of(replace(job, spec=replace(job.spec, set=job.runs[0].spec.set)))
            for target in job.spec.out:
                first = writers.setdefault(identity(target), name)
                if first != name:
                    raise UsageError(f"{first} also writes {target}. Give each job its own out.")
    check_not_nested(target for job in jobs.values() for target in job.spec.out)
    return jobs


def _work(job: Job, outbox: Connection) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        stop_on_signals()
        outcome: Outcome
        try:
            outcome = pipeline.execute(job)
        except Exception as error:
            outcome = as_explained(error)
        ignore_signals()
        outbox.send(outcome)


def _context(jobs: Mapping[str, Job]) -> Any:
    """Where forking is safe, the slow imports are made once, here, for all of the workers."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    if any(job.draws for job in jobs.values()):
        skip_matplotlib_help()
        import gdanim.draw.scenes.descent
        import gdanim.output.pictures  # noqa: F401
    return multiprocessing.get_context("fork")


def run_jobs(jobs: Mapping[str, Job], at_once: int) -> Generator[tuple[str, Outcome] | None]:
    """Yield each job's outcome as it ends, and None at each tick between.

    Closing the generator stops the workers, which clean up.
    """
    context, waiting = _context(jobs), list(jobs)
    running: dict[Any, tuple[str, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                name = waiting.pop(0)
                inbox, outbox = context.Pipe(duplex=False)
                running[inbox] = name, context.Process(target=_work, args=(jobs[name], outbox))
                running[inbox][1].start()
                outbox.close()
            ready: list[Any] = wait(list(running), TICK)
            if not ready:
                yield None
            for inbox in ready:
                name, worker = running[inbox]
                try:
                    outcome = inbox.recv()
                except EOFError:
                    outcome = GdanimError(KILLED)
                worker.join()
                del running[inbox]
                inbox.close()
                yield name, outcome
    finally:
        started = [worker for _, worker in running.values() if worker.pid]
        for worker in started:
            if sys.platform != "win32":  # there, Ctrl-C reaches every worker, and terminate allows no cleanup
                worker.terminate()
        for worker in started:
            worker.join()
