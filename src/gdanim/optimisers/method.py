"""What an optimiser is: a Method that takes steps, and what the user sees of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from gdanim.explanation import Explanation, Vector

State = Mapping[str, Any]
Hyper = Mapping[str, float]
Stepped = tuple[Vector, State, Explanation | None]


class Loss(Protocol):
    """The problem as one step sees it: on that step's rows."""

    def gradient(self, theta: Vector) -> Vector: ...


class Turn(NamedTuple):
    """What the training loop has settled for one step."""

    number: int  # from 1
    rate: float
    hyper: Hyper
    explain: bool  # whether its Explanation is wanted


class Method(Protocol):
    def init(self, theta: Vector) -> State: ...
    def step(self, loss: Loss, theta: Vector, state: State, turn: Turn) -> Stepped: ...


class RateGuide(NamedTuple):
    """How fast a problem can be descended. Each optimiser takes its default rate from this."""

    rate: float  # suits plain gradient descent
    stride: float  # a sensible move of one parameter in one step, for rules that normalise the gradient


@dataclass(frozen=True)
class Optimiser:
    name: str
    title: str
    method: Method
    colours: tuple[str, str]  # on the light and on the dark theme
    marker: str
    rate: tuple[float, Literal["rate", "stride"]] = (1, "rate")  # a multiple of one side of the RateGuide
    rows: Literal["all", "one", "batch"] = "batch"
    options: tuple[str, ...] = ()  # its hyper-parameters, by the names of their settings

    def default_rate(self, guide: RateGuide) -> float:
        factor, side = self.rate
        return float(f"{factor * getattr(guide, side):.1g}")
