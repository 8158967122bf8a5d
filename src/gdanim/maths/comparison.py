"""A Job's runs, trained and put on one clock. One run is a comparison of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from gdanim.dataset import Array, Dataset
from gdanim.maths.defaults import plan_training, share_budget, share_length
from gdanim.maths.descent import Objective, Training
from gdanim.maths.fit import Fit
from gdanim.maths.model import choose_model
from gdanim.maths.optimum import Optimum
from gdanim.maths.run import KEPT_STEPS, Run, evenly_spaced, record
from gdanim.maths.surfaces import choose_surface
from gdanim.maths.tuning import tune
from gdanim.progress import Progress, no_progress
from gdanim.spec import limits
from gdanim.spec.job import Job, RunSpec

TABLE_WORK = 5e9  # rough nanoseconds of scoring for a CSV


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: tuple[Run, ...]
    clock: str = "steps"
    dataset: Dataset | None = None

    def times(self, run: Run) -> Array:
        return run.samples if self.clock == "samples" else run.steps

    @property
    def last_time(self) -> int:
        return max(int(self.times(run)[run.visible_count - 1]) for run in self.runs)

    def keeping(self, moments: Sequence[int | None]) -> "Comparison":
        """With a real step for each of these times, which a long run may have passed over."""
        runs = tuple(run.keeping(_steps_at(moments, run.training, self.clock)) for run in self.runs)
        return self if runs == self.runs else replace(self, runs=runs)

    @property
    def table_steps(self) -> int:
        """How many steps of each run the table holds at most, after step 0."""
        affordable = TABLE_WORK / sum(run.objective.cost for run in self.runs)
        return int(np.clip(float(f"{affordable:.1g}"), 1, KEPT_STEPS))

    def table(self, progress: Progress = no_progress) -> dict[str, Array]:
        """The numbers of every run, one above the other, measured on all rows."""
        parts = [_columns(run, self.table_steps, progress) for run in self.runs]
        lengths = [len(part["step"]) for part in parts]
        table = {
            name: np.concatenate(
                [p.get(name, np.full(n, np.nan)) for p, n in zip(parts, lengths, strict=True)]
            )
            for name in dict.fromkeys(name for part in sorted(parts, key=len, reverse=True) for name in part)
        }
        return table | {"run": np.repeat([run.name for run in self.runs], lengths)}


def _steps_at(moments: Sequence[int | None], training: Training | None, clock: str) -> list[int]:
    times = [moment for moment in moments if moment is not None]
    return list(map(training.steps_within, times)) if training and clock == "samples" else times


def _columns(run: Run, most: int, progress: Progress) -> dict[str, Array]:
    objective, steps = run.objective, evenly_spaced(run.steps[-1])
    steps = steps[evenly_spaced(len(steps) - 1, most)]
    thetas, at_once = run.thetas_at(steps), int(np.clip(1e9 / objective.cost, 2, 250))
    parts = []
    for done in range(0, len(steps), at_once):
        progress("Scoring", done, len(steps))
        some = np.array(list(islice(thetas, at_once)))
        parts.append(objective.figures(some) | objective.parameters(some))
    measured = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns = {"step": steps, "loss": measured.pop("loss")}
    if run.training and objective.rows:
        samples = run.training.samples_after(steps)
        columns |= {"epoch": samples / objective.rows, "samples": samples}
    return columns | measured


def _objectives(job: Job, dataset: Dataset | None) -> list[Objective]:
    if dataset is None:
        return [choose_surface(job.spec)] * len(job.runs)
    models = [choose_model(dataset, run.spec) for run in job.runs]
    for run, model in zip(job.runs, models, strict=True):
        for name in ("hidden", "activation"):
            shared = name in job.spec.given and any(each.hidden for each in models)
            if not model.hidden and not shared:
                run.spec.refuse((name,), f"needs --model mlp, and the model here is {model.model}")
    fits = {model: Fit(dataset, model) for model in dict.fromkeys(models)}
    return [fits[model] for model in models]


def _check_size(job: Job, objectives: list[Objective], trainings: list[Training]) -> None:
    paths = [
        (objective.size, training)
        for run, objective, training in zip(job.runs, objectives, trainings, strict=True)
        for _ in range(run.spec.starts)
    ]
    shorter = "Lower --steps, --epochs or --starts."
    limits.STEPS.check(sum(training.steps for _, training in paths), shorter)
    limits.WORK.check(sum(size * each.steps * each.batch_size for size, each in paths), shorter)
    limits.PARAMETERS.check(sum(size for size, _ in paths), "Use a smaller model, or fewer runs or --starts.")


def train(job: Job, dataset: Dataset | None, progress: Progress) -> Comparison:
    objectives = _objectives(job, dataset)
    starts = [objective.starts(run.spec) for run, objective in zip(job.runs, objectives, strict=True)]
    trainings = [
        plan_training(run, objective, points[0])
        for run, objective, points in zip(job.runs, objectives, starts, strict=True)
    ]
    uneven = len({training.batch_size for training in trainings}) > 1
    clock = (job.spec.clock or ("samples" if uneven else "steps")) if dataset else "steps"
    if len(trainings) > 1 and clock == "samples":
        trainings = share_budget(job.runs, [each for each in objectives if isinstance(each, Fit)], trainings)
    elif len(trainings) > 1:
        trainings = share_length(job.runs, trainings)
    _check_size(job, objectives, trainings)

    def from_each_start(
        run: RunSpec, objective: Objective, points: list[Array], training: Training
    ) -> list[Run]:
        done, total = 0, training.last_step * len(points)

        def advance(steps: int) -> None:
            nonlocal done
            done += steps
            progress("Training", min(done, total), total)

        return [
            record(
                run.label,
                objective,
                training,
                start,
                start_number=number if len(points) > 1 else None,
                also_keep=_steps_at(job.spec.at, training, clock),
                explain=job.spec.explain,
                advance=advance,
            )
            for number, start in enumerate(points, 1)
        ]

    runs, share = [], 1 / sum(map(len, starts))
    for run, objective, training, points in zip(job.runs, objectives, trainings, starts, strict=True):
        runs += tune(partial(from_each_start, run, objective, points), run, training, _goal(objective), share)
    return Comparison(tuple(runs), clock, dataset)


def _goal(objective: Objective) -> Optimum | None:
    """A built-in set's runs have the lengths that teach best, so only a user's table has a goal."""
    return objective.optimum if isinstance(objective, Fit) and not objective.dataset.built_in else None
