"""An Explanation: the working of one step, which an optimiser writes down and --explain draws."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

Vector = Any  # a NumPy array; not named as one, so that optimisers load without NumPy
Matrix = Any


class Working(NamedTuple):
    formula: str  # such as "v ← 0.9·v + g"
    value: Vector


class Cause(Enum):
    GRADIENT = "gradient"
    MOMENTUM = "momentum"
    RULE = "rule"  # what a user's own rule adds to plain descent
    PROJECTION = "projection"  # back into the constraint's set
    THRESHOLD = "threshold"  # the soft threshold of an L1 term


class Leg(NamedTuple):
    cause: Cause
    move: Vector


class Search(NamedTuple):
    """A search along before − size · direction."""

    kind: str  # exact, armijo or wolfe
    trials: tuple[tuple[float, float], ...]  # each size tried and the loss there; the last was accepted
    slope: float  # of the loss against the size, at 0
    sufficient: float  # Armijo's bound is loss(0) + sufficient · size · slope
    curve: tuple[tuple[float, float], ...]  # sizes from 0 to past the largest trial, and the losses there


@dataclass(frozen=True)
class Explanation:
    """The step goes to before − rate · direction, and then along any legs that correct it, to `after`."""

    before: Vector
    after: Vector
    gradient: Vector
    rate: float
    direction: Vector
    symbol: str = "g"  # the direction's, in the rule
    workings: tuple[Working, ...] = ()  # from the gradient to the direction
    legs: tuple[Leg, ...] = ()  # head to tail from `before` to `after`; none where the step has no parts
    look_ahead: Vector | None = None  # where the gradient is taken, for a method that looks ahead
    looked_from: Vector | None = None  # the point from which momentum led there
    model: Matrix | None = None  # B of the quadratic model g·p + p·B·p/2, for a move p from `before`
    true_curvature: Matrix | None = None  # where B is only an estimate of it
    radius: float | None = None  # within which the model is trusted
    rejected: Vector | None = None  # a point that the model proposed, and the loss turned down
    search: Search | None = None
    unclipped: Vector | None = None  # the gradient, if clipping has shortened it

    @property
    def has_parts(self) -> bool:
        return len(self.legs) > 1
