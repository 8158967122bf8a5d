"""A Job's runs, trained and put on one clock. One run is a comparison of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from gdanim.arrays import Array
from gdanim.dataset import Dataset
from gdanim.problems.design import Design, check_terms
from gdanim.problems.model import choose_model
from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.problem import Problem
from gdanim.problems.surfaces import choose_surface
from gdanim.progress import Progress, no_progress
from gdanim.recording.descent import Recording
from gdanim.runs.defaults import plan_training, share_boldness, share_budget, share_length
from gdanim.runs.descent import Training
from gdanim.runs.measures import Measures, check_panels, without_senseless_panels
from gdanim.runs.recorder import record
from gdanim.runs.result import Line
from gdanim.runs.run import Run, train_run
from gdanim.runs.summary import run_lines
from gdanim.runs.table import table_notes, table_of
from gdanim.runs.tuning import tune
from gdanim.spec import limits
from gdanim.spec.job import Job, RunSpec
from gdanim.spec.settings import Spec


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: tuple[Run, ...]
    spec: Spec
    clock: str = "steps"
    dataset: Dataset | None = None
    named: bool = True  # whether the table says which run a row belongs to
    measures: Measures = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "measures", Measures(self.runs, self.spec))  # now, as it may refuse a panel

    @property
    def last_time(self) -> int:
        return max(int(run.times(self.clock)[run.visible_count - 1]) for run in self.runs)

    def keeping(self, times: Sequence[int | None]) -> "Comparison":
        runs = tuple(run.keeping(_steps_at(times, run.training, self.clock)) for run in self.runs)
        return replace(self, runs=runs, spec=replace(self.spec, at=tuple(times)))

    def summary(self) -> list[Line]:
        return run_lines(self.runs)

    def table(self, progress: Progress = no_progress) -> dict[str, Array]:
        return table_of(self.runs, self.named, self.measures, progress)

    def table_notes(self) -> list[Line]:
        return table_notes(self.runs, self.measures)

    def recording(self) -> Recording:
        return record(self.runs, self.spec, self.clock, self.dataset, self.measures)


def _steps_at(times: Sequence[int | None], training: Training | None, clock: str) -> list[int]:
    known = [time for time in times if time is not None]
    return list(map(training.steps_within, known)) if training and clock == "samples" else known


def _check_axes(spec: Spec, name: str, form: str, problems: list[ModelLoss]) -> None:
    """--start and --window are places on the landscape's axes, so it must have some."""
    if not any(problem.has_real_axes for problem in problems):
        spec.refuse_if_given(
            (name,),
            f"needs a landscape with real axes, and this one is a slice of {problems[0].size:,} parameters. "
            "Use linear regression on one or two --features, logistic regression on one, or a --surface",
        )
    if len(getattr(spec, name) or ()) != len(form.split(",")):
        spec.refuse_if_given((name,), f"needs {form} on data")


def problems_of(job: Job, dataset: Dataset | None, progress: Progress = no_progress) -> list[Problem]:
    if dataset is None:
        return [choose_surface(job.spec)] * len(job.runs)
    specs = [run.spec for run in job.runs]
    if any(spec.scale is False for spec in specs):  # the others are there for contrast, even on iris
        specs = [replace(spec, scale=True) if spec.scale is None else spec for spec in specs]
    models = [
        choose_model(dataset, spec, run.optimiser.for_networks or "hidden" in spec.given)
        for run, spec in zip(job.runs, specs, strict=True)
    ]
    for run, model in zip(job.runs, models, strict=True):
        for name in ("hidden", "activation"):
            shared = name in job.spec.given and any(each.hidden for each in models)
            if not model.hidden and not shared:
                run.spec.refuse_if_given((name,), f"needs --model mlp, and the model here is {model.model}")
    bare = {model: replace(model, l1=0.0, l2=0.0) for model in models}
    rows, features = dataset.x.shape
    check_terms(rows, features, {model.degree for model in models})
    design = cache(partial(Design, dataset.x))  # it is as large as the table, so runs share it
    fits = {
        model: ModelLoss(dataset, model, design(model.degree, model.scale), progress)
        for model in dict.fromkeys(bare.values())
    }
    losses = {
        model: fits[model] if model in fits else fits[bare[model]].with_penalties(model.l1, model.l2)
        for model in bare
    }
    for run, model in zip(job.runs, models, strict=True):
        _check_axes(run.spec, "start", "X,Y", [losses[model]])
    _check_axes(job.spec, "window", "X0,X1,Y0,Y1", list(losses.values()))
    return [losses[model] for model in models]


def check_size(
    job: Job, problems: list[Problem], trainings: list[Training], most: limits.Limit = limits.PARAMETERS
) -> None:
    steps = work = parameters = 0
    for run, problem, training in zip(job.runs, problems, trainings, strict=True):
        steps += run.spec.starts * training.steps * (10 if training.finds_own_rate else 1)
        work += run.spec.starts * training.steps * training.batch_size * problem.size
        parameters += run.spec.starts * problem.size
    shorter = "Lower --steps, --epochs or --starts."
    limits.STEPS.check(steps, shorter)
    limits.WORK.check(work, shorter)
    most.check(parameters, "Use a smaller model, or fewer runs or --starts.")


def _from_each_start(
    run: RunSpec, problem: Problem, starts: list[Array], clock: str, progress: Progress, training: Training
) -> list[Run]:
    done, total = 0, training.last_step * len(starts)

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        progress("Training", min(done, total), total)

    return [
        train_run(
            run.label,
            problem,
            training,
            start,
            start_number=number if len(starts) > 1 else None,
            also_keep=_steps_at(run.spec.at, training, clock),
            explain=run.spec.explain,
            advance=advance,
        )
        for number, start in enumerate(starts, 1)
    ]


def solve(job: Job, dataset: Dataset | None, progress: Progress) -> Comparison:
    problems = problems_of(job, dataset, progress)
    if "panels" in job.spec.given:
        check_panels(problems, job.spec)
    # Runs that are compared start together, so only a set that they all share moves the start.
    starts = [
        problem.starts(replace(run.spec, constraint=job.spec.constraint))
        for run, problem in zip(job.runs, problems, strict=True)
    ]
    trainings = [
        plan_training(run, problem, points[0])
        for run, problem, points in zip(job.runs, problems, starts, strict=True)
    ]
    trainings = share_boldness(job.runs, problems, trainings)
    clock = "steps"
    if dataset:
        uneven = len({training.batch_size for training in trainings}) > 1
        clock = job.spec.clock or ("samples" if uneven else "steps")
    if len(trainings) > 1 and clock == "samples":
        trainings = share_budget(job.runs, problems, trainings)
    elif len(trainings) > 1:
        trainings = share_length(job.runs, trainings)
    check_size(job, problems, trainings)

    runs, share = [], 1 / sum(map(len, starts))
    for run, problem, training, points in zip(job.runs, problems, trainings, starts, strict=True):
        tuned = tune(partial(_from_each_start, run, problem, points, clock, progress), run, training, share)
        runs += (
            [replace(each, named=run.named, colour=run.spec.colour) for each in tuned]
            if run.named or run.spec.colour
            else tuned
        )
    named = job.command.takes == "runs" or len(runs) > 1
    return Comparison(tuple(runs), without_senseless_panels(job.spec, runs), clock, dataset, named)
