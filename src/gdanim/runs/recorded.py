"""Runs that were trained elsewhere, as a Result."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from gdanim.arrays import Array, front_loaded
from gdanim.capture.recorder import Captured
from gdanim.errors import UsageError
from gdanim.languages import message
from gdanim.phrases import counted, percent, quoted
from gdanim.progress import Progress, no_progress
from gdanim.recording.descent import RecordedRun, Recording, Subject
from gdanim.runs.recorded_plane import Slice
from gdanim.runs.recorded_rows import RecordedRows
from gdanim.runs.recorder import looks_by_name
from gdanim.runs.result import Line
from gdanim.runs.scored import FEWEST_STEPS, Scored
from gdanim.runs.table import stacked
from gdanim.spec.settings import Spec

CURVE_WORK, TABLE_WORK = 3e9, 30e9  # rough nanoseconds, for all the runs
NEEDS_MORE = ("gap", "gradient", "search", "network")  # panels that need more than was recorded


def _usable_panels(runs: Sequence[Scored], spec: Spec) -> tuple[str, ...]:
    task = runs[0].task
    reasons = dict.fromkeys(NEEDS_MORE, "needs more than a recording holds")
    if not all(run.rates for run in runs):
        reasons["rate"] = "needs a run that was recorded with its optimiser"
    if not (task and task.comparable):
        reasons["data"] = "needs outputs that can be set against the targets"
    if not (task and task.classes):
        reasons["accuracy"] = "needs classes"
    for name in spec.panels or ():
        if name in reasons:
            raise UsageError(f"--panels {name} {reasons[name]}.")
    usual = ("landscape", "data", "loss") if spec.view == "3d" else ("data", "landscape", "loss")
    return spec.panels or tuple(name for name in usual if name not in reasons)


def _reading(name: str, value: float) -> str:
    return f"{name.replace('_', ' ')} {percent(value, 1) if 'accuracy' in name else f'{value:.4g}'}"


class RecordedResult:
    dataset = None  # the rows are the user's own objects, and no file of theirs could be overwritten

    def __init__(self, captured: Mapping[str, Captured], spec: Spec, progress: Progress) -> None:
        spec.refuse_if_given(("window",), "needs a landscape with real axes, and this one is a slice")
        first, *others = captured
        for label in others:
            if captured[label].learner.layout != captured[first].learner.layout:
                raise UsageError(
                    f"The runs {quoted(first)} and {quoted(label)} train different weights, so they share no "
                    "plane. Replay them one at a time."
                )
        work, self._progress, self._spec = CURVE_WORK / len(captured), progress, spec
        self.runs = [Scored(label, each, work, progress) for label, each in captured.items()]
        self._panels = _usable_panels(self.runs, spec)
        self.keeping(spec.at)

    @property
    def last_time(self) -> int:
        return max(int(run.steps[-1]) for run in self.runs)

    def keeping(self, times: Sequence[int | None]) -> "RecordedResult":
        """A step that thinning has dropped shows the one before it, under that one's number."""
        for run in self.runs:
            wanted = [time for time in times if time is not None and run.steps[0] <= time < run.steps[-1]]
            steps = np.union1d(run.steps, run.kept[run.kept.searchsorted(wanted, "right") - 1]).astype(int)
            if len(steps) > len(run.steps):
                run.show(steps)
                vars(self).pop("_recording", None)
        return self

    def _table_steps(self, run: Scored) -> Array:
        most = max(FEWEST_STEPS, int(TABLE_WORK / len(self.runs) / run.cost))
        return np.asarray(run.kept[front_loaded(len(run.kept) - 1, most)])

    def table(self, progress: Progress = no_progress) -> dict[str, Array]:
        parts = []
        for run in self.runs:
            steps = self._table_steps(run)
            columns = {"step": steps} | run.figures_at(steps.tolist())
            columns["scored_rows"] = np.full(len(steps), len(run.task.training.y) if run.task else 0)
            columns["run"] = np.full(len(steps), run.label)
            if "rate" in self._panels:
                columns["rate"] = run.rates_at(steps)
            parts.append(columns)
        return stacked(parts)

    def table_notes(self) -> list[Line]:
        return []

    def summary(self) -> list[Line]:
        first = self.runs[0]
        weights = len(first.state(int(first.steps[-1]))) - first.learner.statistics
        lines = [("model", f"{first.learner.caption}, with {counted(weights, 'trained weight')}")]
        parts = {"loss": first.task.training, "test loss": first.task.test} if first.task else {}
        for name, part in parts.items():
            if part and part.is_sample:
                sample = f"a sample of {len(part.y):,} of {part.total:,} rows"
                lines.append(("note", f"the {name} is measured on {sample}"))
        for run in self.runs:
            ending = run.fate or ", ".join(_reading(name, each[-1]) for name, each in run.figures.items())
            lines.append(("result", f"{run.label}, {counted(run.length, 'step')}: {ending}"))
        return lines

    @cached_property
    def _recording(self) -> Recording:
        runs, task = self.runs, self.runs[0].task
        rows = RecordedRows(runs) if task and task.comparable else None
        caption = runs[0].learner.caption
        caption = message("A network") if caption == "Sequential" else caption
        subject = Subject(caption, {"model": caption}, predictor=rows.predictor if rows else None)
        ground, looks = Slice(runs, self._progress), looks_by_name([run.label for run in runs])
        recorded = []
        for number, run in enumerate(runs):
            figures, count = dict(run.figures), len(run.steps)
            curves = {"test_accuracy": figures.pop("test_accuracy")} if "test_accuracy" in figures else {}
            curves = curves if "accuracy" in self._panels else {}
            if "rate" in self._panels:
                curves["rate"] = run.rates_at(run.steps)
            recorded.append(
                RecordedRun(
                    label=run.label,
                    name=run.label,
                    title=run.label,
                    look=looks[run.label].in_colour(self._spec.colour),
                    subject=subject,
                    settings={},
                    length=run.length,
                    steps=run.steps,
                    times=np.append(0, run.steps[1:]),  # an MLP of scikit-learn's has no step 0
                    thetas=np.column_stack([ground.places[run], np.full(count, number), np.arange(count)]),
                    figures=figures,
                    parameters={},
                    calm=run.calm,
                    in_bulk=np.arange(run.calm),
                    fate=run.fate,
                    verdict=run.fate.words if run.fate else "",
                    curves=curves,
                    named=True,
                    placed=2,
                )
            )
        plane = cache(lambda subject: ground.plane(ground.home.label if len(runs) > 1 else ""))
        dataset = rows.dataset.renamed(dict(self._spec.rename)) if rows else None
        sampled = len(task.training.y) if task and task.training.is_sample else None
        return Recording(tuple(recorded), plane, "steps", dataset, sampled, self._panels)

    def recording(self) -> Recording:
        return self._recording
