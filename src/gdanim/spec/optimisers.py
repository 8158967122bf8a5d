"""The optimisers. A new one is a rule and a row of OPTIMISERS.

Every rule gives the direction d of `θ ← θ − η·d`, as torch.optim defines it. Rules are plain arithmetic on
whatever vector they are handed, so this module loads without NumPy and the command line can list them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Vector = Any
State = Mapping[str, Vector]
Hyper = Mapping[str, float]
Update = tuple[Vector, State]


class Pace(NamedTuple):
    """How fast a problem can be descended. Each optimiser takes its default rate from this."""

    rate: float  # suits plain gradient descent
    stride: float  # a sensible move of one parameter in one step, for rules that normalise the gradient


def plain(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    return g, state


def momentum(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Polyak 1964."""
    v = hyper["momentum"] * state["v"] + g
    return v, {"v": v}


def nesterov(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Sutskever et al. 2013."""
    v, state = momentum(theta, g, state, hyper, step)
    return g + hyper["momentum"] * v, state


def adagrad(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Duchi et al. 2011."""
    s = state["s"] + g * g
    return g / (s**0.5 + 1e-10), {"s": s}


def adadelta(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Zeiler 2012."""
    s = 0.9 * state["s"] + 0.1 * g * g
    d = ((state["u"] + 1e-6) / (s + 1e-6)) ** 0.5 * g
    return d, {"s": s, "d": d, "u": 0.9 * state["u"] + 0.1 * d * d}


def rmsprop(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Tieleman and Hinton 2012."""
    s = 0.99 * state["s"] + 0.01 * g * g
    return g / (s**0.5 + 1e-8), {"s": s}


def adam(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Kingma and Ba 2015."""
    beta1, beta2 = hyper["beta1"], hyper["beta2"]
    m = beta1 * state["m"] + (1 - beta1) * g
    s = beta2 * state["s"] + (1 - beta2) * g * g
    return m / (1 - beta1**step) / ((s / (1 - beta2**step)) ** 0.5 + 1e-8), {"m": m, "s": s}


def adamw(theta: Vector, g: Vector, state: State, hyper: Hyper, step: int) -> Update:
    """Loshchilov and Hutter 2019."""
    d, state = adam(theta, g, state, hyper, step)
    return d + hyper["weight_decay"] * theta, state


@dataclass(frozen=True)
class Optimiser:
    name: str
    title: str
    update: Callable[[Vector, Vector, State, Hyper, int], Update]
    colours: tuple[str, str]  # on the light and on the dark theme
    marker: str
    rate: tuple[float, Literal["rate", "stride"]] = (1, "rate")  # a multiple of one side of the Pace
    rows: Literal["all", "one", "batch"] = "batch"
    options: tuple[str, ...] = ()  # its hyper-parameters, by the names of their settings
    direction: str = "g"  # d, as --explain writes it
    state: Mapping[str, str] = field(default_factory=dict)  # each entry's update, likewise
    velocity: str | None = None  # the entry of the state that carries momentum

    def init(self) -> State:
        return dict.fromkeys(self.state, 0.0)

    def default_rate(self, pace: Pace) -> float:
        factor, side = self.rate
        return float(f"{factor * getattr(pace, side):.1g}")


_VELOCITY = {"v": "{momentum:g}·v + g"}
_MOMENTS = {"m": "{beta1:g}·m + (1−{beta1:g})·g", "s": "{beta2:g}·s + (1−{beta2:g})·g²"}
_ADAM = "(m/(1−β₁ᵗ))/√(s/(1−β₂ᵗ))"

# fmt: off
OPTIMISERS = {optimiser.name: optimiser for optimiser in (
    Optimiser("gd", "Batch gradient descent", plain, ("#238A68", "#5BDCAA"), "s", rows="all"),
    Optimiser("sgd", "Stochastic gradient descent", plain, ("#7B3FF2", "#9C91FF"), "o", rows="one"),
    Optimiser("msgd", "Minibatch gradient descent", plain, ("#E08F07", "#FFC139"), "D"),
    Optimiser("momentum", "Momentum", momentum, ("#21A1F4", "#56D2FF"), "^", (0.2, "rate"),
              options=("momentum",), direction="v", state=_VELOCITY, velocity="v"),
    Optimiser("nesterov", "Nesterov momentum", nesterov, ("#14308F", "#676AFA"), "v", (0.2, "rate"),
              options=("momentum",), direction="(g + {momentum:g}·v)", state=_VELOCITY, velocity="v"),
    Optimiser("adagrad", "AdaGrad", adagrad, ("#5C2F12", "#B38161"), "P", (6, "stride"),
              direction="g/√s", state={"s": "s + g²"}),
    Optimiser("adadelta", "AdaDelta", adadelta, ("#23252D", "#EEF2FE"), "X", (150, "stride"),
              direction="d", state={"s": "0.9·s + 0.1·g²", "d": "g·√(u+ε)/√(s+ε)", "u": "0.9·u + 0.1·d²"}),
    Optimiser("rmsprop", "RMSProp", rmsprop, ("#E56DB2", "#E676C3"), "p", (0.5, "stride"),
              direction="g/√s", state={"s": "0.99·s + 0.01·g²"}),
    Optimiser("adam", "Adam", adam, ("#C73209", "#EB4C24"), "h", (1, "stride"),
              options=("beta1", "beta2"), direction=_ADAM, state=_MOMENTS, velocity="m"),
    Optimiser("adamw", "AdamW", adamw, ("#95266C", "#C35981"), "*", (1, "stride"),
              options=("beta1", "beta2", "weight_decay"), direction=f"({_ADAM} + {{weight_decay:g}}·θ)",
              state=_MOMENTS, velocity="m"),
)}
# fmt: on
