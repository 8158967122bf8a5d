"""A lesson: scenes that are checked, then drawn side by side, and then joined."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from gdanim.api import pipeline
from gdanim.api.scenes import check_scene, draw_scene
from gdanim.api.workers import crew_of
from gdanim.core.errors import UsageError
from gdanim.core.maths import as_typed, from_user
from gdanim.core.phrases import counted, listing, quoted
from gdanim.core.progress import Progress
from gdanim.core.work import CORES
from gdanim.data.builtin import BUILT_IN
from gdanim.optimisers import OPTIMISERS
from gdanim.output.film import Film
from gdanim.output.joining import join, join_palette
from gdanim.output.staging import staged
from gdanim.output.targets import check_targets, identity
from gdanim.report.result import Line, Result
from gdanim.spec import limits
from gdanim.spec.batch_file import read_batch
from gdanim.spec.formats import FORMATS, format_of, remarks_on
from gdanim.spec.job import Job
from gdanim.spec.panels import OwnPanel
from gdanim.spec.settings import SETTINGS, typed

SUFFIXES = [suffix for suffix, each in FORMATS.items() if each.codec or suffix == ".pdf"]


@dataclass(frozen=True)
class Script:
    """The scenes in order, each under the name by which messages call it."""

    jobs: Mapping[str, Job]
    results: Mapping[str, Result] = field(default_factory=dict)  # of those that are trained already
    file: Path | None = None


def scene_name(number: int, job: Job) -> str:
    return (
        f"scene {number} ({quoted(as_typed(from_user(job.spec.title)), 40) if job.spec.title else job.name})"
    )


def _shared(jobs: Mapping[str, Job], option: str) -> object:
    """The one value that scenes ask for, which the others then take too."""
    default = SETTINGS[option].default
    asked = {
        name: value
        for name, job in jobs.items()
        if (value := getattr(job.spec, option)) != default or option in job.spec.given
    }
    first = next(iter(asked), None)
    for name, value in asked.items():
        if first and value != asked[first]:
            raise UsageError(
                f"{name}: Its {option} is {typed(value)}, and that of {first} is {typed(asked[first])}. "
                "The scenes of a lesson share one size and frame rate."
            )
    return asked[first] if first else default


def script_of(jobs: Sequence[Job], results: Sequence[Result] = (), file: Path | None = None) -> Script:
    limits.SCENES.check(len(jobs), "Split the lesson.")
    named = {scene_name(number, job): job for number, job in enumerate(jobs, 1)}
    own_files = {"out": (), "at": (), "max_size": None, "show": False}
    changes = own_files | {option: _shared(named, option) for option in ("size", "fps")}
    shared = {name: replace(job, spec=replace(job.spec, **changes)) for name, job in named.items()}  # type: ignore[arg-type]
    return Script(shared, dict(zip(named, results, strict=False)), file)


def read_script(path: Path) -> Script:
    jobs = read_batch(path, BUILT_IN, "scene").values()
    return script_of([pipeline.anchored(job) for job in jobs], file=path.absolute())


def _can_be_redone(job: Job) -> bool:
    """Whether another process would get the same runs. A user's table or function may have changed since."""
    spec = job.spec
    built_in = spec.data is None or (isinstance(spec.data, str) and spec.data.lower() in BUILT_IN)
    known_rules = all(OPTIMISERS.get(run.optimiser.name) is run.optimiser for run in job.runs)
    known_panels = not any(isinstance(panel, OwnPanel) for panel in spec.panels or ())
    return built_in and known_rules and known_panels and job.paths is None and not callable(spec.surface)


def _check_outputs(script: Script, targets: Sequence[Path]) -> None:
    for path in targets:
        if path.suffix.lower() not in SUFFIXES:
            raise UsageError(
                f"A lesson cannot be written as {quoted(path.name)}. End it in {listing(SUFFIXES)}."
            )
    sources = [source for job in script.jobs.values() for source in pipeline.sources(job)]
    check_targets(targets, [*sources, script.file and identity(script.file)])


def _outline(film: Film) -> Line:
    minutes, seconds = divmod(round(film.frame_count / film.reels[0].fps), 60)
    stops = sum(len(reel.stops) for reel in film.reels)
    limits.STOPS.check(stops, "Split the lesson, or explain fewer steps.")
    limits.LESSON_FRAMES.check(film.frame_count, "Split the lesson, or lower fps.")
    return (
        "lesson",
        f"{counted(len(film.reels), 'scene')}, {counted(stops, 'stop')}, {minutes}:{seconds:02} as a video",
    )


def write_lesson(
    script: Script, targets: Sequence[Path], at_once: int | None, progress: Progress
) -> list[Line]:
    """Every target, or none. Returns the summary."""
    _check_outputs(script, targets)
    jobs, total = script.jobs, len(script.jobs)
    here = [name for name in script.results if not _can_be_redone(jobs[name])]
    workers = min((at_once or CORES) - bool(here), total - len(here))
    if workers + bool(here) <= 1:
        here, workers = list(jobs), 0
    results = {name: script.results.get(name) if name in here else None for name in jobs}
    needs_palette = any(codec and codec.palette for codec in (format_of(path).codec for path in targets))

    with tempfile.TemporaryDirectory(prefix="gdanim-") as scratch, crew_of(workers) as crew:
        folders = {name: Path(scratch, str(number)) for number, name in enumerate(jobs)}
        for folder in folders.values():
            folder.mkdir()
        checks = {
            name: partial(check_scene, name, job, results[name], folders[name] if needs_palette else None)
            for name, job in jobs.items()
        }
        progress("Checking", 0, total)
        checked = crew.each(checks, here, lambda done: progress("Checking", done, total))
        film = Film([checked[name][0] for name in jobs])
        outline, first = _outline(film), film.reels[0]

        with staged(targets) as drafts:
            if needs_palette:
                join_palette(list(folders.values()), first.size)
            # The longest go first, so that the workers finish together.
            longest = sorted(jobs, key=lambda name: -len(checked[name][0].labels))
            drawings = {
                name: partial(draw_scene, name, jobs[name], results[name], targets, folders[name])
                for name in longest
            }
            drawn = crew.each(drawings, here, lambda done: progress("Drawing", done, total))
            progress("Joining", 0, 1)
            join(film, list(folders.values()), [slide for name in jobs for slide in drawn[name][0]], drafts)

    lines = [line for name in jobs for line in (("done", name), *checked[name][1], *drawn[name][1])]
    remarks = [("note", remark) for path in targets for remark in remarks_on(path, first.size, first.fps)]
    return [*lines, outline, *remarks]
