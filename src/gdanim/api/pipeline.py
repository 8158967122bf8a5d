"""Job -> Result -> Recording -> Scene -> files. Every interface comes through here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from gdanim.commands import comparison
from gdanim.core.errors import UsageError
from gdanim.core.maths import OPEN, from_user
from gdanim.core.moment import Moment
from gdanim.core.process_lock import PROCESS_LOCK
from gdanim.core.progress import Progress, no_progress
from gdanim.data.load import data_path, load_job
from gdanim.languages import speaking
from gdanim.output.ffmpeg import look_for_ffmpeg
from gdanim.output.numbers import write_csv
from gdanim.output.staging import staged
from gdanim.output.targets import check_targets, identity, protect_dataset, stdin_identity
from gdanim.recording.card import Card
from gdanim.recording.descent import Recording
from gdanim.recording.map import MapRecording
from gdanim.recording.penalised import LassoRecording, RidgeRecording
from gdanim.recording.swept import SweepRecording, Swept
from gdanim.report.result import AnyRecording, Line, Result
from gdanim.report.summary import data_lines
from gdanim.spec.formats import format_of
from gdanim.spec.job import Job
from gdanim.spec.settings import Spec
from gdanim.spec.values import Size
from gdanim.timeline import timeline_of
from gdanim.timeline.stops import place_of

if TYPE_CHECKING:
    from gdanim.draw.kit.page.scene import Scene


@dataclass
class Report:
    lines: list[Line] = field(default_factory=list)
    files: tuple[Path, ...] = ()


@contextmanager
def computing() -> Iterator[None]:
    """Overflow is a result here, not a warning.

    One BLAS thread gives the same sums on any number of cores, and leaves the other cores to ffmpeg.
    """
    # Once glibc has freed so large a block, it reuses smaller ones and no longer asks the kernel for each.
    np.empty(30_000_000, np.uint8)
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
    check_targets(job.spec.out, sources(job), job.own_columns)
    for colour in {job.spec.colour, *(run.spec.colour for run in job.runs)} - {None}:
        from gdanim.draw.kit.marks.theme import check_colour

        check_colour(str(colour))
    spec = job.spec
    typed = (spec.title, spec.subtitle, *dict(spec.rename).values(), *(run.label for run in job.runs))
    for words in (*(from_user(each) for each in typed if each), *(note.text for note in spec.note)):
        if OPEN in words:
            from gdanim.draw.kit.text.live_text import check_maths

            check_maths(words)
    if job.spec.show:
        from gdanim.output.window import require_display

        require_display()


def solve(job: Job, progress: Progress = no_progress) -> Result:
    """Each command's module is imported only when it is wanted, which keeps the start quick."""
    progress("Reading", 0, 1)
    dataset = None
    if "data" in job.command.traits and job.spec.surface is None:
        job, dataset = load_job(job)
        dataset = dataset.renamed(job.spec.new_names)
    match job.command.name:
        case "render" | "compare":
            return comparison.solve(job, dataset, progress)
        case "sweep" if job.second_sweep:
            from gdanim.commands import map

            return map.solve(job, dataset, progress)
        case "sweep":
            from gdanim.commands import sweep

            return sweep.solve(job, dataset, progress)
        case "ridge" if dataset:
            from gdanim.commands import ridge

            return ridge.solve(job, dataset, progress)
        case "lasso" if dataset:
            from gdanim.commands import lasso

            return lasso.solve(job, dataset, progress)
        case "replay":
            from gdanim.commands import replay

            return replay.solve(job, None, progress)
        case "card":
            from gdanim.commands.card import CardResult

            return CardResult()
    raise AssertionError(f"The command {job.command.name} needs a case here")


def summarise(result: Result) -> list[Line]:
    return (data_lines(result.dataset.as_read) if result.dataset else []) + result.summary()


def still_moments(result: Result, spec: Spec) -> list[Moment]:
    last = result.last_time
    for note in spec.note:  # now, as a Python call may draw nothing until later
        if isinstance(note.when, int):
            place_of(note, last, Moment(last))
    for time in spec.at:
        if time is not None and time > last:
            raise UsageError(f"--at {time} is past the end of the clip, which is at {last}.")
    return [Moment(last if time is None else time) for time in spec.at or (None,)]


def _laid_out(recording: AnyRecording, spec: Spec) -> "Scene":
    from gdanim.draw.scenes import descent

    if isinstance(recording, Recording):
        return descent.build(recording, spec)
    from gdanim.draw.scenes import card, lasso, map, ridge, sweep

    match recording:
        case RidgeRecording():
            return ridge.build(recording, spec)
        case LassoRecording():
            return lasso.build(recording, spec)
        case SweepRecording():
            return sweep.build(recording, spec)
        case MapRecording():
            return map.build(recording, spec)
        case Card():
            return card.build(spec)


def build_scene(job: Job, recording: AnyRecording) -> "Scene":
    # Imported here, so that numbers alone never load matplotlib.
    from gdanim.draw.kit.text.fonts import own_style
    from gdanim.draw.scenes.notes import NoRoom

    spec = job.spec
    with own_style(), speaking(spec.language):
        while True:
            try:
                return _laid_out(recording, spec)
            except NoRoom as crowded:
                spec = replace(spec, note=crowded.notes)


def font_notes(scene: "Scene") -> list[Line]:
    """Once it has been drawn, as text that changes may bring new characters."""
    notes = []
    if scene.reverses_text:
        notes.append(("font", "this matplotlib draws right-to-left text backwards; upgrade it to 3.11"))
    if scene.missing_glyphs:
        notes.append(
            ("font", f"no font here has {scene.missing_glyphs[:20]}; name one that does with --font")
        )
    return notes


def _by_timeline(job: Job, recording: AnyRecording) -> list[Job]:
    """The job for each set of files that share their frames. A page may have more than a video does."""
    drawn = [path for path in job.spec.out if format_of(path).kind != "numbers"]
    pages = [path for path in drawn if format_of(path).kind == "page"]
    every, of_pages, of_others = (
        replace(job, spec=replace(job.spec, out=tuple(out)))
        for out in (drawn, pages, [path for path in drawn if path not in pages])
    )
    if pages in ([], drawn) or isinstance(recording, Card | MapRecording):
        return [every]
    alike = timeline_of(recording, of_pages.spec) == timeline_of(recording, of_others.spec)
    return [every] if alike else [of_pages, of_others]


def _draw(
    job: Job, recording: AnyRecording, stills: list[Moment], drafts: Mapping[Path, Path], progress: Progress
) -> tuple["Scene", list[Line]]:
    from gdanim.output.pictures import write_pictures

    def remake(size: Size, fps: float) -> "Scene":
        return build_scene(replace(job, spec=replace(job.spec, size=size, fps=fps)), recording)

    progress("Laying out", 0, 1)
    scene, own = build_scene(job, recording), {path: drafts[path] for path in job.spec.out}
    notes = write_pictures(scene, own, [*map(scene.still, stills)], job.spec.max_size, remake, progress)
    return scene, notes + font_notes(scene)


def deliver(job: Job, result: Result, progress: Progress = no_progress) -> list[Line]:
    """Write every --out, or none of them. Returns what there is to say about that."""
    spec, notes = job.spec, []
    if result.dataset:
        protect_dataset(spec.out, result.dataset.as_read)
    stills = still_moments(result, spec)
    progress("Measuring", 0, 1)
    recording = result.recording() if job.draws else None
    if isinstance(recording, Swept) and not spec.at:
        stills = [recording.rest]
    with staged(spec.out, job.own_columns) as drafts:
        for each in _by_timeline(job, recording) if recording else ():
            assert recording
            scene, said = _draw(each, recording, stills, drafts, progress)
            notes += [note for note in said if note not in notes]
        for path in spec.out:
            if format_of(path).kind == "numbers":
                write_csv(result.table(progress), drafts[path])
                notes += result.table_notes()
    if spec.show:
        from gdanim.output.window import show

        show(scene)
    return notes


def execute(job: Job, progress: Progress = no_progress) -> Report:
    with computing():
        check(job)
        if any(format_of(path).codec for path in job.spec.out):
            look_for_ffmpeg()
        result = solve(job, progress)
        progress("Measuring", 0, 1)
        return Report([*summarise(result), *deliver(job, result, progress)], job.spec.out)
