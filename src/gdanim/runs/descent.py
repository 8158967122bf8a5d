"""The training loop: one generator yields the steps of every optimiser on every problem."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from gdanim.arrays import Array
from gdanim.explanation import Explanation
from gdanim.optimisers.method import Hyper, Optimiser, Turn
from gdanim.problems.problem import Problem
from gdanim.spec.schedules import SCHEDULES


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


class Batch(NamedTuple):
    """A problem on one step's rows."""

    problem: Problem
    rows: Array | None

    def gradient(self, theta: Array) -> Array:
        return self.problem.gradient(theta, self.rows)


class Step(NamedTuple):
    number: int
    theta: Array  # after the step
    rows: Array | None
    explanation: Explanation | None


def descend(
    problem: Problem, training: Training, start: Array, batches: Iterator[Any], explained: Container[int] = ()
) -> Iterator[Step]:
    method = training.optimiser.method
    theta, state = start, method.init(start)
    for number, rows in zip(range(1, training.last_step + 1), batches, strict=False):
        turn = Turn(number, training.rate_at(number), training.hyper, number in explained)
        theta, state, explanation = method.step(Batch(problem, rows), theta, state, turn)
        yield Step(number, theta, rows, explanation)
