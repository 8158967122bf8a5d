"""The batch size, rate and length of a run where the user names none."""

import math
from dataclasses import replace

import numpy as np

from gdanim.dataset import Array
from gdanim.maths.descent import Objective, Training
from gdanim.maths.fit import PROBE_ROWS, Fit, sample_rows
from gdanim.maths.surfaces import Surface
from gdanim.maths.tuning import BUDGET, step_cost
from gdanim.spec.job import RunSpec
from gdanim.spec.optimisers import Pace

EXPLAINED_STEPS = 24  # two a second can still be read
MOST_DEFAULT_STEPS = 30_000
# Steps, by `Optimiser.rows`.
LENGTHS = {"all": 150, "one": 600, "batch": 300}
CURVED_LENGTHS = {"all": 1500, "one": 10_000, "batch": 2000}
# The largest second derivative of each head's loss, and the rate that makes a watchable clip.
CURVATURE = {"linear": 1.0, "logistic": 0.25, "softmax": 0.5}
EASY_RATE = {"linear": 0.1, "logistic": 0.5, "softmax": 0.5}


def _sample_curvatures(fit: Fit) -> tuple[Array, Array]:
    """Some rows, and the rising curvatures of the squared error on them, without the flat directions."""
    x = fit.x[:, sample_rows(fit.rows, PROBE_ROWS)]
    with_bias = np.vstack([x, np.ones(x.shape[1])])
    curvatures = np.linalg.eigvalsh(with_bias @ with_bias.T / x.shape[1])
    return x, curvatures[curvatures > 1e-9 * curvatures[-1]]


def data_pace(fit: Fit, batch_size: int) -> Pace:
    """A first guess at a stable pace."""
    if pace := fit.preset.pace:
        return pace
    head = fit.network.head
    calming = min(1.0, math.sqrt(batch_size / 25)) if batch_size < fit.rows else 1.0
    x, curvatures = _sample_curvatures(fit)
    stiffness = float(curvatures[-1])
    if batch_size < fit.rows:
        stiffness += float(np.quantile(np.square(x).sum(0), 0.999)) / batch_size
    stable = 1 / (CURVATURE[head] * stiffness + fit.model.l2)
    # Large unscaled inputs turn a small move of a weight into a large change of the output.
    leverage = 1.0 if fit.model.scale else max(1.0, float(np.sqrt(np.square(x).mean())))
    if fit.network.deep:
        width = max(16, *fit.model.hidden)
        rate = (0.1 if head == "linear" else 0.3) * calming**1.5 * 16 / width
        return Pace(min(rate, stable), 0.01 / leverage)
    reach = float(np.sqrt(np.square(fit.y).mean())) if head == "linear" else 3.0
    stride = 0.015 * reach / max(1, len(x) / 10) ** 0.5 / leverage
    return Pace(min(EASY_RATE[head] * calming, stable), stride)


def _batch_size(run: RunSpec, rows: int) -> int:
    usual = 32 if rows > 500 else min(10, max(2, rows // 4))
    return min(rows, {"all": rows, "one": 1, "batch": run.spec.batch_size or usual}[run.optimiser.rows])


def _length(fit: Fit, training: Training) -> int:
    kind = training.optimiser.rows
    if epochs := fit.preset.epochs.get(kind):
        return min(MOST_DEFAULT_STEPS, epochs * training.steps_per_epoch)
    steps = (CURVED_LENGTHS if fit.network.deep or fit.model.degree > 1 else LENGTHS)[kind]
    if fit.network.head == "linear" and steps == LENGTHS[kind]:
        # Least squares has an end. Stop soon after the slowest direction reaches it.
        x, curvatures = _sample_curvatures(fit)
        has_flat = np.linalg.matrix_rank(x) < len(x)  # there, only a penalty pulls
        slowest = (fit.model.l2 * has_flat or curvatures[0]) * data_pace(fit, training.batch_size).rate
        steps = min(steps, 20 * math.ceil(min(steps, 0.3 / slowest)) * (1 if kind == "all" else 2))
    return min(steps, _affordable_steps(fit, training))


def _affordable_steps(fit: Fit, training: Training) -> int:
    return max(30, 10 * int(BUDGET / step_cost(fit, training.batch_size) / 10))


def plan_training(run: RunSpec, objective: Objective, start: Array) -> Training:
    spec, optimiser = run.spec, run.optimiser
    hyper = {name: getattr(spec, name) for name in optimiser.options}
    batch_size = _batch_size(run, objective.rows)
    if spec.lr is not None:
        lr = spec.lr
    elif isinstance(objective, Surface):
        lr = objective.rates.get(optimiser.name) or optimiser.default_rate(objective.pace_from(start))
    else:
        lr = optimiser.default_rate(data_pace(objective, batch_size))
    training = Training(
        optimiser, hyper, lr, spec.schedule, 0, objective.rows, batch_size, spec.shuffle, spec.seed
    )
    if run.has_length:
        return replace(training, steps=spec.steps or (spec.epochs or 0) * training.steps_per_epoch)
    steps = objective.steps if isinstance(objective, Surface) else _length(objective, training)
    return replace(training, steps=min(steps, EXPLAINED_STEPS) if spec.explain else steps)


def share_length(runs: tuple[RunSpec, ...], trainings: list[Training]) -> list[Training]:
    """Runs with one batch size and no length of their own all go on as long as the longest would."""
    pairs = list(zip(runs, trainings, strict=True))
    free = sorted((each.steps, each.batch_size) for run, each in pairs if not run.has_length)
    longest = {batch_size: steps for steps, batch_size in free}
    return [each if run.has_length else replace(each, steps=longest[each.batch_size]) for run, each in pairs]


def share_budget(runs: tuple[RunSpec, ...], fits: list[Fit], trainings: list[Training]) -> list[Training]:
    """Give every run that has no length of its own the same number of rows to see, if it can afford them."""
    rows = trainings[0].rows
    budgets = [int(training.samples_after(training.steps)) for training in trainings]
    chosen = [budget for budget, run in zip(budgets, runs, strict=True) if run.has_length]
    if chosen:
        budget = max(chosen)
    else:
        ceiling = int(MOST_DEFAULT_STEPS / sum(1 / training.batch_size for training in trainings))
        budget = min(sorted(budgets)[(len(budgets) - 1) // 2], ceiling)
        if any(training.batch_size == rows for training in trainings):
            budget = max(budget, 20 * rows)  # so that batch descent is seen to move
        budget -= budget % rows if budget > rows else 0

    shared = []
    for run, fit, training in zip(runs, fits, trainings, strict=True):
        steps = max(1, training.steps_within(budget))
        if not chosen:
            steps = min(steps, MOST_DEFAULT_STEPS // 3, _affordable_steps(fit, training))
        shared.append(training if run.has_length else replace(training, steps=steps))
    return shared
