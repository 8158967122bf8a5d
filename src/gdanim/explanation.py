"""An Explanation: the working of one step, which an optimiser writes down and --explain draws."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Vector = Any  # a NumPy array; not named as one, so that optimisers load without NumPy


class Working(NamedTuple):
    formula: str  # such as "v ← 0.9·v + g"
    value: Vector


@dataclass(frozen=True)
class Explanation:
    """The step is after = before − rate · direction."""

    before: Vector
    after: Vector
    gradient: Vector
    rate: float
    direction: Vector
    symbol: str = "g"  # the direction's, in the rule
    workings: tuple[Working, ...] = ()  # from the gradient to the direction
    carried: Vector | None = None  # the part of the step that is owed to momentum
