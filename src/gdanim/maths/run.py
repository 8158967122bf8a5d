"""A Run: a bounded record of one descent, and how it ended."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from gdanim.dataset import Array
from gdanim.maths.descent import Objective, Step, Training, descend
from gdanim.maths.fit import Fit

KEPT_STEPS = 2000
MOST_RINGED = 256
OVERFLOW = 1e100  # squares of anything below this are still finite
DIVERGED = 10  # times the starting loss, above it
OUT_OF_SIGHT = 1e6


class Fate(NamedTuple):
    verb: str
    step: int

    def __str__(self) -> str:
        return f"{self.verb} at step {self.step:,}"


def evenly_spaced(last: int) -> Array:
    return np.unique(np.linspace(0, last, min(last, KEPT_STEPS) + 1).round().astype(int))


@dataclass(frozen=True, eq=False)
class Run:
    label: str  # shared by all the starts of one run
    objective: Objective
    steps: Array
    thetas: Array
    training: Training | None = None  # None for a replayed path
    start_number: int | None = None
    batches: Mapping[int, Array] = field(default_factory=dict)  # by step
    details: Mapping[int, Step] = field(default_factory=dict)  # likewise, for --explain
    overflowed: bool = False
    recording: Array | None = None  # every step of a replayed path

    def keeping(self, wanted: Collection[int]) -> "Run":
        steps = np.union1d(self.steps, [step for step in wanted if step < self.steps[-1]]).astype(int)
        if len(steps) == len(self.steps):
            return self
        if self.recording is not None:
            return replace(self, steps=steps, thetas=self.recording[steps])
        assert self.training
        again = record(
            self.label,
            self.objective,
            self.training,
            self.thetas[0],
            also_keep=wanted,
            explain=bool(self.details),
        )
        return replace(again, start_number=self.start_number)

    @property
    def name(self) -> str:
        return self.label if self.start_number is None else f"{self.label} start {self.start_number}"

    @property
    def length(self) -> int:
        return self.training.steps if self.training else int(self.steps[-1])

    @property
    def samples(self) -> Array:
        assert self.training
        return np.asarray(self.training.samples_after(self.steps))

    def _growth(self, thetas: Array) -> Array:
        """The rise of the loss since the start, in units of what is ordinary for the objective."""
        losses = self.objective.losses(np.vstack([self.thetas[0], thetas]))
        return np.asarray((losses[1:] - losses[0]) / (self.objective.loss_scale(losses[0]) or 1.0))

    @cached_property
    def fate(self) -> Fate | None:
        """A spike that the run recovers from is not divergence, so the end of the run decides."""
        ending = self._growth(self.thetas[-max(1, len(self.thetas) // 10) :])
        if not self.overflowed and (np.abs(ending) <= DIVERGED).all():
            return None
        growth = self._growth(self.thetas)
        high, low = growth > DIVERGED, growth < -DIVERGED
        if (ending > DIVERGED).mean() >= 0.5 or growth[-1] > DIVERGED**2 or (self.overflowed and high.any()):
            return Fate("diverged", int(self.steps[high.argmax()]))
        if low[-1] and (self.overflowed or growth[-1] - growth[-2] < min(0, growth[-1]) / len(growth)):
            return Fate("ran off downhill", int(self.steps[low.argmax()]))
        if self.overflowed:
            return Fate("diverged" if self.objective.rows else "left the domain", int(self.steps[-1]) + 1)
        return None

    @property
    def calm_count(self) -> int:
        """How many kept steps come before any trouble. Views are fitted to these."""
        return max(1, int(np.searchsorted(self.steps, self.fate.step))) if self.fate else len(self.steps)

    @cached_property
    def visible_count(self) -> int:
        """How many kept steps are worth showing."""
        if self.fate and (gone := np.abs(self._growth(self.thetas)) > OUT_OF_SIGHT).any():
            return int(gone.argmax()) + 1
        return len(self.steps)

    @property
    def verdict(self) -> str:
        """The fate, with a hint at what to do about it."""
        if self.training is None or self.fate is None:
            return str(self.fate or "")
        if self.fate.verb == "ran off downhill":
            return f"{self.fate}: the surface keeps falling"
        unscaled = isinstance(self.objective, Fit) and not self.objective.model.scale
        return f"{self.fate}: try {'--scale or ' * unscaled}a lower --lr"


def record(
    label: str,
    objective: Objective,
    training: Training,
    start: Array,
    *,
    start_number: int | None = None,
    also_keep: Collection[int] = (),
    explain: bool = False,
    advance: Callable[[int], None] = lambda steps: None,
) -> Run:
    """Train, keeping evenly spaced steps. A run ends at its last step whose numbers are finite."""
    last = training.steps
    while True:
        wanted = {*evenly_spaced(last).tolist(), *also_keep}
        steps, thetas, batches, details = [0], [start], {}, {}
        for step in islice(descend(objective, training, start, training.batches()), last):
            if not np.abs(step.theta).max() < OVERFLOW:
                reached = step.number - 1
                break
            if step.number in wanted:
                advance(step.number - steps[-1])
                steps.append(step.number)
                thetas.append(step.theta)
                if step.rows is not None and len(step.rows) <= MOST_RINGED:
                    batches[step.number] = step.rows.copy()
                if explain:
                    details[step.number] = step._replace(rows=None)
        else:
            reached = last
        if not objective.rows and reached == last and not np.isfinite(objective.losses(thetas[-1][None])[0]):
            reached -= 1
        if reached == last:
            overflowed = last < training.steps
            kept = np.array(steps), np.array(thetas)
            return Run(label, objective, *kept, training, start_number, batches, details, overflowed)
        last = reached  # again, so that the steps kept are spread over the part that exists
