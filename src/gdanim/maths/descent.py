"""The training loop: one generator yields the steps of every optimiser on every objective."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from gdanim.dataset import Array
from gdanim.maths.fit import Fit
from gdanim.maths.surfaces import Surface
from gdanim.spec.optimisers import Hyper, Optimiser, State
from gdanim.spec.schedules import SCHEDULES

Objective = Fit | Surface


@dataclass(frozen=True)
class Training:
    optimiser: Optimiser
    hyper: Hyper
    lr: float
    schedule: str
    steps: int
    rows: int  # in the training set: 0 on a surface
    batch_size: int
    shuffle: str
    seed: int
    stop: int | None = None  # an earlier last step, which leaves the schedule as it is

    @property
    def last_step(self) -> int:
        return self.stop or self.steps

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.rows / self.batch_size)

    def samples_after(self, steps: Any) -> Any:
        """Rows seen. An epoch's last batch may be short."""
        epochs, batches = divmod(steps, self.steps_per_epoch)
        return epochs * self.rows + batches * self.batch_size

    def steps_within(self, samples: int) -> int:
        epochs, rest = divmod(samples, self.rows)
        return epochs * self.steps_per_epoch + rest // self.batch_size

    def rate_at(self, step: int) -> float:
        return self.lr * SCHEDULES[self.schedule]((step - 1) / self.steps)

    def batches(self) -> Iterator[Array | None]:
        """Each step's rows, or None for all of them."""
        if self.batch_size >= self.rows:
            yield from repeat(None)
        random = np.random.RandomState(self.seed)
        order = np.arange(self.rows) if self.shuffle == "never" else random.permutation(self.rows)
        while True:
            for first in range(0, self.rows, self.batch_size):
                yield order[first : first + self.batch_size]
            if self.shuffle == "epoch":
                order = random.permutation(self.rows)


class Step(NamedTuple):
    number: int
    theta: Array  # after the step
    before: Array
    rows: Array | None
    gradient: Array
    direction: Array
    rate: float
    state: State
    state_before: State


def descend(objective: Objective, training: Training, start: Array, batches: Iterator[Any]) -> Iterator[Step]:
    update = training.optimiser.update
    theta, state = start, training.optimiser.init()
    for number, rows in zip(range(1, training.steps + 1), batches, strict=False):
        before, state_before = theta, state
        rate = training.rate_at(number)
        gradient = objective.gradient(before, rows)
        direction, state = update(before, gradient, state, training.hyper, number)
        theta = before - rate * direction
        yield Step(number, theta, before, rows, gradient, direction, rate, state, state_before)


def momentum_share(training: Training, step: Step) -> Array | None:
    """The part of a step's move that would not have happened from rest."""
    optimiser = training.optimiser
    if optimiser.velocity is None:
        return None
    at_rest = {**step.state_before, optimiser.velocity: 0.0}
    fresh, _ = optimiser.update(step.before, step.gradient, at_rest, training.hyper, step.number)
    return np.asarray(-step.rate * (step.direction - fresh))
