"""Many runs at once. A gradient rule is plain arithmetic, so it can step a stack of parameter vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.work import PROJECTION_COST, STEP_OVERHEAD
from gdanim.problems.model_loss import ModelLoss
from gdanim.problems.problem import Problem
from gdanim.recording.verdict import Outcome
from gdanim.training.loop import Descent, Training
from gdanim.training.run import OVERFLOW, Run, kept_steps, most_kept, train_run

# The options that may differ within a stack, as they change no shape and no batch.
OF_THE_STEP = ("lr", "clip", "noise", "momentum", "beta1", "beta2", "weight_decay")
OF_THE_LOSS = ("l1", "l2")
STACKED_NUMBERS = 16_000_000  # that are kept of a stack. A low one would be mostly Python's overhead
SHARE_OF_OVERHEAD = 0.01  # what one more run adds to the fixed cost of a step


def can_stack(training: Training, option: str) -> bool:
    """A method that looks at the loss, to search or to stop, must do so for each run by itself."""
    return option in OF_THE_STEP + OF_THE_LOSS and not (training.stops_itself or training.is_users_rule)


def stacked_step_cost(problem: Problem, training: Training) -> float:
    cost = training.step_cost(problem)
    overhead = STEP_OVERHEAD if problem.has_data else cost
    return cost - (1 - SHARE_OF_OVERHEAD) * overhead + (PROJECTION_COST if training.constraint else 0)


class _Column(np.ndarray[Any, Any]):
    """Its powers round as a single number's do. An unsteady Adam run makes much of the last bit of βᵗ."""

    __array_priority__ = -1.0  # so that what is worked out from it is a plain array

    def __pow__(self, power: Any) -> Any:  # type: ignore[override]
        return np.float_power(np.asarray(self), power)


def _merged(values: Sequence[Any]) -> Any:
    """One value if all are alike, and otherwise a column."""
    return values[0] if len(set(values)) == 1 else np.array(values)[:, None].view(_Column)


def stack(problems: Sequence[Problem], trainings: Sequence[Training]) -> tuple[Problem, Training]:
    problem, first = problems[0], trainings[0]
    if losses := [each for each in problems if isinstance(each, ModelLoss)]:
        l1, l2 = _merged([each.model.l1 for each in losses]), _merged([each.model.l2 for each in losses])
        problem = losses[0].with_penalties(l1, l2)
    own = {name: _merged([getattr(each, name) for each in trainings]) for name in ("lr", "clip", "noise")}
    hyper = {name: _merged([each.hyper[name] for each in trainings]) for name in first.hyper}
    return problem, replace(first, hyper=hyper, **own)


def _run(label: str, problem: Problem, training: Training, steps: Array, thetas: Array) -> Run:
    finite = np.logical_and.accumulate(np.abs(thetas).max(1) < OVERFLOW)
    if problem.has_domain:
        finite &= np.logical_and.accumulate(np.isfinite(problem.losses(thetas)))
    if finite.all():
        return Run(label, problem, steps, thetas, training)
    run = Run(label, problem, steps[finite], thetas[finite], training, overflowed=True)
    if len(run.steps) > 1 and run.failure and run.failure.outcome is Outcome.DIVERGED:
        return run
    return train_run(label, problem, training, thetas[0])  # its very last step matters, and may not be kept


def train_in_lockstep(
    label: str,
    problems: Sequence[Problem],
    trainings: Sequence[Training],
    start: Array,
    advance: Callable[[int], None],
) -> Iterator[Run]:
    """The Runs that `train_run` would give, a stack at a time, so that memory stays bounded."""
    first = problems[0]
    steps = kept_steps(trainings[0].steps, most_kept(first))
    places = {step: place for place, step in enumerate(steps.tolist())}
    in_a_step = trainings[0].step_cost(first) / 10  # about as many numbers as a step works on
    height = max(1, int(STACKED_NUMBERS / max(len(steps) * first.size, in_a_step)))
    for top in range(0, len(trainings), height):
        some = slice(top, top + height)
        starts = np.tile(start, (len(trainings[some]), 1))
        kept = np.empty((len(starts), len(steps), first.size))
        kept[:, 0] = starts
        for step in Descent(*stack(problems[some], trainings[some]), starts):
            if place := places.get(step.number):
                kept[:, place] = step.theta
                advance(len(starts) * int(steps[place] - steps[place - 1]))
        for problem, training, thetas in zip(problems[some], trainings[some], kept, strict=True):
            yield _run(label, problem, training, steps, thetas)
