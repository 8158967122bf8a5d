"""Job -> data -> runs -> scene -> files. Every interface comes through here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from gdanim.api.summary import Line, summarise, table_notes
from gdanim.data.load import data_path, load_job
from gdanim.dataset import Array
from gdanim.errors import UsageError
from gdanim.maths.comparison import Comparison, train
from gdanim.maths.replay import replay
from gdanim.maths.ridge import Sweep, sweep
from gdanim.output.numbers import write_csv
from gdanim.output.staging import staged
from gdanim.output.targets import check_targets, identity, protect_dataset, stdin_identity
from gdanim.process_lock import PROCESS_LOCK
from gdanim.progress import Progress, no_progress
from gdanim.spec.formats import format_of
from gdanim.spec.job import Job
from gdanim.spec.settings import Spec

if TYPE_CHECKING:
    from gdanim.draw.scene import Scene

Result = Comparison | Sweep


@dataclass
class Report:
    lines: list[Line] = field(default_factory=list)
    files: tuple[Path, ...] = ()


@contextmanager
def computing() -> Iterator[None]:
    """Overflow is a result here, not a warning.

    One BLAS thread gives the same sums on any number of cores, and leaves the other cores to ffmpeg.
    """
    with PROCESS_LOCK, np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        yield


def anchored(job: Job) -> Job:
    """The same job, with paths that mean the same files after a change of directory."""
    spec = job.spec
    if path := data_path(job):
        spec = replace(spec, data=path.absolute())
    if spec.font and Path(spec.font).is_file():
        spec = replace(spec, font=str(Path(spec.font).absolute()))
    return replace(job, spec=spec)


def sources(job: Job) -> list[object]:
    """The identities of the files that a job reads."""
    if path := data_path(job):
        return [identity(path)]
    return [stdin_identity()] if isinstance(job.spec.data, str) and job.spec.data == "-" else []


def check(job: Job) -> None:
    check_targets(job.spec.out, sources(job))
    if job.spec.show:
        from gdanim.output.window import require_display

        require_display()


def solve(job: Job, progress: Progress = no_progress, paths: Mapping[str, Array] | None = None) -> Result:
    if paths is not None:
        return replay(paths, job.spec)
    progress("Reading", 0, 1)
    job, dataset = load_job(job) if job.spec.surface is None else (job, None)
    if job.command == "ridge":
        assert dataset
        return sweep(dataset, job.spec)
    return train(job, dataset, progress)


def table_of(result: Result, job: Job, progress: Progress = no_progress) -> dict[str, Array]:
    if isinstance(result, Sweep):
        return result.table
    table = result.table(progress)
    if job.command == "render" and len(result.runs) == 1:
        del table["run"]
    return table


def still_times(result: Result, spec: Spec) -> list[int]:
    last = result.last_time
    for moment in spec.at:
        if moment is not None and moment > last:
            raise UsageError(f"--at {moment} is past the end of the clip, which is at {last}.")
    return [last if moment is None else moment for moment in spec.at or (None,)]


def build_scene(result: Result, spec: Spec) -> "Scene":
    # Imported here, so that numbers alone never load matplotlib.
    from gdanim.draw.descent_scene import descent_scene
    from gdanim.draw.fonts import own_style
    from gdanim.draw.ridge_scene import ridge_scene

    with own_style():
        if isinstance(result, Sweep):
            return ridge_scene(result, spec)
        return descent_scene(result, spec, still_times(result, spec))


def deliver(job: Job, result: Result, progress: Progress = no_progress) -> list[Line]:
    """Write every --out, or none of them. Returns what there is to say about that."""
    spec, notes = job.spec, []
    if result.dataset:
        protect_dataset(spec.out, result.dataset)
    drawn = [path for path in spec.out if format_of(path).kind != "numbers"]
    scene = build_scene(result, spec) if drawn or spec.show else None
    if scene and scene.missing_glyphs:
        notes.append(
            ("font", f"no font here has {scene.missing_glyphs[:20]}; name one that does with --font")
        )
    with staged(spec.out) as drafts:
        for path in spec.out:
            if path not in drawn:
                write_csv(table_of(result, job, progress), drafts[path])
                notes += table_notes(result)
        if scene:
            from gdanim.output.pictures import write_pictures

            notes += write_pictures(
                scene,
                {path: drafts[path] for path in drawn},
                still_times(result, spec),
                spec.max_size,
                lambda size, fps: build_scene(result, replace(spec, size=size, fps=fps)),
                progress,
            )
    if scene and spec.show:
        from gdanim.output.window import show

        show(scene)
    return notes


def execute(job: Job, progress: Progress = no_progress) -> Report:
    with computing():
        check(job)
        result = solve(job, progress)
        return Report([*summarise(result), *deliver(job, result, progress)], job.spec.out)
