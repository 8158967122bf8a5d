"""The training loop: one loop takes the steps of every optimiser on every problem."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.explanation import Cause, Explanation, Leg
from gdanim.core.rates import StepSize
from gdanim.optimisers.method import Family, Hyper, Optimiser, State, StepPlan
from gdanim.problems.problem import Problem
from gdanim.problems.surface import projected
from gdanim.spec.constraints import Constraint
from gdanim.spec.schedules import SCHEDULES
from gdanim.training.evaluator import Evaluator

SEARCH_EVALUATIONS = 6  # in a usual line search
COSTLY_STEP = 10  # plain steps that one with a search or a Hessian counts for


@dataclass(frozen=True)
class Training:
    optimiser: Optimiser
    hyper: Hyper
    lr: float
    schedule: str
    steps: int
    rows: int  # in the training set
    batch_size: int
    shuffle: str
    seed: int
    warmup: int = 0
    clip: float | None = None
    noise: float = 0.0
    constraint: Constraint | None = None
    stop: int | None = None  # an earlier last step, which leaves the schedule as it is

    @property
    def last_step(self) -> int:
        return self.stop or self.steps

    @property
    def searches(self) -> bool:
        return bool(self.hyper.get("line_search", "none") != "none")

    @property
    def is_plain(self) -> bool:
        """Exact gradients at one rate, as the theory of descent assumes."""
        altered = self.clip or self.constraint or self.noise or self.searches
        return not (altered or self.warmup or self.schedule != "constant" or self.batch_size < self.rows)

    @property
    def step_size(self) -> StepSize:
        return StepSize.SEARCH if self.searches else self.optimiser.step_size

    @property
    def finds_own_rate(self) -> bool:
        """Its steps cost more than one evaluation each, and their size is not a guess to be checked."""
        return self.searches or self.optimiser.needs_hessian

    @property
    def is_users_rule(self) -> bool:
        """Nothing is known of such a rule, so its steps are taped, and never taken twice."""
        return self.optimiser.family is Family.OWN

    @property
    def counted_steps(self) -> int:
        """Against the limit on steps."""
        return self.steps * (COSTLY_STEP if self.finds_own_rate else 1)

    @property
    def stops_itself(self) -> bool:
        return self.searches or self.optimiser.stops_itself

    def step_cost(self, problem: Problem) -> float:
        cost = problem.step_cost(self.batch_size) * (SEARCH_EVALUATIONS if self.searches else 1)
        return cost + problem.curvature_cost if self.optimiser.needs_hessian else cost

    def feasible(self, theta: Array) -> Array:
        return projected(theta, self.constraint)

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
        if step <= self.warmup:
            return self.lr * step / self.warmup
        return self.lr * SCHEDULES[self.schedule]((step - 1 - self.warmup) / max(1, self.steps - self.warmup))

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
    rows: Array | None
    rate: float
    evaluations: int  # so far
    explanation: Explanation | None
    state: State  # the method's, after the step
    gradient: Array | None  # the last that it asked for, with any noise and clipping


def _with_projection(explanation: Explanation, theta: Array) -> Explanation:
    legs = explanation.legs or (Leg(Cause.GRADIENT, explanation.after - explanation.before),)
    return replace(explanation, after=theta, legs=(*legs, Leg(Cause.PROJECTION, theta - explanation.after)))


# Each step of a user's rule, with the evaluations so far. The rule may be random, so it is asked only once.
Tape = list[tuple[Array, int]]


class Descent:
    """Iterating takes the steps. Afterwards `stopped` says whether the method ended them early."""

    def __init__(
        self,
        problem: Problem,
        training: Training,
        start: Array,
        explained: Container[int] = (),
        tape: Tape | None = None,
    ) -> None:
        self.tape = [] if tape is None else tape
        self.problem, self.training, self.start, self.explained = problem, training, start, explained
        self.batches = training.batches()
        self.stopped = False

    def __iter__(self) -> Iterator[Step]:
        training, method = self.training, self.training.optimiser.method
        loss = Evaluator(self.problem, training.clip, training.noise, training.seed, training.constraint)
        theta, state, is_taped = self.start, method.init(self.start), training.is_users_rule
        for number, rows in zip(range(1, training.last_step + 1), self.batches, strict=False):
            loss.use(rows)
            taken, count = self.tape[number - 1] if number <= len(self.tape) else (None, 0)
            plan = StepPlan(number, training.rate_at(number), training.hyper, number in self.explained, taken)
            stepped = method.step(loss, theta, state, plan)
            if stepped is None:
                self.stopped = True
                return
            theta, state, rate, explanation = stepped
            if is_taped and taken is None:
                self.tape.append((theta, loss.count))
            if training.constraint:
                theta = training.feasible(theta)
                explanation = explanation and _with_projection(explanation, theta)
            if explanation and loss.unclipped is not None:
                explanation = replace(explanation, unclipped=loss.unclipped)
            yield Step(
                number, theta, rows, rate, count or loss.count, explanation, state, loss.latest_gradient
            )
