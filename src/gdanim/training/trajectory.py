"""A Trajectory: the steps that are kept of a descent, and what its losses did. A verdict rests on these."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from gdanim.core.arrays import Array, evenly_spaced
from gdanim.core.work import JUDGING_WORK, SECOND_LOOK_WORK
from gdanim.problems.problem import Problem
from gdanim.training.loop import Training

DIVERGED = 10  # a rise of this many times the depth that the loss had to fall
STEADY_SHARE, STEADY_STEPS = 0.25, 4  # of a run's end, through which a rise must last


def steady_rise(steps: Array, losses_at: Callable[[Array], Array], most: int) -> tuple[Array, Array] | None:
    """The steps and losses of a run's end, if the loss rose at each of up to `most` of them."""
    last = len(steps) - 1
    first = max(0, min(int(steps.searchsorted((1 - STEADY_SHARE) * steps[-1])), last - STEADY_STEPS))
    if last < 2:
        return None
    # Most runs are cleared by a few losses, which matters where each loss is costly.
    for count in (0, STEADY_STEPS, *(count for count in (16, 64) if count < most), max(most, STEADY_STEPS)):
        picked = np.union1d(first + evenly_spaced(last - first, count) if count else [last], [last - 1])
        losses = losses_at(picked)
        if not (np.diff(losses) > 0).all():
            return None
    dust = 1e-12 * abs(losses_at(np.zeros(1, int))[0] - losses[0])
    return (steps[picked], losses) if losses[-1] - losses[0] > dust + 1e-9 * abs(losses[0]) else None


@dataclass(frozen=True, eq=False)
class Trajectory:
    label: str  # shared by all the starts of one run
    problem: Problem
    steps: Array
    thetas: Array
    training: Training | None = None  # None for a replayed path
    _: KW_ONLY
    overflowed: bool = False  # the next step has no finite value
    stopped: bool = False  # the method could go no further

    def _losses_within(self, work: float) -> tuple[Array, Array]:
        """Positions among the kept steps, the first and last included, and their losses on all rows."""
        affordable = max(1, int(work / self.problem.cost))
        picked = evenly_spaced(len(self.steps) - 1, affordable)
        return picked, self.problem.losses(self.thetas[picked])

    @cached_property
    def checks(self) -> tuple[Array, Array]:
        """As many of the losses as are cheap, or more of them where something has gone wrong."""
        picked, losses = self._losses_within(JUDGING_WORK)
        if len(picked) < len(self.steps) and not (losses <= (1 + DIVERGED) * losses[0]).all():
            return self._losses_within(SECOND_LOOK_WORK)
        return picked, losses

    @cached_property
    def rises(self) -> Array:
        """The checked losses above the first, in units of how far the loss had to fall."""
        _, losses = self.checks
        relief = self.problem.relief(self.thetas[0], losses[0]) or 1.0
        if self.training and self.training.constraint:  # a start outside the set may lie below all of it
            inside = self.problem.losses(self.training.feasible(self.thetas[0])[None])[0]
            losses = np.append(max(losses[0], inside), losses[1:])
        return np.asarray((losses - losses[0]) / relief)

    @cached_property
    def final_rise(self) -> tuple[Array, Array] | None:
        """The steps and losses of its end, if the loss was still rising steadily when the steps ran out."""
        if self.stopped:
            return None
        affordable = int(SECOND_LOOK_WORK / self.problem.cost)
        return steady_rise(self.steps, lambda at: self.problem.losses(self.thetas[at]), affordable)
