"""The batch size, rate and length of a run where the user names none."""

from dataclasses import replace

from gdanim.arrays import Array
from gdanim.problems.model_defaults import brisk_rate
from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.problem import Problem
from gdanim.runs.descent import Training
from gdanim.runs.tuning import BUDGET
from gdanim.spec.job import RunSpec
from gdanim.spec.settings import SETTINGS

EXPLAINED_STEPS = 10
MOST_DEFAULT_STEPS = 30_000


def _batch_size(run: RunSpec, problem: Problem) -> int:
    rows, usual = problem.rows, problem.usual_batch_size
    return min(rows, {"all": rows, "one": 1, "batch": run.spec.batch_size or usual}[run.optimiser.rows])


def _affordable_steps(problem: Problem, batch_size: int) -> int:
    return max(30, 10 * int(BUDGET / problem.step_cost(batch_size) / 10))


def plan_training(run: RunSpec, problem: Problem, start: Array) -> Training:
    spec, optimiser = run.spec, run.optimiser
    batch_size = _batch_size(run, problem)
    lr = spec.lr or problem.default_rate(optimiser, start, batch_size)
    momentum = SETTINGS["momentum"].default if spec.momentum is None else spec.momentum
    if spec.lr is None and spec.momentum is None:
        lr, momentum = problem.preset_momentum(optimiser) or (lr, momentum)
    hyper = {name: momentum if name == "momentum" else getattr(spec, name) for name in optimiser.options}
    training = Training(
        optimiser, hyper, lr, spec.schedule, 0, problem.rows, batch_size, spec.shuffle, spec.seed
    )
    if spec.steps:
        return replace(training, steps=spec.steps)
    if spec.epochs:
        return replace(training, steps=spec.epochs * training.steps_per_epoch)
    steps = min(problem.default_steps(optimiser, batch_size), _affordable_steps(problem, batch_size))
    if spec.explain:
        readable = int(spec.duration / 1.5) if spec.duration else EXPLAINED_STEPS
        steps = min(steps, max(1, readable, *filter(None, spec.at)))
    return replace(training, steps=steps)


def share_boldness(
    runs: tuple[RunSpec, ...], problems: list[Problem], trainings: list[Training]
) -> list[Training]:
    """Unscaled descent runs near its limit. Beside it, a gentle default would make scaling look harmful."""
    if all(problem.model.scale for problem in problems if isinstance(problem, ModelLoss)):
        return trainings
    shared = list(trainings)
    for index, (run, problem) in enumerate(zip(runs, problems, strict=True)):
        if run.optimiser.name != "gd" or run.spec.lr is not None:
            continue
        if isinstance(problem, ModelLoss) and problem.model.scale and not problem.network.deep:
            shared[index] = replace(shared[index], lr=max(shared[index].lr, brisk_rate(problem)))
    return shared


def share_length(runs: tuple[RunSpec, ...], trainings: list[Training]) -> list[Training]:
    """Runs with one batch size and no length of their own all go on as long as the longest would."""
    pairs = list(zip(runs, trainings, strict=True))
    free = sorted((each.steps, each.batch_size) for run, each in pairs if not run.has_length)
    longest = {batch_size: steps for steps, batch_size in free}
    return [each if run.has_length else replace(each, steps=longest[each.batch_size]) for run, each in pairs]


def share_budget(
    runs: tuple[RunSpec, ...], problems: list[Problem], trainings: list[Training]
) -> list[Training]:
    """Give every run that has no length of its own the same number of rows to see, if it can afford them."""
    rows = trainings[0].rows
    budgets = [int(training.samples_after(training.steps)) for training in trainings]
    chosen = [budget for budget, run in zip(budgets, runs, strict=True) if run.has_length]
    if chosen:
        budget = max(chosen)
    else:
        ceiling = int(MOST_DEFAULT_STEPS / sum(1 / training.batch_size for training in trainings))
        longest = MOST_DEFAULT_STEPS // 3 * min(training.batch_size for training in trainings)
        longest = min(longest, ceiling)
        budget = min(sorted(budgets)[(len(budgets) - 1) // 2], ceiling)
        for training in trainings:
            if training.batch_size == rows:
                # Batch descent is seen to move, and to arrive if the others can keep going that long.
                budget = max(budget, 20 * rows, min(training.steps * rows, longest))
        budget -= budget % rows if budget > rows else 0

    shared = []
    for run, problem, training in zip(runs, problems, trainings, strict=True):
        steps = max(1, training.steps_within(budget))
        if not chosen:
            steps = min(steps, MOST_DEFAULT_STEPS // 3, _affordable_steps(problem, training.batch_size))
        shared.append(training if run.has_length else replace(training, steps=steps))
    return shared
